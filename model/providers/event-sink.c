/* Workers append rows to their own batches. At the end the rows are sorted by time and transposed into columns. */
#include "model/providers/event-sink-private.h"

#include <glib/gi18n.h>

#include "model/base/hash.h"
#include "model/base/limits.h"
#include "model/base/parallel.h"
#include "model/base/sort.h"

static constexpr guint ITEMS_PER_POLL = 1024;

/* A row of a batch starts with these cells. The requested fields follow. */
enum
{
  CELL_THREAD,
  CELL_STACK_KEY,
  N_FIXED_CELLS
};

/* Maps the hash of bytes to their interned text. */
typedef struct
{
  EmberMap index_of_hash;
  GPtrArray *texts;
} TextIndex;

struct EmberEventBatch
{
  EmberEventSink *sink;
  guint64 order;
  GArray *rows;
  EmberArena objects;
  guint n_objects;
  TextIndex text_cache;
  EmberFieldValue values[];
};

struct EmberEventSink
{
  EmberEventTable *table;
  GCancellable *cancellable;
  guint8 *is_requested; /* by field index */
  GArray *field_indices;
  guint32 *positions; /* while finishing: the table's row for each row of the concatenated batches */

  GMutex lock; /* protects the following, and the table's `memory` and `warning` */
  GPtrArray *batches;
  TextIndex texts;
  guint64 warning_order;
};

static const char *
lookup_text (const TextIndex *self, guint64 hash)
{
  const guint32 index = ember_map_lookup (&self->index_of_hash, hash);

  return index != EMBER_NONE ? g_ptr_array_index (self->texts, index) : nullptr;
}

static void
insert_text (TextIndex *self, guint64 hash, const char *text)
{
  ember_map_add (&self->index_of_hash, hash, self->texts->len);
  g_ptr_array_add (self->texts, (gpointer) text);
}

static void
clear_text_index (TextIndex *self)
{
  ember_map_clear (&self->index_of_hash);
  g_ptr_array_unref (self->texts);
}

static void
free_batch (gpointer data)
{
  EmberEventBatch *self = data;

  ember_arena_adopt (&self->sink->table->memory, &self->objects);
  g_array_unref (self->rows);
  clear_text_index (&self->text_cache);
  g_free (self);
}

static int
find_standard_field (const EmberEventType *type, const char *name, EmberFieldKind kind)
{
  const int index = ember_event_type_find_root (type, name);

  return index >= 0 && ember_event_type_get_field (type, (guint) index)->kind == kind ? index : -1;
}

EmberEventSink *
ember_event_sink_new (EmberProfile *profile,
                      const EmberEventType *type,
                      const char *const *paths,
                      GCancellable *cancellable)
{
  EmberEventSink *self = g_new (EmberEventSink, 1);
  EmberEventTable *table = g_atomic_rc_box_new (EmberEventTable);

  *table =
      (EmberEventTable){ .profile = ember_profile_ref (profile),
                         .type = type,
                         .columns = g_new0 (EmberFieldValue *, type->fields->len),
                         .time_field = find_standard_field (type, EMBER_FIELD_NAME_TIME, EMBER_FIELD_TIME),
                         .duration_field = find_standard_field (type, EMBER_FIELD_NAME_DURATION, EMBER_FIELD_INTEGER) };
  *self = (EmberEventSink){ .table = table,
                            .cancellable = cancellable,
                            .is_requested = g_new0 (guint8, type->fields->len),
                            .field_indices = g_array_new (false, false, sizeof (guint)),
                            .batches = g_ptr_array_new_with_free_func (free_batch),
                            .texts.texts = g_ptr_array_new () };
  g_mutex_init (&self->lock);
  for (const char *const *path = paths; path != nullptr && *path != nullptr; path++)
    if (ember_event_type_find_root (type, *path) >= 0)
      self->is_requested[ember_event_type_find_root (type, *path)] = true;
  for (guint i = 0; i < type->fields->len; i++)
    {
      self->is_requested[i] |= paths == nullptr || (int) i == table->time_field || (int) i == table->duration_field;
      if (self->is_requested[i])
        g_array_append_val (self->field_indices, i);
    }
  return self;
}

