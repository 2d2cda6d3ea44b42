#include "model/rules/diagnosis.h"

#include "model/base/error.h"
#include "model/rules/changes.h"
#include "model/rules/file-findings.h"
#include "model/rules/rules.h"
#include "model/rules/waits.h"

static constexpr double MIN_SATURATED_LOAD = 0.85;

/* Of findings with equal impact, that of the earlier rule comes first. */
static void (*const rules[]) (EmberRuleContext *context) = {
  ember_detect_deadlocks,        ember_detect_pinning,          ember_detect_exceptions,
  ember_detect_memory_leaks,     ember_detect_latency_spikes,   ember_detect_blocking,
  ember_detect_cpu_hotspots,     ember_detect_allocation,       ember_detect_gc_pauses,
  ember_detect_dump_activity,    ember_detect_saturated_pools,  ember_detect_stuck_threads,
  ember_detect_thread_churn,     ember_detect_page_faults,      ember_detect_full_code_cache,
  ember_detect_jvm_options,      ember_detect_cpu_throttling,   ember_detect_class_loading,
  ember_detect_heap_pressure,    ember_detect_gc_causes,        ember_detect_safepoints,
  ember_detect_deoptimization,   ember_detect_slow_collections, ember_detect_finalizers,
  ember_detect_memory_pressure,  ember_detect_kernel_time,      ember_detect_context_switches,
  ember_detect_processor_stalls, ember_detect_cpu_load,         ember_detect_missing_data,
};

static void
measure_time_range (EmberRuleContext *context)
{
  const EmberProfile *profile = context->profile;
  const EmberStep *step = ember_query_find_step (context->query, EMBER_STEP_TIME);

  if (profile->start == EMBER_NO_TIME)
    return;

  const gint64 length = profile->end - profile->start;

  context->start = profile->start + (step != nullptr ? CLAMP (step->from, 0, length) : 0);
  context->end = MAX (profile->start + (step != nullptr ? CLAMP (step->to, 0, length) : length), context->start);
  context->duration = (double) (context->end - context->start) / 1e9;
}

static double
compute_mean (EmberPoints series)
{
  double sum = 0;

  for (guint i = 0; i < series.length; i++)
    sum += series.points[i].value;
  return sum / MAX (series.length, 1);
}

static void
measure_activity (EmberRuleContext *context)
{
  for (EmberThreadId thread = 0; thread < ember_symbols_count_threads (context->profile->symbols); thread++)
    if (ember_symbols_get_thread (context->profile->symbols, thread)->idle &&
        ember_query_find_step (context->query, EMBER_STEP_HIDE_IDLE) == nullptr)
      ember_query_append (&context->query, &(EmberStep){ .kind = EMBER_STEP_HIDE_IDLE });

  measure_time_range (context);

  const double machine_load = compute_mean (ember_rule_context_get_points (context, "cpu-machine"));

  context->is_machine_saturated = machine_load >= MIN_SATURATED_LOAD &&
                                  compute_mean (ember_rule_context_get_points (context, "cpu-jvm")) < machine_load / 2;
  context->cpu =
      ember_rule_context_get_sites (context, ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_CPU));
  if (context->cpu != nullptr)
    context->cpu_seconds =
        ember_rule_context_estimate_seconds (context, context->cpu->slice, context->cpu->slice->total.weight);
  ember_rule_context_measure_waits (context);
}

static bool
lists_kind (const char *kinds, const char *kind)
{
  for (EmberStr rest = ember_str (kinds != nullptr ? kinds : ""); rest.length > 0;)
    if (ember_str_is (ember_str_take_until (&rest, ' '), kind))
      return true;
  return false;
}

static bool
explains_finding (const EmberSymbols *symbols, const EmberFinding *cause, const EmberFinding *symptom)
{
  if (cause == symptom || cause->impact < EMBER_IMPACT_MEDIUM ||
      (cause->adds_symptoms && cause->impact < symptom->impact / 3))
    return false;
  if (lists_kind (cause->global_symptoms, symptom->kind))
    return true;
  return lists_kind (cause->local_symptoms, symptom->kind) && cause->frame != EMBER_NONE &&
         symptom->frame != EMBER_NONE &&
         ember_symbols_get_frame (symbols, cause->frame)->function ==
             ember_symbols_get_frame (symbols, symptom->frame)->function;
}

