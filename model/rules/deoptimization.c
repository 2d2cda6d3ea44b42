/* Compiled code that keeps falling back to the interpreter. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

/* What it costs to unpack a frame and to interpret the rest of the call. */
static constexpr double SECONDS_PER_DEOPTIMIZATION = 100e-6;
static constexpr double MIN_COUNT = 1000;

void
ember_detect_deoptimization (EmberRuleContext *context)
{
  const double count = ember_rule_context_summarize (context, "deoptimizations").sum;
  const double impact = ember_rule_context_compute_overhead_impact (context, SECONDS_PER_DEOPTIMIZATION * count);

  if (count < MIN_COUNT || impact < EMBER_IMPACT_LOW || context->duration == 0)
    return;

  EmberFinding *finding = ember_rule_context_add_symptom (
      context, "deoptimization", impact, EMBER_SEVERITY_MEDIUM,
      g_strdup_printf (_ ("Compiled code is deoptimized about %s times a second"),
                       ember_format_rounded (count / context->duration).text),
      _ ("The compiler’s assumptions keep failing. The jdk.Deoptimization events give the reason; simplify that "
         "branch or call, or try a newer JDK."));

  ember_rule_context_attribute (context, finding, ember_profile_find_metric (context->profile, "jdk.Deoptimization"),
                                nullptr);
  ember_finding_promote_to_cause (finding, impact);
  /* A JVM that warms up deoptimizes many methods, a few times each. */
  if (finding->frame == EMBER_NONE && ember_rule_context_is_warming_up (context))
    g_ptr_array_remove (context->findings, finding);
}
