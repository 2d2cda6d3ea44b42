#include "importers/formats/perf/data/header.h"

#include <glib/gi18n.h>

#include "importers/formats/perf/data/features.h"
#include "model/base/limits.h"

static constexpr gsize PIPE_HEADER_SIZE = 16;
static constexpr gsize FILE_HEADER_SIZE = 104;
static constexpr gsize SECTION_SIZE = 16;
static constexpr guint N_FEATURES = 256;
static constexpr guint FEATURE_HOST = 3;
static constexpr guint FEATURE_DIRECTORY = 24;
static constexpr guint64 EVENT_UPDATE_NAME = 2;

/* The numbers of the bit fields of perf_event_attr. */
enum
{
  FLAG_INHERIT = 1,
  FLAG_EXCLUDE_USER = 4,
  FLAG_EXCLUDE_KERNEL = 5,
  FLAG_FREQUENCY = 10,
  FLAG_SAMPLE_ID_ALL = 18,
  FLAG_USE_CLOCK_ID = 25,
};

typedef struct
{
  guint64 offset;
  guint64 size;
} Section;

typedef struct
{
  EmberPerfHeader *header;
  guint64 size;
  GByteArray *buffer;
} HeaderReader;

static Section
take_section (EmberPerfBytes *bytes)
{
  const guint64 offset = ember_perf_take_u64 (bytes);

  return (Section){ offset, ember_perf_take_u64 (bytes) };
}

/* The result is valid until the next call. It has `is_overrun` set if the file does not contain `section`. */
static EmberPerfBytes
read_section (HeaderReader *self, Section section)
{
  const EmberPerfRange *data = &self->header->data;
  EmberPerfBytes bytes = { .rest = EMBER_STR_NONE, .is_swapped = data->is_swapped };

  bytes.is_overrun =
      section.size > EMBER_MAX_RECORD_SIZE || ember_add_saturating (section.offset, section.size) > self->size;
  if (bytes.is_overrun || section.size == 0)
    return bytes;
  g_byte_array_set_size (self->buffer, (guint) section.size);
  bytes.rest = (EmberStr){ (const char *) self->buffer->data,
                           ember_input_read_at (data->input, section.offset, self->buffer->data, section.size) };
  return bytes;
}

/* A big-endian compiler allocates bit fields from the most significant bit of each byte. */
static bool
has_flag (EmberStr flags, guint flag, bool is_swapped)
{
  const bool is_big_endian = is_swapped != (G_BYTE_ORDER == G_BIG_ENDIAN);

  return flag / 8 < flags.length && ((guint8) flags.data[flag / 8] >> (is_big_endian ? 7 - flag % 8 : flag % 8) & 1);
}

/* The structure grows with each kernel. The fields that a short one lacks are 0. */
static EmberPerfAttribute
parse_attribute (EmberPerfBytes bytes)
{
  EmberPerfAttribute attribute = { .type = ember_perf_take_u32 (&bytes) };

  ember_perf_take_u32 (&bytes);
  attribute.config = ember_perf_take_u64 (&bytes);
  attribute.fixed_period = ember_perf_take_u64 (&bytes);
  attribute.sample_type = ember_perf_take_u64 (&bytes);
  attribute.read_format = ember_perf_take_u64 (&bytes);

  const EmberStr flags = ember_perf_take_bytes (&bytes, sizeof (guint64));

  attribute.is_inherited = has_flag (flags, FLAG_INHERIT, bytes.is_swapped);
  attribute.excludes_user = has_flag (flags, FLAG_EXCLUDE_USER, bytes.is_swapped);
  attribute.excludes_kernel = has_flag (flags, FLAG_EXCLUDE_KERNEL, bytes.is_swapped);
  attribute.has_sample_id = has_flag (flags, FLAG_SAMPLE_ID_ALL, bytes.is_swapped);
  attribute.has_clock_id = has_flag (flags, FLAG_USE_CLOCK_ID, bytes.is_swapped);
  if (has_flag (flags, FLAG_FREQUENCY, bytes.is_swapped))
    attribute.fixed_period = 0;

  ember_perf_take_bytes (&bytes, offsetof (struct perf_event_attr, branch_sample_type) -
                                     offsetof (struct perf_event_attr, wakeup_events));
  attribute.branch_sample_type = ember_perf_take_u64 (&bytes);
  attribute.user_register_mask = ember_perf_take_u64 (&bytes);
  ember_perf_take_bytes (&bytes, offsetof (struct perf_event_attr, sample_max_stack) -
                                     offsetof (struct perf_event_attr, sample_stack_user));
  attribute.max_stack = ember_perf_take_u16 (&bytes);
  return attribute;
}

static void
add_attribute (EmberPerfHeader *self, EmberPerfAttribute attribute, EmberPerfBytes ids)
{
  if (self->attributes->len == EMBER_MAX_METRICS)
    {
      ember_builder_fail (self->builder, _ ("The capture has more than %s metrics, which is the limit"),
                          ember_format_count (EMBER_MAX_METRICS).text);
      return;
    }
  while (ids.rest.length >= sizeof (guint64))
    ember_map_add (&self->attribute_of_id, ember_perf_take_u64 (&ids), self->attributes->len);
  g_array_append_val (self->attributes, attribute);
}

