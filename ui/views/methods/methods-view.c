#include <glib/gi18n.h>

#include "ui/views/registry.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/menus.h"
#include "ui/widgets/table.h"

#define EMBER_TYPE_METHODS_VIEW (ember_methods_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberMethodsView, ember_methods_view, EMBER, METHODS_VIEW, EmberView)

struct _EmberMethodsView
{
  EmberView parent_instance;

  EmberTable *table;
  GtkEditable *filter;
  GtkWidget *scope_button;
  GActionMap *actions;
  EmberRelation relation; /* that `sort_order` was chosen for */
  EmberSortOrder sort_order;
  bool has_new_sort_order;
  GPtrArray *other_slices; /* of the displayed model, for the next one to reuse */
};

G_DEFINE_FINAL_TYPE (EmberMethodsView, ember_methods_view, EMBER_TYPE_VIEW)

static void
follow_selection (EmberMethodsView *self, bool scrolls)
{
  const EmberFunctionId function = ember_session_get_selection (ember_view_get_session (EMBER_VIEW (self)))->function;
  const EmberTableModel *model = ember_table_get_model (self->table);
  guint row = 0;

  while (row < model->row_ids->len && ember_table_model_get_row_id (model, row) != function)
    row++;
  if (row == model->row_ids->len)
    row = EMBER_NONE;
  if (scrolls)
    ember_table_select (self->table, row);
  else
    ember_table_set_selected_row (self->table, row);
}

typedef struct
{
  EmberMethodScope scope;
  EmberSortOrder sort_order;
  char *filter;
  GPtrArray *metric_ids;   /* of the additional columns; null-terminated */
  GPtrArray *other_slices; /* those to reuse, and then those of `model` */
  EmberTableModel *model;
  GError *error; /* why the additional columns are missing */
} MethodsJobData;

static void
build_model (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  MethodsJobData *data = user_data;
  g_autoptr (GPtrArray) reusable_slices = data->other_slices;

  data->other_slices = ember_methods_table_slice_metrics (slice, (const char *const *) data->metric_ids->pdata,
                                                          reusable_slices, cancellable, &data->error);

  const EmberMethodsTableSpec spec = { data->filter,       data->scope.package,   data->scope.class_name,
                                       data->other_slices, .lists_changes = true, .displays_own = true };

  data->model = ember_methods_table_new (slice, &spec, cancellable);
  ember_table_model_sort (data->model, ember_table_model_find_column (data->model, data->sort_order.column_id),
                          data->sort_order.is_reversed, cancellable);
}

static void
load_own_costs (EmberSlice *slice, gpointer model, GCancellable *cancellable)
{
  ember_methods_table_load_own_costs (*(EmberTableModel **) model);
}

static void
show_own_costs (gpointer owner, EmberSlice *slice, gpointer model)
{
  ember_table_refresh (EMBER_METHODS_VIEW (owner)->table);
}

/* Own costs can need the debug data of binaries, so the table is shown before them. */
static const EmberJobKind own_costs_job = { "own costs",    sizeof (EmberTableModel *), load_own_costs,
                                            show_own_costs, ember_view_show_failure,    ember_table_clear_job_data };

static void
show_model (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  static const EmberColumnChoice columns[] = {
    { .ids = "name,self,own,off_cpu,before,after,change" },
    { "margin,before_spread,after_spread", .is_optional = true },
    { .ids = "ratio,total,total_change,self_samples,calls,per_call" },
    { "*", .width = 142 },
    { .ids = "module" },
    {},
  };
  EmberMethodsView *self = owner;
  MethodsJobData *data = user_data;

  g_clear_pointer (&self->other_slices, g_ptr_array_unref);
  self->other_slices = g_steal_pointer (&data->other_slices);
  ember_table_set_model (self->table, data->model, columns);
  /* After a sort, the table stays at its first row. */
  follow_selection (self, !self->has_new_sort_order);
  self->has_new_sort_order = false;
  ember_view_set_message (owner, data->model->row_ids->len == 0 ? _ ("No methods pass the filters") : nullptr);
  if (data->error != nullptr)
    ember_session_report_error (ember_view_get_session (owner), data->error->message);
  if (!(ember_table_model_find_column (data->model, "own")->flags & EMBER_COLUMN_REDUNDANT))
    ember_job_start (ember_view_get_job (owner), &own_costs_job, self, slice,
                     &(EmberTableModel *){ ember_table_model_ref (data->model) });
}

