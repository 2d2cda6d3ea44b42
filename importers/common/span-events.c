#include "importers/common/span-events.h"

#include <glib/gi18n.h>

#include "model/base/parallel.h"
#include "model/providers/event-source.h"
#include "model/store/names.h"

typedef enum : guint8
{
  FIELD_START,
  FIELD_DURATION,
  FIELD_SELF,
  FIELD_METHOD,
  FIELD_CALLER,
  FIELD_DEPTH,
  FIELD_THREAD,
  N_FIELDS,
} Field;

typedef struct
{
  const EmberProfile *profile;
  EmberEventSink *sink;
} ReadContext;

/* Returns nullptr if `thread` has no spans. */
static const GArray *
get_spans (const EmberProfile *profile, EmberThreadId thread)
{
  return g_hash_table_lookup (profile->spans, GUINT_TO_POINTER (thread));
}

static void
list_types (gpointer user_data, EmberProfile *profile, EmberEventCatalog *catalog, GCancellable *cancellable)
{
  const EmberMetric *metric = ember_profile_find_metric (profile, nullptr);
  const EmberUnit unit = metric != nullptr ? metric->spec.unit : EMBER_UNIT_EVENTS;
  const EmberEventField fields[N_FIELDS] = {
    [FIELD_START] = { "start", _ ("Start"), _ ("On the thread’s own clock"), EMBER_FIELD_INTEGER, .unit = unit },
    [FIELD_DURATION] = { EMBER_FIELD_NAME_DURATION, _ ("Duration"), .kind = EMBER_FIELD_INTEGER, .unit = unit },
    [FIELD_SELF] = { "self", _ ("Self"), _ ("The duration without that of the callees"), EMBER_FIELD_INTEGER,
                     .unit = unit },
    [FIELD_METHOD] = { "method", _ ("Method"), .kind = EMBER_FIELD_TEXT },
    [FIELD_CALLER] = { "caller", _ ("Caller"), .kind = EMBER_FIELD_TEXT },
    [FIELD_DEPTH] = { "depth", _ ("Depth"), .kind = EMBER_FIELD_INTEGER },
    [FIELD_THREAD] = { "eventThread", _ ("Thread"), .kind = EMBER_FIELD_TEXT },
  };
  EmberEventType *type =
      ember_event_catalog_add_type (catalog, &(EmberEventType){ .name = "call", .label = _ ("Call") });

  type->has_threads = type->has_stacks = true;
  for (guint i = 0; i < N_FIELDS; i++)
    ember_event_catalog_add_field (catalog, type, &fields[i]);
  for (EmberThreadId thread = 0; thread < ember_symbols_count_threads (profile->symbols); thread++)
    if (get_spans (profile, thread) != nullptr)
      type->count += get_spans (profile, thread)->len;
}

/* Returns a new array with the index of each span's caller, or EMBER_NONE. */
static guint32 *
find_callers (const GArray *spans)
{
  guint32 *callers = ember_new_large (guint32, spans->len);

  for (guint32 i = 0; i < spans->len; i++)
    {
      callers[i] = i - 1;
      while (callers[i] != EMBER_NONE &&
             g_array_index (spans, EmberSpan, callers[i]).depth >= g_array_index (spans, EmberSpan, i).depth)
        callers[i] = callers[callers[i]];
    }
  return callers;
}

static gint64
get_duration (const EmberSpan *span)
{
  return (gint64) MIN (span->end - span->start, G_MAXINT64);
}

static const char *
add_method_name (EmberEventBatch *batch, const EmberProfile *profile, const EmberSpan *span)
{
  return ember_event_batch_add_text (
      batch, ember_str (ember_symbols_get_frame_function (profile->symbols, span->frame)->name));
}

static bool
read_thread (gsize item, guint worker_index, gpointer user_data)
{
  const ReadContext *self = user_data;
  const GArray *spans = get_spans (self->profile, (EmberThreadId) item);

  if (spans == nullptr)
    return true;

  const EmberThread *thread = ember_symbols_get_thread (self->profile->symbols, (EmberThreadId) item);
  EmberEventBatch *batch = ember_event_sink_add_batch (self->sink, thread->key);
  EmberFieldValue *values = ember_event_batch_get_values (batch);
  const char *thread_name = ember_event_batch_add_text (batch, ember_str (ember_thread_get_name (thread)));
  g_autofree guint32 *callers = find_callers (spans);
  g_autofree guint64 *callee_costs = ember_new_large (guint64, spans->len);

  for (guint32 i = 0; i < spans->len; i++)
    if (callers[i] != EMBER_NONE)
      callee_costs[callers[i]] += (guint64) get_duration (&g_array_index (spans, EmberSpan, i));
  for (guint32 i = 0; i < spans->len; i++)
    {
      const EmberSpan *span = &g_array_index (spans, EmberSpan, i);

      values[FIELD_START].integer = (gint64) MIN (span->start, G_MAXINT64);
      values[FIELD_DURATION].integer = get_duration (span);
      values[FIELD_SELF].integer = get_duration (span) - (gint64) MIN (callee_costs[i], (guint64) get_duration (span));
      values[FIELD_METHOD].text = add_method_name (batch, self->profile, span);
      if (callers[i] != EMBER_NONE)
        values[FIELD_CALLER].text =
            add_method_name (batch, self->profile, &g_array_index (spans, EmberSpan, callers[i]));
      values[FIELD_DEPTH].integer = span->depth;
      values[FIELD_THREAD].text = thread_name;
      if (!ember_event_batch_add_row (batch, (EmberThreadId) item, (guint64) item << 32 | i))
        return false;
    }
  return true;
}

static void
read_events (gpointer user_data,
             EmberProfile *profile,
             const EmberEventType *type,
             EmberEventSink *sink,
             GCancellable *cancellable)
{
  ember_parallel_for (ember_symbols_count_threads (profile->symbols), read_thread, &(ReadContext){ profile, sink });
}

/* The callers of the spans of the thread whose stack was read last. */
typedef struct
{
  EmberThreadId thread;
  guint32 *callers;
} CallerCache;

/* A key is a thread in the high half, and the index of one of its spans. */
static GArray *
read_stack (gpointer user_data, EmberProfile *profile, guint64 stack_key, GCancellable *cancellable)
{
  CallerCache *cache = user_data;
  const EmberThreadId thread = (EmberThreadId) (stack_key >> 32);
  const GArray *spans = get_spans (profile, thread);
  GArray *frames = g_array_new (false, false, sizeof (EmberFrameId));

  if (cache->callers == nullptr || cache->thread != thread)
    {
      g_free (cache->callers);
      *cache = (CallerCache){ thread, find_callers (spans) };
    }
  for (guint32 i = (guint32) stack_key; i != EMBER_NONE; i = cache->callers[i])
    g_array_append_val (frames, g_array_index (spans, EmberSpan, i).frame);
  ember_frames_reverse (&g_array_index (frames, EmberFrameId, 0), frames->len);
  return frames;
}

static void
free_cache (gpointer data)
{
  g_free (((CallerCache *) data)->callers);
  g_free (data);
}

EmberEventReader *
ember_span_event_reader_new (void)
{
  static const EmberEventSource source = { list_types, read_events, read_stack, free_cache };

  return ember_event_reader_new (&source, g_new0 (CallerCache, 1));
}
