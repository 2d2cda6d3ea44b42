#include "model/compare/noise.h"

#include <math.h>

#include "model/analysis/methods.h"
#include "model/compare/replicates.h"
#include "model/compare/statistics.h"
#include "model/query/scale.h"

/* What one run cannot show: the JIT compiler attributes samples differently each time, and caches and other processes
 * change the speed of a method by about a tenth. Several runs outweigh these priors. */
static constexpr double PRIOR_DISPERSION = 2;
static constexpr double PRIOR_RELATIVE_DEVIATION = 0.1;
static constexpr double PRIOR_DEGREES_OF_FREEDOM = 4;
/* A method with fewer samples on both sides together cannot be significant, so it does not count as a test. */
static constexpr double MIN_TESTED_COUNT = 10;
/* The costs of a file without counts of samples are taken as at most this many samples a run. */
static constexpr double MAX_ASSUMED_SAMPLES = 10000;
static constexpr double Z_95 = 1.96;

/* A row's cost on both sides, as numbers of independent events. */
typedef struct
{
  double counts[EMBER_N_SIDES];
  double exposures[EMBER_N_SIDES]; /* the side's total on the share basis; otherwise its events for one unit of the
                                      basis */
} Observation;

typedef struct
{
  EmberReplicateCosts runs[EMBER_N_SIDES];
  guint degrees_of_freedom;
  double base_dispersion;
  double prior_factor; /* by which the runs vary more than the prior says */
  double threshold;
} NoiseModel;

static bool
has_sample_counts (const EmberSlice *slice)
{
  return slice->metric->spec.count_kind == EMBER_COUNT_KIND_SAMPLES &&
         slice->other->metric->spec.count_kind == EMBER_COUNT_KIND_SAMPLES;
}

EmberNoiseKind
ember_noise_get_kind (const EmberSlice *slice)
{
  if (has_sample_counts (slice) || ember_slice_count_runs (slice) + ember_slice_count_runs (slice->other) > 2)
    return EMBER_NOISE_KIND_MEASURED;
  if (slice->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS &&
      slice->other->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS)
    return EMBER_NOISE_KIND_NONE;
  return EMBER_NOISE_KIND_UNKNOWN;
}

static const EmberSlice *
get_side (const EmberSlice *slice, EmberComparisonSide side)
{
  return side == EMBER_SIDE_BASELINE ? slice->other : slice;
}

/* Returns the weight that counts as one event on `side`, or 0 if its samples do. Waits can change in length and not in
 * number, so they count in units of the row's mean wait. */
static double
get_event_weight (const EmberSlice *slice, const EmberSlice *side, const EmberCost costs[EMBER_N_SIDES])
{
  if (!has_sample_counts (slice))
    return fmax ((double) side->total.weight / ember_slice_count_runs (side) / MAX_ASSUMED_SAMPLES, 1);
  if (!slice->metric->spec.is_wait)
    return 0;
  return fmax (((double) costs[0].weight + (double) costs[1].weight) /
                   fmax ((double) costs[0].count + (double) costs[1].count, 1),
               1);
}

static double
count_events (EmberCost cost, double event_weight)
{
  return event_weight > 0 ? (double) cost.weight / event_weight : (double) cost.count;
}

static Observation
observe_costs (const EmberSlice *slice, const EmberCost costs[EMBER_N_SIDES])
{
  Observation self;

  for (EmberComparisonSide index = 0; index < EMBER_N_SIDES; index++)
    {
      const EmberSlice *side = get_side (slice, index);
      const double event_weight = get_event_weight (slice, side, costs);

      self.counts[index] = count_events (costs[index], event_weight);
      if (slice->query->relation == EMBER_RELATION_SHARE)
        self.exposures[index] = count_events (side->total, event_weight);
      else
        self.exposures[index] = count_events (side->metric->total, event_weight) /
                                fmax ((double) side->metric->total.weight, 1) /
                                ember_slice_scale_weight (slice, side, 1);
    }
  return self;
}

/* Returns the share of the total that is outside a row. A share's variance shrinks by this factor. */
static double
get_complement (const EmberSlice *slice, double count, double exposure)
{
  return slice->query->relation == EMBER_RELATION_SHARE && exposure > 0 ? 1 - count / exposure : 1;
}

static double
get_prior_dispersion (const NoiseModel *self, const EmberSlice *slice, const Observation *row)
{
  const double count = row->counts[0] + row->counts[1];

  return self->base_dispersion + PRIOR_RELATIVE_DEVIATION * PRIOR_RELATIVE_DEVIATION * count /
                                     (self->runs[0].n_runs + self->runs[1].n_runs) *
                                     get_complement (slice, count, row->exposures[0] + row->exposures[1]);
}

