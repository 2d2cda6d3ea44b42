#include <glib/gi18n.h>

#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  GArray *paths;
} StacksTable;

const EmberCallPath *
ember_stacks_table_get_path (EmberTableModel *model, guint32 row_id)
{
  return &g_array_index (((StacksTable *) model)->paths, EmberCallPath, row_id);
}

static EmberCostSummary
get_costs (EmberTableModel *model, guint32 row_id)
{
  return (EmberCostSummary){ .total = ember_stacks_table_get_path (model, row_id)->cost };
}

static EmberValue
get_total (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_costs (model, row_id).total.weight, .metric = model->slice->metric };
}

static EmberValue
get_stack (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberCallPath *path = ember_stacks_table_get_path (model, row_id);

  return ember_value_for_stack (model->slice, path->entry, path->length);
}

/* Every row would begin with the method itself. */
static void
format_stack (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberCallPath *path = ember_stacks_table_get_path (model, row_id);

  ember_table_cell_set_stack (cell, model->slice, path->entry, path->length, 1);
}

static void
stacks_table_finalize (EmberTableModel *model)
{
  g_array_unref (((StacksTable *) model)->paths);
}

/* The table is of one side, so unlike the shared column its total is displayed in a comparison too. */
static const EmberColumnSpec columns[] = {
  { "stack", N_ ("Called From"), EMBER_VALUE_LIST, get_stack, .format_cell = format_stack },
  { "total", N_ ("Total"), EMBER_VALUE_WEIGHT, .get_value = get_total },
};

static const EmberTableModelClass stacks_table_class = {
  .instance_size = sizeof (StacksTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_costs,
  .primary_cost = EMBER_COST_KIND_TOTAL,
  .finalize = stacks_table_finalize,
};

EmberTableModel *
ember_stacks_table_new (EmberSlice *slice, const guint8 *frame_mask)
{
  StacksTable *self = ember_table_model_new (&stacks_table_class, slice);

  self->paths = ember_call_paths_find (slice, frame_mask);
  ember_table_model_set_row_count (&self->base, self->paths->len);
  ember_table_model_add_columns (&self->base, "stack,total,total_samples,calls", EMBER_COLUMN_EXPORTED);
  return &self->base;
}
