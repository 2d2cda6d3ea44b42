#include "model/compare/relation.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/compare/difference.h"

/* A ratio is reliable up to this relative standard error. */
static constexpr double MAX_RELATIVE_ERROR = 0.25;
/* The color scale of a ratio extends by this factor above and below the ratio of the totals. */
static constexpr double RATIO_SCALE_FACTOR = 3.0;
static constexpr double MIN_CHANGE_HEAT = 0.2;

static const struct
{
  const char *dividend;
  const char *divisor;
  const char *name;
} named_ratios[] = {
  { "cycles", "instructions", N_ ("CPI") },
  { "cpu-cycles", "instructions", N_ ("CPI") },
  { "cycles", "inst_retired.any", N_ ("CPI") },
  { "cpu_clk_unhalted.thread", "inst_retired.any", N_ ("CPI") },
  { "RAW_CYCLES", "PTT_INSTS", N_ ("CPI") },
  { "PTT_CYCLES", "PTT_INSTS", N_ ("CPI") },
  { "CPU_CLK_UNHALTED", "INST_RETIRED", N_ ("CPI") },
  { "cache-misses", "cache-references", N_ ("Cache miss rate") },
  { "branch-misses", "branches", N_ ("Branch miss rate") },
  { "branch-misses", "branch-instructions", N_ ("Branch miss rate") },
  { "L1-dcache-load-misses", "L1-dcache-loads", N_ ("L1 miss rate") },
  { "LLC-load-misses", "LLC-loads", N_ ("Last-level cache miss rate") },
  { "dTLB-load-misses", "dTLB-loads", N_ ("TLB miss rate") },
};

/* Finds the event `name` in an `id` such as `cpu_core/cycles:u/`, and sets the text before and after it. */
static bool
split_event (const char *id, const char *name, EmberStr *before, EmberStr *after)
{
  const char *found = strstr (id, name);

  if (found == nullptr)
    return false;
  *before = ember_str_from_range (id, found);
  *after = ember_str (found + strlen (name));
  return (found == id || found[-1] == '/') && (after->length == 0 || strchr ("/:", after->data[0]) != nullptr);
}

const char *
ember_ratio_find_name (const char *dividend, const char *divisor)
{
  EmberStr before[2], after[2];

  for (gsize i = 0; i < G_N_ELEMENTS (named_ratios); i++)
    if (split_event (dividend, named_ratios[i].dividend, &before[0], &after[0]) &&
        split_event (divisor, named_ratios[i].divisor, &before[1], &after[1]) &&
        ember_str_equal (before[0], before[1]) &&
        (ember_str_find_first (after[0], 'u') == nullptr) == (ember_str_find_first (after[1], 'u') == nullptr) &&
        (ember_str_find_first (after[0], 'k') == nullptr) == (ember_str_find_first (after[1], 'k') == nullptr))
      return _ (named_ratios[i].name);
  return nullptr;
}

char *
ember_ratio_dup_name (const EmberMetric *dividend, const EmberMetric *divisor)
{
  const char *name = ember_ratio_find_name (dividend->spec.id, divisor->spec.id);

  if (name != nullptr)
    return g_strdup (name);
  return g_strdup_printf (_ ("%s per %s"), dividend->spec.label, divisor->spec.label);
}

EmberRatio
ember_ratio_measure (const EmberSlice *slice, EmberCost dividend, EmberCost divisor)
{
  const bool is_sampled = slice->metric->spec.count_kind == EMBER_COUNT_KIND_SAMPLES &&
                          slice->other->metric->spec.count_kind == EMBER_COUNT_KIND_SAMPLES;

  if (divisor.weight == 0)
    return (EmberRatio){ (double) NAN, false };
  return (EmberRatio){ ember_metric_get_amount (slice->metric, dividend.weight) /
                           ember_metric_get_amount (slice->other->metric, divisor.weight),
                       !is_sampled || (dividend.count > 0 &&
                                       sqrt (ember_compute_share (1, dividend.count) +
                                             ember_compute_share (1, divisor.count)) <= MAX_RELATIVE_ERROR) };
}

static double
get_overall_ratio (const EmberSlice *slice)
{
  return ember_ratio_measure (slice, slice->total, slice->other->total).value;
}

