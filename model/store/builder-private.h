#pragma once

#include "model/store/builder.h"

struct EmberBuilder
{
  GMutex lock;
  EmberProfile *profile;
  GHashTable *metrics; /* id to EmberMetric */
  gint64 min_sample_time;
  gint64 max_sample_time;
  guint64 n_samples;
  guint metric_limit;

  GCancellable *cancellable;
  GCancellable *parent_cancellable;
  gulong parent_handler;
};

/* Both reject the capture if it exceeds a limit. */
void ember_builder_check_counts (EmberBuilder *self);
void ember_builder_add_to_total (EmberBuilder *self, EmberMetric *metric, EmberCost cost);

/* Adds `samples` to the totals of `metric` and stores `batch`, their packed form. A null `batch` makes it lazy. */
void ember_builder_add_samples (
    EmberBuilder *self, EmberMetric *metric, const EmberSample *samples, guint32 n_samples, const EmberBatch *batch);
/* Takes ownership of the memory of a writer's arenas. */
void ember_builder_adopt_memory (EmberBuilder *self, EmberArena *frames, EmberArena *samples);
