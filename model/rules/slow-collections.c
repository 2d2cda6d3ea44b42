/* Collections that take too long, whatever their share of the time. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double LOW_PAUSE_NANOSECONDS = 0.5e9;
static constexpr double MEDIUM_PAUSE_NANOSECONDS = 1e9;
/* A collector with this much CPU time per second of pause, or less, is waiting for a CPU or for swap. */
static constexpr double MAX_STARVED_PARALLELISM = 0.5;

static void
check_longest_pause (EmberRuleContext *context)
{
  const EmberMeasurementSummary pauses = ember_rule_context_summarize (context, "longest-gc-pause");

  if (pauses.max >= LOW_PAUSE_NANOSECONDS)
    ember_rule_context_add_symptom (
        context, "gc", pauses.max >= MEDIUM_PAUSE_NANOSECONDS ? EMBER_IMPACT_MEDIUM : EMBER_IMPACT_LOW,
        EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (_ ("One GC pause lasted %s, in the collection at %s"), ember_format_duration (pauses.max).text,
                         ember_format_time (pauses.max_time - context->profile->start, 100000000).text),
        _ ("If response time matters, lower -XX:MaxGCPauseMillis, or use a concurrent collector such as ZGC."));
}

static void
check_parallelism (EmberRuleContext *context)
{
  const double real_time = ember_rule_context_summarize (context, "gc-real-time").sum;
  const double cpu_time = ember_rule_context_summarize (context, "gc-user-time").sum +
                          ember_rule_context_summarize (context, "gc-system-time").sum;
  const double impact = ember_rule_context_compute_pause_impact (context, MAX (real_time - cpu_time, 0));

  if (impact >= EMBER_IMPACT_MEDIUM && cpu_time <= MAX_STARVED_PARALLELISM * real_time &&
      !context->is_machine_saturated)
    ember_rule_context_add_symptom (
        context, "gc", impact, EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (_ ("Collections took %s but got only %s of CPU time"), ember_format_duration (real_time).text,
                         ember_format_duration (cpu_time).text),
        _ ("The collector’s threads were not running. Check for other processes, a CPU quota, swapping, and a "
           "slow disk under the GC log."));
}

void
ember_detect_slow_collections (EmberRuleContext *context)
{
  check_longest_pause (context);
  check_parallelism (context);
}
