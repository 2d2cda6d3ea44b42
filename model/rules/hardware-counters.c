/* Ratios of hardware events that show a stalled processor. */
#include <glib/gi18n.h>

#include "model/base/pattern-set.h"
#include "model/compare/relation.h"
#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

/* A ratio of this many times the threshold is EMBER_SEVERITY_MEDIUM. */
static constexpr double MEDIUM_FACTOR = 2;
static constexpr guint64 MIN_SAMPLES = 100;
/* A capture with one event for each of many PMUs is judged by the first ones. */
static constexpr guint MAX_DIVIDENDS = 8;

typedef struct
{
  const char *dividends; /* patterns for metric ids; relation.c knows their divisors */
  double min_amount;     /* of the dividend: about a third of a second of a CPU's time */
  double threshold;
  const char *kind;
  const char *title;
  const char *advice;
} RatioSpec;

#define LOCALITY_ADVICE N_ ("Access memory in order, make the data smaller, or replace linked structures with arrays.")

static const RatioSpec ratios[] = {
  { "*cycles*;*CYCLES;cpu_clk_unhalted*;CPU_CLK_UNHALTED*", 1e9, 2, "high-cpi",
    N_ ("The processor takes %s cycles per instruction"),
    N_ ("It is mostly stalled, usually on memory or on contended atomics. Count cache and branch misses to see why.") },
  { "*cache-misses*;*LLC-load-misses*", 1e7, 0.3, "cache-misses", N_ ("%s of the last-level cache accesses miss"),
    LOCALITY_ADVICE },
  { "*L1-dcache-load-misses*", 1e8, 0.1, "cache-misses", N_ ("%s of the L1 data cache loads miss"), LOCALITY_ADVICE },
  { "*dTLB-load-misses*", 3e7, 0.01, "cache-misses", N_ ("%s of the data TLB loads miss"),
    N_ ("Use huge pages, or keep data that is used together on fewer pages.") },
  { "*branch-misses*", 5e7, 0.05, "branch-misses", N_ ("%s of the branches are mispredicted"),
    N_ ("Sort or partition the data by the condition, or compute the result without a branch.") },
};

static const EmberMetric *
find_divisor (const EmberProfile *profile, const EmberMetric *dividend)
{
  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

      if (!metric->is_baseline && ember_ratio_find_name (dividend->spec.id, metric->spec.id) != nullptr)
        return metric;
    }
  return nullptr;
}

static bool
has_enough_samples (const EmberMetric *metric)
{
  return metric->spec.count_kind != EMBER_COUNT_KIND_SAMPLES || metric->total.count >= MIN_SAMPLES;
}

/* Returns whether it added a finding. */
static bool
check_ratio (EmberRuleContext *context, const RatioSpec *spec, const EmberMetric *dividend)
{
  const EmberMetric *divisor = find_divisor (context->profile, dividend);

  if (divisor == nullptr || !has_enough_samples (dividend) || !has_enough_samples (divisor))
    return false;

  const double amount = ember_rule_context_sum_metric (context, dividend);
  const double base = ember_rule_context_sum_metric (context, divisor);

  if (amount < spec->min_amount || base == 0 || amount < spec->threshold * base)
    return false;

  const double ratio = amount / base;
  const EmberLabel label = spec->threshold < 1 ? ember_format_fraction (MIN (ratio, 1)) : ember_format_ratio (ratio);
  EmberFinding *finding = ember_rule_context_add_symptom (
      context, spec->kind, ratio >= MEDIUM_FACTOR * spec->threshold ? EMBER_IMPACT_MEDIUM : EMBER_IMPACT_LOW,
      EMBER_SEVERITY_MEDIUM, g_strdup_printf (_ (spec->title), label.text), _ (spec->advice));

  ember_rule_context_attribute (context, finding, dividend, nullptr);
  if (finding->query == nullptr)
    finding->query = ember_query_with_metric (context->query, dividend->spec.id);
  return true;
}

void
ember_detect_processor_stalls (EmberRuleContext *context)
{
  for (gsize row = 0; row < G_N_ELEMENTS (ratios); row++)
    {
      g_autoptr (EmberPatternSet) dividends = ember_pattern_set_new (ratios[row].dividends);
      guint n_dividends = 0;

      for (guint i = 0; i < context->profile->metrics->len && n_dividends < MAX_DIVIDENDS; i++)
        {
          const EmberMetric *metric = g_ptr_array_index (context->profile->metrics, i);

          if (metric->is_baseline || !ember_pattern_set_matches (dividends, metric->spec.id))
            continue;
          n_dividends++;
          if (check_ratio (context, &ratios[row], metric))
            break;
        }
    }
}
