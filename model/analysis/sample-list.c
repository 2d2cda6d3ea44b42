#include "model/analysis/sample-list.h"

static int
compare_sample_refs (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberSampleRef *) a)->key, ((const EmberSampleRef *) b)->key);
}

GArray *
ember_slice_list_samples (const EmberSlice *slice,
                          EmberThreadId thread,
                          EmberSampleOrder order,
                          GCancellable *cancellable)
{
  GArray *refs = g_array_new (false, false, sizeof (EmberSampleRef));
  EmberSampleIter iter = { .slice = slice };
  gint64 previous_key = EMBER_NO_TIME;
  bool is_sorted = true;

  while (ember_sample_iter_next (&iter))
    {
      const EmberSampleRef ref = { order == EMBER_SAMPLES_BY_TIME ? iter.sample.time
                                                                  : -(gint64) iter.sample.cost.weight,
                                   iter.batch, iter.index - 1 };

      if (thread != EMBER_NONE && iter.sample.thread != thread)
        continue;
      if (!ember_memory_poll_append (refs, cancellable))
        return g_array_set_size (refs, 0);
      g_array_append_val (refs, ref);
      is_sorted &= ref.key >= previous_key;
      previous_key = ref.key;
    }
  if (!is_sorted)
    g_array_sort (refs, compare_sample_refs);
  return refs;
}

EmberSample
ember_sample_ref_resolve (const EmberSampleRef *self, const EmberSlice *slice, guint32 *entry)
{
  EmberSample sample = ember_batch_get (&g_array_index (slice->batches, EmberBatch, self->batch), self->index);

  ember_slice_filter_sample (slice, &sample);
  *entry = slice->entry_of_stack[sample.stack];
  return sample;
}
