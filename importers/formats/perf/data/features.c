#include "importers/formats/perf/data/features.h"

#include <glib/gi18n.h>

static constexpr gsize MAX_BUILD_ID_SIZE = 20;
static constexpr guint16 MISC_BUILD_ID_SIZE = 1 << 15;

typedef void (*FeatureReader) (EmberPerfHeader *header, EmberPerfBytes *bytes);

char *
ember_perf_format_build_id (EmberStr bytes)
{
  GString *hex = g_string_new (nullptr);

  for (gsize i = 0; i < bytes.length; i++)
    g_string_append_printf (hex, "%02x", (guint8) bytes.data[i]);
  return g_string_free (hex, false);
}

void
ember_perf_read_build_id (EmberPerfHeader *header, EmberPerfRawRecord *record)
{
  const guint mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

  ember_perf_take_u32 (&record->body);

  EmberStr id = ember_perf_take_bytes (&record->body, MAX_BUILD_ID_SIZE);
  const guint8 size = ember_perf_take_u8 (&record->body);

  ember_perf_take_bytes (&record->body, 3);

  EmberStr path = ember_perf_take_c_string (&record->body);

  if (record->misc & MISC_BUILD_ID_SIZE)
    id.length = MIN (id.length, size);
  if (mode == PERF_RECORD_MISC_KERNEL && ember_str_has_prefix (ember_str_get_basename (path), "vmlinux"))
    path = ember_str (EMBER_PERF_KERNEL_PATH);

  g_autofree char *hex = ember_perf_format_build_id (id);

  if (!record->body.is_overrun && mode < PERF_RECORD_MISC_GUEST_KERNEL && hex[strspn (hex, "0")] != '\0')
    g_hash_table_replace (header->build_ids, ember_str_dup (path), g_steal_pointer (&hex));
}

static void
read_build_ids (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  EmberPerfRawRecord record;

  while (ember_perf_take_record (bytes, &record))
    ember_perf_read_build_id (header, &record);
}

static void
read_tracepoints (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  ember_perf_read_tracepoints (header->tracepoints, *bytes);
}

static void
read_host (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  ember_builder_add_metadata (header->builder, "host", _ ("Host"), ember_perf_take_string (bytes));
}

static void
read_kernel_release (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  g_free (header->kernel_release);
  header->kernel_release = ember_str_dup (ember_perf_take_string (bytes));
  ember_builder_add_metadata (header->builder, "kernel", _ ("Kernel"), ember_str (header->kernel_release));
}

static void
read_perf_version (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  ember_builder_add_metadata (header->builder, "perf.version", _ ("perf version"), ember_perf_take_string (bytes));
}

static void
read_architecture (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  g_free (header->architecture);
  header->architecture = ember_str_dup (ember_perf_take_string (bytes));
  ember_builder_add_metadata (header->builder, "architecture", _ ("Architecture"), ember_str (header->architecture));
}

static void
read_cpu_count (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  ember_perf_take_u32 (bytes);

  g_autofree char *n_online = g_strdup_printf ("%u", ember_perf_take_u32 (bytes));

  ember_builder_add_metadata (header->builder, "cpu-count", _ ("CPUs"), ember_str (n_online));
}

static void
read_processor (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  ember_builder_add_metadata (header->builder, "processor", _ ("Processor"), ember_perf_take_string (bytes));
}

static void
read_date (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  ember_perf_take_u64 (bytes);

  const gint64 unix_nanoseconds = (gint64) ember_perf_take_u64 (bytes);

  if (unix_nanoseconds > 0)
    ember_builder_add_date (header->builder, unix_nanoseconds);
}

static void
set_event_name (EmberPerfHeader *header, guint32 index, EmberStr name)
{
  if (index >= header->attributes->len || name.length == 0)
    return;
  g_free (ember_perf_header_get_attribute (header, index)->name);
  ember_perf_header_get_attribute (header, index)->name = ember_str_dup (name);
}

static void
read_event_names (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  const guint32 n_events = ember_perf_take_u32 (bytes);
  const guint32 attribute_size = ember_perf_take_u32 (bytes);

  for (guint32 i = 0; i < n_events && !bytes->is_overrun; i++)
    {
      ember_perf_take_bytes (bytes, attribute_size);

      const guint32 n_ids = ember_perf_take_u32 (bytes);
      const EmberStr name = ember_perf_take_string (bytes);
      EmberPerfBytes ids = ember_perf_take_array (bytes, n_ids, sizeof (guint64));

      /* `perf inject` can remove events, so the id is more reliable than the position. */
      if (n_ids > 0)
        set_event_name (header, ember_map_lookup (&header->attribute_of_id, ember_perf_take_u64 (&ids)), name);
      else
        set_event_name (header, i, name);
    }
}

/* NUL-separated keys and values. `event_type_info` has a line `name,type,config` for each event. */
static void
read_simpleperf_properties (EmberPerfHeader *header, EmberPerfBytes *bytes)
{
  while (bytes->rest.length > 0)
    {
      const EmberStr key = ember_perf_take_c_string (bytes);
      EmberStr value = ember_perf_take_c_string (bytes);

      for (guint32 i = 0; ember_str_is (key, "event_type_info") && value.length > 0; i++)
        {
          EmberStr line = ember_str_take_until (&value, '\n');

          set_event_name (header, i, ember_str_take_until (&line, ','));
        }
    }
}

static const FeatureReader feature_readers[] = {
  [1] = read_tracepoints,
  [2] = read_build_ids,
  [3] = read_host,
  [4] = read_kernel_release,
  [5] = read_perf_version,
  [6] = read_architecture,
  [7] = read_cpu_count,
  [8] = read_processor,
  [12] = read_event_names,
  [29] = read_date,
  [129] = read_simpleperf_properties,
};

bool
ember_perf_is_feature_used (guint64 feature)
{
  return feature < G_N_ELEMENTS (feature_readers) && feature_readers[feature] != nullptr;
}

void
ember_perf_read_feature (EmberPerfHeader *header, guint64 feature, EmberPerfBytes bytes)
{
  if (ember_perf_is_feature_used (feature))
    feature_readers[feature](header, &bytes);
}
