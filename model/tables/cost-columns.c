#include "model/tables/cost-columns.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/analysis/methods.h"
#include "model/analysis/paths.h"
#include "model/compare/difference.h"
#include "model/compare/relation.h"
#include "model/store/names.h"

static constexpr guint MAX_FRAMES_IN_CELL = 12;
static constexpr guint MAX_FRAMES_IN_TOOLTIP = 30;
static constexpr glong MAX_RATIO_TITLE_LENGTH = 7;

/* The `parameter` of a column about the table's primary cost; the other values are those of EmberCostKind. */
enum
{
  PRIMARY_COST = 2
};

void
ember_table_cell_set_weight (EmberTableCell *cell, const EmberSlice *slice, guint64 weight)
{
  if (weight == 0)
    return;
  cell->share = ember_compute_share (weight, slice->total.weight);
  g_string_assign (cell->text, ember_format_share (weight, slice->total.weight).text);
  g_string_assign (cell->secondary_text, ember_metric_format_compact (slice->metric, weight).text);
  g_string_printf (cell->tooltip, "%s (%s)", ember_metric_format (slice->metric, weight).text, cell->text->str);
}

void
ember_table_cell_set_deviation (EmberTableCell *cell, const EmberSlice *slice, double deviation)
{
  if (deviation > 0)
    g_string_printf (cell->text, "±%s", ember_difference_format_change (slice, deviation).text + strlen ("+"));
  cell->is_dimmed = true;
}

void
ember_table_cell_set_line (EmberTableCell *cell, const EmberFrame *frame)
{
  if (frame->line == 0)
    return;
  g_string_printf (cell->text, "%u", frame->line);
  if (*frame->file != '\0')
    g_string_printf (cell->tooltip, "%s:%u", frame->file, frame->line);
}

void
ember_table_cell_set_stack (
    EmberTableCell *cell, const EmberSlice *slice, guint32 entry, guint32 length, guint n_skipped)
{
  g_autoptr (GArray) functions = ember_call_paths_get_functions (slice, entry, length);

  cell->entry = entry;
  cell->entry_length = length;
  n_skipped = MIN (n_skipped, functions->len - 1);
  for (guint i = 0; i < MIN (functions->len, MAX_FRAMES_IN_TOOLTIP + 1); i++)
    {
      const EmberFunction *function = ember_symbols_get_function (
          slice->symbols, g_array_index (functions, EmberFunctionId, functions->len - 1 - i));

      g_autofree char *label = ember_function_dup_label (function);

      if (i == n_skipped)
        g_string_assign (cell->text, label);
      else if (i > n_skipped && i < MAX_FRAMES_IN_CELL)
        g_string_append_printf (cell->secondary_text, " ‹ %s", label);
      g_string_append_printf (cell->tooltip, "%s%s", i > 0 ? "\n" : "",
                              i < MAX_FRAMES_IN_TOOLTIP ? function->name : "…");
    }
}

EmberValue
ember_value_for_stack (const EmberSlice *slice, guint32 entry, guint32 length)
{
  g_autoptr (GArray) functions = ember_call_paths_get_functions (slice, entry, length);
  const char **names = g_new0 (const char *, functions->len + 1);

  for (guint i = 0; i < functions->len; i++)
    names[i] = ember_symbols_get_function (slice->symbols, g_array_index (functions, EmberFunctionId, i))->name;
  return (EmberValue){ .list = names, .storage = (gpointer) names };
}

static const EmberFunction *
get_function (EmberTableModel *model, guint32 row_id)
{
  return ember_symbols_get_frame_function (model->slice->symbols, model->klass->get_frame (model, row_id));
}

static EmberValue
get_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (get_function (model, row_id)->name);
}

static void
format_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberFunction *function = get_function (model, row_id);
  g_autofree char *label = ember_function_dup_label (function);
  g_autofree char *title = ember_function_dup_title (function);

  cell->frame = model->klass->get_frame (model, row_id);
  if (model->klass->get_depth != nullptr)
    cell->depth = model->klass->get_depth (model, row_id);
  g_string_assign (cell->text, label);
  if (function->language == EMBER_LANGUAGE_JAVA)
    g_string_printf (cell->secondary_text, "%s  %s", title + strlen (function->name), function->package);
  g_string_printf (cell->tooltip, "%s%s", function->name, function->signature);
}

