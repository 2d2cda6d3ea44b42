#include "model/tables/counter-summary.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/base/hash.h"
#include "model/compare/relation.h"

/* Every pair of this many counters is tried for a ratio that has a name. */
static constexpr guint MAX_PAIRED_COUNTERS = 128;
static constexpr double NANOSECONDS_PER_SECOND = 1e9;

/* The state for one side. It reads the side's own capture, since a comparison's profile has no counters. */
typedef struct
{
  EmberCounterSummary *summary;
  EmberMap *index; /* of the statistics, by name */
  guint side;
  EmberProfile *capture;
  EmberSlice filter;   /* only its filters are set */
  GPtrArray *readings; /* for each counter, a GArray of EmberSample */
  GCancellable *cancellable;
} SideContext;

bool
ember_counter_summary_is_available (const EmberProfile *profile)
{
  const EmberMetric *metric = ember_profile_find_metric (profile, nullptr);
  const EmberProfile *capture = ember_metric_get_capture (metric, profile);
  const EmberProfile *other =
      metric->paired_metric != nullptr ? ember_metric_get_capture (metric->paired_metric, profile) : capture;

  /* The readings of several captures of one side cannot share a time axis. */
  return capture != nullptr && other != nullptr &&
         capture->counters->len + capture->series->len + other->counters->len + other->series->len > 0;
}

static EmberStatisticSide *
add_statistic (SideContext *self, const char *name, const char *formula, EmberStatisticKind kind, EmberUnit unit)
{
  const EmberStatisticSide absent = {
    .value = (double) NAN, .per_second = (double) NAN, .peak = (double) NAN, .running = (double) NAN
  };
  GArray *statistics = self->summary->statistics;
  const guint32 index =
      ember_map_add (self->index, ember_hash_pair (ember_hash (ember_str (formula != nullptr ? formula : name)), kind),
                     statistics->len);
  EmberStatistic *statistic;

  if (index == statistics->len)
    g_array_append_vals (statistics,
                         &(EmberStatistic){ g_strdup (name), g_strdup (formula), kind, unit, { absent, absent } }, 1);

  statistic = &g_array_index (statistics, EmberStatistic, index);
  if (statistic->sides[self->side].steps == nullptr)
    statistic->sides[self->side].steps = g_array_new (false, false, sizeof (EmberStatisticStep));
  return &statistic->sides[self->side];
}

static void
add_step (EmberStatisticSide *side, gint64 from, gint64 to, double value)
{
  g_array_append_vals (side->steps, &(EmberStatisticStep){ from, to, value }, 1);
  side->peak = fmax (side->peak, value);
}

static int
compare_readings (gconstpointer a, gconstpointer b)
{
  const EmberSample *first = a, *second = b;

  return first->time != second->time ? EMBER_COMPARE (first->time, second->time)
                                     : EMBER_COMPARE (first->thread, second->thread);
}

/* Returns the readings that pass the filters, by time and thread. Their times are clamped to the time
 * filter, and relative to its start. */
static GArray *
list_readings (const SideContext *self, const EmberMetric *metric)
{
  const GArray *batches =
      metric != nullptr ? ember_profile_get_samples (self->capture, metric, nullptr, nullptr) : nullptr;
  GArray *readings = g_array_new (false, false, sizeof (EmberSample));
  bool is_sorted = true;

  for (guint b = 0; batches != nullptr && b < batches->len; b++)
    for (guint32 i = 0; i < g_array_index (batches, EmberBatch, b).length; i++)
      {
        EmberSample sample = ember_batch_get (&g_array_index (batches, EmberBatch, b), i);
        const gint64 start = sample.time;

        if (!ember_slice_filter_sample (&self->filter, &sample))
          continue;

        if (start != EMBER_NO_TIME)
          {
            sample.time = MAX (start, self->filter.from) - self->filter.from;
            sample.duration = MIN (start + sample.duration, self->filter.to) - self->filter.from - sample.time;
          }
        is_sorted =
            is_sorted && (readings->len == 0 ||
                          compare_readings (&g_array_index (readings, EmberSample, readings->len - 1), &sample) <= 0);
        if (!ember_memory_poll_append (readings, self->cancellable))
          return g_array_set_size (readings, 0);
        g_array_append_val (readings, sample);
      }

  if (!is_sorted)
    g_array_sort (readings, compare_readings);
  return readings;
}

/* Returns the sum of `readings` times `scale`, or NAN if there are none, and adds a step to `side` for each interval.
 * With `divisors`, only readings that have a divisor of the same time and thread count, and `divisor` is set to the sum
 * of those; otherwise it is set to the duration in seconds. */
