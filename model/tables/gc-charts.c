/* The garbage collections of a range, over time. */
#include <glib/gi18n.h>
#include <math.h>

#include "model/tables/gc-tables.h"
#include "model/tables/struct-table.h"

static constexpr gint64 N_PAUSE_INTERVALS = 240;
static constexpr gint64 N_RATE_INTERVALS = 100;
/* JFR takes 150 or 300 allocation samples a second, so the rate of a shorter interval is mostly noise. */
static constexpr gint64 MIN_RATE_INTERVAL = 100000000;

typedef struct
{
  gint64 time;
  gint64 duration;
  gint64 allocation_rate; /* in bytes per second, or EMBER_GC_UNKNOWN */
  gint64 pause_time;
  gint64 longest_pause;
} Interval;

static void
add_pause (GArray *intervals, EmberGcRange range, const EmberGcPhase *pause)
{
  const gint64 width = g_array_index (intervals, Interval, 0).duration;

  for (gint64 i = (MAX (pause->time, range.from) - range.from) / width; i < intervals->len; i++)
    {
      Interval *interval = &g_array_index (intervals, Interval, i);
      const gint64 overlap =
          MIN (pause->time + pause->duration, interval->time + interval->duration) - MAX (pause->time, interval->time);

      if (overlap <= 0)
        break;
      interval->pause_time = ember_gc_add (interval->pause_time, overlap);
      interval->longest_pause = MAX (interval->longest_pause, pause->duration);
    }
}

/* Returns a new array of at most `max_count` Interval that partition `range`, which is clamped. */
static GArray *
divide_range (EmberGcRange range, gint64 max_count)
{
  const gint64 width = (range.to - range.from + max_count - 1) / max_count;
  GArray *intervals = g_array_new (false, false, sizeof (Interval));

  for (gint64 time = range.from; time < range.to; time += width)
    {
      const EmberGcRange part = { range.history, time, MIN (time + width, range.to) };
      const double rate = ember_gc_get_allocation_rate (part);
      Interval interval = { time, part.to - time,
                            .allocation_rate = isnan (rate) ? EMBER_GC_UNKNOWN : llround (fmin (rate, 1e18)) };

      if (!range.history->has_pause_events)
        interval.pause_time = interval.longest_pause = EMBER_GC_UNKNOWN;
      g_array_append_val (intervals, interval);
    }
  for (guint i = 0; intervals->len > 0 && i < range.history->phases->len; i++)
    if (ember_gc_phase_is_pause (&g_array_index (range.history->phases, EmberGcPhase, i)))
      add_pause (intervals, range, &g_array_index (range.history->phases, EmberGcPhase, i));
  return intervals;
}

static GArray *
list_rate_intervals (EmberGcRange range)
{
  return divide_range (range, CLAMP ((range.to - range.from) / MIN_RATE_INTERVAL, 1, N_RATE_INTERVALS));
}

EmberTableModel *
ember_gc_intervals_table_new (EmberGcRange range)
{
  static const EmberColumnSpec columns[] = {
    EMBER_TIME_COLUMN ("time", N_ ("Time"), Interval, time),
    EMBER_DURATION_COLUMN ("duration", N_ ("Duration"), Interval, duration),
    EMBER_SIZE_COLUMN ("allocation_rate", N_ ("Allocated/s"), Interval, allocation_rate),
    EMBER_DURATION_COLUMN ("pause", N_ ("Paused"), Interval, pause_time),
    EMBER_DURATION_COLUMN ("longest_pause", N_ ("Longest"), Interval, longest_pause),
  };
  g_autoptr (GArray) intervals = list_rate_intervals (ember_gc_range_clamp (range));

  return ember_struct_table_new (columns, G_N_ELEMENTS (columns), intervals, nullptr, nullptr);
}

