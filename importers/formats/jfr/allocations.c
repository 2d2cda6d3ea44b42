#include "importers/formats/jfr/allocations.h"

#include "importers/formats/jfr/constants.h"

/* Bounds the number of deferred samples of virtual threads in a chunk. */
static constexpr guint MAX_CARRIERS = 1024;
/* A virtual thread's sample counts as a carrier's first if it is this many times heavier than ordinary ones. */
static constexpr guint OUTLIER_FACTOR = 4;

typedef struct
{
  EmberJfrDeferredSample first; /* its key is the thread's id; its count is 0 until there is a sample */
  guint64 max_weight;           /* of the later samples */
  bool is_carrier;
} ThreadAllocations;

struct EmberJfrAllocations
{
  GArray *threads; /* Thread */
  EmberMap index_of_thread;
  GArray *virtual_samples; /* EmberJfrDeferredSample: the heaviest, by descending weight */
  guint n_carriers;        /* 0 until there is a sample of a virtual thread */

  /* As in EmberJfrPrescan. */
  GArray *started_threads;
  GArray *baselines;
  EmberMap index_of_baseline; /* empty until find_baseline() is called */
};

EmberJfrAllocations *
ember_jfr_allocations_new (const EmberJfrPrescan *prescan)
{
  EmberJfrAllocations *self = g_new (EmberJfrAllocations, 1);

  *self = (EmberJfrAllocations){ .threads = g_array_new (false, false, sizeof (ThreadAllocations)),
                                 .virtual_samples = g_array_new (false, false, sizeof (EmberJfrDeferredSample)),
                                 .started_threads = g_array_ref (prescan->started_threads),
                                 .baselines = g_array_ref (prescan->allocation_baselines) };
  return self;
}

void
ember_jfr_allocations_free (EmberJfrAllocations *self)
{
  g_array_unref (self->threads);
  ember_map_clear (&self->index_of_thread);
  g_array_unref (self->virtual_samples);
  g_array_unref (self->started_threads);
  g_array_unref (self->baselines);
  ember_map_clear (&self->index_of_baseline);
  g_free (self);
}

static ThreadAllocations *
ensure_thread (EmberJfrAllocations *self, guint64 id)
{
  const guint32 index = ember_map_add (&self->index_of_thread, id, self->threads->len);

  if (index == self->threads->len)
    g_array_append_vals (self->threads, &(ThreadAllocations){ .first.key = id }, 1);
  return &g_array_index (self->threads, ThreadAllocations, index);
}

static void
add_platform_sample (EmberJfrAllocations *self,
                     EmberWriter *writer,
                     EmberMetric *metric,
                     EmberJfrDeferredSample deferred)
{
  ThreadAllocations *thread = ensure_thread (self, deferred.key);

  if (thread->first.sample.cost.count == 0 || deferred.sample.time < thread->first.sample.time)
    {
      const EmberJfrDeferredSample earliest = deferred;

      deferred = thread->first;
      thread->first = earliest;
    }
  if (deferred.sample.cost.count > 0)
    {
      thread->max_weight = MAX (thread->max_weight, deferred.sample.cost.weight);
      ember_jfr_write_sample (writer, metric, &deferred.sample, deferred.is_stored);
    }
}

/* The thread pool of a chunk lists all platform threads, also those without events. */
static void
find_carriers (EmberJfrAllocations *self, const EmberJfrChunk *chunk)
{
  EmberJfrType *type = ember_jfr_schema_find (chunk->schema, "java.lang.Thread");
  const int virtual_field = type != nullptr ? ember_jfr_type_find_field (type, "virtual") : -1;

  for (guint32 i = 0; virtual_field >= 0 && i < type->row_of_key.size; i++)
    {
      const EmberJfrRow row = { type,
                                &g_array_index (type->rows, EmberJfrValue, (gsize) i * ember_jfr_type_get_width (type)),
                                i };

      if (ember_jfr_get_thread_kind (chunk->schema, row) == EMBER_THREAD_KIND_CARRIER)
        {
          ensure_thread (self, ember_jfr_row_get (row, "javaThreadId").value.number)->is_carrier = true;
          self->n_carriers++;
        }
    }
  self->n_carriers = CLAMP (self->n_carriers, 1, MAX_CARRIERS);
}

/* Keeps one sample for each carrier, and one more, which is then the heaviest that is certainly ordinary. */
static void
add_virtual_sample (EmberJfrAllocations *self,
                    EmberWriter *writer,
                    EmberMetric *metric,
                    EmberJfrDeferredSample deferred)
{
  GArray *samples = self->virtual_samples;
  guint index = samples->len;

  while (index > 0 &&
         g_array_index (samples, EmberJfrDeferredSample, index - 1).sample.cost.weight < deferred.sample.cost.weight)
    index--;
  g_array_insert_val (samples, index, deferred);
  if (samples->len > self->n_carriers + 1)
    {
      deferred = g_array_index (samples, EmberJfrDeferredSample, samples->len - 1);
      g_array_set_size (samples, samples->len - 1);
      ember_jfr_write_sample (writer, metric, &deferred.sample, deferred.is_stored);
    }
}

