#include <glib/gi18n.h>

#include "model/rules/library-work.h"
#include "model/rules/rules.h"
#include "model/store/names.h"

/* The cost of a whole method says less than that of one line, and cost without own code is harder to remove. */
static constexpr double METHOD_FACTOR = 0.7;
static constexpr double LIBRARY_FACTOR = 0.7;
/* Well-known work can usually be removed altogether. */
static constexpr double KNOWN_WORK_FACTOR = 1.25;
/* Only the methods of this many of the heaviest sites are candidates. */
static constexpr guint MAX_CANDIDATES = 12;

static EmberFunctionId
get_site_function (const EmberSites *sites, guint index)
{
  return ember_symbols_get_frame (sites->slice->symbols, ember_sites_get (sites, index)->frame)->function;
}

/* Returns the cost of all sites in the method of the one at `index`, or 0 if an earlier site is in that method. */
static EmberCost
sum_method_cost (const EmberSites *sites, guint index)
{
  EmberCost cost = {};

  for (guint i = 0; i < sites->sites->len; i++)
    {
      if (get_site_function (sites, i) != get_site_function (sites, index))
        continue;
      if (i < index)
        return (EmberCost){};
      ember_cost_add (&cost, ember_sites_get (sites, i)->cost);
    }
  return cost;
}

static double
compute_impact (const EmberRuleContext *context, EmberCost cost)
{
  const EmberSlice *slice = context->cpu->slice;
  const double confidence =
      slice->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS ? 1 : ember_compute_confidence (cost.count);

  return confidence * ember_rule_context_compute_cpu_impact (
                          context, ember_rule_context_estimate_seconds (context, slice, cost.weight));
}

static void
add_hotspot (EmberRuleContext *context, guint index, EmberCost method_cost)
{
  const EmberSites *sites = context->cpu;
  const EmberSite *site = ember_sites_get (sites, index);
  const double line_impact = compute_impact (context, site->cost);
  const double method_impact = METHOD_FACTOR * compute_impact (context, method_cost);
  const double impact = MAX (line_impact, method_impact) * (site->is_own ? 1 : LIBRARY_FACTOR);

  if (impact * KNOWN_WORK_FACTOR < EMBER_IMPACT_LOW)
    return;

  const EmberLibraryWork *work = ember_library_work_find (sites, index);
  g_autofree char *method =
      ember_function_dup_label (ember_symbols_get_frame_function (sites->slice->symbols, site->frame));
  const EmberLabel method_share = ember_format_share (method_cost.weight, sites->slice->total.weight);
  const EmberLabel line_share = ember_format_share (site->cost.weight, sites->slice->total.weight);
  const EmberFunction *callee = line_impact >= method_impact ? ember_sites_find_main_callee (sites, index) : nullptr;
  const char *subject =
      ember_symbols_get_frame (sites->slice->symbols, site->frame)->line > 0 ? _ ("one line") : method;
  EmberFinding *finding;

  if (work != nullptr)
    {
      /* Translators: a share, “one line” or a method, and work such as “regex compilation”. */
      finding = ember_rule_context_add_finding (
          context, work->kind, impact * KNOWN_WORK_FACTOR,
          g_strdup_printf (_ ("%s of the CPU goes to %s, mostly for %s"), line_share.text, subject, _ (work->name)),
          _ (work->advice));
      finding->local_symptoms = work->explains_allocation ? "allocation" : nullptr;
    }
  else if (callee != nullptr && callee->language != EMBER_LANGUAGE_NONE)
    {
      g_autofree char *callee_label = ember_function_dup_label (callee);

      finding =
          ember_rule_context_add_finding (context, "cpu-hotspot", impact,
                                          g_strdup_printf (_ ("%s of the CPU goes to %s, mostly in its call of %s"),
                                                           line_share.text, subject, callee_label),
                                          _ ("Make this call less often, give it less to do, or cache its result."));
    }
  else
    {
      finding = ember_rule_context_add_finding (
          context, "cpu-hotspot", impact, g_strdup_printf (_ ("%s of the CPU goes to %s"), method_share.text, method),
          site->is_own ? _ ("Check how often this code runs and how its work grows with the data. Cache the result, or "
                            "use a better algorithm.")
                       : _ ("No frame on these stacks is known to be your code. Check the callers, or mark your code "
                            "as own code."));
    }
  ember_finding_set_site (finding, sites, index);
}

void
ember_detect_cpu_hotspots (EmberRuleContext *context)
{
  for (guint i = 0; context->cpu != nullptr && i < MIN (context->cpu->sites->len, MAX_CANDIDATES); i++)
    {
      const EmberCost method_cost = sum_method_cost (context->cpu, i);

      if (method_cost.weight > 0)
        add_hotspot (context, i, method_cost);
    }
}