double
ember_cost_summary_get_heat (const EmberCostSummary *self, EmberSlice *slice)
{
  if (slice->query->relation == EMBER_RELATION_HOT_COLD)
    return 2 * ember_compute_share (self->total.weight, self->total.weight + self->other_total.weight) - 1;
  if (slice->query->relation == EMBER_RELATION_RATIO)
    {
      const EmberRatio ratio = ember_ratio_measure (slice, self->total, self->other_total);

      if (!ratio.reliable)
        return (double) NAN;
      return CLAMP (log (ratio.value / get_overall_ratio (slice)) / log (RATIO_SCALE_FACTOR), -1, 1);
    }

  const EmberDifference difference = ember_difference_measure (slice, self->other_total, self->total);

  if (difference.significance == EMBER_SIGNIFICANCE_NOISE || difference.change == 0)
    return (double) NAN;
  return copysign (MAX (fabs (difference.change) / MAX (difference.before, difference.after), MIN_CHANGE_HEAT),
                   difference.change);
}

static EmberLabel
format_ratio (const EmberSlice *slice, EmberCost dividend, EmberCost divisor)
{
  if (divisor.weight == 0)
    return ember_label_printf ("–");
  return ember_format_ratio (ember_ratio_measure (slice, dividend, divisor).value);
}

EmberLabel
ember_cost_summary_format_heat (const EmberCostSummary *self, EmberSlice *slice)
{
  if (slice->query->relation == EMBER_RELATION_HOT_COLD)
    return ember_metric_format (slice->metric, self->total.weight + self->other_total.weight);
  if (slice->query->relation == EMBER_RELATION_RATIO)
    return format_ratio (slice, self->total, self->other_total);
  return ember_difference_format_change (slice,
                                         ember_difference_measure (slice, self->other_total, self->total).change);
}

double
ember_ratio_get_for_heat (const EmberSlice *slice, double heat)
{
  return get_overall_ratio (slice) * pow (RATIO_SCALE_FACTOR, heat);
}

static char *
describe_cost (EmberSlice *slice, EmberCost cost, EmberCost other)
{
  const EmberLabel amount = ember_metric_format (slice->metric, cost.weight);
  const EmberLabel share = ember_format_share (cost.weight, slice->total.weight);

  if (slice->other == nullptr)
    return g_strdup_printf (_ ("%s (%s)"), amount.text, share.text);
  if (slice->query->relation == EMBER_RELATION_RATIO)
    {
      g_autofree char *name = ember_ratio_dup_name (slice->metric, slice->other->metric);

      return g_strdup_printf (_ ("%s (%s), %s %s"), amount.text, share.text, name,
                              format_ratio (slice, cost, other).text);
    }
  if (slice->query->relation == EMBER_RELATION_HOT_COLD)
    return g_strdup_printf (_ ("%s on the CPU, %s off it"), amount.text,
                            ember_metric_format (slice->other->metric, other.weight).text);

  const EmberDifference difference = ember_difference_measure (slice, other, cost);
  const bool is_noise = difference.significance == EMBER_SIGNIFICANCE_NOISE && difference.change != 0;
  g_autofree char *variation = ember_difference_describe_variation (slice, EMBER_NONE, other, cost);
  g_autofree char *text = g_strdup_printf (is_noise ? _ ("%s → %s (%s, within noise)") : _ ("%s → %s (%s)"),
                                           ember_difference_format_side (slice, slice->other, other.weight).text,
                                           ember_difference_format_side (slice, slice, cost.weight).text,
                                           ember_difference_format_change (slice, difference.change).text);

  return g_strjoin ("; ", text, variation, nullptr);
}

char *
ember_cost_summary_describe (const EmberCostSummary *self, EmberSlice *slice, const char *separator)
{
  g_autofree char *self_text = describe_cost (slice, self->self, self->other_self);
  g_autofree char *total = describe_cost (slice, self->total, self->other_total);
  GString *text = g_string_new (nullptr);

  if (self->self.weight > 0 || self->other_self.weight > 0)
    {
      g_string_printf (text, _ ("Self: %s"), self_text);
      g_string_append (text, separator);
    }
  g_string_append_printf (text, _ ("Total: %s"), total);
  return g_string_free (text, false);
}

