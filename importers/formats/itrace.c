/* The `arc` file of Performance Inspector's ITRACE, which lists every range of instructions between two taken branches.
 * This follows the source of its writer, `post` 7.7.3, and of IBM's reader; no real file could be found.
 *
 *     0 U 1     12 @    0 main:/bin/demo   1a2b_1a2b_demo_ CALL 10
 *
 * The fields are the CPU, the mode, the kind of the range's last instruction, the number of instructions, `@` or `?`
 * for an interrupt, the offset of the range's start, the symbol, the thread, the kind again, and the line. Calls and
 * returns are not recorded but inferred, so a function that calls itself directly is seen as one call. */
#include <glib/gi18n.h>

#include "importers/common/call-paths.h"
#include "importers/common/names/symbol.h"
#include "importers/common/span-events.h"
#include "importers/common/thread-table.h"
#include "importers/formats/format.h"
#include "importers/io/line-reader.h"
#include "model/base/hash.h"

enum
{
  ENDS_IN_INTERRUPT,
  ENDS_IN_CALL,
  ENDS_IN_RETURN
};

typedef struct
{
  bool is_kernel;
  guint64 ending;
  guint64 length;
  char mark;
  guint64 offset;
  EmberStr symbol; /* with its module */
  EmberStr thread_text;
  guint32 line;
} InstructionRange;

/* A call path in one thread, with the line of its last frame. */
typedef struct
{
  EmberStackId stack;
  EmberThreadId thread;
  EmberCost cost;
} CallNode;

typedef struct
{
  EmberFrameId symbol;
  bool is_kernel;
  guint32 node; /* of its last range */
  guint32 span;
  guint32 slot;           /* in `depths` */
  guint32 previous_depth; /* the value of that slot before this call */
} OpenCall;

typedef struct
{
  GArray *calls;
  GArray *spans;
  guint32 root;
  guint64 clock;
  guint64 endings[2]; /* of the last range in user and in kernel mode */
  bool was_kernel;
} ThreadState;

typedef struct
{
  EmberImport *import;
  EmberWriter *writer;
  EmberThreadTable *thread_table;
  GArray *threads; /* by EmberThreadId */
  GArray *nodes;
  GArray *depths; /* for each thread and symbol: the depth of its innermost open call, from 1, or 0 */
  EmberMap thread_cache, symbol_cache, slots, node_index, paths;
} Reader;

static inline bool
is_skipped_line (EmberStr line)
{
  return line.length == 0 || line.data[0] == '#' || ember_str_has_prefix (line, "tid ") ||
         ember_str_has_prefix (line, "ss:");
}

static inline bool
parse_range (EmberStr line, InstructionRange *range)
{
  const EmberStr cpu = ember_str_take_word (&line), mode = ember_str_take_word (&line);
  const char *gap;

  if (!ember_str_is_number (cpu) || mode.length != 1 ||
      !ember_str_to_number (ember_str_take_word (&line), &range->ending) ||
      !ember_str_to_number (ember_str_take_word (&line), &range->length))
    return false;

  EmberStr mark = ember_str_take_word (&line);
  if (mark.length != 1)
    return false;

  range->mark = mark.data[0];
  range->is_kernel = mode.data[0] == 'K' || mode.data[0] == '0';
  if ((range->mark != '@' && range->mark != '?' && range->mark != '>') ||
      !ember_str_to_hex (ember_str_take_word (&line), &range->offset))
    return false;

  range->line = ember_str_to_line (ember_str_take_last_word (&line));
  ember_str_take_last_word (&line);
  line = ember_str_trim (line);
  for (gap = ember_str_find_last (line, ' ');
       gap != nullptr && (gap < line.data + 3 || gap[-1] != ' ' || gap[-2] != ' ');)
    gap = ember_str_find_last (ember_str_slice_before (line, gap), ' ');
  if (gap == nullptr)
    return false;

  range->symbol = ember_str_trim_end (ember_str_slice_before (line, gap));
  range->thread_text = ember_str_slice_from (line, gap + 1);
  return true;
}