static void
methods_job_data_clear (gpointer user_data)
{
  MethodsJobData *data = user_data;

  g_free (data->filter);
  g_ptr_array_unref (data->metric_ids);
  g_clear_pointer (&data->other_slices, g_ptr_array_unref);
  g_clear_pointer (&data->model, ember_table_model_unref);
  g_clear_error (&data->error);
}

static const EmberJobKind methods_job = { "methods",  sizeof (MethodsJobData), build_model,
                                          show_model, ember_view_show_failure, methods_job_data_clear };

static char *
dup_column_action_name (guint metric)
{
  return g_strdup_printf ("metric-%u", metric);
}

static void
start_job (EmberMethodsView *self)
{
  EmberSession *session = ember_view_get_session (EMBER_VIEW (self));
  const GPtrArray *metrics = ember_session_get_profile (session)->metrics;
  EmberSlice *slice = ember_session_get_slice (session);

  if (slice == nullptr)
    return;
  if (self->relation != slice->query->relation)
    {
      self->relation = slice->query->relation;
      self->sort_order =
          (EmberSortOrder){ .column_id = ember_relation_is_comparison (self->relation) ? "change" : "self" };
    }

  const MethodsJobData data = {
    .scope = ember_session_get_scope (session),
    .sort_order = self->sort_order,
    .filter = g_strdup (gtk_editable_get_text (self->filter)),
    .metric_ids = g_ptr_array_new_null_terminated (1, nullptr, true),
    .other_slices = self->other_slices != nullptr ? g_ptr_array_ref (self->other_slices) : nullptr,
  };

  for (guint i = 0; i < metrics->len; i++)
    {
      g_autofree char *name = dup_column_action_name (i);
      g_autoptr (GVariant) state = g_action_group_get_action_state (G_ACTION_GROUP (self->actions), name);

      if (g_variant_get_boolean (state))
        g_ptr_array_add (data.metric_ids, (gpointer) ((EmberMetric *) g_ptr_array_index (metrics, i))->spec.id);
    }
  ember_job_start (ember_view_get_job (EMBER_VIEW (self)), &methods_job, self, slice, &data);
}

static void
on_selected (gpointer owner, guint row)
{
  ember_view_select (owner, ember_table_get_row_id (EMBER_METHODS_VIEW (owner)->table, row), nullptr);
}

static void
on_activated (gpointer owner, guint row)
{
  EmberSession *session = ember_view_get_session (owner);

  on_selected (owner, row);
  ember_session_reveal (
      session, ember_session_get_profile (session)->kind == EMBER_CAPTURE_KIND_CALL_FLOW ? "call-stacks" : "source");
}

static void
on_sorted (gpointer owner, EmberSortOrder order)
{
  EmberMethodsView *self = owner;

  if (ember_table_get_model (self->table)->slice->query->relation != self->relation)
    return;
  self->sort_order = order;
  self->has_new_sort_order = true;
  start_job (self);
}

static const EmberTableDelegate table_delegate = {

  .selected = on_selected,
  .activated = on_activated,
  .sorted = on_sorted,
  .has_context_menu = true,
  .min_name_width = 185,
};

static void
clear_scope (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  ember_session_set_scope (ember_view_get_session (view), (EmberMethodScope){ nullptr, nullptr });
}

