/* The table that has a row for each event, and a column for each field. */
#include <glib/gi18n.h>

#include "model/base/sort.h"
#include "model/events/event-tables.h"
#include "model/events/field-values.h"
#include "model/providers/event-reader.h"

#define STACK_COLUMN_ID "stack"

typedef struct
{
  EmberTableModel base;
  EmberEventSet *events;
  GArray *field_columns; /* EmberEventColumn, by the `parameter` of a column */
  GStringChunk *paths;
} EventsTable;

static const EmberEventColumn *
get_field_column (EmberTableModel *model, const EmberColumnSpec *column)
{
  return &g_array_index (((EventsTable *) model)->field_columns, EmberEventColumn, column->parameter);
}

static EmberValue
get_field_value (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberEventColumn *source = get_field_column (model, column);
  const EmberFieldValue value = ember_event_column_get_value (source, row_id);
  const EmberProfile *profile = ((EventsTable *) model)->events->table->profile;

  if (!ember_field_has_value (source->field, value))
    return (EmberValue){ .is_null = true };
  if (ember_field_is_textual (source->field))
    return ember_value_for_text (ember_field_get_text (source->field, value));
  if (source->field->kind == EMBER_FIELD_REAL)
    return (EmberValue){ .is_null = isinf (value.real), .real = value.real };
  if (source->field->kind == EMBER_FIELD_TIME)
    return (EmberValue){ .integer = (guint64) (value.integer - MAX (profile->start, 0)) };
  if (source->field->kind != EMBER_FIELD_ADDRESS)
    return (EmberValue){ .integer = (guint64) value.integer };

  GString *address = g_string_new (nullptr);

  ember_field_append_exact (source->field, value, profile, address);

  char *text = g_string_free (address, false);

  return (EmberValue){ .text = text, .storage = text };
}

static void
format_field (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberEventColumn *source = get_field_column (model, column);

  ember_field_append_label (source->field, ember_event_column_get_value (source, row_id),
                            ((EventsTable *) model)->events->table->profile, cell->text);
  cell->is_monospace = source->field->kind == EMBER_FIELD_ADDRESS;
}

/* The list and its strings are one allocation. Blocks, so the window does not display this column. */
static EmberValue
get_stack (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberEventTable *table = ((EventsTable *) model)->events->table;
  g_autoptr (GArray) frames = ember_event_table_read_stack (table, row_id, nullptr, nullptr);
  g_autoptr (GString) names = g_string_new (nullptr);

  if (frames == nullptr)
    return (EmberValue){ .is_null = true };
  for (guint i = 0; i < frames->len; i++)
    {
      ember_frame_append_location (names, table->profile->symbols, g_array_index (frames, EmberFrameId, i));
      g_string_append_c (names, '\0');
    }

  const char **list = g_malloc0 ((frames->len + 1) * sizeof *list + names->len);
  const char *name = memcpy ((gpointer) (list + frames->len + 1), names->str, names->len);

  for (guint i = 0; i < frames->len; i++, name += strlen (name) + 1)
    list[i] = name;
  return (EmberValue){ .list = list, .storage = (gpointer) list };
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  const char *first = *(const char *const *) a, *second = *(const char *const *) b;
  const int order = g_ascii_strcasecmp (first, second);

  return order != 0 ? order : strcmp (first, second);
}

/* Replaces `keys`, which are pointers to interned text, by their ranks. */
static void
rank_texts (guint64 *keys, guint n_keys)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  g_auto (EmberMap) index_of_text = {};
  g_auto (EmberMap) rank_of_text = {};

  for (guint i = 0; i < n_keys; i++)
    if (ember_map_add (&index_of_text, keys[i], texts->len) == texts->len)
      g_ptr_array_add (texts, (gpointer) (EmberFieldValue){ .integer = (gint64) keys[i] }.text);
  g_ptr_array_sort (texts, compare_texts);
  for (guint rank = 0; rank < texts->len; rank++)
    ember_map_add (&rank_of_text, (guint64) (EmberFieldValue){ .text = g_ptr_array_index (texts, rank) }.integer, rank);
  for (guint i = 0; i < n_keys; i++)
    keys[i] = ember_map_lookup (&rank_of_text, keys[i]);
}

