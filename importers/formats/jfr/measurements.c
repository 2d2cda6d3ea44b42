#include "importers/formats/jfr/measurements.h"

#include <math.h>

#include "model/base/pattern-set.h"

/* The events of a sum or a maximum within this many nanoseconds become one point. */
static constexpr gint64 BIN_NANOSECONDS = 100000000;

typedef enum : guint8
{
  REDUCTION_NONE,
  REDUCTION_SUM,
  REDUCTION_MAX,
  REDUCTION_ENABLED, /* a point for each jdk.ActiveSetting that enables the event */
} Reduction;

typedef struct
{
  const char *id;
  const char *events; /* names, separated by '|' */
  const char *field;  /* nullptr counts the events. Time spans are in nanoseconds; jvmStartTime gives the uptime */
  Reduction reduction;
  /* If set, only events whose `key` field matches `patterns` count. Without patterns, those count that no earlier row
   * with a key matched. */
  const char *key;
  const char *patterns;
} MeasurementSpec;

#define COLLECTION "jdk.GarbageCollection|vm/gc/collector/garbage_collection"
#define OPERATION "jdk.ExecuteVMOperation|vm/runtime/execute_vm_operation"
#define CLASSES "jdk.ClassLoadingStatistics|java/statistics/class_loading"
#define GC_CONFIGURATION "jdk.GCConfiguration|vm/gc/configuration/gc"
#define HEAP_CONFIGURATION "jdk.GCHeapConfiguration|vm/gc/configuration/heap"
#define FLAG(name) { name, "jdk.BooleanFlag|vm/flag/boolean", "value", REDUCTION_NONE, "name", name }
#define ENABLED(id, events) { id, events, .reduction = REDUCTION_ENABLED }