char *
ember_slice_describe_side (const EmberSlice *side)
{
  g_autoptr (GString) name = g_string_new (side->metric->capture_name);

  for (guint i = 0; i < side->query->n_steps; i++)
    {
      if (!ember_step_selects_samples (&side->query->steps[i]))
        continue;

      g_autofree char *step = ember_step_describe (&side->query->steps[i]);

      g_string_append_printf (name, "%s%s", name->len > 0 ? " › " : "", step);
    }
  return g_strdup_printf (_ ("%s (%s)"), name->len > 0 ? name->str : _ ("Everything"),
                          ember_metric_format (side->metric, side->total.weight).text);
}

static void
append_comparison_caption (GString *caption, const EmberSlice *slice)
{
  const EmberMetric *metric = slice->metric;
  g_autofree char *before = ember_slice_describe_side (slice->other);
  g_autofree char *after = ember_slice_describe_side (slice);

  if (metric->paired_metric != nullptr && metric->is_baseline)
    metric = metric->paired_metric;
  g_string_append_printf (caption, _ ("%s: %s → %s · %s"), metric->spec.label, before, after,
                          ember_basis_get_label (slice->query->relation));
}

char *
ember_slice_describe (const EmberSlice *slice)
{
  const bool compares = ember_relation_is_comparison (slice->query->relation);
  g_autoptr (EmberQuery) shared = compares
                                      ? ember_query_without_matching_steps (slice->query, ember_step_selects_samples)
                                      : ember_query_ref (slice->query);
  g_autofree char *steps = ember_query_describe_steps (shared);
  g_autoptr (GString) caption = g_string_new (nullptr);

  if (compares)
    append_comparison_caption (caption, slice);
  for (const EmberSlice *side = slice; !compares && side != nullptr; side = side->other)
    {
      g_autofree char *total = ember_metric_describe_part (side->metric, side->total.weight);

      g_string_append (caption, side != slice ? " · " : "");
      g_string_append_printf (caption, _ ("%s: %s"), side->metric->spec.label, total);
    }
  return ember_str_to_text (ember_str_from_gstring (g_string_append (caption, steps)));
}

static void
preset_clear (gpointer preset)
{
  g_free (((EmberRelationPreset *) preset)->label);
}

GArray *
ember_profile_list_relation_presets (const EmberProfile *profile)
{
  GArray *presets = g_array_new (false, false, sizeof (EmberRelationPreset));

  g_array_set_clear_func (presets, preset_clear);
  for (guint i = 0; i < profile->metrics->len; i++)
    for (guint j = 0; j < profile->metrics->len; j++)
      {
        const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);
        const EmberMetric *other = g_ptr_array_index (profile->metrics, j);
        EmberRelationPreset preset = { EMBER_RELATION_RATIO, metric, other, nullptr };

        if (metric->paired_metric != nullptr)
          break;

        const char *ratio = ember_ratio_find_name (metric->spec.id, other->spec.id);

        if (ratio != nullptr)
          preset.label = g_strdup_printf ("%s · %s / %s", ratio, metric->spec.label, other->spec.label);
        else if (metric->spec.on_cpu && metric->spec.unit == EMBER_UNIT_NANOSECONDS && other->spec.is_wait &&
                 other->spec.unit == EMBER_UNIT_NANOSECONDS)
          {
            preset.relation = EMBER_RELATION_HOT_COLD;
            preset.label = g_strdup_printf ("%s · %s + %s", _ ("Hot/Cold"), metric->spec.label, other->spec.label);
          }
        if (preset.label != nullptr)
          g_array_append_val (presets, preset);
      }
  return presets;
}

EmberQuery *
ember_metric_create_query (const EmberMetric *metric)
{
  g_autoptr (EmberQuery) query = ember_query_new (metric->spec.id);

  if (metric->paired_metric == nullptr)
    return g_steal_pointer (&query);

  g_autoptr (EmberQuery) baseline = ember_query_new (metric->paired_metric->spec.id);

  return ember_query_with_relation (query, EMBER_RELATION_SHARE, baseline);
}