static void
add_column_menu (EmberMethodsView *self)
{
  const GPtrArray *metrics = ember_session_get_profile (ember_view_get_session (EMBER_VIEW (self)))->metrics;
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) section = g_menu_new ();

  for (guint i = 0; i < metrics->len; i++)
    {
      g_autofree char *name = dup_column_action_name (i);
      g_autofree char *detailed_name = g_strconcat ("view.", name, nullptr);
      const EmberMetric *metric = g_ptr_array_index (metrics, i);
      g_autoptr (GSimpleAction) action = g_simple_action_new_stateful (name, nullptr, g_variant_new_boolean (false));

      g_signal_connect_object (action, "notify::state", G_CALLBACK (start_job), self, G_CONNECT_SWAPPED);
      g_action_map_add_action (self->actions, G_ACTION (action));
      if (!metric->is_baseline)
        ember_menu_append_text (section, metric->spec.label, detailed_name, nullptr);
    }
  g_menu_append_section (menu, _ ("Add a Column For"), G_MENU_MODEL (section));
  if (g_menu_model_get_n_items (G_MENU_MODEL (section)) > 1)
    ember_view_add_menu (EMBER_VIEW (self), _ ("Columns"), G_MENU_MODEL (menu));
}

static void
ember_methods_view_setup (EmberView *view)
{
  static const GActionEntry actions[] = { { .name = "clear-scope", .activate = clear_scope } };
  EmberMethodsView *self = EMBER_METHODS_VIEW (view);

  self->sort_order.column_id = "self";
  self->table = ember_table_new (&table_delegate, ember_view_get_session (view), self);
  ember_view_set_content (view, GTK_WIDGET (self->table));
  self->actions = ember_view_add_actions (view, actions, G_N_ELEMENTS (actions));

  self->scope_button = ember_chip_new ("view.clear-scope");
  gtk_box_append (GTK_BOX (ember_view_get_tools (view)), self->scope_button);
  self->filter = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("Filter"), "search-delay", 30,
                               "width-chars", 6, "max-width-chars", 14, "valign", GTK_ALIGN_CENTER, nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->filter), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Filter methods"),
                                  -1);
  g_signal_connect_object (self->filter, "search-changed", G_CALLBACK (start_job), self, G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (ember_view_get_tools (view)), GTK_WIDGET (self->filter));
  add_column_menu (self);
}

static void
ember_methods_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberMethodsView *self = EMBER_METHODS_VIEW (view);
  const EmberMethodScope scope = ember_session_get_scope (ember_view_get_session (view));

  ember_chip_set_text (self->scope_button, scope.class_name != nullptr ? scope.class_name : scope.package);
  if (changes & (EMBER_CHANGED_SLICE | EMBER_CHANGED_SCOPE))
    start_job (self);
  else if (ember_table_get_model (self->table) != nullptr && changes & EMBER_CHANGED_SELECTION)
    follow_selection (self, true);
  if (changes & EMBER_CHANGED_SEARCH)
    ember_table_refresh (self->table);
}

static void
ember_methods_view_copy_state (EmberView *view, EmberView *previous_view)
{
  EmberMethodsView *self = EMBER_METHODS_VIEW (view);
  const EmberMethodsView *previous = EMBER_METHODS_VIEW (previous_view);

  gtk_editable_set_text (self->filter, gtk_editable_get_text (previous->filter));
  self->relation = previous->relation;
  self->sort_order = previous->sort_order;
}

static void
ember_methods_view_finalize (GObject *object)
{
  g_clear_pointer (&EMBER_METHODS_VIEW (object)->other_slices, g_ptr_array_unref);

  G_OBJECT_CLASS (ember_methods_view_parent_class)->finalize (object);
}

static void
ember_methods_view_class_init (EmberMethodsViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_methods_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes =
      EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_SEARCH | EMBER_CHANGED_SCOPE;
  EMBER_VIEW_CLASS (klass)->setup = ember_methods_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_methods_view_update;
  EMBER_VIEW_CLASS (klass)->copy_state = ember_methods_view_copy_state;
}

static void
ember_methods_view_init (EmberMethodsView *self)
{
}
