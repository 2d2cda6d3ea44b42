/* Turns events that last a while, such as requests, into filters of samples. */
#pragma once

#include "model/events/event-set.h"

/* The part of the events that counts as slow unless the user gives another. */
static constexpr double EMBER_SLOWEST_PERCENT = 1;

/* Returns whether the events of `type` have a start and a duration. */
bool ember_event_type_has_intervals (const EmberEventType *type);

/* Returns whether `type` is the application's own, and has intervals on threads. */
bool ember_event_type_is_request (const EmberEventType *type);

/* Returns the element of `types` that most likely stands for the application's requests, or nullptr. */
const EmberEventType *ember_event_types_find_requests (const GPtrArray *types);

/* Returns whether `step` is one that these functions made from events of `type`. */
bool ember_step_is_during_type (const EmberStep *step, const EmberEventType *type);

/* Each returns a new query. The type of `events` must have intervals. */

/* Removes the steps that were made from events of `type`. If the sides of a comparison differ in one, it ends. */
[[nodiscard]] EmberQuery *ember_query_without_events (const EmberQuery *self, const EmberEventType *type);

/* Keeps only the samples from the start to the end of `events`, on their threads. */
[[nodiscard]] EmberQuery *ember_query_with_events (const EmberQuery *self, const EmberEventSet *events);

/* Compares the samples during `events` with those during `baseline_events`, by share. */
[[nodiscard]] EmberQuery *ember_query_with_event_comparison (const EmberQuery *self,
                                                             const EmberEventSet *events,
                                                             const EmberEventSet *baseline_events);
