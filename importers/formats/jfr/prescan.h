/* The first pass over a chunk's events, for everything but samples: settings, JVM metadata, pauses and counters.
 * Environment variables, system properties and process lists can hold passwords, and are never read. */
#pragma once

#include "importers/formats/jfr/chunk.h"

typedef struct
{
  gint64 time;
  const char *value; /* owned by the chunk */
} EmberJfrSetting;

/* The last values of a type's settings, for display. The chunk owns the strings, which may be nullptr. */
typedef struct
{
  bool is_known;
  bool is_enabled; /* at any time */
  bool omits_stacks;
  const char *period;
  const char *threshold;
  const char *throttle;
} EmberJfrSettingValues;

/* The settings that make the recorder omit events of a type. They can change within a chunk. */
typedef struct
{
  GArray *throttles; /* EmberJfrSetting, or nullptr */
  guint64 threshold; /* the highest minimum duration, in nanoseconds */
  guint64 interval;  /* in bytes or nanoseconds; async-profiler writes one event per interval */
  EmberJfrSettingValues values;
} EmberJfrTypeSettings;

/* The bytes that a thread had allocated at its first jdk.ThreadAllocationStatistics, usually as the chunk began. */
typedef struct
{
  guint64 thread_id;
  guint64 bytes;
  gint64 time;
  guint64 last_bytes; /* at its last such event */
  gint64 last_time;
} EmberJfrAllocationBaseline;

/* What the recorder reports about its settings and its losses. */
typedef struct
{
  bool sampling_on;
  bool sampling_off;
  bool has_settings;
  guint64 min_period; /* of jdk.ExecutionSample, in nanoseconds; above max_period if it is unknown */
  guint64 max_period;
  guint64 min_throwables; /* the counter of jdk.ExceptionStatistics; above max_throwables if it is unknown */
  guint64 max_throwables;
  guint64 lost_samples;
  guint64 lost_bytes;
} EmberJfrRecorderStats;

typedef struct
{
  guint n_types;
  guint8 *has_events;             /* by type index */
  EmberJfrTypeSettings *settings; /* by type index */
  guint64 end;                    /* the end offset of the last readable record */

  const char *sampled_event; /* async-profiler's `event` setting, or nullptr */
  gint64 wall_interval;
  guint64 lock_interval; /* async-profiler's `lock` setting, which applies to monitors and parks */
  EmberJfrRecorderStats stats;
  GArray *allocation_baselines; /* EmberJfrAllocationBaseline */
  EmberMap index_of_baseline;
  GArray *collection_pauses; /* EmberMarker of each jdk.GarbageCollection */
  GArray *started_threads;   /* guint64: their ids */
  GArray *metadata;          /* EmberMetadataEntry; the chunk owns the values */
} EmberJfrPrescan;

/* Sets the chunk's pid if it has one, and adds markers and series to the profile. */
void ember_jfr_prescan_chunk (EmberJfrPrescan *self, EmberJfrChunk *chunk, GCancellable *cancellable);
void ember_jfr_prescan_clear (EmberJfrPrescan *self);

const EmberJfrTypeSettings *ember_jfr_prescan_get_settings (const EmberJfrPrescan *self,
                                                            const EmberJfrChunk *chunk,
                                                            const EmberJfrType *type);

/* Extends `self` to include the values of `other`, which is of the same thread. */
void ember_jfr_allocation_baseline_merge (EmberJfrAllocationBaseline *self, const EmberJfrAllocationBaseline *other);

/* Returns the nanoseconds in a unit of a setting, such as "ms", or 0 for an unknown `unit`. */
gint64 ember_jfr_parse_time_unit (EmberStr unit);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberJfrPrescan, ember_jfr_prescan_clear)
