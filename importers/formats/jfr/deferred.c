#include "importers/formats/jfr/deferred.h"

#include "importers/formats/jfr/catalog.h"

static int
compare_by_address (gconstpointer a, gconstpointer b)
{
  const EmberJfrDeferredSample *first = a, *second = b;

  if (first->key != second->key)
    return EMBER_COMPARE (first->key, second->key);
  return EMBER_COMPARE (first->sample.time, second->sample.time);
}

/* An allocation was not freed if it is the last event at its address. */
void
ember_jfr_write_leaks (GArray *mallocs, EmberBuilder *builder, EmberWriter *writer)
{
  EmberMetric *metric = ember_jfr_add_metric (builder, EMBER_JFR_NATIVE_LEAK, "", nullptr);
  bool any_freed = false;

  g_array_sort (mallocs, compare_by_address);
  for (guint i = 0; i < mallocs->len; i++)
    any_freed |= g_array_index (mallocs, EmberJfrDeferredSample, i).sample.cost.count == 0;
  /* With `nofree`, everything would look leaked. */
  for (guint i = 0; any_freed && i < mallocs->len; i++)
    {
      const EmberJfrDeferredSample *deferred = &g_array_index (mallocs, EmberJfrDeferredSample, i);

      if (deferred->sample.cost.count > 0 && (i + 1 == mallocs->len || deferred[1].key != deferred->key))
        ember_jfr_write_sample (writer, metric, &deferred->sample, deferred->is_stored);
    }
}

static int
compare_call_owners (const EmberJfrDeferredSample *first, const EmberJfrDeferredSample *second)
{
  if (first->metric_index != second->metric_index)
    return EMBER_COMPARE (first->metric_index, second->metric_index);
  return EMBER_COMPARE (first->sample.thread, second->sample.thread);
}

static int
compare_calls (gconstpointer a, gconstpointer b)
{
  const EmberJfrDeferredSample *first = a, *second = b;
  const int owner_order = compare_call_owners (first, second);

  if (owner_order != 0)
    return owner_order;
  if (first->sample.time != second->sample.time)
    return EMBER_COMPARE (first->sample.time, second->sample.time);
  return EMBER_COMPARE (second->sample.duration, first->sample.duration);
}

/* A call's duration includes the calls inside it, whose stacks already contain the outer method. */
void
ember_jfr_write_nested_calls (GArray *calls, EmberBuilder *builder, EmberWriter *writer)
{
  const GPtrArray *metrics = ember_builder_get_profile (builder)->metrics;
  g_autoptr (GPtrArray) open_calls = g_ptr_array_new ();

  g_array_sort (calls, compare_calls);
  for (guint i = 0; i < calls->len; i++)
    {
      EmberJfrDeferredSample *call = &g_array_index (calls, EmberJfrDeferredSample, i);
      /* Rounding can move either end of a call outside its caller. */
      const gint64 midpoint = call->sample.time + call->sample.duration / 2;

      for (; open_calls->len > 0; g_ptr_array_set_size (open_calls, (int) open_calls->len - 1))
        {
          EmberJfrDeferredSample *outer = g_ptr_array_index (open_calls, open_calls->len - 1);

          if (compare_call_owners (outer, call) == 0 && midpoint < outer->sample.time + outer->sample.duration)
            {
              outer->sample.cost.weight -= MIN (outer->sample.cost.weight, (guint64) call->sample.duration);
              break;
            }
        }
      g_ptr_array_add (open_calls, call);
    }
  for (guint i = 0; i < calls->len; i++)
    {
      const EmberJfrDeferredSample *deferred = &g_array_index (calls, EmberJfrDeferredSample, i);

      ember_jfr_write_sample (writer, g_ptr_array_index (metrics, deferred->metric_index), &deferred->sample,
                              deferred->is_stored);
    }
}
