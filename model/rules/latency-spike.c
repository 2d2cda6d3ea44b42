/* A class that keeps a thread busy for a moment in a program that is otherwise much less busy. The average hides it. */
#include <glib/gi18n.h>
#include <math.h>

#include "model/rules/rules.h"
#include "model/store/names.h"
#include "model/store/thread-pools.h"

static constexpr gint64 BIN_NANOSECONDS = 100000000;
static constexpr double BIN_SECONDS = 0.1;
/* A bin is part of a burst if the class runs for this share of it. */
static constexpr double MIN_BIN_LOAD = 0.29;
static constexpr double MIN_SATURATED_BIN_LOAD = 0.19;
static constexpr guint MIN_BURST_BINS = 3;
static constexpr guint64 MIN_SAMPLES = 20;
/* Bursts hold at least this share of the class's cost, in at most this share of the time. */
static constexpr double MIN_BURST_COST_SHARE = 0.6;
static constexpr double MAX_BURST_TIME_SHARE = 0.25;
/* The most load outside the burst, relative to that inside. Above it, the burst is one phase of a batch job. */
static constexpr double MAX_BACKGROUND_LOAD = 0.6;
static constexpr guint MAX_CANDIDATES = 16;
static constexpr gint64 MAX_BINS = 1000000;

typedef struct
{
  guint first_bin;
  guint n_bins;
  double seconds;
} Burst;

static const char *
get_site_class (const EmberSites *sites, guint index)
{
  const EmberFunction *function =
      ember_symbols_get_frame_function (sites->slice->symbols, ember_sites_get (sites, index)->frame);

  return *function->class_name != '\0' ? function->class_name : function->name;
}

/* Returns the longest burst, or an empty one unless the cost is concentrated in bursts. */
static Burst
find_burst (const double *bins, guint n_bins, double min_seconds)
{
  Burst longest = {}, current = {}, all = {};
  double total_seconds = 0;

  for (guint bin = 0; bin < n_bins; bin++)
    {
      total_seconds += bins[bin];
      /* The sampler can miss a whole bin. */
      if (bins[bin] < min_seconds && (current.n_bins == 0 || bin + 1 == n_bins || bins[bin + 1] < min_seconds))
        {
          current = (Burst){ .first_bin = bin + 1 };
          continue;
        }
      current.n_bins++;
      current.seconds += bins[bin];
      all.n_bins++;
      all.seconds += bins[bin];
      if (current.n_bins > longest.n_bins)
        longest = current;
    }
  if (longest.n_bins < MIN_BURST_BINS || all.seconds < MIN_BURST_COST_SHARE * total_seconds ||
      all.n_bins > MAX_BURST_TIME_SHARE * n_bins)
    return (Burst){};
  return longest;
}

/* Whether the pool of `thread` also runs other code, as one that serves requests does and a timer does not. */
static bool
serves_other_work (const EmberSites *sites, const guint8 *site_mask, EmberThreadId thread)
{
  EmberSymbols *symbols = sites->slice->profile->symbols;
  g_autofree const char **pools = ember_symbols_find_pools (symbols, ember_symbols_count_threads (symbols));

  for (EmberSampleIter iter = { .slice = sites->slice }; pools[thread] != nullptr && ember_sample_iter_next (&iter);)
    {
      const guint32 index = sites->site_of_entry[iter.entry];

      if (index != EMBER_NONE && !site_mask[index] && iter.sample.thread != thread &&
          pools[iter.sample.thread] == pools[thread])
        return true;
    }
  return false;
}

static void
add_spike (EmberRuleContext *context, guint index, Burst burst, bool delays_requests)
{
  const EmberSites *sites = context->cpu;
  const gint64 from = context->start - context->profile->start + burst.first_bin * BIN_NANOSECONDS;
  const gint64 length = burst.n_bins * BIN_NANOSECONDS;
  g_autofree char *method = ember_function_dup_label (
      ember_symbols_get_frame_function (sites->slice->symbols, ember_sites_get (sites, index)->frame));
  /* The length of the stall decides, not its share of the capture. A burst at the very start is a warm-up. */
  const double impact = fmin (0.15 + 0.3 * burst.n_bins * BIN_SECONDS,
                              delays_requests && burst.first_bin > 0 ? 0.5 : EMBER_IMPACT_MEDIUM);
  EmberFinding *finding = ember_rule_context_add_finding (
      context, "latency-spike", impact,
      g_strdup_printf (_ ("%s kept a thread busy for %s, starting at %s"), method,
                       ember_format_amount ((double) length, EMBER_UNIT_NANOSECONDS).text,
                       ember_format_time (from, BIN_NANOSECONDS).text),
      _ ("A rare input or task takes far longer than the rest. Bound its work, or move it off the request’s thread."));

  ember_finding_set_site (finding, sites, index);
  ember_query_append (&finding->query, &(EmberStep){ .kind = EMBER_STEP_TIME, .from = from, .to = from + length });
  finding->local_symptoms = "cpu-hotspot";
}

static void
examine_class (EmberRuleContext *context, guint index, guint n_bins)
{
  const EmberSites *sites = context->cpu;
  g_autofree guint8 *site_mask = g_new0 (guint8, sites->sites->len);
  guint64 n_samples = 0;

  for (guint i = 0; i < sites->sites->len; i++)
    {
      site_mask[i] = get_site_class (sites, i) == get_site_class (sites, index);
      if (site_mask[i] && i < index)
        return;
      n_samples += site_mask[i] ? ember_sites_get (sites, i)->cost.count : 0;
    }
  if (n_samples < MIN_SAMPLES)
    return;

  const double seconds_per_weight = ember_rule_context_estimate_seconds (context, sites->slice, 1);
  g_autofree double *bins = g_new0 (double, n_bins);
  g_autofree EmberThreadId *threads = g_new0 (EmberThreadId, n_bins);

  for (EmberSampleIter iter = { .slice = sites->slice }; ember_sample_iter_next (&iter);)
    {
      const guint32 site = sites->site_of_entry[iter.entry];

      if (site == EMBER_NONE || !site_mask[site] || iter.sample.time < context->start ||
          iter.sample.time > context->end)
        continue;

      const gint64 bin = (iter.sample.time - context->start) / BIN_NANOSECONDS;

      bins[bin] += seconds_per_weight * (double) iter.sample.cost.weight;
      threads[bin] = iter.sample.thread;
    }

  const Burst burst =
      find_burst (bins, n_bins, BIN_SECONDS * (context->is_machine_saturated ? MIN_SATURATED_BIN_LOAD : MIN_BIN_LOAD));

  if (burst.n_bins > 0 && (context->cpu_seconds - burst.seconds) / (n_bins - burst.n_bins) <
                              MAX_BACKGROUND_LOAD * burst.seconds / burst.n_bins)
    add_spike (context, index, burst,
               serves_other_work (sites, site_mask, threads[burst.first_bin + burst.n_bins / 2]));
}

void
ember_detect_latency_spikes (EmberRuleContext *context)
{
  if (context->cpu == nullptr || !context->cpu->slice->metric->has_times || context->duration == 0)
    return;

  const gint64 n_bins = (context->end - context->start) / BIN_NANOSECONDS + 1;

  for (guint i = 0; n_bins <= MAX_BINS && i < MIN (context->cpu->sites->len, MAX_CANDIDATES); i++)
    if (ember_sites_get (context->cpu, i)->is_own)
      examine_class (context, i, (guint) n_bins);
}
