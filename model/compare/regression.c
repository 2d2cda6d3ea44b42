#include "model/compare/regression.h"

#include <math.h>

#include "model/analysis/methods.h"
#include "model/compare/difference.h"
#include "model/compare/noise.h"
#include "model/compare/statistics.h"
#include "model/query/frame-match.h"

/* A method with a smaller share has too few samples to estimate the amount of work. */
static constexpr double MIN_REFERENCE_SHARE = 0.005;
/* Each caller that is tried costs a pass over the stacks. */
static constexpr guint MAX_CALLER_CANDIDATES = 8;
/* Runs whose lengths differ by less than this share are of equal length. */
static constexpr double MAX_DURATION_DIFFERENCE = 0.05;

/* Returns the cost of an average run of `side`, in the metric's unit. */
static double
get_run_cost (const EmberSlice *side, guint64 weight)
{
  return ember_metric_get_amount (side->metric, weight) / ember_slice_count_runs (side);
}

/* Returns a new array with each function's self weight in the stacks that lack `excluded`, which may be EMBER_NONE. */
static guint64 *
sum_weights_outside (const EmberSlice *side, EmberFunctionId excluded)
{
  guint64 *weights = ember_new_large (guint64, side->n_functions);
  g_autofree guint8 *frame_mask = excluded != EMBER_NONE ? ember_frame_mask_new_for_function (side, excluded) : nullptr;
  g_autofree guint32 *match_offsets = excluded != EMBER_NONE ? ember_find_match_offsets (side, frame_mask) : nullptr;

  for (guint32 entry = 0; entry < side->n_entries; entry++)
    if (match_offsets == nullptr || match_offsets[entry] == EMBER_NONE)
      weights[side->function_of_frame[ember_slice_get_leaf (side, entry)]] += side->self_costs[entry].weight;
  return weights;
}

/* Estimates the factor between the two sides' costs for code that did not change, as the median factor of the methods
 * that both sides have outside `excluded`. Where the sides have one unit, equal work (a factor of 1) breaks ties and is
 * the lower bound: a cost that did not rise is no regression, however many others fell. */
static double
estimate_work_ratio (const EmberSlice *slice, EmberFunctionId excluded)
{
  const bool has_same_unit = slice->metric->spec.unit == slice->other->metric->spec.unit;
  g_autofree guint64 *before = sum_weights_outside (slice->other, excluded);
  g_autofree guint64 *after = sum_weights_outside (slice, excluded);
  g_autoptr (GArray) ratios = g_array_new (false, false, sizeof (double));

  for (EmberFunctionId function = 0; function < slice->n_functions; function++)
    if (ember_compute_share (after[function], slice->total.weight) >= MIN_REFERENCE_SHARE &&
        ember_compute_share (before[function], slice->other->total.weight) >= MIN_REFERENCE_SHARE)
      g_array_append_vals (
          ratios, &(double){ get_run_cost (slice, after[function]) / get_run_cost (slice->other, before[function]) },
          1);
  if (ratios->len == 0 && (!has_same_unit || excluded != EMBER_NONE))
    return fmax (get_run_cost (slice, slice->total.weight) / get_run_cost (slice->other, slice->other->total.weight),
                 has_same_unit);
  if (!has_same_unit)
    return ember_find_median (ratios);
  /* Outside one caller there may be a single reference, which the tie-breaker would outvote. */
  if (excluded == EMBER_NONE)
    g_array_append_vals (ratios, &(double){ 1 }, 1);
  return fmax (ember_find_median (ratios), 1);
}

static bool
compares_shares (const EmberSlice *slice)
{
  return slice->query->relation == EMBER_RELATION_SHARE;
}

double
ember_regression_estimate_work_ratio (const EmberSlice *slice, EmberFunctionId excluded)
{
  return compares_shares (slice) && slice->other->total.weight > 0 ? estimate_work_ratio (slice, excluded) : 1;
}

double
ember_regression_scale_growth (const EmberSlice *slice, EmberCost before, EmberCost after, double work_ratio)
{
  const EmberSlice *baseline = slice->other;

  if (!compares_shares (slice) || baseline->total.weight == 0)
    return 100 *
           (ember_slice_scale_weight (slice, slice, after.weight) -
            ember_slice_scale_weight (slice, baseline, before.weight)) /
           ember_slice_scale_weight (slice, baseline, baseline->total.weight);
  return 100 * (get_run_cost (slice, after.weight) / work_ratio - get_run_cost (baseline, before.weight)) /
         get_run_cost (baseline, baseline->total.weight);
}

double
ember_regression_measure_growth (
    EmberSlice *slice, EmberFunctionId function, EmberCost before, EmberCost after, double work_ratio)
{
  const EmberDifference difference = ember_difference_measure_method (slice, function, before, after);
  const double growth = ember_regression_scale_growth (slice, before, after, work_ratio);

  return difference.significance != EMBER_SIGNIFICANCE_NOISE && difference.change * growth > 0 ? growth : 0;
}