void
ember_jfr_allocations_add (EmberJfrAllocations *self,
                           const EmberJfrChunk *chunk,
                           EmberWriter *writer,
                           EmberMetric *metric,
                           EmberJfrDeferredSample deferred,
                           bool is_virtual)
{
  if (is_virtual && self->n_carriers == 0)
    find_carriers (self, chunk);
  if (is_virtual)
    add_virtual_sample (self, writer, metric, deferred);
  else
    add_platform_sample (self, writer, metric, deferred);
}

static EmberJfrAllocationBaseline *
find_baseline (EmberJfrAllocations *self, guint64 thread_id)
{
  for (guint32 i = (guint32) self->index_of_baseline.size; i < self->baselines->len; i++)
    ember_map_add (&self->index_of_baseline, g_array_index (self->baselines, EmberJfrAllocationBaseline, i).thread_id,
                   i);
  const guint32 index = ember_map_lookup (&self->index_of_baseline, thread_id);
  return index != EMBER_NONE ? &g_array_index (self->baselines, EmberJfrAllocationBaseline, index) : nullptr;
}

void
ember_jfr_allocations_merge (EmberJfrAllocations *self,
                             EmberJfrAllocations *next,
                             EmberWriter *writer,
                             EmberMetric *metric)
{
  g_return_if_fail (self != next);

  for (guint i = 0; i < next->threads->len; i++)
    {
      const ThreadAllocations *thread = &g_array_index (next->threads, ThreadAllocations, i);
      ThreadAllocations *merged = ensure_thread (self, thread->first.key);

      merged->max_weight = MAX (merged->max_weight, thread->max_weight);
      merged->is_carrier |= thread->is_carrier;
      if (thread->first.sample.cost.count > 0)
        add_platform_sample (self, writer, metric, thread->first);
    }
  for (guint i = 0; i < next->baselines->len; i++)
    {
      const EmberJfrAllocationBaseline *next_baseline = &g_array_index (next->baselines, EmberJfrAllocationBaseline, i);
      EmberJfrAllocationBaseline *baseline = find_baseline (self, next_baseline->thread_id);

      if (baseline != nullptr)
        ember_jfr_allocation_baseline_merge (baseline, next_baseline);
    }
  self->n_carriers = MAX (self->n_carriers, next->n_carriers);
  for (guint i = 0; i < next->virtual_samples->len; i++)
    add_virtual_sample (self, writer, metric, g_array_index (next->virtual_samples, EmberJfrDeferredSample, i));
  g_array_append_vals (self->started_threads, next->started_threads->data, next->started_threads->len);
}

/* The state of ember_jfr_allocations_write(). */
typedef struct
{
  guint64 mean_weight;
  GArray *carrier_baselines; /* EmberJfrAllocationBaseline: of the carriers whose first sample is a virtual thread's */
  guint n_old_carriers;      /* those that may predate the recording */
  gint64 baseline_time;      /* from which all of those have a baseline */
  guint64 removed_bytes;
} CorrectionState;

static void
limit_weight (CorrectionState *self, EmberSample *sample, guint64 max_weight)
{
  if (sample->cost.weight <= max_weight)
    return;
  self->removed_bytes = ember_add_saturating (self->removed_bytes, sample->cost.weight - max_weight);
  sample->cost.weight = max_weight;
}

/* A baseline also counts the used part of the thread's current TLAB, which a weight may not yet, hence the margin. */
static bool
can_include_baseline (const EmberSample *sample, const EmberJfrAllocationBaseline *baseline)
{
  if (sample->time <= baseline->last_time && sample->cost.weight > baseline->last_bytes)
    return false;
  return sample->cost.count > 0 && sample->time >= baseline->time &&
         sample->cost.weight >= baseline->bytes - baseline->bytes / 4;
}

static void
subtract_baseline (CorrectionState *self, EmberSample *sample, const EmberJfrAllocationBaseline *baseline)
{
  limit_weight (self, sample, sample->cost.weight - MIN (sample->cost.weight, baseline->bytes));
}

/* Without a usable `baseline`, the first sample is capped at the thread's heaviest other one, or at the mean. */
static void
correct_platform_thread (CorrectionState *self, ThreadAllocations *thread, const EmberJfrAllocationBaseline *baseline)
{
  const guint64 max_weight = MAX (thread->max_weight, self->mean_weight);

  if (baseline != nullptr && can_include_baseline (&thread->first.sample, baseline))
    {
      subtract_baseline (self, &thread->first.sample, baseline);
      return;
    }
  if (max_weight > 0)
    limit_weight (self, &thread->first.sample, max_weight);
  if (!thread->is_carrier)
    return;
  self->n_old_carriers++;
  self->baseline_time = MAX (self->baseline_time, baseline != nullptr ? baseline->time : G_MAXINT64);
  if (baseline != nullptr && self->carrier_baselines->len < MAX_CARRIERS)
    g_array_append_val (self->carrier_baselines, *baseline);
}