static EmberValue
get_signature (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (get_function (model, row_id)->signature);
}

static EmberValue
get_module (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (get_function (model, row_id)->module);
}

/* The column is redundant if all functions are Java methods, which share one module. */
static bool
configure_module (EmberTableModel *model, EmberColumnSpec *column)
{
  bool has_modules = false;

  for (guint row = 0; row < model->row_ids->len && !has_modules; row++)
    {
      const EmberFunction *function = get_function (model, ember_table_model_get_row_id (model, row));

      has_modules = function->language != EMBER_LANGUAGE_JAVA && *function->module != '\0';
    }
  if (!has_modules || ember_relation_is_comparison (model->slice->query->relation))
    column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

static bool
is_primary (const EmberTableModel *model, const EmberColumnSpec *column)
{
  return column->parameter == PRIMARY_COST || column->parameter == model->primary_cost;
}

/* Returns a summary whose `total` and `other_total` are the cost that the column is about. */
static EmberCostSummary
get_cost (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberCostSummary costs = model->klass->get_costs (model, row_id);
  const guint kind = column->parameter == PRIMARY_COST ? model->primary_cost : column->parameter;

  if (kind == EMBER_COST_KIND_SELF)
    return (EmberCostSummary){ .total = costs.self, .other_total = costs.other_self };
  return (EmberCostSummary){ .total = costs.total, .other_total = costs.other_total };
}

static EmberValue
get_weight (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_cost (model, column, row_id).total.weight, .metric = model->slice->metric };
}

static EmberValue
get_other_weight (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_cost (model, column, row_id).other_total.weight,
                       .metric = model->slice->other->metric };
}

/* Without stacks, the total cost repeats the self cost. */
static bool
repeats_primary (const EmberTableModel *model, const EmberColumnSpec *column)
{
  return !is_primary (model, column) && model->slice->profile->kind == EMBER_CAPTURE_KIND_FLAT;
}

static bool
configure_weight (EmberTableModel *model, EmberColumnSpec *column)
{
  const EmberRelation relation = model->slice->query->relation;
  const EmberMetricSpec *metric = &model->slice->metric->spec;

  if (ember_relation_is_comparison (relation) || repeats_primary (model, column) ||
      (relation == EMBER_RELATION_HOT_COLD && !is_primary (model, column)))
    column->flags |= EMBER_COLUMN_REDUNDANT;
  else if (relation == EMBER_RELATION_HOT_COLD)
    column->title = _ ("On CPU");
  else if (metric->count_kind == EMBER_COUNT_KIND_CALLS && column->parameter == EMBER_COST_KIND_SELF &&
           is_primary (model, column))
    column->title = metric->label;
  return true;
}

static EmberValue
get_count (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_cost (model, column, row_id).total.count };
}

/* Sample counts are redundant if they equal the weights. Call counts have the column "calls". */
static bool
configure_samples (EmberTableModel *model, EmberColumnSpec *column)
{
  if (!ember_metric_has_counts (model->slice->metric) ||
      model->slice->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS || model->slice->other != nullptr)
    column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

bool
ember_slice_displays_own_costs (EmberSlice *slice)
{
  if (slice->other != nullptr || slice->profile->kind == EMBER_CAPTURE_KIND_FLAT)
    return false;

  const EmberMethods *methods = ember_slice_get_methods (slice);

  for (guint32 rank = 0; rank < methods->n_ranked; rank++)
    if (ember_own_code_contains (slice->own_code, methods->frames[methods->ranked[rank]]))
      return true;
  return false;
}

bool
ember_configure_calls_column (EmberTableModel *model, EmberColumnSpec *column)
{
  if (!ember_metric_has_counts (model->slice->metric) || model->slice->other != nullptr)
    column->flags |= EMBER_COLUMN_REDUNDANT;
  return model->slice->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS;
}

static void
format_side (const EmberSlice *slice, const EmberSlice *side, guint64 weight, EmberTableCell *cell)
{
  g_string_assign (cell->text, weight > 0 ? ember_difference_format_side (slice, side, weight).text : "–");
  g_string_printf (cell->tooltip, "%s (%s)", ember_metric_format (side->metric, weight).text,
                   ember_format_share (weight, side->total.weight).text);
}

static void
format_before (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  format_side (model->slice, model->slice->other, get_cost (model, column, row_id).other_total.weight, cell);
}

static void
format_after (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  format_side (model->slice, model->slice, get_cost (model, column, row_id).total.weight, cell);
}

static bool
configure_comparison (EmberTableModel *model, EmberColumnSpec *column)
{
  if (repeats_primary (model, column))
    column->flags |= EMBER_COLUMN_REDUNDANT;
  return ember_relation_is_comparison (model->slice->query->relation);
}

/* Returns EMBER_NONE for a row without a function. */
static EmberFunctionId
get_function_id (EmberTableModel *model, guint32 row_id)
{
  if (model->klass->get_frame == nullptr || model->klass->get_frame (model, row_id) == EMBER_NONE)
    return EMBER_NONE;
  return ember_symbols_get_frame (model->slice->symbols, model->klass->get_frame (model, row_id))->function;
}

static EmberDifference
measure_difference (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberCostSummary cost = get_cost (model, column, row_id);

  return ember_difference_measure_method (model->slice, get_function_id (model, row_id), cost.other_total, cost.total);
}

static EmberValue
get_change (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .real = measure_difference (model, column, row_id).change };
}

