#include <glib/gi18n.h>
#include <math.h>

#include "model/analysis/methods.h"
#include "model/analysis/own-cost.h"
#include "model/compare/noise.h"
#include "model/query/scale.h"
#include "model/store/names.h"
#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  const EmberMethods *methods;
  const EmberOwnCosts *own_costs; /* nullptr until they are loaded; set atomically */
  GPtrArray *other_slices;
  GPtrArray *column_ids; /* of the other metrics */
} MethodsTable;

/* A function that only a lazily loaded metric has may be newer than the slice. */
static EmberCostSummary
get_costs (EmberTableModel *model, guint32 function)
{
  if (function >= model->slice->n_functions)
    return (EmberCostSummary){};
  return ((MethodsTable *) model)->methods->costs[function];
}

static EmberFrameId
get_frame (EmberTableModel *model, guint32 function)
{
  EmberSlice *slice = model->slice;

  if (function < slice->n_functions)
    return ((MethodsTable *) model)->methods->frames[function];
  for (guint i = 0; function >= slice->n_functions; i++)
    slice = g_ptr_array_index (((MethodsTable *) model)->other_slices, i);
  return ember_slice_get_methods (slice)->frames[function];
}

static EmberValue
get_cost_per_call (EmberTableModel *model, const EmberColumnSpec *column, guint32 function)
{
  const EmberCostSummary costs = get_costs (model, function);

  return (EmberValue){ .is_null = costs.self.count == 0,
                       .real = ember_metric_get_amount (model->slice->metric, costs.total.weight) /
                               (double) MAX (costs.self.count, 1) };
}

static void
format_cost_per_call (EmberTableModel *model, const EmberColumnSpec *column, guint32 function, EmberTableCell *cell)
{
  const EmberCostSummary costs = get_costs (model, function);

  if (costs.self.count > 0)
    g_string_assign (cell->text,
                     ember_metric_format_compact (model->slice->metric, costs.total.weight / costs.self.count).text);
}

void
ember_methods_table_load_own_costs (EmberTableModel *model)
{
  g_atomic_pointer_set (&((MethodsTable *) model)->own_costs, ember_slice_get_own_costs (model->slice));
}

static guint64
get_loaded_own_weight (EmberTableModel *model, guint32 function)
{
  const EmberOwnCosts *own_costs = g_atomic_pointer_get (&((MethodsTable *) model)->own_costs);

  return own_costs != nullptr && function < model->slice->n_functions ? own_costs->by_function[function].weight : 0;
}

static EmberValue
get_own_cost (EmberTableModel *model, const EmberColumnSpec *column, guint32 function)
{
  ember_methods_table_load_own_costs (model);
  return (EmberValue){ .integer = get_loaded_own_weight (model, function), .metric = model->slice->metric };
}

static void
format_own_cost (EmberTableModel *model, const EmberColumnSpec *column, guint32 function, EmberTableCell *cell)
{
  ember_table_cell_set_weight (cell, model->slice, get_loaded_own_weight (model, function));
}

static const EmberSlice *
get_spread_side (EmberTableModel *model, const EmberColumnSpec *column)
{
  return column->parameter == EMBER_SIDE_BASELINE ? model->slice->other : model->slice;
}

static EmberValue
get_spread (EmberTableModel *model, const EmberColumnSpec *column, guint32 function)
{
  const double spread = ember_noise_get_spread (model->slice, get_spread_side (model, column), function);

  return (EmberValue){ .is_null = isnan (spread), .real = spread };
}

static void
format_spread (EmberTableModel *model, const EmberColumnSpec *column, guint32 function, EmberTableCell *cell)
{
  ember_table_cell_set_deviation (cell, model->slice, get_spread (model, column, function).real);
}

static bool
configure_spread (EmberTableModel *model, EmberColumnSpec *column)
{
  return ember_relation_is_comparison (model->slice->query->relation) &&
         ember_slice_count_runs (get_spread_side (model, column)) > 1;
}

static EmberSlice *
get_other_slice (EmberTableModel *model, const EmberColumnSpec *column)
{
  return g_ptr_array_index (((MethodsTable *) model)->other_slices, column->parameter);
}

