/* Finds the greatest of the values that overlap a time range, in logarithmic time. An index is immutable. */
#pragma once

#include "model/timeline/timed-value.h"

typedef struct EmberPeakIndex EmberPeakIndex;

/* Takes a reference to `values`, an array of EmberTimedValue in any order. An instant lasts one nanosecond. The index
 * is empty if `cancellable` is cancelled. */
EmberPeakIndex *ember_peak_index_new (GArray *values, GCancellable *cancellable);
void ember_peak_index_free (EmberPeakIndex *self);

const EmberTimedValue *ember_peak_index_get (const EmberPeakIndex *self, guint32 index);

/* Returns the index of the greatest value that overlaps [from, to), or EMBER_NONE. */
guint32 ember_peak_index_find (const EmberPeakIndex *self, double from, double to);

/* Sets each of `bins` to the greatest value in it, or to 0. The first starts at `from`. */
void ember_peak_index_fill_bins (
    const EmberPeakIndex *self, double from, double bin_duration, guint n_bins, float *bins);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPeakIndex, ember_peak_index_free)
