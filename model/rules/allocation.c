#include <glib/gi18n.h>

#include "model/rules/library-work.h"
#include "model/rules/rules.h"

/* What it costs to allocate, initialize and collect a byte. A JVM's CPU samples miss most of this. */
static constexpr double SECONDS_PER_BYTE = 0.5e-9;

static char *
format_title (const EmberSites *sites, guint index, const EmberLibraryWork *work)
{
  const guint64 weight = ember_sites_get (sites, index)->cost.weight;
  const EmberLabel amount = ember_metric_format (sites->slice->metric, weight);
  const EmberLabel share = ember_format_share (weight, sites->slice->total.weight);

  if (work != nullptr)
    return g_strdup_printf (_ ("One line allocates %s for %s (%s of all allocation)"), amount.text, _ (work->name),
                            share.text);

  const char *class_name = ember_sites_find_main_detail (sites, index);

  if (class_name != nullptr)
    return g_strdup_printf (_ ("One line allocates %s, mostly %s (%s of all allocation)"), amount.text, class_name,
                            share.text);
  return g_strdup_printf (_ ("One line allocates %s (%s of all allocation)"), amount.text, share.text);
}

void
ember_detect_allocation (EmberRuleContext *context)
{
  const EmberSites *sites =
      ember_rule_context_get_sites (context, ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_ALLOCATION));

  if (sites == nullptr || sites->slice->metric->spec.unit != EMBER_UNIT_BYTES)
    return;

  const EmberSlice *slice = sites->slice;
  const double total_impact = ember_rule_context_compute_impact (
      context, SECONDS_PER_BYTE * ember_metric_get_amount (slice->metric, slice->total.weight));

  for (guint i = 0; i < MIN (sites->sites->len, EMBER_MAX_SITES_PER_RULE); i++)
    {
      const EmberCost cost = ember_sites_get (sites, i)->cost;
      double impact =
          total_impact * ember_compute_share (cost.weight, slice->total.weight) * ember_compute_confidence (cost.count);

      /* Without a rate or CPU samples, nothing shows that allocation matters. */
      if (context->duration == 0 && context->cpu == nullptr)
        impact *= EMBER_IMPACT_MAX_MEDIUM;
      if (impact < EMBER_IMPACT_LOW)
        continue;

      const EmberLibraryWork *work = ember_library_work_find (sites, i);
      EmberFinding *finding = ember_rule_context_add_finding (
          context, "allocation", impact, format_title (sites, i, work),
          work != nullptr ? _ (work->advice)
                          : _ ("Reuse the object, allocate a smaller one, or move the allocation out of the loop."));

      ember_finding_set_site (finding, sites, i);
      finding->local_symptoms = cost.weight > slice->total.weight / 2 ? "gc" : nullptr;
      finding->adds_symptoms = true;
    }
}
