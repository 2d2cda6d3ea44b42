#include "importers/formats/jfr/catalog.h"

#include <glib/gi18n.h>

#define DATADOG_SUFFIX "-datadog"
#define DURATION_SUFFIX "#time"

#define SAMPLES(rank, id, label) \
  { id, label, N_ ("Thread state"), EMBER_UNIT_SAMPLES, EMBER_COUNT_KIND_SAMPLES, rank, false, false }
#define BYTES(rank, id, label, detail) \
  { id, label, detail, EMBER_UNIT_BYTES, EMBER_COUNT_KIND_SAMPLES, rank, false, false }
#define WAITING(rank, id, label, detail) \
  { id, label, detail, EMBER_UNIT_NANOSECONDS, EMBER_COUNT_KIND_SAMPLES, rank, true, false }
#define EVENTS(rank, id, label, detail) \
  { id, label, detail, EMBER_UNIT_EVENTS, EMBER_COUNT_KIND_SAMPLES, rank, false, false }

/* Metrics are listed by ascending rank. Each has its own, except for the generic ones. */
static constexpr guint MAX_SAMPLER_RANK = 99;
static constexpr guint GENERIC_RANK = 1000;

static const EmberMetricSpec specs[] = {
  [EMBER_JFR_CPU] = SAMPLES (10, "cpu", N_ ("CPU")),
  [EMBER_JFR_CPU_DATADOG] = SAMPLES (11, "cpu" DATADOG_SUFFIX, N_ ("CPU (Datadog)")),
  [EMBER_JFR_CPU_TIME] = { .rank = 12,
                           .id = "cpu-time",
                           .label = N_ ("CPU time"),
                           .unit = EMBER_UNIT_NANOSECONDS,
                           .on_cpu = true },
  [EMBER_JFR_SAMPLED_EVENT] = SAMPLES (13, nullptr, nullptr),
  [EMBER_JFR_WALL] = SAMPLES (20, "wall", N_ ("Wall clock")),
  [EMBER_JFR_WALL_RUNNING] = SAMPLES (21, "wall-running", N_ ("CPU (estimated from wall clock)")),
  [EMBER_JFR_WALL_DATADOG] = SAMPLES (22, "wall" DATADOG_SUFFIX, N_ ("Wall clock (Datadog)")),
  [EMBER_JFR_ALLOC] = BYTES (100, "alloc", N_ ("Allocations"), N_ ("Allocated class")),
  [EMBER_JFR_ALLOC_SAMPLED] = BYTES (101, "alloc-sampled", N_ ("Allocations (sampled)"), N_ ("Allocated class")),
  [EMBER_JFR_ALLOC_DATADOG] = BYTES (102, "alloc" DATADOG_SUFFIX, N_ ("Allocations (Datadog)"), N_ ("Allocated class")),
  [EMBER_JFR_NATIVE_ALLOC] = BYTES (103, "native-alloc", N_ ("Native allocations"), nullptr),
  [EMBER_JFR_CONTENTION] = WAITING (110, "contention", N_ ("Lock contention"), N_ ("Lock class")),
  [EMBER_JFR_MONITOR] = WAITING (111, "monitor", N_ ("Blocked on monitors"), N_ ("Lock class")),
  [EMBER_JFR_PARK] = WAITING (112, "park", N_ ("Parked"), N_ ("Parked on")),
  [EMBER_JFR_NATIVE_LOCK] = WAITING (113, "native-lock", N_ ("Blocked on native locks"), nullptr),
  [EMBER_JFR_PINNED] = WAITING (114, "pinned", N_ ("Virtual threads pinned"), N_ ("Reason")),
  [EMBER_JFR_LIVE] = BYTES (120, "live", N_ ("Live objects"), N_ ("Class")),
  [EMBER_JFR_LIVE_DATADOG] = BYTES (121, "live" DATADOG_SUFFIX, N_ ("Live objects (Datadog)"), N_ ("Class")),
  [EMBER_JFR_OLD_OBJECTS] = { .rank = 122,
                              .id = "old-objects",
                              .label = N_ ("Leak candidates"),
                              .detail_label = N_ ("Class"),
                              .unit = EMBER_UNIT_OBJECTS },
  [EMBER_JFR_NATIVE_LEAK] = BYTES (123, "native-leak", N_ ("Native memory not freed"), nullptr),
  [EMBER_JFR_METHOD_TRACE] = { .rank = 130,
                               .id = "method-trace",
                               .label = N_ ("Traced methods"),
                               .unit = EMBER_UNIT_NANOSECONDS },
  [EMBER_JFR_NATIVE] = SAMPLES (140, "native", N_ ("In native methods")),
  [EMBER_JFR_FILE_IO] = WAITING (150, "file-io", N_ ("File I/O time"), N_ ("Path")),
  [EMBER_JFR_FILE_BYTES] = BYTES (151, "file-bytes", N_ ("File I/O bytes"), N_ ("Path")),
  [EMBER_JFR_SOCKET_IO] = WAITING (152, "socket-io", N_ ("Socket I/O time"), N_ ("Host")),
  [EMBER_JFR_SOCKET_BYTES] = BYTES (153, "socket-bytes", N_ ("Socket I/O bytes"), N_ ("Host")),
  [EMBER_JFR_EXCEPTIONS] = EVENTS (160, "exceptions", N_ ("Exceptions"), N_ ("Exception class")),
  [EMBER_JFR_EXCEPTIONS_DATADOG] =
      EVENTS (161, "exceptions" DATADOG_SUFFIX, N_ ("Exceptions (Datadog)"), N_ ("Exception class")),
  [EMBER_JFR_WAIT] = WAITING (170, "wait", N_ ("Waiting on monitors"), N_ ("Monitor class")),
  [EMBER_JFR_SLEEP] = WAITING (171, "sleep", N_ ("Sleeping"), nullptr),
  [EMBER_JFR_GENERIC_TIME] = { .rank = GENERIC_RANK, .unit = EMBER_UNIT_NANOSECONDS },
  [EMBER_JFR_GENERIC_COUNT] = EVENTS (GENERIC_RANK, nullptr, nullptr, nullptr),
};
static_assert (G_N_ELEMENTS (specs) == EMBER_JFR_N_METRICS);

