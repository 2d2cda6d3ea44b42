/* How much the costs of a comparison vary without any change to the program, and the test that follows from it.
 *
 * Costs vary by more than sampling error. The dispersion of a cost is its variance over that of independent samples.
 * The counts are divided by it before an exact test (the Rao-Scott correction). docs/comparing.md has the method. */
#pragma once

#include "model/query/slice.h"

/* The expected share of the significant methods that are false discoveries. */
static constexpr double EMBER_FALSE_DISCOVERY_RATE = 0.05;

typedef enum : guint8
{
  EMBER_NOISE_KIND_MEASURED,
  EMBER_NOISE_KIND_NONE,    /* one trace a side, with every call */
  EMBER_NOISE_KIND_UNKNOWN, /* one capture a side, with only sums */
} EmberNoiseKind;

typedef struct
{
  double p_value;
  double standard_error; /* of the change, on the query's basis */
} EmberNoiseTest;

typedef struct
{
  double ratio; /* of the total of an average run after to that of one before */
  double low;   /* the 95 % confidence interval of `ratio` */
  double high;
} EmberOverallChange;

/* In all of these, `slice` must be a comparison. They may block the first time, to measure each run. */

EmberNoiseKind ember_noise_get_kind (const EmberSlice *slice);

/* If the two costs are the self costs of `function`, which may be EMBER_NONE, its own variation between runs is used.
 */
EmberNoiseTest ember_noise_test (EmberSlice *slice, EmberFunctionId function, EmberCost before, EmberCost after);

/* Returns the largest p-value that is significant, by the Benjamini-Hochberg procedure on the methods' self costs. */
double ember_noise_get_threshold (EmberSlice *slice);

/* Returns the standard deviation, on the query's basis, of the self cost of `function` between the runs of `side`,
 * which is `slice` or its other side. Returns NAN for a single run. */
double ember_noise_get_spread (EmberSlice *slice, const EmberSlice *side, EmberFunctionId function);

/* The members are NAN if the sides have different units, or if one is empty. */
EmberOverallChange ember_noise_get_overall_change (EmberSlice *slice);

/* Returns how many runs a side would probably settle a change with `p_value`, if it is real. */
guint ember_noise_estimate_runs (EmberSlice *slice, double p_value);