static EmberValue
get_margin (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const double margin = measure_difference (model, column, row_id).margin;

  return (EmberValue){ .is_null = isnan (margin), .real = margin };
}

static void
format_margin (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  ember_table_cell_set_deviation (cell, model->slice, measure_difference (model, column, row_id).margin);
}

static void
set_heat (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberCostSummary cost = get_cost (model, column, row_id);

  cell->heat = ember_cost_summary_get_heat (&cost, model->slice);
  cell->is_dimmed = isnan (cell->heat);
}

static void
format_change (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberDifference difference = measure_difference (model, column, row_id);

  set_heat (model, column, row_id, cell);
  if (difference.before == 0 && difference.after == 0)
    return;
  g_string_assign (cell->text, ember_difference_format_change (model->slice, difference.change).text);
  /* A method's own variation can decide otherwise than that of all methods, which the heat goes by. */
  cell->is_dimmed = difference.significance == EMBER_SIGNIFICANCE_NOISE;
  if (cell->is_dimmed)
    {
      cell->heat = (double) NAN;
      g_string_printf (cell->tooltip, _ ("%s, within noise"), cell->text->str);
    }

  const EmberCostSummary cost = get_cost (model, column, row_id);
  g_autofree char *variation =
      ember_difference_describe_variation (model->slice, get_function_id (model, row_id), cost.other_total, cost.total);

  if (variation != nullptr)
    g_string_append_printf (cell->tooltip, "%s; %s", cell->is_dimmed ? "" : cell->text->str, variation);
}

/* Sorts by magnitude, with all insignificant or unreliable values after the others. */
static double
get_relation_sort_key (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberCostSummary cost = get_cost (model, column, row_id);
  const EmberValue value = column->get_value (model, column, row_id);
  const double magnitude = value.is_null ? 0 : fabs (value.real);

  const bool is_noise = ember_relation_is_comparison (model->slice->query->relation)
                            ? measure_difference (model, column, row_id).significance == EMBER_SIGNIFICANCE_NOISE
                            : isnan (ember_cost_summary_get_heat (&cost, model->slice));

  return is_noise ? -1 / MAX (magnitude, 1e-300) : magnitude;
}

static EmberValue
get_significance (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberSignificance significance = measure_difference (model, column, row_id).significance;

  return (EmberValue){ .is_null = significance == EMBER_SIGNIFICANCE_UNKNOWN,
                       .integer = significance == EMBER_SIGNIFICANCE_SIGNIFICANT };
}

static EmberRatio
measure_ratio (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberCostSummary cost = get_cost (model, column, row_id);

  return ember_ratio_measure (model->slice, cost.total, cost.other_total);
}

static EmberValue
get_ratio (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const double ratio = measure_ratio (model, column, row_id).value;

  return (EmberValue){ .is_null = isnan (ratio), .real = ratio };
}

static void
format_ratio (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const double ratio = measure_ratio (model, column, row_id).value;

  if (isnan (ratio))
    return;
  set_heat (model, column, row_id, cell);
  g_string_assign (cell->text, ember_format_ratio (ratio).text);
  if (cell->is_dimmed)
    g_string_printf (cell->tooltip, _ ("%s, from too few samples"), cell->text->str);
}

