/* A tree of the capture's event types beside the events of one, or beside the samples of the current metric. */
#include <glib/gi18n.h>

#include "model/events/event-tables.h"
#include "model/events/requests.h"
#include "model/providers/event-reader.h"
#include "ui/views/events/event-browser.h"
#include "ui/views/events/sample-list.h"
#include "ui/views/registry.h"
#include "ui/widgets/outline.h"

static constexpr int TREE_WIDTH = 270;
/* In a narrower view, the tree opens on top of the events. */
static constexpr int MIN_UNFOLDED_WIDTH = 1100;

#define EMBER_TYPE_EVENTS_VIEW (ember_events_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberEventsView, ember_events_view, EMBER, EVENTS_VIEW, EmberView)

struct _EmberEventsView
{
  EmberView parent_instance;

  AdwFlap *flap;
  GtkWidget *type_button;
  GtkStack *pages;
  EmberSampleList *samples;
  EmberEventBrowser *browser;
  EmberOutline outline;
  guint fold_tick;
  const EmberEventType *type; /* nullptr until the types are listed */
  char *initial_type_name;    /* that of the view before a reload, or nullptr */
};

G_DEFINE_FINAL_TYPE (EmberEventsView, ember_events_view, EMBER_TYPE_VIEW)

/* Stands for the list of samples in the tree. */
static EmberEventType samples_type = { .name = "" };

static EmberOutlineNode
get_outline_node (gconstpointer nodes, guint32 index)
{
  const EmberEventTypeNode *node = &g_array_index ((const GArray *) nodes, EmberEventTypeNode, index);

  return (EmberOutlineNode){ node->parent, node->depth, node->n_children > 0, node->first_child, node->n_children };
}

static const EmberEventType *
get_row_type (EmberEventsView *self, guint row)
{
  return g_array_index ((const GArray *) self->outline.source.tree, EmberEventTypeNode,
                        ember_outline_get_node (&self->outline, row))
      .type;
}

static void
show_type (EmberEventsView *self, const EmberEventType *type)
{
  const bool is_samples = type == &samples_type;

  self->type = type;
  adw_button_content_set_label (ADW_BUTTON_CONTENT (gtk_button_get_child (GTK_BUTTON (self->type_button))),
                                type->label);
  gtk_stack_set_visible_child (self->pages, is_samples ? GTK_WIDGET (self->samples) : GTK_WIDGET (self->browser));
  ember_event_browser_set_type (self->browser, is_samples ? nullptr : type);
  if (is_samples)
    ember_sample_list_update (self->samples, EMBER_CHANGED_ALL);
}

static void
on_selected (gpointer owner, guint row)
{
  EmberEventsView *self = owner;

  if (get_row_type (self, row) != nullptr && get_row_type (self, row) != self->type)
    show_type (self, get_row_type (self, row));
}

static void
on_tree_command (gpointer owner, guint row, EmberTreeCommand command)
{
  EmberEventsView *self = owner;
  const guint target = ember_outline_apply (&self->outline, ember_outline_get_node (&self->outline, row), command);

  if (target == EMBER_NONE)
    return;
  ember_table_select (self->outline.table, target);
  on_selected (self, target);
}

static void
on_activated (gpointer owner, guint row)
{
  EmberEventsView *self = owner;

  if (get_row_type (self, row) == nullptr)
    on_tree_command (self, row, EMBER_TREE_COMMAND_TOGGLE);
  else if (adw_flap_get_folded (self->flap))
    adw_flap_set_reveal_flap (self->flap, false);
  on_selected (self, row);
}

static void
decorate_cell (gpointer owner, guint row, const char *column_id, EmberCellContent *cell)
{
  if (g_str_equal (column_id, "label"))
    ember_outline_decorate (&EMBER_EVENTS_VIEW (owner)->outline, row, cell);
}

