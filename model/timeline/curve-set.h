/* The cumulative sum of values against time, for each row of a timeline. The sum over any range is the difference of
 * two look-ups, so the cost of drawing depends on the width in pixels and not on the samples. A set is immutable. */
#pragma once

#include "model/query/slice.h"
#include "model/timeline/track-map.h"

typedef struct EmberCurveSet EmberCurveSet;

/* `values` is an array of EmberTimedValue in any order, each spread evenly over its interval. If `map` is nullptr, the
 * only row is EMBER_ROW_ALL_THREADS. The set is empty if `cancellable` is cancelled. */
EmberCurveSet *ember_curve_set_new (const EmberTrackMap *map, const GArray *values, GCancellable *cancellable);

/* The same for the weights of the samples in `slice` or, with `match_offsets`, of those whose stack matches. */
EmberCurveSet *ember_curve_set_new_for_slice (const EmberTrackMap *map,
                                              const EmberSlice *slice,
                                              const guint32 *match_offsets,
                                              GCancellable *cancellable);
EmberCurveSet *ember_curve_set_ref (EmberCurveSet *self);
void ember_curve_set_unref (EmberCurveSet *self);

/* A null `self` has no values. */
bool ember_curve_set_has_values (const EmberCurveSet *self, guint32 row);

/* Extends [*start, *end] to include the values of `row`. */
void ember_curve_set_extend_range (const EmberCurveSet *self, guint32 row, double *start, double *end);

/* Returns the sum over [from, to). */
double ember_curve_set_sum (const EmberCurveSet *self, guint32 row, double from, double to);

/* Sets each of `bins` to the sum over its interval. The first starts at `from`. */
void ember_curve_set_fill_bins (
    const EmberCurveSet *self, guint32 row, double from, double bin_duration, guint n_bins, float *bins);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCurveSet, ember_curve_set_unref)
