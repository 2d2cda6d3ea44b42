#include "importers/formats/jfr/chunk-result.h"

#include <glib/gi18n.h>

#include "importers/formats/jfr/notices.h"
#include "model/base/hash.h"

/* The maximum difference between the clock origins of two recordings of one JVM, in nanoseconds. */
static constexpr gint64 CLOCK_ORIGIN_TOLERANCE = 100000000;

EmberJfrChunkResult *
ember_jfr_chunk_result_new (void)
{
  EmberJfrChunkResult *self = g_new0 (EmberJfrChunkResult, 1);

  self->counts = g_array_new (false, true, sizeof (EmberJfrMetricCounts));
  self->mallocs = g_array_new (false, false, sizeof (EmberJfrDeferredSample));
  self->nested_calls = g_array_new (false, false, sizeof (EmberJfrDeferredSample));
  for (guint kind = 0; kind < EMBER_JFR_N_SNAPSHOTS; kind++)
    self->snapshots[kind] = g_array_new (false, false, sizeof (EmberJfrDeferredSample));
  self->throttles = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_jfr_throttle_free);
  self->metadata = g_array_new (false, false, sizeof (EmberMetadataEntry));
  self->stats.min_period = self->stats.min_throwables = G_MAXUINT64;
  return self;
}

void
ember_jfr_chunk_result_free (EmberJfrChunkResult *self)
{
  g_array_unref (self->counts);
  g_clear_pointer (&self->allocations, ember_jfr_allocations_free);
  g_array_unref (self->mallocs);
  g_array_unref (self->nested_calls);
  for (guint kind = 0; kind < EMBER_JFR_N_SNAPSHOTS; kind++)
    g_array_unref (self->snapshots[kind]);
  g_ptr_array_unref (self->throttles);
  g_array_unref (self->metadata);
  g_free (self);
}

void
ember_jfr_chunk_result_set_prescan (EmberJfrChunkResult *self,
                                    const EmberJfrChunk *chunk,
                                    const EmberJfrPrescan *prescan)
{
  g_return_if_fail (self->allocations == nullptr);

  self->pid = chunk->pid;
  self->start_time = chunk->header.start_time;
  self->end_time = chunk->header.start_time + chunk->header.duration;
  self->clock_origin = ember_jfr_chunk_get_time (chunk, 0);
  self->allocations = ember_jfr_allocations_new (prescan);
  self->stats = prescan->stats;
  for (guint i = 0; i < prescan->metadata->len; i++)
    {
      EmberMetadataEntry entry = g_array_index (prescan->metadata, EmberMetadataEntry, i);

      entry.value = ember_symbols_add_string (chunk->symbols, ember_str (entry.value));
      g_array_append_val (self->metadata, entry);
    }
}

EmberJfrMetricCounts *
ember_jfr_chunk_result_get_counts (EmberJfrChunkResult *self, const EmberMetric *metric)
{
  if (metric->index >= self->counts->len)
    g_array_set_size (self->counts, metric->index + 1);
  return &g_array_index (self->counts, EmberJfrMetricCounts, metric->index);
}

static void
merge_result (EmberJfrChunkResult *self, const EmberJfrChunkResult *chunk, EmberBuilder *builder)
{
  const GPtrArray *metrics = ember_builder_get_profile (builder)->metrics;

  for (guint i = 0; i < chunk->counts->len; i++)
    {
      const EmberJfrMetricCounts *counts = &g_array_index (chunk->counts, EmberJfrMetricCounts, i);
      EmberJfrMetricCounts *sum = ember_jfr_chunk_result_get_counts (self, g_ptr_array_index (metrics, i));

      sum->n_truncated += counts->n_truncated;
      sum->n_stackless += counts->n_stackless;
      sum->n_instant += counts->n_instant;
      sum->has_two_units |= counts->has_two_units;
      sum->n_biased += counts->n_biased;
      sum->threshold = MAX (sum->threshold, counts->threshold);
      sum->interval = MAX (sum->interval, counts->interval);
    }
  for (guint i = 0; i < chunk->metadata->len; i++)
    {
      const EmberMetadataEntry *entry = &g_array_index (chunk->metadata, EmberMetadataEntry, i);

      ember_builder_add_metadata (builder, entry->id, entry->label, ember_str (entry->value));
    }
  g_array_append_vals (self->mallocs, chunk->mallocs->data, chunk->mallocs->len);
  g_array_append_vals (self->nested_calls, chunk->nested_calls->data, chunk->nested_calls->len);
  self->stats.sampling_on |= chunk->stats.sampling_on;
  self->stats.sampling_off |= chunk->stats.sampling_off;
  self->stats.has_settings |= chunk->stats.has_settings;
  self->stats.min_period = MIN (self->stats.min_period, chunk->stats.min_period);
  self->stats.max_period = MAX (self->stats.max_period, chunk->stats.max_period);
  self->stats.lost_samples = ember_add_saturating (self->stats.lost_samples, chunk->stats.lost_samples);
  self->stats.lost_bytes = ember_add_saturating (self->stats.lost_bytes, chunk->stats.lost_bytes);
}

