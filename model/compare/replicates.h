/* The self costs of one side of a comparison in each of its runs, and in blocks of its time. */
#pragma once

#include "model/query/slice.h"

typedef struct
{
  guint n_runs;
  EmberCost *totals;       /* by run */
  double *exposure_shares; /* by run: the part of a method's cost that it is expected to have */

  /*< private >*/
  EmberMap *indices; /* by run: function to an index in `costs`. They are empty for a single run */
  GArray *costs;
} EmberReplicateCosts;

void ember_replicate_costs_init (EmberReplicateCosts *self, const EmberSlice *side, EmberRelation basis);
void ember_replicate_costs_clear (EmberReplicateCosts *self);
EmberCost ember_replicate_costs_get (const EmberReplicateCosts *self, guint run, EmberFunctionId function);

/* Returns how many times the variance of independent samples the hottest methods of `slice` have from one block of the
 * time of `side` to the next. It is a median, so the phases of a program do not count as noise. */
double ember_measure_block_dispersion (EmberSlice *slice, const EmberSlice *side);
