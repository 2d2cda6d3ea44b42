/* The application's own duration events, indexed by time. It is immutable. */
#pragma once

#include "model/providers/event-table.h"
#include "model/timeline/curve-set.h"

typedef struct
{
  const char *label;         /* of the event type; nullptr if the capture has no requests */
  EmberPeakIndex *latencies; /* the duration of each request */
  EmberCurveSet *durations;  /* the nanoseconds spent in requests */

  /*< private >*/
  EmberEventTable *table;
  GArray *rows; /* the guint32 row in `table` of each of `latencies` */
  EmberEventColumn name_column;
} EmberRequestTrack;

[[nodiscard]] EmberRequestTrack *ember_request_track_new (const EmberTrackMap *map,
                                                          GCancellable *cancellable,
                                                          GError **error);
void ember_request_track_free (EmberRequestTrack *self);

/* Returns the first text field of the request with `index` in `latencies`, or an empty string. */
const char *ember_request_track_get_name (const EmberRequestTrack *self, guint32 index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberRequestTrack, ember_request_track_free)