static const EmberTableDelegate tree_delegate = { .decorate = decorate_cell,
                                                  .selected = on_selected,
                                                  .activated = on_activated,
                                                  .tree_command = on_tree_command,
                                                  .title = N_ ("Event Types") };

typedef struct
{
  EmberTableModel *model;
  const GPtrArray *types;
} TypesJobData;

static void
list_types (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  TypesJobData *data = user_data;
  g_autoptr (GPtrArray) types = g_ptr_array_new ();
  GError *error = nullptr;

  data->types = ember_profile_list_event_types (slice->profile, cancellable, &error);
  if (data->types == nullptr)
    {
      ember_cancellable_abort (cancellable, error);
      return;
    }
  g_ptr_array_add (types, &samples_type);
  g_ptr_array_extend (types, (GPtrArray *) data->types, nullptr, nullptr);
  data->model = ember_event_types_table_new (slice->profile, types);
}

/* Never a type of the platform: some hold environment variables and system properties. */
static const EmberEventType *
choose_initial_type (EmberEventsView *self, const EmberProfile *profile, const GPtrArray *types)
{
  const EmberEventType *type = ember_event_types_find_requests (types);

  if (self->initial_type_name != nullptr)
    type = ember_event_types_find (types, self->initial_type_name);
  else if (profile->start == EMBER_NO_TIME && types->len > 0)
    {
      /* Samples without times say little one by one. A pprof file has a type for each metric. */
      type = ember_event_types_find (types, ember_profile_find_metric (profile, nullptr)->spec.id);
      return type != nullptr ? type : g_ptr_array_index (types, 0);
    }
  return type != nullptr ? type : &samples_type;
}

static void
show_types (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  static const EmberColumnChoice columns[] = { { .ids = "label" }, { "count", .width = 66 }, {} };
  EmberEventsView *self = owner;
  const TypesJobData *data = user_data;
  const GArray *nodes = ember_event_types_table_get_nodes (data->model);
  const EmberEventType *type = choose_initial_type (self, slice->profile, data->types);

  ember_view_set_message (owner, nullptr);
  ember_table_set_columns (self->outline.table, data->model, columns);
  ember_outline_reset (&self->outline, (EmberOutlineSource){ get_outline_node, nodes });
  for (guint32 node = 0; node < nodes->len; node++)
    if (g_array_index (nodes, EmberEventTypeNode, node).type == type)
      ember_table_select (self->outline.table, ember_outline_reveal (&self->outline, node));
  gtk_widget_set_visible (gtk_widget_get_parent (self->type_button), data->types->len > 0);
  gtk_widget_set_visible (adw_flap_get_flap (self->flap), data->types->len > 0);
  gtk_widget_set_visible (adw_flap_get_separator (self->flap), data->types->len > 0);
  show_type (self, type);
}

static const EmberJobKind types_job = { "event types", sizeof (TypesJobData),   list_types,
                                        show_types,    ember_view_show_failure, ember_table_clear_job_data };

static gboolean
update_folding (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  EmberEventsView *self = EMBER_EVENTS_VIEW (widget);

  adw_flap_set_fold_policy (self->flap, gtk_widget_get_width (widget) < MIN_UNFOLDED_WIDTH
                                            ? ADW_FLAP_FOLD_POLICY_ALWAYS
                                            : ADW_FLAP_FOLD_POLICY_NEVER);
  self->fold_tick = 0;
  return G_SOURCE_REMOVE;
}

static void
on_width_changed (EmberEventsView *self)
{
  if (self->fold_tick == 0)
    self->fold_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), update_folding, nullptr, nullptr);
}

