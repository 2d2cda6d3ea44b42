#include "importers/formats/perf/quality.h"

#include <glib/gi18n.h>

#include "model/store/writer.h"

static constexpr guint DEFAULT_MAX_STACK = 127;

typedef struct
{
  guint64 n_unknown;
  guint64 n_chainless;
  guint64 n_truncated; /* by the reader */
  bool has_short_stack_copies;
} MetricCounts;

typedef enum : guint8
{
  FRAME_UNCHECKED,
  FRAME_NAMED,
  FRAME_UNKNOWN,
} FrameState;

typedef struct
{
  guint metric;
  EmberStackId stack;
} DeepSample;

void
ember_perf_quality_init (EmberPerfQuality *self)
{
  *self = (EmberPerfQuality){ .metric_counts = g_array_new (false, true, sizeof (MetricCounts)),
                              .frame_states = g_array_new (false, true, sizeof (FrameState)),
                              .max_depth = DEFAULT_MAX_STACK,
                              .max_depth_samples = g_array_new (false, false, sizeof (DeepSample)) };
}

void
ember_perf_quality_clear (EmberPerfQuality *self)
{
  g_clear_pointer (&self->metric_counts, g_array_unref);
  g_clear_pointer (&self->frame_states, g_array_unref);
  g_clear_pointer (&self->max_depth_samples, g_array_unref);
}

static MetricCounts *
get_counts (EmberPerfQuality *self, guint metric)
{
  if (metric >= self->metric_counts->len)
    g_array_set_size (self->metric_counts, metric + 1);
  return &g_array_index (self->metric_counts, MetricCounts, metric);
}

static void
add_deep_samples (EmberPerfQuality *self, guint depth, gconstpointer samples, guint n_samples)
{
  if (depth > self->max_depth)
    g_array_set_size (self->max_depth_samples, 0);
  self->max_depth = MAX (self->max_depth, depth);
  if (depth == self->max_depth)
    g_array_append_vals (self->max_depth_samples, samples, n_samples);
}

static bool
has_unknown_leaf (EmberPerfQuality *self, const EmberProfile *profile, const EmberPerfRecord *sample)
{
  const EmberStackSegment *segment = ember_stacks_get (profile->stacks, sample->stack);
  const EmberFrameId leaf = sample->leaf != EMBER_FRAME_NO_STACK ? sample->leaf : segment->frames[segment->length - 1];

  if (leaf >= self->frame_states->len)
    g_array_set_size (self->frame_states, leaf + 1);

  FrameState *state = &g_array_index (self->frame_states, FrameState, leaf);

  if (*state == FRAME_UNCHECKED)
    *state = ember_symbols_get_frame_function (profile->symbols, leaf)->language == EMBER_LANGUAGE_NONE ? FRAME_UNKNOWN
                                                                                                        : FRAME_NAMED;
  return *state == FRAME_UNKNOWN;
}

void
ember_perf_quality_add (EmberPerfQuality *self,
                        const EmberProfile *profile,
                        const EmberMetric *metric,
                        const EmberPerfRecord *sample)
{
  const EmberStackId stack = sample->stack;
  const guint depth = sample->chain_depth;
  MetricCounts *counts = get_counts (self, metric->index);

  self->n_chains += depth > 0;
  counts->n_chainless += depth == 0;
  counts->n_unknown += stack != EMBER_STACK_NO_STACK && has_unknown_leaf (self, profile, sample);
  counts->has_short_stack_copies |= sample->truncation == EMBER_PERF_TRUNCATION_STACK_COPY;
  if (sample->truncation != EMBER_PERF_TRUNCATION_NONE)
    counts->n_truncated++;
  else if (G_UNLIKELY (depth >= self->max_depth))
    add_deep_samples (self, depth, &(DeepSample){ metric->index, stack }, 1);
}

void
ember_perf_quality_merge (EmberPerfQuality *self, const EmberPerfQuality *other)
{
  for (guint i = 0; i < other->metric_counts->len; i++)
    {
      const MetricCounts *other_counts = &g_array_index (other->metric_counts, MetricCounts, i);
      MetricCounts *counts = get_counts (self, i);

      counts->n_unknown += other_counts->n_unknown;
      counts->n_chainless += other_counts->n_chainless;
      counts->n_truncated += other_counts->n_truncated;
      counts->has_short_stack_copies |= other_counts->has_short_stack_copies;
    }
  add_deep_samples (self, other->max_depth, other->max_depth_samples->data, other->max_depth_samples->len);
  self->n_chains += other->n_chains;
  self->n_lost = ember_add_saturating (self->n_lost, other->n_lost);
  self->n_lost_chunks = ember_add_saturating (self->n_lost_chunks, other->n_lost_chunks);
}

