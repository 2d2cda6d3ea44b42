#include "model/rules/symptoms.h"

#include <math.h>

#include "model/rules/stack-classifier.h"

/* A shorter capture counts as this long, so that one pause in it is not a pattern. */
static constexpr double MIN_PAUSE_BASE_SECONDS = 3;
static constexpr double WARM_UP_NANOSECONDS = 120e9;
static constexpr guint64 MIN_SITE_SAMPLES = 3;

EmberMeasurementSummary
ember_rule_context_summarize (const EmberRuleContext *self, const char *id)
{
  const EmberPoints range = ember_rule_context_get_points (self, id);
  EmberMeasurementSummary summary = { .count = range.length };

  for (guint i = 0; i < range.length; i++)
    {
      const EmberPoint point = range.points[i];

      if (i == 0 || point.value > summary.max)
        {
          summary.max = point.value;
          summary.max_time = point.time;
        }
      summary.min = i > 0 ? fmin (summary.min, point.value) : point.value;
      summary.sum += point.value;
      summary.mean = summary.sum / (i + 1);
      summary.increase += i > 0 ? fmax (point.value - range.points[i - 1].value, 0) : 0;
      summary.seconds = (double) (point.time - range.points[0].time) / 1e9;
    }
  return summary;
}

static EmberPoint
get_last_point (const EmberRuleContext *self, const char *id)
{
  const EmberRuleContext whole_capture = { .profile = self->profile, .start = G_MININT64, .end = G_MAXINT64 };
  const EmberPoints range = ember_rule_context_get_points (&whole_capture, id);

  return range.length > 0 ? range.points[range.length - 1] : (EmberPoint){ self->start, (double) NAN };
}

double
ember_rule_context_get_setting (const EmberRuleContext *self, const char *id)
{
  return get_last_point (self, id).value;
}

double
ember_rule_context_get_elapsed (const EmberRuleContext *self)
{
  return self->duration > 0 ? self->duration : (double) self->profile->elapsed / 1e9;
}

double
ember_rule_context_sum_metric (EmberRuleContext *self, const EmberMetric *metric)
{
  if (metric == nullptr)
    return 0;
  if (self->query->n_steps == 0)
    return ember_metric_get_amount (metric, metric->total.weight);

  g_autoptr (EmberSlice) slice = ember_rule_context_slice (self, metric);

  return slice != nullptr ? ember_metric_get_amount (metric, slice->total.weight) : 0;
}

double
ember_rule_context_compute_pause_impact (const EmberRuleContext *self, double nanoseconds)
{
  return fmin (EMBER_PAUSE_FACTOR * nanoseconds / 1e9 / fmax (self->duration, MIN_PAUSE_BASE_SECONDS), 1);
}

double
ember_rule_context_compute_overhead_impact (EmberRuleContext *self, double seconds)
{
  const EmberMetric *cpu = ember_rule_context_find_metric (self, EMBER_METRIC_ROLE_CPU);
  EmberRuleContext counted = *self;

  counted.duration = fmax (ember_rule_context_get_elapsed (self), 1);
  if (self->cpu == nullptr && cpu != nullptr && cpu->spec.unit == EMBER_UNIT_NANOSECONDS)
    counted.cpu_seconds = ember_rule_context_sum_metric (self, cpu) / 1e9;
  return ember_rule_context_compute_impact (&counted, seconds);
}

bool
ember_rule_context_is_warming_up (const EmberRuleContext *self)
{
  const EmberPoint uptime = get_last_point (self, "jvm-uptime");

  return isnan (uptime.value) || uptime.value - (double) (uptime.time - self->start) < WARM_UP_NANOSECONDS;
}

EmberFinding *
ember_rule_context_add_symptom (EmberRuleContext *self,
                                const char *kind,
                                double impact,
                                EmberSeverity max_severity,
                                char *title,
                                const char *advice)
{
  EmberFinding *finding = ember_rule_context_add_finding (self, kind, impact, title, advice);
  const EmberSeverity severity = ember_finding_get_severity (finding);

  g_assert (impact > 0);
  if (severity > EMBER_SEVERITY_INFO)
    finding->impact = ember_severity_get_min_impact (MIN (severity, max_severity));
  return finding;
}

static guint32
select_matching_entry (guint32 entry, gpointer classifier)
{
  return ember_stack_classifier_find_row (classifier, entry);
}

static bool
set_main_site (EmberFinding *finding, const EmberSites *sites)
{
  guint64 total_weight = 0;

  for (guint i = 0; sites != nullptr && i < sites->sites->len; i++)
    total_weight += ember_sites_get (sites, i)->cost.weight;
  if (total_weight == 0 || ember_sites_get (sites, 0)->cost.weight < total_weight / 3 ||
      ember_sites_get (sites, 0)->cost.count < MIN_SITE_SAMPLES)
    return false;
  ember_finding_set_site (finding, sites, 0);
  return finding->is_own;
}

bool
ember_rule_context_attribute (EmberRuleContext *self,
                              EmberFinding *finding,
                              const EmberMetric *metric,
                              const char *patterns)
{
  /* A finding below EMBER_IMPACT_LOW will be dropped, and loading a metric can mean reading the file again. */
  if (metric == nullptr || finding->query != nullptr || finding->impact < EMBER_IMPACT_LOW)
    return finding->is_own;
  if (patterns == nullptr)
    return set_main_site (finding, ember_rule_context_get_sites (self, metric));

  g_autoptr (EmberSlice) slice = ember_rule_context_slice (self, metric);

  if (slice == nullptr)
    return false;

  g_autoptr (EmberStackClassifier) classifier =
      ember_stack_classifier_new (slice, (gconstpointer) &patterns, sizeof patterns, 1);
  g_autoptr (EmberSites) sites = ember_sites_new (slice, select_matching_entry, classifier);

  return set_main_site (finding, sites);
}

void
ember_finding_promote_to_cause (EmberFinding *self, double impact)
{
  if (self->is_own)
    self->impact = fmin (impact, 1);
}