/* An excerpt has no header comment, and must begin with ranges. */
static bool
probe_format (EmberStr head)
{
  guint n_ranges = 0, n_other_lines = 0;
  EmberStr line;
  InstructionRange range;

  while (ember_text_take_line (&head, &line))
    {
      line = ember_str_trim_start (line);
      if (ember_str_has_prefix (line, "# arc Field Definition:"))
        return true;
      if (n_other_lines > 3 || is_skipped_line (line))
        continue;
      if (!parse_range (line, &range))
        n_other_lines++;
      else if (++n_ranges == 2)
        return true;
    }
  return false;
}

/* The module follows the last colon that is neither half of `::` nor that of a drive. */
static EmberFrameId
parse_symbol (EmberSymbols *symbols, EmberStr text)
{
  EmberStr symbol = text, module = EMBER_STR_NONE;

  for (gsize i = text.length; i-- > 1 && symbol.length == text.length;)
    {
      const int next = i + 1 < text.length ? (guchar) text.data[i + 1] : 0;
      const bool is_drive = i >= 2 && text.data[i - 2] == ':' && g_ascii_isalpha (text.data[i - 1]) &&
                            (next == '\\' || (next == '/' && i >= 3 && text.data[i - 3] != ':'));

      if (text.data[i] == ':' && text.data[i - 1] != ':' && next != ':' && !is_drive)
        {
          symbol.length = i;
          module = ember_str_slice_from (text, text.data + i + 1);
        }
    }

  ember_symbol_normalize_inspector (&module, &symbol);
  return ember_symbol_add_frame (symbols, module, symbol);
}

static EmberFrameId
intern_symbol (Reader *self, EmberStr text)
{
  const guint64 key = ember_hash (text);
  const EmberFrameId symbol = ember_map_lookup (&self->symbol_cache, key);

  if (symbol != EMBER_NONE)
    return symbol;
  return ember_map_add (&self->symbol_cache, key, parse_symbol (self->import->symbols, text));
}

static EmberFrameId
add_frame (Reader *self, EmberFrameId symbol, const InstructionRange *range)
{
  EmberFrame frame = *ember_symbols_get_frame (self->import->symbols, symbol);

  frame.line = range->line;
  if (range->is_kernel)
    frame.kind = EMBER_FRAME_KIND_KERNEL;
  return ember_symbols_add_frame (self->import->symbols, &frame);
}

/* `text` is like "1a2b_1a2c_java_main". If the process name contains an underscore, the split is ambiguous. */
static EmberThreadId
intern_thread (Reader *self, EmberStr text)
{
  const guint64 key = ember_hash (text);
  EmberThreadId id = ember_map_lookup (&self->thread_cache, key);
  EmberThreadInfo thread_info = EMBER_THREAD_INFO_UNKNOWN;
  guint64 pid, tid;

  if (id != EMBER_NONE)
    return id;
  if (!ember_str_to_hex (ember_str_take_until (&text, '_'), &pid) ||
      !ember_str_to_hex (ember_str_take_until (&text, '_'), &tid))
    return EMBER_NONE;

  thread_info.pid = (gint64) (pid & G_MAXINT64);
  thread_info.tid = (gint64) (tid & G_MAXINT64);
  thread_info.process = ember_str_strip_suffix (&text, "_") ? text : ember_str_take_until (&text, '_');
  thread_info.thread = text;
  id = ember_thread_table_add (self->thread_table, &thread_info);
  if (id == self->threads->len)
    {
      const ThreadState thread = { .calls = g_array_new (false, false, sizeof (OpenCall)),
                                   .spans = g_array_new (false, false, sizeof (EmberSpan)),
                                   .root = self->nodes->len };

      g_array_append_val (self->threads, thread);
      g_array_append_vals (self->nodes, &(CallNode){ .stack = EMBER_NONE, .thread = id }, 1);
    }
  return ember_map_add (&self->thread_cache, key, id);
}

