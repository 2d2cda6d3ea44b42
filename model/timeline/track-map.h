/* The part of a timeline that no query affects: its rows, GC pauses and series. It is immutable.
 *
 * Row 0 is the sum of all threads. It is followed by a row for each thread, then by one for each pool. */
#pragma once

#include "model/timeline/peak-index.h"

static constexpr guint32 EMBER_ROW_ALL_THREADS = 0;

typedef struct
{
  EmberProfile *profile;
  guint32 n_threads; /* reading events can add threads to the profile, and those have no row */
  guint32 n_rows;
  guint32 *pool_rows;      /* by thread; EMBER_NONE for one that is in no pool */
  const char **pool_names; /* by thread */
  EmberPeakIndex *pauses;  /* the durations of the profile's markers, with their indices */
  GPtrArray *series;       /* an EmberPeakIndex for each of the profile's series */
} EmberTrackMap;

/* `profile` must have times. */
EmberTrackMap *ember_track_map_new (EmberProfile *profile, GCancellable *cancellable);
EmberTrackMap *ember_track_map_ref (EmberTrackMap *self);
void ember_track_map_unref (EmberTrackMap *self);

static inline guint32
ember_get_thread_row (EmberThreadId thread)
{
  return thread + 1;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberTrackMap, ember_track_map_unref)
