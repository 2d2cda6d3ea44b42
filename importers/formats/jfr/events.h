/* Converts the events of a chunk to samples. */
#pragma once

#include "importers/formats/jfr/chunk-result.h"
#include "importers/formats/jfr/plan.h"
#include "importers/formats/jfr/prescan.h"

void ember_jfr_read_events (EmberJfrChunk *chunk,
                            const EmberJfrPrescan *prescan,
                            EmberJfrMetricFilter filter,
                            EmberJfrChunkResult *result,
                            EmberWriter *writer,
                            GCancellable *cancellable);
