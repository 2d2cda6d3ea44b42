#include "model/rules/context.h"

#include <math.h>

/* The share of its duration for which any program counts as having one active thread. It is lower against CPU samples,
 * which miss much of the time that a JVM runs. */
static constexpr double MIN_ACTIVE_SHARE = 0.75;
static constexpr double MIN_SAMPLED_SHARE = 0.4;
/* On a saturated machine, waits last longer and the sampler misses more. */
static constexpr double SATURATION_FACTOR = 1.5;
static constexpr guint64 MAX_TLAB_EVENTS = 100000;
static constexpr guint64 MIN_ALLOCATION_SAMPLES = 1000;

const EmberMetric *
ember_rule_context_find_metric (const EmberRuleContext *self, EmberMetricRole role)
{
  const EmberMetric *tlab = ember_profile_find_metric (self->profile, "alloc");
  const EmberMetric *sampled = ember_profile_find_metric (self->profile, "alloc-sampled");

  /* Allocation samples show the same lines as TLAB events, which can be many times as slow to read. */
  if (role == EMBER_METRIC_ROLE_ALLOCATION && tlab != nullptr && sampled != nullptr &&
      tlab->total.count > MAX_TLAB_EVENTS && sampled->total.count >= MIN_ALLOCATION_SAMPLES)
    return sampled;
  for (guint i = 0; i < self->profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (self->profile->metrics, i);

      if (!metric->is_baseline && ember_metric_get_role (metric) == role)
        return metric;
    }
  return nullptr;
}

EmberSlice *
ember_rule_context_slice (EmberRuleContext *self, const EmberMetric *metric)
{
  g_autoptr (EmberQuery) query = ember_query_with_metric (self->query, metric->spec.id);

  if (ember_query_equal (query, self->slice->query))
    return ember_slice_ref (self->slice);
  return self->error == nullptr ? ember_slice_new (self->profile, query, self->cancellable, &self->error) : nullptr;
}

const EmberSites *
ember_rule_context_get_sites (EmberRuleContext *self, const EmberMetric *metric)
{
  EmberSites *sites = g_hash_table_lookup (self->sites, metric);

  if (sites == nullptr && metric != nullptr)
    {
      g_autoptr (EmberSlice) slice = ember_rule_context_slice (self, metric);

      if (slice == nullptr)
        return nullptr;
      sites = ember_sites_new (slice, nullptr, nullptr);
      g_hash_table_insert (self->sites, (gpointer) metric, sites);
    }
  return sites != nullptr && sites->sites->len > 0 ? sites : nullptr;
}

static const EmberSeries *
find_series (const GPtrArray *all_series, const char *id)
{
  for (guint i = 0; i < all_series->len; i++)
    if (g_str_equal (((const EmberSeries *) g_ptr_array_index (all_series, i))->id, id))
      return g_ptr_array_index (all_series, i);
  return nullptr;
}

EmberPoints
ember_rule_context_get_points (const EmberRuleContext *self, const char *id)
{
  const EmberSeries *series = find_series (self->profile->series, id);

  if (series == nullptr)
    series = find_series (self->profile->measurements, id);
  if (series == nullptr)
    return (EmberPoints){};

  EmberPoints range = { &g_array_index (series->points, EmberPoint, 0), series->points->len };

  while (range.length > 0 && range.points[range.length - 1].time > self->end)
    range.length--;
  while (range.length > 0 && range.points[0].time < self->start)
    range = (EmberPoints){ range.points + 1, range.length - 1 };
  return range;
}

double
ember_points_compute_rate (EmberPoints self)
{
  if (self.length < 2 || self.points[self.length - 1].time == self.points[0].time)
    return 0;
  return fmax (self.points[self.length - 1].value - self.points[0].value, 0) * 1e9 /
         (double) (self.points[self.length - 1].time - self.points[0].time);
}

