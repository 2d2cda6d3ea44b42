/* Groups events by the value of one field, with statistics of another. */
#pragma once

#include "model/events/event-set.h"

/* The statistics that are values of the field. Percentiles use the nearest rank, ceil (p / 100 × n). */
typedef enum : guint8
{
  EMBER_RANK_MIN,
  EMBER_RANK_P50,
  EMBER_RANK_P90,
  EMBER_RANK_P99,
  EMBER_RANK_MAX,
  EMBER_N_RANKS,
} EmberRank;

typedef struct
{
  EmberFieldValue key;
  guint32 count;
  guint32 n_values;    /* of the events in which the value is not missing. If it is 0, there are no statistics */
  EmberFieldValue sum; /* an integer sum saturates */
  double mean;
  EmberFieldValue ranks[EMBER_N_RANKS];
} EmberEventGroup;

/* Returns a new array of EmberEventGroup, in the order of their first events. Without a `key->field` there is one
 * group. `value` is a quantity, or has no field. */
GArray *ember_event_set_group (const EmberEventSet *self,
                               const EmberEventColumn *key,
                               const EmberEventColumn *value,
                               GCancellable *cancellable);

/* Returns the events whose `key` column has the key of `group`. */
EmberEventSet *ember_event_set_new_for_group (const EmberEventSet *parent,
                                              const EmberEventColumn *key,
                                              const EmberEventGroup *group);

/* Returns the name of the field that is aggregated by default: the duration, or else the first time span or amount of
 * bytes. Returns nullptr if there is none. */
const char *ember_event_type_get_default_value (const EmberEventType *type);
