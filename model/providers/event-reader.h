/* The interface through which analyses read the events of a capture: every record, with its typed fields. Nothing is
 * decoded until it is requested. Every call may block, and may be made from any thread. */
#pragma once

#include "model/providers/event-table.h"

/* Returns the EmberEventType of each type that has events, by name. The profile owns the array, which is empty if its
 * format has no events. */
[[nodiscard]] const GPtrArray *ember_profile_list_event_types (EmberProfile *profile,
                                                               GCancellable *cancellable,
                                                               GError **error);

/* Returns the element of `types` with `name`, or nullptr. */
const EmberEventType *ember_event_types_find (const GPtrArray *types, const char *name);

/* Decodes the events of a type into a new table, by start time. It has no rows and no fields if the capture has no
 * such events. `paths` is a nullptr-terminated array of the fields to decode, or nullptr for all. Unknown paths are
 * ignored; the start, duration, thread and stack key are always decoded. */
[[nodiscard]] EmberEventTable *ember_profile_read_events (
    EmberProfile *profile, const char *type_name, const char *const *paths, GCancellable *cancellable, GError **error);

/* Returns a new array of the EmberFrameId of an event's stack, root first. It is empty if the event has none. Rows with
 * equal `stack_keys` have equal stacks. Calls in the order of the rows are the fastest. */
[[nodiscard]] GArray *ember_event_table_read_stack (const EmberEventTable *self,
                                                    guint32 row,
                                                    GCancellable *cancellable,
                                                    GError **error);
