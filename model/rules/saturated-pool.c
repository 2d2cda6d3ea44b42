/* An executor without an idle thread, so that new tasks queue. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"
#include "model/rules/thread-dumps.h"
#include "model/store/thread-pools.h"

static constexpr guint MIN_THREADS = 4;
static constexpr double MIN_BUSY_SHARE = 0.95;
static constexpr double BLOCKED_POOL_IMPACT = 0.8;

typedef struct
{
  const char *name;
  GArray *thread_keys;
  guint64 n_samples;
  guint64 n_busy;
  /* The site of most busy samples, if one has a majority, by the Boyer-Moore vote. */
  guint32 candidate;
  guint64 n_votes;
  guint64 n_at_candidate;
} Pool;

static void
pool_clear (gpointer data)
{
  g_array_unref (((Pool *) data)->thread_keys);
}

static void
add_sample (Pool *pool, const EmberDumpedThread *thread)
{
  pool->n_samples++;
  if (!thread->is_in_task || thread->site_index == EMBER_NONE)
    return;
  pool->n_busy++;
  if (pool->n_votes == 0)
    pool->candidate = thread->site_index;
  if (pool->candidate == thread->site_index)
    pool->n_votes++;
  else
    pool->n_votes--;
}

/* Returns a new array of Pool. */
static GArray *
measure_pools (const EmberThreadDumps *dumps, EmberSymbols *symbols)
{
  const guint32 n_threads = ember_symbols_count_threads (symbols);
  g_autofree const char **names = ember_symbols_find_pools (symbols, n_threads);
  g_autofree guint32 *pool_of_thread = ember_new_large (guint32, n_threads);
  GArray *pools = g_array_new (false, false, sizeof (Pool));
  g_auto (EmberMap) index_of_name = {};

  g_array_set_clear_func (pools, pool_clear);
  for (EmberThreadId thread = 0; thread < n_threads; thread++)
    {
      pool_of_thread[thread] = ember_map_add (&index_of_name, (guintptr) names[thread], pools->len);
      if (pool_of_thread[thread] == pools->len)
        g_array_append_vals (
            pools, &(Pool){ .name = names[thread], .thread_keys = g_array_new (false, false, sizeof (guint64)) }, 1);
      g_array_append_vals (g_array_index (pools, Pool, pool_of_thread[thread]).thread_keys,
                           &ember_symbols_get_thread (symbols, thread)->key, 1);
    }

  const EmberDumpedThread *threads = (const EmberDumpedThread *) (gconstpointer) dumps->threads->data;

  for (guint i = 0; i < dumps->threads->len; i++)
    add_sample (&g_array_index (pools, Pool, pool_of_thread[threads[i].thread]), &threads[i]);
  for (guint i = 0; i < dumps->threads->len; i++)
    {
      Pool *pool = &g_array_index (pools, Pool, pool_of_thread[threads[i].thread]);

      pool->n_at_candidate += threads[i].site_index == pool->candidate;
    }
  return pools;
}

static void
add_saturated_pool (EmberRuleContext *context, const EmberThreadDumps *dumps, const Pool *pool)
{
  const EmberLabel size = ember_format_rounded ((double) pool->n_samples / dumps->n_dumps);
  EmberFinding *finding;

  if (pool->n_at_candidate > pool->n_busy / 2 &&
      ember_sites_get (dumps->sites, pool->candidate)->category != EMBER_ACTIVITY_RUNNING)
    {
      const double impact = BLOCKED_POOL_IMPACT * ember_compute_share (pool->n_at_candidate, pool->n_busy) *
                            ember_compute_confidence (pool->n_at_candidate);

      /* A pool with a thread for each connection looks the same, but waits at the top of its tasks. */
      finding = ember_rule_context_add_finding (
          context, "saturated-pool",
          ember_thread_dumps_is_request_site (dumps, pool->candidate) ? impact : MIN (impact, EMBER_IMPACT_MAX_MEDIUM),
          g_strdup_printf (_ ("All %s threads of %s are busy, and %s are %s at one line"), size.text, pool->name,
                           ember_format_share (pool->n_at_candidate, pool->n_busy).text,
                           ember_thread_dumps_describe_site (dumps, pool->candidate)),
          _ ("New tasks queue if the pool is at its limit. Shorten this wait or give it a timeout, before adding "
             "threads."));
      ember_finding_set_site (finding, dumps->sites, pool->candidate);
      finding->local_symptoms = "stuck-thread slow-io";
    }
  else
    {
      finding = ember_rule_context_add_finding (
          context, "saturated-pool", EMBER_IMPACT_LOW,
          g_strdup_printf (_ ("All %s threads of %s are busy"), size.text, pool->name),
          _ ("New tasks queue if the pool is at its limit. More threads help only if the machine has idle CPUs."));
      finding->query = ember_query_ref (dumps->sites->slice->query);
    }
  ember_query_append (&finding->query,
                      &(EmberStep){ .kind = EMBER_STEP_THREADS, .text = pool->name, .threads = pool->thread_keys });
}

void
ember_detect_saturated_pools (EmberRuleContext *context)
{
  g_autoptr (EmberThreadDumps) dumps = ember_thread_dumps_new (context);

  if (dumps == nullptr)
    return;

  g_autoptr (GArray) pools = measure_pools (dumps, context->profile->symbols);

  for (guint i = 0, n_findings = 0; i < pools->len && n_findings < EMBER_MAX_SITES_PER_RULE; i++)
    {
      const Pool *pool = &g_array_index (pools, Pool, i);

      if (pool->name == nullptr || pool->n_samples < (guint64) MIN_THREADS * dumps->n_dumps ||
          ember_compute_share (pool->n_busy, pool->n_samples) < MIN_BUSY_SHARE)
        continue;
      add_saturated_pool (context, dumps, pool);
      n_findings++;
    }
}
