#include "model/compare/replicates.h"

#include "model/analysis/methods.h"
#include "model/compare/statistics.h"
#include "model/query/scale.h"

static constexpr guint N_BLOCKS = 16;
static constexpr guint MAX_BLOCK_METHODS = 16;
/* With a smaller variance, the difference of two counts is far from normal. */
static constexpr double MIN_BLOCK_VARIANCE = 5;
static constexpr guint MIN_BLOCK_PAIRS = 15;
/* The median of the chi-squared distribution with one degree of freedom. */
static constexpr double CHI_SQUARED_MEDIAN = 0.455;

static double
get_run_exposure (const EmberReplicateCosts *self, const EmberSlice *side, guint run, EmberRelation basis)
{
  if (basis == EMBER_RELATION_SHARE)
    return (double) self->totals[run].weight;
  if (basis != EMBER_RELATION_RATE || self->n_runs == 1)
    return 1;

  const EmberProfile *capture = g_array_index (side->metric->captures, EmberCapture, run).profile;

  return capture->start != EMBER_NO_TIME ? (double) (capture->end - capture->start) : 1;
}

static void
add_samples (EmberReplicateCosts *self, const EmberSlice *side)
{
  for (EmberSampleIter iter = { .slice = side }; ember_sample_iter_next (&iter);)
    {
      const guint64 run = g_array_index (side->batches, EmberBatch, iter.batch).order;

      g_assert (run < self->n_runs);

      const guint32 index = ember_map_add (
          &self->indices[run], side->function_of_frame[ember_slice_get_leaf (side, iter.entry)], self->costs->len);

      if (index == self->costs->len)
        g_array_set_size (self->costs, index + 1);
      ember_cost_add (&g_array_index (self->costs, EmberCost, index), iter.sample.cost);
      ember_cost_add (&self->totals[run], iter.sample.cost);
    }
}

void
ember_replicate_costs_init (EmberReplicateCosts *self, const EmberSlice *side, EmberRelation basis)
{
  const guint n_runs = ember_slice_count_runs (side);
  double total_exposure = 0;

  *self = (EmberReplicateCosts){ .n_runs = n_runs,
                                 .totals = g_new0 (EmberCost, n_runs),
                                 .exposure_shares = g_new0 (double, n_runs),
                                 .indices = g_new0 (EmberMap, n_runs),
                                 .costs = g_array_new (false, true, sizeof (EmberCost)) };
  if (n_runs > 1)
    add_samples (self, side);
  else
    self->totals[0] = side->total;
  for (guint run = 0; run < n_runs; run++)
    total_exposure += get_run_exposure (self, side, run, basis);
  for (guint run = 0; total_exposure > 0 && run < n_runs; run++)
    self->exposure_shares[run] = get_run_exposure (self, side, run, basis) / total_exposure;
}

void
ember_replicate_costs_clear (EmberReplicateCosts *self)
{
  for (guint run = 0; run < self->n_runs; run++)
    ember_map_clear (&self->indices[run]);
  g_array_unref (self->costs);
  g_free (self->indices);
  g_free (self->exposure_shares);
  g_free (self->totals);
}

EmberCost
ember_replicate_costs_get (const EmberReplicateCosts *self, guint run, EmberFunctionId function)
{
  const guint32 index = ember_map_lookup (&self->indices[run], function);

  return index != EMBER_NONE ? g_array_index (self->costs, EmberCost, index) : (EmberCost){};
}

/* Adds each sample to its block, in the column of its method's rank, and in the last column. */
static void
count_block_samples (EmberSlice *slice, const EmberSlice *side, double counts[N_BLOCKS][MAX_BLOCK_METHODS + 1])
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  g_auto (EmberMap) ranks = {};
  gint64 start = G_MAXINT64, end = G_MININT64;

  for (guint32 rank = 0; rank < MIN (methods->n_ranked, MAX_BLOCK_METHODS); rank++)
    ember_map_add (&ranks, methods->ranked[rank], rank);
  for (EmberSampleIter iter = { .slice = side }; ember_sample_iter_next (&iter);)
    if (iter.sample.time != EMBER_NO_TIME)
      {
        start = MIN (start, iter.sample.time);
        end = MAX (end, iter.sample.time);
      }
  for (EmberSampleIter iter = { .slice = side }; start < end && ember_sample_iter_next (&iter);)
    {
      if (iter.sample.time == EMBER_NO_TIME)
        continue;

      const double position = ((double) iter.sample.time - (double) start) / ((double) end - (double) start + 1);
      const guint block = MIN ((guint) (position * N_BLOCKS), N_BLOCKS - 1);
      const guint32 rank = ember_map_lookup (&ranks, side->function_of_frame[ember_slice_get_leaf (side, iter.entry)]);

      if (rank != EMBER_NONE)
        counts[block][rank] += (double) iter.sample.cost.count;
      counts[block][MAX_BLOCK_METHODS] += (double) iter.sample.cost.count;
    }
}

double
ember_measure_block_dispersion (EmberSlice *slice, const EmberSlice *side)
{
  double counts[N_BLOCKS][MAX_BLOCK_METHODS + 1] = {};
  g_autoptr (GArray) statistics = g_array_new (false, false, sizeof (double));

  if (side->metric->has_times)
    count_block_samples (slice, side, counts);
  for (guint block = 1; block < N_BLOCKS; block++)
    for (guint rank = 0; rank < MAX_BLOCK_METHODS; rank++)
      {
        const double total = counts[block][MAX_BLOCK_METHODS], previous_total = counts[block - 1][MAX_BLOCK_METHODS];

        if (total == 0 || previous_total == 0)
          continue;

        const double share = (counts[block][rank] + counts[block - 1][rank]) / (total + previous_total);
        const double difference = counts[block][rank] / total - counts[block - 1][rank] / previous_total;

        /* A method that is absent from one of the blocks belongs to a phase. */
        if (counts[block][rank] > 0 && counts[block - 1][rank] > 0 &&
            share * (1 - share) * (total + previous_total) >= MIN_BLOCK_VARIANCE)
          g_array_append_vals (
              statistics,
              &(double){ difference * difference / (share * (1 - share) * (1 / total + 1 / previous_total)) }, 1);
      }
  return statistics->len >= MIN_BLOCK_PAIRS ? ember_find_median (statistics) / CHI_SQUARED_MEDIAN : 1;
}
