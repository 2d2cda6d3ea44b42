#include "importers/formats/jfr/prescan.h"

#include <glib/gi18n.h>
#include <math.h>

#include "importers/formats/jfr/configuration.h"
#include "importers/formats/jfr/constants.h"
#include "importers/formats/jfr/measurements.h"
#include "importers/formats/jstack/deadlocks.h"

static constexpr gint64 DEFAULT_WALL_INTERVAL = 50000000;
/* A thread dump ends with its deadlock report, which is sought in this many bytes. */
static constexpr guint64 DUMP_TAIL_SIZE = (guint64) 64 * 1024;

typedef void (*ReadFunc) (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);

static guint64
get_amount (EmberJfrRow event, const char *field)
{
  return (guint64) CLAMP ((gint64) ember_jfr_row_get (event, field).value.number, 0, (gint64) 1 << 48);
}

static gint64
get_time (const EmberJfrChunk *chunk, EmberJfrRow event)
{
  return ember_jfr_chunk_get_time (chunk, ember_jfr_row_get (event, "startTime|endTime").value.number);
}

static void
add_metadata (EmberJfrPrescan *self, const char *id, const char *label, const char *value)
{
  g_array_append_vals (self->metadata, &(EmberMetadataEntry){ id, label, value }, 1);
}

gint64
ember_jfr_parse_time_unit (EmberStr unit)
{
  static const struct
  {
    const char *name;
    gint64 nanoseconds;
  } units[] = { { "ns", 1 },          { "us", 1000 },         { "ms", 1000000 },      { "s", 1000000000 },
                { "m", 60000000000 }, { "h", 3600000000000 }, { "d", 86400000000000 } };

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (ember_str_is (unit, units[i].name))
      return units[i].nanoseconds;
  return 0;
}

/* Returns the nanoseconds in a setting such as "20 ms" or "20ms", or 0 if `value` is no time span. */
static guint64
parse_time_span (const char *value)
{
  char *unit;
  const guint64 amount = g_ascii_strtoull (value, &unit, 10);

  return ember_multiply_saturating (amount, (guint64) ember_jfr_parse_time_unit (ember_str_trim (ember_str (unit))));
}

static void
read_type_setting (
    EmberJfrTypeSettings *settings, const EmberJfrChunk *chunk, EmberJfrRow event, const char *name, const char *value)
{
  guint64 interval;

  ember_jfr_setting_values_set (&settings->values, name, value);
  if (chunk->schema->is_legacy)
    settings->threshold = MAX (settings->threshold, get_amount (event, "threshold"));
  else if (g_str_equal (name, "threshold"))
    settings->threshold = MAX (settings->threshold, parse_time_span (value));
  else if (g_str_equal (name, "throttle"))
    {
      if (settings->throttles == nullptr)
        settings->throttles = g_array_new (false, false, sizeof (EmberJfrSetting));
      g_array_append_vals (settings->throttles, &(EmberJfrSetting){ get_time (chunk, event), value }, 1);
    }
  else if ((g_str_equal (name, "nativemem") || g_str_equal (name, "nativelock")) &&
           ember_str_to_number (ember_str (value), &interval))
    settings->interval = MAX (settings->interval, interval);
}

static void
read_period (EmberJfrPrescan *self, const char *value)
{
  const guint64 period = parse_time_span (value);

  add_metadata (self, "sampling-period", _ ("Sampling period"), value);
  if (period == 0)
    return;
  self->stats.min_period = MIN (self->stats.min_period, period);
  self->stats.max_period = MAX (self->stats.max_period, period);
}

