#include "model/providers/event-reader.h"

#include <glib/gi18n.h>

#include "model/base/limits.h"
#include "model/providers/event-sink-private.h"

struct EmberEventCatalog
{
  EmberSymbols *symbols;
  GHashTable *types; /* the interned name to its EmberEventType */
};

struct _EmberEventReader
{
  GObject parent_instance;

  const EmberEventSource *source;
  gpointer user_data;
  GMutex catalog_lock;
  GHashTable *all_types;
  GPtrArray *listed_types; /* nullptr until the source has listed its types */
  GMutex stack_lock;
};

G_DEFINE_FINAL_TYPE (EmberEventReader, ember_event_reader, G_TYPE_OBJECT)

static void
ember_event_reader_finalize (GObject *object)
{
  EmberEventReader *self = EMBER_EVENT_READER (object);

  if (self->source->destroy != nullptr)
    self->source->destroy (self->user_data);
  g_clear_pointer (&self->listed_types, g_ptr_array_unref);
  g_clear_pointer (&self->all_types, g_hash_table_unref);
  g_mutex_clear (&self->catalog_lock);
  g_mutex_clear (&self->stack_lock);
  G_OBJECT_CLASS (ember_event_reader_parent_class)->finalize (object);
}

static void
ember_event_reader_class_init (EmberEventReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_event_reader_finalize;
}

static void
ember_event_reader_init (EmberEventReader *self)
{
  g_mutex_init (&self->catalog_lock);
  g_mutex_init (&self->stack_lock);
}

EmberEventReader *
ember_event_reader_new (const EmberEventSource *source, gpointer user_data)
{
  EmberEventReader *self = g_object_new (EMBER_TYPE_EVENT_READER, nullptr);

  self->source = source;
  self->user_data = user_data;
  return self;
}

static void
free_type (gpointer data)
{
  EmberEventType *type = data;

  g_array_unref (type->fields);
  g_free (type);
}

static const char *
intern_string (const EmberEventCatalog *self, const char *text, const char *default_text)
{
  return ember_symbols_add_string (self->symbols, ember_str (text != nullptr && *text != '\0' ? text : default_text));
}

EmberEventType *
ember_event_catalog_add_type (EmberEventCatalog *self, const EmberEventType *spec)
{
  const char *name = intern_string (self, spec->name, "");
  EmberEventType *type = g_hash_table_lookup (self->types, name);

  if (type != nullptr)
    return type;
  type = g_new (EmberEventType, 1);
  *type = (EmberEventType){ .name = name,
                            .label = intern_string (self, spec->label, name),
                            .description = intern_string (self, spec->description, ""),
                            .fields = g_array_new (false, false, sizeof (EmberEventField)) };
  for (guint i = 0; i < EMBER_MAX_CATEGORY_DEPTH && spec->categories[i] != nullptr; i++)
    type->categories[i] = intern_string (self, spec->categories[i], "");
  g_hash_table_insert (self->types, (gpointer) name, type);
  return type;
}

int
ember_event_catalog_add_field (EmberEventCatalog *self, EmberEventType *type, const EmberEventField *field)
{
  EmberEventField copy = *field;

  copy.name = intern_string (self, field->name, "");
  for (guint i = 0; i < type->fields->len; i++)
    {
      const EmberEventField *existing = ember_event_type_get_field (type, i);

      if (existing->name == copy.name)
        return existing->kind == field->kind && existing->object_type == field->object_type ? (int) i : -1;
    }
  type->exceeds_field_limit = type->fields->len == EMBER_MAX_EVENT_FIELDS;
  if (type->exceeds_field_limit)
    return -1;
  copy.label = intern_string (self, field->label, copy.name);
  copy.description = intern_string (self, field->description, "");
  copy.suffix = intern_string (self, field->suffix, "");
  g_array_append_val (type->fields, copy);
  return (int) type->fields->len - 1;
}

/* A cancellable that an error of the source can abort without cancelling the caller's. */
typedef struct
{
  GCancellable *parent;
  GCancellable *cancellable;
  gulong handler;
} Operation;

static void
on_parent_cancelled (GCancellable *parent, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static Operation
begin_operation (GCancellable *parent)
{
  Operation self = { parent, g_cancellable_new (), 0 };

  if (parent != nullptr)
    self.handler = g_cancellable_connect (parent, G_CALLBACK (on_parent_cancelled), self.cancellable, nullptr);
  return self;
}

[[nodiscard]] static bool
end_operation (const Operation *self, GError **error)
{
  g_autoptr (GCancellable) cancellable = self->cancellable;

  g_cancellable_disconnect (self->parent, self->handler);
  return ember_cancellable_check (self->parent, error) && ember_cancellable_check (cancellable, error);
}

static int
compare_types (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(EmberEventType *const *) a)->name, (*(EmberEventType *const *) b)->name);
}

