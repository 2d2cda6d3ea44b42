/* The labels of pprof samples. Thread and process labels select the sample's thread; the others form its detail. */

#pragma once

#include "importers/common/thread-table.h"
#include "importers/formats/pprof/message.h"

/* The label keys that an export writes. */
#define EMBER_PPROF_LABEL_THREAD "thread"
#define EMBER_PPROF_LABEL_TID "tid"
#define EMBER_PPROF_LABEL_PROCESS "process"
#define EMBER_PPROF_LABEL_PID "pid"
#define EMBER_PPROF_LABEL_IDLE "idle"
#define EMBER_PPROF_LABEL_DETAIL "detail"

typedef struct
{
  const EmberPprofMessage *message;
  EmberSymbols *symbols;
  EmberThreadTable *thread_table;
  GMutex lock; /* protects `thread_table` */
} EmberPprofLabels;

/* One worker's results, by the hash of a sample's labels. A zeroed struct is empty. */
typedef struct
{
  EmberMap threads;
  EmberMap details;
} EmberPprofLabelCache;

/* Sets the thread and the detail of `sample`. */
void ember_pprof_labels_apply (EmberPprofLabels *self,
                               EmberPprofLabelCache *cache,
                               const Pprof__Sample *pprof_sample,
                               EmberSample *sample);
