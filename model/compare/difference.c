#include "model/compare/difference.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/analysis/methods.h"
#include "model/compare/noise.h"

static constexpr double Z_95 = 1.96;
/* A change with a larger p-value is not worth more runs. */
static constexpr double MAX_SUGGESTIVE_P_VALUE = 0.05;

EmberDifference
ember_difference_measure_method (EmberSlice *slice, EmberFunctionId function, EmberCost before, EmberCost after)
{
  g_return_val_if_fail (slice->other != nullptr, (EmberDifference){});

  EmberDifference self = { .before = ember_slice_scale_weight (slice, slice->other, before.weight),
                           .after = ember_slice_scale_weight (slice, slice, after.weight),
                           .margin = (double) NAN,
                           .p_value = (double) NAN,
                           .significance = EMBER_SIGNIFICANCE_UNKNOWN };

  self.change = self.after - self.before;
  if (ember_noise_get_kind (slice) == EMBER_NOISE_KIND_NONE)
    {
      self.margin = 0;
      self.significance = self.change != 0 ? EMBER_SIGNIFICANCE_SIGNIFICANT : EMBER_SIGNIFICANCE_NOISE;
    }
  else if (ember_noise_get_kind (slice) == EMBER_NOISE_KIND_MEASURED)
    {
      const EmberNoiseTest test = ember_noise_test (slice, function, before, after);

      self.margin = Z_95 * test.standard_error;
      self.p_value = test.p_value;
      self.significance =
          test.p_value <= ember_noise_get_threshold (slice) ? EMBER_SIGNIFICANCE_SIGNIFICANT : EMBER_SIGNIFICANCE_NOISE;
    }
  return self;
}

EmberDifference
ember_difference_measure (EmberSlice *slice, EmberCost before, EmberCost after)
{
  return ember_difference_measure_method (slice, EMBER_NONE, before, after);
}

static EmberLabel
format_on_basis (const EmberSlice *slice, double amount)
{
  const EmberLabel label = ember_format_compact (amount, slice->metric->spec.unit);

  return slice->query->relation == EMBER_RELATION_RATE ? ember_label_printf (_ ("%s/s"), label.text) : label;
}

EmberLabel
ember_difference_format_side (const EmberSlice *slice, const EmberSlice *side, guint64 weight)
{
  if (slice->query->relation == EMBER_RELATION_SHARE)
    return ember_format_share (weight, side->total.weight);
  return format_on_basis (slice, ember_slice_scale_weight (slice, side, weight));
}

EmberLabel
ember_difference_format_change (const EmberSlice *slice, double change)
{
  static const char *const signs[] = { "−", "", "+" };
  const char *sign = signs[1 + (change > 0) - (change < 0)];

  if (slice->query->relation == EMBER_RELATION_SHARE)
    /* Translators: a change in percentage points, after its sign. */
    return ember_label_printf (_ ("%s%.*f pt"), sign, change != 0 && fabs (change) < 0.05 ? 2 : 1, fabs (change));
  return ember_label_printf ("%s%s", sign, format_on_basis (slice, fabs (change)).text);
}

static EmberLabel
format_deviation (const EmberSlice *slice, double deviation)
{
  if (isnan (deviation))
    return ember_label_printf ("–");
  return ember_label_printf ("±%s", ember_difference_format_change (slice, deviation).text +
                                        (deviation > 0 ? strlen ("+") : 0));
}

char *
ember_difference_describe_variation (EmberSlice *slice, EmberFunctionId function, EmberCost before, EmberCost after)
{
  if (ember_slice_count_runs (slice) + ember_slice_count_runs (slice->other) == 2)
    return nullptr;

  const EmberCostSummary *method =
      function < slice->n_functions ? &ember_slice_get_methods (slice)->costs[function] : nullptr;
  const EmberLabel margin =
      format_deviation (slice, ember_difference_measure_method (slice, function, before, after).margin);

  if (method == nullptr || method->other_self.weight != before.weight || method->self.weight != after.weight)
    return g_strdup_printf (_ ("95 %% margin: %s"), margin.text);
  return g_strdup_printf (_ ("95 %% margin: %s; spread of the runs: %s before, %s after"), margin.text,
                          format_deviation (slice, ember_noise_get_spread (slice, slice->other, function)).text,
                          format_deviation (slice, ember_noise_get_spread (slice, slice, function)).text);
}