[[nodiscard]] static bool
fail_header (GError **error, const char *part, guint64 offset)
{
  g_set_error (error, EMBER_ERROR, EMBER_ERROR_CORRUPT,
               _ ("The %s at offset %s is truncated or corrupt, so no record can be read"), part,
               ember_format_count (offset).text);
  return false;
}

[[nodiscard]] static bool
read_attributes (HeaderReader *self, Section section, guint64 entry_size, GError **error)
{
  guint64 total_id_size = 0;

  if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || section.size < entry_size)
    return fail_header (error, _ ("perf.data header"), 0);
  for (guint64 i = 0; i < section.size / entry_size && i <= EMBER_MAX_METRICS; i++)
    {
      const guint64 offset = ember_add_saturating (section.offset, i * entry_size);
      EmberPerfBytes entry = read_section (self, (Section){ offset, entry_size });
      const EmberPerfAttribute attribute =
          parse_attribute (ember_perf_take_array (&entry, entry_size - SECTION_SIZE, 1));
      const EmberPerfBytes ids = read_section (self, take_section (&entry));

      /* The id lists of a valid file do not overlap. */
      total_id_size += ids.rest.length;
      if (entry.is_overrun || ids.is_overrun || total_id_size > self->size)
        return fail_header (error, _ ("event attribute"), offset);
      add_attribute (self->header, attribute, ids);
    }
  return true;
}

/* The bitmap consists of the recorder's `unsigned long`, and every perf sets FEATURE_HOST. */
static void
take_feature_bitmap (EmberPerfBytes *bytes, guint64 *words)
{
  for (guint i = 0; i < N_FEATURES / 64; i++)
    words[i] = ember_perf_take_u64 (bytes);
  if (bytes->is_swapped && !(words[0] >> FEATURE_HOST & 1) && words[0] >> (32 + FEATURE_HOST) & 1)
    for (guint i = 0; i < N_FEATURES / 64; i++)
      words[i] = words[i] << 32 | words[i] >> 32;
}

static void
read_features (HeaderReader *self, const guint64 *bitmap)
{
  guint64 entry_offset = self->header->data.end;

  for (guint feature = 0; feature < N_FEATURES; feature++)
    {
      if (!(bitmap[feature / 64] >> feature % 64 & 1))
        continue;

      EmberPerfBytes entry = read_section (self, (Section){ entry_offset, SECTION_SIZE });
      const Section section = take_section (&entry);

      entry_offset += SECTION_SIZE;
      if (entry.is_overrun || ember_add_saturating (section.offset, section.size) > self->size)
        self->header->is_truncated = true;
      else if (ember_perf_is_feature_used (feature))
        ember_perf_read_feature (self->header, feature, read_section (self, section));
    }
}

[[nodiscard]] static bool
read_file_header (HeaderReader *self, EmberPerfBytes bytes, GError **error)
{
  EmberPerfHeader *header = self->header;
  const guint64 entry_size = ember_perf_take_u64 (&bytes);
  const Section attributes = take_section (&bytes);
  const Section data = take_section (&bytes);
  guint64 feature_bitmap[N_FEATURES / 64];

  take_section (&bytes);
  take_feature_bitmap (&bytes, feature_bitmap);
  if (bytes.is_overrun || data.offset < FILE_HEADER_SIZE)
    return fail_header (error, _ ("perf.data header"), 0);
  if (!read_attributes (self, attributes, entry_size, error))
    return false;

  header->data.offset = MIN (data.offset, self->size);
  header->is_directory = feature_bitmap[0] >> FEATURE_DIRECTORY & 1;
  header->is_unfinished = data.size == 0;
  header->is_truncated = ember_add_saturating (data.offset, data.size) > self->size;
  if (!header->is_unfinished && !header->is_truncated)
    {
      header->data.end = data.offset + data.size;
      read_features (self, feature_bitmap);
    }
  return true;
}

static void
clear_attribute (gpointer attribute)
{
  g_free (((EmberPerfAttribute *) attribute)->name);
}

bool
ember_perf_header_read (
    EmberPerfHeader *self, EmberInput *input, EmberBuilder *builder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) buffer = g_byte_array_new ();
  HeaderReader reader = { self, ember_input_extend (input, G_MAXUINT64, cancellable), buffer };
  EmberPerfBytes bytes = { .rest = ember_input_get_head (input) };

  bytes.is_swapped = ember_str_has_prefix (bytes.rest, "2ELIFREP") != (G_BYTE_ORDER == G_BIG_ENDIAN);
  self->builder = builder;
  self->data = (EmberPerfRange){ input, MIN (PIPE_HEADER_SIZE, reader.size), reader.size, bytes.is_swapped };
  self->attributes = g_array_new (false, false, sizeof (EmberPerfAttribute));
  g_array_set_clear_func (self->attributes, clear_attribute);
  self->build_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->tracepoints = g_hash_table_new_full (nullptr, nullptr, nullptr, (GDestroyNotify) ember_perf_tracepoint_unref);

  ember_perf_take_u64 (&bytes);
  return ember_perf_take_u64 (&bytes) == PIPE_HEADER_SIZE || read_file_header (&reader, bytes, error);
}

