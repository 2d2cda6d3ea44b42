/* Folded stacks, as the FlameGraph tools write them: `root;child;leaf COUNT`, or `… BEFORE AFTER` for a difference.
 * The file has no threads or times, and does not say whether its numbers are samples, periods or bytes. */
#include <glib/gi18n.h>

#include "importers/formats/folded/count.h"
#include "importers/formats/folded/frame.h"
#include "importers/formats/folded/layout.h"
#include "importers/formats/format.h"
#include "importers/io/text-reader.h"
#include "model/base/hash.h"
#include "model/base/limits.h"

static constexpr gsize MAX_THREAD_NAME_LENGTH = 16;

typedef struct
{
  EmberMap frame_cache;
  GArray *stack;
  bool has_ambiguous_comma;
  bool has_ambiguous_point;
  bool has_underflow;
} WorkerState;

typedef struct
{
  EmberSymbols *symbols;
  EmberThreadId thread;
  EmberFoldedLayout layout;
  EmberMetric *metrics[2];
  WorkerState workers[EMBER_MAX_WORKERS];
} FoldedReader;

static bool
probe_format (EmberStr head)
{
  return ember_folded_layout_detect (head).column_count > 0;
}

static EmberStackId
parse_stack (FoldedReader *self, EmberTextBlock *block, EmberStr text)
{
  WorkerState *worker = &self->workers[block->worker_index];
  const gsize max_depth = MIN (text.length, EMBER_MAX_DEPTH + 1);
  gsize depth = 0;

  if (worker->stack == nullptr)
    worker->stack = g_array_new (false, false, sizeof (EmberFrameId));
  if (worker->stack->len < max_depth)
    g_array_set_size (worker->stack, (guint) max_depth);

  while (text.length > 0 && depth < max_depth)
    {
      const EmberStr name = ember_folded_frame_take (&text);
      const guint64 key = ember_hash (name);
      EmberFrameId frame = ember_map_lookup (&worker->frame_cache, key);

      if (G_UNLIKELY (frame == EMBER_NONE))
        frame = ember_map_add (&worker->frame_cache, key, ember_folded_frame_add (self->symbols, name));
      g_array_index (worker->stack, EmberFrameId, depth++) = frame;
    }
  return ember_writer_add_stack (block->writer, (EmberFrameId *) (gpointer) worker->stack->data, depth);
}

/* A log line can also end in a number. A single-frame stack is a function or thread name, which has few spaces. */
static bool
is_sentence (EmberStr text)
{
  guint n_words = 0;

  if (ember_str_find_first (text, ';') != nullptr || ember_str_find_first (text, '(') != nullptr ||
      ember_str_find (text, "::") != nullptr || text.length <= MAX_THREAD_NAME_LENGTH)
    return false;
  while (ember_str_take_word (&text).length > 0)
    n_words++;
  return n_words >= 4;
}

static bool
take_counts (const FoldedReader *self, EmberStr *line, EmberFoldedCount counts[static 2])
{
  for (guint i = self->layout.column_count; i-- > 0;)
    if (!ember_folded_count_take (&counts[i], line, self->layout.decimal_separator))
      return false;
  return true;
}

static void
record_notation (WorkerState *worker, const EmberFoldedCount *count)
{
  if (G_LIKELY (count->ambiguous_separator == '\0' && !count->underflows))
    return;
  worker->has_ambiguous_comma |= count->ambiguous_separator == ',';
  worker->has_ambiguous_point |= count->ambiguous_separator == '.';
  worker->has_underflow |= count->underflows;
}

static EmberCost
get_cost (const EmberFoldedCount *count, bool is_fractional)
{
  EmberCost cost = { .weight = count->integer, .count = count->integer };

  cost.count += count->millionths >= EMBER_FOLDED_ONE / 2 && count->integer < G_MAXUINT64;
  if (is_fractional && count->integer >= G_MAXINT64 / EMBER_FOLDED_ONE)
    cost.weight = G_MAXUINT64;
  else if (is_fractional)
    cost.weight = count->integer * EMBER_FOLDED_ONE + count->millionths;
  return cost;
}

