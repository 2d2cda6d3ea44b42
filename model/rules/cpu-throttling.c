/* A container that uses up its CPU quota. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MIN_PERIODS = 50;
/* A throttled period still runs until its quota is spent. */
static constexpr double LOST_SHARE_OF_PERIOD = 0.5;

void
ember_detect_cpu_throttling (EmberRuleContext *context)
{
  const EmberMeasurementSummary periods = ember_rule_context_summarize (context, "quota-periods");
  const EmberMeasurementSummary throttled = ember_rule_context_summarize (context, "throttled-periods");
  const double time = ember_rule_context_summarize (context, "throttled-time").increase;
  const char *advice = _ ("All threads stop until the next period once the quota is spent. Raise the CPU limit, or run "
                          "fewer threads at once.");

  if (periods.increase >= MIN_PERIODS && periods.seconds > 0 && throttled.increase > 0 && time > 0)
    {
      const double share = MIN (throttled.increase / periods.increase, 1);

      ember_rule_context_add_symptom (
          context, "cpu-throttling", MIN (LOST_SHARE_OF_PERIOD * share, time / 1e9 / periods.seconds),
          EMBER_SEVERITY_HIGH,
          g_strdup_printf (_ ("The container was throttled for %s, in %s of its CPU periods"),
                           ember_format_duration (time).text, ember_format_fraction (share).text),
          advice);
    }
  /* The JVM reads the counters every 30 s, so a short recording has only the totals. */
  else if (periods.count == 1 && periods.max >= MIN_PERIODS && throttled.max > 0)
    {
      const double share = MIN (throttled.max / periods.max, 1);

      ember_rule_context_add_symptom (
          context, "cpu-throttling", LOST_SHARE_OF_PERIOD * share, EMBER_SEVERITY_MEDIUM,
          g_strdup_printf (_ ("The container was throttled in %s of its CPU periods since it started"),
                           ember_format_fraction (share).text),
          advice);
    }
}
