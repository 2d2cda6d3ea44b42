/* Splits the duration of events by what their threads did meanwhile.
 *
 * Waits and GC pauses are recorded intervals. Where they overlap, the activity that is listed first gets the time.
 * Running time is an estimate from CPU samples, and is limited to the time that remains. */
#pragma once

#include "model/events/event-set.h"

typedef enum : guint8
{
  EMBER_ACTIVITY_LOCK,
  EMBER_ACTIVITY_IO,
  EMBER_ACTIVITY_SLEEP,
  EMBER_ACTIVITY_PARK, /* also any other recorded wait */
  EMBER_ACTIVITY_GC_PAUSE,
  EMBER_ACTIVITY_RUNNING,
  EMBER_ACTIVITY_UNACCOUNTED,
  EMBER_N_ACTIVITIES,
} EmberActivity;

typedef struct
{
  guint64 n_events;
  guint64 total; /* the sum of the durations, which equals that of `nanoseconds` */
  guint64 nanoseconds[EMBER_N_ACTIVITIES];
  /* The metric with the most of each activity's time, whose stacks show where it was spent; or nullptr. */
  const EmberMetric *metrics[EMBER_N_ACTIVITIES];
} EmberTimeSpent;

/* The waits, pauses and CPU samples of a profile, by thread and time. It is immutable. */
typedef struct EmberActivityIndex EmberActivityIndex;

/* Blocks, to load the metrics. */
[[nodiscard]] EmberActivityIndex *ember_activity_index_new (EmberProfile *profile,
                                                            GCancellable *cancellable,
                                                            GError **error);
EmberActivityIndex *ember_activity_index_ref (EmberActivityIndex *self);
void ember_activity_index_unref (EmberActivityIndex *self);

/* `events` are of the index's profile, and their type has intervals. */
EmberTimeSpent ember_activity_index_measure (const EmberActivityIndex *self,
                                             const EmberEventSet *events,
                                             GCancellable *cancellable);

/* Returns the metric of the longest activity that has one, or nullptr if that took less than a fifth of the time. */
const EmberMetric *ember_time_spent_get_main_metric (const EmberTimeSpent *self);

const char *ember_activity_get_id (EmberActivity activity);
const char *ember_activity_get_label (EmberActivity activity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberActivityIndex, ember_activity_index_unref)
