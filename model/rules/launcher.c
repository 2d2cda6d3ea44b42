/* A line such as `compiler.run (arguments)`, below which the whole program runs, has every cost and explains none. */
#include <glib/gi18n.h>

#include "model/rules/library-work.h"
#include "model/rules/rules.h"

static constexpr double MIN_CPU_SHARE = 0.98;
/* A program has many stacks, while one slow call has a few heavy ones. */
static constexpr double MAX_STACK_SHARE = 0.05;

static bool
is_launcher (const EmberSites *sites)
{
  const EmberSite *site = ember_sites_get (sites, 0);

  return site->is_own && ember_compute_share (site->cost.weight, sites->slice->total.weight) >= MIN_CPU_SHARE &&
         ember_compute_share (sites->slice->self_costs[site->heaviest_entry].weight, site->cost.weight) <
             MAX_STACK_SHARE &&
         ember_sites_find_main_callee (sites, 0) != nullptr && ember_library_work_find (sites, 0) == nullptr;
}

void
ember_demote_launcher_findings (EmberRuleContext *context)
{
  if (context->cpu == nullptr || !is_launcher (context->cpu))
    return;

  const EmberSymbols *symbols = context->profile->symbols;
  const EmberFrame *launcher = ember_symbols_get_frame (symbols, ember_sites_get (context->cpu, 0)->frame);

  for (guint i = 0; i < context->findings->len; i++)
    {
      EmberFinding *finding = g_ptr_array_index (context->findings, i);

      if (finding->frame == EMBER_NONE ||
          ember_symbols_get_frame (symbols, finding->frame)->function != launcher->function ||
          ember_symbols_get_frame (symbols, finding->frame)->line != launcher->line)
        continue;
      /* The second term keeps their order. */
      finding->impact = MIN (finding->impact, EMBER_IMPACT_MEDIUM + finding->impact / 100);
      finding->adds_symptoms = false;
      g_free (finding->advice);
      finding->advice =
          g_strdup (_ ("Nearly everything runs below this one call. To look inside, mark the library as own code."));
    }
}
