/* Pauses of all threads that are not collections. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MAX_MACHINE_LOAD = 0.7;

static const struct
{
  const char *measurement;
  const char *title; /* with the time and its share */
  const char *advice;
  const char *callers; /* patterns for the functions that request the operation, or nullptr */
} operations[] = {
  { "thread-dump-time", N_ ("Thread dumps paused the program for %s (%s of the time)"),
    N_ ("Each dump of all threads stops the JVM. Take fewer dumps, or sample with JFR instead."),
    "java.lang.Thread.dumpThreads;java.lang.Thread.getAllStackTraces;sun.management.ThreadImpl.*" },
  { "heap-dump-time", N_ ("Heap dumps paused the program for %s (%s of the time)"),
    N_ ("Take heap dumps from an instance that serves no requests."), nullptr },
  { "heap-inspection-time", N_ ("Heap inspections paused the program for %s (%s of the time)"),
    N_ ("Class histograms and the event jdk.ObjectCount walk the whole heap. Request them less often."), nullptr },
  { "bias-revocation-time", N_ ("Revoking biased locks paused the program for %s (%s of the time)"),
    N_ ("Run with -XX:-UseBiasedLocking, which is the default since JDK 15."), nullptr },
  { "redefinition-time", N_ ("Redefining classes paused the program for %s (%s of the time)"),
    N_ ("An agent instruments classes that are already loaded. Attach it at start-up, or narrow its scope."), nullptr },
  { "other-operation-time", N_ ("VM operations paused the program for %s (%s of the time)"),
    N_ ("Group the jdk.ExecuteVMOperation events by operation to see which."), nullptr },
  { "time-to-safepoint", N_ ("The JVM waited %s for threads to reach safepoints (%s of the time)"),
    N_ ("Look for long counted loops and large array copies, which delay every pause. -XX:+SafepointTimeout names "
        "the threads."),
    nullptr },
};

/* A thread that has no CPU cannot reach a safepoint, whatever its code. */
static bool
is_scheduling_delay (const EmberRuleContext *context, const char *measurement, double impact)
{
  return g_str_equal (measurement, "time-to-safepoint") &&
         (impact < EMBER_IMPACT_MEDIUM ||
          ember_rule_context_summarize (context, "cpu-machine").mean > MAX_MACHINE_LOAD);
}

void
ember_detect_safepoints (EmberRuleContext *context)
{
  for (gsize i = 0; i < G_N_ELEMENTS (operations) && context->duration > 0; i++)
    {
      const double time = ember_rule_context_summarize (context, operations[i].measurement).sum;
      const double impact = ember_rule_context_compute_pause_impact (context, time);

      if (impact < EMBER_IMPACT_LOW || is_scheduling_delay (context, operations[i].measurement, impact))
        continue;

      EmberFinding *finding = ember_rule_context_add_symptom (
          context, "safepoint", impact, EMBER_SEVERITY_MEDIUM,
          g_strdup_printf (_ (operations[i].title), ember_format_duration (time).text,
                           ember_format_fraction (MIN (time / 1e9 / context->duration, 1)).text),
          _ (operations[i].advice));

      if (operations[i].callers == nullptr)
        continue;
      ember_rule_context_attribute (context, finding,
                                    ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_ALLOCATION),
                                    operations[i].callers);
      ember_finding_promote_to_cause (finding, impact);
      finding->local_symptoms = "allocation cpu-hotspot gc";
    }
}