static void
read_setting (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  const EmberJfrType *type = ember_jfr_schema_lookup (chunk->schema, ember_jfr_row_get (event, "id").value.number);
  const bool is_sampling_setting = type != nullptr && g_str_equal (type->name, "jdk.ExecutionSample");
  const char *name = ember_jfr_row_get_text (chunk->schema, event, "name");
  const char *value = ember_jfr_row_get_text (chunk->schema, event, "value");
  guint64 interval;

  self->stats.has_settings = true;
  if (type != nullptr)
    read_type_setting (&self->settings[ember_map_lookup (&chunk->schema->index_of_id, type->id)], chunk, event, name,
                       value);
  if (is_sampling_setting && (chunk->schema->is_legacy || g_str_equal (name, "enabled")))
    {
      const bool is_enabled =
          chunk->schema->is_legacy ? get_amount (event, "enabled") != 0 : g_str_equal (value, "true");

      self->stats.sampling_on |= is_enabled;
      self->stats.sampling_off |= !is_enabled;
    }
  else if (is_sampling_setting && g_str_equal (name, "period"))
    read_period (self, value);
  else if (g_str_equal (name, "event") && *value != '\0')
    self->sampled_event = value;
  else if (g_str_equal (name, "version"))
    add_metadata (self, "async-profiler.version", _ ("async-profiler version"), value);
  else if (g_str_equal (name, "lock") && ember_str_to_number (ember_str (value), &interval))
    self->lock_interval = interval;
  else if (g_str_equal (name, "wall") && ember_str_to_number (ember_str (value), &interval) && interval > 0)
    self->wall_interval = (gint64) MIN (interval, G_MAXINT32);
}

static void
read_jvm (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  if (get_amount (event, "pid") > 0)
    chunk->pid = (gint64) get_amount (event, "pid");
  add_metadata (self, "java.vm", _ ("Java VM"), ember_jfr_row_get_text (chunk->schema, event, "jvmName"));
  add_metadata (self, "java.version", _ ("Java version"), ember_jfr_row_get_text (chunk->schema, event, "jvmVersion"));
  ember_jfr_read_arguments (self, chunk, event);
}

static void
read_system (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  EmberStr version = ember_str (ember_jfr_row_get_text (chunk->schema, event, "osVersion"));
  EmberStr line = ember_str_find (version, "uname:") != nullptr ? ember_str_slice_after (version, "uname:") : version;

  line = ember_str_trim (ember_str_take_until (&line, '\n'));
  add_metadata (self, "system", _ ("System"),
                g_string_chunk_insert_len (chunk->schema->text, line.data, (gssize) line.length));
}

static void
read_pause (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  const gint64 time = get_time (chunk, event);
  const EmberJfrRef end = ember_jfr_row_get (event, "endTime");
  gint64 duration = ember_jfr_chunk_get_span (chunk, ember_jfr_row_get (event, "duration"));

  if (end.field != nullptr)
    duration = ember_jfr_chunk_get_time (chunk, end.value.number) - time;
  ember_builder_add_marker (chunk->builder, time, MAX (duration, 0),
                            ember_str (ember_jfr_row_get_text (chunk->schema, event, "name")));
}

static void
read_collection (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  const EmberMarker marker = { get_time (chunk, event),
                               ember_jfr_chunk_get_span (chunk, ember_jfr_row_get (event, "sumOfPauses")),
                               ember_jfr_row_get_text (chunk->schema, event, "name") };

  if (marker.duration > 0)
    g_array_append_val (self->collection_pauses, marker);
}

/* Without jdk.GCPhasePause, the pauses of each collection become one marker at its start. Where that event is enabled,
 * they are in an earlier chunk. */
static void
add_collection_pauses (const EmberJfrPrescan *self, EmberJfrChunk *chunk)
{
  const EmberJfrType *type = ember_jfr_schema_find (chunk->schema, "jdk.GCPhasePause");
  const guint32 index = type != nullptr ? ember_map_lookup (&chunk->schema->index_of_id, type->id) : EMBER_NONE;

  if (index != EMBER_NONE && (self->has_events[index] || self->settings[index].values.is_enabled))
    return;
  for (guint i = 0; i < self->collection_pauses->len; i++)
    {
      const EmberMarker *marker = &g_array_index (self->collection_pauses, EmberMarker, i);

      ember_builder_add_marker (chunk->builder, marker->time, marker->duration, ember_str (marker->label));
    }
}

static void
add_load (EmberJfrChunk *chunk, const char *id, const char *label, gint64 time, double load)
{
  if (isfinite (load))
    ember_builder_add_point (chunk->builder, id, label, EMBER_UNIT_FRACTION, (EmberPoint){ time, CLAMP (load, 0, 1) });
}

static void
read_load (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  add_load (chunk, "cpu-jvm", _ ("JVM CPU load"), get_time (chunk, event),
            ember_jfr_get_real (ember_jfr_row_get (event, "jvmUser")) +
                ember_jfr_get_real (ember_jfr_row_get (event, "jvmSystem")));
  add_load (chunk, "cpu-machine", _ ("Machine CPU load"), get_time (chunk, event),
            ember_jfr_get_real (ember_jfr_row_get (event, "machineTotal")));
}

