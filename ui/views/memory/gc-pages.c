#include "ui/views/memory/gc-pages.h"

#include <glib/gi18n.h>

#include "ui/widgets/banner.h"

static constexpr int SUMMARY_WIDTH = 250;

static const struct
{
  const char *name;
  const char *title;
  EmberTableModel *(*create_model) (EmberGcRange range);
  bool is_sortable;
  EmberColumnChoice columns[8];
} page_specs[EMBER_GC_N_TABLES] = {
  { "overview", N_ ("Overview"), ember_gc_summary_table_new, false, { { .ids = "name" }, { "value", .width = 94 } } },
  { "causes",
    N_ ("Causes"),
    ember_gc_causes_table_new,
    true,
    { { .ids = "cause" },
      { "collector", .width = 116 },
      { "collections", .width = 86 },
      { "pauses", .width = 64 },
      { .ids = "total" },
      { "p50,p99", .is_optional = true },
      { .ids = "max" } } },
  { "phases",
    N_ ("Phases"),
    ember_gc_phases_table_new,
    false,
    { { .ids = "name" },
      { "kind", .width = 86 },
      { "count", .width = 60 },
      { .ids = "total" },
      { "p50,p99", .is_optional = true },
      { .ids = "max" } } },
  { "collections",
    N_ ("Collections"),
    ember_gc_collections_table_new,
    true,
    { { "id", .width = 50 },
      { "time", .width = 92 },
      { "collector", .width = 116 },
      { .ids = "cause" },
      { .ids = "pause,heap_before,heap_after" },
      { "duration,metaspace", .width = 86, .is_optional = true } } },
};

typedef struct
{
  EmberGcHistory *history;
  EmberSortOrder sort_orders[EMBER_GC_N_TABLES];
  EmberTableModel *models[EMBER_GC_N_TABLES];
  EmberCounterSummary *charts;
  GError *error;
} GcJobData;

static void
gc_job_data_clear (gpointer user_data)
{
  GcJobData *data = user_data;

  for (guint i = 0; i < EMBER_GC_N_TABLES; i++)
    g_clear_pointer (&data->models[i], ember_table_model_unref);
  g_clear_pointer (&data->charts, ember_counter_summary_free);
  g_clear_pointer (&data->history, ember_gc_history_unref);
  g_clear_error (&data->error);
}

static void
build_models (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  GcJobData *data = user_data;

  if (data->history == nullptr)
    data->history = ember_gc_history_new (slice->profile, cancellable, &data->error);
  if (data->history == nullptr)
    return;

  const EmberGcRange range = ember_gc_range_for_query (data->history, slice->query);

  data->charts = ember_gc_charts_new (range);
  for (guint i = 0; i < EMBER_GC_N_TABLES && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const EmberSortOrder order = data->sort_orders[i];

      data->models[i] = page_specs[i].create_model (range);
      if (order.column_id != nullptr)
        ember_table_model_sort (data->models[i], ember_table_model_find_column (data->models[i], order.column_id),
                                order.is_reversed, cancellable);
    }
}

static void
show_failure (gpointer owner, const GError *error)
{
  ember_view_show_failure (((EmberGcPages *) owner)->view, error);
}

static void
show_models (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  EmberGcPages *self = owner;
  GcJobData *data = user_data;

  ember_view_set_message (self->view, nullptr);
  if (data->history == nullptr)
    {
      ember_banner_set_text (self->banner, data->error->message);
      return;
    }
  if (self->history == nullptr)
    self->history = ember_gc_history_ref (data->history);
  ember_banner_set_text (self->banner, data->history->warning);
  ember_plots_set_summary (self->plots, data->charts);
  g_clear_pointer (&self->charts, ember_counter_summary_free);
  self->charts = g_steal_pointer (&data->charts);
  for (guint i = 0; i < EMBER_GC_N_TABLES; i++)
    ember_table_set_model (self->tables[i].table, data->models[i], page_specs[i].columns);
}

void
ember_gc_pages_update (EmberGcPages *self)
{
  static const EmberJobKind job_kind = { "garbage collections", sizeof (GcJobData), build_models,
                                         show_models,           show_failure,       gc_job_data_clear };
  GcJobData data = { .history = self->history != nullptr ? ember_gc_history_ref (self->history) : nullptr };

  for (guint i = 0; i < EMBER_GC_N_TABLES; i++)
    data.sort_orders[i] = self->tables[i].sort_order;
  ember_job_start (&self->job, &job_kind, self, ember_session_get_slice (ember_view_get_session (self->view)), &data);
}

static void
indent_cell (gpointer owner, guint row, const char *column_id, EmberCellContent *cell)
{
  cell->indent = cell->base.depth;
}

static void
on_sorted (gpointer owner, EmberSortOrder order)
{
  EmberGcPageTable *table = owner;

  table->sort_order = order;
  ember_gc_pages_update (table->pages);
}

void
ember_gc_pages_init (EmberGcPages *self, EmberView *view, GtkStack *stack, GtkWidget *banner)
{
  static const EmberTableDelegate plain_delegate = { .decorate = indent_cell },
                                  sortable_delegate = { .sorted = on_sorted };
  EmberSession *session = ember_view_get_session (view);

  *self = (EmberGcPages){ .view = view, .banner = banner, .plots = ember_plots_new (session, _ ("Memory over time")) };
  for (guint i = 0; i < EMBER_GC_N_TABLES; i++)
    {
      EmberGcPageTable *table = &self->tables[i];
      GtkWidget *page;

      table->pages = self;
      table->table = ember_table_new (page_specs[i].is_sortable ? &sortable_delegate : &plain_delegate, session, table);
      page = GTK_WIDGET (table->table);
      if (i == 0)
        page = g_object_new (GTK_TYPE_PANED, "start-child", table->table, "end-child", self->plots,
                             "resize-start-child", false, "position", SUMMARY_WIDTH, nullptr);
      gtk_stack_add_titled (stack, page, page_specs[i].name, _ (page_specs[i].title));
    }
}

void
ember_gc_pages_clear (EmberGcPages *self)
{
  ember_job_cancel (&self->job);
  if (self->plots != nullptr)
    ember_plots_set_summary (g_steal_pointer (&self->plots), nullptr);
  g_clear_pointer (&self->charts, ember_counter_summary_free);
  g_clear_pointer (&self->history, ember_gc_history_unref);
}
