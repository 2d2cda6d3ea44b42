/* Platform threads and processes that are started for single tasks. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

typedef struct
{
  const char *kind;
  const char *metric;
  const char *running_total; /* a measurement, for recordings without the events; or nullptr */
  double seconds;            /* to create, schedule and destroy one. A JVM's CPU samples miss most of this */
  double min_count;          /* pools and start-up scripts start fewer */
  const char *title;
  const char *advice;
} ChurnSpec;

static const ChurnSpec specs[] = {
  { "thread-churn", "jdk.ThreadStart", "started-threads", 200e-6, 500,
    N_ ("The program starts about %s threads a second"),
    N_ ("Run the tasks on one long-lived pool, or on virtual threads.") },
  { "process-churn", "jdk.ProcessStart", nullptr, 3e-3, 50, N_ ("The program starts about %s processes a second"),
    N_ ("Call a library instead, or keep one process and send it all the work.") },
};

static void
check_starts (EmberRuleContext *context, const ChurnSpec *spec)
{
  const EmberMetric *starts = ember_profile_find_metric (context->profile, spec->metric);
  double count = ember_rule_context_sum_metric (context, starts);

  if (spec->running_total != nullptr)
    count = MAX (count, ember_rule_context_summarize (context, spec->running_total).increase);
  if (count < spec->min_count)
    return;

  const double impact = ember_rule_context_compute_overhead_impact (context, spec->seconds * count);
  EmberFinding *finding = ember_rule_context_add_symptom (
      context, spec->kind, impact, EMBER_SEVERITY_MEDIUM,
      g_strdup_printf (_ (spec->title), ember_format_rounded (count / context->duration).text), _ (spec->advice));

  ember_rule_context_attribute (context, finding, starts, nullptr);
  ember_finding_promote_to_cause (finding, impact);
  finding->local_symptoms = "cpu-hotspot allocation";
}

void
ember_detect_thread_churn (EmberRuleContext *context)
{
  for (gsize i = 0; i < G_N_ELEMENTS (specs) && context->duration > 0; i++)
    check_starts (context, &specs[i]);
}
