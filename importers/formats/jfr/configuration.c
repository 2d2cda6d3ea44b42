#include "importers/formats/jfr/configuration.h"

#include <glib/gi18n.h>

#include "importers/formats/jfr/arguments.h"

/* The JVM writes -1 or a huge value for a limit that is not set. */
static constexpr gint64 MAX_LIMIT = (gint64) 1 << 60;

G_GNUC_PRINTF (5, 6)
static void
add_entry (EmberJfrPrescan *self, EmberJfrChunk *chunk, const char *id, const char *label, const char *format, ...)
{
  g_autofree char *value = nullptr;
  va_list arguments;

  va_start (arguments, format);
  value = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_array_append_vals (self->metadata,
                       &(EmberMetadataEntry){ id, label, g_string_chunk_insert (chunk->schema->text, value) }, 1);
}

/* Returns 0 if the field is missing or not set. */
static gint64
get_limit (EmberJfrRow event, const char *field)
{
  const gint64 value = (gint64) ember_jfr_row_get (event, field).value.number;

  return value > 0 && value < MAX_LIMIT ? value : 0;
}

/* The same for a field of 32 bits, in which a negative value is not sign-extended. */
static int
get_count (EmberJfrRow event, const char *field)
{
  return MAX ((gint32) ember_jfr_row_get (event, field).value.number, 0);
}

static void
add_size (EmberJfrPrescan *self, EmberJfrChunk *chunk, const char *id, const char *label, gint64 size)
{
  if (size > 0)
    add_entry (self, chunk, id, label, "%s", ember_format_amount ((double) size, EMBER_UNIT_BYTES).text);
}

static void
add_time_span (EmberJfrPrescan *self,
               EmberJfrChunk *chunk,
               const char *id,
               const char *label,
               EmberJfrRow event,
               const char *field)
{
  const gint64 span = ember_jfr_chunk_get_span (chunk, ember_jfr_row_get (event, field));

  if (get_limit (event, field) > 0)
    add_entry (self, chunk, id, label, "%s", ember_format_amount ((double) span, EMBER_UNIT_NANOSECONDS).text);
}

void
ember_jfr_read_arguments (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  g_autofree char *arguments =
      ember_jfr_redact_arguments (ember_jfr_row_get_text (chunk->schema, event, "jvmArguments"), "");
  g_autofree char *flags =
      ember_jfr_redact_arguments (ember_jfr_row_get_text (chunk->schema, event, "jvmFlags"), "-XX:");
  const char *command = ember_jfr_row_get_text (chunk->schema, event, "javaArguments");

  /* The words after the main class or the JAR file are the program's arguments. */
  add_entry (self, chunk, "java.main", _ ("Main class or JAR"), "%.*s", (int) strcspn (command, " "), command);
  add_entry (self, chunk, "java.flags", _ ("Flags"), "%s", arguments);
  add_entry (self, chunk, "java.flags", _ ("Flags"), "%s", flags);
}

