/* JPROF's log-gen: a line for each entry into a method and each exit.
 *
 *   100 > J:Shop.load(I)V 00000554_main
 *   700 < J:Shop.load(I)V 00000554_main
 *
 * The number is not a time. It is the thread's cost since its previous record, and belongs to the method that was
 * running until this one. So each thread has its own clock, and the format cannot align threads in time. */
#include <glib/gi18n.h>

#include "importers/common/span-events.h"
#include "importers/formats/format.h"
#include "importers/formats/jprof/jprof.h"
#include "importers/io/text-reader.h"

typedef struct
{
  guint64 cost;
  EmberFrameId frame;
  EmberThreadId thread;
  guint32 line;
  bool is_entry;
} CallRecord;

typedef struct
{
  guint32 parent;
  EmberFrameId frame; /* EMBER_NONE for the thread itself */
  EmberCost cost;
  EmberStackId stack;
} CallNode;

typedef struct
{
  guint32 node;
  guint32 span;
} OpenCall;

/* A method that was entered before the trace began. */
typedef struct
{
  guint64 end;
  EmberFrameId frame;
  guint32 n_spans; /* that lie inside it */
} OuterCall;

typedef struct
{
  guint64 clock;
  GArray *nodes;
  EmberMap children;
  guint32 root;
  GArray *open_calls;

  /* Maps the functions of the first `n_indexed` open calls to their outermost depth. Updated only when an exit does not
   * match the innermost call, so that an unmatched exit does not search the whole stack. */
  GHashTable *function_depths;
  guint n_indexed;
  GArray *spans;
  GArray *outer_calls; /* innermost first */
  GCancellable *cancellable;
} ThreadState;

typedef struct
{
  EmberMap frame_cache;
  EmberMap thread_cache;
  GArray *records;
} WorkerState;

typedef struct
{
  EmberImport *import;
  gint64 pid;
  EmberJprofMeasure measure;
  WorkerState workers[EMBER_MAX_WORKERS];
  GArray *threads; /* by handle */
} CallTraceReader;

static bool
split_record (EmberStr line, guint64 *cost, char *operation, EmberStr *method, EmberStr *thread)
{
  const EmberStr cost_text = ember_str_take_word (&line), word = ember_str_take_word (&line);

  if (!ember_str_to_number (cost_text, cost) || word.length != 1)
    return false;
  *operation = word.data[0];
  *thread = ember_str_take_last_word (&line);
  *method = ember_str_trim (line);
  return method->length > 0;
}

static bool
is_call_line (EmberStr line)
{
  EmberStr method, thread;
  guint64 cost;
  char operation;

  return split_record (line, &cost, &operation, &method, &thread) && (operation == '>' || operation == '<') &&
         ember_str_find_first (method, ' ') == nullptr;
}

static bool
probe_format (EmberStr head)
{
  guint n_records = 0;
  EmberStr line;

  while (n_records < 2 && ember_text_take_line (&head, &line))
    {
      if (is_call_line (line))
        n_records++;
      else if (ember_str_has_prefix (ember_str_trim_start (line), "Units ::"))
        return true;
    }
  return n_records == 2;
}

static void
read_header (CallTraceReader *self)
{
  EmberStr head = ember_input_get_head (self->import->input);
  EmberStr units = EMBER_STR_NONE, line;

  while (ember_text_take_line (&head, &line) && !is_call_line (line))
    {
      ember_jprof_parse_header_line (self->import, line, &self->pid);
      line = ember_str_trim_start (line);
      if (ember_str_strip_prefix (&line, "Units ::"))
        units = ember_str_trim (line);
    }
  self->measure = ember_jprof_add_measure (self->import->builder, EMBER_STR_NONE, units, true);
}

