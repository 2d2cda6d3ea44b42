/* Lines at which thread dumps keep finding the threads that are not idle. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"
#include "model/rules/thread-dumps.h"

static constexpr guint64 MIN_BLOCKED_SAMPLES = 3;
/* Dumps are taken at safepoints, and show little about the CPU unless there are many. */
static constexpr guint64 MIN_RUNNING_SAMPLES = 10;

static void
add_contention (EmberRuleContext *context, const EmberThreadDumps *dumps, guint index, double impact)
{
  const EmberSite *site = ember_sites_get (dumps->sites, index);
  const double mean_count = (double) site->cost.count / dumps->n_dumps;
  const EmberLabel share = ember_format_share (site->cost.count, dumps->n_active);
  /* A thread that waits only now and then costs little, however idle the others are. */
  EmberFinding *finding = ember_rule_context_add_finding (
      context, "lock-contention", impact * MIN (mean_count / 2, 1),
      g_strdup_printf (_ ("%s of the active threads are %s at one line (%s per dump)"), share.text,
                       ember_thread_dumps_describe_site (dumps, index),
                       mean_count >= 10 || dumps->n_dumps == 1 ? ember_format_rounded (mean_count).text
                                                               : ember_label_printf ("%.1f", mean_count).text),
      site->category == EMBER_WAIT_KIND_LOCK
          ? _ ("Do less while holding the lock, split it by key, or use a concurrent data structure.")
          : _ ("Return each connection or permit sooner, check for ones that are never returned, or enlarge the "
               "pool."));

  ember_finding_set_site (finding, dumps->sites, index);
  finding->local_symptoms = "stuck-thread saturated-pool";
}

static void
add_activity (EmberRuleContext *context, const EmberThreadDumps *dumps, guint index, double impact)
{
  const EmberSite *site = ember_sites_get (dumps->sites, index);
  EmberFinding *finding = ember_rule_context_add_finding (
      context, site->category == EMBER_ACTIVITY_RUNNING ? "cpu-hotspot" : "slow-io",
      MIN (impact, EMBER_IMPACT_MAX_MEDIUM),
      g_strdup_printf (_ ("%s of the active threads are %s at one line"),
                       ember_format_share (site->cost.count, dumps->n_active).text,
                       ember_thread_dumps_describe_site (dumps, index)),
      _ ("Make this line’s work cheaper or rarer. A JFR recording measures it more exactly than dumps."));

  ember_finding_set_site (finding, dumps->sites, index);
}

void
ember_detect_dump_activity (EmberRuleContext *context)
{
  g_autoptr (EmberThreadDumps) dumps = ember_thread_dumps_new (context);

  for (guint i = 0; dumps != nullptr && i < dumps->sites->sites->len; i++)
    {
      const EmberSite *site = ember_sites_get (dumps->sites, i);
      const double impact =
          ember_compute_share (site->cost.count, dumps->n_active) * ember_compute_confidence (site->cost.count);

      if (impact < EMBER_IMPACT_LOW || site->cost.count < MIN_BLOCKED_SAMPLES)
        break;
      if (site->category == EMBER_WAIT_KIND_LOCK || site->category == EMBER_WAIT_KIND_POOL)
        add_contention (context, dumps, i, impact);
      else if (site->cost.count >= MIN_RUNNING_SAMPLES &&
               (site->category == EMBER_ACTIVITY_RUNNING || ember_thread_dumps_is_request_site (dumps, i)))
        add_activity (context, dumps, i, impact);
    }
}
