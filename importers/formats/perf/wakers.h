/* The metric "wakers": each blocked interval with the stack that ended it on top of the stack that waited. */
#pragma once

#include "importers/formats/perf/derived.h"
#include "model/store/writer.h"

typedef struct EmberPerfWakers EmberPerfWakers;

/* Takes the records of ember_perf_derive_off_cpu(). Returns nullptr if they have no wake-up. */
EmberPerfWakers *ember_perf_wakers_new (EmberBuilder *builder, const GArray *records);
void ember_perf_wakers_free (EmberPerfWakers *self);

/* Takes each record in order, and keeps a pointer to it if it is a wake-up. */
void ember_perf_wakers_add_record (EmberPerfWakers *self, const EmberPerfDeferredRecord *record);
/* Takes a blocked interval when the record that ends it is reached. */
void ember_perf_wakers_add_interval (EmberPerfWakers *self, EmberWriter *writer, EmberSample interval);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfWakers, ember_perf_wakers_free)