static const char *
get_collector_name (const char *old_collector)
{
  static const char *const names[][2] = {
    { "G1Old", "G1" }, { "ParallelOld", "Parallel" },         { "SerialOld", "Serial" },
    { "Z", "ZGC" },    { "ZGC Major", "ZGC (generational)" }, { "ConcurrentMarkSweep", "CMS" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (old_collector, names[i][0]))
      return names[i][1];
  return old_collector;
}

void
ember_jfr_read_collector (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  add_entry (self, chunk, "gc.collector", _ ("Collector"), "%s",
             get_collector_name (ember_jfr_row_get_text (chunk->schema, event, "oldCollector")));
  if (get_count (event, "parallelGCThreads") > 0)
    add_entry (self, chunk, "gc.threads", _ ("GC threads"), _ ("%d parallel, %d concurrent"),
               get_count (event, "parallelGCThreads"), get_count (event, "concurrentGCThreads"));
  add_time_span (self, chunk, "gc.pause-target", _ ("Pause target"), event, "pauseTarget");
  if (get_count (event, "isExplicitGCDisabled") != 0)
    add_entry (self, chunk, "gc.explicit", "System.gc()", "%s", _ ("disabled"));
  else if (get_count (event, "isExplicitGCConcurrent") != 0)
    add_entry (self, chunk, "gc.explicit", "System.gc()", "%s", _ ("concurrent"));
}

void
ember_jfr_read_heap_limits (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  add_size (self, chunk, "gc.initial-heap", _ ("Initial heap"), get_limit (event, "initialSize"));
  add_size (self, chunk, "gc.max-heap", _ ("Maximum heap"), get_limit (event, "maxSize"));
  add_entry (self, chunk, "gc.compressed-oops", _ ("Compressed pointers"), "%s",
             get_count (event, "usesCompressedOops") != 0 ? _ ("yes") : _ ("no"));
}

void
ember_jfr_read_container_limits (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  const gint64 quota = get_limit (event, "cpuQuota"), period = get_limit (event, "cpuSlicePeriod");
  const gint64 memory_limit = get_limit (event, "memoryLimit");

  add_entry (self, chunk, "container.type", _ ("Container"), "%s",
             ember_jfr_row_get_text (chunk->schema, event, "containerType"));
  if (quota > 0 && period > 0)
    add_entry (self, chunk, "container.cpu-limit", _ ("CPU limit"), _ ("%s CPUs"),
               ember_format_ratio ((double) quota / (double) period).text);
  else
    add_entry (self, chunk, "container.cpu-limit", _ ("CPU limit"), "%s", _ ("none"));
  if (get_count (event, "effectiveCpuCount") > 0)
    add_entry (self, chunk, "container.cpus", _ ("Available CPUs"), "%d", get_count (event, "effectiveCpuCount"));
  add_entry (self, chunk, "container.memory-limit", _ ("Memory limit"), "%s",
             memory_limit > 0 ? ember_format_amount ((double) memory_limit, EMBER_UNIT_BYTES).text : _ ("none"));
  add_size (self, chunk, "container.soft-limit", _ ("Soft memory limit"), get_limit (event, "memorySoftLimit"));
  add_size (self, chunk, "container.swap-limit", _ ("Memory and swap limit"), get_limit (event, "swapMemoryLimit"));
}

void
ember_jfr_read_processors (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  if (get_count (event, "hwThreads") > 0)
    add_entry (self, chunk, "machine.cpus", _ ("Hardware threads"), "%d", get_count (event, "hwThreads"));
}

void
ember_jfr_read_physical_memory (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  add_size (self, chunk, "machine.memory", _ ("Physical memory"), get_limit (event, "totalSize"));
}

void
ember_jfr_read_recording_limits (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event)
{
  add_time_span (self, chunk, "settings.max-age", _ ("Maximum age"), event, "maxAge");
  add_size (self, chunk, "settings.max-size", _ ("Maximum size"), get_limit (event, "maxSize"));
}

void
ember_jfr_setting_values_set (EmberJfrSettingValues *self, const char *name, const char *value)
{
  if (g_str_equal (name, "enabled"))
    {
      self->is_known = true;
      self->is_enabled |= g_str_equal (value, "true");
    }
  else if (g_str_equal (name, "stackTrace"))
    self->omits_stacks = g_str_equal (value, "false");
  else if (g_str_equal (name, "threshold"))
    self->threshold = value;
  else if (g_str_equal (name, "throttle"))
    self->throttle = value;
  else if (g_str_equal (name, "period"))
    self->period = value;
}

static char *
describe_values (const EmberJfrSettingValues *values)
{
  GString *text = g_string_new (values->is_enabled ? _ ("on") : _ ("off"));

  if (!values->is_enabled)
    return g_string_free (text, false);
  if (values->period != nullptr && g_ascii_isdigit (*values->period))
    g_string_append_printf (text, _ (", period %s"), values->period);
  if (values->threshold != nullptr && g_ascii_strtoull (values->threshold, nullptr, 10) > 0)
    g_string_append_printf (text, _ (", threshold %s"), values->threshold);
  if (values->throttle != nullptr && !g_str_equal (values->throttle, "off"))
    g_string_append_printf (text, _ (", throttle %s"), values->throttle);
  if (values->omits_stacks)
    g_string_append (text, _ (", without stacks"));
  return g_string_free (text, false);
}

void
ember_jfr_describe_settings (EmberJfrPrescan *self, EmberJfrChunk *chunk)
{
  static const struct
  {
    const char *id; /* "settings." and the name of an event type */
    const char *label;
  } types[] = {
    { "settings.jdk.ExecutionSample", N_ ("Java samples") },
    { "settings.jdk.NativeMethodSample", N_ ("Native samples") },
    { "settings.jdk.CPUTimeSample", N_ ("CPU time samples") },
    { "settings.jdk.ObjectAllocationSample", N_ ("Allocation samples") },
    { "settings.jdk.ObjectAllocationInNewTLAB", N_ ("TLAB allocations") },
    { "settings.jdk.OldObjectSample", N_ ("Old objects") },
    { "settings.jdk.GCPhasePause", N_ ("GC pauses") },
    { "settings.jdk.JavaMonitorEnter", N_ ("Monitor contention") },
    { "settings.jdk.ThreadPark", N_ ("Parking") },
    { "settings.jdk.VirtualThreadPinned", N_ ("Pinning") },
    { "settings.jdk.FileRead", N_ ("File reads") },
    { "settings.jdk.FileWrite", N_ ("File writes") },
    { "settings.jdk.SocketRead", N_ ("Socket reads") },
    { "settings.jdk.SocketWrite", N_ ("Socket writes") },
    { "settings.jdk.JavaExceptionThrow", N_ ("Exceptions") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      const EmberJfrType *type = ember_jfr_schema_find (chunk->schema, types[i].id + strlen ("settings."));

      if (type == nullptr || ember_jfr_schema_lookup (chunk->schema, type->id) != type)
        continue;

      const EmberJfrSettingValues *values = &ember_jfr_prescan_get_settings (self, chunk, type)->values;
      g_autofree char *text = describe_values (values);

      if (values->is_known)
        add_entry (self, chunk, types[i].id, _ (types[i].label), "%s", text);
    }
}
