#include "model/timeline/curve-set.h"

#include "model/base/sort.h"

/* All threads, the thread and its pool. */
static constexpr guint MAX_ROWS_PER_VALUE = 3;
static constexpr gsize SORT_BYTES_PER_BOUNDARY = 24;

/* A curve is piecewise linear. It has a knot at each instant and at both ends of each interval. */
struct EmberCurveSet
{
  gsize *offsets; /* by row, and one more: the index of its first knot; nullptr if the set is empty */
  double *times;
  double *sums;  /* including the instants at the knot */
  double *rates; /* the slope after the knot; nullptr if all values are instants */
};

typedef struct
{
  gsize next_knot;
  guint32 n_open_intervals;
} RowCursor;

static inline guint
list_rows (const EmberTrackMap *map, EmberThreadId thread, guint32 rows[MAX_ROWS_PER_VALUE])
{
  guint n_rows = 0;

  rows[n_rows++] = EMBER_ROW_ALL_THREADS;
  if (map == nullptr || thread >= map->n_threads)
    return n_rows;
  rows[n_rows++] = ember_get_thread_row (thread);
  if (map->pool_rows[thread] != EMBER_NONE)
    rows[n_rows++] = map->pool_rows[thread];
  return n_rows;
}

/* Returns a new array for EmberCurveSet.offsets. */
static gsize *
count_knots (const EmberTrackMap *map, guint32 n_rows, const GArray *values)
{
  gsize *offsets = ember_new_large (gsize, (gsize) n_rows + 1);

  for (guint i = 0; i < values->len; i++)
    {
      const EmberTimedValue *value = &g_array_index (values, EmberTimedValue, i);
      guint32 rows[MAX_ROWS_PER_VALUE];

      for (guint j = list_rows (map, value->thread, rows); j-- > 0;)
        offsets[rows[j] + 1] += value->end > value->start ? 2 : 1;
    }
  for (guint32 row = 0; row < n_rows; row++)
    offsets[row + 1] += offsets[row];
  return offsets;
}

/* Returns a new array of the boundaries by time. Each is 2 × the index of its value, plus 1 for an end. */
static guint32 *
sort_boundaries (const GArray *values, gsize n_boundaries)
{
  g_autofree guint64 *keys = ember_new_large (guint64, n_boundaries);
  guint32 *boundaries = ember_new_large (guint32, n_boundaries);
  gsize length = 0;

  for (guint32 i = 0; i < values->len; i++)
    {
      const EmberTimedValue *value = &g_array_index (values, EmberTimedValue, i);

      keys[length] = (guint64) value->start;
      boundaries[length++] = 2 * i;
      if (value->end > value->start)
        {
          keys[length] = (guint64) value->end;
          boundaries[length++] = 2 * i + 1;
        }
    }
  ember_sort_by_key (keys, boundaries, n_boundaries);
  return boundaries;
}

/* Returns the sum of `row` before `time`. `end_knot` follows the last knot before `time`. */
static inline double
evaluate_curve (const EmberCurveSet *self, guint32 row, gsize end_knot, double time)
{
  if (end_knot == self->offsets[row])
    return 0;
  if (self->rates == nullptr)
    return self->sums[end_knot - 1];
  return self->sums[end_knot - 1] + self->rates[end_knot - 1] * (time - self->times[end_knot - 1]);
}

static inline void
append_knot (EmberCurveSet *self, guint32 row, RowCursor *cursor, const EmberTimedValue *value, bool is_end)
{
  const gsize knot = cursor->next_knot++;
  const bool is_instant = value->end == value->start;

  self->times[knot] = (double) (is_end ? value->end : value->start);
  self->sums[knot] = evaluate_curve (self, row, knot, self->times[knot]) + (is_instant ? value->value : 0);
  if (self->rates == nullptr)
    return;

  double rate = knot > self->offsets[row] ? self->rates[knot - 1] : 0;

  if (!is_instant)
    {
      rate += (is_end ? -value->value : value->value) / (double) (value->end - value->start);
      cursor->n_open_intervals += is_end ? G_MAXUINT32 : 1;
    }
  /* The rounding errors of the slopes must not remain after the intervals have ended. */
  self->rates[knot] = cursor->n_open_intervals > 0 ? MAX (rate, 0) : 0;
}