static bool
configure_ratio (EmberTableModel *model, EmberColumnSpec *column)
{
  if (model->slice->query->relation != EMBER_RELATION_RATIO)
    return false;

  const char *name = ember_ratio_find_name (model->slice->metric->spec.id, model->slice->other->metric->spec.id);

  if (column->type == EMBER_VALUE_REAL && name != nullptr && g_utf8_strlen (name, -1) <= MAX_RATIO_TITLE_LENGTH)
    column->title = name;
  return true;
}

static EmberValue
get_reliability (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = measure_ratio (model, column, row_id).reliable != 0 };
}

static void
format_off_cpu (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  ember_table_cell_set_weight (cell, model->slice->other, get_cost (model, column, row_id).other_total.weight);
}

static bool
configure_off_cpu (EmberTableModel *model, EmberColumnSpec *column)
{
  return model->slice->query->relation == EMBER_RELATION_HOT_COLD;
}

#define CHANGE_COLUMN(id, title, cost) \
  { id,                                \
    title,                             \
    EMBER_VALUE_REAL,                  \
    get_change,                        \
    format_change,                     \
    get_relation_sort_key,             \
    configure_comparison,              \
    .parameter = (cost) }

const EmberColumnSpec ember_cost_columns[] = {
  { "name", N_ ("Method"), EMBER_VALUE_FUNCTION, get_name, .format_cell = format_name },
  { "signature", N_ ("Signature"), EMBER_VALUE_TEXT, .get_value = get_signature },
  { "module", N_ ("Module"), EMBER_VALUE_TEXT, get_module, .configure = configure_module },
  { "self", N_ ("Self"), EMBER_VALUE_WEIGHT, get_weight, .configure = configure_weight,
    .parameter = EMBER_COST_KIND_SELF },
  { "total", N_ ("Total"), EMBER_VALUE_WEIGHT, get_weight, .configure = configure_weight,
    .parameter = EMBER_COST_KIND_TOTAL },
  { "self_samples", N_ ("Samples"), EMBER_VALUE_COUNT, get_count, .configure = configure_samples,
    .parameter = EMBER_COST_KIND_SELF },
  { "total_samples", N_ ("Samples"), EMBER_VALUE_COUNT, get_count, .configure = configure_samples,
    .parameter = EMBER_COST_KIND_TOTAL },
  { "calls", N_ ("Calls"), EMBER_VALUE_COUNT, get_count, .configure = ember_configure_calls_column,
    .parameter = PRIMARY_COST },
  { "before", N_ ("Before"), EMBER_VALUE_AMOUNT, get_other_weight, format_before, .configure = configure_comparison,
    .parameter = PRIMARY_COST },
  { "after", N_ ("After"), EMBER_VALUE_AMOUNT, get_weight, format_after, .configure = configure_comparison,
    .parameter = PRIMARY_COST },
  CHANGE_COLUMN ("change", N_ ("Change"), PRIMARY_COST),
  CHANGE_COLUMN ("self_change", N_ ("Self Change"), EMBER_COST_KIND_SELF),
  CHANGE_COLUMN ("total_change", N_ ("Total Change"), EMBER_COST_KIND_TOTAL),
  { "margin", N_ ("95 % Margin"), EMBER_VALUE_REAL, get_margin, format_margin, .configure = configure_comparison,
    .parameter = PRIMARY_COST },
  { "significant", N_ ("Significant"), EMBER_VALUE_FLAG, get_significance, .configure = configure_comparison,
    .parameter = PRIMARY_COST },
  { "ratio", N_ ("Ratio"), EMBER_VALUE_REAL, get_ratio, format_ratio, get_relation_sort_key, configure_ratio,
    .parameter = PRIMARY_COST },
  { "reliable", N_ ("Reliable"), EMBER_VALUE_FLAG, get_reliability, .configure = configure_ratio,
    .parameter = PRIMARY_COST },
  { "off_cpu", N_ ("Off CPU"), EMBER_VALUE_WEIGHT, get_other_weight, format_off_cpu, .configure = configure_off_cpu,
    .parameter = PRIMARY_COST },
};

const gsize ember_n_cost_columns = G_N_ELEMENTS (ember_cost_columns);
