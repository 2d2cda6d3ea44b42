/* A full code cache, which stops the JIT compiler. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

/* Compiled code is about ten times as fast. */
static constexpr double INTERPRETER_OVERHEAD = 0.9;

static EmberCost
sum_interpreted_cost (const EmberSlice *slice)
{
  EmberCost cost = {};

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    if (ember_symbols_get_frame (slice->symbols, ember_slice_get_leaf (slice, entry))->kind ==
        EMBER_FRAME_KIND_INTERPRETED)
      ember_cost_add (&cost, slice->self_costs[entry]);
  return cost;
}

void
ember_detect_full_code_cache (EmberRuleContext *context)
{
  const double n_failures = MAX (ember_rule_context_summarize (context, "code-cache-failures").sum,
                                 ember_rule_context_summarize (context, "code-cache-full-count").max);
  const char *advice = _ ("Methods that are not compiled yet stay interpreted. Raise -XX:ReservedCodeCacheSize.");

  if (n_failures == 0)
    return;
  if (context->cpu == nullptr)
    {
      ember_rule_context_add_symptom (context, "code-cache", EMBER_IMPACT_MEDIUM, EMBER_SEVERITY_MEDIUM,
                                      g_strdup (_ ("The code cache filled up")), advice);
      return;
    }

  const EmberSlice *slice = context->cpu->slice;
  const EmberCost cost = sum_interpreted_cost (slice);
  const double impact = INTERPRETER_OVERHEAD * ember_compute_confidence (cost.count) *
                        ember_rule_context_compute_cpu_impact (
                            context, ember_rule_context_estimate_seconds (context, slice, cost.weight));
  EmberFinding *finding = ember_rule_context_add_symptom (
      context, "code-cache", MAX (impact, EMBER_IMPACT_MEDIUM), EMBER_SEVERITY_HIGH,
      g_strdup_printf (_ ("The code cache filled up, and %s of the CPU goes to interpreted code"),
                       ember_format_share (cost.weight, slice->total.weight).text),
      advice);

  finding->query = ember_query_ref (slice->query);
}
