/* Samples whose weight depends on other events, and which are therefore written after all chunks are read. */
#pragma once

#include "model/store/writer.h"

typedef struct
{
  EmberSample sample;
  guint64 key; /* the address of a malloc() or free(); otherwise the id of the Java thread */
  guint32 metric_index;
  bool is_stored; /* false if its metric is only being counted */
  bool is_truncated;
  bool is_stackless;
} EmberJfrDeferredSample;

static inline void
ember_jfr_write_sample (EmberWriter *writer, EmberMetric *metric, const EmberSample *sample, bool is_stored)
{
  if (is_stored)
    ember_writer_add_sample (writer, metric, sample);
  else
    ember_writer_count_sample (writer, metric, sample);
}

/* Writes the allocations in `mallocs` (EmberJfrDeferredSample; a free has a count of 0) that were not freed. */
void ember_jfr_write_leaks (GArray *mallocs, EmberBuilder *builder, EmberWriter *writer);

/* Writes `calls` (EmberJfrDeferredSample), each weighted by its duration less that of the calls nested in it. */
void ember_jfr_write_nested_calls (GArray *calls, EmberBuilder *builder, EmberWriter *writer);
