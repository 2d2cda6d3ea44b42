/* The one state that each thread is in at any time, from all metrics at once. It is immutable. */
#pragma once

#include "model/timeline/curve-set.h"
#include "model/timeline/state-events.h"

/* The part of an event in which no other takes precedence. */
typedef struct
{
  gint64 start;
  gint64 end;
  const EmberStateEvent *event;
} EmberStateSpan;

typedef struct
{
  EmberCurveSet *durations[EMBER_N_THREAD_STATES]; /* the nanoseconds in each state */

  /*< private >*/
  GArray *events;
  GArray *spans;         /* EmberStateSpan, by thread and then by time */
  guint32 *span_offsets; /* by thread, and one more */
} EmberThreadStates;

/* Takes a reference to `events`, a result of ember_list_state_events(). The result is incomplete if `cancellable` is
 * cancelled. */
EmberThreadStates *ember_thread_states_new (const EmberTrackMap *map, GArray *events, GCancellable *cancellable);
EmberThreadStates *ember_thread_states_ref (EmberThreadStates *self);
void ember_thread_states_unref (EmberThreadStates *self);

/* Returns whether any state is known for `row` of the map. A null `self` has none. */
bool ember_thread_states_has_row (const EmberThreadStates *self, guint32 row);

/* Returns the span of `thread` at `time`, or nullptr. */
const EmberStateSpan *ember_thread_states_find (const EmberThreadStates *self, EmberThreadId thread, double time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberThreadStates, ember_thread_states_unref)