static EmberRegression
find_self_regression (EmberSlice *slice, double limit_percent)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  const double work_ratio = ember_regression_estimate_work_ratio (slice, EMBER_NONE);
  EmberRegression regression = { .function = EMBER_NONE, .growth = limit_percent };
  EmberRegression share_rise = regression;

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const EmberFunctionId function = methods->ranked[i];
      const EmberCostSummary *costs = &methods->costs[function];
      const EmberDifference difference =
          ember_difference_measure_method (slice, function, costs->other_self, costs->self);
      const double growth =
          ember_regression_measure_growth (slice, function, costs->other_self, costs->self, work_ratio);

      if (growth > regression.growth)
        regression = (EmberRegression){ EMBER_REGRESSION_KIND_SELF, function, growth };
      if (compares_shares (slice) && difference.significance != EMBER_SIGNIFICANCE_NOISE &&
          difference.change > share_rise.growth)
        share_rise = (EmberRegression){ EMBER_REGRESSION_KIND_SHARE_ONLY, function, difference.change };
    }
  return regression.kind != EMBER_REGRESSION_KIND_NONE ? regression : share_rise;
}

typedef struct
{
  EmberFunctionId function;
  double change;
  guint64 total_weight;
} Caller;

/* Of callers with the same change, the innermost is first. */
static int
compare_callers (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const Caller *first = a, *second = b;

  if (first->change != second->change)
    return EMBER_COMPARE (second->change, first->change);
  if (first->total_weight != second->total_weight)
    return EMBER_COMPARE (first->total_weight, second->total_weight);
  return ember_symbols_compare_functions (symbols, first->function, second->function);
}

/* Returns by how much the self costs of the methods below `caller` grew in all their callers together, in per cent of
 * the baseline's total. A method that only moved there adds nothing. */
static double
sum_growth_below (EmberSlice *slice, EmberFunctionId caller, double work_ratio)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  g_autofree guint64 *outside = sum_weights_outside (slice, caller);
  double growth = 0;

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const EmberCostSummary *costs = &methods->costs[methods->ranked[i]];

      if (outside[methods->ranked[i]] < costs->self.weight)
        growth += get_run_cost (slice, costs->self.weight) / work_ratio -
                  get_run_cost (slice->other, costs->other_self.weight);
    }
  return 100 * growth / get_run_cost (slice->other, slice->other->total.weight);
}

/* Finds a regression that is spread over the methods below one caller. */
static EmberRegression
find_total_regression (EmberSlice *slice, double limit_percent)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  g_autoptr (GArray) callers = g_array_new (false, false, sizeof (Caller));

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const EmberCostSummary *costs = &methods->costs[methods->ranked[i]];
      const EmberDifference difference = ember_difference_measure (slice, costs->other_total, costs->total);

      if (costs->self.weight < costs->total.weight / 2 && difference.significance != EMBER_SIGNIFICANCE_NOISE &&
          difference.change > 0)
        g_array_append_vals (callers, &(Caller){ methods->ranked[i], difference.change, costs->total.weight }, 1);
    }
  g_array_sort_with_data (callers, compare_callers, (gpointer) slice->symbols);
  for (guint i = 0; slice->other->total.weight > 0 && i < MIN (callers->len, MAX_CALLER_CANDIDATES); i++)
    {
      const EmberFunctionId function = g_array_index (callers, Caller, i).function;
      const double work_ratio = ember_regression_estimate_work_ratio (slice, function);
      const double growth = ember_regression_measure_growth (slice, EMBER_NONE, methods->costs[function].other_total,
                                                             methods->costs[function].total, work_ratio);

      if (growth > limit_percent && sum_growth_below (slice, function, work_ratio) > limit_percent)
        return (EmberRegression){ EMBER_REGRESSION_KIND_TOTAL, function, growth };
    }
  return (EmberRegression){ .function = EMBER_NONE };
}

/* Finds a regression of everything. Only between runs of equal length can that be told from more work. */
static EmberRegression
find_overall_regression (EmberSlice *slice, double limit_percent)
{
  const double before = (double) ember_slice_get_duration (slice->other) / ember_slice_count_runs (slice->other);
  const double after = (double) ember_slice_get_duration (slice) / ember_slice_count_runs (slice);
  const EmberOverallChange overall = ember_noise_get_overall_change (slice);
  const bool is_comparable =
      slice->query->relation == EMBER_RELATION_AMOUNT || (slice->metric->paired_metric != nullptr && before > 0 &&
                                                          fabs (after - before) < MAX_DURATION_DIFFERENCE * before);

  if (is_comparable && overall.low > 1 && 100 * (overall.ratio - 1) > limit_percent)
    return (EmberRegression){ EMBER_REGRESSION_KIND_OVERALL, EMBER_NONE, 100 * (overall.ratio - 1) };
  return (EmberRegression){ .function = EMBER_NONE };
}

EmberRegression
ember_regression_find (EmberSlice *slice, double limit_percent)
{
  g_return_val_if_fail (ember_relation_is_comparison (slice->query->relation), (EmberRegression){});

  const EmberRegression self_regression = find_self_regression (slice, limit_percent);

  if (self_regression.kind == EMBER_REGRESSION_KIND_SELF)
    return self_regression;

  EmberRegression regression = find_total_regression (slice, limit_percent);

  if (regression.kind == EMBER_REGRESSION_KIND_NONE)
    regression = find_overall_regression (slice, limit_percent);
  return regression.kind != EMBER_REGRESSION_KIND_NONE ? regression : self_regression;
}