#define CLASS "objectClass|class"

/* clang-format off */
static const EmberJfrEventMapping mappings[] = {
  { "jdk.ExecutionSample", EMBER_JFR_EXECUTION_SAMPLE, { EMBER_JFR_CPU, EMBER_JFR_WALL, EMBER_JFR_WALL_RUNNING },
    "state", nullptr, nullptr },
  { "jdk.NativeMethodSample", EMBER_JFR_BY_COUNT, { EMBER_JFR_NATIVE }, nullptr, nullptr, nullptr },
  { "jdk.CPUTimeSample", EMBER_JFR_CPU_PERIOD, { EMBER_JFR_CPU_TIME }, nullptr, "samplingPeriod", "biased" },
  { "profiler.WallClockSample", EMBER_JFR_SAMPLE_BATCH, { EMBER_JFR_WALL, EMBER_JFR_WALL_RUNNING },
    "state", "samples", "timeSpan" },
  { "datadog.ExecutionSample", EMBER_JFR_SAMPLE_BATCH, { EMBER_JFR_CPU_DATADOG }, "state", "weight", nullptr },
  { "datadog.MethodSample", EMBER_JFR_SAMPLE_BATCH, { EMBER_JFR_WALL_DATADOG }, "state", "weight", nullptr },

  { "jdk.ObjectAllocationInNewTLAB", EMBER_JFR_BY_AMOUNT, { EMBER_JFR_ALLOC }, CLASS, "tlabSize", nullptr },
  { "jdk.ObjectAllocationOutsideTLAB", EMBER_JFR_BY_AMOUNT, { EMBER_JFR_ALLOC }, CLASS, "allocationSize", nullptr },
  { "jdk.ObjectAllocationSample", EMBER_JFR_ALLOCATION_SAMPLE, { EMBER_JFR_ALLOC_SAMPLED }, CLASS, "weight", nullptr },
  { "datadog.ObjectSample", EMBER_JFR_SCALED_AMOUNT, { EMBER_JFR_ALLOC_DATADOG }, CLASS, "size", "weight" },
  { "profiler.LiveObject", EMBER_JFR_BY_AMOUNT, { EMBER_JFR_LIVE }, CLASS, "allocationSize", nullptr },
  { "datadog.HeapLiveObject", EMBER_JFR_LIVE_OBJECT, { EMBER_JFR_LIVE_DATADOG }, CLASS, "size", "weight" },
  { "jdk.OldObjectSample", EMBER_JFR_OLD_OBJECT, { EMBER_JFR_OLD_OBJECTS }, "object", nullptr, nullptr },
  { "profiler.Malloc", EMBER_JFR_MALLOC, { EMBER_JFR_NATIVE_ALLOC, EMBER_JFR_NATIVE_LEAK },
    nullptr, "size", "address" },
  { "profiler.Free", EMBER_JFR_FREE, { EMBER_JFR_NATIVE_LEAK }, nullptr, nullptr, "address" },

  { "jdk.JavaMonitorEnter", EMBER_JFR_LOCK_WAIT, { EMBER_JFR_CONTENTION, EMBER_JFR_MONITOR },
    "monitorClass|klass|class", nullptr, nullptr },
  { "jdk.ThreadPark", EMBER_JFR_LOCK_OR_IDLE, { EMBER_JFR_CONTENTION, EMBER_JFR_PARK },
    "parkedClass|klass|class", nullptr, nullptr },
  { "jdk.JavaMonitorWait", EMBER_JFR_BY_DURATION, { EMBER_JFR_WAIT }, "monitorClass|klass|class", nullptr, nullptr },
  { "jdk.ThreadSleep", EMBER_JFR_BY_DURATION, { EMBER_JFR_SLEEP }, nullptr, nullptr, nullptr },
  { "profiler.NativeLock", EMBER_JFR_BY_DURATION, { EMBER_JFR_NATIVE_LOCK }, nullptr, nullptr, nullptr },
  { "jdk.VirtualThreadPinned", EMBER_JFR_BY_DURATION, { EMBER_JFR_PINNED }, "pinnedReason", nullptr, nullptr },
  { "jdk.FileRead", EMBER_JFR_BY_DURATION, { EMBER_JFR_FILE_IO, EMBER_JFR_FILE_BYTES }, "path", "bytesRead", nullptr },
  { "jdk.FileWrite", EMBER_JFR_BY_DURATION, { EMBER_JFR_FILE_IO, EMBER_JFR_FILE_BYTES },
    "path", "bytesWritten", nullptr },
  { "jdk.FileForce", EMBER_JFR_BY_DURATION, { EMBER_JFR_FILE_IO }, "path", nullptr, nullptr },
  { "jdk.SocketRead", EMBER_JFR_BY_DURATION, { EMBER_JFR_SOCKET_IO, EMBER_JFR_SOCKET_BYTES },
    "host", "bytesRead", "address" },
  { "jdk.SocketWrite", EMBER_JFR_BY_DURATION, { EMBER_JFR_SOCKET_IO, EMBER_JFR_SOCKET_BYTES },
    "host", "bytesWritten", "address" },

  { "jdk.JavaExceptionThrow", EMBER_JFR_THROW, { EMBER_JFR_EXCEPTIONS }, "thrownClass", nullptr, nullptr },
  { "jdk.JavaErrorThrow", EMBER_JFR_ERROR_THROW, { EMBER_JFR_GENERIC_COUNT }, "thrownClass", nullptr, nullptr },
  { "datadog.ExceptionSample", EMBER_JFR_THROW, { EMBER_JFR_EXCEPTIONS_DATADOG }, "type", nullptr, nullptr },
  { "jdk.MethodTrace", EMBER_JFR_TRACED_CALL, { EMBER_JFR_METHOD_TRACE }, nullptr, nullptr, "method" },
  { "jdk.ClassLoad", EMBER_JFR_TRACED_CALL, { EMBER_JFR_GENERIC_TIME }, nullptr, nullptr, nullptr },
  { "jdk.DeprecatedInvocation", EMBER_JFR_DEPRECATED_CALL, { EMBER_JFR_GENERIC_COUNT }, nullptr, nullptr, nullptr },
};
/* clang-format on */