/* clang-format off */
static const MeasurementSpec specs[] = {
  { "jvm-uptime", "jdk.JVMInformation", .field = "jvmStartTime" },
  { "cpu-count", "jdk.CPUInformation|os/processor/cpu_information", .field = "hwThreads" },
  { "cpu-user", "jdk.CPULoad", .field = "jvmUser" },
  { "cpu-system", "jdk.CPULoad", .field = "jvmSystem" },
  { "context-switch-rate", "jdk.ThreadContextSwitchRate|os/processor/context_switch_rate", .field = "switchRate" },
  { "quota-periods", "jdk.ContainerCPUThrottling", .field = "cpuElapsedSlices" },
  { "throttled-periods", "jdk.ContainerCPUThrottling", .field = "cpuThrottledSlices" },
  { "throttled-time", "jdk.ContainerCPUThrottling", .field = "cpuThrottledTime" },
  { "memory-limit-hits", "jdk.ContainerMemoryUsage", .field = "memoryFailCount" },
  { "memory-total", "jdk.PhysicalMemory", .field = "totalSize" },
  { "memory-used", "jdk.PhysicalMemory", .field = "usedSize" },
  { "swap-free", "jdk.SwapSpace", .field = "freeSize" },
  { "started-threads", "jdk.JavaThreadStatistics|java/statistics/threads", .field = "accumulatedCount" },
  { "loaded-classes", CLASSES, .field = "loadedClassCount" },
  { "unloaded-classes", CLASSES, .field = "unloadedClassCount" },
  { "metaspace-failures", "jdk.MetaspaceOOM|vm/gc/metaspace/out_of_memory", .reduction = REDUCTION_SUM },
  { "deoptimizations", "jdk.Deoptimization", .reduction = REDUCTION_SUM },
  { "code-cache-failures", "jdk.CodeCacheFull|vm/code_cache/full", .reduction = REDUCTION_SUM },
  { "code-cache-full-count", "jdk.CodeCacheStatistics|vm/code_cache/stats", "fullCount", .reduction = REDUCTION_MAX },
  { "finalizable-objects", "jdk.FinalizerStatistics", "objects", .reduction = REDUCTION_MAX },

  { "time-to-safepoint", "jdk.SafepointBegin", "duration", .reduction = REDUCTION_SUM },
  { "thread-dump-time", OPERATION, "duration", REDUCTION_SUM, "operation",
    "ThreadDump;PrintThreads;FindDeadlocks;GetAllStackTraces;GetThreadListStackTraces" },
  { "heap-dump-time", OPERATION, "duration", REDUCTION_SUM, "operation", "HeapDumper" },
  { "heap-inspection-time", OPERATION, "duration", REDUCTION_SUM, "operation",
    "GC_HeapInspection;HeapWalkOperation;HeapIterateOperation" },
  { "bias-revocation-time", OPERATION, "duration", REDUCTION_SUM, "operation", "*RevokeBias" },
  { "redefinition-time", OPERATION, "duration", REDUCTION_SUM, "operation", "RedefineClasses" },
  /* Collections are measured below. Handshakes stop one thread at a time, and the recorder's work is not a fault. */
  { nullptr, OPERATION, nullptr, REDUCTION_SUM, "operation",
    "G1*;Gen*;Serial*;Parallel*;CMS*;CGC*;Z*;X*;Shenandoah*;Collect*;Handshake*;*Rendezvous*;JFR*;Exit;Halt" },
  { "other-operation-time", OPERATION, "duration", REDUCTION_SUM, "operation", nullptr },

  { "gc-time", COLLECTION, "sumOfPauses", .reduction = REDUCTION_SUM },
  { "longest-gc-pause", COLLECTION, "longestPause", .reduction = REDUCTION_MAX },
  { "explicit-gc-time", COLLECTION, "sumOfPauses", REDUCTION_SUM, "cause", "System.gc()" },
  { "requested-gc-time", COLLECTION, "sumOfPauses", REDUCTION_SUM, "cause", "Diagnostic Command;JvmtiEnv*" },
  { "humongous-gc-time", COLLECTION, "sumOfPauses", REDUCTION_SUM, "cause", "G1 Humongous Allocation" },
  { "metaspace-gc-time", COLLECTION, "sumOfPauses", REDUCTION_SUM, "cause", "Metadata GC*" },
  { "gc-locker-time", COLLECTION, "sumOfPauses", REDUCTION_SUM, "cause", "GCLocker*" },
  { "full-gc-time", COLLECTION, "sumOfPauses", REDUCTION_SUM, "cause",
    "Concurrent Mode Failure;Upgrade To Full GC;Last ditch collection" },
  { nullptr, COLLECTION, nullptr, REDUCTION_SUM, "cause", "Heap *" },
  { "full-gc-time", COLLECTION, "sumOfPauses", REDUCTION_SUM, "name", "G1Full" },
  { "gc-failures", "jdk.ConcurrentModeFailure|vm/gc/detailed/concurrent_mode_failure|jdk.EvacuationFailed|"
    "vm/gc/detailed/evacuation_failed|jdk.PromotionFailed|vm/gc/detailed/promotion_failed", .reduction = REDUCTION_SUM },
  { "allocation-stall-time", "jdk.ZAllocationStall", "duration", .reduction = REDUCTION_SUM },
  { "gc-real-time", "jdk.GCCPUTime", "realTime", .reduction = REDUCTION_SUM },
  { "gc-user-time", "jdk.GCCPUTime", "userTime", .reduction = REDUCTION_SUM },
  { "gc-system-time", "jdk.GCCPUTime", "systemTime", .reduction = REDUCTION_SUM },
  { "heap-after-gc", "jdk.GCHeapSummary", "heapUsed", REDUCTION_NONE, "when", "After GC" },

  { "max-heap", HEAP_CONFIGURATION, .field = "maxSize" },
  { "gc-threads", GC_CONFIGURATION, .field = "parallelGCThreads" },
  { "TieredStopAtLevel", "jdk.LongFlag|jdk.IntFlag|vm/flag/long", "value", REDUCTION_NONE, "name",
    "TieredStopAtLevel" },
  FLAG ("UseCompiler"), FLAG ("UseInterpreter"), FLAG ("UseTLAB"), FLAG ("CheckJNICalls"), FLAG ("VerifyBeforeGC"),
  FLAG ("VerifyAfterGC"), FLAG ("UseCompressedOops"), FLAG ("UseSerialGC"), FLAG ("UseZGC"),

  ENABLED ("records-cpu", "jdk.ExecutionSample"),
  ENABLED ("records-locks", "jdk.JavaMonitorEnter"),
  ENABLED ("records-io", "jdk.SocketRead"),
  ENABLED ("records-allocation", "jdk.ObjectAllocationSample|jdk.ObjectAllocationInNewTLAB"),
  ENABLED ("records-gc", COLLECTION),
  ENABLED ("records-leaks", "jdk.OldObjectSample"),
  ENABLED ("records-operations", OPERATION),
};
/* clang-format on */

