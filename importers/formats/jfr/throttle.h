/* Since JDK 25 the setting `throttle` limits the rate of exceptions, I/O events and application events. The events do
 * not say how many were dropped. The JDK drops none until a time window has reached its quota, so the event times tell
 * whether the limit had any effect. */
#pragma once

#include "importers/formats/jfr/prescan.h"

/* The throttle settings and the event times of one event type. */
typedef struct
{
  const char *event; /* interned */
  const EmberMetric *metrics[3];
  GArray *limits;
  GArray *times;            /* gint64 */
  const char *reached_rate; /* the setting whose quota was reached, or nullptr */
} EmberJfrThrottle;

/* Returns nullptr if `type` has no rate limit in `chunk`. */
EmberJfrThrottle *ember_jfr_throttle_new (const EmberJfrChunk *chunk,
                                          const EmberJfrPrescan *prescan,
                                          const EmberJfrType *type);
void ember_jfr_throttle_free (EmberJfrThrottle *self);

void ember_jfr_throttle_add_event (EmberJfrThrottle *self, gint64 end_time);

/* Adds the settings and events of `other`, which is of the same event type in another chunk. */
void ember_jfr_throttle_merge (EmberJfrThrottle *self, const EmberJfrThrottle *other);

/* Sets `reached_rate` if the events so far fill a window. */
void ember_jfr_throttle_check_quota (EmberJfrThrottle *self);