static double
sum_readings (EmberStatisticSide *side, const GArray *readings, const GArray *divisors, double scale, double *divisor)
{
  double total = (double) NAN;
  guint next = 0;

  *divisor = 0;
  for (guint i = 0; i < readings->len;)
    {
      const EmberSample first = g_array_index (readings, EmberSample, i);
      double sum = 0, denominator = divisors != nullptr ? 0 : (double) first.duration / NANOSECONDS_PER_SECOND;
      bool has_reading = false;

      for (; i < readings->len && g_array_index (readings, EmberSample, i).time == first.time; i++)
        {
          const EmberSample *reading = &g_array_index (readings, EmberSample, i);
          int order = divisors != nullptr ? -1 : 0;

          while (order < 0 && next < divisors->len &&
                 (order = compare_readings (&g_array_index (divisors, EmberSample, next), reading)) < 0)
            next++;
          if (order != 0)
            continue;

          has_reading = true;
          sum += (double) reading->cost.weight * scale;
          denominator += divisors != nullptr ? (double) g_array_index (divisors, EmberSample, next++).cost.weight : 0;
        }

      if (!has_reading)
        continue;
      total = isnan (total) ? sum : total + sum;
      *divisor += denominator;
      if (first.time != EMBER_NO_TIME && denominator > 0)
        add_step (side, first.time, first.time + first.duration, sum / denominator);
    }
  return total;
}

/* Returns the rate per second. Without timestamps, the duration is the elapsed time of the capture. */
static double
measure_rate (const SideContext *self, EmberStatisticSide *side, const GArray *readings, double scale, double *total)
{
  double seconds;

  *total = sum_readings (side, readings, nullptr, scale, &seconds);
  if (self->capture->start == EMBER_NO_TIME)
    seconds = (double) self->capture->elapsed / NANOSECONDS_PER_SECOND;
  return seconds > 0 ? *total / seconds : (double) NAN;
}

static void
add_count (SideContext *self, const EmberCounter *counter)
{
  const EmberMetric *metric = ember_profile_find_metric (self->capture, counter->id);
  EmberStatisticSide *side = add_statistic (self, counter->id, nullptr, EMBER_STATISTIC_COUNT, counter->unit);
  GArray *readings = list_readings (self, metric);

  side->state = counter->state;
  side->running = counter->state == EMBER_COUNTER_COUNTED ? counter->running : (double) NAN;
  side->per_second =
      measure_rate (self, side, readings, metric != nullptr ? ember_metric_get_amount (metric, 1) : 1, &side->value);

  g_ptr_array_add (self->readings, readings);
}

static const char *
get_counter_id (const SideContext *self, guint counter)
{
  return g_array_index (self->capture->counters, EmberCounter, counter).id;
}

static void
add_ratio (SideContext *self, const char *name, guint dividend, guint divisor, EmberUnit unit)
{
  g_autofree char *formula =
      g_strdup_printf ("%s / %s", get_counter_id (self, dividend), get_counter_id (self, divisor));
  EmberStatisticSide *side = add_statistic (self, name, formula, EMBER_STATISTIC_RATIO, unit);
  double denominator;
  const double numerator = sum_readings (side, g_ptr_array_index (self->readings, dividend),
                                         g_ptr_array_index (self->readings, divisor), 1, &denominator);

  side->value = denominator > 0 ? numerator / denominator : (double) NAN;
}

static bool
is_clock (const char *id)
{
  return g_str_has_prefix (id, "task-clock") || g_str_has_prefix (id, "cpu-clock");
}

static void
add_named_ratios (SideContext *self, guint dividend, guint divisor)
{
  const EmberCounter *numerator = &g_array_index (self->capture->counters, EmberCounter, dividend);
  const EmberCounter *denominator = &g_array_index (self->capture->counters, EmberCounter, divisor);
  const char *name = ember_ratio_find_name (numerator->id, denominator->id);

  if (numerator->state != EMBER_COUNTER_COUNTED || denominator->state != EMBER_COUNTER_COUNTED)
    return;

  if (name != nullptr && g_str_equal (name, _ ("CPI")))
    {
      add_ratio (self, name, dividend, divisor, EMBER_UNIT_EVENTS);
      add_ratio (self, _ ("IPC"), divisor, dividend, EMBER_UNIT_EVENTS);
    }
  else if (name != nullptr)
    add_ratio (self, name, dividend, divisor, EMBER_UNIT_FRACTION);
  else if (is_clock (denominator->id) && ember_ratio_find_name (numerator->id, "instructions") != nullptr)
    add_ratio (self, _ ("GHz"), dividend, divisor, EMBER_UNIT_EVENTS);
  else if (is_clock (numerator->id) && dividend == divisor &&
           (self->capture->start != EMBER_NO_TIME || self->capture->elapsed > 0))
    {
      g_autofree char *formula = g_strdup_printf (_ ("%s / elapsed time"), numerator->id);
      EmberStatisticSide *side =
          add_statistic (self, _ ("CPUs utilized"), formula, EMBER_STATISTIC_RATIO, EMBER_UNIT_EVENTS);
      double total;

      side->value =
          measure_rate (self, side, g_ptr_array_index (self->readings, dividend), 1 / NANOSECONDS_PER_SECOND, &total);
    }
}

