/* Adds stacks and samples to a builder, from one thread, with no lock or allocation per sample. */
#pragma once

#include "model/store/builder.h"

typedef struct EmberWriter EmberWriter;

EmberWriter *ember_writer_new (EmberBuilder *builder);

/* Flushes all pending samples, and transfers the writer's memory to the builder. */
void ember_writer_free (EmberWriter *self);

/* Sets the sort key of subsequent samples, usually a file position, which makes their order deterministic. */
void ember_writer_seek (EmberWriter *self, guint64 order);

/* Subsequent weights are in units of 10 ^ -`decimals`. */
void ember_writer_set_decimals (EmberWriter *self, guint decimals);

/* Returns the handle of a flat stack of `frames`, root first. Stacks are deduplicated per writer. */
EmberStackId ember_writer_add_stack (EmberWriter *self, const EmberFrameId *frames, gsize n_frames);

/* Like ember_writer_add_stack() for `frames` that are leaf first. Reverses them in place. */
EmberStackId ember_writer_add_reversed_stack (EmberWriter *self, EmberFrameId *frames, gsize n_frames);

/* Adds a stack of `frame` on top of `parent`, which is EMBER_NONE or a stack that this writer added. */
EmberStackId ember_writer_add_call (EmberWriter *self, EmberStackId parent, EmberFrameId frame);

/* Allocates the frames of `stack`, a handle from ember_stacks_reserve(). The caller fills them in, root first. */
EmberFrameId *ember_writer_define_stack (EmberWriter *self, EmberStackId stack, guint32 n_frames);

void ember_writer_add_sample (EmberWriter *self, EmberMetric *metric, const EmberSample *sample);

/* Adds `sample` to the totals of `metric` without storing it. The metric is then loaded lazily. */
void ember_writer_count_sample (EmberWriter *self, EmberMetric *metric, const EmberSample *sample);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberWriter, ember_writer_free)