double
ember_rule_context_estimate_seconds (const EmberRuleContext *self, const EmberSlice *slice, guint64 weight)
{
  const EmberMetric *metric = slice->metric;

  if (metric->spec.unit != EMBER_UNIT_NANOSECONDS && ember_metric_get_role (metric) == EMBER_METRIC_ROLE_WALL_CLOCK &&
      self->duration > 0)
    return ember_compute_share (weight, metric->total.weight) * metric->n_threads *
           (double) (self->profile->end - self->profile->start) / 1e9;
  return ember_metric_estimate_seconds (metric, self->profile, weight);
}

static double
compute_active_share (const EmberRuleContext *self, double seconds, double min_active_share)
{
  const GArray *captures = self->profile == self->slice->profile ? self->slice->metric->captures : nullptr;
  const double duration = self->duration * (captures != nullptr ? captures->len : 1);
  const double active_seconds = fmax (self->cpu_seconds + self->wait_seconds, min_active_share * duration);

  return seconds > 0 ? seconds / fmax (active_seconds, seconds) : 0;
}

double
ember_rule_context_compute_impact (const EmberRuleContext *self, double seconds)
{
  return compute_active_share (self, seconds, MIN_ACTIVE_SHARE);
}

double
ember_rule_context_compute_cpu_impact (const EmberRuleContext *self, double seconds)
{
  return compute_active_share (self, seconds, MIN_SAMPLED_SHARE / (self->is_machine_saturated ? SATURATION_FACTOR : 1));
}

double
ember_rule_context_compute_wait_impact (const EmberRuleContext *self, double seconds)
{
  return compute_active_share (self, seconds, MIN_ACTIVE_SHARE * (self->is_machine_saturated ? SATURATION_FACTOR : 1));
}

guint
ember_rule_context_get_part (const EmberRuleContext *self, gint64 time)
{
  g_assert (self->end > self->start);

  const double position = ((double) time - (double) self->start) / (double) (self->end - self->start);

  return (guint) CLAMP (position * EMBER_N_TIME_PARTS, 0, EMBER_N_TIME_PARTS - 1);
}

bool
ember_rule_context_is_steady (const EmberRuleContext *self, const EmberSites *sites)
{
  guint64 weights[EMBER_N_TIME_PARTS] = {};

  if (!sites->slice->metric->has_times || self->duration == 0)
    return false;
  for (EmberSampleIter iter = { .slice = sites->slice }; ember_sample_iter_next (&iter);)
    if (sites->site_of_entry[iter.entry] == 0 && iter.sample.time != EMBER_NO_TIME)
      weights[ember_rule_context_get_part (self, iter.sample.time)] += iter.sample.cost.weight;
  for (guint part = 0; part < EMBER_N_TIME_PARTS; part++)
    if (weights[part] < ember_sites_get (sites, 0)->cost.weight / EMBER_N_TIME_PARTS / 3)
      return false;
  return true;
}

double
ember_compute_confidence (guint64 n_samples)
{
  /* One and a half standard deviations of a Poisson count. */
  return n_samples > 0 ? fmax (1 - 1.5 / sqrt ((double) n_samples), 0) : 0;
}

EmberFinding *
ember_rule_context_add_finding (
    EmberRuleContext *self, const char *kind, double impact, char *title, const char *advice)
{
  EmberFinding *finding = g_new (EmberFinding, 1);

  g_assert (impact >= 0);
  *finding = (EmberFinding){
    .kind = kind, .impact = fmin (impact, 1), .title = title, .advice = g_strdup (advice), .frame = EMBER_NONE
  };
  g_ptr_array_add (self->findings, finding);
  return finding;
}

void
ember_finding_set_site (EmberFinding *self, const EmberSites *sites, guint index)
{
  g_return_if_fail (self->query == nullptr && index < sites->sites->len);

  self->query = ember_query_ref (sites->slice->query);
  self->frame = ember_sites_get (sites, index)->frame;
  self->is_own = ember_sites_get (sites, index)->is_own;
}
