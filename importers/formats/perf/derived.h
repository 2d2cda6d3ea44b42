/* Metrics that are derived from pairs of records: off-CPU time, and the size and latency of block requests. Different
 * workers can read the two records, so the sink defers them and joins them at the end. */
#pragma once

#include "importers/formats/perf/event-log.h"
#include "importers/formats/perf/event.h"

typedef struct
{
  guint64 order;
  guint64 position;
  gint64 time;
  EmberPerfLogEntry *log_entry; /* nullptr unless it is a tracepoint */
  EmberPerfPayload payload;
  EmberStackId stack;
  EmberThreadId thread;
  EmberPerfRecordKind kind;
} EmberPerfDeferredRecord;

/* Both take every EmberPerfDeferredRecord of a recording, sorted by `order`. */
void ember_perf_derive_off_cpu (EmberBuilder *builder, const GArray *records);
void ember_perf_derive_block_io (EmberBuilder *builder, const GArray *records);
