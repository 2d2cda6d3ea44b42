/* Distinguishes a cost that rose from a share that rose because others became cheaper, and from a longer run. */
#pragma once

#include "model/query/slice.h"

typedef enum : guint8
{
  EMBER_REGRESSION_KIND_NONE,
  EMBER_REGRESSION_KIND_SHARE_ONLY, /* no regression: a share rose by more than the limit, but its cost did not */
  EMBER_REGRESSION_KIND_SELF,       /* the self cost of a method */
  EMBER_REGRESSION_KIND_TOTAL,      /* the cost of a method with all that it calls */
  EMBER_REGRESSION_KIND_OVERALL,    /* the cost of runs of equal length */
} EmberRegressionKind;

typedef struct
{
  EmberRegressionKind kind;
  EmberFunctionId function; /* EMBER_NONE for EMBER_REGRESSION_KIND_NONE and EMBER_REGRESSION_KIND_OVERALL */
  double growth;            /* in per cent of the baseline's total, or in points for EMBER_REGRESSION_KIND_SHARE_ONLY */
} EmberRegression;

/* Finds the most specific cost that grew by more than `limit_percent` of the baseline's total, and beyond noise. */
EmberRegression ember_regression_find (EmberSlice *slice, double limit_percent);

/* Estimates by what factor the cost of unchanged code differs between the sides, on the stacks without `excluded`,
 * which may be EMBER_NONE. It is 1 unless shares are compared. */
double ember_regression_estimate_work_ratio (const EmberSlice *slice, EmberFunctionId excluded);

/* Returns the change of a cost in per cent of the baseline's total, had both sides done the same work. */
double ember_regression_scale_growth (const EmberSlice *slice, EmberCost before, EmberCost after, double work_ratio);

/* The same, or 0 unless the difference is beyond noise and in the same direction. `function` may be EMBER_NONE. */
double ember_regression_measure_growth (
    EmberSlice *slice, EmberFunctionId function, EmberCost before, EmberCost after, double work_ratio);
