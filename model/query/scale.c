#include "model/query/scale.h"

static constexpr double COMPARISON_WIDTH = 1e12;

double
ember_slice_scale_weight (const EmberSlice *slice, const EmberSlice *side, guint64 weight)
{
  if (slice->query->relation == EMBER_RELATION_SHARE)
    return 100 * ember_compute_share (weight, side->total.weight);
  if (slice->query->relation == EMBER_RELATION_RATE)
    return ember_metric_get_amount (side->metric, weight) * 1e9 / (double) MAX (ember_slice_get_duration (side), 1);
  return ember_metric_get_amount (side->metric, weight) / ember_slice_count_runs (side);
}

guint64
ember_slice_get_width (const EmberSlice *slice, guint64 weight, guint64 other_weight)
{
  if (!ember_relation_is_comparison (slice->query->relation))
    return weight + (slice->query->relation == EMBER_RELATION_HOT_COLD ? other_weight : 0);

  const double total = ember_slice_scale_weight (slice, slice, slice->total.weight) +
                       ember_slice_scale_weight (slice, slice->other, slice->other->total.weight);
  const double part =
      ember_slice_scale_weight (slice, slice, weight) + ember_slice_scale_weight (slice, slice->other, other_weight);

  return total > 0 ? (guint64) (COMPARISON_WIDTH * part / total) : 0;
}
