#include <glib/gi18n.h>

#include "model/events/event-tables.h"
#include "model/events/field-values.h"

/* The `parameter` of a statistic's column is one of these, or an EmberRank. */
enum
{
  STATISTIC_SUM = EMBER_N_RANKS,
  STATISTIC_MEAN,
};

typedef struct
{
  EmberTableModel base;
  EmberEventSet *events;
  const EmberEventField *key_field; /* nullable, as is the next */
  const EmberEventField *value_field;
  GArray *groups;
  double total_weight; /* the sum of the magnitudes of the sums */
} GroupsTable;

const EmberEventGroup *
ember_event_groups_table_get_group (EmberTableModel *model, guint32 row_id)
{
  return &g_array_index (((GroupsTable *) model)->groups, EmberEventGroup, row_id);
}

static EmberValue
get_key (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const GroupsTable *self = (GroupsTable *) model;
  const EmberFieldValue key = ember_event_groups_table_get_group (model, row_id)->key;

  if (self->key_field == nullptr || !ember_field_has_value (self->key_field, key))
    return (EmberValue){ .is_null = true };

  GString *exact = g_string_new (nullptr);

  ember_field_append_exact (self->key_field, key, self->events->table->profile, exact);

  char *text = g_string_free (exact, false);

  return (EmberValue){ .text = text, .storage = text };
}

static void
format_key (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const GroupsTable *self = (GroupsTable *) model;

  if (self->key_field != nullptr)
    ember_field_append_label (self->key_field, ember_event_groups_table_get_group (model, row_id)->key,
                              self->events->table->profile, cell->text);
  cell->is_dimmed = cell->text->len == 0;
  if (cell->is_dimmed)
    g_string_assign (cell->text, _ ("(none)"));
}

static double
get_numeric_key (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberEventField *field = ((GroupsTable *) model)->key_field;
  const EmberFieldValue key = ember_event_groups_table_get_group (model, row_id)->key;

  return ember_field_has_value (field, key) ? ember_field_get_number (field, key) : HUGE_VAL;
}

static bool
configure_key (EmberTableModel *model, EmberColumnSpec *column)
{
  const EmberEventField *field = ((GroupsTable *) model)->key_field;

  if (field == nullptr)
    column->flags |= EMBER_COLUMN_REDUNDANT;
  else
    column->title = field->label;
  if (field != nullptr && !ember_field_is_textual (field))
    column->get_sort_key = get_numeric_key;
  return true;
}

static EmberValue
get_count (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = ember_event_groups_table_get_group (model, row_id)->count };
}

static void
format_count (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const GroupsTable *self = (GroupsTable *) model;
  const guint32 count = ember_event_groups_table_get_group (model, row_id)->count;

  g_string_assign (cell->text, ember_format_count (count).text);
  if (self->value_field == nullptr)
    cell->share = ember_compute_share (count, self->events->rows->len);
}

static EmberValue
get_statistic (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberEventGroup *group = ember_event_groups_table_get_group (model, row_id);
  EmberFieldValue value = { .real = group->mean };

  if (column->parameter != STATISTIC_MEAN)
    value = column->parameter == STATISTIC_SUM ? group->sum : group->ranks[column->parameter];
  if (group->n_values == 0 && (column->parameter != STATISTIC_SUM || ((GroupsTable *) model)->value_field == nullptr))
    return (EmberValue){ .is_null = true };
  if (column->type == EMBER_VALUE_REAL)
    return (EmberValue){ .is_null = !isfinite (value.real), .real = value.real };
  return (EmberValue){ .integer = (guint64) value.integer };
}

static void
format_statistic (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const GroupsTable *self = (GroupsTable *) model;
  const EmberValue value = get_statistic (model, column, row_id);

  if (value.is_null)
    return;

  const double amount =
      column->type == EMBER_VALUE_REAL
          ? value.real
          : ember_field_get_number (self->value_field, (EmberFieldValue){ .integer = (gint64) value.integer });

  g_string_assign (cell->text, ember_field_format_amount (self->value_field, amount).text);
  if (column->parameter == STATISTIC_SUM && self->total_weight > 0)
    cell->share = fabs (amount) / self->total_weight;
}

static bool
configure_statistic (EmberTableModel *model, EmberColumnSpec *column)
{
  const EmberEventField *field = ((GroupsTable *) model)->value_field;

  if (field == nullptr)
    column->flags |= EMBER_COLUMN_REDUNDANT;
  else if (field->kind == EMBER_FIELD_REAL || column->parameter == STATISTIC_MEAN)
    column->type = EMBER_VALUE_REAL;
  else if (field->is_unsigned)
    column->type = EMBER_VALUE_COUNT;
  return true;
}

static void
finalize_table (EmberTableModel *model)
{
  ember_event_set_unref (((GroupsTable *) model)->events);
  g_array_unref (((GroupsTable *) model)->groups);
}

#define STATISTIC(id, title, statistic) \
  { id,                                 \
    title,                              \
    EMBER_VALUE_SIGNED,                 \
    get_statistic,                      \
    format_statistic,                   \
    .configure = configure_statistic,   \
    .parameter = (statistic) }

static const EmberColumnSpec columns[] = {
  { "key", N_ ("Key"), EMBER_VALUE_TEXT, get_key, format_key, .configure = configure_key },
  { "count", N_ ("Count"), EMBER_VALUE_COUNT, get_count, .format_cell = format_count },
  STATISTIC ("sum", N_ ("Sum"), STATISTIC_SUM),
  STATISTIC ("mean", N_ ("Mean"), STATISTIC_MEAN),
  STATISTIC ("min", N_ ("Min"), EMBER_RANK_MIN),
  STATISTIC ("p50", N_ ("p50"), EMBER_RANK_P50),
  STATISTIC ("p90", N_ ("p90"), EMBER_RANK_P90),
  STATISTIC ("p99", N_ ("p99"), EMBER_RANK_P99),
  STATISTIC ("max", N_ ("Max"), EMBER_RANK_MAX),
};

static const EmberTableModelClass groups_table_class = {
  .instance_size = sizeof (GroupsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .finalize = finalize_table,
};

EmberTableModel *
ember_event_groups_table_new (EmberEventSet *events,
                              const EmberEventColumn *key,
                              const EmberEventColumn *value,
                              GCancellable *cancellable)
{
  GroupsTable *self = ember_table_model_new (&groups_table_class, nullptr);
  EmberTableModel *model = &self->base;

  self->events = ember_event_set_ref (events);
  self->key_field = key->field;
  self->value_field = value->field;
  self->groups = ember_event_set_group (events, key, value, cancellable);
  for (guint i = 0; value->field != nullptr && i < self->groups->len; i++)
    self->total_weight +=
        fabs (ember_field_get_number (value->field, ember_event_groups_table_get_group (model, i)->sum));
  ember_table_model_set_row_count (model, self->groups->len);
  ember_table_model_add_columns (model, "key,count,sum,mean,min,p50,p90,p99,max", EMBER_COLUMN_EXPORTED);
  ember_table_model_sort (model, ember_table_model_find_column (model, "count"), false, cancellable);
  if (value->field != nullptr)
    ember_table_model_sort (model, ember_table_model_find_column (model, "sum"), false, cancellable);
  return model;
}
