#include "ui/views/source/calls-bar.h"

#include <glib/gi18n.h>

#include "model/analysis/lines.h"
#include "model/store/names.h"
#include "ui/session/job.h"
#include "ui/widgets/controls.h"

static constexpr int MIN_LINK_LENGTH = 20;
static constexpr guint MAX_CALLS = 40;

struct _EmberCallsBar
{
  AdwBin parent_instance;

  EmberSession *session;
  GtkBox *links;
  EmberJob job;
};

G_DEFINE_FINAL_TYPE (EmberCallsBar, ember_calls_bar, ADW_TYPE_BIN)

typedef struct
{
  GArray *calls;
  EmberFrameId frame;
} CallsJobData;

static void
list_calls (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  ((CallsJobData *) data)->calls = ember_lines_list_calls (slice, ((CallsJobData *) data)->frame);
}

static void
add_link (EmberCallsBar *self, const EmberSlice *slice, const EmberCall *call)
{
  g_autofree char *name = ember_function_dup_label (ember_symbols_get_frame_function (slice->symbols, call->frame));
  g_autofree char *label =
      g_strdup_printf ("%s · %s", name, ember_format_share (call->cost.weight, slice->total.weight).text);
  g_autofree char *tooltip = g_strdup_printf ("%s\n%s", ember_frame_get_method_name (slice->symbols, call->frame),
                                              ember_metric_format (slice->metric, call->cost.weight).text);
  GtkWidget *link =
      g_object_new (GTK_TYPE_BUTTON, "label", label, "has-frame", false, "tooltip-text", tooltip, nullptr);

  if (g_utf8_strlen (label, -1) > MIN_LINK_LENGTH)
    g_object_set (gtk_button_get_child (GTK_BUTTON (link)), "ellipsize", PANGO_ELLIPSIZE_START, "width-chars",
                  MIN_LINK_LENGTH, nullptr);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (link), "u", call->frame);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (link), "calls.follow");
  gtk_box_append (self->links, link);
}

static void
show_calls (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberCallsBar *self = owner;
  const GArray *calls = ((CallsJobData *) data)->calls;

  ember_clear_box (self->links);
  gtk_box_append (self->links, gtk_label_new (_ ("This line calls")));
  for (guint i = 0; i < MIN (calls->len, MAX_CALLS); i++)
    add_link (self, slice, &g_array_index (calls, EmberCall, i));
  gtk_widget_set_visible (owner, calls->len > 0);
}

static void
hide_bar (gpointer owner, const GError *error)
{
  gtk_widget_set_visible (owner, false);
}

static const EmberJobKind calls_job = { "calls",  sizeof (CallsJobData), list_calls, show_calls,
                                        hide_bar, ember_job_clear_array };

static void
follow_call (GtkWidget *widget, const char *action, GVariant *target)
{
  EmberSession *session = EMBER_CALLS_BAR (widget)->session;
  const EmberSymbols *symbols = ember_session_get_profile (session)->symbols;

  ember_session_select (session, ember_symbols_get_frame (symbols, g_variant_get_uint32 (target))->function, nullptr);
}

static void
ember_calls_bar_dispose (GObject *object)
{
  ember_job_cancel (&EMBER_CALLS_BAR (object)->job);

  G_OBJECT_CLASS (ember_calls_bar_parent_class)->dispose (object);
}

static void
ember_calls_bar_class_init (EmberCallsBarClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_calls_bar_dispose;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "calls.follow", "u", follow_call);
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "embercalls");
}

static void
ember_calls_bar_init (EmberCallsBar *self)
{
  self->links = g_object_new (GTK_TYPE_BOX, nullptr);
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->links, "vscrollbar-policy",
                                   GTK_POLICY_NEVER, "hscrollbar-policy", GTK_POLICY_EXTERNAL, nullptr));
}

EmberCallsBar *
ember_calls_bar_new (EmberSession *session)
{
  EmberCallsBar *self = g_object_new (EMBER_TYPE_CALLS_BAR, "visible", false, nullptr);

  self->session = session;
  return self;
}

void
ember_calls_bar_show_line (EmberCallsBar *self, EmberSlice *slice, EmberFrameId frame)
{
  ember_job_cancel (&self->job);
  if (frame != EMBER_NONE)
    ember_job_start (&self->job, &calls_job, self, slice, &(CallsJobData){ .frame = frame });
  else
    gtk_widget_set_visible (GTK_WIDGET (self), false);
}