static void
read_heap (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  ember_builder_add_point (chunk->builder, "heap-used", _ ("Heap in use"), EMBER_UNIT_BYTES,
                           (EmberPoint){ get_time (chunk, event), (double) get_amount (event, "heapUsed") });
}

static void
read_lost_samples (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  self->stats.lost_samples = ember_add_saturating (self->stats.lost_samples, get_amount (event, "lostSamples"));
}

static void
read_lost_data (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  self->stats.lost_bytes = ember_add_saturating (self->stats.lost_bytes, get_amount (event, "amount"));
}

/* The JVM also reports its main thread as starting, long after it did and with no parent. */
static void
read_thread_start (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  const guint64 thread = ember_jfr_get_thread_id (ember_jfr_row_get (event, "thread"));

  if (ember_jfr_row_get (event, "parentThread").value.number != 0)
    g_array_append_val (self->started_threads, thread);
}

void
ember_jfr_allocation_baseline_merge (EmberJfrAllocationBaseline *self, const EmberJfrAllocationBaseline *other)
{
  self->bytes = MIN (self->bytes, other->bytes);
  self->time = MIN (self->time, other->time);
  self->last_bytes = MAX (self->last_bytes, other->last_bytes);
  self->last_time = MAX (self->last_time, other->last_time);
}

static void
read_allocation_statistics (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  const guint64 bytes = get_amount (event, "allocated");
  const gint64 time = get_time (chunk, event);
  const EmberJfrAllocationBaseline baseline = { ember_jfr_get_thread_id (ember_jfr_row_get (event, "thread")), bytes,
                                                time, bytes, time };
  GArray *baselines = self->allocation_baselines;
  const guint32 index = ember_map_add (&self->index_of_baseline, baseline.thread_id, baselines->len);

  if (index == baselines->len)
    g_array_append_val (baselines, baseline);
  else
    ember_jfr_allocation_baseline_merge (&g_array_index (baselines, EmberJfrAllocationBaseline, index), &baseline);
}

static void
read_exception_statistics (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  const guint64 count = get_amount (event, "throwables");

  ember_builder_add_measurement (chunk->builder, "throwables", (EmberPoint){ get_time (chunk, event), (double) count });
  self->stats.min_throwables = MIN (self->stats.min_throwables, count);
  self->stats.max_throwables = MAX (self->stats.max_throwables, count);
}

/* The text of a dump is longer than a string value may be, so it is read in place. */
static void
read_thread_dump (EmberJfrChunk *chunk, EmberJfrReader *reader, const EmberJfrRecord *record)
{
  const gint64 time = ember_jfr_chunk_get_time (chunk, ember_jfr_read_varint (reader));
  const guint64 length = MIN (record->end - MIN (ember_jfr_reader_tell (reader), record->end), DUMP_TAIL_SIZE);

  ember_jfr_reader_seek (reader, record->end - length);
  ember_deadlock_report_import (chunk->builder, ember_jfr_read_bytes (reader, length), time, chunk->pid);
}

static const struct
{
  const char *event;
  ReadFunc read;
} readers[] = {
  { "jdk.ActiveSetting", read_setting },
  { "jdk.JVMInformation", read_jvm },
  { "jdk.OSInformation", read_system },
  { "jdk.GCConfiguration", ember_jfr_read_collector },
  { "jdk.GCHeapConfiguration", ember_jfr_read_heap_limits },
  { "jdk.ContainerConfiguration", ember_jfr_read_container_limits },
  { "jdk.CPUInformation", ember_jfr_read_processors },
  { "jdk.PhysicalMemory", ember_jfr_read_physical_memory },
  { "jdk.ActiveRecording", ember_jfr_read_recording_limits },
  { "jdk.GCPhasePause", read_pause },
  { "jdk.GarbageCollection", read_collection },
  { "jdk.CPULoad", read_load },
  { "jdk.GCHeapSummary", read_heap },
  { "jdk.CPUTimeSamplesLost", read_lost_samples },
  { "jdk.DataLoss", read_lost_data },
  { "jdk.ThreadStart", read_thread_start },
  { "jdk.ThreadAllocationStatistics", read_allocation_statistics },
  { "jdk.ExceptionStatistics", read_exception_statistics },
};

