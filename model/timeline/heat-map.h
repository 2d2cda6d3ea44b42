/* Weight by second and by offset in the second. Cells are in order of time, so a time range is a range of cells. */
#pragma once

#include "model/query/slice.h"

typedef struct
{
  gint64 cell_duration; /* in nanoseconds */
  guint n_rows;         /* the cells in a column */
  guint n_columns;
  guint n_cells; /* those that start within the capture, so the last column can be partial */
  float *weights;
  float saturation_weight; /* of the strongest colour; a few outliers exceed it */
} EmberHeatMap;

/* The profile of `slice` must have times. With `match_offsets`, only the samples whose stack matches are counted. The
 * size of the grid depends only on the capture and the metric. */
EmberHeatMap *ember_heat_map_new (const EmberSlice *slice, const guint32 *match_offsets, GCancellable *cancellable);
void ember_heat_map_free (EmberHeatMap *self);

bool ember_step_is_time_range (const EmberStep *step);

/* Returns the time step of the baseline of `query`, or nullptr unless it compares two ranges of one metric. */
const EmberStep *ember_query_find_baseline_range (const EmberQuery *query);

/* Returns a new query with `range`, a time step. If `query` has a range that does not overlap it, and no other side,
 * that range becomes the baseline. */
[[nodiscard]] EmberQuery *ember_query_with_next_range (const EmberQuery *query, const EmberStep *range);

/* Returns a new query without the range and the baseline range. */
[[nodiscard]] EmberQuery *ember_query_without_ranges (const EmberQuery *query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberHeatMap, ember_heat_map_free)