static void
add_gauge (SideContext *self, const EmberSeries *series)
{
  EmberStatisticSide *side = add_statistic (self, series->label, nullptr, EMBER_STATISTIC_GAUGE, series->unit);
  double sum = 0;

  for (guint i = 0; i < series->points->len; i++)
    {
      const EmberPoint point = g_array_index (series->points, EmberPoint, i);

      if (point.time >= self->filter.from && point.time < self->filter.to)
        {
          add_step (side, point.time - self->filter.from, point.time - self->filter.from, point.value);
          sum += point.value;
        }
    }
  side->value = side->steps->len > 0 ? sum / side->steps->len : (double) NAN;
}

/* Returns the thread filter of `slice` by thread id of `capture`, or nullptr. A comparison matches threads by name. */
static guint8 *
exclude_threads (const EmberSlice *slice, const EmberProfile *capture)
{
  const guint32 n_threads = ember_symbols_count_threads (capture->symbols);
  g_auto (EmberMap) included_names = {};
  guint8 *excluded;

  if (slice->thread_excluded == nullptr)
    return nullptr;
  if (capture == slice->profile)
    return g_memdup2 (slice->thread_excluded, n_threads);

  for (EmberThreadId id = 0; id < slice->metric->thread_mask->len; id++)
    if (!slice->thread_excluded[id])
      ember_map_add (&included_names, ember_hash (ember_str (ember_symbols_get_thread (slice->symbols, id)->name)), 0);

  excluded = g_new (guint8, n_threads);
  for (EmberThreadId id = 0; id < n_threads; id++)
    excluded[id] =
        ember_map_lookup (&included_names,
                          ember_hash (ember_str (ember_symbols_get_thread (capture->symbols, id)->name))) == EMBER_NONE;
  return excluded;
}

static void
set_time_range (SideContext *self, const EmberSlice *slice)
{
  const EmberProfile *profile = slice->profile, *capture = self->capture;
  const gint64 length = capture->start != EMBER_NO_TIME ? capture->end - capture->start : 0;
  const gint64 from =
      slice->has_time_filter && length > 0 ? CLAMP (slice->from, profile->start, profile->end) - profile->start : 0;
  const gint64 to = slice->has_time_filter && length > 0
                        ? CLAMP (slice->to, profile->start + from, profile->end) - profile->start
                        : length;

  self->filter.has_time_filter = slice->has_time_filter && length > 0;
  self->filter.from = length > 0 ? capture->start + MIN (from, length) : 0;
  self->filter.to = length > 0 ? capture->start + MIN (to, length) : 0;
  self->summary->length = MAX (self->summary->length, self->filter.to - self->filter.from);
  if (self->side == 0)
    self->summary->origin = from;
}

static void
add_side (EmberCounterSummary *summary, EmberMap *index, const EmberSlice *slice, guint side, GCancellable *cancellable)
{
  EmberProfile *capture = ember_metric_get_capture (slice->metric, slice->profile);
  g_autoptr (GPtrArray) readings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autofree guint8 *excluded = capture->counters->len > 0 ? exclude_threads (slice, capture) : nullptr;
  SideContext self = { summary, index, side, capture, { .thread_excluded = excluded }, readings, cancellable };

  set_time_range (&self, slice);
  for (guint i = 0; i < capture->counters->len && !g_cancellable_is_cancelled (cancellable); i++)
    add_count (&self, &g_array_index (capture->counters, EmberCounter, i));
  for (guint i = 0; i < MIN (readings->len, MAX_PAIRED_COUNTERS) && !g_cancellable_is_cancelled (cancellable); i++)
    for (guint j = 0; j < MIN (readings->len, MAX_PAIRED_COUNTERS); j++)
      add_named_ratios (&self, i, j);
  for (guint i = 0; i < capture->series->len; i++)
    add_gauge (&self, g_ptr_array_index (capture->series, i));
}

static void
statistic_clear (gpointer data)
{
  EmberStatistic *self = data;

  g_free (self->name);
  g_free (self->formula);
  g_clear_pointer (&self->sides[0].steps, g_array_unref);
  g_clear_pointer (&self->sides[1].steps, g_array_unref);
}

static int
compare_kinds (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberStatistic *) a)->kind, ((const EmberStatistic *) b)->kind);
}

EmberCounterSummary *
ember_counter_summary_new_empty (void)
{
  EmberCounterSummary *summary = g_new0 (EmberCounterSummary, 1);

  summary->statistics = g_array_new (false, false, sizeof (EmberStatistic));
  g_array_set_clear_func (summary->statistics, statistic_clear);
  return summary;
}

EmberCounterSummary *
ember_counter_summary_new (const EmberSlice *slice, GCancellable *cancellable)
{
  EmberCounterSummary *self = ember_counter_summary_new_empty ();
  g_auto (EmberMap) index = {};

  self->compares = ember_relation_is_comparison (slice->query->relation);

  add_side (self, &index, slice, 0, cancellable);
  if (self->compares)
    add_side (self, &index, slice->other, 1, cancellable);
  g_array_sort (self->statistics, compare_kinds);
  return self;
}

void
ember_counter_summary_free (EmberCounterSummary *self)
{
  g_array_unref (self->statistics);
  g_free (self);
}
