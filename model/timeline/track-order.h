/* The tracks of a timeline, from top to bottom. */
#pragma once

#include "model/timeline/thread-states.h"

typedef enum : guint8
{
  EMBER_TRACK_ALL_THREADS,
  EMBER_TRACK_PAUSES,
  EMBER_TRACK_REQUESTS,
  EMBER_TRACK_SERIES,
  EMBER_TRACK_POOL,
  EMBER_TRACK_THREAD,
} EmberTrackKind;

typedef struct
{
  EmberTrackKind kind;
  bool is_member;       /* of the pool before it */
  guint32 row;          /* in the EmberTrackMap; for a series, its index */
  EmberThreadId thread; /* for a pool, one of its members */
  guint32 n_members;    /* of a pool; they are the next tracks */
  guint64 weight;
  double start; /* of a thread's first cost or state */
  double end;
} EmberTrack;

/* Returns a new array of EmberTrack. It has each thread with a cost in `slice`, whose curves are `costs`, or with
 * `states` (nullable). Pools and threads are in order of descending cost, except that carriers follow their virtual
 * threads. */
GArray *ember_list_tracks (const EmberTrackMap *map,
                           EmberSlice *slice,
                           const EmberCurveSet *costs,
                           const EmberThreadStates *states,
                           bool has_requests);

static inline bool
ember_track_has_threads (const EmberTrack *self)
{
  return self->kind == EMBER_TRACK_POOL || self->kind == EMBER_TRACK_THREAD;
}