static GtkWidget *
create_toolbar (EmberEventsView *self)
{
  GtkWidget *toolbar = g_object_new (GTK_TYPE_BOX, "spacing", 4, "visible", false, nullptr);
  GtkWidget *content = g_object_new (ADW_TYPE_BUTTON_CONTENT, "icon-name", "view-list-symbolic", nullptr);

  self->type_button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "child", content, "has-frame", false, "focus-on-click",
                                    false, "tooltip-text", _ ("Event Types"), nullptr);
  g_object_bind_property (self->flap, "reveal-flap", self->type_button, "active",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  gtk_widget_add_css_class (toolbar, "event-tools");
  gtk_box_append (GTK_BOX (toolbar), self->type_button);
  gtk_box_append (GTK_BOX (toolbar), ember_event_browser_get_tools (self->browser));

  /* The toolbar must not keep the view from shrinking. */
  GtkScrolledWindow *scrolled = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", toolbar, "hscrollbar-policy",
                                              GTK_POLICY_EXTERNAL, "vscrollbar-policy", GTK_POLICY_NEVER, nullptr);

  g_signal_connect_object (gtk_scrolled_window_get_hadjustment (scrolled), "notify::page-size",
                           G_CALLBACK (on_width_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (scrolled);
}

static void
ember_events_view_setup (EmberView *view)
{
  EmberEventsView *self = EMBER_EVENTS_VIEW (view);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->samples = ember_sample_list_new (view);
  self->browser = ember_event_browser_new (ember_view_get_session (view));
  self->pages = g_object_new (GTK_TYPE_STACK, "hexpand", true, "vhomogeneous", false, nullptr);
  gtk_stack_add_child (self->pages, GTK_WIDGET (self->samples));
  gtk_stack_add_child (self->pages, GTK_WIDGET (self->browser));

  self->outline.table = ember_table_new (&tree_delegate, ember_view_get_session (view), self);
  g_object_set (self->outline.table, "width-request", TREE_WIDTH, "hexpand", false, "visible", false, nullptr);
  gtk_widget_add_css_class (GTK_WIDGET (self->outline.table), "view");
  self->flap =
      g_object_new (ADW_TYPE_FLAP, "content", self->pages, "flap", self->outline.table, "separator",
                    gtk_separator_new (GTK_ORIENTATION_VERTICAL), "fold-policy", ADW_FLAP_FOLD_POLICY_ALWAYS,
                    "reveal-flap", false, "swipe-to-open", false, "swipe-to-close", false, "vexpand", true, nullptr);
  gtk_box_append (GTK_BOX (box), create_toolbar (self));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->flap));
  ember_view_set_content (view, box);
}

static void
ember_events_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberEventsView *self = EMBER_EVENTS_VIEW (view);

  if (self->type == nullptr && !ember_job_is_running (ember_view_get_job (view)))
    ember_job_start (ember_view_get_job (view), &types_job, self, slice, nullptr);
  else if (self->type == &samples_type)
    ember_sample_list_update (self->samples, changes);
  else if (self->type != nullptr && changes & EMBER_CHANGED_SLICE)
    ember_event_browser_update (self->browser);
}

static void
ember_events_view_copy_state (EmberView *view, EmberView *previous_view)
{
  EmberEventsView *self = EMBER_EVENTS_VIEW (view), *previous = EMBER_EVENTS_VIEW (previous_view);

  self->initial_type_name = g_strdup (previous->type != nullptr ? previous->type->name : previous->initial_type_name);
  ember_event_browser_copy_state (self->browser, previous->browser);
}

static void
ember_events_view_finalize (GObject *object)
{
  EmberEventsView *self = EMBER_EVENTS_VIEW (object);

  ember_outline_clear (&self->outline);
  g_free (self->initial_type_name);

  G_OBJECT_CLASS (ember_events_view_parent_class)->finalize (object);
}

static void
ember_events_view_class_init (EmberEventsViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_events_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_events_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_events_view_update;
  EMBER_VIEW_CLASS (klass)->copy_state = ember_events_view_copy_state;
  samples_type.label = _ ("Samples");
  samples_type.description = _ ("The samples of the current metric");
}

static void
ember_events_view_init (EmberEventsView *self)
{
}
