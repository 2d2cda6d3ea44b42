#include "model/analysis/gc-history.h"

#include <glib/gi18n.h>

#include "model/analysis/allocation-curve.h"
#include "model/base/error.h"
#include "model/base/memory-limit.h"
#include "model/providers/event-reader.h"

/* Keeps sums and differences of two times or sizes from overflowing. */
static constexpr gint64 MAX_AMOUNT = (gint64) 1 << 60;
/* The events of a collection can be slightly outside its interval. */
static constexpr gint64 TIME_TOLERANCE = 1000000000;

typedef struct
{
  EmberGcHistory *history;
  EmberProfile *profile;
  GCancellable *cancellable;
  guint n_finished;             /* the first collections, which are sorted by id and time while events are read */
  EmberMap index_of_unfinished; /* by id */
} HistoryReader;

typedef struct EventMapping EventMapping;

typedef struct
{
  const EventMapping *mapping;
  gint64 time;
  gint64 duration;
  gint64 id;
  const char *texts[2]; /* the history owns them */
  gint64 amounts[2];
} GcEvent;

struct EventMapping
{
  const char *type_name;
  void (*add) (HistoryReader *self, const GcEvent *event);
  const char *text_fields[2];
  const char *amount_fields[2];
  EmberGcPhaseKind kind;
  guint8 level;
};

static EmberGcCollection *
get_collection (const EmberGcHistory *self, guint index)
{
  return g_ptr_array_index (self->collections, index);
}

static EmberGcCollection *
append_collection (HistoryReader *self, const GcEvent *event)
{
  const EmberGcCollection collection = { .id = event->id,
                                         .time = event->time,
                                         .duration = event->duration,
                                         .heap_before = EMBER_GC_UNKNOWN,
                                         .heap_after = EMBER_GC_UNKNOWN,
                                         .heap_committed = EMBER_GC_UNKNOWN,
                                         .metaspace = EMBER_GC_UNKNOWN };

  g_ptr_array_add (self->history->collections, g_memdup2 (&collection, sizeof collection));
  return get_collection (self->history, self->history->collections->len - 1);
}

static void
add_collection (HistoryReader *self, const GcEvent *event)
{
  static const char *const young_collectors[] = {
    "G1New", "ParallelScavenge", "DefNew", "ParNew", "ZGC Minor", nullptr
  };
  EmberGcCollection *collection = append_collection (self, event);

  collection->collector = event->texts[0];
  collection->cause = event->texts[1];
  collection->pause_time = MAX (event->amounts[0], 0);
  collection->longest_pause = MAX (event->amounts[1], 0);
  collection->is_young = g_strv_contains (young_collectors, collection->collector);
}

static bool
is_part_of (const GcEvent *event, const EmberGcCollection *collection)
{
  return collection->id == event->id && event->time >= collection->time - TIME_TOLERANCE &&
         event->time <= collection->time + collection->duration + TIME_TOLERANCE;
}

/* Returns the collection that `event` is part of. Ids repeat in a capture of several JVMs, and in generational
 * Shenandoah, so the time must match too. */
static EmberGcCollection *
find_collection (HistoryReader *self, const GcEvent *event)
{
  guint low = 0, high = self->n_finished;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;
      const EmberGcCollection *other = get_collection (self->history, middle);

      if (other->id < event->id || (other->id == event->id && other->time <= event->time))
        low = middle + 1;
      else
        high = middle;
    }
  for (guint i = MAX (low, 1) - 1; i <= low && i < self->n_finished; i++)
    if (is_part_of (event, get_collection (self->history, i)))
      return get_collection (self->history, i);

  const guint32 index =
      ember_map_add (&self->index_of_unfinished, (guint64) event->id, self->history->collections->len);

  if (index == self->history->collections->len)
    append_collection (self, event)->is_unfinished = true;
  return get_collection (self->history, index);
}

static void
add_g1_type (HistoryReader *self, const GcEvent *event)
{
  find_collection (self, event)->is_mixed = g_str_equal (event->texts[0], "Mixed");
}

