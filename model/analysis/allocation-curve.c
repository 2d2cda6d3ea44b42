/* A sample's weight is what its thread allocated since the previous sample. JFR's throttle emits samples in bursts, so
 * each weight is spread over that interval. */
#include "model/analysis/allocation-curve.h"

#include "model/base/error.h"
#include "model/base/memory-limit.h"

/* The interval of a thread's first sample: one window of JFR's throttle. */
static constexpr gint64 FIRST_INTERVAL = 200000000;
/* Shorter intervals would make the sum of the rates imprecise. */
static constexpr gint64 MIN_INTERVAL = 1000;

typedef struct
{
  EmberPoint point;
  EmberThreadId thread;
} Allocation;

int
ember_compare_point_times (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberPoint *) a)->time, ((const EmberPoint *) b)->time);
}

static int
compare_allocations (gconstpointer a, gconstpointer b)
{
  const Allocation *first = a, *second = b;

  return first->thread != second->thread ? EMBER_COMPARE (first->thread, second->thread)
                                         : ember_compare_point_times (&first->point, &second->point);
}

static const EmberMetric *
find_allocation_metric (const EmberProfile *profile)
{
  static const char *const ids[] = { "alloc", "alloc-sampled", "alloc-datadog" };
  const EmberMetric *metric = nullptr;

  for (gsize i = 0; metric == nullptr && i < G_N_ELEMENTS (ids); i++)
    metric = ember_profile_find_metric (profile, ids[i]);
  return metric;
}

static bool
read_allocations (EmberProfile *profile, GArray *allocations, GCancellable *cancellable, GError **error)
{
  const EmberMetric *metric = find_allocation_metric (profile);

  if (metric == nullptr)
    return true;

  const GArray *batches = ember_profile_get_samples (profile, metric, cancellable, error);

  if (batches == nullptr)
    return false;
  for (guint i = 0; i < batches->len; i++)
    {
      const EmberBatch *batch = &g_array_index (batches, EmberBatch, i);

      for (guint32 index = 0; index < batch->length && ember_memory_poll_append (allocations, cancellable); index++)
        {
          const EmberSample sample = ember_batch_get (batch, index);
          const Allocation allocation = { { CLAMP (sample.time, profile->start, profile->end) - profile->start,
                                            ember_metric_get_amount (metric, sample.cost.weight) },
                                          sample.thread };

          g_array_append_val (allocations, allocation);
        }
    }
  return ember_cancellable_check (cancellable, error) &&
         ember_memory_check ((gsize) allocations->len * 4 * sizeof (EmberPoint), error);
}

/* Returns a new array of EmberPoint, by time, whose values are changes of the bytes per nanosecond. */
static GArray *
list_rate_changes (GArray *allocations)
{
  GArray *changes = g_array_new (false, false, sizeof (EmberPoint));

  g_array_sort (allocations, compare_allocations);
  for (guint i = 0; i < allocations->len; i++)
    {
      const Allocation *allocation = &g_array_index (allocations, Allocation, i);
      const gint64 end = allocation->point.time;
      const bool is_first = i == 0 || allocation[-1].thread != allocation->thread;
      const gint64 start =
          MIN (is_first ? MAX (end - FIRST_INTERVAL, 0) : allocation[-1].point.time, end - MIN_INTERVAL);
      const double rate = allocation->point.value / (double) (end - start);
      const EmberPoint pair[] = { { start, rate }, { end, -rate } };

      g_array_append_vals (changes, pair, G_N_ELEMENTS (pair));
    }
  g_array_sort (changes, ember_compare_point_times);
  return changes;
}

GArray *
ember_allocation_curve_new (EmberProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) allocations = g_array_new (false, false, sizeof (Allocation));
  double rate = 0;

  if (!read_allocations (profile, allocations, cancellable, error))
    return nullptr;

  GArray *points = list_rate_changes (allocations);

  for (guint i = 0; i < points->len; i++)
    {
      EmberPoint *point = &g_array_index (points, EmberPoint, i);
      const double change = point->value;

      point->value = i > 0 ? point[-1].value + rate * (double) (point->time - point[-1].time) : 0;
      rate += change;
    }
  return points;
}
