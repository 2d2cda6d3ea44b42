/* traces.txt, from lightweight-java-profiler. It has no header, threads or times, and does not record the sampling
 * rate.
 *
 *   26 2 <tab>Shop.bestAuthor(Shop.java:23)     samples, frames, and the innermost frame
 *   <tab>Shop.main(Shop.java:47)
 *
 *   92                                          a failed stack walk
 *   Total trace count = 118, Total traces = 2
 *
 * A histogram of leaves follows, which repeats the above, and then the failed walks by their reason. */
#include <glib/gi18n.h>

#include "importers/common/names/java.h"
#include "importers/formats/format.h"
#include "importers/io/text-reader.h"
#include "importers/io/tokens.h"
#include "model/base/hash.h"

static constexpr guint64 PROFILER_MAX_DEPTH = 128;
static constexpr guint64 PROFILER_MAX_TRACES = 3000;

typedef struct
{
  EmberMap frame_cache;
  GArray *stack;
  guint64 n_failed;
  guint64 n_truncated;
  guint64 failures[EMBER_N_FAILED_WALKS]; /* [0] is additional samples; the others are part of `n_failed` */
  bool has_total;
  bool is_table_full;
} WorkerState;

typedef struct
{
  EmberSymbols *symbols;
  EmberMetric *metric;
  EmberThreadId thread;
  WorkerState workers[EMBER_MAX_WORKERS];
} Reader;

typedef struct
{
  guint64 count;
  guint64 depth;
  EmberStr frame; /* empty for a failed walk */
} RecordHeader;

static bool
is_frame (EmberStr text)
{
  const char *bracket = ember_str_find_last (text, '(');

  return bracket != nullptr && ember_str_has_suffix (text, ")") &&
         ember_str_find_first (ember_str_slice_from (text, bracket), ':') != nullptr &&
         ember_str_find_first (ember_str_slice_before (text, bracket), '.') != nullptr;
}

static bool
parse_header (EmberStr line, RecordHeader *header)
{
  *header = (RecordHeader){ .frame = EMBER_STR_NONE };
  if (!ember_str_to_number (ember_str_take_word (&line), &header->count))
    return false;
  if (line.length > 0 && !ember_str_to_number (ember_str_take_word (&line), &header->depth))
    return false;
  header->frame = ember_str_trim_start (line);
  return header->depth == 0 ? line.length == 0 : is_frame (header->frame);
}

static bool
starts_record (EmberStr previous, EmberStr line)
{
  RecordHeader header;

  return parse_header (line, &header);
}

static bool
probe_format (EmberStr head)
{
  EmberStr line;
  RecordHeader header;

  while (ember_text_take_line (&head, &line))
    if ((parse_header (line, &header) && header.depth > 0 && header.depth <= 1 << 20) ||
        ember_str_has_prefix (line, "Total trace count = "))
      return true;
  return false;
}

static EmberFrameId
parse_frame (EmberSymbols *symbols, EmberStr text)
{
  const char *bracket = ember_str_find_last (text, '(');
  const char *colon = ember_str_find_last (text, ':');
  const EmberStr name = ember_str_slice_before (text, bracket);
  const char *dot = ember_str_find_last (name, '.');
  const EmberStr file = ember_str_from_range (bracket + 1, colon);
  EmberFrame frame = { .offset = EMBER_NO_OFFSET, .kind = EMBER_FRAME_KIND_COMPILED };

  if (dot == name.data)
    return ember_symbols_add_pseudo_frame (symbols, "[unknown]");

  frame.function = ember_java_add_method (symbols, ember_str_slice_before (name, dot),
                                          ember_str_slice_from (name, dot + 1), EMBER_STR_NONE);
  frame.line = ember_str_to_line (ember_str_from_range (colon + 1, ember_str_get_end (text) - 1));
  if (!ember_str_is (file, "UnknownFile"))
    frame.file = ember_symbols_add_string (symbols, file);
  return ember_symbols_add_frame (symbols, &frame);
}

static bool
push_frame (Reader *self, WorkerState *worker, EmberStr text)
{
  const guint64 key = ember_hash (text);
  EmberFrameId frame = ember_map_lookup (&worker->frame_cache, key);

  if (G_UNLIKELY (frame == EMBER_NONE))
    {
      if (!is_frame (text))
        return false;
      frame = ember_map_add (&worker->frame_cache, key, parse_frame (self->symbols, text));
    }
  g_array_append_val (worker->stack, frame);
  return true;
}

static void
add_samples (Reader *self, EmberWriter *writer, EmberFrameId *leaf_first, guint depth, guint64 count)
{
  const EmberSample sample = { .time = EMBER_NO_TIME,
                               .cost = { count, count },
                               .stack = ember_writer_add_reversed_stack (writer, leaf_first, depth),
                               .thread = self->thread };

  if (count > 0)
    ember_writer_add_sample (writer, self->metric, &sample);
}

static void
close_record (Reader *self, EmberTextBlock *block, const RecordHeader *header)
{
  WorkerState *worker = &self->workers[block->worker_index];

  if (worker->stack->len == 0)
    return;
  if (header->depth == PROFILER_MAX_DEPTH)
    {
      g_array_append_vals (worker->stack, &(EmberFrameId){ EMBER_FRAME_TRUNCATED }, 1);
      worker->n_truncated += header->count;
    }
  add_samples (self, block->writer, (EmberFrameId *) (gpointer) worker->stack->data, worker->stack->len, header->count);
  g_array_set_size (worker->stack, 0);
}

