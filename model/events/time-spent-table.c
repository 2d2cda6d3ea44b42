#include <glib/gi18n.h>

#include "model/events/event-tables.h"
#include "model/events/requests.h"

typedef enum : guint
{
  PART_ALL,
  PART_SLOWEST,
  PART_OTHERS,
  N_PARTS,
} EventPart;

typedef struct
{
  EmberTableModel base;
  EmberTimeSpent parts[N_PARTS];
} TimeSpentTable;

const EmberTimeSpent *
ember_time_spent_table_get_totals (EmberTableModel *model)
{
  return &((TimeSpentTable *) model)->parts[PART_ALL];
}

static EmberValue
get_activity (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_activity_get_id ((EmberActivity) row_id));
}

static EmberValue
get_label (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_activity_get_label ((EmberActivity) row_id));
}

static EmberValue
get_time (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = ember_time_spent_table_get_totals (model)->nanoseconds[row_id] };
}

static EmberValue
get_mean (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberTimeSpent *part = &((TimeSpentTable *) model)->parts[column->parameter];

  return (EmberValue){ .is_null = part->n_events == 0,
                       .integer = (part->nanoseconds[row_id] + part->n_events / 2) / MAX (part->n_events, 1) };
}

static void
format_time (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberTimeSpent *part = &((TimeSpentTable *) model)->parts[column->parameter];
  const guint64 time = column->get_value (model, column, row_id).integer;

  if (time > 0)
    g_string_assign (cell->text, ember_format_compact ((double) time, EMBER_UNIT_NANOSECONDS).text);
  if (column->parameter != PART_ALL)
    cell->share = ember_compute_share (part->nanoseconds[row_id], part->total);
}

static EmberValue
get_share (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberTimeSpent *totals = ember_time_spent_table_get_totals (model);

  return (EmberValue){ .real = ember_compute_share (totals->nanoseconds[row_id], totals->total) };
}

static void
format_share (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberTimeSpent *totals = ember_time_spent_table_get_totals (model);

  cell->share = get_share (model, column, row_id).real;
  g_string_assign (cell->text, ember_format_share (totals->nanoseconds[row_id], totals->total).text);
}

static bool
configure_mean (EmberTableModel *model, EmberColumnSpec *column)
{
  if (ember_time_spent_table_get_totals (model)->n_events < 2)
    column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

static const EmberColumnSpec columns[] = {
  { "activity", N_ ("Activity"), EMBER_VALUE_TEXT, .get_value = get_activity },
  { "label", N_ ("Activity"), EMBER_VALUE_TEXT, .get_value = get_label },
  { "time", N_ ("Time"), EMBER_VALUE_COUNT, get_time, .format_cell = format_time },
  { "share", N_ ("Share"), EMBER_VALUE_REAL, get_share, .format_cell = format_share },
  { "mean", N_ ("Mean"), EMBER_VALUE_COUNT, get_mean, format_time, .configure = configure_mean },
  /* xgettext:no-c-format */
  { "slowest_mean", N_ ("Slowest 1 %"), EMBER_VALUE_COUNT, get_mean, format_time, .configure = configure_mean,
    .parameter = PART_SLOWEST },
  { "other_mean", N_ ("Others"), EMBER_VALUE_COUNT, get_mean, format_time, .configure = configure_mean,
    .parameter = PART_OTHERS },
};

static const EmberTableModelClass time_spent_table_class = {
  .instance_size = sizeof (TimeSpentTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
};

EmberTableModel *
ember_time_spent_table_new (const EmberActivityIndex *index, const EmberEventSet *events, GCancellable *cancellable)
{
  TimeSpentTable *self = ember_table_model_new (&time_spent_table_class, nullptr);
  g_autoptr (EmberEventSet) others = nullptr;
  g_autoptr (EmberEventSet) slowest = ember_event_set_new_slowest (events, EMBER_SLOWEST_PERCENT, &others, cancellable);

  self->parts[PART_ALL] = ember_activity_index_measure (index, events, cancellable);
  self->parts[PART_SLOWEST] = ember_activity_index_measure (index, slowest, cancellable);
  self->parts[PART_OTHERS] = ember_activity_index_measure (index, others, cancellable);
  ember_table_model_set_row_count (&self->base, EMBER_N_ACTIVITIES);
  ember_table_model_add_columns (&self->base, "activity,time,share,mean,slowest_mean,other_mean",
                                 EMBER_COLUMN_EXPORTED);
  ember_table_model_add_columns (&self->base, "label", 0);
  ember_table_model_sort (&self->base, ember_table_model_find_column (&self->base, "time"), false, cancellable);
  return &self->base;
}
