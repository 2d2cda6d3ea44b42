#pragma once

#include "model/query/slice.h"

typedef struct
{
  EmberCost self;       /* of the samples whose leaf has the key */
  EmberCost total;      /* of the samples that have it anywhere, each counted once */
  EmberCost other_self; /* these two are of the slice's other side */
  EmberCost other_total;
} EmberCostSummary;

static inline bool
ember_cost_summary_is_empty (const EmberCostSummary *self)
{
  return ember_cost_is_zero (self->total) && ember_cost_is_zero (self->other_total);
}

/* Returns a new array of `n_keys` costs. `key_of_frame` maps each frame to a key, such as its method or line. */
EmberCostSummary *ember_aggregate_costs (const EmberSlice *slice, const guint32 *key_of_frame, guint32 n_keys);

/* Orders by descending self cost, then by descending total. */
int ember_cost_summary_compare (const EmberCostSummary *a, const EmberCostSummary *b);
