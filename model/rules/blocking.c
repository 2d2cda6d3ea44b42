/* Lock contention, exhausted pools, slow I/O and sleeps. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/waits.h"

static const struct
{
  const char *kind;
  const char *title;          /* with the time and its share */
  const char *detailed_title; /* with the time, the samples' detail and the share; may be nullptr */
  const char *advice;
} wait_texts[EMBER_N_WAIT_KINDS] = {
  [EMBER_WAIT_KIND_LOCK] = { "lock-contention", N_ ("Threads waited %s for a lock (%s of active time)"),
                             N_ ("Threads waited %s for the lock on %s (%s of active time)"),
                             N_ ("Do less while holding the lock, split it by key, or use a concurrent data "
                                 "structure.") },
  [EMBER_WAIT_KIND_POOL] = { "lock-contention", N_ ("Threads waited %s for an exhausted pool (%s of active time)"),
                             nullptr,
                             N_ ("Return each connection or permit sooner, check for ones that are never returned, or "
                                 "enlarge the pool.") },
  [EMBER_WAIT_KIND_CONDITION] = { "lock-contention",
                                  N_ ("Threads waited %s for a queue or a condition (%s of active time)"), nullptr,
                                  N_ ("The threads wait in the middle of their tasks. Find what is slow to signal "
                                      "them, or give it more capacity.") },
  [EMBER_WAIT_KIND_FILE] = { "slow-io", N_ ("Threads waited %s for file I/O (%s of active time)"),
                             N_ ("Threads waited %s for the file %s (%s of active time)"),
                             N_ ("Buffer or batch the operations, sync less often, or move them off the request’s "
                                 "thread.") },
  [EMBER_WAIT_KIND_SOCKET] = { "slow-io", N_ ("Threads waited %s for the network (%s of active time)"),
                               N_ ("Threads waited %s for the host %s (%s of active time)"),
                               N_ ("Make fewer calls by batching or caching them, run them concurrently, or speed up "
                                   "the peer.") },
  [EMBER_WAIT_KIND_SLEEP] = { "sleep", N_ ("Threads slept %s during their work (%s of active time)"), nullptr,
                              N_ ("Wait for the event instead of polling. If this is a retry’s backoff, find why the "
                                  "attempts fail.") },
  [EMBER_WAIT_KIND_NATIVE] = { "cpu-hotspot", N_ ("Threads spent %s in native methods (%s of active time)"), nullptr,
                               N_ ("CPU samples leave out native code. Make fewer or larger calls, or cache their "
                                   "results.") },
};

static EmberLabel
format_wait_time (const EmberWait *wait)
{
  const EmberLabel time = ember_format_amount (wait->seconds * 1e9, EMBER_UNIT_NANOSECONDS);

  return wait->is_estimate ? ember_label_printf (_ ("an estimated %s"), time.text) : time;
}

static char *
format_title (const EmberRuleContext *context, const EmberWait *wait)
{
  const EmberMetric *metric = wait->sites->slice->metric;
  const EmberLabel amount = format_wait_time (wait);
  const EmberLabel share =
      ember_format_amount (wait->seconds / (context->cpu_seconds + context->wait_seconds), EMBER_UNIT_FRACTION);
  const EmberMetricRole role = ember_metric_get_role (metric);
  const char *detail = nullptr;

  if (wait_texts[wait->kind].detailed_title != nullptr &&
      (role == EMBER_METRIC_ROLE_LOCK_WAIT || role == EMBER_METRIC_ROLE_IO_WAIT))
    detail = ember_sites_find_main_detail (wait->sites, wait->site_index);
  if (detail == nullptr || g_str_has_prefix (detail, "java.util.concurrent.") ||
      g_str_equal (detail, "java.lang.Object"))
    return g_strdup_printf (_ (wait_texts[wait->kind].title), amount.text, share.text);
  if (wait->kind == EMBER_WAIT_KIND_LOCK && strrchr (detail, '.') != nullptr)
    detail = strrchr (detail, '.') + 1;
  return g_strdup_printf (_ (wait_texts[wait->kind].detailed_title), amount.text, detail, share.text);
}

void
ember_detect_blocking (EmberRuleContext *context)
{
  for (guint i = 0; i < context->waits->len; i++)
    {
      const EmberWait *wait = &g_array_index (context->waits, EmberWait, i);
      double impact = ember_rule_context_compute_wait_impact (context, wait->seconds);

      if (wait->is_estimate)
        impact *= ember_compute_confidence (ember_sites_get (wait->sites, wait->site_index)->cost.count);
      if (impact < EMBER_IMPACT_LOW)
        continue;

      EmberFinding *finding =
          ember_rule_context_add_finding (context, wait_texts[wait->kind].kind, impact, format_title (context, wait),
                                          _ (wait_texts[wait->kind].advice));

      ember_finding_set_site (finding, wait->sites, wait->site_index);
    }
}