[[nodiscard]] static bool
load_catalog (EmberEventReader *self, EmberProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) types = g_hash_table_new_full (nullptr, nullptr, nullptr, free_type);
  const Operation operation = begin_operation (cancellable);
  GHashTableIter iter;
  gpointer type;

  self->source->list_types (self->user_data, profile, &(EmberEventCatalog){ profile->symbols, types },
                            operation.cancellable);
  if (!end_operation (&operation, error))
    return false;
  self->all_types = g_steal_pointer (&types);
  self->listed_types = g_ptr_array_new ();
  for (g_hash_table_iter_init (&iter, self->all_types); g_hash_table_iter_next (&iter, nullptr, &type);)
    if (((EmberEventType *) type)->count > 0)
      g_ptr_array_add (self->listed_types, type);
  g_ptr_array_sort (self->listed_types, compare_types);
  return true;
}

const GPtrArray *
ember_profile_list_event_types (EmberProfile *profile, GCancellable *cancellable, GError **error)
{
  static const GPtrArray no_types = {};
  EmberEventReader *self = profile->events;

  if (self == nullptr)
    return &no_types;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->catalog_lock);

  if (self->listed_types == nullptr && !load_catalog (self, profile, cancellable, error))
    return nullptr;
  return self->listed_types;
}

const EmberEventType *
ember_event_types_find (const GPtrArray *types, const char *name)
{
  for (guint i = 0; i < types->len; i++)
    if (g_str_equal (((EmberEventType *) g_ptr_array_index (types, i))->name, name))
      return g_ptr_array_index (types, i);
  return nullptr;
}

EmberEventTable *
ember_profile_read_events (
    EmberProfile *profile, const char *type_name, const char *const *paths, GCancellable *cancellable, GError **error)
{
  static GArray no_fields;
  static const EmberEventType absent_type = { .name = "", .label = "", .description = "", .fields = &no_fields };
  const GPtrArray *types = ember_profile_list_event_types (profile, cancellable, error);

  if (types == nullptr)
    return nullptr;

  const EmberEventType *type = ember_event_types_find (types, type_name);

  if (type != nullptr && type->exceeds_field_limit)
    {
      g_set_error (error, EMBER_ERROR, EMBER_ERROR_LIMIT, _ ("“%s” has more than %s fields, which is the limit"),
                   type->name, ember_format_count (EMBER_MAX_EVENT_FIELDS).text);
      return nullptr;
    }

  const Operation operation = begin_operation (cancellable);
  EmberEventSink *sink =
      ember_event_sink_new (profile, type != nullptr ? type : &absent_type, paths, operation.cancellable);

  if (type != nullptr)
    profile->events->source->read_events (profile->events->user_data, profile, type, sink, operation.cancellable);

  g_autoptr (EmberEventTable) table = ember_event_sink_finish (sink);

  return end_operation (&operation, error) ? g_steal_pointer (&table) : nullptr;
}

static GArray *
copy_stored_stack (const EmberStacks *stacks, EmberStackId stack)
{
  GArray *frames = g_array_new (false, false, sizeof (EmberFrameId));

  for (; stack != EMBER_NONE && stack != EMBER_STACK_NO_STACK; stack = ember_stacks_get (stacks, stack)->parent)
    for (guint32 i = ember_stacks_get (stacks, stack)->length; i-- > 0;)
      g_array_append_val (frames, ember_stacks_get (stacks, stack)->frames[i]);
  ember_frames_reverse ((EmberFrameId *) (gpointer) frames->data, frames->len);
  return frames;
}

GArray *
ember_event_table_read_stack (const EmberEventTable *self, guint32 row, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (row < self->n_rows, nullptr);

  EmberEventReader *reader = self->profile->events;
  const guint64 key = self->stack_keys[row];

  if (key == EMBER_NO_STACK_KEY)
    return copy_stored_stack (self->profile->stacks, EMBER_STACK_NO_STACK);
  if (reader->source->read_stack == nullptr)
    return copy_stored_stack (self->profile->stacks, (EmberStackId) key);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->stack_lock);
  const Operation operation = begin_operation (cancellable);
  g_autoptr (GArray) frames = reader->source->read_stack (reader->user_data, self->profile, key, operation.cancellable);

  return end_operation (&operation, error) ? g_steal_pointer (&frames) : nullptr;
}