void
ember_jfr_prescan_chunk (EmberJfrPrescan *self, EmberJfrChunk *chunk, GCancellable *cancellable)
{
  const EmberJfrSchema *schema = chunk->schema;
  g_auto (EmberJfrReader) reader = ember_jfr_reader_new (chunk->header.input, chunk->header.end);
  g_autofree ReadFunc *reader_of_type = ember_new_large (ReadFunc, schema->types->len);
  g_autoptr (EmberJfrMeasurements) measurements = ember_jfr_measurements_new (chunk);
  const guint8 *is_measured = ember_jfr_measurements_get_type_mask (measurements);
  const EmberJfrType *dump_type = ember_jfr_schema_find (schema, "jdk.ThreadDump");
  const guint32 dump_index = dump_type != nullptr ? ember_map_lookup (&schema->index_of_id, dump_type->id) : EMBER_NONE;
  EmberJfrRecord record;
  guint n_records = 0;

  *self = (EmberJfrPrescan){ .n_types = schema->types->len,
                             .has_events = ember_new_large (guint8, schema->types->len),
                             .settings = ember_new_large (EmberJfrTypeSettings, schema->types->len),
                             .stats = { .min_period = G_MAXUINT64, .min_throwables = G_MAXUINT64 },
                             .allocation_baselines = g_array_new (false, false, sizeof (EmberJfrAllocationBaseline)),
                             .wall_interval = DEFAULT_WALL_INTERVAL,
                             .collection_pauses = g_array_new (false, false, sizeof (EmberMarker)),
                             .started_threads = g_array_new (false, false, sizeof (guint64)),
                             .metadata = g_array_new (false, false, sizeof (EmberMetadataEntry)) };
  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++)
    {
      const EmberJfrType *type = ember_jfr_schema_find (schema, readers[i].event);

      if (type != nullptr && type->is_readable && ember_jfr_schema_lookup (schema, type->id) == type)
        reader_of_type[ember_map_lookup (&schema->index_of_id, type->id)] = readers[i].read;
    }

  for (self->end = chunk->header.first_record;
       self->end < chunk->header.end && ember_jfr_read_record (&reader, schema->is_legacy, self->end, &record);
       self->end = record.end)
    {
      const guint32 index = ember_jfr_find_event_type (schema, &record);
      EmberJfrValue values[EMBER_JFR_MAX_FIELDS];

      if (++n_records % EMBER_JFR_RECORDS_PER_CHECK == 0 && !ember_memory_poll (0, cancellable))
        return;
      if (index == EMBER_NONE)
        continue;
      self->has_events[index] = true;
      if (index == dump_index)
        read_thread_dump (chunk, &reader, &record);
      if (reader_of_type[index] == nullptr && !is_measured[index])
        continue;

      const EmberJfrRow event = { g_ptr_array_index (schema->types, index), values, 0 };

      ember_jfr_read_row (schema, &reader, event.type, values, schema->text);
      if (!ember_jfr_reader_is_ok (&reader) || ember_jfr_reader_tell (&reader) > record.end)
        continue;
      if (reader_of_type[index] != nullptr)
        reader_of_type[index](self, chunk, event);
      if (is_measured[index])
        ember_jfr_measurements_add_event (measurements, event);
    }
  ember_jfr_describe_settings (self, chunk);
  add_collection_pauses (self, chunk);
  if (self->end < chunk->header.end)
    ember_jfr_chunk_record_corruption (chunk, self->end);
}

const EmberJfrTypeSettings *
ember_jfr_prescan_get_settings (const EmberJfrPrescan *self, const EmberJfrChunk *chunk, const EmberJfrType *type)
{
  const guint32 index = ember_map_lookup (&chunk->schema->index_of_id, type->id);

  g_assert (index < self->n_types);
  return &self->settings[index];
}

void
ember_jfr_prescan_clear (EmberJfrPrescan *self)
{
  for (guint i = 0; self->settings != nullptr && i < self->n_types; i++)
    g_clear_pointer (&self->settings[i].throttles, g_array_unref);
  g_clear_pointer (&self->settings, g_free);
  ember_map_clear (&self->index_of_baseline);
  g_clear_pointer (&self->allocation_baselines, g_array_unref);
  g_clear_pointer (&self->has_events, g_free);
  g_clear_pointer (&self->collection_pauses, g_array_unref);
  g_clear_pointer (&self->started_threads, g_array_unref);
  g_clear_pointer (&self->metadata, g_array_unref);
}
