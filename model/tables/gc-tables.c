#include "model/tables/gc-tables.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/tables/struct-table.h"

/* The first statistics of the summary, which need the events of collections or pauses. */
static constexpr gsize N_PAUSE_STATISTICS = 5;

typedef struct
{
  const char *id;
  const char *name;
  double value;
  EmberUnit unit;
  enum : guint8
  {
    NOTATION_PLAIN,
    NOTATION_RATE,
    NOTATION_TREND, /* a rate with a sign */
  } notation;
} Statistic;

/* Takes ownership of `rows`. */
static EmberTableModel *
create_table (EmberGcRange range, const EmberColumnSpec *columns, gsize n_columns, GArray *rows)
{
  EmberTableModel *model = ember_struct_table_new (columns, n_columns, rows, ember_gc_history_ref (range.history),
                                                   (GDestroyNotify) ember_gc_history_unref);

  g_array_unref (rows);
  return model;
}

static void
format_statistic (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const Statistic *statistic = ember_struct_table_get_row (model, row_id);

  if (statistic->notation == NOTATION_TREND && statistic->value != 0)
    g_string_assign (cell->text, statistic->value < 0 ? "−" : "+");
  g_string_append_printf (cell->text, statistic->notation != NOTATION_PLAIN ? _ ("%s/s") : "%s",
                          ember_format_compact (fabs (statistic->value), statistic->unit).text);
}

static EmberValue
get_unit (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const Statistic *statistic = ember_struct_table_get_row (model, row_id);

  return ember_value_for_text (statistic->notation != NOTATION_PLAIN ? "bytes/s" : ember_unit_get_id (statistic->unit));
}

static double
get_known_value (gint64 value)
{
  return value != EMBER_GC_UNKNOWN ? (double) value : (double) NAN;
}

static double
get_last_value (EmberGcPoints points)
{
  return points.length > 0 ? points.points[points.length - 1].value : (double) NAN;
}

static double
get_peak_value (EmberGcPoints points)
{
  double peak = (double) NAN;

  for (guint i = 0; i < points.length; i++)
    peak = fmax (peak, points.points[i].value);
  return peak;
}

EmberTableModel *
ember_gc_summary_table_new (EmberGcRange range)
{
  static const EmberColumnSpec columns[] = {
    EMBER_TEXT_COLUMN ("id", N_ ("Id"), Statistic, id),
    EMBER_TEXT_COLUMN ("name", N_ ("Statistic"), Statistic, name),
    EMBER_MEMBER_COLUMN ("value", N_ ("Value"), EMBER_VALUE_REAL, format_statistic, Statistic, value),
    { "unit", N_ ("Unit"), EMBER_VALUE_TEXT, .get_value = get_unit },
  };
  g_autoptr (GArray) collections = ember_gc_list_collections (range);
  const EmberGcRange clamped = ember_gc_range_clamp (range);
  const EmberGcDurations pauses = ember_gc_summarize_phases (range, EMBER_GC_PHASE_PAUSE);
  const EmberGcDurations stalls = ember_gc_summarize_phases (range, EMBER_GC_PHASE_STALL);
  const EmberGcPoints live_set = ember_gc_get_points (range, EMBER_GC_SERIES_LIVE_SET);
  const EmberGcPoints heap_after = ember_gc_get_points (range, EMBER_GC_SERIES_HEAP_AFTER);
  const EmberGcPoints metaspace = ember_gc_get_points (range, EMBER_GC_SERIES_METASPACE);
  const bool is_complete = !range.history->has_partial_allocations;
  const Statistic statistics[] = {
    { "collections", _ ("Collections"), collections->len, EMBER_UNIT_EVENTS, NOTATION_PLAIN },
    { "pauses", _ ("Pauses"), (double) pauses.count, EMBER_UNIT_EVENTS, NOTATION_PLAIN },
    { "pause_time", _ ("Time paused"), (double) pauses.total, EMBER_UNIT_NANOSECONDS, NOTATION_PLAIN },
    { "pause_share", _ ("Share paused"), (double) pauses.total / (double) (clamped.to - clamped.from),
      EMBER_UNIT_FRACTION, NOTATION_PLAIN },
    { "pause_max", _ ("Longest pause"), get_known_value (pauses.max), EMBER_UNIT_NANOSECONDS, NOTATION_PLAIN },
    { "stall_time", _ ("Allocation stalls"), stalls.count > 0 ? (double) stalls.total : (double) NAN,
      EMBER_UNIT_NANOSECONDS, NOTATION_PLAIN },
    { "live_set", range.history->has_floating_garbage ? _ ("Live set, at most") : _ ("Live set"),
      get_last_value (live_set), EMBER_UNIT_BYTES, NOTATION_PLAIN },
    { "live_set_trend", _ ("Live set trend"), round (ember_gc_points_get_trend (live_set)), EMBER_UNIT_BYTES,
      NOTATION_TREND },
    { "allocation_rate", is_complete ? _ ("Allocation rate") : _ ("Allocation rate, at least"),
      round (ember_gc_get_allocation_rate (range)), EMBER_UNIT_BYTES, NOTATION_RATE },
    { "heap_after", _ ("Heap after GC"), get_last_value (heap_after), EMBER_UNIT_BYTES, NOTATION_PLAIN },
    { "heap_after_trend", _ ("Heap after GC trend"), round (ember_gc_points_get_trend (heap_after)), EMBER_UNIT_BYTES,
      NOTATION_TREND },
    { "heap_peak", _ ("Peak heap in use"), get_peak_value (ember_gc_get_points (range, EMBER_GC_SERIES_HEAP_USED)),
      EMBER_UNIT_BYTES, NOTATION_PLAIN },
    { "heap_committed", _ ("Heap committed"),
      get_last_value (ember_gc_get_points (range, EMBER_GC_SERIES_HEAP_COMMITTED)), EMBER_UNIT_BYTES, NOTATION_PLAIN },
    { "metaspace", _ ("Metaspace"), get_last_value (metaspace), EMBER_UNIT_BYTES, NOTATION_PLAIN },
    { "metaspace_trend", _ ("Metaspace trend"), round (ember_gc_points_get_trend (metaspace)), EMBER_UNIT_BYTES,
      NOTATION_TREND },
  };
  GArray *rows = g_array_new (false, false, sizeof (Statistic));

  for (gsize i = range.history->has_pause_events ? 0 : N_PAUSE_STATISTICS; i < G_N_ELEMENTS (statistics); i++)
    if (isfinite (statistics[i].value))
      g_array_append_val (rows, statistics[i]);
  return create_table (range, columns, G_N_ELEMENTS (columns), rows);
}