/* Returns the first side of the new statistic. The second side follows it. */
static EmberStatisticSide *
add_chart (EmberCounterSummary *self, const char *name, EmberStatisticKind kind, EmberUnit unit)
{
  EmberStatistic statistic = { .name = g_strdup (name), .kind = kind, .unit = unit };

  for (gsize i = 0; i < G_N_ELEMENTS (statistic.sides); i++)
    statistic.sides[i] = (EmberStatisticSide){ .value = (double) NAN, .peak = (double) NAN };
  g_array_append_val (self->statistics, statistic);
  return g_array_index (self->statistics, EmberStatistic, self->statistics->len - 1).sides;
}

static void
add_step (EmberStatisticSide *side, gint64 from, gint64 duration, double value)
{
  if (isnan (value))
    return;
  if (side->steps == nullptr)
    side->steps = g_array_new (false, false, sizeof (EmberStatisticStep));
  g_array_append_vals (side->steps, &(EmberStatisticStep){ from, from + duration, value }, 1);
  side->peak = fmax (side->peak, value);
}

/* The line continues to the edges of `range` where the series does. */
static void
add_series (EmberStatisticSide *side, EmberGcRange range, EmberGcSeries series)
{
  const EmberGcPoints points = ember_gc_get_points (range, series);

  add_step (side, 0, 0, ember_gc_interpolate (range.history, series, range.from));
  for (guint i = 0; i < points.length; i++)
    add_step (side, points.points[i].time - range.from, 0, points.points[i].value);
  add_step (side, range.to - range.from, 0, ember_gc_interpolate (range.history, series, range.to));
}

static void
add_pause_chart (EmberCounterSummary *self, EmberGcRange range)
{
  g_autoptr (GArray) intervals = divide_range (range, N_PAUSE_INTERVALS);
  EmberStatisticSide *side = add_chart (self, _ ("Longest pause"), EMBER_STATISTIC_GAUGE, EMBER_UNIT_NANOSECONDS);

  for (guint i = 0; i < intervals->len; i++)
    {
      const Interval *interval = &g_array_index (intervals, Interval, i);

      add_step (side, interval->time - range.from, interval->duration, (double) interval->longest_pause);
    }
}

static void
add_allocation_chart (EmberCounterSummary *self, EmberGcRange range)
{
  g_autoptr (GArray) intervals = list_rate_intervals (range);
  EmberStatisticSide *side = add_chart (self, _ ("Allocation rate"), EMBER_STATISTIC_COUNT, EMBER_UNIT_BYTES);

  for (guint i = 0; i < intervals->len; i++)
    {
      const Interval *interval = &g_array_index (intervals, Interval, i);

      if (interval->allocation_rate != EMBER_GC_UNKNOWN)
        add_step (side, interval->time - range.from, interval->duration, (double) interval->allocation_rate);
    }
}

EmberCounterSummary *
ember_gc_charts_new (EmberGcRange range)
{
  EmberCounterSummary *self = ember_counter_summary_new_empty ();
  const bool has_live_set = range.history->series[EMBER_GC_SERIES_LIVE_SET]->len > 1;
  EmberStatisticSide *heap =
      add_chart (self, _ ("Heap in use, and committed (dashed)"), EMBER_STATISTIC_GAUGE, EMBER_UNIT_BYTES);

  range = ember_gc_range_clamp (range);
  self->origin = range.from;
  self->length = range.to - range.from;
  add_series (&heap[0], range, EMBER_GC_SERIES_HEAP_USED);
  add_series (&heap[1], range, EMBER_GC_SERIES_HEAP_COMMITTED);
  if (range.history->has_pause_events)
    add_pause_chart (self, range);
  add_series (
      add_chart (self, has_live_set ? _ ("Live set") : _ ("Heap after GC"), EMBER_STATISTIC_GAUGE, EMBER_UNIT_BYTES),
      range, has_live_set ? EMBER_GC_SERIES_LIVE_SET : EMBER_GC_SERIES_HEAP_AFTER);
  add_allocation_chart (self, range);
  add_series (add_chart (self, _ ("Metaspace"), EMBER_STATISTIC_GAUGE, EMBER_UNIT_BYTES), range,
              EMBER_GC_SERIES_METASPACE);
  return self;
}
