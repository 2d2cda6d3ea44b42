#include <glib/gi18n.h>

#include "model/rules/rules.h"

void
ember_detect_pinning (EmberRuleContext *context)
{
  const EmberSites *sites =
      ember_rule_context_get_sites (context, ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_PINNING));

  for (guint i = 0; sites != nullptr && i < MIN (sites->sites->len, EMBER_MAX_SITES_PER_RULE); i++)
    {
      const guint64 weight = ember_sites_get (sites, i)->cost.weight;
      const double impact = ember_rule_context_compute_impact (
          context, ember_rule_context_estimate_seconds (context, sites->slice, weight));

      if (impact < EMBER_IMPACT_LOW)
        break;

      const EmberLabel time = ember_metric_format (sites->slice->metric, weight);
      const char *reason = ember_sites_find_main_detail (sites, i);
      char *title;

      if (reason != nullptr)
        title = g_strdup_printf (_ ("Virtual threads pinned their carriers for %s: %s"), time.text, reason);
      else
        title = g_strdup_printf (_ ("Virtual threads pinned their carriers for %s"), time.text);

      EmberFinding *finding = ember_rule_context_add_finding (
          context, "pinning", impact, title,
          _ ("Do not block inside a class initializer, under a native frame or, before JDK 24, inside synchronized. "
             "Other virtual threads cannot use the carrier meanwhile."));

      ember_finding_set_site (finding, sites, i);
      finding->local_symptoms = "slow-io sleep lock-contention";
    }
}