static void
parse_block (EmberTextBlock *block, gpointer user_data)
{
  CallTraceReader *self = user_data;
  EmberSymbols *symbols = self->import->symbols;
  WorkerState *worker = &self->workers[block->worker_index];
  EmberStr line, method, thread;

  if (worker->records == nullptr)
    worker->records = g_array_new (false, false, sizeof (CallRecord));
  g_array_set_size (worker->records, 0);
  while (ember_text_block_take_line (block, &line))
    {
      CallRecord record = { .line = block->line };
      char operation = '\0';

      if (split_record (line, &record.cost, &operation, &method, &thread) && (operation == '>' || operation == '<'))
        {
          block->started = true;
          record.cost = ember_jprof_scale_value (&self->measure, record.cost);
          record.frame = ember_jprof_add_frame (symbols, &worker->frame_cache, method);
          record.thread = ember_jprof_add_thread (symbols, &worker->thread_cache, thread, self->pid);
          record.is_entry = operation == '>';
          g_array_append_val (worker->records, record);
        }
      else if (ember_str_find (line, " pidtid ") != nullptr)
        ember_jprof_add_thread (symbols, &worker->thread_cache, ember_str_take_last_word (&line), self->pid);
      /* The next record includes the cost of a "?" record. */
      else if (line.length > 0 && operation != '?' && operation != '-' &&
               !ember_str_has_prefix (ember_str_trim_start (line), "###"))
        ember_text_block_reject (block);
    }
}

static inline CallNode *
get_node (const ThreadState *thread, guint32 node)
{
  return &g_array_index (thread->nodes, CallNode, node);
}

static guint32
add_node (ThreadState *thread, guint32 parent, EmberFrameId frame)
{
  g_array_append_vals (thread->nodes, &(CallNode){ .parent = parent, .frame = frame }, 1);
  return thread->nodes->len - 1;
}

static ThreadState *
get_thread (CallTraceReader *self, EmberThreadId id)
{
  if (id >= self->threads->len)
    g_array_set_size (self->threads, id + 1);
  ThreadState *thread = &g_array_index (self->threads, ThreadState, id);
  if (thread->nodes == nullptr)
    {
      thread->nodes = g_array_new (false, false, sizeof (CallNode));
      thread->open_calls = g_array_new (false, false, sizeof (OpenCall));
      thread->spans = g_array_new (false, false, sizeof (EmberSpan));
      thread->outer_calls = g_array_new (false, false, sizeof (OuterCall));
      thread->cancellable = self->import->cancellable;
      add_node (thread, EMBER_NONE, EMBER_NONE);
    }
  return thread;
}

static void
enter_call (ThreadState *thread, guint32 caller, EmberFrameId frame)
{
  const OpenCall call = { ember_map_add (&thread->children, (guint64) caller << 32 | frame, thread->nodes->len),
                          thread->spans->len };

  if (call.node == thread->nodes->len)
    add_node (thread, caller, frame);
  get_node (thread, call.node)->cost.count++;
  ember_memory_poll_append (thread->spans, thread->cancellable);
  g_array_append_vals (thread->spans, &(EmberSpan){ thread->clock, thread->clock, frame, thread->open_calls->len }, 1);
  g_array_append_val (thread->open_calls, call);
}

static void
close_calls (ThreadState *thread, guint depth)
{
  for (guint i = depth; i < thread->open_calls->len; i++)
    g_array_index (thread->spans, EmberSpan, g_array_index (thread->open_calls, OpenCall, i).span).end = thread->clock;
  thread->open_calls->len = depth;
  thread->n_indexed = MIN (thread->n_indexed, depth);
}

/* Handles an exit of `frame` without an entry: all previous calls become its callees. */
static void
add_outer_call (ThreadState *thread, EmberFrameId frame)
{
  const guint32 root = add_node (thread, EMBER_NONE, EMBER_NONE);
  CallNode *outer = get_node (thread, thread->root);

  outer->parent = root;
  outer->frame = frame;
  outer->cost.count = 1;
  ember_map_add (&thread->children, (guint64) root << 32 | frame, thread->root);
  thread->root = root;
  g_array_append_vals (thread->outer_calls, &(OuterCall){ thread->clock, frame, thread->spans->len }, 1);
}

