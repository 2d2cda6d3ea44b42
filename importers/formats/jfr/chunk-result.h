/* The data of a chunk that is processed after all chunks are read: deferred samples, and counts for notices. */
#pragma once

#include "importers/formats/jfr/allocations.h"
#include "importers/formats/jfr/catalog.h"
#include "importers/formats/jfr/throttle.h"

typedef struct
{
  guint64 n_truncated;
  guint64 n_stackless;
  guint64 n_instant;
  bool has_two_units; /* the event has a metric by duration and one by count; one is dropped */
  guint64 n_biased;
  guint64 threshold; /* as in EmberJfrTypeSettings; the maximum over the metric's event types */
  guint64 interval;
  const EmberJfrThrottle *reached_throttle;
} EmberJfrMetricCounts;

/* Events that repeat a complete set each time, so that only the last set of a JVM counts. */
typedef enum : guint8
{
  EMBER_JFR_SNAPSHOT_OLD_OBJECTS,
  EMBER_JFR_SNAPSHOT_LIVE_DATADOG,
  EMBER_JFR_SNAPSHOT_DEPRECATIONS,
  EMBER_JFR_N_SNAPSHOTS
} EmberJfrSnapshotKind;

typedef struct
{
  gint64 pid;
  gint64 start_time;
  gint64 end_time;
  gint64 clock_origin; /* the time of tick 0, which distinguishes JVMs with the same pid */
  guint recording;     /* the index of the chunk that starts this one's series of contiguous chunks */

  GArray *counts;                           /* EmberJfrCounts, by the metric's index */
  EmberJfrAllocations *allocations;         /* nullptr if the chunk is unreadable */
  GArray *mallocs;                          /* EmberJfrDeferredSample; a free has a count of 0 */
  GArray *nested_calls;                     /* EmberJfrDeferredSample */
  GArray *snapshots[EMBER_JFR_N_SNAPSHOTS]; /* EmberJfrDeferredSample */
  GPtrArray *throttles;                     /* EmberJfrThrottle */
  GArray *metadata;                         /* EmberMetadataEntry */
  EmberJfrRecorderStats stats;
  guint64 n_throwables; /* the increase of the counter; only in the sum of all chunks */
} EmberJfrChunkResult;

EmberJfrChunkResult *ember_jfr_chunk_result_new (void);
void ember_jfr_chunk_result_free (EmberJfrChunkResult *self);

/* Copies the fields of `chunk` and `prescan` that must outlive them. */
void ember_jfr_chunk_result_set_prescan (EmberJfrChunkResult *self,
                                         const EmberJfrChunk *chunk,
                                         const EmberJfrPrescan *prescan);

EmberJfrMetricCounts *ember_jfr_chunk_result_get_counts (EmberJfrChunkResult *self, const EmberMetric *metric);

/* Writes the deferred samples of `chunks` (EmberJfrChunkResult, in file order) and adds the notices. */
void ember_jfr_finalize_results (const GPtrArray *chunks, EmberBuilder *builder, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberJfrChunkResult, ember_jfr_chunk_result_free)
