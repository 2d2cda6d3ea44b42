/* The stack traces of an HPROF file, which its tables refer to by id. */
#pragma once

#include "importers/formats/format.h"

typedef struct EmberHprofTraces EmberHprofTraces;

EmberHprofTraces *ember_hprof_traces_new (EmberSymbols *symbols, EmberWriter *writer);
void ember_hprof_traces_free (EmberHprofTraces *self);

/* `text` is the text after "THREAD " or "TRACE ", or a line of the last opened trace. They return false if it is
 * malformed. */
bool ember_hprof_traces_add_thread (EmberHprofTraces *self, EmberStr text);
bool ember_hprof_traces_open (EmberHprofTraces *self, EmberStr text);
bool ember_hprof_traces_add_frame (EmberHprofTraces *self, EmberStr text);

/* Returns the index of a trace, or EMBER_NONE. */
guint32 ember_hprof_traces_find (const EmberHprofTraces *self, guint64 id);
/* Returns the index of a new trace of one frame. */
guint32 ember_hprof_traces_add_leaf (EmberHprofTraces *self, EmberFrameId frame);

/* Sets the stack and the thread of `sample`, and returns whether the stack is truncated. Call it only after all traces
 * are read. */
bool ember_hprof_traces_fill_sample (EmberHprofTraces *self, guint32 trace_index, bool as_calls, EmberSample *sample);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberHprofTraces, ember_hprof_traces_free)
