/* Turns perf's records into a profile: metrics, threads, off-CPU time, block I/O, hybrid sums and notices.
 *
 * Workers may add records concurrently and in any order. `worker_index` is that of EmberParallelFunc, and an event or
 * task index is valid only for the worker that added it. */
#pragma once

#include "importers/formats/perf/event.h"
#include "model/store/writer.h"

typedef struct EmberPerfSink EmberPerfSink;

EmberPerfSink *ember_perf_sink_new (EmberBuilder *builder, GCancellable *cancellable);
void ember_perf_sink_free (EmberPerfSink *self);

/* Both return a new index on each call, so the caller caches it. Events of one name share a metric, and tasks of one
 * tid share a thread, which gets the `comm` of its last record. */
guint32 ember_perf_sink_add_event (EmberPerfSink *self, guint worker_index, const EmberPerfEventSpec *spec);
guint32 ember_perf_sink_add_task (EmberPerfSink *self, guint worker_index, const EmberPerfTaskFields *task);

/* The result is valid until the worker adds another event. */
const EmberPerfEvent *ember_perf_sink_get_event (const EmberPerfSink *self, guint worker_index, guint32 event_index);

/* `writer` is the worker's. It receives the sample, if the record is one. */
void ember_perf_sink_add_record (EmberPerfSink *self,
                                 guint worker_index,
                                 EmberWriter *writer,
                                 const EmberPerfRecord *record);

/* To be called once, after the workers' writers have been freed. */
void ember_perf_sink_finish (EmberPerfSink *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfSink, ember_perf_sink_free)
