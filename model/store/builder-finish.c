/* Finalizes a profile: sorts its data so that it is independent of thread scheduling, and adds the notices and metadata
 * that are common to all formats. */
#include "model/store/builder-private.h"

#include <glib/gi18n.h>

#include "model/base/limits.h"

/* Below this many samples, a share of 10 % has a standard error of 3 points or more. */
static constexpr guint64 MIN_RELIABLE_SAMPLES = 100;

static int
compare_metrics (gconstpointer a, gconstpointer b)
{
  const EmberMetricSpec *first = &(*(EmberMetric *const *) a)->spec;
  const EmberMetricSpec *second = &(*(EmberMetric *const *) b)->spec;

  if (first->rank != second->rank)
    return EMBER_COMPARE (first->rank, second->rank);
  return strcmp (first->id, second->id);
}

static int
compare_batches (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberBatch *) a)->order, ((const EmberBatch *) b)->order);
}

static int
compare_markers (gconstpointer a, gconstpointer b)
{
  const EmberMarker *first = a, *second = b;

  if (first->time != second->time)
    return EMBER_COMPARE (first->time, second->time);
  return strcmp (first->label, second->label);
}

static int
compare_points (gconstpointer a, gconstpointer b)
{
  const EmberPoint *first = a, *second = b;

  if (first->time != second->time)
    return EMBER_COMPARE (first->time, second->time);
  return EMBER_COMPARE (first->value, second->value);
}

static int
compare_series (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(EmberSeries *const *) a)->id, (*(EmberSeries *const *) b)->id);
}

/* Notices about the whole capture come first, then those of each metric in the metrics' order. */
static int
compare_notices (gconstpointer a, gconstpointer b)
{
  const EmberNotice *first = a, *second = b;

  return EMBER_COMPARE (first->metric != nullptr ? first->metric->index + 1 : 0,
                        second->metric != nullptr ? second->metric->index + 1 : 0);
}

/* Rescales the weights of batches that have fewer decimals than `metric`, and recomputes its total weight. */
static void
align_decimals (EmberBuilder *self, EmberMetric *metric)
{
  metric->total.weight = 0;
  for (guint i = 0; i < metric->batches->len; i++)
    {
      EmberBatch *batch = &g_array_index (metric->batches, EmberBatch, i);
      guint64 *weights = batch->weight.values;

      for (; batch->decimals < metric->decimals; batch->decimals++)
        for (guint32 j = 0; j < (batch->weight.mask != 0 ? batch->length : 1); j++)
          weights[j] = ember_multiply_saturating (weights[j], 10);
      for (guint32 j = 0; j < batch->length; j++)
        ember_builder_add_to_total (self, metric, (EmberCost){ weights[j & batch->weight.mask], 0 });
    }
}

static void
finish_metrics (EmberBuilder *self)
{
  GPtrArray *metrics = self->profile->metrics;

  g_hash_table_remove_all (self->metrics);
  for (guint i = metrics->len; i-- > 0;)
    {
      const EmberMetric *metric = g_ptr_array_index (metrics, i);

      if (ember_cost_is_zero (metric->total))
        g_ptr_array_remove_index (metrics, i);
    }
  g_ptr_array_sort (metrics, compare_metrics);
  for (guint i = 0; i < metrics->len; i++)
    {
      EmberMetric *metric = g_ptr_array_index (metrics, i);

      metric->index = i;
      if (!metric->loaded)
        g_array_set_size (metric->batches, 0);
      g_array_sort (metric->batches, compare_batches);
      if (metric->decimals > 0)
        align_decimals (self, metric);
    }
}

static void
add_common_metadata (EmberBuilder *self)
{
  const EmberProfile *profile = self->profile;
  const gint64 length = profile->start != EMBER_NO_TIME ? profile->end - profile->start : profile->elapsed;

  if (length > 0)
    {
      const EmberLabel label = ember_format_amount ((double) length, EMBER_UNIT_NANOSECONDS);
      const char *duration = ember_symbols_add_string (profile->symbols, ember_str (label.text));

      g_array_prepend_vals (profile->metadata, &(EmberMetadataEntry){ "duration", _ ("Duration"), duration }, 1);
    }
  g_array_prepend_vals (profile->metadata, &(EmberMetadataEntry){ "format", _ ("Format"), profile->format_name }, 1);
}

static void
add_few_samples_notice (EmberBuilder *self)
{
  const EmberMetric *metric = ember_profile_find_metric (self->profile, nullptr);

  if (metric != nullptr && metric->spec.count_kind == EMBER_COUNT_KIND_SAMPLES &&
      metric->total.count < MIN_RELIABLE_SAMPLES && metric->paired_metric == nullptr && !metric->spec.is_wait &&
      metric->spec.unit != EMBER_UNIT_EVENTS)
    ember_builder_add_notice (self, "few-samples", metric, _ ("Few samples"),
                              _ ("%s has only %s, so its shares are rough. Record for longer, or sample more often."),
                              metric->spec.label,
                              ember_format_amount ((double) metric->total.count, EMBER_UNIT_SAMPLES).text);
}

static void
add_long_names_notice (EmberBuilder *self)
{
  const guint32 count = ember_symbols_count_shortened (self->profile->symbols);

  if (count > 0)
    ember_builder_add_notice (self, "long-names", nullptr, _ ("Names shortened"),
                              _ ("Names longer than %s are shown with a hash in place of their end; there are %s. The "
                                 "numbers are not affected."),
                              ember_format_amount (EMBER_MAX_NAME_LENGTH, EMBER_UNIT_BYTES).text,
                              ember_format_count (count).text);
}

EmberProfile *
ember_builder_finish (EmberBuilder *self, GError **error)
{
  EmberProfile *profile = self->profile;

  ember_builder_check_counts (self);
  finish_metrics (self);
  if (!ember_builder_check (self, error))
    return nullptr;

  if (profile->start == EMBER_NO_TIME && self->min_sample_time <= self->max_sample_time)
    ember_builder_extend_time_range (self, self->min_sample_time, self->max_sample_time + 1);
  add_common_metadata (self);
  add_few_samples_notice (self);
  add_long_names_notice (self);
  g_array_sort (profile->notices, compare_notices);
  g_array_sort (profile->markers, compare_markers);
  g_ptr_array_sort (profile->series, compare_series);
  for (guint i = 0; i < profile->series->len; i++)
    g_array_sort (((EmberSeries *) g_ptr_array_index (profile->series, i))->points, compare_points);
  for (guint i = 0; i < profile->measurements->len; i++)
    g_array_sort (((EmberSeries *) g_ptr_array_index (profile->measurements, i))->points, compare_points);
  return ember_profile_ref (profile);
}
