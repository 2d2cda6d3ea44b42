/* Turns the call chain, the branch stack or the stack copy of a sample into a stack. Each worker has its own resolver,
 * which looks up each distinct address once. */
#pragma once

#include "importers/formats/perf/data/locations.h"
#include "importers/formats/perf/data/sample.h"

typedef struct EmberPerfResolver EmberPerfResolver;

EmberPerfResolver *ember_perf_resolver_new (const EmberPerfRecording *recording, EmberPerfLocations *locations);
void ember_perf_resolver_free (EmberPerfResolver *self);

/* Sets `stack`, `leaf`, `chain_depth` and `truncation` of `record`. `space` is that of the sample's process at its
 * time. */
void ember_perf_resolver_add_stack (EmberPerfResolver *self,
                                    const EmberPerfSample *sample,
                                    const EmberPerfAddressSpace *space,
                                    EmberWriter *writer,
                                    EmberPerfRecord *record);