void
ember_perf_header_clear (EmberPerfHeader *self)
{
  g_clear_pointer (&self->attributes, g_array_unref);
  ember_map_clear (&self->attribute_of_id);
  g_clear_pointer (&self->build_ids, g_hash_table_unref);
  g_clear_pointer (&self->tracepoints, g_hash_table_unref);
  g_clear_pointer (&self->architecture, g_free);
  g_clear_pointer (&self->kernel_release, g_free);
}

static void
read_attribute_record (EmberPerfHeader *self, EmberPerfBytes body)
{
  EmberPerfBytes size_field = body;

  ember_perf_take_u32 (&size_field);

  const guint32 size = ember_perf_take_u32 (&size_field);
  const EmberPerfBytes attribute = ember_perf_take_array (&body, MAX (size, PERF_ATTR_SIZE_VER0), 1);

  if (!body.is_overrun)
    add_attribute (self, parse_attribute (attribute), body);
}

static void
read_event_update (EmberPerfHeader *self, EmberPerfBytes body)
{
  const guint64 kind = ember_perf_take_u64 (&body);
  const guint32 index = ember_map_lookup (&self->attribute_of_id, ember_perf_take_u64 (&body));

  if (kind == EVENT_UPDATE_NAME && index != EMBER_NONE &&
      ember_perf_header_get_attribute (self, index)->name == nullptr)
    ember_perf_header_get_attribute (self, index)->name = ember_str_dup (ember_perf_take_c_string (&body));
}

void
ember_perf_header_add_record (EmberPerfHeader *self, EmberPerfRawRecord *record)
{
  if (record->type == EMBER_PERF_RECORD_ATTRIBUTE)
    read_attribute_record (self, record->body);
  else if (record->type == EMBER_PERF_RECORD_EVENT_UPDATE)
    read_event_update (self, record->body);
  else if (record->type == EMBER_PERF_RECORD_TRACING_DATA)
    ember_perf_read_tracepoints (self->tracepoints, record->body);
  else if (record->type == EMBER_PERF_RECORD_BUILD_ID)
    ember_perf_read_build_id (self, record);
  else if (record->type == EMBER_PERF_RECORD_FEATURE)
    {
      const guint64 feature = ember_perf_take_u64 (&record->body);

      ember_perf_read_feature (self, feature, record->body);
    }
}

static char *
dup_default_name (const EmberPerfAttribute *attribute)
{
  static const char *const hardware_names[] = {
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
  };
  static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
  };
  const char *modifier = "";

  if (attribute->tracepoint != nullptr)
    return g_strdup (attribute->tracepoint->name);
  if (attribute->excludes_kernel != attribute->excludes_user)
    modifier = attribute->excludes_kernel ? ":u" : ":k";
  /* On a hybrid CPU, the high half of a hardware event's config is the PMU. */
  if (attribute->type == PERF_TYPE_HARDWARE && (guint32) attribute->config < G_N_ELEMENTS (hardware_names))
    return g_strconcat (hardware_names[(guint32) attribute->config], modifier, nullptr);
  if (attribute->type == PERF_TYPE_SOFTWARE && attribute->config < G_N_ELEMENTS (software_names))
    return g_strconcat (software_names[attribute->config], modifier, nullptr);
  if (attribute->type == PERF_TYPE_TRACEPOINT)
    return g_strdup_printf ("tracepoint:%" G_GUINT64_FORMAT, attribute->config);
  return g_strdup_printf ("event-%u-0x%" G_GINT64_MODIFIER "x%s", attribute->type, attribute->config, modifier);
}

/* Events of one name share a metric. That suits an event that perf opens on several PMUs, but one that is in two groups
 * would count twice. `counts` has the number of earlier events by name, type and config. */
static void
rename_repeated_event (EmberPerfAttribute *attribute, GHashTable *counts)
{
  char *key = g_strdup_printf ("%s %u %" G_GUINT64_FORMAT, attribute->name, attribute->type, attribute->config);
  const guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, key)) + 1;

  g_hash_table_replace (counts, key, GUINT_TO_POINTER (count));
  if (count > 1)
    {
      g_autofree char *name = attribute->name;

      attribute->name = g_strdup_printf ("%s,%u", name, count);
    }
}

void
ember_perf_header_finish (EmberPerfHeader *self)
{
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);

  for (guint i = 0; i < self->attributes->len; i++)
    {
      EmberPerfAttribute *attribute = ember_perf_header_get_attribute (self, i);

      if (attribute->type == PERF_TYPE_TRACEPOINT)
        attribute->tracepoint = g_hash_table_lookup (self->tracepoints, GUINT_TO_POINTER (attribute->config));
      if (attribute->name == nullptr)
        attribute->name = dup_default_name (attribute);
      rename_repeated_event (attribute, counts);
    }
}
