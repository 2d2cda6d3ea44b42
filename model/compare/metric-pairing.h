/* Decides which metrics of two captures measure the same quantity. */
#pragma once

#include "model/store/profile.h"

/* Returns the metric of `other` that can be compared with `metric` of `profile`, or nullptr. That is the metric with
 * the same id or, failing that, with another format's id for the same quantity. */
const EmberMetric *ember_metric_find_counterpart (const EmberMetric *metric,
                                                  const EmberProfile *profile,
                                                  const EmberProfile *other);
