#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

typedef struct
{
  guint64 count;
  gint64 total;
  gint64 longest;
} Pauses;

static Pauses
sum_pauses (const EmberRuleContext *context)
{
  Pauses pauses = {};

  for (guint i = 0; i < context->profile->markers->len; i++)
    {
      const EmberMarker *marker = &g_array_index (context->profile->markers, EmberMarker, i);

      if (marker->time < context->start || marker->time >= context->end)
        continue;

      const gint64 duration = MIN (marker->duration, context->end - marker->time);

      pauses.count++;
      pauses.total = MIN (pauses.total + duration, context->end - context->start);
      pauses.longest = MAX (pauses.longest, duration);
    }
  return pauses;
}

void
ember_detect_gc_pauses (EmberRuleContext *context)
{
  const Pauses pauses = context->duration > 0 ? sum_pauses (context) : (Pauses){};
  const double share = pauses.count > 0 ? (double) pauses.total / 1e9 / context->duration : 0;

  if (EMBER_PAUSE_FACTOR * share < EMBER_IMPACT_LOW)
    return;

  const EmberSites *calls =
      ember_rule_context_get_sites (context, ember_profile_find_metric (context->profile, "jdk.SystemGC"));
  const EmberLabel total = ember_format_amount ((double) pauses.total, EMBER_UNIT_NANOSECONDS);
  const EmberLabel share_label = ember_format_amount (share, EMBER_UNIT_FRACTION);

  if (calls != nullptr && calls->slice->total.weight > (guint64) pauses.total / 2)
    {
      EmberFinding *finding = ember_rule_context_add_finding (
          context, "gc", EMBER_PAUSE_FACTOR * share,
          g_strdup_printf (_ ("GC paused the program for %s (%s of the time), mostly in calls of System.gc()"),
                           total.text, share_label.text),
          _ ("Remove the call, or run with -XX:+DisableExplicitGC or -XX:+ExplicitGCInvokesConcurrent."));

      ember_finding_set_site (finding, calls, 0);
      return;
    }

  const EmberSites *allocations =
      ember_rule_context_get_sites (context, ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_ALLOCATION));
  EmberFinding *finding = ember_rule_context_add_finding (
      context, "gc", EMBER_PAUSE_FACTOR * share,
      g_strdup_printf (_ ("GC paused the program for %s (%s of the time, at most %s at once)"), total.text,
                       share_label.text, ember_format_amount ((double) pauses.longest, EMBER_UNIT_NANOSECONDS).text),
      _ ("Allocate less, starting with the line that allocates most, or give the JVM a larger heap."));

  if (allocations != nullptr)
    ember_finding_set_site (finding, allocations, 0);
}
