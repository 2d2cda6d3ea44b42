/* Finds the outermost occurrence of a set of frames in each stack of a slice. Callers, callees, searches and several
 * transforms are built on this. */
#pragma once

#include "model/query/slice.h"

/* A match offset that means that the segment of an ancestor entry has the match. */
static constexpr guint32 EMBER_MATCH_IN_ANCESTOR = EMBER_NONE - 1;

/* Each returns a new array, indexed by EmberFrameId, that is true for the matching frames. */
guint8 *ember_frame_mask_new_for_function (const EmberSlice *slice, EmberFunctionId function);
guint8 *ember_frame_mask_new_for_name (const EmberSlice *slice, const char *name);
guint8 *ember_frame_mask_new_for_pattern (const EmberSlice *slice, const char *pattern);

/* Returns a new array with, for each entry, the offset in its segment of the stack's outermost frame in `frame_mask`,
 * or EMBER_MATCH_IN_ANCESTOR, or EMBER_NONE. */
guint32 *ember_find_match_offsets (const EmberSlice *slice, const guint8 *frame_mask);

/* Returns the cost of the samples whose stacks have a match. */
EmberCost ember_sum_matched_costs (const EmberSlice *slice, const guint32 *match_offsets);
