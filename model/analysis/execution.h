/* The calls of one thread against time. */
#pragma once

#include "model/query/slice.h"

typedef enum
{
  /* Every entry and exit was recorded. The axis is the thread's own clock, and transforms do not apply. */
  EMBER_EXECUTION_EXACT,
  /* Consecutive samples with a frame in common make one span. The axis is nanoseconds from the capture's start. */
  EMBER_EXECUTION_SAMPLED,
  /* All calls along a path make one span, in order of first call. The axis is weight. */
  EMBER_EXECUTION_AGGREGATED,
} EmberExecutionMode;

typedef struct
{
  EmberExecutionMode mode;
  EmberUnit unit;
  guint64 length;

  /*< private >*/
  EmberSlice *slice;
  GArray *spans;     /* EmberSpan in order of entry, unless sampled */
  GArray *intervals; /* if sampled */
} EmberExecution;

/* Whether a metric has an order in time, or at least an order of first calls. */
bool ember_execution_is_available (const EmberProfile *profile, const EmberMetric *metric);

[[nodiscard]] EmberExecution *ember_execution_new (EmberSlice *slice,
                                                   EmberThreadId thread,
                                                   GCancellable *cancellable,
                                                   GError **error);
EmberExecution *ember_execution_ref (EmberExecution *self);
void ember_execution_unref (EmberExecution *self);

/* Returns a new array of the EmberSpan that overlap [from, to), in order of entry. Of those shorter than `resolution`,
 * one for each such interval is kept. */
GArray *ember_execution_lay_out (
    const EmberExecution *self, guint64 from, guint64 to, guint64 resolution, GCancellable *cancellable);

/* Finds the longest call of a function, along a path if there is such a call and `path` is not nullptr. */
bool ember_execution_find (const EmberExecution *self, EmberFunctionId function, const GArray *path, EmberSpan *span);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberExecution, ember_execution_unref)
