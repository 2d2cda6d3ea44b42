#include "model/query/interval-set.h"

typedef struct
{
  EmberThreadId thread; /* EMBER_NONE for any */
  gint64 start;
  gint64 end;
} ThreadRange;

struct EmberIntervalSet
{
  GArray *ranges; /* by thread and start. Those of one thread are disjoint */
  EmberIntervalSet *next;
};

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  const ThreadRange *first = a, *second = b;

  if (first->thread != second->thread)
    return EMBER_COMPARE (first->thread, second->thread);
  return EMBER_COMPARE (first->start, second->start);
}

static void
merge_overlaps (GArray *ranges)
{
  guint n_merged = 0;

  for (guint i = 0; i < ranges->len; i++)
    {
      const ThreadRange range = g_array_index (ranges, ThreadRange, i);
      ThreadRange *last = n_merged > 0 ? &g_array_index (ranges, ThreadRange, n_merged - 1) : nullptr;

      if (last != nullptr && last->thread == range.thread && range.start <= last->end)
        last->end = MAX (last->end, range.end);
      else
        g_array_index (ranges, ThreadRange, n_merged++) = range;
    }
  g_array_set_size (ranges, n_merged);
}

EmberIntervalSet *
ember_interval_set_new (const EmberProfile *profile, const GArray *intervals, EmberIntervalSet *next)
{
  const gint64 origin = MAX (profile->start, 0);
  EmberIntervalSet *self = g_new (EmberIntervalSet, 1);
  g_auto (EmberMap) thread_of_key = {};

  *self = (EmberIntervalSet){ g_array_new (false, false, sizeof (ThreadRange)), next };
  for (EmberThreadId thread = 0; thread < ember_symbols_count_threads (profile->symbols); thread++)
    ember_map_add (&thread_of_key, ember_symbols_get_thread (profile->symbols, thread)->key, thread);
  for (guint i = 0; i < intervals->len; i++)
    {
      const EmberInterval *interval = &g_array_index (intervals, EmberInterval, i);
      const bool is_for_any_thread = interval->thread_key == EMBER_ANY_THREAD;
      ThreadRange range = { EMBER_NONE, origin + MIN (interval->start, G_MAXINT64 - origin),
                            origin + MIN (interval->end, G_MAXINT64 - origin) };

      if (!is_for_any_thread)
        range.thread = ember_map_lookup (&thread_of_key, interval->thread_key);
      if (range.start < range.end && (is_for_any_thread || range.thread != EMBER_NONE))
        g_array_append_val (self->ranges, range);
    }
  g_array_sort (self->ranges, compare_ranges);
  merge_overlaps (self->ranges);
  return self;
}

void
ember_interval_set_free (EmberIntervalSet *self)
{
  while (self != nullptr)
    {
      g_autofree EmberIntervalSet *set = self;

      g_array_unref (set->ranges);
      self = set->next;
    }
}

/* Returns the first range of `thread` that ends after `time`, or an empty range at G_MAXINT64. */
static ThreadRange
find_next_range (const EmberIntervalSet *self, EmberThreadId thread, gint64 time)
{
  guint low = 0, high = self->ranges->len;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;
      const ThreadRange *range = &g_array_index (self->ranges, ThreadRange, middle);

      if (range->thread < thread || (range->thread == thread && range->end <= time))
        low = middle + 1;
      else
        high = middle;
    }
  if (low < self->ranges->len && g_array_index (self->ranges, ThreadRange, low).thread == thread)
    return g_array_index (self->ranges, ThreadRange, low);
  return (ThreadRange){ thread, G_MAXINT64, G_MAXINT64 };
}

EmberCost
/* NOLINTNEXTLINE(misc-no-recursion): the depth is the number of interval steps in the query. */
ember_interval_set_clip (const EmberIntervalSet *self, const EmberSample *sample, gint64 from, gint64 to)
{
  EmberCost cost = {};

  if (self == nullptr || sample->time == EMBER_NO_TIME)
    return ember_sample_clip (sample, from, to);

  from = MAX (from, sample->time);
  to = MIN (to, sample->time + MAX (sample->duration, 1));
  while (from < to)
    {
      const ThreadRange thread_range = find_next_range (self, sample->thread, from);
      const ThreadRange shared_range = find_next_range (self, EMBER_NONE, from);
      const ThreadRange range = thread_range.start < shared_range.start ? thread_range : shared_range;

      if (range.start < to)
        ember_cost_add (&cost,
                        ember_interval_set_clip (self->next, sample, MAX (from, range.start), MIN (to, range.end)));
      from = range.end;
    }
  /* An event counts once, however many intervals it touches. */
  cost.count = MIN (cost.count, sample->cost.count);
  return cost;
}
