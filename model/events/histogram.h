/* The distribution of one quantity over a set of events. */
#pragma once

#include "model/events/event-set.h"

static constexpr guint EMBER_HISTOGRAM_BUCKETS = 60;

typedef struct
{
  const EmberEventField *field; /* nullptr if no event has a value */
  /* Bucket i has the values in [edges[i], edges[i + 1]). The first and the last also have all values beyond them. */
  double edges[EMBER_HISTOGRAM_BUCKETS + 1];
  guint32 counts[EMBER_HISTOGRAM_BUCKETS];
  bool is_logarithmic;
} EmberHistogram;

/* The values in [from, to). Either may be infinite. */
typedef struct
{
  double from;
  double to;
} EmberValueRange;

/* `value` is a quantity, or has no field. */
EmberHistogram ember_event_set_compute_histogram (const EmberEventSet *self, const EmberEventColumn *value);

/* Returns the range of the buckets from `first` to `last`, inclusive. */
EmberValueRange ember_histogram_get_range (const EmberHistogram *self, guint first, guint last);

/* Returns "duration ≥ 10.0 ms", for example. */
char *ember_value_range_describe (EmberValueRange self, const EmberEventField *field);

EmberEventSet *ember_event_set_new_for_range (const EmberEventSet *parent,
                                              const EmberEventColumn *value,
                                              EmberValueRange range);