/* A cause takes over the impact of its symptoms, which then rank below it. */
static void
rank_causes_first (const EmberRuleContext *context, bool adds_symptoms)
{
  for (guint i = 0; i < context->findings->len; i++)
    for (guint j = 0; j < context->findings->len; j++)
      {
        EmberFinding *cause = g_ptr_array_index (context->findings, i);
        EmberFinding *symptom = g_ptr_array_index (context->findings, j);

        if (cause->adds_symptoms != adds_symptoms || !explains_finding (context->profile->symbols, cause, symptom))
          continue;
        if (cause->adds_symptoms)
          cause->impact += symptom->impact * (1 - cause->impact);
        else
          cause->impact = MAX (cause->impact, symptom->impact);
        symptom->impact = MIN (symptom->impact, MIN (0.99 * cause->impact, EMBER_IMPACT_MAX_MEDIUM));
      }
}

/* Two rules can find one fault, as the CPU samples and the exception events do. */
static bool
is_repeat (const EmberRuleContext *context, guint index)
{
  const EmberFinding *finding = g_ptr_array_index (context->findings, index);

  for (guint i = 0; finding->frame != EMBER_NONE && i < index; i++)
    {
      const EmberFinding *other = g_ptr_array_index (context->findings, i);

      if (other->frame == EMBER_NONE || !g_str_equal (other->kind, finding->kind))
        continue;

      const EmberFrame *a = ember_symbols_get_frame (context->profile->symbols, finding->frame);
      const EmberFrame *b = ember_symbols_get_frame (context->profile->symbols, other->frame);

      if (a->function == b->function && a->line == b->line)
        return true;
    }
  return false;
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE ((*(EmberFinding *const *) b)->impact, (*(EmberFinding *const *) a)->impact);
}

static void
rank_findings (const EmberRuleContext *context)
{
  /* A finding gets its full impact before it can become a symptom itself. */
  rank_causes_first (context, true);
  rank_causes_first (context, false);
  g_ptr_array_sort (context->findings, compare_findings);
  for (guint i = context->findings->len; i-- > 0;)
    {
      const double impact = ((const EmberFinding *) g_ptr_array_index (context->findings, i))->impact;

      if ((impact > 0 && impact < EMBER_IMPACT_LOW) || is_repeat (context, i))
        g_ptr_array_remove_index (context->findings, i);
    }
}

GPtrArray *
ember_diagnose (EmberSlice *slice, GCancellable *cancellable, GError **error)
{
  if (ember_relation_is_comparison (slice->query->relation) || slice->metric->paired_metric != nullptr)
    return ember_diagnose_comparison (slice, cancellable, error);

  g_autoptr (EmberQuery) one_side = ember_query_with_relation (slice->query, EMBER_RELATION_NONE, nullptr);
  g_autoptr (GPtrArray) findings = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_finding_free);
  g_autoptr (GHashTable) sites = g_hash_table_new_full (nullptr, nullptr, nullptr, (GDestroyNotify) ember_sites_free);
  g_autoptr (GArray) waits = g_array_new (false, false, sizeof (EmberWait));
  EmberRuleContext context = { .profile = slice->profile,
                               .slice = slice,
                               .query = ember_query_with_own_code (one_side, slice->own_code),
                               .cancellable = cancellable,
                               .sites = sites,
                               .findings = findings,
                               .waits = waits };

  measure_activity (&context);
  for (gsize i = 0; i < G_N_ELEMENTS (rules) && context.error == nullptr; i++)
    rules[i](&context);
  ember_demote_launcher_findings (&context);
  ember_add_file_findings (&context);
  rank_findings (&context);
  ember_query_unref (context.query);
  if (context.error == nullptr)
    return g_steal_pointer (&findings);
  g_propagate_error (error, context.error);
  return nullptr;
}
