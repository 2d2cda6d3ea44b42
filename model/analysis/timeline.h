/* The cost of each thread. */
#pragma once

#include "model/query/slice.h"

typedef struct
{
  EmberThreadId thread;
  EmberCost cost;
} EmberThreadCost;

/* Returns an array of EmberThreadCost, which the slice owns: the threads with a cost, by descending cost. */
const GArray *ember_slice_get_threads (EmberSlice *slice);
