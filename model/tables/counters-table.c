#include <glib/gi18n.h>
#include <math.h>

#include "model/tables/tables.h"

/* The `parameter` of a column about one side. */
enum
{
  OWN_SIDE,
  BASELINE_SIDE,
};

typedef struct
{
  EmberTableModel base;
  EmberCounterSummary *summary;
} CountersTable;

const EmberCounterSummary *
ember_counters_table_get_summary (EmberTableModel *model)
{
  return ((CountersTable *) model)->summary;
}

static const EmberStatistic *
get_statistic (EmberTableModel *model, guint32 row_id)
{
  return &g_array_index (ember_counters_table_get_summary (model)->statistics, EmberStatistic, row_id);
}

static bool
starts_section (EmberTableModel *model, guint32 row_id)
{
  return row_id > 0 && get_statistic (model, row_id - 1)->kind != get_statistic (model, row_id)->kind;
}

static EmberValue
make_real_value (double number)
{
  return (EmberValue){ .is_null = isnan (number), .real = number };
}

static EmberValue
get_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (get_statistic (model, row_id)->name);
}

static void
format_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberStatistic *statistic = get_statistic (model, row_id);
  const double running = fmin (statistic->sides[OWN_SIDE].running, statistic->sides[BASELINE_SIDE].running);

  g_string_assign (cell->text, statistic->name);
  if (statistic->formula != nullptr)
    g_string_assign (cell->secondary_text, statistic->formula);
  else if (statistic->kind == EMBER_STATISTIC_GAUGE)
    g_string_assign (cell->secondary_text, _ ("mean"));
  else if (running < 1)
    g_string_printf (cell->secondary_text, _ ("counted %s of the time"),
                     ember_format_compact (running, EMBER_UNIT_FRACTION).text);
  if (cell->secondary_text->len > 0)
    g_string_prepend (cell->secondary_text, "  ");
}

static EmberValue
get_formula (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (get_statistic (model, row_id)->formula);
}

static EmberValue
get_unit (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberStatistic *statistic = get_statistic (model, row_id);
  const bool is_dimensionless = statistic->kind == EMBER_STATISTIC_RATIO && statistic->unit != EMBER_UNIT_FRACTION;

  return ember_value_for_text (is_dimensionless ? nullptr : ember_unit_get_id (statistic->unit));
}

static EmberValue
get_missing_reason (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_statistic_explain_missing (get_statistic (model, row_id), OWN_SIDE));
}

static EmberValue
get_side_value (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return make_real_value (get_statistic (model, row_id)->sides[column->parameter].value);
}

static void
format_side_value (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  cell->is_dimmed = get_side_value (model, column, row_id).is_null;
  g_string_assign (cell->text, ember_statistic_describe (get_statistic (model, row_id), column->parameter).text);
}

static bool
configure_value (EmberTableModel *model, EmberColumnSpec *column)
{
  if (ember_counters_table_get_summary (model)->compares)
    column->title = _ ("After");
  return true;
}

static bool
configure_comparison (EmberTableModel *model, EmberColumnSpec *column)
{
  return ember_counters_table_get_summary (model)->compares;
}

static EmberValue
get_change (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return make_real_value (ember_statistic_get_change (get_statistic (model, row_id)));
}

static void
format_change (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const double change = ember_statistic_get_change (get_statistic (model, row_id));

  cell->heat = CLAMP (change, -1, 1);
  g_string_assign (cell->text, ember_statistic_format_change (get_statistic (model, row_id)).text);
}

static EmberValue
get_rate (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return make_real_value (get_statistic (model, row_id)->sides[OWN_SIDE].per_second);
}

static EmberValue
get_peak (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return make_real_value (get_statistic (model, row_id)->sides[OWN_SIDE].peak);
}

static void
format_step (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  g_string_assign (
      cell->text,
      ember_statistic_format_step (get_statistic (model, row_id), column->get_value (model, column, row_id).real).text);
}

/* The column is redundant in a comparison, or if all its values are null. */
static bool
configure_optional (EmberTableModel *model, EmberColumnSpec *column)
{
  bool has_value = false;

  for (guint32 row_id = 0; row_id < model->row_ids->len && !has_value; row_id++)
    has_value = !column->get_value (model, column, row_id).is_null;
  if (!has_value || ember_counters_table_get_summary (model)->compares)
    column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

static EmberValue
get_running (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return make_real_value (get_statistic (model, row_id)->sides[OWN_SIDE].running);
}

static void
format_running (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const double running = get_running (model, column, row_id).real;

  if (running < 1)
    g_string_assign (cell->text, ember_format_compact (running, EMBER_UNIT_FRACTION).text);
}

static void
counters_table_finalize (EmberTableModel *model)
{
  ember_counter_summary_free (((CountersTable *) model)->summary);
}

static const EmberColumnSpec columns[] = {
  { "name", N_ ("Counter"), EMBER_VALUE_TEXT, get_name, .format_cell = format_name },
  { "formula", N_ ("Formula"), EMBER_VALUE_TEXT, .get_value = get_formula },
  { "unit", N_ ("Unit"), EMBER_VALUE_TEXT, .get_value = get_unit },
  { "missing", N_ ("Missing"), EMBER_VALUE_TEXT, .get_value = get_missing_reason },
  { "before", N_ ("Before"), EMBER_VALUE_REAL, get_side_value, format_side_value, .configure = configure_comparison,
    .parameter = BASELINE_SIDE },
  { "value", N_ ("Value"), EMBER_VALUE_REAL, get_side_value, format_side_value, .configure = configure_value,
    .parameter = OWN_SIDE },
  { "change", N_ ("Change"), EMBER_VALUE_REAL, get_change, format_change, .configure = configure_comparison },
  { "per_second", N_ ("Rate"), EMBER_VALUE_REAL, get_rate, format_step, .configure = configure_optional },
  { "peak", N_ ("Peak"), EMBER_VALUE_REAL, get_peak, format_step, .configure = configure_optional },
  { "running", N_ ("Counted"), EMBER_VALUE_REAL, get_running, .format_cell = format_running },
};

static const EmberTableModelClass counters_table_class = {
  .instance_size = sizeof (CountersTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .starts_section = starts_section,
  .finalize = counters_table_finalize,
};

EmberTableModel *
ember_counters_table_new (EmberSlice *slice, GCancellable *cancellable)
{
  CountersTable *self = ember_table_model_new (&counters_table_class, slice);

  self->summary = ember_counter_summary_new (slice, cancellable);
  ember_table_model_set_row_count (&self->base, self->summary->statistics->len);
  ember_table_model_add_columns (&self->base, "name,formula,unit,missing,before,value,change,per_second,peak,running",
                                 EMBER_COLUMN_EXPORTED);
  return &self->base;
}
