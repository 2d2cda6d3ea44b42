/* Finds the deadlocked threads of each dump, from the JVM's report or from the locks that the threads hold and await.
 * Their stacks become the samples of the metric "deadlocked". */
#pragma once

#include "model/store/writer.h"

/* Introduces the stacks of the JVM's report. */
#define EMBER_DEADLOCK_STACKS_HEADING "Java stack information for the threads listed above:"

typedef struct EmberLockGraph EmberLockGraph;

EmberLockGraph *ember_lock_graph_new (EmberBuilder *builder, EmberWriter *writer);
void ember_lock_graph_free (EmberLockGraph *self);

/* Parses a line, without its indentation, that may name a lock of the thread that will be added next. */
void ember_lock_graph_parse_line (EmberLockGraph *self, EmberStr text);
/* Adds a thread's sample. A thread that the dump already has starts a new dump. */
void ember_lock_graph_add_thread (EmberLockGraph *self, const EmberSample *sample);
/* Parses a line of the JVM's report, which follows the threads of its dump. */
void ember_lock_graph_parse_report_line (EmberLockGraph *self, EmberStr text);
/* Writes the deadlocked threads of the current dump. Returns the number of dumps so far that had threads. */
guint64 ember_lock_graph_finish_dump (EmberLockGraph *self);

/* Writes the stacks of the report in `text`, a part of a dump whose threads are not imported. */
void ember_deadlock_report_import (EmberBuilder *builder, EmberStr text, gint64 time, gint64 pid);
