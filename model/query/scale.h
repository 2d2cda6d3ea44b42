/* Converts the weights of the two sides of a slice to a common scale. */
#pragma once

#include "model/query/slice.h"

/* Returns the number of captures whose samples `side` has. */
static inline guint
ember_slice_count_runs (const EmberSlice *side)
{
  return side->metric->captures != nullptr && side->metric->paired_metric != nullptr &&
                 side->capture_index == EMBER_NONE
             ? side->metric->captures->len
             : 1;
}

/* Converts `weight` of `side`, which is `slice` or `slice->other`, to the basis of the comparison. */
double ember_slice_scale_weight (const EmberSlice *slice, const EmberSlice *side, guint64 weight);

/* Returns the width of a flame graph box. A comparison sums both sides, so that removed code stays visible. */
guint64 ember_slice_get_width (const EmberSlice *slice, guint64 weight, guint64 other_weight);

static inline guint64
ember_slice_get_total_width (const EmberSlice *slice)
{
  return ember_slice_get_width (slice, slice->total.weight, slice->other != nullptr ? slice->other->total.weight : 0);
}
