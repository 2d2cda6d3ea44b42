#include "importers/formats/hprof/traces.h"

#include "importers/common/call-paths.h"
#include "importers/common/names/java-trace.h"

static constexpr guint32 DEFAULT_DEPTH = 4;
static constexpr guint32 MIN_TRUNCATED_TRACES = 20;

typedef struct
{
  guint32 first_frame; /* the index of its innermost frame in `frames` */
  guint32 length;
  EmberThreadId thread;
  EmberStackId stacks[2]; /* indexed by `as_calls`; EMBER_NONE until they are needed */
} Trace;

struct EmberHprofTraces
{
  EmberSymbols *symbols;
  EmberWriter *writer;
  GArray *traces;
  GArray *frames;
  GArray *scratch;
  EmberMap trace_index, frame_cache, paths;
  guint32 max_length, n_max_length;
};

EmberHprofTraces *
ember_hprof_traces_new (EmberSymbols *symbols, EmberWriter *writer)
{
  EmberHprofTraces *self = g_new0 (EmberHprofTraces, 1);

  self->symbols = symbols;
  self->writer = writer;
  self->traces = g_array_new (false, false, sizeof (Trace));
  self->frames = g_array_new (false, false, sizeof (EmberFrameId));
  self->scratch = g_array_new (false, false, sizeof (EmberFrameId));
  return self;
}

void
ember_hprof_traces_free (EmberHprofTraces *self)
{
  ember_map_clear (&self->paths);
  ember_map_clear (&self->frame_cache);
  ember_map_clear (&self->trace_index);
  g_array_unref (self->scratch);
  g_array_unref (self->frames);
  g_array_unref (self->traces);
  g_free (self);
}

/* `id` is 0 if the trace has no thread. */
static EmberThreadId
add_thread (EmberHprofTraces *self, guint64 id)
{
  return ember_symbols_add_thread (self->symbols, id, id > 0 && id <= G_MAXINT64 ? (gint64) id : EMBER_NO_ID, false);
}

bool
ember_hprof_traces_add_thread (EmberHprofTraces *self, EmberStr text)
{
  EmberStr id_text = ember_str_slice_after (text, "id = ");
  const EmberStr name = ember_str_slice_after (id_text, "name=\"");
  const char *end = ember_str_find (name, "\", group=");
  guint64 id;

  if (end == nullptr || !ember_str_to_number (ember_str_take_until (&id_text, ','), &id))
    return false;

  ember_symbols_set_thread_name (self->symbols, add_thread (self, id), ember_str_slice_before (name, end), 0);
  return true;
}

static guint32
add_trace (EmberHprofTraces *self, guint64 thread)
{
  const Trace trace = { self->frames->len, 0, add_thread (self, thread), { EMBER_NONE, EMBER_NONE } };

  g_array_append_val (self->traces, trace);
  return self->traces->len - 1;
}

static guint32
push_frame (EmberHprofTraces *self, EmberFrameId frame)
{
  g_array_append_val (self->frames, frame);
  return ++g_array_index (self->traces, Trace, self->traces->len - 1).length;
}

bool
ember_hprof_traces_open (EmberHprofTraces *self, EmberStr text)
{
  guint64 id, thread = 0;

  if (ember_str_find_first (text, ':') == nullptr ||
      !ember_str_to_number (ember_str_trim (ember_str_take_until (&text, ':')), &id))
    return false;

  text = ember_str_slice_after (text, "(thread=");
  ember_str_to_number (ember_str_take_until (&text, ')'), &thread);
  ember_map_add (&self->trace_index, id, add_trace (self, thread));
  return true;
}

bool
ember_hprof_traces_add_frame (EmberHprofTraces *self, EmberStr text)
{
  const EmberFrameId frame = ember_java_trace_add_frame (self->symbols, &self->frame_cache, text);

  if (frame == EMBER_NONE)
    return ember_str_is (text, "<empty>");

  const guint32 length = push_frame (self, frame);
  self->n_max_length = length > self->max_length ? 1 : self->n_max_length + (length == self->max_length);
  self->max_length = MAX (self->max_length, length);
  return true;
}

guint32
ember_hprof_traces_find (const EmberHprofTraces *self, guint64 id)
{
  return ember_map_lookup (&self->trace_index, id);
}

guint32
ember_hprof_traces_add_leaf (EmberHprofTraces *self, EmberFrameId frame)
{
  const guint32 trace = add_trace (self, 0);

  push_frame (self, frame);
  return trace;
}

/* The file does not record the depth limit. A trace of `max_length` is assumed to have reached it, unless its root is a
 * thread entry point. */
static bool
is_trace_truncated (const EmberHprofTraces *self, const Trace *trace)
{
  if (trace->length == 0 || trace->length != self->max_length ||
      (self->max_length < DEFAULT_DEPTH && self->n_max_length < MIN_TRUNCATED_TRACES))
    return false;

  const EmberFunction *root = ember_symbols_get_frame_function (
      self->symbols, g_array_index (self->frames, EmberFrameId, trace->first_frame + trace->length - 1));
  return root->language == EMBER_LANGUAGE_JAVA && !g_str_has_suffix (root->name, ".main") &&
         !g_str_has_suffix (root->name, "Thread.run");
}

bool
ember_hprof_traces_fill_sample (EmberHprofTraces *self, guint32 trace_index, bool as_calls, EmberSample *sample)
{
  g_return_val_if_fail (trace_index < self->traces->len, false);

  Trace *trace = &g_array_index (self->traces, Trace, trace_index);
  const bool has_reached_limit = is_trace_truncated (self, trace);
  EmberStackId *stack = &trace->stacks[as_calls];

  if (trace->length == 0)
    *stack = EMBER_STACK_NO_STACK;
  else if (*stack == EMBER_NONE)
    {
      g_array_append_vals (g_array_set_size (self->scratch, 0),
                           &g_array_index (self->frames, EmberFrameId, trace->first_frame), trace->length);
      if (has_reached_limit)
        g_array_append_vals (self->scratch, &(EmberFrameId){ EMBER_FRAME_TRUNCATED }, 1);
      if (as_calls)
        *stack = ember_call_paths_add_reversed (&self->paths, self->writer, self->scratch);
      else
        *stack = ember_writer_add_reversed_stack (self->writer, &g_array_index (self->scratch, EmberFrameId, 0),
                                                  self->scratch->len);
    }

  sample->stack = *stack;
  sample->thread = trace->thread;
  return has_reached_limit;
}
