/* Drops the redundant metrics of a recording, and adds the notices about data quality. */
#pragma once

#include "importers/formats/jfr/chunk-result.h"

/* `totals` is the sum of all chunks. All samples must have been written and flushed. */
void ember_jfr_review_metrics (EmberJfrChunkResult *totals, EmberBuilder *builder);