static int
compare_by_process_and_time (gconstpointer a, gconstpointer b)
{
  const EmberJfrChunkResult *first = *(EmberJfrChunkResult *const *) a, *second = *(EmberJfrChunkResult *const *) b;

  if (first->pid != second->pid)
    return EMBER_COMPARE (first->pid, second->pid);
  return EMBER_COMPARE (first->start_time, second->start_time);
}

/* A file may join several recordings. Within one, the JDK starts each chunk exactly where the previous one ends.
 * Sets `recording` in each of `chunks`, which are sorted by process and time. */
static void
find_recordings (const GPtrArray *chunks)
{
  g_auto (EmberMap) recording_of_end = {};

  for (guint i = 0; i < chunks->len; i++)
    {
      EmberJfrChunkResult *chunk = g_ptr_array_index (chunks, i);

      chunk->recording =
          ember_map_lookup (&recording_of_end, ember_hash_pair ((guint64) chunk->pid, (guint64) chunk->start_time));
      if (chunk->recording == EMBER_NONE)
        chunk->recording = i;
      ember_map_add (&recording_of_end, ember_hash_pair ((guint64) chunk->pid, (guint64) chunk->end_time),
                     chunk->recording);
    }
}

static void
write_allocations (const GPtrArray *chunks, EmberBuilder *builder, EmberWriter *writer)
{
  EmberMetric *metric = ember_jfr_add_metric (builder, EMBER_JFR_ALLOC_SAMPLED, "", nullptr);
  guint64 mean_weight, removed_bytes = 0;

  for (guint i = 0; i < chunks->len; i++)
    {
      const EmberJfrChunkResult *chunk = g_ptr_array_index (chunks, i);
      const EmberJfrChunkResult *first = g_ptr_array_index (chunks, chunk->recording);

      if (chunk != first)
        ember_jfr_allocations_merge (first->allocations, chunk->allocations, writer, metric);
    }
  /* This flushes the writer, which updates the metric's total. */
  ember_writer_seek (writer, G_MAXUINT64);
  mean_weight = metric->total.weight / MAX (metric->total.count, 1);
  for (guint i = 0; i < chunks->len; i++)
    {
      const EmberJfrChunkResult *chunk = g_ptr_array_index (chunks, i);

      if (chunk->recording == i)
        removed_bytes = ember_add_saturating (
            removed_bytes, ember_jfr_allocations_write (chunk->allocations, writer, metric, mean_weight));
    }
  if (removed_bytes > 0)
    ember_builder_add_notice (builder, "capped-samples", metric, _ ("First samples capped"),
                              _ ("%s: a thread’s first sample also holds what it allocated before the recording, so %s "
                                 "were taken off such samples. Record from the JVM’s start to avoid this."),
                              metric->spec.label, ember_format_amount ((double) removed_bytes, EMBER_UNIT_BYTES).text);
}

/* Datadog's chunks are not contiguous, and their clock is calibrated anew each time. */
static bool
is_same_jvm (const EmberJfrChunkResult *first, const EmberJfrChunkResult *second, EmberJfrSnapshotKind kind)
{
  return first->pid == second->pid && (kind == EMBER_JFR_SNAPSHOT_LIVE_DATADOG ||
                                       ABS (first->clock_origin - second->clock_origin) < CLOCK_ORIGIN_TOLERANCE);
}

static void
write_snapshot (EmberJfrChunkResult *self, const GArray *snapshot, EmberBuilder *builder, EmberWriter *writer)
{
  const GPtrArray *metrics = ember_builder_get_profile (builder)->metrics;

  for (guint i = 0; i < snapshot->len; i++)
    {
      const EmberJfrDeferredSample *deferred = &g_array_index (snapshot, EmberJfrDeferredSample, i);
      EmberMetric *metric = g_ptr_array_index (metrics, deferred->metric_index);
      EmberJfrMetricCounts *counts = ember_jfr_chunk_result_get_counts (self, metric);

      counts->n_truncated += deferred->is_truncated;
      counts->n_stackless += deferred->is_stackless;
      ember_jfr_write_sample (writer, metric, &deferred->sample, deferred->is_stored);
    }
}

