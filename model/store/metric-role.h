/* What a metric measures, whatever its format calls it. */
#pragma once

#include "model/store/profile.h"

/* In the order in which menus list them. */
typedef enum : guint8
{
  EMBER_METRIC_ROLE_CPU,
  EMBER_METRIC_ROLE_WALL_CLOCK,
  EMBER_METRIC_ROLE_THREAD_DUMP,
  EMBER_METRIC_ROLE_ALLOCATION,
  EMBER_METRIC_ROLE_RETAINED_MEMORY,
  EMBER_METRIC_ROLE_PAGE_FAULTS,
  EMBER_METRIC_ROLE_LOCK_WAIT,
  EMBER_METRIC_ROLE_IO_WAIT,
  EMBER_METRIC_ROLE_SLEEP,
  EMBER_METRIC_ROLE_PINNING,
  EMBER_METRIC_ROLE_OTHER_WAIT, /* only the stack tells what for, and it may be idle time */
  EMBER_METRIC_ROLE_CONTEXT_SWITCHES,
  EMBER_METRIC_ROLE_EXCEPTIONS,
  EMBER_METRIC_ROLE_OTHER,
  EMBER_N_METRIC_ROLES,
} EmberMetricRole;

EmberMetricRole ember_metric_get_role (const EmberMetric *metric);

/* Returns the thread time that `weight` of a CPU or wait `metric` of `profile` stands for. It is exact only if the
 * metric's unit is time. */
double ember_metric_estimate_seconds (const EmberMetric *metric, const EmberProfile *profile, guint64 weight);