static bool
is_thread_entry (const EmberSymbols *symbols, EmberFrameId root)
{
  static const char *const entry_names[] = { "_start",        "__libc_start_main", "__libc_start_call_main",
                                             "start_thread",  "thread_start",      "clone",
                                             "clone3",        "__clone",           "__clone3",
                                             "ret_from_fork", "ret_from_fork_asm", "runtime.goexit.abi0",
                                             nullptr };

  return g_strv_contains (entry_names, ember_symbols_get_frame_function (symbols, root)->name);
}

/* The file does not record the depth limit. It is inferred from a `max_depth` that is a round number, in chains whose
 * root is not a thread entry point. */
static void
mark_truncated_stacks (const EmberPerfQuality *self, EmberBuilder *builder, guint64 *n_truncated)
{
  const EmberProfile *profile = ember_builder_get_profile (builder);
  g_autoptr (EmberWriter) writer = ember_writer_new (builder);

  if (self->max_depth % 64 != 0 && self->max_depth % 64 != 63 && self->max_depth % 100 != 0)
    return;
  for (guint i = 0; i < self->max_depth_samples->len; i++)
    {
      const DeepSample *sample = &g_array_index (self->max_depth_samples, DeepSample, i);
      const EmberStackSegment segment = *ember_stacks_get (profile->stacks, sample->stack);

      if (is_thread_entry (profile->symbols, segment.frames[0]))
        continue;
      n_truncated[sample->metric]++;
      if (segment.frames[0] != EMBER_FRAME_TRUNCATED)
        {
          EmberFrameId *frames = ember_writer_define_stack (writer, sample->stack, segment.length + 1);

          frames[0] = EMBER_FRAME_TRUNCATED;
          memcpy (frames + 1, segment.frames, segment.length * sizeof *frames);
        }
    }
}

static void
add_metric_notices (EmberBuilder *builder, const EmberMetric *metric, const MetricCounts *counts)
{
  const guint64 total = metric->total.count;

  if (counts->n_unknown > total / 10)
    ember_builder_add_notice (builder, "unknown-symbols", metric, _ ("Unknown symbols"),
                              _ ("%s: %s of the samples are in code without a name. Install debug symbols, and give a "
                                 "JVM -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit."),
                              metric->spec.label, ember_format_share (counts->n_unknown, total).text);
  if (counts->n_chainless > total / 2)
    ember_builder_add_notice (builder, "no-stacks", metric, _ ("No call stacks"),
                              _ ("%s: %s of the samples have no call chain, so their callers are unknown. Record with "
                                 "-g, and if you print with -F, include +ip,+sym,+dso."),
                              metric->spec.label, ember_format_share (counts->n_chainless, total).text);
}

void
ember_perf_quality_report (const EmberPerfQuality *self, EmberBuilder *builder)
{
  const GPtrArray *metrics = ember_builder_get_profile (builder)->metrics;
  g_autofree guint64 *n_truncated = ember_new_large (guint64, metrics->len);

  mark_truncated_stacks (self, builder, n_truncated);
  for (guint i = 0; i < self->metric_counts->len; i++)
    {
      const MetricCounts *counts = &g_array_index (self->metric_counts, MetricCounts, i);
      const char *remedy = counts->has_short_stack_copies
                               ? _ ("Record more of each stack, with up to --call-graph dwarf,65528.")
                               : _ ("Raise the sysctl kernel.perf_event_max_stack, and print text with --max-stack.");

      ember_builder_add_truncation_notice (builder, g_ptr_array_index (metrics, i),
                                           n_truncated[i] + counts->n_truncated, remedy);
      add_metric_notices (builder, g_ptr_array_index (metrics, i), counts);
    }
  if (self->n_lost > 0)
    ember_builder_add_notice (builder, "lost-samples", nullptr, _ ("Samples lost"),
                              _ ("perf could not keep up and lost %s events. Record with a larger -m or a lower -F."),
                              ember_format_count (self->n_lost).text);
  else if (self->n_lost_chunks > 0)
    ember_builder_add_notice (
        builder, "lost-samples", nullptr, _ ("Samples lost"),
        _ ("perf could not keep up and lost %s chunks of events. Record with a larger -m or a lower -F."),
        ember_format_count (self->n_lost_chunks).text);
}