bool
ember_event_sink_has_field (const EmberEventSink *self, guint index)
{
  return self->is_requested[index];
}

void
ember_event_sink_warn (EmberEventSink *self, guint64 order, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *warning = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->table->warning != nullptr && self->warning_order <= order)
    return;
  g_free (self->table->warning);
  self->table->warning = g_steal_pointer (&warning);
  self->warning_order = order;
}

static void
reset_values (EmberFieldValue *values, const EmberEventType *type)
{
  for (guint i = 0; i < type->fields->len; i++)
    values[i] = ember_field_get_missing_value (ember_event_type_get_field (type, i)->kind);
}

EmberEventBatch *
ember_event_sink_add_batch (EmberEventSink *self, guint64 order)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const EmberEventType *type = self->table->type;
  EmberEventBatch *batch = g_malloc0 (sizeof *batch + type->fields->len * sizeof (EmberFieldValue));

  batch->sink = self;
  batch->order = order;
  batch->rows = g_array_new (false, false, (N_FIXED_CELLS + self->field_indices->len) * sizeof (EmberFieldValue));
  batch->text_cache.texts = g_ptr_array_new ();
  reset_values (batch->values, type);
  g_ptr_array_add (self->batches, batch);
  return batch;
}

EmberFieldValue *
ember_event_batch_get_values (EmberEventBatch *self)
{
  return self->values;
}

static EmberFieldValue *
get_cells (const EmberEventBatch *self, guint32 row)
{
  return &g_array_index (self->rows, EmberFieldValue, (gsize) row * (N_FIXED_CELLS + self->sink->field_indices->len));
}

bool
ember_event_batch_add_row (EmberEventBatch *self, EmberThreadId thread, guint64 stack_key)
{
  const EmberEventSink *sink = self->sink;

  if (!ember_memory_poll_append (self->rows, sink->cancellable))
    return false;
  g_array_set_size (self->rows, self->rows->len + 1);

  EmberFieldValue *cells = get_cells (self, self->rows->len - 1);

  cells[CELL_THREAD].integer = thread;
  cells[CELL_STACK_KEY].integer = (gint64) stack_key;
  for (guint i = 0; i < sink->field_indices->len; i++)
    {
      const guint index = g_array_index (sink->field_indices, guint, i);

      cells[N_FIXED_CELLS + i] = self->values[index];
      self->values[index] = ember_field_get_missing_value (ember_event_type_get_field (sink->table->type, index)->kind);
    }
  return true;
}

static const char *
intern_text (EmberEventSink *self, EmberStr bytes)
{
  g_autoptr (GString) text = g_string_sized_new (bytes.length);

  while (bytes.length > 0)
    {
      EmberStr line = ember_str_take_until (&bytes, '\n');

      ember_str_strip_suffix (&line, "\r");

      g_autofree char *safe_line = ember_str_to_text (line);

      g_string_append (text, safe_line);
      if (bytes.length > 0)
        g_string_append_c (text, '\n');
    }

  const guint64 hash = ember_hash (ember_str_from_gstring (text));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *interned = lookup_text (&self->texts, hash);

  if (interned == nullptr && text->len > 0)
    {
      interned = memcpy (ember_arena_new (&self->table->memory, char, text->len + 1), text->str, text->len + 1);
      insert_text (&self->texts, hash, interned);
      if (self->texts.texts->len % ITEMS_PER_POLL == 0)
        ember_memory_poll ((gsize) self->texts.texts->len * 64, self->cancellable);
    }
  return interned;
}

const char *
ember_event_batch_add_text (EmberEventBatch *self, EmberStr bytes)
{
  if (bytes.length == 0)
    return nullptr;

  const guint64 hash = ember_hash (bytes);
  const char *text = lookup_text (&self->text_cache, hash);

  if (text != nullptr)
    return text;
  text = intern_text (self->sink, bytes);
  if (text != nullptr)
    insert_text (&self->text_cache, hash, text);
  return text;
}

EmberEventObject *
ember_event_batch_add_object (EmberEventBatch *self, const EmberEventType *type)
{
  EmberEventObject *object = ember_arena_alloc (
      &self->objects, sizeof *object + type->fields->len * sizeof (EmberFieldValue), alignof (EmberEventObject));

  if (++self->n_objects % ITEMS_PER_POLL == 0)
    ember_memory_poll (0, self->sink->cancellable);
  object->type = type;
  object->text = nullptr;
  reset_values (object->values, type);
  return object;
}

