#include "model/events/coverage.h"

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  const EmberCoveredRange *first = a, *second = b;

  if (first->thread != second->thread)
    return EMBER_COMPARE (first->thread, second->thread);
  return EMBER_COMPARE (first->start, second->start);
}

/* Sums may wrap around, since only their differences are used. */
static guint64
get_weight_until (const EmberCoveredRange *range, gint64 time)
{
  return range->weight_before + range->weight + (guint64) (MIN (time, range->end) - range->start);
}

void
ember_coverage_finish (GArray *ranges)
{
  guint n_merged = 0;

  g_array_sort (ranges, compare_ranges);
  for (guint i = 0; i < ranges->len; i++)
    {
      EmberCoveredRange range = g_array_index (ranges, EmberCoveredRange, i);
      EmberCoveredRange *last = n_merged > 0 ? &g_array_index (ranges, EmberCoveredRange, n_merged - 1) : nullptr;

      if (last != nullptr && last->thread == range.thread && range.start <= last->end)
        {
          last->end = MAX (last->end, range.end);
          last->weight += range.weight;
          continue;
        }
      range.weight_before = last != nullptr ? get_weight_until (last, G_MAXINT64) : 0;
      g_array_index (ranges, EmberCoveredRange, n_merged++) = range;
    }
  g_array_set_size (ranges, n_merged);
}

/* Returns the weight of all lower threads, plus that of `thread` before `time`. */
static guint64
sum_weights_before (const GArray *ranges, EmberThreadId thread, gint64 time)
{
  const EmberCoveredRange position = { .thread = thread, .start = time };
  guint low = 0, high = ranges->len;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;

      if (compare_ranges (&g_array_index (ranges, EmberCoveredRange, middle), &position) < 0)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0)
    return 0;

  const EmberCoveredRange *last = &g_array_index (ranges, EmberCoveredRange, low - 1);

  return get_weight_until (last, last->thread == thread ? time : G_MAXINT64);
}

guint64
ember_coverage_measure (const GArray *ranges, EmberThreadId thread, gint64 start, gint64 end)
{
  return sum_weights_before (ranges, thread, end) - sum_weights_before (ranges, thread, start);
}
