#include "model/store/symbols.h"

#include "model/base/hash.h"
#include "model/base/limits.h"
#include "model/base/paged-array.h"

/* Bytes kept of a name that exceeds EMBER_MAX_NAME_LENGTH. The remainder is reserved for its hash. */
static constexpr gsize SHORTENED_PREFIX_LENGTH = EMBER_MAX_NAME_LENGTH - 32;

typedef struct
{
  EmberMap index;
  EmberPagedArray items;
} InternTable;

struct EmberSymbols
{
  GMutex lock;
  GStringChunk *text;
  const char *empty;
  guint32 n_shortened;
  int n_virtual_threads; /* atomic */
  InternTable strings;
  InternTable functions;
  InternTable frames;
  InternTable threads;
  InternTable details;
};

static guint32
intern_item (InternTable *table, guint64 key, gconstpointer item)
{
  const guint32 id = ember_map_add (&table->index, key, table->items.length);

  return id == table->items.length ? ember_paged_array_push (&table->items, item) : id;
}

static void
symbols_finalize (gpointer data)
{
  EmberSymbols *self = data;
  InternTable *tables[] = { &self->strings, &self->functions, &self->frames, &self->threads, &self->details };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      ember_map_clear (&tables[i]->index);
      ember_paged_array_clear (&tables[i]->items);
    }
  g_string_chunk_free (self->text);
  g_mutex_clear (&self->lock);
}

EmberSymbols *
ember_symbols_new (void)
{
  EmberSymbols *self = g_atomic_rc_box_new0 (EmberSymbols);

  g_mutex_init (&self->lock);
  self->text = g_string_chunk_new (1 << 16);
  self->empty = "";
  ember_paged_array_init (&self->strings.items, sizeof (const char *));
  ember_paged_array_init (&self->functions.items, sizeof (EmberFunction));
  ember_paged_array_init (&self->frames.items, sizeof (EmberFrame));
  ember_paged_array_init (&self->threads.items, sizeof (EmberThread));
  ember_paged_array_init (&self->details.items, sizeof (const char *));

  ember_symbols_add_detail (self, EMBER_STR_NONE);
  ember_symbols_add_pseudo_frame (self, "[no stack]");
  ember_symbols_add_pseudo_frame (self, "[hidden]");
  ember_symbols_add_pseudo_frame (self, "[truncated]");
  return self;
}