static void
add_phase (HistoryReader *self, const GcEvent *event)
{
  EmberGcPhase phase = { event->time, event->duration,      event->texts[0],      nullptr,
                         EMBER_NONE,  event->mapping->kind, event->mapping->level };

  if (phase.kind == EMBER_GC_PHASE_STALL)
    phase.name = "Allocation Stall";
  else
    phase.collection = find_collection (self, event);
  /* Generational Shenandoah names the generation only in its phases. */
  if (ember_gc_phase_is_pause (&phase) && (strstr (phase.name, "(Young)") || strstr (phase.name, "(Old)")))
    phase.collection->is_young = true;
  g_array_append_val (self->history->phases, phase);
}

static void
add_point (EmberGcHistory *self, EmberGcSeries series, gint64 time, gint64 bytes)
{
  if (bytes != EMBER_GC_UNKNOWN)
    g_array_append_vals (self->series[series], &(EmberPoint){ time, (double) bytes }, 1);
}

static bool
is_after_collection (const GcEvent *event)
{
  return g_str_equal (event->texts[0], "After GC");
}

static bool
is_concurrent (const EmberGcCollection *collection)
{
  return collection->duration > 2 * collection->pause_time;
}

/* Adds the heap's growth since its previous reading. Growth within a pause is the collector's own copying. */
static void
add_heap_growth (EmberGcHistory *self, const GcEvent *event, const EmberGcCollection *collection)
{
  const GArray *heap = self->series[EMBER_GC_SERIES_HEAP_USED];
  GArray *allocated = self->series[EMBER_GC_SERIES_ALLOCATED];
  EmberPoint point = { .time = event->time };

  if (event->amounts[0] == EMBER_GC_UNKNOWN)
    return;
  if (heap->len > 0)
    point.value = g_array_index (allocated, EmberPoint, allocated->len - 1).value;
  if (heap->len > 0 && (!is_after_collection (event) || is_concurrent (collection)))
    point.value += MAX ((double) event->amounts[0] - g_array_index (heap, EmberPoint, heap->len - 1).value, 0);
  g_array_append_val (allocated, point);
}

static void
add_heap_summary (HistoryReader *self, const GcEvent *event)
{
  EmberGcCollection *collection = find_collection (self, event);

  add_heap_growth (self->history, event, collection);
  add_point (self->history, EMBER_GC_SERIES_HEAP_USED, event->time, event->amounts[0]);
  add_point (self->history, EMBER_GC_SERIES_HEAP_COMMITTED, event->time, event->amounts[1]);
  if (!is_after_collection (event))
    {
      collection->heap_before = event->amounts[0];
      return;
    }
  collection->heap_after = event->amounts[0];
  collection->heap_committed = event->amounts[1];
}

static void
add_metaspace_summary (HistoryReader *self, const GcEvent *event)
{
  add_point (self->history, EMBER_GC_SERIES_METASPACE, event->time, event->amounts[0]);
  if (is_after_collection (event))
    find_collection (self, event)->metaspace = event->amounts[0];
}

#define PHASE_MAPPING(type_name, kind, level) { type_name, add_phase, { "name" }, {}, kind, level }

static const EventMapping collection_mapping = { "jdk.GarbageCollection", add_collection,
                                                 .text_fields = { "name", "cause" },
                                                 .amount_fields = { "sumOfPauses", "longestPause" } };
static const EventMapping detail_mappings[] = {
  { "jdk.G1GarbageCollection", add_g1_type, .text_fields = { "type" } },
  { "jdk.GCHeapSummary", add_heap_summary, { "when" }, .amount_fields = { "heapUsed", "heapSpace.committedSize" } },
  { "jdk.MetaspaceSummary", add_metaspace_summary, { "when" }, .amount_fields = { "metaspace.used" } },
  PHASE_MAPPING ("jdk.GCPhasePause", EMBER_GC_PHASE_PAUSE, 0),
  PHASE_MAPPING ("jdk.GCPhasePauseLevel1", EMBER_GC_PHASE_PAUSE, 1),
  PHASE_MAPPING ("jdk.GCPhasePauseLevel2", EMBER_GC_PHASE_PAUSE, 2),
  PHASE_MAPPING ("jdk.GCPhasePauseLevel3", EMBER_GC_PHASE_PAUSE, 3),
  PHASE_MAPPING ("jdk.GCPhasePauseLevel4", EMBER_GC_PHASE_PAUSE, 4),
  PHASE_MAPPING ("jdk.GCPhaseParallel", EMBER_GC_PHASE_WORKER, 0),
  PHASE_MAPPING ("jdk.GCPhaseConcurrent", EMBER_GC_PHASE_CONCURRENT, 0),
  PHASE_MAPPING ("jdk.GCPhaseConcurrentLevel1", EMBER_GC_PHASE_CONCURRENT, 1),
  PHASE_MAPPING ("jdk.GCPhaseConcurrentLevel2", EMBER_GC_PHASE_CONCURRENT, 2),
  PHASE_MAPPING ("jdk.ZAllocationStall", EMBER_GC_PHASE_STALL, 0),
};