const EmberJfrEventMapping *
ember_jfr_find_event_mapping (const char *event)
{
  static const EmberJfrEventMapping generic_mapping = {
    nullptr, EMBER_JFR_GENERIC_EVENT, { EMBER_JFR_GENERIC_TIME, EMBER_JFR_GENERIC_COUNT }, nullptr, nullptr, nullptr
  };

  for (gsize i = 0; i < G_N_ELEMENTS (mappings); i++)
    if (g_str_equal (mappings[i].event, event))
      return &mappings[i];
  /* These events describe the recorder, not the program. */
  if (g_str_equal (event, "jdk.ActiveSetting") || g_str_equal (event, "jdk.ActiveRecording") ||
      g_str_equal (event, "recordings/recording"))
    return nullptr;
  return &generic_mapping;
}

EmberMetric *
ember_jfr_add_metric (EmberBuilder *builder, EmberJfrMetricId id, const char *name, const char *label)
{
  g_autofree char *key = g_strconcat (name, id == EMBER_JFR_GENERIC_TIME ? DURATION_SUFFIX : "", nullptr);
  EmberMetricSpec spec = specs[id];

  spec.label = spec.id != nullptr ? _ (spec.label) : label;
  if (spec.id == nullptr)
    spec.id = key;
  if (spec.detail_label != nullptr)
    spec.detail_label = _ (spec.detail_label);
  /* An application's own events come before the runtime's. */
  if (spec.rank == GENERIC_RANK && (g_str_has_prefix (name, "jdk.") || strchr (name, '/') != nullptr))
    spec.rank++;
  return ember_builder_add_metric (builder, &spec);
}

