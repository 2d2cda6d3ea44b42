#include "importers/formats/perf/event.h"

#include "importers/io/tokens.h"
#include <glib/gi18n.h>

#define MODIFIERS "ukhIGHpPSDWebR"
static constexpr guint RANK_OTHER = 20;
static constexpr guint RANK_TRACEPOINT = 40;

static const struct
{
  const char *name;
  EmberUnit unit;
  guint rank;
  EmberPerfRecordKind kind;
} known_events[] = {
  { "cpu-clock", EMBER_UNIT_NANOSECONDS, 2, EMBER_PERF_SAMPLE },
  { "task-clock", EMBER_UNIT_NANOSECONDS, 2, EMBER_PERF_SAMPLE },
  { "cycles", EMBER_UNIT_CYCLES, 4, EMBER_PERF_SAMPLE },
  { "cpu-cycles", EMBER_UNIT_CYCLES, 4, EMBER_PERF_SAMPLE },
  { "cycles-t", EMBER_UNIT_CYCLES, 6, EMBER_PERF_SAMPLE },
  { "ref-cycles", EMBER_UNIT_CYCLES, 6, EMBER_PERF_SAMPLE },
  { "samples", EMBER_UNIT_EVENTS, 8, EMBER_PERF_SAMPLE },
  { "offcpu-time", EMBER_UNIT_NANOSECONDS, 14, EMBER_PERF_SLEPT },
  { "instructions", EMBER_UNIT_INSTRUCTIONS, 16, EMBER_PERF_SAMPLE },
  { "cs", EMBER_UNIT_EVENTS, RANK_OTHER, EMBER_PERF_SWITCH_SAMPLE },
  { "context-switches", EMBER_UNIT_EVENTS, RANK_OTHER, EMBER_PERF_SWITCH_SAMPLE },
  { "sched:sched_switch", EMBER_UNIT_EVENTS, RANK_TRACEPOINT - 1, EMBER_PERF_SWITCH_SAMPLE },
  { "sched:sched_stat_sleep", EMBER_UNIT_EVENTS, RANK_TRACEPOINT, EMBER_PERF_STAT_SLEEP },
  { "sched:sched_stat_blocked", EMBER_UNIT_EVENTS, RANK_TRACEPOINT, EMBER_PERF_STAT_SLEEP },
  { "sched:sched_waking", EMBER_UNIT_EVENTS, RANK_TRACEPOINT, EMBER_PERF_WAKING },
  { "sched:sched_wakeup", EMBER_UNIT_EVENTS, RANK_TRACEPOINT, EMBER_PERF_WAKEUP },
  { "block:block_rq_issue", EMBER_UNIT_EVENTS, RANK_TRACEPOINT - 1, EMBER_PERF_BLOCK_ISSUE },
  { "block:block_rq_complete", EMBER_UNIT_EVENTS, RANK_TRACEPOINT, EMBER_PERF_BLOCK_COMPLETE },
};

/* Removes the PMU from `pmu/event/` or `pmu/event=0x3c/`. Returns false and keeps `name` for `event/term/`. */
static bool
strip_pmu (EmberStr *name)
{
  static const char *const flag_terms[] = { "inherit", "no-inherit", "overwrite", "no-overwrite",
                                            "percore", "aux-output", "time",      "any",
                                            "edge",    "inv",        nullptr };
  EmberStr after_pmu = *name;
  const EmberStr pmu = ember_str_take_until (&after_pmu, '/');
  EmberStr terms = after_pmu, first_term;

  terms = ember_str_take_until (&terms, '/');
  first_term = ember_str_take_until (&terms, ',');
  if (first_term.length == 0 || ember_str_is_any (first_term, flag_terms))
    return false;
  if (ember_str_find_first (first_term, '=') != nullptr && !ember_str_has_prefix (first_term, "event=") &&
      (!ember_str_has_prefix (first_term, "config=") || ember_str_is (pmu, "software")))
    return false;
  *name = after_pmu;
  return true;
}

/* Returns `cycles` for `cpu_core/cycles:u/`, `cycles/freq=99/` and `cycles:ppp`. */
static EmberStr
get_base_name (EmberStr name)
{
  strip_pmu (&name);
  name = ember_str_take_until (&name, '/');
  name = ember_str_take_until (&name, ',');
  const char *colon = ember_str_find_last (name, ':');
  if (colon != nullptr && (colon + 1 == ember_str_get_end (name) ||
                           ember_str_has_only_bytes (ember_str_slice_from (name, colon + 1), MODIFIERS)))
    return ember_str_slice_before (name, colon);
  return name;
}