static gint64
get_relative_time (const EmberProfile *profile, gint64 time)
{
  return ckd_sub (&time, time, profile->start) ? 0 : CLAMP (time, -MAX_AMOUNT, MAX_AMOUNT);
}

static gint64
get_amount (const EmberEventColumn *column, guint32 row)
{
  const gint64 amount = ember_event_column_get_integer (column, row);

  return CLAMP (amount, EMBER_GC_UNKNOWN, MAX_AMOUNT);
}

static bool
read_events (HistoryReader *self, const EventMapping *mapping, GError **error)
{
  const char *paths[] = {
    "gcId", mapping->text_fields[0], mapping->text_fields[1], mapping->amount_fields[0], mapping->amount_fields[1],
    nullptr
  };

  for (gsize i = 0; i + 1 < G_N_ELEMENTS (paths); i++)
    if (paths[i] == nullptr)
      paths[i] = "";

  g_autoptr (EmberEventTable) table =
      ember_profile_read_events (self->profile, mapping->type_name, paths, self->cancellable, error);
  EmberEventColumn columns[G_N_ELEMENTS (paths) - 1];

  if (table == nullptr || !ember_memory_check ((gsize) table->n_rows * 2 * sizeof (EmberGcCollection), error))
    return false;
  if (self->history->warning == nullptr)
    self->history->warning = g_strdup (table->warning);
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    columns[i] = ember_event_table_find_column (table, paths[i]);
  for (guint32 row = 0; row < table->n_rows; row++)
    {
      GcEvent event = { mapping, get_relative_time (self->profile, ember_event_table_get_time (table, row)),
                        CLAMP (ember_event_table_get_duration (table, row), 0, MAX_AMOUNT),
                        .id = get_amount (&columns[0], row) };

      for (guint i = 0; i < 2; i++)
        {
          g_autofree char *text = g_strdup (ember_event_column_get_text (&columns[1 + i], row));

          event.texts[i] = g_string_chunk_insert_const (self->history->strings, g_strdelimit (text, "\n", ' '));
          event.amounts[i] = get_amount (&columns[3 + i], row);
        }
      mapping->add (self, &event);
    }
  return true;
}

static int
compare_collection_times (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE ((*(EmberGcCollection *const *) a)->time, (*(EmberGcCollection *const *) b)->time);
}

static int
compare_collection_ids (gconstpointer a, gconstpointer b)
{
  const EmberGcCollection *first = *(EmberGcCollection *const *) a, *second = *(EmberGcCollection *const *) b;

  return first->id != second->id ? EMBER_COMPARE (first->id, second->id) : compare_collection_times (a, b);
}

static int
compare_phases (gconstpointer a, gconstpointer b)
{
  const EmberGcPhase *first = a, *second = b;

  return first->time != second->time ? EMBER_COMPARE (first->time, second->time) : first->level - second->level;
}

/* async-profiler writes its own "After GC" summaries, on a timer and with ids that are not the JVM's. They are only
 * readings of the heap in use. */
static void
detach_profiler_summaries (HistoryReader *self)
{
  EmberGcHistory *history = self->history;

  if (*ember_profile_get_metadata (self->profile, "async-profiler.version") == '\0')
    return;
  for (guint i = 0; i < history->collections->len; i++)
    if (get_collection (history, i)->heap_before != EMBER_GC_UNKNOWN)
      return;
  for (guint i = 0; i < history->collections->len; i++)
    get_collection (history, i)->heap_after = get_collection (history, i)->heap_committed = EMBER_GC_UNKNOWN;
  g_array_set_size (history->series[EMBER_GC_SERIES_ALLOCATED], 0);
}

