/* Replaces the session's query by one that is restricted to events. The intervals are listed off the main thread. */
#pragma once

#include "model/events/event-set.h"
#include "ui/session/job.h"
#include "ui/session/session.h"

typedef struct
{
  EmberEventSet *events;
  const EmberMetric *metric; /* nullptr keeps the current one */
  bool compares_slowest;
  bool reveals_source;
} EmberEventQuerySpec;

/* `spec->events` replace the filters that were made from events of their type. */
void ember_start_event_query (EmberJob *job, EmberSession *session, const EmberEventQuerySpec *spec);