static EmberValue
get_other_metric (EmberTableModel *model, const EmberColumnSpec *column, guint32 function)
{
  EmberSlice *slice = get_other_slice (model, column);

  return (EmberValue){ .integer = function < slice->n_functions
                                      ? ember_slice_get_methods (slice)->costs[function].self.weight
                                      : 0,
                       .metric = slice->metric };
}

static void
format_other_metric (EmberTableModel *model, const EmberColumnSpec *column, guint32 function, EmberTableCell *cell)
{
  ember_table_cell_set_weight (cell, get_other_slice (model, column),
                               get_other_metric (model, column, function).integer);
}

static void
methods_table_finalize (EmberTableModel *model)
{
  MethodsTable *self = (MethodsTable *) model;

  g_clear_pointer (&self->other_slices, g_ptr_array_unref);
  g_clear_pointer (&self->column_ids, g_ptr_array_unref);
}

static const EmberColumnSpec columns[] = {
  { "before_spread", N_ ("Spread Before"), EMBER_VALUE_REAL, get_spread, format_spread, .configure = configure_spread,
    .parameter = EMBER_SIDE_BASELINE },
  { "after_spread", N_ ("Spread After"), EMBER_VALUE_REAL, get_spread, format_spread, .configure = configure_spread,
    .parameter = EMBER_SIDE_CANDIDATE },
  { "per_call", N_ ("Per Call"), EMBER_VALUE_REAL, get_cost_per_call, format_cost_per_call,
    .configure = ember_configure_calls_column },
  { "own", N_ ("Own"), EMBER_VALUE_WEIGHT, get_own_cost, format_own_cost, .flags = EMBER_COLUMN_OMITS_ZERO },
};

static const EmberTableModelClass methods_table_class = {
  .instance_size = sizeof (MethodsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_costs,
  .get_frame = get_frame,
  .primary_cost = EMBER_COST_KIND_SELF,
  .finalize = methods_table_finalize,
};

static bool
is_listed (const EmberMethodsTableSpec *spec, const EmberSymbols *symbols, EmberFrameId frame, const GRegex *filter)
{
  const EmberFunction *function = ember_symbols_get_frame_function (symbols, frame);

  if (spec->package != nullptr && ember_frame_get_package_name (symbols, frame) != spec->package)
    return false;
  if (spec->class_name != nullptr && ember_frame_get_class_name (symbols, frame) != spec->class_name)
    return false;
  return filter == nullptr || g_regex_match (filter, function->name, 0, nullptr) ||
         g_regex_match (filter, function->module, 0, nullptr);
}

/* Appends the functions that have no cost in the table's slice, but a self cost in one of `other_slices`. */
static void
add_rows_of_other_metrics (MethodsTable *self)
{
  g_auto (EmberMap) added = {};

  for (guint i = 0; i < self->other_slices->len; i++)
    {
      const EmberMethods *methods = ember_slice_get_methods (g_ptr_array_index (self->other_slices, i));

      for (guint32 rank = 0; rank < methods->n_ranked; rank++)
        {
          const EmberFunctionId function = methods->ranked[rank];
          const EmberCostSummary costs = get_costs (&self->base, function);
          const guint32 row = self->base.row_ids->len;

          if (methods->costs[function].self.weight > 0 && ember_cost_summary_is_empty (&costs) &&
              ember_map_add (&added, function, row) == row)
            g_array_append_val (self->base.row_ids, function);
        }
    }
}

static void
add_columns_of_other_metrics (MethodsTable *self)
{
  const GPtrArray *slices = self->other_slices;

  self->column_ids = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < slices->len; i++)
    {
      EmberSlice *slice = g_ptr_array_index (slices, i);
      char *id = g_strconcat ("self:", slice->metric->spec.id, nullptr);
      const EmberColumnSpec column = { id,
                                       slice->metric->spec.label,
                                       EMBER_VALUE_WEIGHT,
                                       get_other_metric,
                                       format_other_metric,
                                       .parameter = i,
                                       .flags = EMBER_COLUMN_EXPORTED };

      g_ptr_array_add (self->column_ids, id);
      g_array_append_val (self->base.columns, column);
    }
}

