/* The intervals of an EMBER_STEP_INTERVALS, indexed for the threads of one profile. */
#pragma once

#include "model/query/query.h"
#include "model/store/profile.h"

typedef struct EmberIntervalSet EmberIntervalSet;

/* Indexes an array of EmberInterval. The result is the intersection with `next` (nullable), which it then owns. */
EmberIntervalSet *ember_interval_set_new (const EmberProfile *profile, const GArray *intervals, EmberIntervalSet *next);
void ember_interval_set_free (EmberIntervalSet *self);

/* Returns the part of the cost of `sample` that falls in the set and in [from, to), on the recorder's clock. */
EmberCost ember_interval_set_clip (const EmberIntervalSet *self, const EmberSample *sample, gint64 from, gint64 to);