/* A row of `specs`, applied to an event type of the chunk. */
typedef struct
{
  const MeasurementSpec *spec;
  const EmberJfrType *type;
  int field_index;
  int key_index;
  bool has_point;
  EmberPoint point; /* the bin that is being filled */
} Binding;

struct EmberJfrMeasurements
{
  EmberJfrChunk *chunk;
  const EmberJfrType *setting_type;
  GArray *bindings;
  guint8 *type_mask;
};

static gpointer
compile_patterns (gpointer user_data)
{
  static EmberPatternSet *sets[G_N_ELEMENTS (specs)];

  for (gsize i = 0; i < G_N_ELEMENTS (specs); i++)
    if (specs[i].patterns != nullptr)
      sets[i] = ember_pattern_set_new (specs[i].patterns);
  return (gpointer) sets;
}

static const EmberPatternSet *
get_pattern_set (const MeasurementSpec *spec)
{
  static GOnce once = G_ONCE_INIT;

  return ((EmberPatternSet **) g_once (&once, compile_patterns, nullptr))[spec - specs];
}

static void
bind_type (EmberJfrMeasurements *self, const MeasurementSpec *spec, const EmberJfrType *type)
{
  const EmberJfrSchema *schema = self->chunk->schema;
  const EmberJfrType *source = spec->reduction == REDUCTION_ENABLED ? self->setting_type : type;
  Binding binding = { .spec = spec, .type = type, .field_index = -1, .key_index = -1 };

  if (source == nullptr || !source->is_readable || ember_jfr_schema_lookup (schema, source->id) != source)
    return;
  /* Format 0.9 has the end of an event in place of its duration. */
  if (spec->field != nullptr)
    binding.field_index =
        ember_jfr_type_find_field (type, g_str_equal (spec->field, "duration") ? "duration|endTime" : spec->field);
  if (spec->key != nullptr)
    binding.key_index = ember_jfr_type_find_field (type, spec->key);
  if (spec->field != nullptr && binding.field_index < 0)
    return;
  self->type_mask[ember_map_lookup (&schema->index_of_id, source->id)] = true;
  g_array_append_val (self->bindings, binding);
}

EmberJfrMeasurements *
ember_jfr_measurements_new (EmberJfrChunk *chunk)
{
  EmberJfrMeasurements *self = g_new (EmberJfrMeasurements, 1);
  g_autoptr (GHashTable) types = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) name = g_string_new (nullptr);

  for (guint i = 0; i < chunk->schema->types->len; i++)
    {
      EmberJfrType *type = g_ptr_array_index (chunk->schema->types, i);

      g_hash_table_insert (types, (gpointer) type->name, type);
    }
  *self = (EmberJfrMeasurements){ .chunk = chunk,
                                  .setting_type = g_hash_table_lookup (types, "jdk.ActiveSetting"),
                                  .bindings = g_array_new (false, false, sizeof (Binding)),
                                  .type_mask = ember_new_large (guint8, chunk->schema->types->len) };
  for (gsize i = 0; i < G_N_ELEMENTS (specs); i++)
    for (EmberStr events = ember_str (specs[i].events); events.length > 0;)
      {
        ember_str_assign (name, ember_str_take_until (&events, '|'));
        if (g_hash_table_contains (types, name->str))
          bind_type (self, &specs[i], g_hash_table_lookup (types, name->str));
      }
  return self;
}

