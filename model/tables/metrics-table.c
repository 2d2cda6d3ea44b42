#include <glib/gi18n.h>

#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  EmberProfile *profile;
} MetricsTable;

static const EmberMetric *
get_metric (EmberTableModel *model, guint32 row_id)
{
  return g_ptr_array_index (((MetricsTable *) model)->profile->metrics, row_id);
}

static EmberValue
get_id (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (get_metric (model, row_id)->spec.id);
}

static EmberValue
get_label (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (get_metric (model, row_id)->spec.label);
}

static bool
configure_label (EmberTableModel *model, EmberColumnSpec *column)
{
  for (guint32 row_id = 0; row_id < model->row_ids->len; row_id++)
    if (get_metric (model, row_id)->spec.label != get_metric (model, row_id)->spec.id)
      return true;
  column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

static EmberValue
get_unit (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_unit_get_id (get_metric (model, row_id)->spec.unit));
}

static EmberValue
get_samples (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_metric (model, row_id)->total.count };
}

static void
format_samples (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  if (get_metric (model, row_id)->spec.count_kind != EMBER_COUNT_KIND_UNKNOWN)
    g_string_assign (cell->text, ember_format_count (get_metric (model, row_id)->total.count).text);
}

static bool
configure_samples (EmberTableModel *model, EmberColumnSpec *column)
{
  if (((MetricsTable *) model)->profile->kind == EMBER_CAPTURE_KIND_CALL_FLOW)
    column->title = _ ("Calls");
  return true;
}

static EmberValue
get_threads (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_metric (model, row_id)->n_threads };
}

static EmberValue
get_total (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_metric (model, row_id)->total.weight, .metric = get_metric (model, row_id) };
}

static void
format_total (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  g_string_assign (cell->text,
                   ember_metric_format (get_metric (model, row_id), get_metric (model, row_id)->total.weight).text);
}

static void
metrics_table_finalize (EmberTableModel *model)
{
  ember_profile_unref (((MetricsTable *) model)->profile);
}

static const EmberColumnSpec columns[] = {
  { "id", N_ ("Metric"), EMBER_VALUE_TEXT, .get_value = get_id },
  { "label", N_ ("Name"), EMBER_VALUE_TEXT, get_label, .configure = configure_label },
  { "unit", N_ ("Unit"), EMBER_VALUE_TEXT, .get_value = get_unit },
  { "samples", N_ ("Samples"), EMBER_VALUE_COUNT, get_samples, format_samples, .configure = configure_samples },
  { "threads", N_ ("Threads"), EMBER_VALUE_COUNT, .get_value = get_threads },
  { "total", N_ ("Total"), EMBER_VALUE_AMOUNT, get_total, .format_cell = format_total },
};

static const EmberTableModelClass metrics_table_class = {
  .instance_size = sizeof (MetricsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .finalize = metrics_table_finalize,
};

EmberTableModel *
ember_metrics_table_new (EmberProfile *profile)
{
  MetricsTable *self = ember_table_model_new (&metrics_table_class, nullptr);

  self->profile = ember_profile_ref (profile);
  ember_table_model_set_row_count (&self->base, profile->metrics->len);
  ember_table_model_add_columns (&self->base, "id", EMBER_COLUMN_EXPORTED);
  ember_table_model_add_columns (&self->base, "label", 0);
  ember_table_model_add_columns (&self->base, "unit,samples,threads,total", EMBER_COLUMN_EXPORTED);
  return &self->base;
}