static EmberFrameId
get_open_frame (const ThreadState *thread, guint depth)
{
  return get_node (thread, g_array_index (thread->open_calls, OpenCall, depth).node)->frame;
}

static EmberFunctionId
get_open_function (const EmberSymbols *symbols, const ThreadState *thread, guint depth)
{
  return ember_symbols_get_frame (symbols, get_open_frame (thread, depth))->function;
}

static bool
is_function_indexed (const EmberSymbols *symbols, const ThreadState *thread, EmberFunctionId function)
{
  const guint depth = GPOINTER_TO_UINT (g_hash_table_lookup (thread->function_depths, GUINT_TO_POINTER (function)));

  return depth < thread->n_indexed && get_open_function (symbols, thread, depth) == function;
}

static bool
is_function_open (const EmberSymbols *symbols, ThreadState *thread, EmberFunctionId expected_function)
{
  if (thread->function_depths == nullptr)
    thread->function_depths = g_hash_table_new (nullptr, nullptr);
  for (; thread->n_indexed < thread->open_calls->len; thread->n_indexed++)
    {
      const EmberFunctionId function = get_open_function (symbols, thread, thread->n_indexed);

      if (!is_function_indexed (symbols, thread, function))
        g_hash_table_insert (thread->function_depths, GUINT_TO_POINTER (function),
                             GUINT_TO_POINTER (thread->n_indexed));
    }
  return is_function_indexed (symbols, thread, expected_function);
}

/* Returns false if the function of `frame` is not open. A method can exit with another frame kind than it entered with,
 * and an exception can unwind several calls. */
static bool
leave_call (const EmberSymbols *symbols, ThreadState *thread, EmberFrameId frame)
{
  guint depth = thread->open_calls->len;

  if (depth-- == 0)
    {
      add_outer_call (thread, frame);
      return true;
    }
  if (get_open_frame (thread, depth) != frame)
    {
      const EmberFunctionId function = ember_symbols_get_frame (symbols, frame)->function;

      if (!is_function_open (symbols, thread, function))
        return false;
      while (get_open_function (symbols, thread, depth) != function)
        depth--;
    }
  close_calls (thread, depth);
  return true;
}

static void
join_block (EmberTextBlock *block, gpointer user_data)
{
  CallTraceReader *self = user_data;
  const GArray *records = self->workers[block->worker_index].records;

  for (guint i = 0; i < records->len; i++)
    {
      const CallRecord *record = &g_array_index (records, CallRecord, i);
      ThreadState *thread = get_thread (self, record->thread);
      const guint depth = thread->open_calls->len;
      const guint32 node = depth > 0 ? g_array_index (thread->open_calls, OpenCall, depth - 1).node : thread->root;

      thread->clock = ember_add_saturating (thread->clock, record->cost);
      get_node (thread, node)->cost.weight = ember_add_saturating (get_node (thread, node)->cost.weight, record->cost);
      if (record->is_entry)
        enter_call (thread, node, record->frame);
      else if (!leave_call (self->import->symbols, thread, record->frame))
        ember_text_block_reject_line (block, record->line);
    }
}

static void
write_node (CallTraceReader *self, EmberWriter *writer, EmberMetric *calls_metric, EmberThreadId id, CallNode *node)
{
  const ThreadState *thread = &g_array_index (self->threads, ThreadState, id);
  EmberSample sample = { .time = EMBER_NO_TIME, .cost = node->cost, .stack = EMBER_STACK_NO_STACK, .thread = id };

  if (g_cancellable_is_cancelled (self->import->cancellable))
    return;
  if (node->parent != EMBER_NONE)
    sample.stack = node->stack = ember_writer_add_call (
        writer, node->parent != thread->root ? get_node (thread, node->parent)->stack : EMBER_NONE, node->frame);
  if (!ember_cost_is_zero (sample.cost))
    ember_writer_add_sample (writer, self->measure.metric, &sample);
  sample.cost.weight = sample.cost.count;
  if (sample.cost.count > 0)
    ember_writer_add_sample (writer, calls_metric, &sample);
}