/* Without jdk.GCPhasePause, the pauses of each collection count as one at its start. */
static void
add_missing_pauses (EmberGcHistory *self)
{
  for (guint i = 0; i < self->phases->len; i++)
    if (ember_gc_phase_is_pause (&g_array_index (self->phases, EmberGcPhase, i)))
      return;
  for (guint i = 0; i < self->collections->len; i++)
    {
      EmberGcCollection *collection = get_collection (self, i);
      const EmberGcPhase pause = { collection->time, collection->pause_time, "GC Pause", collection,
                                   .parent = EMBER_NONE };

      if (collection->pause_time > 0)
        g_array_append_val (self->phases, pause);
    }
}

static void
link_phases (EmberGcHistory *self)
{
  g_array_sort (self->phases, compare_phases);
  for (guint32 i = 0; i < self->phases->len; i++)
    {
      EmberGcPhase *phase = &g_array_index (self->phases, EmberGcPhase, i);

      if (phase->collection == nullptr)
        continue;

      guint32 *last_phases = phase->collection->last_phases[phase->kind];
      const guint32 parent = phase->level > 0 ? last_phases[phase->level - 1] - 1 : EMBER_NONE;

      if (parent != EMBER_NONE && phase->time - g_array_index (self->phases, EmberGcPhase, parent).time <=
                                      g_array_index (self->phases, EmberGcPhase, parent).duration)
        phase->parent = parent;
      last_phases[phase->level] = i + 1;
    }
}

/* The concurrent cycle of G1 and CMS leaves the young generation alone, so the next young collection measures the live
 * set. G1 then frees the old generation in mixed collections, of which the last one is the measurement. */
static void
mark_live_set (EmberGcHistory *self)
{
  EmberGcCollection *provisional = nullptr;
  gint64 cycle_end = G_MAXINT64;

  for (guint i = 0; i < self->collections->len; i++)
    {
      EmberGcCollection *collection = get_collection (self, i);

      if (collection->is_unfinished)
        continue;
      if (g_str_equal (collection->collector, "G1Old") || g_str_equal (collection->collector, "ConcurrentMarkSweep"))
        {
          /* A cycle without pauses was abandoned before it marked anything. */
          if (collection->pause_time > 0)
            cycle_end = collection->time + collection->duration;
          provisional = nullptr;
        }
      else if (!collection->is_young)
        {
          collection->measures_live_set = true;
          provisional = nullptr;
          cycle_end = G_MAXINT64;
        }
      else if (collection->is_mixed || collection->time >= cycle_end)
        {
          if (provisional != nullptr)
            provisional->measures_live_set = false;
          provisional = collection;
          collection->measures_live_set = true;
          cycle_end = G_MAXINT64;
        }
    }
}

static void
add_collection_series (EmberGcHistory *self)
{
  for (guint i = 0; i < self->collections->len; i++)
    {
      const EmberGcCollection *collection = get_collection (self, i);
      const gint64 end = collection->time + collection->duration;

      if (collection->measures_live_set)
        {
          add_point (self, EMBER_GC_SERIES_LIVE_SET, end, collection->heap_after);
          self->has_floating_garbage |= collection->is_young || is_concurrent (collection);
        }
      if (collection->measures_live_set || collection->is_young || collection->is_unfinished)
        add_point (self, EMBER_GC_SERIES_HEAP_AFTER, end, collection->heap_after);
    }
  g_array_sort (self->series[EMBER_GC_SERIES_LIVE_SET], ember_compare_point_times);
  g_array_sort (self->series[EMBER_GC_SERIES_HEAP_AFTER], ember_compare_point_times);
}

/* ZGC and Shenandoah free memory while the application allocates, which hides that part from the heap's growth. */
static bool
reclaims_concurrently (const EmberGcHistory *self)
{
  for (guint i = 0; i < self->collections->len; i++)
    {
      const char *collector = get_collection (self, i)->collector;

      if (collector != nullptr && (*collector == 'Z' || g_str_has_prefix (collector, "Shenandoah")))
        return true;
    }
  return false;
}

