#pragma once

#include "model/providers/event-source.h"

/* `paths` is as for ember_profile_read_events(). */
EmberEventSink *ember_event_sink_new (EmberProfile *profile,
                                      const EmberEventType *type,
                                      const char *const *paths,
                                      GCancellable *cancellable);

/* Frees `self` and returns its table, which has no rows if the sink's cancellable is cancelled. */
EmberEventTable *ember_event_sink_finish (EmberEventSink *self);
