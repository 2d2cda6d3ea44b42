/* A machine or a container that is short of memory. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MIN_USED_SHARE = 0.9;
static constexpr double MIN_SWAPPED_BYTES = 64 << 20;

void
ember_detect_memory_pressure (EmberRuleContext *context)
{
  const double n_hits = ember_rule_context_summarize (context, "memory-limit-hits").increase;
  const EmberPoints swap = ember_rule_context_get_points (context, "swap-free");
  const double swapped_bytes = swap.length > 0 ? swap.points[0].value - swap.points[swap.length - 1].value : 0;

  /* The page cache also counts toward the limit, and reclaiming it is cheap. */
  if (n_hits > 0)
    ember_rule_context_add_symptom (
        context, "memory-pressure", EMBER_IMPACT_LOW, EMBER_SEVERITY_LOW,
        g_strdup_printf (_ ("The container reached its memory limit (failed charges: %s)"),
                         ember_format_rounded (n_hits).text),
        _ ("The kernel reclaims pages each time, and may kill the JVM. Raise the limit, or lower -Xmx."));
  /* Some JVMs count the page cache as used, so a full memory alone proves nothing. */
  if (swapped_bytes >= MIN_SWAPPED_BYTES &&
      ember_rule_context_summarize (context, "memory-used").max >=
          MIN_USED_SHARE * ember_rule_context_get_setting (context, "memory-total"))
    ember_rule_context_add_symptom (
        context, "memory-pressure", EMBER_IMPACT_MEDIUM, EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (_ ("The machine’s memory is full, and it swapped out %s"),
                         ember_format_amount (swapped_bytes, EMBER_UNIT_BYTES).text),
        _ ("A collection touches the whole heap, and waits for each page in swap. Add memory, or lower -Xmx."));
}
