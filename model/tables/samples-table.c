#include <glib/gi18n.h>

#include "model/store/names.h"
#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  GArray *sample_refs;
} SamplesTable;

static EmberSample
get_sample (EmberTableModel *model, guint32 row_id, guint32 *entry)
{
  return ember_sample_ref_resolve (&g_array_index (((SamplesTable *) model)->sample_refs, EmberSampleRef, row_id),
                                   model->slice, entry);
}

guint32
ember_samples_table_get_entry (EmberTableModel *model, guint32 row_id)
{
  guint32 entry;

  get_sample (model, row_id, &entry);
  return entry;
}

static EmberValue
get_time (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const gint64 time = get_sample (model, row_id, &(guint32){}).time;

  if (time == EMBER_NO_TIME)
    return (EmberValue){ .is_null = true };
  return (EmberValue){ .integer = (guint64) time - (guint64) model->slice->profile->start };
}

static double
get_time_sort_key (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return row_id;
}

static EmberValue
get_thread (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_thread_get_name (
      ember_symbols_get_thread (model->slice->symbols, get_sample (model, row_id, &(guint32){}).thread)));
}

static EmberValue
get_weight (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_sample (model, row_id, &(guint32){}).cost.weight,
                       .metric = model->slice->metric };
}

static EmberValue
get_detail (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberDetailId detail = get_sample (model, row_id, &(guint32){}).detail;

  return ember_value_for_text (detail != EMBER_NO_DETAIL ? ember_symbols_get_detail (model->slice->symbols, detail)
                                                         : nullptr);
}

static bool
configure_detail (EmberTableModel *model, EmberColumnSpec *column)
{
  if (!model->slice->metric->has_details)
    column->flags |= EMBER_COLUMN_REDUNDANT;
  if (model->slice->metric->spec.detail_label != nullptr)
    column->title = model->slice->metric->spec.detail_label;
  return true;
}

static EmberValue
get_stack (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const guint32 entry = ember_samples_table_get_entry (model, row_id);

  return ember_value_for_stack (model->slice, entry, model->slice->segments[entry].length);
}

static void
format_stack (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const guint32 entry = ember_samples_table_get_entry (model, row_id);

  ember_table_cell_set_stack (cell, model->slice, entry, model->slice->segments[entry].length, 0);
}

static void
samples_table_finalize (EmberTableModel *model)
{
  g_array_unref (((SamplesTable *) model)->sample_refs);
}

static const EmberColumnSpec columns[] = {
  { "time", N_ ("Time"), EMBER_VALUE_TIME, get_time, .get_sort_key = get_time_sort_key },
  { "thread", N_ ("Thread"), EMBER_VALUE_TEXT, .get_value = get_thread },
  { "weight", N_ ("Weight"), EMBER_VALUE_AMOUNT, .get_value = get_weight },
  { "detail", N_ ("Detail"), EMBER_VALUE_TEXT, get_detail, .configure = configure_detail },
  { "stack", N_ ("Stack"), EMBER_VALUE_LIST, get_stack, .format_cell = format_stack },
};

static const EmberTableModelClass samples_table_class = {
  .instance_size = sizeof (SamplesTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .finalize = samples_table_finalize,
};

EmberTableModel *
ember_samples_table_new (EmberSlice *slice, GCancellable *cancellable)
{
  SamplesTable *self = ember_table_model_new (&samples_table_class, slice);

  self->sample_refs = ember_slice_list_samples (slice, EMBER_NONE, EMBER_SAMPLES_BY_TIME, cancellable);
  ember_table_model_set_row_count (&self->base, self->sample_refs->len);
  ember_table_model_add_columns (&self->base, "time,thread,weight,detail,stack", EMBER_COLUMN_EXPORTED);
  self->base.sort_order.column_id = "time";
  return &self->base;
}
