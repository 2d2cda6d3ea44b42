/* jdk.ObjectAllocationSample weighs the bytes that an OS thread allocated since its previous sample. The first sample
 * of a thread that predates the recording therefore includes all that it allocated before, which is removed here.
 *
 * A virtual thread's samples use the counter of its carrier, and do not say which carrier that was. */
#pragma once

#include "importers/formats/jfr/deferred.h"
#include "importers/formats/jfr/prescan.h"

/* The samples of a chunk that may be the first of their thread. */
typedef struct EmberJfrAllocations EmberJfrAllocations;

EmberJfrAllocations *ember_jfr_allocations_new (const EmberJfrPrescan *prescan);
void ember_jfr_allocations_free (EmberJfrAllocations *self);

/* Defers or writes `deferred`, whose key is the id of its Java thread. */
void ember_jfr_allocations_add (EmberJfrAllocations *self,
                                const EmberJfrChunk *chunk,
                                EmberWriter *writer,
                                EmberMetric *metric,
                                EmberJfrDeferredSample deferred,
                                bool is_virtual);

/* Moves the contents of `next`, a later chunk of the same recording, into `self`. */
void ember_jfr_allocations_merge (EmberJfrAllocations *self,
                                  EmberJfrAllocations *next,
                                  EmberWriter *writer,
                                  EmberMetric *metric);

/* Writes the deferred samples of a whole recording. Returns the number of bytes removed from their weights.
 * `mean_weight` is that of the samples that were not deferred, or 0 if there are none. */
guint64 ember_jfr_allocations_write (EmberJfrAllocations *self,
                                     EmberWriter *writer,
                                     EmberMetric *metric,
                                     guint64 mean_weight);
