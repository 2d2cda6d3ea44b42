#pragma once

#include "model/analysis/cost-summary.h"

typedef struct
{
  EmberCostSummary *costs; /* by function, for all functions of the slice */
  EmberFrameId *frames;    /* by function: one of its frames, a compiled one if it has any */
  EmberFunctionId *ranked; /* the functions with a cost, by descending self cost */
  guint32 n_ranked;
  guint32 n_with_self; /* on either side */
} EmberMethods;

/* The slice owns the result. */
const EmberMethods *ember_slice_get_methods (EmberSlice *slice);

/* Returns a new array of the distinct method names that match `suffix`, heaviest first: the equal name if there is one,
 * or else those that end with it after a dot or a colon. The profile owns the strings. */
GPtrArray *ember_methods_resolve (EmberSlice *slice, const char *suffix);