static void
flush_point (const EmberJfrMeasurements *self, Binding *binding)
{
  if (binding->has_point)
    ember_builder_add_measurement (self->chunk->builder, binding->spec->id, binding->point);
  binding->has_point = false;
}

void
ember_jfr_measurements_free (EmberJfrMeasurements *self)
{
  for (guint i = 0; i < self->bindings->len; i++)
    flush_point (self, &g_array_index (self->bindings, Binding, i));
  g_array_unref (self->bindings);
  g_free (self->type_mask);
  g_free (self);
}

const guint8 *
ember_jfr_measurements_get_type_mask (const EmberJfrMeasurements *self)
{
  return self->type_mask;
}

static double
convert_value (const EmberJfrChunk *chunk, EmberJfrRef value, gint64 time)
{
  if (value.field == nullptr)
    return 1;
  if (g_str_equal (value.field->name, "endTime"))
    return (double) (ember_jfr_chunk_get_time (chunk, value.value.number) - time);
  if (g_str_equal (value.field->name, "jvmStartTime"))
    return (double) time - ember_jfr_get_real (value) * 1e6;
  if (value.field->content == EMBER_JFR_CONTENT_TIME_SPAN)
    return (double) ember_jfr_chunk_get_span (chunk, value);
  return ember_jfr_get_real (value);
}

static void
add_value (const EmberJfrMeasurements *self, Binding *binding, EmberJfrRow event)
{
  const Reduction reduction = binding->spec->reduction;
  const gint64 time =
      ember_jfr_chunk_get_time (self->chunk, ember_jfr_row_get (event, "startTime|endTime").value.number);
  const double value = convert_value (self->chunk, ember_jfr_row_get_at (event, binding->field_index), time);

  /* The JVM writes -1 for a value that the system does not provide. */
  if (!isfinite (value) || value < 0 || binding->spec->id == nullptr)
    return;
  if (reduction == REDUCTION_NONE || time / BIN_NANOSECONDS != binding->point.time / BIN_NANOSECONDS)
    flush_point (self, binding);
  if (!binding->has_point)
    binding->point = (EmberPoint){ time, 0 };
  binding->point.value = reduction == REDUCTION_SUM ? binding->point.value + value : fmax (binding->point.value, value);
  binding->has_point = true;
}

static void
add_setting (const EmberJfrMeasurements *self, EmberJfrRow event)
{
  const EmberJfrSchema *schema = self->chunk->schema;
  const bool is_enabled = schema->is_legacy ? ember_jfr_row_get (event, "enabled").value.number != 0
                                            : g_str_equal (ember_jfr_row_get_text (schema, event, "name"), "enabled") &&
                                                  g_str_equal (ember_jfr_row_get_text (schema, event, "value"), "true");
  const guint64 type_id = ember_jfr_row_get (event, "id").value.number;

  for (guint i = 0; is_enabled && i < self->bindings->len; i++)
    {
      Binding *binding = &g_array_index (self->bindings, Binding, i);

      if (binding->spec->reduction == REDUCTION_ENABLED && binding->type->id == type_id)
        add_value (self, binding, event);
    }
}

void
ember_jfr_measurements_add_event (EmberJfrMeasurements *self, EmberJfrRow event)
{
  const char *key = "";
  int key_index = -1;

  if (event.type == self->setting_type)
    {
      add_setting (self, event);
      return;
    }
  for (guint i = 0; i < self->bindings->len; i++)
    {
      Binding *binding = &g_array_index (self->bindings, Binding, i);
      const MeasurementSpec *spec = binding->spec;

      if (binding->type != event.type || spec->reduction == REDUCTION_ENABLED)
        continue;
      if (spec->patterns != nullptr && binding->key_index != key_index)
        {
          key_index = binding->key_index;
          key = ember_jfr_get_text (self->chunk->schema, ember_jfr_row_get_at (event, key_index));
        }
      if (spec->patterns != nullptr && !ember_pattern_set_matches (get_pattern_set (spec), key))
        continue;
      add_value (self, binding, event);
      if (spec->key != nullptr)
        return;
    }
}
