/* The options that choose events: --during, --where and --slowest. */
#pragma once

#include "app/cli/request.h"
#include "model/events/event-set.h"

/* The events of one --during, or of the TYPE of the events command. */
typedef struct
{
  char *type_name;        /* nullptr if none is given */
  GPtrArray *conditions;  /* nullptr-terminated */
  double slowest_percent; /* 0 for all events */
} EmberEventChoice;

/* Returns a value for EmberRequest.event_choices. */
GPtrArray *ember_event_choices_new (void);

/* The GOptionArgFunc of the three options, whose `user_data` is the request. --where and --slowest apply to the last
 * --during before them. Without one, they apply to the TYPE of the events command, or else to the first --during. */
gboolean ember_request_parse_event_option (const char *option, const char *value, gpointer user_data, GError **error);

/* Returns why the options cannot be combined, or nullptr if they can. */
const char *ember_request_find_event_conflict (const EmberRequest *self);

/* Returns the event type with a name, a name without its package, or a label. */
[[nodiscard]] const EmberEventType *ember_request_resolve_event_type (const EmberRequest *self,
                                                                      EmberProfile *profile,
                                                                      const char *name,
                                                                      GError **error);

/* Decodes the fields of the conditions of `choice` and those of `paths`, a nullptr-terminated array. If that is
 * nullptr, decodes all. */
[[nodiscard]] EmberEventTable *ember_request_read_events (const EmberRequest *self,
                                                          EmberProfile *profile,
                                                          const EmberEventChoice *choice,
                                                          const char *const *paths,
                                                          GError **error);

/* Returns the events of `choice` that pass `query` (nullable). With --slowest, sets `rest` (nullable) to the others. */
[[nodiscard]] EmberEventSet *ember_request_choose_events (const EmberRequest *self,
                                                          EmberEventTable *table,
                                                          const EmberEventChoice *choice,
                                                          const EmberQuery *query,
                                                          EmberEventSet **rest,
                                                          GError **error);

/* Returns a new query: `query` with each --during applied to both of its sides. If it has one side and the request asks
 * for a comparison, the slowest events are compared with the rest. */
[[nodiscard]] EmberQuery *ember_request_apply_during (const EmberRequest *self, EmberQuery *query, GError **error);

/* Returns whether ember_request_apply_during() would make a comparison of a query with one side. */
bool ember_request_compares_slowest (const EmberRequest *self);