/* Prepends the spans of the outer calls. Each adds 1 to the depth of the spans that began before it ended. */
static void
finish_spans (ThreadState *thread)
{
  const guint n_outer = thread->outer_calls->len;
  g_autofree EmberSpan *outer_spans = g_new (EmberSpan, n_outer);
  guint span_index = 0;

  close_calls (thread, 0);
  for (guint i = 0; i < n_outer; i++)
    {
      const OuterCall *call = &g_array_index (thread->outer_calls, OuterCall, i);

      outer_spans[n_outer - 1 - i] = (EmberSpan){ 0, call->end, call->frame, n_outer - 1 - i };
      for (; span_index < call->n_spans; span_index++)
        g_array_index (thread->spans, EmberSpan, span_index).depth += n_outer - i;
    }
  g_array_prepend_vals (thread->spans, outer_spans, n_outer);
}

static void
write_thread (CallTraceReader *self, EmberWriter *writer, EmberMetric *calls_metric, EmberThreadId id)
{
  ThreadState *thread = &g_array_index (self->threads, ThreadState, id);

  if (thread->nodes == nullptr)
    return;

  /* Callers are written before their callees. Only an outer call has a higher index than its callees. */
  ember_writer_seek (writer, ember_symbols_get_thread (self->import->symbols, id)->key);
  for (guint32 i = thread->nodes->len; i-- > 0;)
    if (get_node (thread, i)->parent > i)
      write_node (self, writer, calls_metric, id, get_node (thread, i));
  for (guint32 i = 0; i < thread->nodes->len; i++)
    if (get_node (thread, i)->parent < i)
      write_node (self, writer, calls_metric, id, get_node (thread, i));

  finish_spans (thread);
  ember_builder_set_spans (self->import->builder, id, thread->spans);
  g_clear_pointer (&thread->function_depths, g_hash_table_unref);
  g_array_unref (thread->outer_calls);
  g_array_unref (thread->open_calls);
  g_array_unref (thread->nodes);
  ember_map_clear (&thread->children);
}

static bool
import_call_trace (EmberImport *import, GError **error)
{
  g_autoptr (EmberWriter) writer = ember_writer_new (import->builder);
  g_autoptr (GArray) threads = g_array_new (false, true, sizeof (ThreadState));
  EmberMetric *calls_metric = ember_builder_add_metric (
      import->builder,
      &(EmberMetricSpec){
          .id = "CALLS", .unit = EMBER_UNIT_CALLS, .count_kind = EMBER_COUNT_KIND_CALLS, .rank = G_MAXUINT });
  CallTraceReader self = { .import = import, .pid = EMBER_NO_ID, .threads = threads };

  read_header (&self);
  const bool success =
      ember_text_read (import, &(EmberTextParser){ .parse = parse_block, .join = join_block }, &self, error);
  for (EmberThreadId id = 0; id < threads->len; id++)
    write_thread (&self, writer, calls_metric, id);
  for (WorkerState *worker = self.workers; worker < self.workers + EMBER_MAX_WORKERS; worker++)
    {
      ember_map_clear (&worker->frame_cache);
      ember_map_clear (&worker->thread_cache);
      g_clear_pointer (&worker->records, g_array_unref);
    }
  ember_symbols_name_processes (import->symbols, "java");
  ember_builder_get_profile (import->builder)->kind = EMBER_CAPTURE_KIND_CALL_FLOW;
  ember_builder_get_profile (import->builder)->events = ember_span_event_reader_new ();
  return success;
}

const EmberFormat ember_format_jprof_gen = {
  .id = "jprof-gen", .name = N_ ("JPROF call trace"), .probe = probe_format, .import = import_call_trace
};