static void
add_own_column (EmberTableModel *model, const EmberMethodsTableSpec *spec)
{
  EmberColumnFlags flags = spec->exports_own ? EMBER_COLUMN_EXPORTED : 0;

  if (!spec->displays_own || !ember_slice_displays_own_costs (model->slice))
    flags |= EMBER_COLUMN_REDUNDANT;
  ember_table_model_add_columns (model, "own", flags);
}

EmberTableModel *
ember_methods_table_new (EmberSlice *slice, const EmberMethodsTableSpec *spec, GCancellable *cancellable)
{
  MethodsTable *self = ember_table_model_new (&methods_table_class, slice);
  EmberTableModel *model = &self->base;
  const bool lists_changes = spec->lists_changes && ember_relation_is_comparison (slice->query->relation);
  g_autoptr (GRegex) filter =
      spec->filter != nullptr && *spec->filter != '\0' ? ember_pattern_new (spec->filter) : nullptr;

  self->methods = ember_slice_get_methods (slice);
  /* The columns are configured on all rows, so that they do not depend on the filter. */
  g_array_append_vals (model->row_ids, self->methods->ranked, self->methods->n_ranked);
  self->other_slices = spec->other_slices != nullptr ? g_ptr_array_ref (spec->other_slices) : g_ptr_array_new ();
  add_rows_of_other_metrics (self);
  if (lists_changes)
    {
      ember_table_model_add_columns (
          model, "name,module," EMBER_RELATION_COLUMNS ",total_change,margin,before_spread,after_spread",
          EMBER_COLUMN_EXPORTED);
      ember_table_model_add_columns (model, "signature,self,total,self_samples,total_samples,calls,per_call", 0);
    }
  else
    {
      ember_table_model_add_columns (
          model,
          "name,signature,module,self,total,self_samples,total_samples,calls," EMBER_RELATION_COLUMNS
          ",total_change,margin,before_spread,after_spread",
          EMBER_COLUMN_EXPORTED);
      ember_table_model_add_columns (model, "per_call", 0);
    }
  add_columns_of_other_metrics (self);
  add_own_column (model, spec);

  guint n_listed = 0;

  for (guint row = 0; row < model->row_ids->len; row++)
    {
      const EmberFunctionId function = ember_table_model_get_row_id (model, row);

      if (is_listed (spec, slice->symbols, get_frame (model, function), filter))
        g_array_index (model->row_ids, guint32, n_listed++) = function;
    }
  g_array_set_size (model->row_ids, n_listed);
  if (lists_changes)
    ember_table_model_sort (model, ember_table_model_find_column (model, "change"), false, cancellable);
  return model;
}

static EmberSlice *
find_slice (const GPtrArray *slices, const EmberQuery *query)
{
  for (guint i = 0; slices != nullptr && i < slices->len; i++)
    if (ember_query_equal (query, ((EmberSlice *) g_ptr_array_index (slices, i))->query))
      return g_ptr_array_index (slices, i);
  return nullptr;
}

GPtrArray *
ember_methods_table_slice_metrics (const EmberSlice *slice,
                                   const char *const *metric_ids,
                                   const GPtrArray *reusable_slices,
                                   GCancellable *cancellable,
                                   GError **error)
{
  g_autoptr (EmberQuery) one_sided = ember_query_with_relation (slice->query, EMBER_RELATION_NONE, nullptr);
  g_autoptr (GPtrArray) slices = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_slice_unref);

  for (const char *const *id = metric_ids; *id != nullptr; id++)
    {
      g_autoptr (EmberQuery) query = ember_query_with_metric (one_sided, *id);
      EmberSlice *other = find_slice (reusable_slices, query);

      if (g_str_equal (*id, slice->metric->spec.id) || find_slice (slices, query) != nullptr)
        continue;
      other = other != nullptr ? ember_slice_ref (other) : ember_slice_new (slice->profile, query, cancellable, error);
      if (other == nullptr)
        return nullptr;
      g_ptr_array_add (slices, other);
    }
  return g_steal_pointer (&slices);
}