/* Reads from the line with the total to the end of the failures. */
static void
parse_trailer (WorkerState *worker, EmberTextBlock *block, EmberStr total_line)
{
  guint64 n_traces, count;
  bool in_failures = false;
  gsize reason = 0;
  EmberStr line;

  worker->has_total = true;
  worker->is_table_full |=
      ember_str_to_number (ember_str_take_last_word (&total_line), &n_traces) && n_traces == PROFILER_MAX_TRACES;
  while (reason < EMBER_N_FAILED_WALKS && ember_text_block_take_line (block, &line))
    {
      in_failures |= ember_str_is (line, "Failures:");
      if (in_failures && ember_str_to_number (ember_str_take_word (&line), &count))
        {
          worker->failures[reason] = ember_add_saturating (worker->failures[reason], count);
          reason++;
        }
    }
}

static void
parse_block (EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;
  WorkerState *worker = &self->workers[block->worker_index];
  RecordHeader header = {}, next_header;
  EmberStr line;

  if (worker->stack == nullptr)
    worker->stack = g_array_new (false, false, sizeof (EmberFrameId));
  while (ember_text_block_take_line (block, &line))
    {
      line = ember_str_trim_start (line);
      if (worker->stack->len > 0 && line.length > 0 && !ember_is_digit (line.data[0]) &&
          push_frame (self, worker, line))
        continue;

      if (line.length == 0)
        close_record (self, block, &header);
      else if (ember_str_has_prefix (line, "Total trace count"))
        {
          close_record (self, block, &header);
          parse_trailer (worker, block, line);
        }
      else if (parse_header (line, &next_header) && (next_header.depth > 0 || !ember_text_block_is_at_open_end (block)))
        {
          close_record (self, block, &header);
          header = next_header;
          block->started = true;
          if (header.depth == 0)
            worker->n_failed = ember_add_saturating (worker->n_failed, header.count);
          else
            push_frame (self, worker, header.frame);
        }
      else
        ember_text_block_reject (block);
    }

  if (worker->stack->len > 0 && worker->stack->len < header.depth)
    {
      ember_text_block_mark_truncated (block);
      g_array_set_size (worker->stack, 0);
    }
  close_record (self, block, &header);
}

static void
add_failures (Reader *self, EmberBuilder *builder, const WorkerState *totals)
{
  g_autoptr (EmberWriter) writer = ember_writer_new (builder);
  guint64 n_unexplained = totals->n_failed;
  EmberFrameId frame = ember_symbols_add_pseudo_frame (self->symbols, "[non-Java thread]");

  ember_writer_seek (writer, G_MAXUINT64);
  add_samples (self, writer, &frame, 1, totals->failures[0]);
  for (gsize i = 1; i <= EMBER_N_FAILED_WALKS; i++)
    {
      const guint64 count =
          ember_subtract_saturating (&n_unexplained, i < EMBER_N_FAILED_WALKS ? totals->failures[i] : G_MAXUINT64);

      frame = ember_symbols_add_pseudo_frame (self->symbols, ember_java_get_failed_walk_name (i));
      add_samples (self, writer, &frame, 1, count);
    }
}

static bool
import_traces (EmberImport *import, GError **error)
{
  Reader self = { .symbols = import->symbols,
                  .metric =
                      ember_builder_add_metric (import->builder, &(EmberMetricSpec){ .id = "cpu", .label = _ ("CPU") }),
                  .thread = ember_import_add_default_thread (import) };
  const bool success = ember_text_read (
      import, &(EmberTextParser){ .starts_record = starts_record, .parse = parse_block }, &self, error);
  WorkerState totals = {};

  for (WorkerState *worker = self.workers; worker < self.workers + EMBER_MAX_WORKERS; worker++)
    {
      totals.n_failed = ember_add_saturating (totals.n_failed, worker->n_failed);
      totals.n_truncated += worker->n_truncated;
      totals.has_total |= worker->has_total;
      totals.is_table_full |= worker->is_table_full;
      for (gsize i = 0; i < EMBER_N_FAILED_WALKS; i++)
        totals.failures[i] = ember_add_saturating (totals.failures[i], worker->failures[i]);
      ember_map_clear (&worker->frame_cache);
      g_clear_pointer (&worker->stack, g_array_unref);
    }
  add_failures (&self, import->builder, &totals);

  ember_builder_add_truncation_notice (import->builder, self.metric, totals.n_truncated,
                                       _ ("Build the profiler with a larger kMaxFramesToCapture."));
  if (!totals.has_total)
    ember_builder_add_notice (import->builder, "incomplete-file", nullptr, _ ("Incomplete file"), "%s",
                              _ ("The file ends before its total. The hottest stacks are written last, so they are the "
                                 "ones missing. Copy the file again."));
  if (totals.is_table_full)
    ember_builder_add_notice (import->builder, "lost-samples", nullptr, _ ("Samples lost"), "%s",
                              _ ("The profiler’s table of 3000 stacks was full, and it did not count the samples that "
                                 "did not fit. Build it with a larger kMaxStackTraces."));
  return success;
}

const EmberFormat ember_format_ljp = {
  .id = "ljp", .name = N_ ("lightweight-java-profiler traces"), .probe = probe_format, .import = import_traces
};
