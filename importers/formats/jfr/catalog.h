/* The metrics of a recording, and the mapping of event types to them. */
#pragma once

#include "model/store/builder.h"

/* Indices into the table of metric specs, which also has their ranks. */
typedef enum
{
  EMBER_JFR_NO_METRIC,
  EMBER_JFR_CPU,
  EMBER_JFR_CPU_DATADOG,
  EMBER_JFR_CPU_TIME,
  EMBER_JFR_SAMPLED_EVENT, /* async-profiler's samples of an event other than time */
  EMBER_JFR_WALL,
  EMBER_JFR_WALL_RUNNING,
  EMBER_JFR_WALL_DATADOG,
  EMBER_JFR_ALLOC,
  EMBER_JFR_ALLOC_SAMPLED,
  EMBER_JFR_ALLOC_DATADOG,
  EMBER_JFR_NATIVE_ALLOC,
  EMBER_JFR_CONTENTION,
  EMBER_JFR_MONITOR,
  EMBER_JFR_PARK,
  EMBER_JFR_NATIVE_LOCK,
  EMBER_JFR_PINNED,
  EMBER_JFR_LIVE,
  EMBER_JFR_LIVE_DATADOG,
  EMBER_JFR_OLD_OBJECTS,
  EMBER_JFR_NATIVE_LEAK,
  EMBER_JFR_METHOD_TRACE,
  EMBER_JFR_NATIVE,
  EMBER_JFR_FILE_IO,
  EMBER_JFR_FILE_BYTES,
  EMBER_JFR_SOCKET_IO,
  EMBER_JFR_SOCKET_BYTES,
  EMBER_JFR_EXCEPTIONS,
  EMBER_JFR_EXCEPTIONS_DATADOG,
  EMBER_JFR_WAIT,
  EMBER_JFR_SLEEP,
  EMBER_JFR_GENERIC_TIME,  /* generic: any other event with a stack, by duration */
  EMBER_JFR_GENERIC_COUNT, /* generic: by count */
  EMBER_JFR_N_METRICS
} EmberJfrMetricId;

/* How an event becomes samples of its first and second metric. */
typedef enum
{
  EMBER_JFR_BY_COUNT,
  EMBER_JFR_BY_AMOUNT,
  EMBER_JFR_BY_DURATION, /* the second metric, if any, gets the amount */
  EMBER_JFR_EXECUTION_SAMPLE,
  EMBER_JFR_SAMPLE_BATCH, /* the amount is a number of samples */
  EMBER_JFR_CPU_PERIOD,
  EMBER_JFR_SCALED_AMOUNT,
  EMBER_JFR_LIVE_OBJECT,
  EMBER_JFR_OLD_OBJECT,
  EMBER_JFR_DEPRECATED_CALL,
  EMBER_JFR_ALLOCATION_SAMPLE,
  EMBER_JFR_LOCK_WAIT,
  EMBER_JFR_LOCK_OR_IDLE,
  EMBER_JFR_MALLOC,
  EMBER_JFR_FREE,
  EMBER_JFR_THROW,
  EMBER_JFR_ERROR_THROW,
  EMBER_JFR_TRACED_CALL, /* also any other event whose occurrences nest on a thread */
  EMBER_JFR_GENERIC_EVENT,
} EmberJfrConversion;

/* `detail`, `amount` and `extra` are field names, as for ember_jfr_type_find_field(). */
typedef struct
{
  const char *event;
  EmberJfrConversion conversion;
  EmberJfrMetricId metrics[3];
  const char *detail;
  const char *amount;
  const char *extra;
} EmberJfrEventMapping;

/* Returns the generic mapping for an unknown `event`, and nullptr for one that must not become a metric. */
const EmberJfrEventMapping *ember_jfr_find_event_mapping (const char *event);

/* `name` and `label` are those of the event type. They are used only if `id` has no fixed name. */
EmberMetric *ember_jfr_add_metric (EmberBuilder *builder, EmberJfrMetricId id, const char *name, const char *label);

/* Returns the EmberMetricSpec.rank of `id`, which also identifies a metric that is not generic. */
guint ember_jfr_get_rank (EmberJfrMetricId id);
bool ember_jfr_is_sampler_rank (guint rank); /* of CPU or wall-clock samples */
bool ember_jfr_is_generic_rank (guint rank);

/* Returns whether `requested_id` is the key of `metric`, or the id that ember_jfr_finalize_metric_ids() may give it. */
bool ember_jfr_metric_matches_id (const EmberMetric *metric, const char *requested_id);

/* Removes the Datadog or duration suffix from the id of each metric, unless the result is the key of another metric. */
void ember_jfr_finalize_metric_ids (EmberBuilder *builder);