/* Returns Pearson's statistic of the self cost of `function` between the runs of each side. */
static double
sum_squared_residuals (const NoiseModel *self,
                       const EmberSlice *slice,
                       EmberFunctionId function,
                       const EmberCost costs[EMBER_N_SIDES])
{
  double sum = 0;

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      const EmberReplicateCosts *runs = &self->runs[side];
      const double event_weight = get_event_weight (slice, get_side (slice, side), costs);
      const double count = count_events (costs[side], event_weight);
      const double complement =
          get_complement (slice, count, count_events (get_side (slice, side)->total, event_weight));

      for (guint run = 0; runs->n_runs > 1 && run < runs->n_runs; run++)
        {
          const double expected = count * runs->exposure_shares[run];
          const double residual =
              count_events (ember_replicate_costs_get (runs, run, function), event_weight) - expected;

          sum += expected * complement > 0 ? residual * residual / (expected * complement) : 0;
        }
    }
  return sum;
}

static double
estimate_dispersion (const NoiseModel *self,
                     EmberSlice *slice,
                     EmberFunctionId function,
                     const EmberCost costs[EMBER_N_SIDES],
                     const Observation *row)
{
  const double prior = self->prior_factor * get_prior_dispersion (self, slice, row);

  if (self->degrees_of_freedom == 0)
    return prior;

  const double degrees = PRIOR_DEGREES_OF_FREEDOM + self->degrees_of_freedom;
  double dispersion = prior;

  if (function != EMBER_NONE)
    dispersion = (PRIOR_DEGREES_OF_FREEDOM * prior + sum_squared_residuals (self, slice, function, costs)) / degrees;
  /* The estimate is uncertain. This factor is about the square of Student's t over z, three deviations out. */
  return fmax (dispersion, 1) * (1 + 5 / degrees);
}

static EmberNoiseTest
test_costs (const NoiseModel *self, EmberSlice *slice, EmberFunctionId function, const EmberCost costs[EMBER_N_SIDES])
{
  const Observation row = observe_costs (slice, costs);
  const double dispersion = estimate_dispersion (self, slice, function, costs, &row);
  const double before = row.counts[EMBER_SIDE_BASELINE] / dispersion,
               after = row.counts[EMBER_SIDE_CANDIDATE] / dispersion;
  const double before_exposure = row.exposures[EMBER_SIDE_BASELINE],
               after_exposure = row.exposures[EMBER_SIDE_CANDIDATE];
  double values[EMBER_N_SIDES], variance = 0;

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      values[side] = ember_slice_scale_weight (slice, get_side (slice, side), costs[side].weight);
      if (row.counts[side] > 0)
        variance += values[side] * values[side] * dispersion *
                    get_complement (slice, row.counts[side], row.exposures[side]) / row.counts[side];
    }

  EmberNoiseTest test = { .p_value = 1, .standard_error = sqrt (fmax (variance, 0)) };

  /* The counts must change in the same direction as the weights. */
  if (row.counts[0] + row.counts[1] < MIN_TESTED_COUNT ||
      (after * before_exposure - before * after_exposure) *
              (values[EMBER_SIDE_CANDIDATE] - values[EMBER_SIDE_BASELINE]) <=
          0)
    return test;
  if (slice->query->relation == EMBER_RELATION_SHARE)
    test.p_value = ember_test_shares (after, after_exposure / dispersion, before, before_exposure / dispersion);
  else
    test.p_value = ember_test_rates (after, before, after_exposure / (after_exposure + before_exposure));
  return test;
}

/* Measures by how much the runs vary more than the prior says, on the methods that are large enough to show it. */
static double
estimate_prior_factor (const NoiseModel *self, EmberSlice *slice)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  double sum = PRIOR_DEGREES_OF_FREEDOM, degrees = PRIOR_DEGREES_OF_FREEDOM;

  for (guint32 i = 0; self->degrees_of_freedom > 0 && i < methods->n_ranked; i++)
    {
      const EmberCost costs[] = { methods->costs[methods->ranked[i]].other_self,
                                  methods->costs[methods->ranked[i]].self };
      const Observation row = observe_costs (slice, costs);

      if (fmin (row.counts[0] / self->runs[0].n_runs, row.counts[1] / self->runs[1].n_runs) < MIN_TESTED_COUNT / 2)
        continue;
      sum += sum_squared_residuals (self, slice, methods->ranked[i], costs) / get_prior_dispersion (self, slice, &row);
      degrees += self->degrees_of_freedom;
    }
  return sum / degrees;
}

static double
find_threshold (const NoiseModel *self, EmberSlice *slice)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  g_autoptr (GArray) p_values = g_array_new (false, false, sizeof (double));

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const EmberCost costs[] = { methods->costs[methods->ranked[i]].other_self,
                                  methods->costs[methods->ranked[i]].self };
      const Observation row = observe_costs (slice, costs);

      if (row.counts[0] + row.counts[1] >= MIN_TESTED_COUNT)
        g_array_append_vals (p_values, &(double){ test_costs (self, slice, methods->ranked[i], costs).p_value }, 1);
    }
  return ember_find_discovery_threshold (p_values, EMBER_FALSE_DISCOVERY_RATE);
}