static OpenCall *
get_top_call (const ThreadState *thread)
{
  return thread->calls->len > 0 ? &g_array_index (thread->calls, OpenCall, thread->calls->len - 1) : nullptr;
}

static void
leave_calls (Reader *self, ThreadState *thread, guint depth)
{
  for (; thread->calls->len > depth; g_array_set_size (thread->calls, thread->calls->len - 1))
    {
      const OpenCall *call = get_top_call (thread);

      g_array_index (thread->spans, EmberSpan, call->span).end = thread->clock;
      g_array_index (self->depths, guint32, call->slot) = call->previous_depth;
    }
}

static guint32
intern_slot (Reader *self, const ThreadState *thread, EmberFrameId symbol)
{
  const guint32 slot = ember_map_add (&self->slots, (guint64) thread->root << 32 | symbol, self->depths->len);

  if (slot == self->depths->len)
    g_array_set_size (self->depths, slot + 1);
  return slot;
}

static void
enter_call (Reader *self, ThreadState *thread, EmberFrameId symbol, bool is_kernel, guint32 slot)
{
  guint32 *depth = &g_array_index (self->depths, guint32, slot);
  const OpenCall call = {
    .symbol = symbol, .is_kernel = is_kernel, .span = thread->spans->len, .slot = slot, .previous_depth = *depth
  };

  ember_memory_poll_append (thread->spans, self->import->cancellable);
  g_array_append_vals (thread->spans, &(EmberSpan){ thread->clock, thread->clock, symbol, thread->calls->len }, 1);
  g_array_append_val (thread->calls, call);
  *depth = thread->calls->len;
}

/* Enters or leaves calls until `symbol` is at the top of the stack. Returns whether a call was entered. */
static bool
update_stack (Reader *self, ThreadState *thread, const InstructionRange *range, EmberFrameId symbol)
{
  const guint64 previous_ending = thread->endings[range->is_kernel];
  const bool is_call = previous_ending == ENDS_IN_CALL || range->offset == 0;
  guint32 slot, depth;

  while (!range->is_kernel && get_top_call (thread) != nullptr && get_top_call (thread)->is_kernel)
    leave_calls (self, thread, thread->calls->len - 1);
  if (get_top_call (thread) != nullptr && get_top_call (thread)->symbol == symbol)
    return false;

  slot = intern_slot (self, thread, symbol);
  depth = g_array_index (self->depths, guint32, slot);
  if (depth > 0 && (previous_ending == ENDS_IN_RETURN || !is_call))
    {
      leave_calls (self, thread, depth);
      return false;
    }

  /* The outermost function has returned to a caller from before the trace began. */
  if (thread->calls->len == 1 && !is_call)
    leave_calls (self, thread, 0);
  enter_call (self, thread, symbol, range->is_kernel, slot);
  return true;
}