static int
compare_batches (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE ((*(EmberEventBatch *const *) a)->order, (*(EmberEventBatch *const *) b)->order);
}

/* Returns a value for EmberEventSink.positions. */
static guint32 *
sort_rows (const EmberEventSink *self)
{
  const guint32 n_rows = self->table->n_rows;
  g_autofree guint64 *keys = ember_new_large (guint64, n_rows);
  g_autofree guint32 *indices = ember_new_large (guint32, n_rows);
  guint32 *positions = ember_new_large (guint32, n_rows);
  guint time_cell = 0;
  guint32 index = 0;

  for (guint i = 0; i < self->field_indices->len; i++)
    if ((int) g_array_index (self->field_indices, guint, i) == self->table->time_field)
      time_cell = N_FIXED_CELLS + i;
  for (guint i = 0; i < self->batches->len; i++)
    {
      const EmberEventBatch *batch = g_ptr_array_index (self->batches, i);

      for (guint32 row = 0; row < batch->rows->len; row++, index++)
        {
          keys[index] = time_cell > 0 ? ember_make_sort_key (get_cells (batch, row)[time_cell].integer) : 0;
          indices[index] = index;
        }
    }
  ember_sort_by_key (keys, indices, n_rows);
  for (guint32 row = 0; row < n_rows; row++)
    positions[indices[row]] = row;
  return positions;
}

static bool
fill_column (gsize cell, guint worker_index, gpointer user_data)
{
  const EmberEventSink *self = user_data;
  EmberEventTable *table = self->table;
  const guint32 *position = self->positions;

  for (guint i = 0; i < self->batches->len; i++)
    {
      const EmberEventBatch *batch = g_ptr_array_index (self->batches, i);

      for (guint32 row = 0; row < batch->rows->len; row++, position++)
        {
          const EmberFieldValue value = get_cells (batch, row)[cell];

          if (cell == CELL_THREAD)
            table->threads[*position] = (EmberThreadId) value.integer;
          else if (cell == CELL_STACK_KEY)
            table->stack_keys[*position] = (guint64) value.integer;
          else
            table->columns[g_array_index (self->field_indices, guint, cell - N_FIXED_CELLS)][*position] = value;
        }
    }
  return true;
}

static void
fill_table (EmberEventSink *self)
{
  EmberEventTable *table = self->table;
  const guint n_cells = N_FIXED_CELLS + self->field_indices->len;
  guint64 n_rows = 0;

  for (guint i = 0; i < self->batches->len; i++)
    n_rows += ((EmberEventBatch *) g_ptr_array_index (self->batches, i))->rows->len;
  if (n_rows > EMBER_MAX_ITEMS)
    ember_cancellable_abort (self->cancellable,
                             g_error_new (EMBER_ERROR, EMBER_ERROR_LIMIT,
                                          _ ("“%s” has more than %s events, which is the limit"), table->type->name,
                                          ember_format_count (EMBER_MAX_ITEMS).text));
  if (!ember_memory_poll (n_rows * (n_cells + 4) * sizeof (EmberFieldValue), self->cancellable))
    return;

  table->n_rows = (guint32) n_rows;
  g_ptr_array_sort (self->batches, compare_batches);
  self->positions = sort_rows (self);
  table->threads = ember_new_large (EmberThreadId, n_rows);
  table->stack_keys = ember_new_large (guint64, n_rows);
  for (guint i = 0; i < self->field_indices->len; i++)
    table->columns[g_array_index (self->field_indices, guint, i)] = ember_new_large (EmberFieldValue, MAX (n_rows, 1));
  ember_parallel_for (n_cells, fill_column, self);
}

EmberEventTable *
ember_event_sink_finish (EmberEventSink *self)
{
  EmberEventTable *table = self->table;

  fill_table (self);
  g_ptr_array_unref (self->batches);
  clear_text_index (&self->texts);
  g_array_unref (self->field_indices);
  g_mutex_clear (&self->lock);
  g_free (self->positions);
  g_free (self->is_requested);
  g_free (self);
  return table;
}
