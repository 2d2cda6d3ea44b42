/* Memory that is mapped and touched again and again, or read from disk. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

/* What it costs to take the fault, clear the page and unmap it later; and to read a page from an SSD. */
static constexpr double SECONDS_PER_MINOR_FAULT = 2e-6;
static constexpr double SECONDS_PER_MAJOR_FAULT = 200e-6;
/* The start of a program costs less than this. */
static constexpr double MIN_SECONDS = 0.05;

static void
check_metric (EmberRuleContext *context, const EmberMetric *metric, bool is_major)
{
  const double count = ember_rule_context_sum_metric (context, metric);
  const double seconds = count * (is_major ? SECONDS_PER_MAJOR_FAULT : SECONDS_PER_MINOR_FAULT);
  const double elapsed = ember_rule_context_get_elapsed (context);

  if (seconds < MIN_SECONDS || elapsed == 0)
    return;

  const double impact = ember_rule_context_compute_overhead_impact (context, seconds);
  EmberFinding *finding = ember_rule_context_add_symptom (
      context, "page-faults", impact, EMBER_SEVERITY_MEDIUM,
      g_strdup_printf (is_major ? _ ("The program takes about %s major page faults a second")
                                : _ ("The program takes about %s page faults a second"),
                       ember_format_rounded (count / elapsed).text),
      is_major ? _ ("Each waits for the disk. Add memory, or read the mapped files in order.")
               : _ ("Memory is touched right after it is mapped. Reuse buffers instead of allocating new ones, or use "
                    "huge pages."));

  if (ember_rule_context_attribute (context, finding, metric, nullptr))
    {
      const EmberSites *sites = ember_rule_context_get_sites (context, metric);
      const EmberCost cost = ember_sites_get (sites, 0)->cost;

      if (ember_rule_context_is_steady (context, sites))
        ember_finding_promote_to_cause (finding, impact * ember_compute_confidence (cost.count) *
                                                     ember_compute_share (cost.weight, sites->slice->total.weight));
      if (finding->impact >= EMBER_IMPACT_HIGH)
        finding->local_symptoms = "cpu-hotspot allocation";
    }
  if (finding->query == nullptr)
    finding->query = ember_query_with_metric (context->query, metric->spec.id);
}

void
ember_detect_page_faults (EmberRuleContext *context)
{
  bool is_checked[2] = {};

  for (guint i = 0; i < context->profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (context->profile->metrics, i);
      const bool is_major = g_str_has_prefix (metric->spec.id, "major");

      if (metric->is_baseline || is_checked[is_major] ||
          ember_metric_get_role (metric) != EMBER_METRIC_ROLE_PAGE_FAULTS)
        continue;
      is_checked[is_major] = true;
      check_metric (context, metric, is_major);
    }
}