static void
add_range_cost (Reader *self, ThreadState *thread, const InstructionRange *range, bool is_call)
{
  OpenCall *top = get_top_call (thread);
  const guint32 parent = thread->calls->len > 1 ? top[-1].node : thread->root;
  const guint64 key =
      ember_hash_pair ((guint64) parent << 32 | top->symbol, (guint64) range->line << 1 | (guint64) range->is_kernel);

  top->node = ember_map_add (&self->node_index, key, self->nodes->len);
  if (top->node == self->nodes->len)
    {
      const CallNode caller = g_array_index (self->nodes, CallNode, parent);

      g_array_append_vals (self->nodes,
                           &(CallNode){ .stack = ember_call_paths_enter (&self->paths, self->writer, caller.stack,
                                                                         add_frame (self, top->symbol, range)),
                                        .thread = caller.thread },
                           1);
    }

  CallNode *node = &g_array_index (self->nodes, CallNode, top->node);
  ember_cost_add (&node->cost, (EmberCost){ range->length, is_call ? 1 : 0 });
  thread->clock += range->length;
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;
  InstructionRange range;

  line = ember_str_trim_start (line);
  if (is_skipped_line (line))
    return true;
  const EmberThreadId id = parse_range (line, &range) ? intern_thread (self, range.thread_text) : EMBER_NONE;
  if (id == EMBER_NONE)
    return self->threads->len == 0 &&
           !(ember_str_is_number (ember_str_take_word (&line)) && ember_str_take_word (&line).length <= 1);

  ThreadState *thread = &g_array_index (self->threads, ThreadState, id);
  if (range.length > G_MAXINT64 - thread->clock)
    return false;

  if (range.mark == '>')
    thread->endings[thread->was_kernel] = ENDS_IN_CALL;
  else if (range.mark == '?')
    {
      const EmberFrameId symbol = intern_symbol (self, range.symbol);
      enter_call (self, thread, symbol, range.is_kernel, intern_slot (self, thread, symbol));
      add_range_cost (self, thread, &range, true);
      leave_calls (self, thread, thread->calls->len - 1);
    }
  else
    {
      add_range_cost (self, thread, &range, update_stack (self, thread, &range, intern_symbol (self, range.symbol)));
      thread->was_kernel = range.is_kernel;
      if (range.ending != ENDS_IN_INTERRUPT)
        thread->endings[range.is_kernel] = range.ending;
    }
  return true;
}

static void
add_samples (Reader *self)
{
  EmberMetric *metric =
      ember_builder_add_metric (self->import->builder, &(EmberMetricSpec){ .id = "instructions",
                                                                           .label = _ ("Instructions"),
                                                                           .unit = EMBER_UNIT_INSTRUCTIONS,
                                                                           .count_kind = EMBER_COUNT_KIND_CALLS });

  for (guint i = 0; i < self->nodes->len; i++)
    {
      const CallNode *node = &g_array_index (self->nodes, CallNode, i);

      if (!ember_cost_is_zero (node->cost))
        ember_writer_add_sample (
            self->writer, metric,
            &(EmberSample){ .time = EMBER_NO_TIME, .cost = node->cost, .stack = node->stack, .thread = node->thread });
    }

  for (EmberThreadId id = 0; id < self->threads->len; id++)
    {
      ThreadState *thread = &g_array_index (self->threads, ThreadState, id);

      leave_calls (self, thread, 0);
      ember_builder_set_spans (self->import->builder, id, thread->spans);
      g_array_unref (thread->calls);
    }
}

static bool
import_arcs (EmberImport *import, GError **error)
{
  g_autoptr (EmberWriter) writer = ember_writer_new (import->builder);
  g_autoptr (EmberThreadTable) thread_table = ember_thread_table_new (import->symbols);
  g_autoptr (GArray) threads = g_array_new (false, false, sizeof (ThreadState));
  g_autoptr (GArray) nodes = g_array_new (false, false, sizeof (CallNode));
  g_autoptr (GArray) depths = g_array_new (false, true, sizeof (guint32));
  Reader self = { .import = import,
                  .writer = writer,
                  .thread_table = thread_table,
                  .threads = threads,
                  .nodes = nodes,
                  .depths = depths };
  EmberMap *maps[] = { &self.thread_cache, &self.symbol_cache, &self.slots, &self.node_index, &self.paths };
  const bool success = ember_text_read_lines (import, parse_line, &self, nullptr, error);

  ember_builder_get_profile (import->builder)->kind = EMBER_CAPTURE_KIND_CALL_FLOW;
  ember_builder_get_profile (import->builder)->events = ember_span_event_reader_new ();
  add_samples (&self);
  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    ember_map_clear (maps[i]);
  return success;
}

const EmberFormat ember_format_itrace = {
  .id = "itrace", .name = N_ ("Performance Inspector ITRACE arcs"), .probe = probe_format, .import = import_arcs
};
