/* The operations that build a slice. Private to model/query. */
#pragma once

#include "model/query/slice.h"

/* Replaces the entries' segments by `segments`, which may be empty, and rebuilds the forest. The cost of an entry moves
 * to the nearest non-empty segment at or above it, or is discarded where `dropped` (nullable) is true. */
void ember_slice_rebuild (EmberSlice *self, const EmberStackSegment *segments, const guint8 *dropped);

void ember_slice_free_entries (EmberSlice *self);

/* Applies a transform or a filter on leaves. `step` must be an element of the slice's query. */
void ember_slice_transform (EmberSlice *self, const EmberStep *step, GCancellable *cancellable);
