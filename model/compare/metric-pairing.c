#include "model/compare/metric-pairing.h"

/* Returns an event's id without perf's modifiers: "cycles" for "cycles:uP". */
static EmberStr
strip_modifiers (const char *id)
{
  const char *colon = strrchr (id, ':');

  if (colon != nullptr && colon[1 + strspn (colon + 1, "ukhIGHpPSDWe")] == '\0')
    return ember_str_from_range (id, colon);
  return ember_str (id);
}

static bool
has_any_id (const EmberMetric *metric, const char *const *ids)
{
  for (; *ids != nullptr; ids++)
    if (ember_str_is (strip_modifiers (metric->spec.id), *ids))
      return true;
  return false;
}

/* Returns a name that is equal for the metrics that measure one quantity. */
static EmberStr
get_quantity (const EmberMetric *metric)
{
  static const char *const cpu_ids[] = { "cpu",   "cpu-datadog", "cpu-clock", "task-clock", "cycles", "cpu-cycles",
                                         "ticks", "samples",     "SAMPLES",   "TIMER",      nullptr };
  static const char *const allocation_ids[] = { "alloc", "alloc-sampled", "alloc_space", "AB", nullptr };

  if (metric->spec.on_cpu || metric->spec.unit == EMBER_UNIT_CYCLES || has_any_id (metric, cpu_ids))
    return ember_str ("cpu");
  if (metric->spec.unit == EMBER_UNIT_INSTRUCTIONS)
    return ember_str ("instructions");
  if (metric->spec.unit == EMBER_UNIT_BYTES && has_any_id (metric, allocation_ids))
    return ember_str ("alloc");
  return strip_modifiers (metric->spec.id);
}

/* Returns the first metric of `profile` that measures `quantity`, or nullptr. */
static const EmberMetric *
find_first_with_quantity (const EmberProfile *profile, EmberStr quantity)
{
  for (guint i = 0; i < profile->metrics->len; i++)
    if (ember_str_equal (get_quantity (g_ptr_array_index (profile->metrics, i)), quantity))
      return g_ptr_array_index (profile->metrics, i);
  return nullptr;
}

/* Folded stacks do not say what their numbers count. */
static bool
has_unknown_quantity (const EmberMetric *metric)
{
  return metric->spec.count_kind == EMBER_COUNT_KIND_UNKNOWN && g_str_equal (metric->spec.id, "samples");
}

const EmberMetric *
ember_metric_find_counterpart (const EmberMetric *metric, const EmberProfile *profile, const EmberProfile *other)
{
  const EmberMetric *counterpart = ember_profile_find_metric (other, metric->spec.id);
  const EmberMetric *other_default = ember_profile_find_metric (other, nullptr);

  g_return_val_if_fail (other_default != nullptr, nullptr);

  if (counterpart != nullptr && (counterpart->spec.unit == EMBER_UNIT_BYTES) != (metric->spec.unit == EMBER_UNIT_BYTES))
    return nullptr;
  if (counterpart != nullptr)
    return counterpart;

  if (metric == ember_profile_find_metric (profile, nullptr) &&
      (has_unknown_quantity (metric) || has_unknown_quantity (other_default)))
    return other_default;
  if (metric != find_first_with_quantity (profile, get_quantity (metric)))
    return nullptr;
  return find_first_with_quantity (other, get_quantity (metric));
}
