#include "importers/formats/jfr/plan.h"

static bool
is_time_event (const char *event)
{
  return event == nullptr ||
         g_strv_contains ((const char *const[]){ "cpu", "itimer", "ctimer", "wall", "cpu-clock", "cycles", nullptr },
                          event);
}

static void
bind_field (EmberJfrPlan *plan, EmberJfrSlot slot, const char *names)
{
  const int index = names != nullptr ? ember_jfr_type_find_field (plan->type, names) : -1;

  if (index < 0)
    return;
  plan->fields[slot] = ember_jfr_type_get_field (plan->type, (guint) index);
  plan->slot_of_field[index] = (guint8) slot;
  plan->n_fields = MAX (plan->n_fields, (guint) index + 1);
}

static EmberJfrPlan *
plan_new (const EmberJfrChunk *chunk, const EmberJfrPrescan *prescan, const EmberJfrType *type)
{
  if (!type->is_event || !type->is_readable)
    return nullptr;

  const EmberJfrEventMapping *mapping = ember_jfr_find_event_mapping (type->name);
  const char *sampled_event = prescan->sampled_event;

  if (mapping == nullptr ||
      (mapping->conversion == EMBER_JFR_GENERIC_EVENT && ember_jfr_type_find_field (type, "stackTrace|stacktrace") < 0))
    return nullptr;

  EmberJfrPlan *plan = g_new (EmberJfrPlan, 1);

  *plan = (EmberJfrPlan){ .mapping = mapping, .type = type, .last_handles = { EMBER_NONE, EMBER_NONE } };
  memset (plan->slot_of_field, EMBER_JFR_SLOT_NONE, sizeof plan->slot_of_field);
  bind_field (plan, EMBER_JFR_SLOT_TIME, "startTime");
  bind_field (plan, EMBER_JFR_SLOT_END, chunk->schema->is_legacy ? "endTime" : nullptr);
  bind_field (plan, EMBER_JFR_SLOT_DURATION, chunk->schema->is_legacy ? nullptr : "duration");
  bind_field (plan, EMBER_JFR_SLOT_THREAD, "sampledThread|eventThread|thread");
  bind_field (plan, EMBER_JFR_SLOT_STACK, "stackTrace|stacktrace");
  bind_field (plan, EMBER_JFR_SLOT_DETAIL, mapping->detail);
  bind_field (plan, EMBER_JFR_SLOT_AMOUNT, mapping->amount);
  bind_field (plan, EMBER_JFR_SLOT_EXTRA, mapping->extra);

  for (gsize i = 0; i < G_N_ELEMENTS (mapping->metrics) && mapping->metrics[i] != EMBER_JFR_NO_METRIC; i++)
    {
      if (mapping->metrics[i] == EMBER_JFR_CPU && !is_time_event (sampled_event))
        plan->metrics[i] = ember_jfr_add_metric (chunk->builder, EMBER_JFR_SAMPLED_EVENT, sampled_event, sampled_event);
      else
        plan->metrics[i] = ember_jfr_add_metric (chunk->builder, mapping->metrics[i], type->name, type->label);
    }
  return plan;
}

static bool
has_unloaded_metric (const EmberJfrPlan *plan, const EmberProfile *profile)
{
  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

      for (gsize j = 0; !metric->loaded && j < G_N_ELEMENTS (plan->metrics); j++)
        if (plan->metrics[j] != nullptr && g_str_equal (plan->metrics[j]->key, metric->key))
          return true;
    }
  return false;
}

static bool
matches_filter (const EmberJfrPlan *plan, EmberJfrMetricFilter filter, EmberJfrMetricId default_metric)
{
  if (filter.unloaded_of != nullptr)
    return has_unloaded_metric (plan, filter.unloaded_of);
  for (gsize i = 0; filter.metric != nullptr && i < G_N_ELEMENTS (plan->metrics); i++)
    if (plan->metrics[i] != nullptr && ember_jfr_metric_matches_id (plan->metrics[i], filter.metric))
      return true;
  return filter.all || (filter.metric == nullptr && plan->mapping->metrics[0] == default_metric);
}

GPtrArray *
ember_jfr_make_plans (const EmberJfrChunk *chunk, const EmberJfrPrescan *prescan, EmberJfrMetricFilter filter)
{
  const GPtrArray *types = chunk->schema->types;
  GPtrArray *plans = g_ptr_array_new_with_free_func (g_free);
  EmberJfrMetricId default_metric = EMBER_JFR_GENERIC_TIME;
  bool has_allocation_samples = false;

  for (guint i = 0; i < types->len; i++)
    {
      EmberJfrPlan *plan = prescan->has_events[i] ? plan_new (chunk, prescan, g_ptr_array_index (types, i)) : nullptr;

      g_ptr_array_add (plans, plan);
      has_allocation_samples |= plan != nullptr && plan->mapping->metrics[0] == EMBER_JFR_ALLOC_SAMPLED;
      if (plan != nullptr && ember_jfr_get_rank (plan->mapping->metrics[0]) < ember_jfr_get_rank (default_metric))
        default_metric = plan->mapping->metrics[0];
    }
  for (guint i = 0; i < plans->len; i++)
    {
      EmberJfrPlan *plan = g_ptr_array_index (plans, i);

      if (plan != nullptr)
        plan->is_stored =
            matches_filter (plan, filter, default_metric) ||
            (filter.all_for_diagnosis && (!has_allocation_samples || plan->mapping->metrics[0] != EMBER_JFR_ALLOC));
    }
  return plans;
}
