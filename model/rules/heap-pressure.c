/* A heap that is too small for the live data or the allocation rate. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MIN_OCCUPANCY = 0.8;
static constexpr guint MIN_COLLECTIONS = 3;
static constexpr double MIN_FAILURES = 3;

/* The minimum over the later half of the collections allows for a heap that fills up during the capture. */
static void
check_occupancy (EmberRuleContext *context)
{
  const EmberPoints heap = ember_rule_context_get_points (context, "heap-after-gc");
  const double max_heap = ember_rule_context_get_setting (context, "max-heap");
  double live_bytes = max_heap;

  for (guint i = heap.length / 2; i < heap.length; i++)
    live_bytes = MIN (live_bytes, heap.points[i].value);
  if (heap.length - heap.length / 2 >= MIN_COLLECTIONS && max_heap > 0 && live_bytes >= MIN_OCCUPANCY * max_heap)
    ember_rule_context_add_symptom (
        context, "heap-pressure", EMBER_IMPACT_MEDIUM, EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (_ ("The heap stays at least %s full after GC (%s of %s)"),
                         ember_format_fraction (live_bytes / max_heap).text,
                         ember_format_amount (live_bytes, EMBER_UNIT_BYTES).text,
                         ember_format_amount (max_heap, EMBER_UNIT_BYTES).text),
        _ ("Each collection frees little, so the next follows soon. Raise -Xmx, or keep less in the heap."));
}

static void
check_failures (EmberRuleContext *context)
{
  const double n_failures = ember_rule_context_summarize (context, "gc-failures").sum;

  if (n_failures > 0)
    ember_rule_context_add_symptom (
        context, "heap-pressure", n_failures >= MIN_FAILURES ? EMBER_IMPACT_MEDIUM : EMBER_IMPACT_LOW,
        EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (_ ("The collector ran out of space (evacuation, promotion or concurrent-mode failures: %s)"),
                         ember_format_rounded (n_failures).text),
        _ ("Such collections are much slower than others. Raise -Xmx, or start concurrent collection earlier."));
}

static void
check_stalls (EmberRuleContext *context)
{
  const double time = ember_rule_context_summarize (context, "allocation-stall-time").sum;
  const double impact = ember_rule_context_compute_wait_impact (context, time / 1e9);

  if (impact < EMBER_IMPACT_LOW)
    return;

  EmberFinding *finding = ember_rule_context_add_symptom (
      context, "gc", impact, context->is_machine_saturated ? EMBER_SEVERITY_MEDIUM : EMBER_SEVERITY_HIGH,
      g_strdup_printf (_ ("Threads stalled for %s until the collector had freed memory"),
                       ember_format_duration (time).text),
      _ ("The program allocates faster than ZGC collects. Allocate less, or raise -Xmx or -XX:ConcGCThreads."));

  ember_rule_context_attribute (context, finding, ember_profile_find_metric (context->profile, "jdk.ZAllocationStall"),
                                nullptr);
}

void
ember_detect_heap_pressure (EmberRuleContext *context)
{
  check_occupancy (context);
  check_failures (context);
  check_stalls (context);
}