/* The heap's growth is exact where it applies, so it is replaced by samples only elsewhere. */
static bool
complete_allocations (HistoryReader *self, GError **error)
{
  GArray **points = &self->history->series[EMBER_GC_SERIES_ALLOCATED];
  const bool is_partial = reclaims_concurrently (self->history);

  if (!is_partial && self->n_finished > 1 && (*points)->len > 2)
    return true;

  g_autoptr (GArray) curve = ember_allocation_curve_new (self->profile, self->cancellable, error);

  if (curve == nullptr)
    return false;
  self->history->has_partial_allocations = is_partial && curve->len == 0;
  if (curve->len > 0 || self->n_finished <= 1)
    {
      g_array_unref (*points);
      *points = g_steal_pointer (&curve);
    }
  return true;
}

static bool
check_single_jvm (HistoryReader *self, GError **error)
{
  static const char *const paths[] = { "jvmStartTime", nullptr };
  g_autoptr (EmberEventTable) table =
      ember_profile_read_events (self->profile, "jdk.JVMInformation", paths, self->cancellable, error);

  if (table == nullptr)
    return false;

  const EmberEventColumn column = ember_event_table_find_column (table, paths[0]);

  for (guint32 row = 1; self->history->warning == nullptr && row < table->n_rows; row++)
    if (fabs ((double) ember_event_column_get_integer (&column, row) -
              (double) ember_event_column_get_integer (&column, 0)) > TIME_TOLERANCE)
      self->history->warning = g_strdup (_ ("The capture has the collections of several JVMs. Pauses are summed over "
                                            "them, and heap sizes and trends mix them. Select the time range of one."));
  return true;
}

static bool
read_history (HistoryReader *self, GError **error)
{
  EmberGcHistory *history = self->history;

  if (!read_events (self, &collection_mapping, error))
    return false;
  self->n_finished = history->collections->len;
  g_ptr_array_sort (history->collections, compare_collection_ids);
  for (gsize i = 0; i < G_N_ELEMENTS (detail_mappings); i++)
    if (!read_events (self, &detail_mappings[i], error))
      return false;
  if (history->collections->len == 0)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND,
                           _ ("The capture has no garbage collections. Either none ran, or they were not recorded: use "
                              "JFR’s default or profile settings, or async-profiler’s jfrsync option."));
      return false;
    }
  history->has_pause_events = self->n_finished > 0 || history->phases->len > 0;
  if (!history->has_pause_events && history->warning == nullptr)
    history->warning = g_strdup (_ ("The capture has heap sizes, but no collections or pauses. With async-profiler, "
                                    "add the jfrsync option."));
  history->length = get_relative_time (self->profile, self->profile->end);
  g_ptr_array_sort (history->collections, compare_collection_times);
  detach_profiler_summaries (self);
  add_missing_pauses (history);
  link_phases (history);
  mark_live_set (history);
  add_collection_series (history);
  return check_single_jvm (self, error) && complete_allocations (self, error);
}

EmberGcHistory *
ember_gc_history_new (EmberProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberGcHistory) self = g_atomic_rc_box_new0 (EmberGcHistory);
  HistoryReader reader = { .history = self, .profile = profile, .cancellable = cancellable };

  self->collections = g_ptr_array_new_with_free_func (g_free);
  self->phases = g_array_new (false, false, sizeof (EmberGcPhase));
  self->strings = g_string_chunk_new (1024);
  for (guint i = 0; i < EMBER_GC_N_SERIES; i++)
    self->series[i] = g_array_new (false, false, sizeof (EmberPoint));

  const bool succeeded = read_history (&reader, error);

  ember_map_clear (&reader.index_of_unfinished);
  return succeeded ? g_steal_pointer (&self) : nullptr;
}

EmberGcHistory *
ember_gc_history_ref (EmberGcHistory *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
history_finalize (gpointer data)
{
  EmberGcHistory *self = data;

  g_ptr_array_unref (self->collections);
  g_array_unref (self->phases);
  for (guint i = 0; i < EMBER_GC_N_SERIES; i++)
    g_array_unref (self->series[i]);
  g_string_chunk_free (self->strings);
  g_free (self->warning);
}

void
ember_gc_history_unref (EmberGcHistory *self)
{
  g_atomic_rc_box_release_full (self, history_finalize);
}
