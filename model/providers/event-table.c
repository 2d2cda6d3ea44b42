#include "model/providers/event-table.h"

static constexpr gint64 MAX_DURATION = (gint64) 1 << 60;

static void
finalize_table (gpointer data)
{
  EmberEventTable *self = data;

  for (guint i = 0; i < self->type->fields->len; i++)
    g_free (self->columns[i]);
  g_free ((gpointer) self->columns);
  g_free (self->threads);
  g_free (self->stack_keys);
  g_free (self->warning);
  ember_arena_clear (&self->memory);
  ember_profile_unref (self->profile);
}

EmberEventTable *
ember_event_table_ref (EmberEventTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_event_table_unref (EmberEventTable *self)
{
  g_atomic_rc_box_release_full (self, finalize_table);
}

int
ember_event_type_find_root (const EmberEventType *self, const char *path)
{
  g_return_val_if_fail (path != nullptr, -1);

  int object_index = -1;

  for (guint i = 0; i < self->fields->len; i++)
    {
      const EmberEventField *field = ember_event_type_get_field (self, i);
      EmberStr suffix = ember_str (path);

      if (!ember_str_strip_prefix (&suffix, field->name))
        continue;
      if (suffix.length == 0)
        return (int) i;
      if (field->kind == EMBER_FIELD_OBJECT && suffix.data[0] == '.')
        object_index = (int) i;
    }
  return object_index;
}

/* Returns a column without `values`, and sets `root` to the index of the first field of `path`. */
static EmberEventColumn
resolve_path (const EmberEventType *type, const char *path, int *root)
{
  EmberEventColumn column = {};
  int index = *root = ember_event_type_find_root (type, path);

  while (index >= 0 && column.n_members < EMBER_MAX_MEMBER_DEPTH)
    {
      column.field = ember_event_type_get_field (type, (guint) index);
      path += strlen (column.field->name);
      if (*path == '\0')
        return column;
      type = column.field->object_type;
      index = ember_event_type_find_root (type, ++path);
      column.members[column.n_members++] = (guint16) index;
    }
  return (EmberEventColumn){};
}

const EmberEventField *
ember_event_type_find_field (const EmberEventType *self, const char *path)
{
  int root;

  return resolve_path (self, path, &root).field;
}

EmberEventColumn
ember_event_table_find_column (const EmberEventTable *self, const char *path)
{
  int root;
  EmberEventColumn column = resolve_path (self->type, path, &root);

  if (column.field == nullptr || self->columns[root] == nullptr)
    return (EmberEventColumn){};
  column.values = self->columns[root];
  return column;
}

/* Returns a column with one row. */
static EmberEventColumn
find_member (const EmberEventObject *object, const char *path)
{
  int root;

  if (object == nullptr)
    return (EmberEventColumn){};

  EmberEventColumn column = resolve_path (object->type, path, &root);

  if (column.field != nullptr)
    column.values = &object->values[root];
  return column;
}

gint64
ember_event_object_get_integer (const EmberEventObject *self, const char *path)
{
  const EmberEventColumn column = find_member (self, path);

  return ember_event_column_get_integer (&column, 0);
}

const char *
ember_event_object_get_text (const EmberEventObject *self, const char *path)
{
  const EmberEventColumn column = find_member (self, path);

  return ember_event_column_get_text (&column, 0);
}

const EmberEventObject *
ember_event_object_get_object (const EmberEventObject *self, const char *path)
{
  const EmberEventColumn column = find_member (self, path);

  return ember_event_column_get_object (&column, 0);
}

gint64
ember_event_column_get_integer (const EmberEventColumn *self, guint32 row)
{
  if (self->field == nullptr || self->field->kind > EMBER_FIELD_TIME)
    return EMBER_NO_INTEGER;
  return ember_event_column_get_value (self, row).integer;
}

const char *
ember_event_column_get_text (const EmberEventColumn *self, guint32 row)
{
  const EmberEventObject *object = ember_event_column_get_object (self, row);
  const char *text = object != nullptr ? object->text : nullptr;

  if (self->field != nullptr && self->field->kind == EMBER_FIELD_TEXT)
    text = ember_event_column_get_value (self, row).text;
  return text != nullptr ? text : "";
}

const EmberEventObject *
ember_event_column_get_object (const EmberEventColumn *self, guint32 row)
{
  if (self->field == nullptr || self->field->kind != EMBER_FIELD_OBJECT)
    return nullptr;
  return ember_event_column_get_value (self, row).object;
}

gint64
ember_event_table_get_time (const EmberEventTable *self, guint32 row)
{
  return self->time_field >= 0 ? self->columns[self->time_field][row].integer : EMBER_NO_TIME;
}

gint64
ember_event_table_get_duration (const EmberEventTable *self, guint32 row)
{
  return self->duration_field >= 0 ? CLAMP (self->columns[self->duration_field][row].integer, 0, MAX_DURATION) : 0;
}

void
ember_frame_append_location (GString *text, const EmberSymbols *symbols, EmberFrameId frame)
{
  const guint32 line = ember_symbols_get_frame (symbols, frame)->line;

  g_string_append (text, ember_symbols_get_frame_function (symbols, frame)->name);
  if (line > 0)
    g_string_append_printf (text, ":%u", line);
}
