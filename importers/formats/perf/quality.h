/* Counters for the notices about a perf recording. Each worker has its own. */
#pragma once

#include "importers/formats/perf/record.h"
#include "model/store/builder.h"

typedef struct
{
  GArray *metric_counts;
  GArray *frame_states; /* by EmberFrameId: whether it has a name */
  guint max_depth;
  GArray *max_depth_samples;
  guint64 n_chains;
  guint64 n_lost;
  guint64 n_lost_chunks;
} EmberPerfQuality;

void ember_perf_quality_init (EmberPerfQuality *self);
void ember_perf_quality_clear (EmberPerfQuality *self);

void ember_perf_quality_add (EmberPerfQuality *self,
                             const EmberProfile *profile,
                             const EmberMetric *metric,
                             const EmberPerfRecord *sample);
void ember_perf_quality_merge (EmberPerfQuality *self, const EmberPerfQuality *other);

/* Adds the notices, and prepends [truncated] to the stacks that reached perf's depth limit. */
void ember_perf_quality_report (const EmberPerfQuality *self, EmberBuilder *builder);