EmberTableModel *
ember_gc_causes_table_new (EmberGcRange range)
{
  static const EmberColumnSpec columns[] = {
    EMBER_TEXT_COLUMN ("collector", N_ ("Collector"), EmberGcCause, collector),
    EMBER_TEXT_COLUMN ("cause", N_ ("Cause"), EmberGcCause, cause),
    EMBER_COUNT_COLUMN ("collections", N_ ("Collections"), EmberGcCause, n_collections),
    EMBER_COUNT_COLUMN ("pauses", N_ ("Pauses"), EmberGcCause, pauses.count),
    EMBER_DURATION_COLUMN ("total", N_ ("Paused"), EmberGcCause, pauses.total),
    EMBER_DURATION_COLUMN ("p50", N_ ("p50"), EmberGcCause, pauses.p50),
    EMBER_DURATION_COLUMN ("p99", N_ ("p99"), EmberGcCause, pauses.p99),
    EMBER_DURATION_COLUMN ("max", N_ ("Longest"), EmberGcCause, pauses.max),
  };

  return create_table (range, columns, G_N_ELEMENTS (columns), ember_gc_list_causes (range));
}

static void
format_phase_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberGcPhaseGroup *group = ember_struct_table_get_row (model, row_id);

  g_string_assign (cell->text, group->name);
  cell->depth = (guint) group->depth;
}

EmberTableModel *
ember_gc_phases_table_new (EmberGcRange range)
{
  static const EmberColumnSpec columns[] = {
    EMBER_MEMBER_COLUMN ("name", N_ ("Phase"), EMBER_VALUE_TEXT, format_phase_name, EmberGcPhaseGroup, name),
    EMBER_TEXT_COLUMN ("kind", N_ ("Kind"), EmberGcPhaseGroup, kind),
    EMBER_NUMBER_COLUMN ("depth", N_ ("Depth"), EmberGcPhaseGroup, depth),
    EMBER_COUNT_COLUMN ("count", N_ ("Count"), EmberGcPhaseGroup, durations.count),
    EMBER_DURATION_COLUMN ("total", N_ ("Total"), EmberGcPhaseGroup, durations.total),
    EMBER_DURATION_COLUMN ("p50", N_ ("p50"), EmberGcPhaseGroup, durations.p50),
    EMBER_DURATION_COLUMN ("p99", N_ ("p99"), EmberGcPhaseGroup, durations.p99),
    EMBER_DURATION_COLUMN ("max", N_ ("Longest"), EmberGcPhaseGroup, durations.max),
  };

  return create_table (range, columns, G_N_ELEMENTS (columns), ember_gc_list_phases (range));
}

EmberTableModel *
ember_gc_collections_table_new (EmberGcRange range)
{
  static const EmberColumnSpec columns[] = {
    EMBER_NUMBER_COLUMN ("id", N_ ("GC"), EmberGcCollection, id),
    EMBER_TIME_COLUMN ("time", N_ ("Time"), EmberGcCollection, time),
    EMBER_TEXT_COLUMN ("collector", N_ ("Collector"), EmberGcCollection, collector),
    EMBER_TEXT_COLUMN ("cause", N_ ("Cause"), EmberGcCollection, cause),
    EMBER_DURATION_COLUMN ("duration", N_ ("Duration"), EmberGcCollection, duration),
    EMBER_DURATION_COLUMN ("pause", N_ ("Paused"), EmberGcCollection, pause_time),
    EMBER_DURATION_COLUMN ("longest_pause", N_ ("Longest"), EmberGcCollection, longest_pause),
    EMBER_SIZE_COLUMN ("heap_before", N_ ("Before"), EmberGcCollection, heap_before),
    EMBER_SIZE_COLUMN ("heap_after", N_ ("After"), EmberGcCollection, heap_after),
    EMBER_SIZE_COLUMN ("heap_committed", N_ ("Committed"), EmberGcCollection, heap_committed),
    EMBER_SIZE_COLUMN ("metaspace", N_ ("Metaspace"), EmberGcCollection, metaspace),
    EMBER_FLAG_COLUMN ("live_set", N_ ("Live Set"), EmberGcCollection, measures_live_set),
  };

  return create_table (range, columns, G_N_ELEMENTS (columns), ember_gc_list_collections (range));
}
