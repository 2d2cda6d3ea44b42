/* The individual samples of a slice, sorted. */
#pragma once

#include "model/query/slice.h"

/* A reference to a sample in the batches of a slice. */
typedef struct
{
  gint64 key; /* its time, or its weight negated */
  guint32 batch;
  guint32 index;
} EmberSampleRef;

typedef enum
{
  EMBER_SAMPLES_BY_TIME,
  EMBER_SAMPLES_BY_WEIGHT
} EmberSampleOrder;

/* Returns a new array of EmberSampleRef for `thread`, or for all if it is EMBER_NONE. It is incomplete if cancelled. */
GArray *ember_slice_list_samples (const EmberSlice *slice,
                                  EmberThreadId thread,
                                  EmberSampleOrder order,
                                  GCancellable *cancellable);

/* Returns the sample, with its cost clipped to the query's time range, and sets `entry`. */
EmberSample ember_sample_ref_resolve (const EmberSampleRef *self, const EmberSlice *slice, guint32 *entry);