static void
parse_block (EmberTextBlock *block, gpointer user_data)
{
  FoldedReader *self = user_data;
  bool is_fractional = false;
  EmberStr line;

  ember_writer_set_decimals (block->writer, 0);
  while (ember_text_block_take_line (block, &line))
    {
      EmberSample sample = { .time = EMBER_NO_TIME, .thread = self->thread };
      EmberFoldedCount counts[2] = {};

      if (ember_folded_is_blank_or_comment (line))
        continue;

      /* A stack with a malformed count is reported even if it is the first line. */
      if (!block->started)
        block->started = ember_folded_has_frame_separator (line);
      if (!take_counts (self, &line, counts) || (!block->started && is_sentence (line)))
        {
          ember_text_block_reject (block);
          continue;
        }

      block->started = true;
      sample.stack = parse_stack (self, block, ember_str_trim (line));
      for (guint i = 0; i < self->layout.column_count; i++)
        {
          record_notation (&self->workers[block->worker_index], &counts[i]);
          is_fractional |= counts[i].millionths > 0;
          ember_writer_set_decimals (block->writer, is_fractional ? EMBER_FOLDED_DECIMALS : 0);
          sample.cost = get_cost (&counts[i], is_fractional);
          if (sample.cost.weight > 0)
            ember_writer_add_sample (block->writer, self->metrics[i], &sample);
        }
    }
}

static const char *
describe_column_ambiguity (guint column_count)
{
  if (column_count == 1)
    return _ ("The number of columns is ambiguous. The last number of each line is read as its count, and a number "
              "before it as part of the frame name. In a file with two columns, list each stack once; in a count, "
              "remove the spaces between groups of digits.");
  return _ ("The number of columns is ambiguous: each line ends in three or more numbers. The last two are read as the "
            "counts before and after, and the others as part of the frame name.");
}

static void
add_count_notices (const FoldedReader *self, EmberBuilder *builder)
{
  const EmberFoldedLayout *layout = &self->layout;
  bool has_ambiguous_comma = false, has_ambiguous_point = false, has_underflow = false;

  for (const WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    {
      has_ambiguous_comma |= worker->has_ambiguous_comma && layout->is_comma_ambiguous;
      has_ambiguous_point |= worker->has_ambiguous_point && layout->is_point_ambiguous;
      has_underflow |= worker->has_underflow;
    }

  if (layout->is_column_count_ambiguous)
    ember_builder_add_notice (builder, "ambiguous-columns", nullptr, _ ("Ambiguous columns"), "%s",
                              describe_column_ambiguity (layout->column_count));
  if (has_ambiguous_comma || has_ambiguous_point)
    ember_builder_add_notice (builder, "ambiguous-counts", nullptr, _ ("Ambiguous counts"), "%s",
                              _ ("The file does not show which separator marks decimals. A count such as 1,234 is read "
                                 "as 1234, and one such as 1.234 as a fraction. Write the counts without separators "
                                 "between groups of digits, and with a decimal point."));
  if (has_underflow)
    ember_builder_add_notice (builder, "rounded-counts", nullptr, _ ("Rounded counts"), "%s",
                              _ ("Counts below 0.000001 are read as 0. Write them in a smaller unit."));
}

static EmberMetric *
add_metric (EmberBuilder *builder, const char *id, const char *label, guint rank)
{
  return ember_builder_add_metric (
      builder, &(EmberMetricSpec){ .id = id, .label = label, .count_kind = EMBER_COUNT_KIND_UNKNOWN, .rank = rank });
}

[[nodiscard]] static bool
import_folded (EmberImport *import, GError **error)
{
  FoldedReader self = { .symbols = import->symbols,
                        .thread = ember_import_add_default_thread (import),
                        .layout = ember_folded_layout_detect (ember_input_get_head (import->input)) };

  if (self.layout.column_count == 1)
    self.metrics[0] = add_metric (import->builder, "samples", _ ("Samples"), 0);
  else
    {
      self.metrics[0] = add_metric (import->builder, "before", _ ("Before"), 1);
      self.metrics[1] = add_metric (import->builder, "after", _ ("After"), 0);
    }

  const bool is_ok = ember_text_read (import, &(EmberTextParser){ .parse = parse_block }, &self, error);
  add_count_notices (&self, import->builder);
  for (WorkerState *worker = self.workers; worker < self.workers + EMBER_MAX_WORKERS; worker++)
    {
      ember_map_clear (&worker->frame_cache);
      g_clear_pointer (&worker->stack, g_array_unref);
    }
  if (self.layout.column_count == 2)
    ember_builder_pair_metrics (import->builder, self.metrics[0], _ ("First column"), self.metrics[1],
                                _ ("Second column"));
  return is_ok;
}

const EmberFormat ember_format_folded = {
  .id = "folded", .name = N_ ("Folded stacks"), .probe = probe_format, .import = import_folded
};
