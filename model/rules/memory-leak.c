#include <glib/gi18n.h>
#include <math.h>

#include "model/rules/file-findings.h"
#include "model/rules/rules.h"

static constexpr double MIN_GROWTH_BYTES = 8 << 20;
static constexpr double MIN_RELATIVE_GROWTH = 0.1;
/* A healthy JVM has a few old-object samples. */
static constexpr guint64 MIN_SITE_SAMPLES = 12;
static constexpr double MIN_SITE_SHARE = 0.3;
/* A leak costs no time until memory runs out, so its impact is fixed. */
static constexpr double LEAK_IMPACT = 0.4;

/* Returns by how many bytes the heap's minimum, which is its size after a collection, grew steadily; or 0. */
static double
measure_heap_growth (const EmberRuleContext *context)
{
  const EmberPoints heap = ember_rule_context_get_points (context, "heap-used");
  double minima[EMBER_N_TIME_PARTS] = { INFINITY, INFINITY, INFINITY };
  double first = INFINITY, last = 0;
  guint n_parts = 0;

  for (const EmberPoint *point = heap.points; point != nullptr && point < heap.points + heap.length; point++)
    minima[ember_rule_context_get_part (context, point->time)] =
        fmin (minima[ember_rule_context_get_part (context, point->time)], point->value);
  for (guint part = 0; part < EMBER_N_TIME_PARTS; part++)
    {
      if (isinf (minima[part]))
        continue;
      if (n_parts++ > 0 && minima[part] < last + MIN_GROWTH_BYTES / EMBER_N_TIME_PARTS)
        return 0;
      first = fmin (first, minima[part]);
      last = minima[part];
    }
  return n_parts > 1 && last - first >= fmax (MIN_GROWTH_BYTES, MIN_RELATIVE_GROWTH * first) ? last - first : 0;
}

/* Returns whether `metric` has a line that retains enough for a finding. */
static bool
add_retaining_site (EmberRuleContext *context, const EmberMetric *metric, double heap_growth)
{
  const EmberSites *sites = ember_rule_context_get_sites (context, metric);
  const EmberCost cost = sites != nullptr ? ember_sites_get (sites, 0)->cost : (EmberCost){};

  if (cost.count < MIN_SITE_SAMPLES || ember_compute_share (cost.weight, sites->slice->total.weight) < MIN_SITE_SHARE ||
      (metric->spec.unit == EMBER_UNIT_BYTES && ember_metric_get_amount (metric, cost.weight) < MIN_GROWTH_BYTES &&
       heap_growth == 0))
    return false;

  const char *advice =
      _ ("Find the collection, cache or listener list that keeps these objects, and bound it or remove them from it.");
  const EmberLabel share = ember_format_share (cost.weight, sites->slice->total.weight);
  const EmberLabel amount = ember_metric_format (metric, cost.weight);
  EmberFinding *finding;

  if (heap_growth > 0 && !g_str_has_prefix (metric->spec.id, "native"))
    finding = ember_rule_context_add_finding (
        context, "memory-leak", LEAK_IMPACT,
        g_strdup_printf (_ ("The heap grew by at least %s after GC, and one line allocated %s of the survivors"),
                         ember_format_amount (heap_growth, EMBER_UNIT_BYTES).text, share.text),
        advice);
  else if (ember_rule_context_is_steady (context, sites))
    finding = ember_rule_context_add_finding (
        context, "memory-leak", LEAK_IMPACT,
        g_strdup_printf (_ ("One line keeps allocating memory that is not freed: %s"), amount.text),
        _ ("Free the memory, or bound the collection that keeps it."));
  else
    finding = ember_rule_context_add_finding (
        context, "memory-leak", EMBER_IMPACT_MEDIUM,
        g_strdup_printf (_ ("One line allocated %s of what is still in use (%s)"), share.text, amount.text),
        _ ("This is a leak only if it keeps growing. Compare with a later capture."));
  ember_finding_set_site (finding, sites, 0);
  /* A compiler or a database that fills its tables looks the same. */
  if (!finding->is_own)
    finding->impact = EMBER_IMPACT_MEDIUM;
  if (finding->impact >= EMBER_IMPACT_HIGH)
    finding->global_symptoms = "gc";
  return true;
}

void
ember_detect_memory_leaks (EmberRuleContext *context)
{
  const double heap_growth = context->duration > 0 ? ember_sum_over_captures (context, measure_heap_growth) : 0;
  bool has_site = false;

  for (guint i = 0; i < context->profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (context->profile->metrics, i);

      if (!metric->is_baseline && ember_metric_get_role (metric) == EMBER_METRIC_ROLE_RETAINED_MEMORY)
        has_site |= add_retaining_site (context, metric, heap_growth);
    }
  /* Young collections alone also raise the minimum, by promoting garbage. */
  if (heap_growth > 0 && !has_site)
    ember_rule_context_add_finding (
        context, "memory-leak", EMBER_IMPACT_LOW,
        g_strdup_printf (_ ("The heap grew by at least %s after GC"),
                         ember_format_amount (heap_growth, EMBER_UNIT_BYTES).text),
        _ ("No line stands out among the survivors. To see them all, record for longer with settings=profile, and dump "
           "with path-to-gc-roots=true."));
}