const char *
ember_basis_check (const EmberSlice *slice, EmberRelation basis)
{
  if (basis != EMBER_RELATION_SHARE && slice->metric->spec.unit != slice->other->metric->spec.unit)
    return _ ("The two sides count in different units, so only their shares can be compared");
  if (basis == EMBER_RELATION_RATE &&
      (ember_slice_get_duration (slice) == 0 || ember_slice_get_duration (slice->other) == 0))
    return _ ("Both sides need times to be compared per second");
  return nullptr;
}

const char *
ember_basis_get_id (EmberRelation basis)
{
  if (basis == EMBER_RELATION_SHARE)
    return "share";
  return basis == EMBER_RELATION_RATE ? "per-second" : "absolute";
}

const char *
ember_basis_get_label (EmberRelation basis)
{
  if (basis == EMBER_RELATION_SHARE)
    return _ ("Share of the total");
  return basis == EMBER_RELATION_RATE ? _ ("Per second") : _ ("Absolute");
}

const char *
ember_difference_explain_significance (const EmberSlice *slice)
{
  if (ember_noise_get_kind (slice) == EMBER_NOISE_KIND_NONE)
    return _ ("Every event was recorded, so there is no sampling noise.");
  if (ember_noise_get_kind (slice) == EMBER_NOISE_KIND_MEASURED)
    return _ ("A change that sampling or the variation between runs could explain is not significant.");
  return _ ("The capture does not say how many samples its numbers stand for, so changes cannot be told from noise.");
}

char *
ember_difference_describe_overall (EmberSlice *slice)
{
  const EmberOverallChange overall = ember_noise_get_overall_change (slice);

  if (isnan (overall.ratio))
    return nullptr;
  if (ember_noise_get_kind (slice) != EMBER_NOISE_KIND_MEASURED)
    return g_strdup_printf (_ ("The total changed by %+.1f %%."), 100 * (overall.ratio - 1));
  return g_strdup_printf (
      _ ("The total of a run changed by %+.1f %% (95 %% confidence interval: %+.1f %% to %+.1f %%)."),
      100 * (overall.ratio - 1), 100 * (overall.low - 1), 100 * (overall.high - 1));
}

char *
ember_difference_suggest_runs (EmberSlice *slice)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  EmberFunctionId strongest = EMBER_NONE;
  double min_p_value = MAX_SUGGESTIVE_P_VALUE;

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const EmberCostSummary *costs = &methods->costs[methods->ranked[i]];
      const EmberDifference difference =
          ember_difference_measure_method (slice, methods->ranked[i], costs->other_self, costs->self);

      if (difference.significance != EMBER_SIGNIFICANCE_NOISE)
        return nullptr;
      if (difference.p_value < min_p_value)
        {
          min_p_value = difference.p_value;
          strongest = methods->ranked[i];
        }
    }
  if (strongest == EMBER_NONE)
    return nullptr;
  return g_strdup_printf (_ ("The evidence that %s changed is weak. About %u runs a side would settle it."),
                          ember_symbols_get_function (slice->symbols, strongest)->name,
                          ember_noise_estimate_runs (slice, min_p_value));
}

static int
compare_changes (gconstpointer a, gconstpointer b, gpointer differences)
{
  const EmberDifference *first = (EmberDifference *) differences + *(const EmberFunctionId *) a;
  const EmberDifference *second = (EmberDifference *) differences + *(const EmberFunctionId *) b;
  const int order =
      EMBER_COMPARE (first->significance == EMBER_SIGNIFICANCE_NOISE, second->significance == EMBER_SIGNIFICANCE_NOISE);

  return order != 0 ? order : EMBER_COMPARE (fabs (second->change), fabs (first->change));
}

EmberFunctionId *
ember_rank_methods_by_change (EmberSlice *slice)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  EmberFunctionId *ranked = ember_new_large (EmberFunctionId, methods->n_ranked);
  g_autofree EmberDifference *differences = ember_new_large (EmberDifference, slice->n_functions);

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const EmberCostSummary *costs = &methods->costs[ranked[i] = methods->ranked[i]];

      differences[ranked[i]] = ember_difference_measure_method (slice, ranked[i], costs->other_self, costs->self);
    }
  g_qsort_with_data (ranked, (int) methods->n_ranked, sizeof *ranked, compare_changes, differences);
  return ranked;
}