static void
write_last_snapshots (EmberJfrChunkResult *self,
                      const GPtrArray *chunks,
                      EmberJfrSnapshotKind kind,
                      EmberBuilder *builder,
                      EmberWriter *writer)
{
  g_autofree bool *has_snapshot = g_new0 (bool, chunks->len); /* by recording */
  const EmberJfrChunkResult *later_chunk = nullptr;

  for (guint i = chunks->len; i-- > 0;)
    {
      const EmberJfrChunkResult *chunk = g_ptr_array_index (chunks, i);

      g_assert (chunk->recording <= i);
      if (chunk->snapshots[kind]->len == 0)
        continue;
      if (!has_snapshot[chunk->recording] && (later_chunk == nullptr || !is_same_jvm (chunk, later_chunk, kind)))
        write_snapshot (self, chunk->snapshots[kind], builder, writer);
      has_snapshot[chunk->recording] = true;
      later_chunk = chunk;
    }
}

/* A window of a throttle can span two chunks, so each event type is checked over its whole recording. */
static void
check_throttles (EmberJfrChunkResult *self, const GPtrArray *chunks)
{
  g_autoptr (GPtrArray) merged = g_ptr_array_new ();
  g_auto (EmberMap) index_of_throttle = {};

  for (guint i = 0; i < chunks->len; i++)
    {
      const EmberJfrChunkResult *chunk = g_ptr_array_index (chunks, i);

      for (guint j = 0; j < chunk->throttles->len; j++)
        {
          EmberJfrThrottle *throttle = g_ptr_array_index (chunk->throttles, j);
          const guint64 key = ember_hash_pair (ember_hash (ember_str (throttle->event)), chunk->recording);
          const guint32 index = ember_map_add (&index_of_throttle, key, merged->len);

          if (index == merged->len)
            g_ptr_array_add (merged, throttle);
          else
            ember_jfr_throttle_merge (g_ptr_array_index (merged, index), throttle);
        }
    }
  for (guint i = 0; i < merged->len; i++)
    {
      EmberJfrThrottle *throttle = g_ptr_array_index (merged, i);

      ember_jfr_throttle_check_quota (throttle);
      for (gsize j = 0; throttle->reached_rate != nullptr && j < G_N_ELEMENTS (throttle->metrics); j++)
        if (throttle->metrics[j] != nullptr)
          ember_jfr_chunk_result_get_counts (self, throttle->metrics[j])->reached_throttle = throttle;
    }
}

/* The counter of jdk.ExceptionStatistics starts with the JVM, so only its increase within a recording counts. */
static guint64
count_throwables (const GPtrArray *chunks)
{
  guint64 count = 0;

  for (guint i = chunks->len; i-- > 0;)
    {
      const EmberJfrChunkResult *chunk = g_ptr_array_index (chunks, i);
      EmberJfrChunkResult *first = g_ptr_array_index (chunks, chunk->recording);

      first->stats.min_throwables = MIN (first->stats.min_throwables, chunk->stats.min_throwables);
      first->stats.max_throwables = MAX (first->stats.max_throwables, chunk->stats.max_throwables);
      if (chunk == first && first->stats.min_throwables < first->stats.max_throwables)
        count = ember_add_saturating (count, first->stats.max_throwables - first->stats.min_throwables);
    }
  return count;
}

void
ember_jfr_finalize_results (const GPtrArray *chunks, EmberBuilder *builder, GCancellable *cancellable)
{
  g_autoptr (EmberJfrChunkResult) totals = ember_jfr_chunk_result_new ();
  g_autoptr (EmberWriter) writer = ember_writer_new (builder);
  g_autoptr (GPtrArray) sorted_chunks = g_ptr_array_new ();

  for (guint i = 0; i < chunks->len; i++)
    {
      EmberJfrChunkResult *chunk = g_ptr_array_index (chunks, i);
      const gsize n_deferred =
          (gsize) totals->mallocs->len + chunk->mallocs->len + totals->nested_calls->len + chunk->nested_calls->len;

      /* The merged arrays can double in size, and are sorted afterwards. */
      if (!ember_memory_poll (n_deferred * 2 * sizeof (EmberJfrDeferredSample), cancellable))
        return;
      merge_result (totals, chunk, builder);
      if (chunk->allocations != nullptr)
        g_ptr_array_add (sorted_chunks, chunk);
    }
  g_ptr_array_sort (sorted_chunks, compare_by_process_and_time);
  find_recordings (sorted_chunks);
  check_throttles (totals, sorted_chunks);
  totals->n_throwables = count_throwables (sorted_chunks);

  ember_writer_seek (writer, G_MAXUINT64);
  write_allocations (sorted_chunks, builder, writer);
  for (EmberJfrSnapshotKind kind = 0; kind < EMBER_JFR_N_SNAPSHOTS; kind++)
    write_last_snapshots (totals, sorted_chunks, kind, builder, writer);
  ember_jfr_write_leaks (totals->mallocs, builder, writer);
  ember_jfr_write_nested_calls (totals->nested_calls, builder, writer);
  ember_writer_seek (writer, G_MAXUINT64);
  ember_jfr_review_metrics (totals, builder);
  ember_jfr_finalize_metric_ids (builder);
}