static gpointer
noise_model_new (EmberSlice *slice)
{
  NoiseModel *self = g_new0 (NoiseModel, 1);

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    ember_replicate_costs_init (&self->runs[side], get_side (slice, side), slice->query->relation);
  self->degrees_of_freedom = self->runs[0].n_runs + self->runs[1].n_runs - 2;
  self->base_dispersion = PRIOR_DISPERSION;
  if (self->degrees_of_freedom == 0)
    self->base_dispersion = fmax (
        PRIOR_DISPERSION,
        (ember_measure_block_dispersion (slice, slice) + ember_measure_block_dispersion (slice, slice->other)) / 2);
  self->prior_factor = estimate_prior_factor (self, slice);
  self->threshold = find_threshold (self, slice);
  return self;
}

static void
noise_model_free (gpointer data)
{
  NoiseModel *self = data;

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    ember_replicate_costs_clear (&self->runs[side]);
  g_free (self);
}

static const NoiseModel *
get_noise_model (EmberSlice *slice)
{
  g_assert (slice->other != nullptr);
  return ember_slice_memoize (slice, EMBER_MEMO_NOISE, noise_model_new, noise_model_free);
}

EmberNoiseTest
ember_noise_test (EmberSlice *slice, EmberFunctionId function, EmberCost before, EmberCost after)
{
  const EmberCostSummary *method =
      function < slice->n_functions ? &ember_slice_get_methods (slice)->costs[function] : nullptr;
  const bool is_self_cost =
      method != nullptr && method->other_self.weight == before.weight && method->self.weight == after.weight;

  return test_costs (get_noise_model (slice), slice, is_self_cost ? function : EMBER_NONE,
                     (EmberCost[]){ before, after });
}

double
ember_noise_get_threshold (EmberSlice *slice)
{
  return get_noise_model (slice)->threshold;
}

double
ember_noise_get_spread (EmberSlice *slice, const EmberSlice *side, EmberFunctionId function)
{
  const EmberReplicateCosts *runs =
      &get_noise_model (slice)->runs[side == slice ? EMBER_SIDE_CANDIDATE : EMBER_SIDE_BASELINE];
  EmberMoments moments = {};

  for (guint run = 0; runs->n_runs > 1 && run < runs->n_runs; run++)
    if (runs->exposure_shares[run] > 0)
      ember_moments_add (
          &moments, ember_slice_scale_weight (slice, side, ember_replicate_costs_get (runs, run, function).weight) /
                        runs->exposure_shares[run]);
  return moments.count > 1 ? sqrt (moments.squared_deviations / (moments.count - 1)) : (double) NAN;
}

EmberOverallChange
ember_noise_get_overall_change (EmberSlice *slice)
{
  const NoiseModel *self = get_noise_model (slice);
  const double degrees = PRIOR_DEGREES_OF_FREEDOM + self->degrees_of_freedom;
  double squared_deviations = PRIOR_DEGREES_OF_FREEDOM * PRIOR_RELATIVE_DEVIATION * PRIOR_RELATIVE_DEVIATION;
  double means[EMBER_N_SIDES], variance = 0;

  if (slice->metric->spec.unit != slice->other->metric->spec.unit || slice->total.weight == 0 ||
      slice->other->total.weight == 0)
    return (EmberOverallChange){ (double) NAN, (double) NAN, (double) NAN };

  for (EmberComparisonSide index = 0; index < EMBER_N_SIDES; index++)
    {
      const EmberSlice *side = get_side (slice, index);
      EmberMoments moments = {};

      for (guint run = 0; run < self->runs[index].n_runs; run++)
        ember_moments_add (&moments, (double) self->runs[index].totals[run].weight);
      squared_deviations += moments.squared_deviations / (moments.mean * moments.mean);
      means[index] = ember_metric_get_amount (side->metric, side->total.weight) / moments.count;
      variance +=
          self->degrees_of_freedom == 0 && has_sample_counts (slice) ? 1 / fmax ((double) side->total.count, 1) : 0;
    }
  variance += squared_deviations / degrees * (1.0 / self->runs[0].n_runs + 1.0 / self->runs[1].n_runs);

  const double ratio = means[EMBER_SIDE_CANDIDATE] / means[EMBER_SIDE_BASELINE];
  /* The second factor is about Student's t over z. */
  const double margin = exp (Z_95 * (1 + 1.4 / degrees) * sqrt (variance));

  return (EmberOverallChange){ ratio, ratio / margin, ratio * margin };
}

guint
ember_noise_estimate_runs (EmberSlice *slice, double p_value)
{
  const NoiseModel *self = get_noise_model (slice);
  const guint n_runs = MIN (self->runs[0].n_runs, self->runs[1].n_runs);
  /* The logarithm of a small p-value grows with the number of runs. Twice the break-even number leaves room for chance.
   */
  const double factor = 2 * log (self->threshold) / log (CLAMP (p_value, 1e-300, 0.5));

  return MAX ((guint) ceil (n_runs * factor), n_runs + 1);
}
