#include "model/events/histogram.h"

#include "model/events/field-values.h"

/* The ratio of the highest to the lowest positive value from which the scale is logarithmic. */
static constexpr double MIN_LOGARITHMIC_RATIO = 20;

/* Returns NaN if the value is missing. */
static double
get_amount (const EmberEventSet *set, const EmberEventColumn *column, guint index)
{
  const EmberFieldValue value = ember_event_column_get_value (column, ember_event_set_get_row (set, index));

  return ember_field_is_missing (column->field->kind, value) ? (double) NAN
                                                             : ember_field_get_number (column->field, value);
}

static guint
find_bucket (const EmberHistogram *self, double amount)
{
  guint low = 0;

  for (guint step = 32; step > 0; step /= 2)
    if (low + step < EMBER_HISTOGRAM_BUCKETS && self->edges[low + step] <= amount)
      low += step;
  return low;
}

EmberHistogram
ember_event_set_compute_histogram (const EmberEventSet *self, const EmberEventColumn *value)
{
  static_assert (EMBER_HISTOGRAM_BUCKETS <= 64);

  EmberHistogram histogram = {};
  double min = HUGE_VAL, min_positive = HUGE_VAL, max = -HUGE_VAL;

  for (guint i = 0; value->field != nullptr && i < self->rows->len; i++)
    {
      const double amount = get_amount (self, value, i);

      if (!isfinite (amount))
        continue;
      min = MIN (min, amount);
      max = MAX (max, amount);
      if (amount > 0)
        min_positive = MIN (min_positive, amount);
    }
  if (min > max)
    return histogram;

  histogram.field = value->field;
  histogram.is_logarithmic = min >= 0 && max >= min_positive * MIN_LOGARITHMIC_RATIO;
  if (min == max)
    max += MAX (fabs (max), 1);
  for (guint i = 0; i <= EMBER_HISTOGRAM_BUCKETS; i++)
    {
      const double position = (double) i / EMBER_HISTOGRAM_BUCKETS;

      histogram.edges[i] = histogram.is_logarithmic ? min_positive * pow (max / min_positive, position)
                                                    : min * (1 - position) + max * position;
    }
  for (guint i = 0; i < self->rows->len; i++)
    {
      const double amount = get_amount (self, value, i);

      if (!isnan (amount))
        histogram.counts[find_bucket (&histogram, amount)]++;
    }
  return histogram;
}

EmberValueRange
ember_histogram_get_range (const EmberHistogram *self, guint first, guint last)
{
  g_return_val_if_fail (first <= last && last < EMBER_HISTOGRAM_BUCKETS, (EmberValueRange){});

  return (EmberValueRange){ first > 0 ? self->edges[first] : -HUGE_VAL,
                            last + 1 < EMBER_HISTOGRAM_BUCKETS ? self->edges[last + 1] : HUGE_VAL };
}

char *
ember_value_range_describe (EmberValueRange self, const EmberEventField *field)
{
  if (isinf (self.from))
    return g_strdup_printf ("%s < %s", field->name, ember_field_format_amount (field, self.to).text);
  if (isinf (self.to))
    return g_strdup_printf ("%s ≥ %s", field->name, ember_field_format_amount (field, self.from).text);
  return g_strdup_printf ("%s %s – %s", field->name, ember_field_format_amount (field, self.from).text,
                          ember_field_format_amount (field, self.to).text);
}

EmberEventSet *
ember_event_set_new_for_range (const EmberEventSet *parent, const EmberEventColumn *value, EmberValueRange range)
{
  g_autofree char *qualifier = ember_value_range_describe (range, value->field);
  EmberEventSet *self = ember_event_set_new_subset (parent, qualifier);

  for (guint i = 0; i < parent->rows->len; i++)
    {
      const double amount = get_amount (parent, value, i);

      if (amount >= range.from && amount < range.to)
        g_array_append_val (self->rows, g_array_index (parent->rows, guint32, i));
    }
  return self;
}
