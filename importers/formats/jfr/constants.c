#include "importers/formats/jfr/constants.h"

#include "importers/common/names/java.h"
#include "importers/common/names/native.h"
#include "model/base/hash.h"
#include "model/store/thread-pools.h"

typedef guint32 (*AddFunc) (EmberJfrChunk *chunk, EmberJfrRef ref, EmberJfrRow row);

/* Returns whether the pool of `ref` may memoize handles of `usage`. A pool has one usage, so that a field with a wrong
 * type cannot get a handle of another kind. */
static bool
try_set_pool_usage (EmberJfrRef *ref, EmberJfrPoolUsage usage)
{
  EmberJfrPoolUsage expected = EMBER_JFR_UNUSED;

  if (ref->field == nullptr || !ref->field->is_pooled || ref->field->type == nullptr ||
      G_LIKELY (__atomic_load_n (&ref->field->type->usage, __ATOMIC_RELAXED) == usage))
    return true;
  return __atomic_compare_exchange_n (&ref->field->type->usage, &expected, usage, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED) ||
         expected == usage;
}

/* Memoizes `add` by row. Two threads may race to add a row; both get the same handle. */
static inline guint32
add_memoized (EmberJfrChunk *chunk, EmberJfrRef ref, EmberJfrPoolUsage usage, AddFunc add)
{
  const bool can_memoize = try_set_pool_usage (&ref, usage);
  const EmberJfrRow row = ember_jfr_resolve_row (ref);

  if (!can_memoize || row.values == nullptr)
    return add (chunk, ref, row);

  guint32 *slot = &row.type->handles[row.index];
  guint32 handle = __atomic_load_n (slot, __ATOMIC_ACQUIRE) - 1;

  if (G_UNLIKELY (handle == EMBER_NONE))
    {
      handle = add (chunk, ref, row);
      __atomic_store_n (slot, handle + 1, __ATOMIC_RELEASE);
    }
  return handle;
}

EmberThreadKind
ember_jfr_get_thread_kind (const EmberJfrSchema *schema, EmberJfrRow thread)
{
  if (ember_jfr_row_get (thread, "virtual").value.number != 0)
    return EMBER_THREAD_KIND_VIRTUAL;
  if (g_str_equal (ember_jfr_row_get_text (schema, thread, "group"), "CarrierThreads"))
    return EMBER_THREAD_KIND_CARRIER;
  return EMBER_THREAD_KIND_PLATFORM;
}

/* Recorders number threads differently, so the key is the OS thread id. A virtual thread has only a Java thread id. */
static guint32
add_thread (EmberJfrChunk *chunk, EmberJfrRef ref, EmberJfrRow row)
{
  gint64 java_id, tid;
  const char *name;
  guint64 key, preference;
  EmberThreadKind kind;
  EmberThreadId thread;

  if (chunk->schema->is_legacy && ember_jfr_row_get (row, "thread").field != nullptr)
    row = ember_jfr_resolve_row (ref = ember_jfr_row_get (row, "thread"));
  kind = ember_jfr_get_thread_kind (chunk->schema, row);
  java_id = (gint64) ember_jfr_row_get (row, "javaThreadId").value.number;
  tid = (gint64) (chunk->schema->is_legacy ? ref.value.number : ember_jfr_row_get (row, "osThreadId").value.number);
  name = ember_jfr_row_get_text (chunk->schema, row, "javaName");
  if (*name == '\0')
    name = ember_jfr_row_get_text (chunk->schema, row, "osName|name");
  key = (guint64) (tid > 0 && kind != EMBER_THREAD_KIND_VIRTUAL ? tid : -java_id);

  if (kind == EMBER_THREAD_KIND_VIRTUAL)
    {
      tid = java_id;
      if (*name == '\0')
        name = EMBER_VIRTUAL_THREAD_NAME;
    }
  else if (row.values == nullptr && tid <= 0)
    {
      name = "[unknown thread]";
      key = ember_hash (ember_str (name));
      tid = java_id = 0;
    }
  thread = ember_symbols_add_thread (chunk->symbols, ember_hash_pair ((guint64) chunk->pid, key),
                                     tid > 0 ? tid : EMBER_NO_ID, false);

  /* "main" and "DestroyJavaVM" are one OS thread. It gets the latest name of its lowest Java thread id. */
  preference = java_id > 0 && java_id < G_MAXINT32 ? (guint64) (G_MAXINT32 - java_id) : 0;
  ember_symbols_set_thread_name (chunk->symbols, thread, ember_str (name), preference << 32 | chunk->index);
  ember_symbols_set_thread_pid (chunk->symbols, thread, chunk->pid);
  ember_symbols_set_thread_kind (chunk->symbols, thread, kind);
  return thread;
}

EmberThreadId
ember_jfr_add_thread (EmberJfrChunk *chunk, EmberJfrRef thread)
{
  return add_memoized (chunk, thread, EMBER_JFR_AS_THREAD, add_thread);
}

guint64
ember_jfr_get_thread_id (EmberJfrRef thread)
{
  const guint64 java_id = ember_jfr_row_get (ember_jfr_resolve_row (thread), "javaThreadId").value.number;

  return java_id != 0 ? java_id : ~thread.value.number;
}

static guint32
add_detail (EmberJfrChunk *chunk, EmberJfrRef ref, EmberJfrRow row)
{
  EmberStr text = ember_str (ember_jfr_get_text (chunk->schema, ref));

  if (row.values != nullptr && row.type->fields->len > 1)
    return ember_java_add_class_detail (chunk->symbols, text);
  if (row.values != nullptr)
    ember_str_strip_prefix (&text, "STATE_");
  if (row.values != nullptr && ember_str_is (text, "DEFAULT"))
    return EMBER_NO_DETAIL;
  return ember_symbols_add_detail (chunk->symbols, text);
}

