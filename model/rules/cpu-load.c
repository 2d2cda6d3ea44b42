/* Threads that are ready to run and get no CPU. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MIN_SATURATED_LOAD = 0.9;
static constexpr guint MIN_READINGS = 3;
/* A program with less of the machine than this needs little CPU, or gets little. */
static constexpr double MIN_COMPETING_LOAD = 0.05;
static constexpr double MIN_PREEMPTED_SHARE = 0.2;
static constexpr double MIN_PREEMPTED_SECONDS = 0.5;

static void
check_preemption (EmberRuleContext *context)
{
  const EmberMetric *metric = ember_profile_find_metric (context->profile, "preempted");
  const double seconds = ember_rule_context_sum_metric (context, metric) / 1e9;

  if (seconds < MIN_PREEMPTED_SECONDS || context->cpu == nullptr ||
      seconds < MIN_PREEMPTED_SHARE * (seconds + context->cpu_seconds))
    return;

  EmberFinding *finding = ember_rule_context_add_symptom (
      context, "busy-machine", EMBER_IMPACT_MEDIUM, EMBER_SEVERITY_MEDIUM,
      g_strdup_printf (_ ("Runnable threads waited %s for a CPU"), ember_format_duration (seconds * 1e9).text),
      _ ("More threads are runnable than there are CPUs. Run fewer, move other work away, or add CPUs."));

  finding->query = ember_query_with_metric (context->query, metric->spec.id);
}

void
ember_detect_cpu_load (EmberRuleContext *context)
{
  const EmberMeasurementSummary jvm = ember_rule_context_summarize (context, "cpu-jvm");

  if (jvm.count >= MIN_READINGS && context->is_machine_saturated)
    ember_rule_context_add_symptom (
        context, "busy-machine", jvm.mean >= MIN_COMPETING_LOAD ? EMBER_IMPACT_MEDIUM : EMBER_IMPACT_LOW,
        EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (
            _ ("Other processes used %s of the machine’s CPUs, and the JVM %s"),
            ember_format_fraction (ember_rule_context_summarize (context, "cpu-machine").mean - jvm.mean).text,
            ember_format_fraction (jvm.mean).text),
        _ ("Threads wait for a CPU, which lengthens every pause and wait in this capture. Move the other work away, or "
           "add CPUs."));
  else if (jvm.count >= MIN_READINGS && jvm.mean >= MIN_SATURATED_LOAD)
    ember_rule_context_add_symptom (
        context, "cpu-saturation", EMBER_IMPACT_LOW, EMBER_SEVERITY_LOW,
        g_strdup_printf (_ ("The JVM used %s of the machine’s CPUs"), ember_format_fraction (jvm.mean).text),
        _ ("More threads will not help. Reduce the CPU time of the work, or add CPUs."));
  check_preemption (context);
}