EmberPerfEvent
ember_perf_add_event (EmberBuilder *builder, const EmberPerfEventSpec *event_spec)
{
  g_autofree char *id = event_spec->name.length > 0 ? ember_str_to_text (event_spec->name) : g_strdup ("samples");
  const EmberStr base_name = get_base_name (ember_str (id));
  EmberPerfEvent event = { .is_tracepoint = ember_str_find_first (base_name, ':') != nullptr };
  EmberMetricSpec spec = { .id = id,
                           .detail_label = _ ("CPU"),
                           .unit = EMBER_UNIT_EVENTS,
                           .rank = event.is_tracepoint ? RANK_TRACEPOINT : RANK_OTHER };

  for (gsize i = 0; i < G_N_ELEMENTS (known_events); i++)
    if (ember_str_is (base_name, known_events[i].name))
      {
        spec.unit = known_events[i].unit;
        spec.rank = known_events[i].rank;
        event.kind = known_events[i].kind;
      }

  event.is_weighted = event_spec->has_period || event_spec->fixed_period > 0;
  spec.is_wait = event.kind == EMBER_PERF_SLEPT;
  spec.on_cpu = spec.unit == EMBER_UNIT_NANOSECONDS && !spec.is_wait;
  if (event_spec->is_injected && ember_str_is (base_name, "sched:sched_switch"))
    {
      event.kind = EMBER_PERF_SLEPT;
      event.is_weighted = false;
    }
  /* The period of a sched_stat event is a duration, not a count. */
  if (ember_str_has_prefix (base_name, "sched:sched_stat_"))
    event.is_weighted = false;
  if (!event.is_weighted)
    event.fixed_weight = 1;
  else if (!event_spec->has_period)
    event.fixed_weight = event_spec->fixed_period;
  event.unit = spec.unit;
  /* Every occurrence of a tracepoint is recorded, but a counter is only sampled. */
  if (!event.is_weighted && !event.is_tracepoint)
    spec.unit = EMBER_UNIT_SAMPLES;
  event.metric = ember_builder_add_metric (builder, &spec);
  return event;
}

void
ember_perf_reconcile_units (EmberBuilder *builder, const GArray *events)
{
  g_autoptr (GHashTable) unweighted_metrics = g_hash_table_new (nullptr, nullptr);

  for (guint i = 0; i < events->len; i++)
    {
      const EmberPerfEvent *event = &g_array_index (events, EmberPerfEvent, i);

      if (!event->is_weighted && !event->is_tracepoint)
        g_hash_table_add (unweighted_metrics, event->metric);
    }
  for (guint i = 0; i < events->len; i++)
    {
      const EmberPerfEvent *event = &g_array_index (events, EmberPerfEvent, i);

      if (!event->is_weighted || !g_hash_table_remove (unweighted_metrics, event->metric))
        continue;
      event->metric->spec.unit = event->unit;
      ember_builder_add_notice (builder, "missing-periods", event->metric, _ ("Periods missing"),
                                _ ("%s: some samples have no period and count as 1. Print the whole file with "
                                   "-F +period."),
                                event->metric->spec.label);
    }
}

/* Returns `cycles:u` for `cpu_core/cycles/u`, or nullptr if `id` names no PMU. */
static char *
dup_id_without_pmu (const char *id)
{
  EmberStr modifiers = ember_str (id), event;

  if (!strip_pmu (&modifiers))
    return nullptr;
  event = ember_str_take_until (&modifiers, '/');
  return g_strdup_printf ("%.*s%s%s", (int) event.length, event.data, modifiers.length > 0 ? ":" : "", modifiers.data);
}

static int
compare_metric_ids (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const EmberMetric *const *) a)->spec.id, (*(const EmberMetric *const *) b)->spec.id);
}

static void
add_hybrid_sum (gpointer id, gpointer value, gpointer builder)
{
  GPtrArray *parts = value;
  g_autofree char *label = g_strdup_printf (_ ("%s on all cores"), (const char *) id);

  if (parts->len < 2 || ember_builder_find_metric (builder, id) != nullptr)
    return;

  /* The order in which the metrics were added depends on thread scheduling. */
  g_ptr_array_sort (parts, compare_metric_ids);
  EmberMetricSpec spec = ((const EmberMetric *) g_ptr_array_index (parts, 0))->spec;
  spec.id = id;
  spec.label = label;
  spec.rank--;
  ember_builder_add_union (builder, &spec, (const EmberMetric *const *) parts->pdata, parts->len);
}

void
ember_perf_add_hybrid_sums (EmberBuilder *builder)
{
  const GPtrArray *metrics = ember_builder_get_profile (builder)->metrics;
  g_autoptr (GHashTable) parts_by_id =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < metrics->len; i++)
    {
      EmberMetric *metric = g_ptr_array_index (metrics, i);
      g_autofree char *id = dup_id_without_pmu (metric->spec.id);

      if (id == nullptr || ember_cost_is_zero (metric->total))
        continue;
      if (!g_hash_table_contains (parts_by_id, id))
        g_hash_table_insert (parts_by_id, g_strdup (id), g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (parts_by_id, id), metric);
    }
  g_hash_table_foreach (parts_by_id, add_hybrid_sum, builder);
}
