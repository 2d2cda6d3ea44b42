/* The callers of the larger methods of a comparison, with their costs on both sides. */
#pragma once

#include "model/query/slice.h"

typedef struct
{
  EmberFunctionId callee;
  EmberFunctionId caller; /* EMBER_NONE for a root */
  EmberFrameId call_site; /* a frame of `caller`, from the candidate if it has the edge; or EMBER_NONE */
  guint64 call_site_weight;
  EmberCost costs[EMBER_N_SIDES]; /* of the callee with all that it calls */
} EmberCallEdge;

/* Returns a new array of EmberCallEdge for each callee that has `min_share` of either side's total. The edges of a
 * callee are consecutive, the heaviest first. Recursive calls within a sampled stack are not counted. */
GArray *ember_call_edges_list (EmberSlice *slice, double min_share);
