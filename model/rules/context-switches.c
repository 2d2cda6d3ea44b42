/* Threads that block and wake so often that switching costs as much as their work. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

/* What it costs to switch, and to refill the caches afterwards. */
static constexpr double SECONDS_PER_SWITCH = 5e-6;
static constexpr double MIN_RATE = 10000;
static constexpr double MIN_COUNT = 5000;

void
ember_detect_context_switches (EmberRuleContext *context)
{
  const EmberMetric *metric = ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_CONTEXT_SWITCHES);
  const double count = ember_rule_context_sum_metric (context, metric);
  const double elapsed = ember_rule_context_get_elapsed (context);
  const double machine_rate = ember_rule_context_summarize (context, "context-switch-rate").mean;
  const char *advice = _ ("Threads hand over work in small pieces or contend for a lock. Batch the work, or use fewer "
                          "threads.");

  if (count >= MIN_COUNT && elapsed > 0 && count >= MIN_RATE * elapsed)
    {
      EmberFinding *finding = ember_rule_context_add_symptom (
          context, "context-switches", ember_rule_context_compute_overhead_impact (context, SECONDS_PER_SWITCH * count),
          EMBER_SEVERITY_MEDIUM,
          g_strdup_printf (_ ("Threads are switched about %s times a second"),
                           ember_format_rounded (count / elapsed).text),
          advice);

      ember_rule_context_attribute (context, finding, metric, nullptr);
      if (finding->query == nullptr)
        finding->query = ember_query_with_metric (context->query, metric->spec.id);
    }
  /* The JVM reports the rate of the whole machine. */
  else if (machine_rate >= MIN_RATE &&
           machine_rate >= MIN_RATE * ember_rule_context_get_setting (context, "cpu-count") &&
           !context->is_machine_saturated)
    ember_rule_context_add_symptom (context, "context-switches", EMBER_IMPACT_LOW, EMBER_SEVERITY_LOW,
                                    g_strdup_printf (_ ("The machine switches threads about %s times a second"),
                                                     ember_format_rounded (machine_rate).text),
                                    advice);
}
