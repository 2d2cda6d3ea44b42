#include "model/timeline/heat-map.h"

#include "model/timeline/curve-set.h"

static constexpr gint64 SECOND = 1000000000;
static constexpr gint64 MIN_COLUMN_DURATION = 1000;
static constexpr gint64 MIN_COLUMNS = 2;
static constexpr gint64 MAX_COLUMNS = 100000;
/* With fewer samples in a cell, its colour is mostly noise. */
static constexpr guint64 MIN_SAMPLES_PER_CELL = 2;
static constexpr guint MAX_RANKED_CELLS = 20000;
static constexpr double SATURATION_QUANTILE = 0.99;

/* A column is a second, or another power of ten if the capture would have too few or too many. */
static gint64
choose_column_duration (gint64 length)
{
  gint64 duration = SECOND;

  while (length / duration < MIN_COLUMNS && duration > MIN_COLUMN_DURATION)
    duration /= 10;
  while (length / duration > MAX_COLUMNS)
    duration *= 10;
  return duration;
}

static guint
choose_row_count (const EmberMetric *metric, guint n_columns)
{
  const guint64 max_rows = metric->total.count / MIN_SAMPLES_PER_CELL / n_columns;

  if (metric->spec.is_wait || max_rows >= 50)
    return 50;
  return max_rows >= 20 ? 20 : 10;
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const float *) a, *(const float *) b);
}

static float
find_saturation_weight (const EmberHeatMap *self)
{
  g_autoptr (GArray) weights = g_array_new (false, false, sizeof (float));
  guint n_nonzero = 0;

  for (guint cell = 0; cell < self->n_cells; cell++)
    n_nonzero += self->weights[cell] > 0;
  for (guint cell = 0, index = 0; cell < self->n_cells; cell++)
    if (self->weights[cell] > 0 && index++ % (n_nonzero / MAX_RANKED_CELLS + 1) == 0)
      g_array_append_val (weights, self->weights[cell]);
  g_array_sort (weights, compare_weights);
  return weights->len > 0 ? g_array_index (weights, float, (guint) (weights->len * SATURATION_QUANTILE)) : 0;
}

EmberHeatMap *
ember_heat_map_new (const EmberSlice *slice, const guint32 *match_offsets, GCancellable *cancellable)
{
  g_return_val_if_fail (slice->profile->start != EMBER_NO_TIME, nullptr);

  const gint64 length = slice->profile->end - slice->profile->start;
  const gint64 column_duration = choose_column_duration (length);
  g_autoptr (EmberCurveSet) curves = ember_curve_set_new_for_slice (nullptr, slice, match_offsets, cancellable);
  EmberHeatMap *self = g_new (EmberHeatMap, 1);

  self->n_columns = (guint) ((length - 1) / column_duration + 1);
  self->n_rows = choose_row_count (slice->metric, self->n_columns);
  self->cell_duration = column_duration / self->n_rows;
  self->n_cells = (guint) ((length - 1) / self->cell_duration + 1);
  self->weights = ember_new_large (float, (gsize) self->n_columns * self->n_rows);
  ember_curve_set_fill_bins (curves, EMBER_ROW_ALL_THREADS, 0, (double) self->cell_duration, self->n_cells,
                             self->weights);
  self->saturation_weight = find_saturation_weight (self);
  return self;
}

void
ember_heat_map_free (EmberHeatMap *self)
{
  g_free (self->weights);
  g_free (self);
}

bool
ember_step_is_time_range (const EmberStep *step)
{
  return step->kind == EMBER_STEP_TIME;
}

const EmberStep *
ember_query_find_baseline_range (const EmberQuery *query)
{
  if (!ember_relation_is_comparison (query->relation) || g_strcmp0 (query->metric, query->other->metric) != 0)
    return nullptr;
  return ember_query_find_step (query->other, EMBER_STEP_TIME);
}

EmberQuery *
ember_query_with_next_range (const EmberQuery *query, const EmberStep *range)
{
  const EmberStep *previous = ember_query_find_step (query, EMBER_STEP_TIME);
  g_autoptr (EmberQuery) untimed = ember_query_without_matching_steps (query, ember_step_is_time_range);
  g_autoptr (EmberQuery) filtered = ember_query_with_step (untimed, range);

  if (previous == nullptr || query->other != nullptr || (range->from < previous->to && previous->from < range->to))
    return g_steal_pointer (&filtered);

  g_autoptr (EmberQuery) comparison = ember_query_with_selection_as_baseline (query);

  return ember_query_with_relation (filtered, comparison->relation, comparison->other);
}

EmberQuery *
ember_query_without_ranges (const EmberQuery *query)
{
  g_autoptr (EmberQuery) untimed = ember_query_without_matching_steps (query, ember_step_is_time_range);

  if (ember_query_find_baseline_range (query) == nullptr)
    return g_steal_pointer (&untimed);
  return ember_query_with_relation (untimed, EMBER_RELATION_NONE, nullptr);
}