/* Subtracts from `sample` the unused carrier baseline that is closest to its weight. Returns false if none fits. */
static bool
subtract_carrier_baseline (CorrectionState *self, EmberSample *sample)
{
  GArray *baselines = self->carrier_baselines;
  guint64 min_distance = G_MAXUINT64;
  guint closest = 0;

  for (guint i = 0; i < baselines->len; i++)
    {
      const EmberJfrAllocationBaseline *baseline = &g_array_index (baselines, EmberJfrAllocationBaseline, i);
      const guint64 distance = MAX (sample->cost.weight, baseline->bytes) - MIN (sample->cost.weight, baseline->bytes);

      if (can_include_baseline (sample, baseline) && distance < min_distance)
        {
          min_distance = distance;
          closest = i;
        }
    }
  if (min_distance == G_MAXUINT64)
    return false;
  subtract_baseline (self, sample, &g_array_index (baselines, EmberJfrAllocationBaseline, closest));
  g_array_remove_index_fast (baselines, closest);
  return true;
}

/* Only as many samples as there are old carriers can be a first one. Where no baseline applies, an outlier among them
 * gets the mean weight. */
static void
correct_virtual_threads (CorrectionState *self, GArray *samples)
{
  guint64 ordinary_weight = self->mean_weight;

  if (self->n_old_carriers < samples->len)
    ordinary_weight =
        MAX (ordinary_weight, g_array_index (samples, EmberJfrDeferredSample, self->n_old_carriers).sample.cost.weight);
  for (guint i = 0; i < MIN (self->n_old_carriers, samples->len); i++)
    {
      EmberSample *sample = &g_array_index (samples, EmberJfrDeferredSample, i).sample;

      if (!subtract_carrier_baseline (self, sample) && sample->time < self->baseline_time && ordinary_weight > 0 &&
          sample->cost.weight / OUTLIER_FACTOR > ordinary_weight)
        limit_weight (self, sample, self->mean_weight > 0 ? self->mean_weight : ordinary_weight);
    }
}

guint64
ember_jfr_allocations_write (EmberJfrAllocations *self, EmberWriter *writer, EmberMetric *metric, guint64 mean_weight)
{
  g_autoptr (GArray) carrier_baselines = g_array_new (false, false, sizeof (EmberJfrAllocationBaseline));
  CorrectionState correction = { .baseline_time = G_MININT64,
                                 .mean_weight = mean_weight,
                                 .carrier_baselines = carrier_baselines };
  g_auto (EmberMap) started = {};
  gint64 first_baseline_time = G_MAXINT64;
  bool has_carriers = false;

  for (guint i = 0; i < self->started_threads->len; i++)
    ember_map_add (&started, g_array_index (self->started_threads, guint64, i), 0);
  for (guint i = 0; i < self->baselines->len; i++)
    first_baseline_time =
        MIN (first_baseline_time, g_array_index (self->baselines, EmberJfrAllocationBaseline, i).time);

  for (guint i = 0; i < self->threads->len; i++)
    {
      ThreadAllocations *thread = &g_array_index (self->threads, ThreadAllocations, i);
      const EmberJfrAllocationBaseline *baseline = find_baseline (self, thread->first.key);
      const bool has_sample = thread->first.sample.cost.count > 0;
      /* The baselines list all threads that were alive at their time, so a thread without one is newer. */
      const bool is_after_baselines =
          self->baselines->len > 0 && (!has_sample || thread->first.sample.time >= first_baseline_time);
      const bool is_started = ember_map_lookup (&started, thread->first.key) != EMBER_NONE;

      has_carriers |= thread->is_carrier;
      if (!is_started && (baseline != nullptr || !is_after_baselines))
        correct_platform_thread (&correction, thread, baseline);
      if (has_sample)
        ember_jfr_write_sample (writer, metric, &thread->first.sample, thread->first.is_stored);
    }

  if (!has_carriers)
    {
      correction.n_old_carriers = 1;
      correction.baseline_time = G_MAXINT64;
    }
  correct_virtual_threads (&correction, self->virtual_samples);
  for (guint i = 0; i < self->virtual_samples->len; i++)
    {
      const EmberJfrDeferredSample *deferred = &g_array_index (self->virtual_samples, EmberJfrDeferredSample, i);

      ember_jfr_write_sample (writer, metric, &deferred->sample, deferred->is_stored);
    }
  return correction.removed_bytes;
}