guint
ember_jfr_get_rank (EmberJfrMetricId id)
{
  return specs[id].rank;
}

bool
ember_jfr_is_sampler_rank (guint rank)
{
  return rank <= MAX_SAMPLER_RANK;
}

bool
ember_jfr_is_generic_rank (guint rank)
{
  return rank >= GENERIC_RANK;
}

static EmberStr
get_base_id (const EmberMetric *metric)
{
  EmberStr id = ember_str (metric->key);

  if (!ember_str_strip_suffix (&id, DATADOG_SUFFIX))
    ember_str_strip_suffix (&id, DURATION_SUFFIX);
  return id;
}

bool
ember_jfr_metric_matches_id (const EmberMetric *metric, const char *requested_id)
{
  return g_str_equal (metric->key, requested_id) || ember_str_is (get_base_id (metric), requested_id);
}

void
ember_jfr_finalize_metric_ids (EmberBuilder *builder)
{
  const GPtrArray *metrics = ember_builder_get_profile (builder)->metrics;

  for (guint i = 0; i < metrics->len; i++)
    {
      EmberMetric *metric = g_ptr_array_index (metrics, i);
      g_autofree char *base_id = ember_str_dup (get_base_id (metric));

      if (ember_builder_find_metric (builder, base_id) == nullptr)
        metric->spec.id = ember_symbols_add_string (ember_builder_get_symbols (builder), ember_str (base_id));
    }
}
