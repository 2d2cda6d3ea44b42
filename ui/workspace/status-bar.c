#include "ui/workspace/status-bar.h"

#include <glib/gi18n.h>

#include "model/analysis/methods.h"
#include "model/store/names.h"
#include "model/tables/tables.h"

#define EMBER_TYPE_STATUS_BAR (ember_status_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberStatusBar, ember_status_bar, EMBER, STATUS_BAR, GtkBox)

struct _EmberStatusBar
{
  GtkBox parent_instance;

  GtkLabel *name;
  GtkLabel *cost;
  GtkLabel *finding;
  GtkWidget *finding_button;
};

G_DEFINE_FINAL_TYPE (EmberStatusBar, ember_status_bar, GTK_TYPE_BOX)

static void
show_method (EmberStatusBar *self, EmberSession *session)
{
  EmberSlice *slice = ember_session_get_slice (session);
  const EmberFunctionId function = ember_session_get_selection (session)->function;

  if (slice == nullptr || function >= slice->n_functions)
    {
      gtk_label_set_text (self->name, "");
      gtk_label_set_text (self->cost, "");
      return;
    }

  g_autofree char *name = ember_function_dup_title (ember_symbols_get_function (slice->symbols, function));
  g_autofree char *cost =
      ember_cost_summary_describe (&ember_slice_get_methods (slice)->costs[function], slice, "    ");
  g_autofree char *values =
      g_strdup_printf ("%s    %s", cost, slice->query->n_steps > 0 ? _ ("Shares are of what passes the filters") : "");

  gtk_label_set_text (self->name, name);
  gtk_label_set_text (self->cost, values);
}

/* A finding changes the metric and the filters, so it is named here even while the Findings view is hidden. */
static void
show_finding (EmberStatusBar *self, EmberSession *session)
{
  const guint32 row_id = ember_session_get_selected_finding (session);

  gtk_widget_set_visible (self->finding_button, row_id != EMBER_NONE);
  if (row_id != EMBER_NONE)
    gtk_label_set_text (
        self->finding,
        ember_findings_table_get_finding (ember_session_get_diagnosis (session)->findings, row_id)->title);
}

static void
on_changed (EmberStatusBar *self, EmberSessionChange change, EmberSession *session)
{
  show_method (self, session);
  show_finding (self, session);
}

static void
ember_status_bar_class_init (EmberStatusBarClass *klass)
{
}

static void
ember_status_bar_init (EmberStatusBar *self)
{
  self->name = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, nullptr);
  self->cost = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "hexpand", true, "xalign", 0.0, nullptr);
  self->finding = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, nullptr);
  self->finding_button = g_object_new (GTK_TYPE_BUTTON, "child", self->finding, "has-frame", false, "visible", false,
                                       "tooltip-text", _ ("Show Findings"), nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->finding_button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Show Findings"), -1);
  gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (self->finding_button), "workbench.show-view::findings");
  gtk_widget_add_css_class (GTK_WIDGET (self), "status");
  gtk_widget_add_css_class (GTK_WIDGET (self->cost), "dim-label");
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->name));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->cost));
  gtk_box_append (GTK_BOX (self), self->finding_button);
}

GtkWidget *
ember_status_bar_new (EmberSession *session)
{
  GtkWidget *self = g_object_new (EMBER_TYPE_STATUS_BAR, "spacing", 18, nullptr);

  g_signal_connect_object (session, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  return self;
}