EmberCurveSet *
ember_curve_set_new (const EmberTrackMap *map, const GArray *values, GCancellable *cancellable)
{
  EmberCurveSet *self = g_atomic_rc_box_new0 (EmberCurveSet);

  if (values->len == 0)
    return self;

  const guint32 n_rows = map != nullptr ? map->n_rows : 1;
  g_autofree gsize *offsets = count_knots (map, n_rows, values);
  const gsize n_boundaries = offsets[EMBER_ROW_ALL_THREADS + 1], n_knots = offsets[n_rows];

  if (!ember_memory_poll (n_boundaries * SORT_BYTES_PER_BOUNDARY + n_knots * 3 * sizeof (double), cancellable))
    return self;

  g_autofree guint32 *boundaries = sort_boundaries (values, n_boundaries);
  g_autofree RowCursor *cursors = ember_new_large (RowCursor, n_rows);

  self->offsets = g_steal_pointer (&offsets);
  self->times = ember_new_large (double, n_knots);
  self->sums = ember_new_large (double, n_knots);
  if (n_boundaries > values->len)
    self->rates = ember_new_large (double, n_knots);
  for (guint32 row = 0; row < n_rows; row++)
    cursors[row].next_knot = self->offsets[row];
  for (gsize i = 0; i < n_boundaries; i++)
    {
      const EmberTimedValue *value = &g_array_index (values, EmberTimedValue, boundaries[i] / 2);
      guint32 rows[MAX_ROWS_PER_VALUE];

      for (guint j = list_rows (map, value->thread, rows); j-- > 0;)
        append_knot (self, rows[j], &cursors[rows[j]], value, boundaries[i] % 2 == 1);
    }
  return self;
}

EmberCurveSet *
ember_curve_set_new_for_slice (const EmberTrackMap *map,
                               const EmberSlice *slice,
                               const guint32 *match_offsets,
                               GCancellable *cancellable)
{
  g_autoptr (GArray) values = g_array_new (false, false, sizeof (EmberTimedValue));

  for (EmberSampleIter iter = { .slice = slice }; ember_sample_iter_next (&iter);)
    {
      const EmberSample *sample = &iter.sample;

      if (sample->time == EMBER_NO_TIME || (match_offsets != nullptr && match_offsets[iter.entry] == EMBER_NONE))
        continue;
      if (!ember_memory_poll_append (values, cancellable))
        break;

      const EmberTimedValue value = ember_make_timed_value (slice->profile, sample->time, sample->duration,
                                                            (double) sample->cost.weight, sample->thread);

      g_array_append_val (values, value);
    }
  return ember_curve_set_new (map, values, cancellable);
}

static void
curve_set_finalize (gpointer data)
{
  EmberCurveSet *self = data;

  g_free (self->offsets);
  g_free (self->times);
  g_free (self->sums);
  g_free (self->rates);
}

EmberCurveSet *
ember_curve_set_ref (EmberCurveSet *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_curve_set_unref (EmberCurveSet *self)
{
  g_atomic_rc_box_release_full (self, curve_set_finalize);
}

bool
ember_curve_set_has_values (const EmberCurveSet *self, guint32 row)
{
  return self != nullptr && self->offsets != nullptr && self->offsets[row + 1] > self->offsets[row];
}

void
ember_curve_set_extend_range (const EmberCurveSet *self, guint32 row, double *start, double *end)
{
  if (!ember_curve_set_has_values (self, row))
    return;
  *start = MIN (*start, self->times[self->offsets[row]]);
  *end = MAX (*end, self->times[self->offsets[row + 1] - 1]);
}

/* Advances `*knot` to the first knot of `row` that is not before `time`, and returns the sum before `time`. */
static inline double
advance_to_time (const EmberCurveSet *self, guint32 row, gsize *knot, double time)
{
  *knot = ember_count_times_before (self->times, self->offsets[row + 1], *knot, time);
  return evaluate_curve (self, row, *knot, time);
}

double
ember_curve_set_sum (const EmberCurveSet *self, guint32 row, double from, double to)
{
  if (!ember_curve_set_has_values (self, row))
    return 0;

  gsize knot = self->offsets[row];
  const double sum_before = advance_to_time (self, row, &knot, from);

  return advance_to_time (self, row, &knot, to) - sum_before;
}

void
ember_curve_set_fill_bins (
    const EmberCurveSet *self, guint32 row, double from, double bin_duration, guint n_bins, float *bins)
{
  if (!ember_curve_set_has_values (self, row))
    {
      memset (bins, 0, n_bins * sizeof *bins);
      return;
    }

  gsize knot = self->offsets[row];
  double sum_before = advance_to_time (self, row, &knot, from);

  for (guint bin = 0; bin < n_bins; bin++)
    {
      const double sum = advance_to_time (self, row, &knot, from + (bin + 1) * bin_duration);

      bins[bin] = (float) (sum - sum_before);
      sum_before = sum;
    }
}
