/* The distinct stacks that reach a method. */
#pragma once

#include "model/query/slice.h"

typedef struct
{
  /* A representative stack: that of `entry`, truncated after `length` frames of its segment. */
  guint32 entry;
  guint32 length;
  guint64 identity;
  EmberCost cost; /* of the method and all it calls; in a call-flow log the count is the method's calls */
} EmberCallPath;

/* Returns a new array of EmberCallPath, heaviest first. A stack ends at its outermost frame in `frame_mask`, and stacks
 * with the same methods are equal. */
GArray *ember_call_paths_find (const EmberSlice *slice, const guint8 *frame_mask);

/* Returns a new array of EmberCallPath for every distinct whole stack with its self cost, by identity. */
GArray *ember_call_paths_list_all (const EmberSlice *slice);

/* Returns a new array of the EmberFunctionId on the heaviest stack that reaches `function`, or nullptr. */
GArray *ember_call_paths_find_heaviest (const EmberSlice *slice, EmberFunctionId function);

/* Returns a new array of the EmberFunctionId of a stack, root first. */
GArray *ember_call_paths_get_functions (const EmberSlice *slice, guint32 entry, guint32 length);