EmberSymbols *
ember_symbols_ref (EmberSymbols *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_symbols_unref (EmberSymbols *self)
{
  g_atomic_rc_box_release_full (self, symbols_finalize);
}

static char *
shorten_name (EmberSymbols *self, EmberStr raw, guint64 hash)
{
  g_autofree char *prefix = ember_str_to_text ((EmberStr){ raw.data, SHORTENED_PREFIX_LENGTH });

  self->n_shortened++;
  return g_strdup_printf ("%s…%016" G_GINT64_MODIFIER "x", prefix, hash);
}

static const char *
add_string_locked (EmberSymbols *self, EmberStr raw)
{
  if (raw.length == 0)
    return self->empty;

  const guint64 key = ember_hash (raw);
  guint32 id = ember_map_lookup (&self->strings.index, key);

  if (id == EMBER_NONE)
    {
      g_autofree char *text =
          raw.length > EMBER_MAX_NAME_LENGTH ? shorten_name (self, raw, key) : ember_str_to_text (raw);
      const char *interned = g_string_chunk_insert (self->text, text);

      /* Different byte sequences can be sanitized to the same text. */
      id = intern_item (&self->strings, ember_hash (ember_str (text)), &interned);
      ember_map_add (&self->strings.index, key, id);
    }
  return *ember_paged_array_index (&self->strings.items, const char *, id);
}

const char *
ember_symbols_add_string (EmberSymbols *self, EmberStr text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return add_string_locked (self, text);
}

/* Interns the first `length` bytes of `name` as a package or class. Returns the empty string unless they are a proper
 * prefix of `interned`, which sanitizing or shortening the name can prevent. */
static const char *
add_scope_locked (EmberSymbols *self, const char *interned, EmberStr name, gsize length)
{
  const char *scope = add_string_locked (self, (EmberStr){ name.data, length < SHORTENED_PREFIX_LENGTH ? length : 0 });

  return scope != interned && g_str_has_prefix (interned, scope) ? scope : self->empty;
}

EmberFunctionId
ember_symbols_add_function (EmberSymbols *self, const EmberFunctionSpec *spec)
{
  const guint64 key = ember_hash_pair (ember_hash (spec->name),
                                       ember_hash_pair (ember_hash (spec->signature), ember_hash (spec->module_path)));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const EmberFunctionId existing = ember_map_lookup (&self->functions.index, key);
  EmberFunction function = { .key = key, .language = spec->language };

  if (existing != EMBER_NONE)
    return existing;

  function.name = add_string_locked (self, spec->name);
  function.signature = add_string_locked (self, spec->signature);
  function.module_path = add_string_locked (self, spec->module_path);
  function.module = add_string_locked (self, ember_str_get_basename (spec->module_path));
  function.class_name = add_scope_locked (self, function.name, spec->name, spec->class_length);
  function.package =
      add_scope_locked (self, function.name, spec->name, function.class_name != self->empty ? spec->package_length : 0);
  function.short_name = function.name;
  if (spec->language == EMBER_LANGUAGE_JAVA && *function.package != '\0')
    function.short_name = g_utf8_next_char (function.name + strlen (function.package));
  return intern_item (&self->functions, key, &function);
}

EmberFunctionId
ember_symbols_find_function (EmberSymbols *self, guint64 key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return ember_map_lookup (&self->functions.index, key);
}

EmberFrameId
ember_symbols_add_frame (EmberSymbols *self, const EmberFrame *frame)
{
  const char *file = frame->file != nullptr ? frame->file : self->empty;
  const guint64 fields[] = { (guint64) frame->function << 32 | frame->line, (guintptr) file, frame->offset,
                             (guint64) frame->host << 32 | frame->symbol_start,
                             (guint64) frame->kind << 16 | (guint64) frame->level << 8 | frame->is_return_address };
  const guint64 key = XXH3_64bits (fields, sizeof fields);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberFrame interned = *frame;

  interned.file = file;
  return intern_item (&self->frames, key, &interned);
}

EmberFrameId
ember_symbols_append_frame (EmberSymbols *self, const EmberFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberFrame interned = *frame;

  interned.file = frame->file != nullptr ? frame->file : self->empty;
  return ember_paged_array_push (&self->frames.items, &interned);
}

void
ember_symbols_replace_frame (EmberSymbols *self, EmberFrameId id, const EmberFrame *frame)
{
  g_return_if_fail (id < self->frames.items.length && frame->file != nullptr);

  *ember_paged_array_index (&self->frames.items, EmberFrame, id) = *frame;
}

EmberFrameId
ember_symbols_add_function_frame (EmberSymbols *self, EmberFunctionId function, EmberFrameKind kind)
{
  return ember_symbols_add_frame (self, &(EmberFrame){ .function = function, .offset = EMBER_NO_OFFSET, .kind = kind });
}

EmberFrameId
ember_symbols_add_pseudo_frame (EmberSymbols *self, const char *name)
{
  const EmberFunctionSpec spec = { .name = ember_str (name), .language = EMBER_LANGUAGE_NONE };

  return ember_symbols_add_function_frame (self, ember_symbols_add_function (self, &spec), EMBER_FRAME_KIND_OTHER);
}

EmberDetailId
ember_symbols_add_detail (EmberSymbols *self, EmberStr text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *interned = add_string_locked (self, text);

  return intern_item (&self->details, (guintptr) interned, &interned);
}

EmberDetailId
ember_symbols_add_cpu (EmberSymbols *self, guint64 number)
{
  g_autofree char *text = g_strdup_printf ("CPU %" G_GUINT64_FORMAT, number);

  return ember_symbols_add_detail (self, ember_str (text));
}

EmberThreadId
ember_symbols_add_thread (EmberSymbols *self, guint64 key, gint64 tid, bool idle)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const EmberThread thread = {
    .key = key, .tid = tid, .pid = EMBER_NO_ID, .name = self->empty, .process_name = self->empty, .idle = idle
  };

  return intern_item (&self->threads, key, &thread);
}

void
ember_symbols_set_thread_name (EmberSymbols *self, EmberThreadId thread, EmberStr name, guint64 order)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberThread *info = ember_paged_array_index (&self->threads.items, EmberThread, thread);

  if (name.length > 0 && (order > info->name_order || info->name == self->empty))
    {
      info->name = add_string_locked (self, name);
      info->name_order = order;
    }
}

void
ember_symbols_set_thread_pid (EmberSymbols *self, EmberThreadId thread, gint64 pid)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberThread *info = ember_paged_array_index (&self->threads.items, EmberThread, thread);

  if (pid > info->pid)
    info->pid = pid;
}

void
ember_symbols_set_thread_kind (EmberSymbols *self, EmberThreadId thread, EmberThreadKind kind)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberThread *info = ember_paged_array_index (&self->threads.items, EmberThread, thread);

  if (kind <= info->kind)
    return;
  info->kind = kind;
  if (kind == EMBER_THREAD_KIND_VIRTUAL)
    g_atomic_int_inc (&self->n_virtual_threads);
}