EmberDetailId
ember_jfr_add_detail (EmberJfrChunk *chunk, EmberJfrRef detail)
{
  return add_memoized (chunk, detail, EMBER_JFR_AS_DETAIL, add_detail);
}

/* Returns whether `name` is one of async-profiler's placeholders for a stack that it could not unwind. */
static bool
is_error_frame (const char *name)
{
  static const char *const error_names[] = { "unknown",          "no_Java_frame", "GC_active",
                                             "deoptimization",   "safepoint",     "skipped",
                                             "storage_overflow", "truncated",     "thread_exit",
                                             "no_class_load",    nullptr };

  return g_strv_contains (error_names, name) || g_str_has_prefix (name, "unknown_") ||
         g_str_has_prefix (name, "not_walkable_") || g_str_has_prefix (name, "break_");
}

static guint32
add_method (EmberJfrChunk *chunk, EmberJfrRef ref, EmberJfrRow row)
{
  EmberStr class_name = ember_str (ember_jfr_row_get_text (chunk->schema, row, "type|class"));
  EmberStr name = ember_str (ember_jfr_row_get_text (chunk->schema, row, "name"));
  const EmberStr descriptor = ember_str (ember_jfr_row_get_text (chunk->schema, row, "descriptor|signature"));

  if (class_name.length == 0 && is_error_frame (name.data))
    {
      g_autofree char *bracketed = g_strdup_printf ("[%s]", name.data);

      return ember_symbols_get_frame (chunk->symbols, ember_symbols_add_pseudo_frame (chunk->symbols, bracketed))
          ->function;
    }

  /* A native frame has a dummy descriptor, and its library as `class_name`. Without a symbol, `name` is the path of the
   * library. */
  if (ember_str_is (descriptor, "(Lk;)L;"))
    {
      ember_str_strip_suffix (&name, "_[k]");
      return ember_native_add_function (chunk->symbols, name, ember_str (EMBER_KERNEL_MODULE));
    }
  if (class_name.length > 0 && name.length > 0 && !ember_str_is (descriptor, "()L;"))
    return ember_java_add_method (chunk->symbols, class_name, name, descriptor);
  if (ember_str_has_prefix (name, "/") || ember_str_has_prefix (name, "["))
    return ember_native_add_function (chunk->symbols, EMBER_STR_NONE, ember_str_get_basename (name));
  return ember_native_add_function (chunk->symbols, name, name.length > 0 ? class_name : EMBER_STR_NONE);
}

EmberFunctionId
ember_jfr_add_method (EmberJfrChunk *chunk, EmberJfrRef method)
{
  return add_memoized (chunk, method, EMBER_JFR_AS_METHOD, add_method);
}

static guint32
parse_frame_kind (EmberJfrChunk *chunk, EmberJfrRef ref, EmberJfrRow row)
{
  static const struct
  {
    const char *description;
    EmberFrameKind kind;
  } kinds[] = {
    { "Interpreted", EMBER_FRAME_KIND_INTERPRETED }, { "Inlined", EMBER_FRAME_KIND_INLINED },
    { "Native", EMBER_FRAME_KIND_NATIVE },           { "C++", EMBER_FRAME_KIND_VM },
    { "Kernel", EMBER_FRAME_KIND_KERNEL },
  };
  const char *description = ember_jfr_get_text (chunk->schema, ref);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (description, kinds[i].description))
      return kinds[i].kind;
  return EMBER_FRAME_KIND_COMPILED;
}

static EmberFrameKind
refine_kind (EmberFrameKind kind, const EmberFunction *function)
{
  if (function->language != EMBER_LANGUAGE_NATIVE)
    return function->language == EMBER_LANGUAGE_JAVA ? kind : EMBER_FRAME_KIND_OTHER;
  if (*function->module_path != '\0')
    return ember_native_get_kind (ember_str (function->module_path));
  return kind == EMBER_FRAME_KIND_VM || kind == EMBER_FRAME_KIND_KERNEL ? kind : EMBER_FRAME_KIND_NATIVE;
}

EmberFrameId
ember_jfr_read_frame (EmberJfrChunk *chunk, EmberJfrReader *reader)
{
  const EmberJfrField *field = chunk->frames_field;
  EmberJfrValue values[EMBER_JFR_MAX_FIELDS];
  EmberJfrRow row = { field->type, values, 0 };
  EmberFrame frame = { .offset = EMBER_NO_OFFSET };

  if (field->is_pooled)
    row =
        ember_jfr_resolve_row ((EmberJfrRef){ field, ember_jfr_read_element (chunk->schema, reader, field, nullptr) });
  else
    ember_jfr_read_row (chunk->schema, reader, field->type, values, nullptr);

  frame.function = ember_jfr_add_method (chunk, ember_jfr_row_get_at (row, chunk->method_field));
  frame.line = (guint32) MAX ((gint32) ember_jfr_row_get_at (row, chunk->line_field).value.number, 0);
  frame.kind = refine_kind (
      add_memoized (chunk, ember_jfr_row_get_at (row, chunk->kind_field), EMBER_JFR_AS_KIND, parse_frame_kind),
      ember_symbols_get_function (chunk->symbols, frame.function));
  return ember_symbols_add_frame (chunk->symbols, &frame);
}
