#include <glib/gi18n.h>

#include "model/tables/cost-columns.h"
#include "ui/views/lines/line-table.h"
#include "ui/views/registry.h"

/* Finding a source file can be slow, so only the first rows load their text. */
static constexpr guint MAX_ROWS_WITH_SOURCE = 300;

#define EMBER_TYPE_LINES_VIEW (ember_lines_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberLinesView, ember_lines_view, EMBER, LINES_VIEW, EmberView)

struct _EmberLinesView
{
  EmberView parent_instance;

  EmberLineTable table;
  EmberSortOrder sort_order; /* the user's choice; its id is nullptr until there is one */
  bool has_new_sort_order;
};

G_DEFINE_FINAL_TYPE (EmberLinesView, ember_lines_view, EMBER_TYPE_VIEW)

typedef struct
{
  EmberTableModel *model;
  EmberSourceFinder *finder; /* only for building the model */
  EmberSortOrder sort_order;
} LinesJobData;

static void
lines_job_data_clear (gpointer data)
{
  ember_table_clear_job_data (data);
  g_clear_object (&((LinesJobData *) data)->finder);
}

static void
load_sources (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  EmberTableModel *model = ((LinesJobData *) data)->model;

  for (guint row = 0;
       row < MIN (model->row_ids->len, MAX_ROWS_WITH_SOURCE) && !g_cancellable_is_cancelled (cancellable); row++)
    ember_lines_table_load_source (model, ember_table_model_get_row_id (model, row));
}

static void
show_sources (gpointer owner, EmberSlice *slice, gpointer data)
{
  ember_table_refresh (EMBER_LINES_VIEW (owner)->table.table);
}

static const EmberJobKind sources_job = { "line texts", sizeof (LinesJobData),   load_sources,
                                          show_sources, ember_view_show_failure, lines_job_data_clear };

static void
build_model (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  LinesJobData *data = user_data;
  const bool has_own_costs = ember_slice_displays_own_costs (slice);
  const EmberLinesTableSpec spec = { .hides_unknown = true, .lists_unowned = has_own_costs, .finder = data->finder };

  data->model = ember_lines_table_new (slice, &spec, cancellable);

  const EmberColumnSpec *column = data->sort_order.column_id != nullptr
                                      ? ember_table_model_find_column (data->model, data->sort_order.column_id)
                                      : nullptr;

  if (column != nullptr && !(column->flags & EMBER_COLUMN_REDUNDANT))
    ember_table_model_sort (data->model, column, data->sort_order.is_reversed, cancellable);
  else if (!ember_relation_is_comparison (slice->query->relation))
    ember_table_model_sort (data->model, ember_table_model_find_column (data->model, has_own_costs ? "own" : "self"),
                            false, cancellable);
}

static void
follow_selection (EmberLinesView *self)
{
  const EmberSelection *selection = ember_session_get_selection (ember_view_get_session (EMBER_VIEW (self)));

  ember_line_table_select (&self->table, selection->function, selection->location);
}

static bool
has_known_lines (EmberTableModel *model)
{
  for (guint row = 0; row < model->row_ids->len; row++)
    if (!ember_cost_summary_is_empty (
            &ember_lines_table_get_line (model, ember_table_model_get_row_id (model, row))->costs))
      return true;
  return false;
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberLinesView *self = owner;
  EmberTableModel *model = ((LinesJobData *) data)->model;

  ember_line_table_set_model (&self->table, model, true);
  /* After a sort, the table stays at its first row. */
  if (self->has_new_sort_order)
    ember_table_set_selected_row (self->table.table, EMBER_NONE);
  else
    follow_selection (self);
  self->has_new_sort_order = false;
  if (!has_known_lines (model) && slice->n_entries > 0)
    ember_view_set_message (owner, _ ("No lines are known for these samples. Source says how to get them."));
  else
    ember_view_set_empty (owner, model->row_ids->len == 0);
  ember_job_start (ember_view_get_job (owner), &sources_job, self, slice,
                   &(LinesJobData){ .model = ember_table_model_ref (model) });
}

static const EmberJobKind lines_job = { "lines",    sizeof (LinesJobData),   build_model,
                                        show_model, ember_view_show_failure, lines_job_data_clear };

static void
start_job (EmberLinesView *self, EmberSlice *slice)
{
  EmberSourceFinder *finder = ember_session_get_finder (ember_view_get_session (EMBER_VIEW (self)));

  ember_job_start (ember_view_get_job (EMBER_VIEW (self)), &lines_job, self, slice,
                   &(LinesJobData){ .finder = g_object_ref (finder), .sort_order = self->sort_order });
}

static void
on_sorted (gpointer owner, EmberSortOrder order)
{
  EmberLinesView *self = owner;

  self->sort_order = order;
  self->has_new_sort_order = true;
  start_job (self, ember_session_get_slice (ember_view_get_session (owner)));
}

static void
ember_lines_view_setup (EmberView *view)
{
  EmberLinesView *self = EMBER_LINES_VIEW (view);

  self->table = (EmberLineTable){ .sorted = on_sorted, .owner = self };
  ember_view_set_content (view, ember_line_table_init (&self->table, ember_view_get_session (view)));
}

static void
ember_lines_view_copy_state (EmberView *view, EmberView *previous)
{
  EMBER_LINES_VIEW (view)->sort_order = EMBER_LINES_VIEW (previous)->sort_order;
}

static void
ember_lines_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberLinesView *self = EMBER_LINES_VIEW (view);
  const EmberTableModel *model = ember_table_get_model (self->table.table);

  if (changes & (EMBER_CHANGED_SLICE | EMBER_CHANGED_SOURCES))
    start_job (self, slice);
  else if (model != nullptr && model->slice == slice && changes & EMBER_CHANGED_LOCATION)
    follow_selection (self);
  if (changes & EMBER_CHANGED_SEARCH)
    ember_table_refresh (self->table.table);
}

static void
ember_lines_view_class_init (EmberLinesViewClass *klass)
{
  EMBER_VIEW_CLASS (klass)->observed_changes =
      EMBER_CHANGED_SLICE | EMBER_CHANGED_LOCATION | EMBER_CHANGED_SOURCES | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_lines_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_lines_view_update;
  EMBER_VIEW_CLASS (klass)->copy_state = ember_lines_view_copy_state;
}

static void
ember_lines_view_init (EmberLinesView *self)
{
}