void
ember_symbols_set_process_name (EmberSymbols *self, EmberThreadId thread, EmberStr name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  ember_paged_array_index (&self->threads.items, EmberThread, thread)->process_name = add_string_locked (self, name);
}

static bool
is_better_leader (const EmberThread *thread, const EmberThread *other)
{
  if ((thread->tid == thread->pid) != (other->tid == other->pid))
    return thread->tid == thread->pid;
  return thread->tid != other->tid ? thread->tid < other->tid : thread->key < other->key;
}

void
ember_symbols_name_processes (EmberSymbols *self, const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GHashTable) leaders = g_hash_table_new (g_int64_hash, g_int64_equal);
  const char *interned_name = add_string_locked (self, ember_str (name));

  for (EmberThreadId id = 0; id < self->threads.items.length; id++)
    {
      EmberThread *thread = ember_paged_array_index (&self->threads.items, EmberThread, id);
      const EmberThread *leader = g_hash_table_lookup (leaders, &thread->pid);

      if (leader == nullptr || is_better_leader (thread, leader))
        g_hash_table_insert (leaders, &thread->pid, thread);
    }
  for (EmberThreadId id = 0; id < self->threads.items.length; id++)
    {
      EmberThread *thread = ember_paged_array_index (&self->threads.items, EmberThread, id);
      const EmberThread *leader = g_hash_table_lookup (leaders, &thread->pid);

      thread->process_name = interned_name != self->empty || thread->pid == EMBER_NO_ID ? interned_name : leader->name;
    }
}

guint32
ember_symbols_count_functions (const EmberSymbols *self)
{
  return ember_paged_array_get_length (&self->functions.items);
}

guint32
ember_symbols_count_frames (const EmberSymbols *self)
{
  return ember_paged_array_get_length (&self->frames.items);
}

guint32
ember_symbols_count_threads (const EmberSymbols *self)
{
  return ember_paged_array_get_length (&self->threads.items);
}

guint32
ember_symbols_count_virtual_threads (const EmberSymbols *self)
{
  return (guint32) g_atomic_int_get (&self->n_virtual_threads);
}

guint32
ember_symbols_count_details (const EmberSymbols *self)
{
  return ember_paged_array_get_length (&self->details.items);
}

guint32
ember_symbols_count_shortened (EmberSymbols *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->n_shortened;
}

const EmberFunction *
ember_symbols_get_function (const EmberSymbols *self, EmberFunctionId function)
{
  return ember_paged_array_index (&self->functions.items, EmberFunction, function);
}

const EmberFrame *
ember_symbols_get_frame (const EmberSymbols *self, EmberFrameId frame)
{
  return ember_paged_array_index (&self->frames.items, EmberFrame, frame);
}

const EmberFunction *
ember_symbols_get_frame_function (const EmberSymbols *self, EmberFrameId frame)
{
  return ember_symbols_get_function (self, ember_symbols_get_frame (self, frame)->function);
}

const EmberThread *
ember_symbols_get_thread (const EmberSymbols *self, EmberThreadId thread)
{
  return ember_paged_array_index (&self->threads.items, EmberThread, thread);
}

const char *
ember_symbols_get_detail (const EmberSymbols *self, EmberDetailId detail)
{
  return *ember_paged_array_index (&self->details.items, const char *, detail);
}

int
ember_symbols_compare_functions (const EmberSymbols *self, EmberFunctionId a, EmberFunctionId b)
{
  const EmberFunction *first = ember_symbols_get_function (self, a);
  const EmberFunction *second = ember_symbols_get_function (self, b);

  if (first->name != second->name)
    return strcmp (first->name, second->name);
  if (first->signature != second->signature)
    return strcmp (first->signature, second->signature);
  return strcmp (first->module_path, second->module_path);
}

int
ember_symbols_compare_frames (const EmberSymbols *self, EmberFrameId a, EmberFrameId b)
{
  const EmberFrame *first = ember_symbols_get_frame (self, a);
  const EmberFrame *second = ember_symbols_get_frame (self, b);

  if (first->function != second->function)
    return ember_symbols_compare_functions (self, first->function, second->function);
  if (first->line != second->line)
    return EMBER_COMPARE (first->line, second->line);
  if (first->kind != second->kind)
    return EMBER_COMPARE (first->kind, second->kind);
  if (first->offset != second->offset)
    return EMBER_COMPARE (first->offset, second->offset);
  if (first->is_return_address != second->is_return_address)
    return first->is_return_address ? 1 : -1;
  if (first->symbol_start != second->symbol_start)
    return EMBER_COMPARE (first->symbol_start, second->symbol_start);
  return strcmp (first->file, second->file);
}
