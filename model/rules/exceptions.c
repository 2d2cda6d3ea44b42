#include <glib/gi18n.h>

#include "model/rules/file-findings.h"
#include "model/rules/rules.h"

/* What it costs to fill in a stack trace and to unwind. A JVM's CPU samples miss most of this. */
static constexpr double SECONDS_PER_EXCEPTION = 10e-6;

static void
add_throwing_site (EmberRuleContext *context, const EmberSites *sites, guint index, double rate, double impact)
{
  const char *class_name = ember_sites_find_main_detail (sites, index);
  const EmberLabel count = ember_format_count ((guint64) rate);
  char *title;

  if (class_name != nullptr)
    title = g_strdup_printf (_ ("One line throws about %s exceptions a second, mostly %s"), count.text, class_name);
  else
    title = g_strdup_printf (_ ("One line throws about %s exceptions a second"), count.text);

  EmberFinding *finding = ember_rule_context_add_finding (
      context, "exceptions", impact, title,
      _ ("Test for the condition instead of catching it, or throw an exception that has no stack trace."));

  ember_finding_set_site (finding, sites, index);
  finding->local_symptoms = "cpu-hotspot allocation";
}

static double
measure_throw_rate (const EmberRuleContext *context)
{
  return ember_points_compute_rate (ember_rule_context_get_points (context, "throwables"));
}

void
ember_detect_exceptions (EmberRuleContext *context)
{
  if (context->duration == 0)
    return;

  const EmberMetric *metric = ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_EXCEPTIONS);
  const EmberSites *sites = ember_rule_context_get_sites (context, metric);
  /* The events may be a throttled sample, while the JVM's counter has every exception. */
  double rate = ember_sum_over_captures (context, measure_throw_rate);

  if (sites != nullptr)
    rate = MAX (rate, ember_metric_get_amount (metric, sites->slice->total.weight) / context->duration);

  const double impact = ember_rule_context_compute_impact (context, SECONDS_PER_EXCEPTION * rate * context->duration);

  if (impact < EMBER_IMPACT_LOW)
    return;
  /* A few events can be errors, which are recorded even when exceptions are not. */
  if (sites == nullptr || (double) sites->slice->total.count < context->duration)
    {
      ember_rule_context_add_finding (context, "exceptions", MIN (impact, EMBER_IMPACT_MAX_MEDIUM),
                                      g_strdup_printf (_ ("The program throws about %s exceptions a second"),
                                                       ember_format_count ((guint64) rate).text),
                                      _ ("To see where, record with jdk.JavaExceptionThrow#enabled=true."));
      return;
    }
  for (guint i = 0; i < MIN (sites->sites->len, EMBER_MAX_SITES_PER_RULE); i++)
    {
      const double share = ember_compute_share (ember_sites_get (sites, i)->cost.weight, sites->slice->total.weight);

      if (share * impact >= EMBER_IMPACT_LOW)
        add_throwing_site (context, sites, i, share * rate, share * impact);
    }
}
