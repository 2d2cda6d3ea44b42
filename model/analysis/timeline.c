#include "model/analysis/timeline.h"

static int
compare_threads (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const EmberThreadCost *first = a, *second = b;

  if (first->cost.weight != second->cost.weight)
    return EMBER_COMPARE (second->cost.weight, first->cost.weight);
  return EMBER_COMPARE (ember_symbols_get_thread (symbols, first->thread)->key,
                        ember_symbols_get_thread (symbols, second->thread)->key);
}

static gpointer
threads_new (EmberSlice *slice)
{
  const guint32 n_threads = ember_symbols_count_threads (slice->symbols);
  g_autofree EmberCost *costs = ember_new_large (EmberCost, n_threads);
  GArray *threads = g_array_new (false, false, sizeof (EmberThreadCost));
  EmberSampleIter iter = { .slice = slice };

  while (ember_sample_iter_next (&iter))
    ember_cost_add (&costs[iter.sample.thread], iter.sample.cost);
  for (EmberThreadId thread = 0; thread < n_threads; thread++)
    if (!ember_cost_is_zero (costs[thread]))
      g_array_append_vals (threads, &(EmberThreadCost){ thread, costs[thread] }, 1);
  g_array_sort_with_data (threads, compare_threads, (gpointer) slice->symbols);
  return threads;
}

const GArray *
ember_slice_get_threads (EmberSlice *slice)
{
  return ember_slice_memoize (slice, EMBER_MEMO_THREADS, threads_new, (GDestroyNotify) g_array_unref);
}
