/* The intervals in which the metrics of a profile say what a thread was doing. They can overlap. */
#pragma once

#include "model/query/own-code.h"
#include "model/timeline/track-map.h"

/* Where two overlap on a thread, the first applies. */
typedef enum : guint8
{
  EMBER_THREAD_STATE_PINNED,
  EMBER_THREAD_STATE_BLOCKED,
  EMBER_THREAD_STATE_IO,
  EMBER_THREAD_STATE_SLEEPING,
  EMBER_THREAD_STATE_WAITING, /* for a notification, or off the CPU for an unknown cause */
  EMBER_THREAD_STATE_PARKED,
  EMBER_THREAD_STATE_PREEMPTED,
  EMBER_THREAD_STATE_RUNNING,
  EMBER_THREAD_STATE_NATIVE, /* in a native method, where the JVM does not know whether it runs */
  EMBER_N_THREAD_STATES,
} EmberThreadState;

typedef struct
{
  gint64 start; /* after the capture's start; the interval is not clamped to the capture */
  gint64 end;
  const char *peer; /* the name of the lock's owner, the notifier or the carrier; nullptr if it is unknown */
  EmberThreadId thread;
  EmberDetailId detail;
  EmberFrameId frame; /* the innermost own frame, or else the leaf; EMBER_NONE while the thread runs */
  EmberThreadState state;
  bool is_sampled; /* estimated from samples, so any other event takes precedence */
} EmberStateEvent;

/* Returns a new array of EmberStateEvent, in no order. It loads each metric that it needs. */
[[nodiscard]] GArray *ember_list_state_events (const EmberTrackMap *map,
                                               EmberOwnCode *own_code,
                                               GCancellable *cancellable,
                                               GError **error);

const char *ember_thread_state_get_label (EmberThreadState state);

/* Returns the state with its detail and peer: "Blocked: OrderCache, held by worker-2". */
char *ember_state_event_describe (const EmberStateEvent *self, const EmberSymbols *symbols);