/* Rows with equal values stay in the order of time. */
static bool
sort_rows (EmberTableModel *model, const EmberColumnSpec *column, bool is_descending, GCancellable *cancellable)
{
  const EmberEventSet *events = ((EventsTable *) model)->events;

  if (column->get_value != get_field_value || !ember_memory_poll ((gsize) events->rows->len * 96, cancellable))
    return false;

  const EmberEventColumn *source = get_field_column (model, column);
  const bool is_textual = ember_field_is_textual (source->field);
  g_autofree guint64 *keys = ember_new_large (guint64, events->rows->len);
  g_autoptr (GArray) missing_rows = g_array_new (false, false, sizeof (guint32));
  guint32 *row_ids = (guint32 *) (gpointer) model->row_ids->data;
  guint n_keys = 0;

  for (guint i = 0; i < events->rows->len; i++)
    {
      const guint32 row = ember_event_set_get_row (events, i);
      EmberFieldValue value = ember_event_column_get_value (source, row);

      if (!ember_field_has_value (source->field, value))
        {
          g_array_append_val (missing_rows, row);
          continue;
        }
      if (is_textual)
        value = (EmberFieldValue){ .text = ember_field_get_text (source->field, value) };
      keys[n_keys] = is_textual ? (guint64) value.integer : ember_field_get_sort_key (source->field, value);
      row_ids[n_keys++] = row;
    }
  if (is_textual)
    rank_texts (keys, n_keys);
  for (guint i = 0; is_descending && i < n_keys; i++)
    keys[i] = ~keys[i];
  ember_sort_by_key (keys, row_ids, n_keys);
  g_array_set_size (model->row_ids, n_keys);
  g_array_append_vals (model->row_ids, missing_rows->data, missing_rows->len);
  return true;
}

static void
finalize_table (EmberTableModel *model)
{
  EventsTable *self = (EventsTable *) model;

  ember_event_set_unref (self->events);
  g_array_unref (self->field_columns);
  g_string_chunk_free (self->paths);
}

static const EmberColumnSpec stack_column = { STACK_COLUMN_ID, N_ ("Stack"), EMBER_VALUE_LIST, .get_value = get_stack };

static const EmberTableModelClass events_table_class = {
  .instance_size = sizeof (EventsTable),
  .columns = &stack_column,
  .n_columns = 1,
  .sort_rows = sort_rows,
  .finalize = finalize_table,
};

static void
add_field_column (EventsTable *self, const char *path, EmberColumnFlags flags)
{
  static const EmberValueType types[] = {
    [EMBER_FIELD_INTEGER] = EMBER_VALUE_SIGNED, [EMBER_FIELD_ADDRESS] = EMBER_VALUE_TEXT,
    [EMBER_FIELD_BOOLEAN] = EMBER_VALUE_FLAG,   [EMBER_FIELD_TIME] = EMBER_VALUE_TIME,
    [EMBER_FIELD_REAL] = EMBER_VALUE_REAL,      [EMBER_FIELD_TEXT] = EMBER_VALUE_TEXT,
    [EMBER_FIELD_OBJECT] = EMBER_VALUE_TEXT,
  };
  const EmberEventColumn source = ember_event_table_find_column (self->events->table, path);

  if (source.field == nullptr || ember_table_model_find_column (&self->base, path) != nullptr)
    return;

  const char *id = g_string_chunk_insert (self->paths, path);
  const EmberColumnSpec column = { .id = id,
                                   .title = source.n_members == 0 ? source.field->label : id,
                                   .type = source.field->kind == EMBER_FIELD_INTEGER && source.field->is_unsigned
                                               ? EMBER_VALUE_COUNT
                                               : types[source.field->kind],
                                   .get_value = get_field_value,
                                   .format_cell = format_field,
                                   .parameter = self->field_columns->len,
                                   .flags = flags };

  g_array_append_val (self->field_columns, source);
  g_array_append_val (self->base.columns, column);
}

EmberTableModel *
ember_events_table_new (EmberEventSet *events, const char *const *extra_paths)
{
  EventsTable *self = ember_table_model_new (&events_table_class, nullptr);
  const EmberEventType *type = events->table->type;

  self->events = ember_event_set_ref (events);
  self->field_columns = g_array_new (false, false, sizeof (EmberEventColumn));
  self->paths = g_string_chunk_new (256);
  for (guint i = 0; i < type->fields->len; i++)
    add_field_column (self, ember_event_type_get_field (type, i)->name, EMBER_COLUMN_EXPORTED);
  for (const char *const *path = extra_paths; path != nullptr && *path != nullptr; path++)
    add_field_column (self, *path, 0);
  if (type->has_stacks && ember_table_model_find_column (&self->base, STACK_COLUMN_ID) == nullptr)
    ember_table_model_add_columns (&self->base, STACK_COLUMN_ID, 0);
  g_array_append_vals (self->base.row_ids, events->rows->data, events->rows->len);
  if (events->table->time_field >= 0)
    self->base.sort_order.column_id = EMBER_FIELD_NAME_TIME;
  return &self->base;
}
