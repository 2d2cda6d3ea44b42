/* The binary log of honest-profiler: https://github.com/jvm-profiling-tools/honest-profiler. It is a sequence of
 * big-endian records, each a tag and its fields, with no header and no lengths. A sample is followed by its frames,
 * innermost first. A method is named only after its first use, so stacks are stored as indices in `sites` and
 * converted to frames at the end. The log does not record the sampling interval, and old versions have no times. */
#include <glib/gi18n.h>

#include "importers/common/names/java.h"
#include "importers/formats/format.h"
#include "importers/io/cursor.h"
#include "model/base/hash.h"
#include "model/base/limits.h"

static constexpr gsize BLOCK_SIZE = 256 * 1024;
static constexpr gint32 DEFAULT_DEPTH = 128;
/* The JVM's limit for a name. */
static constexpr gsize MAX_STRING_LENGTH = 65535;
static constexpr gint64 MAX_SECONDS = 8000000000;
static constexpr gint32 NATIVE_METHOD_BCI = -3;

enum
{
  TAG_END,
  TAG_OLD_SAMPLE,
  TAG_FRAME,
  TAG_OLD_METHOD,
  TAG_THREAD,
  TAG_SAMPLE = 11,
  TAG_LINE_FRAME = 21,
  TAG_METHOD = 31
};

typedef enum
{
  RECORD_COMPLETE,
  RECORD_TRUNCATED,
  RECORD_CORRUPT
} RecordStatus;

typedef struct
{
  guint tag;
  gint32 number; /* the frame count of a sample, or the bytecode index of a frame */
  gint32 line;
  gint64 id;
  gint64 time;
  EmberStr strings[6];
} Record;

typedef struct
{
  gint64 method;
  guint32 line;
  bool is_native;
  EmberFrameId frame; /* EMBER_NONE until resolve_sites(), except for a pseudo-frame */
} CallSite;

typedef struct
{
  EmberFrameId *sites;
  guint32 length;
} PendingStack;

typedef struct
{
  EmberImport *import;
  EmberWriter *writer;
  EmberMetric *metric;
  GArray *sites, *stacks;
  EmberMap site_index, stack_index, methods, threads;

  Record sample; /* its tag is TAG_END if none is open */
  GArray *frames;
  guint64 n_truncated, n_partial;
} Reader;

static inline gint32
read_int32 (const char *bytes)
{
  guint32 value;

  memcpy (&value, bytes, sizeof value);
  return (gint32) GUINT32_FROM_BE (value);
}

static inline gint64
read_int64 (const char *bytes)
{
  guint64 value;

  memcpy (&value, bytes, sizeof value);
  return (gint64) GUINT64_FROM_BE (value);
}

static RecordStatus
take_strings (EmberStr *bytes, Record *record, guint n_strings)
{
  for (guint i = 0; i < n_strings; i++)
    {
      const gsize length = bytes->length >= 4 ? (guint32) read_int32 (bytes->data) : 0;

      if (length > MAX_STRING_LENGTH)
        return RECORD_CORRUPT;
      if (bytes->length < 4 + length)
        return RECORD_TRUNCATED;
      record->strings[i] = (EmberStr){ bytes->data + 4, length };
      *bytes = ember_str_slice_from (*bytes, bytes->data + 4 + length);
    }
  return RECORD_COMPLETE;
}

static inline RecordStatus
take_record (EmberStr *bytes, Record *record)
{
  static const guint8 record_sizes[32] = { [TAG_OLD_SAMPLE] = 13, [TAG_SAMPLE] = 29,    [TAG_FRAME] = 13,
                                           [TAG_LINE_FRAME] = 17, [TAG_OLD_METHOD] = 9, [TAG_METHOD] = 9,
                                           [TAG_THREAD] = 9 };
  static const guint8 string_counts[G_N_ELEMENTS (record_sizes)] = { [TAG_METHOD] = 6,
                                                                     [TAG_OLD_METHOD] = 3,
                                                                     [TAG_THREAD] = 1 };
  const char *fields = bytes->data + 1;
  RecordStatus status = RECORD_COMPLETE;

  if (bytes->length == 0)
    return RECORD_TRUNCATED;
  record->tag = (guchar) bytes->data[0];
  if (record->tag >= G_N_ELEMENTS (record_sizes) || record_sizes[record->tag] == 0)
    return RECORD_CORRUPT;
  if (bytes->length < record_sizes[record->tag])
    return RECORD_TRUNCATED;

  EmberStr remaining_bytes = ember_str_slice_from (*bytes, bytes->data + record_sizes[record->tag]);
  record->number = read_int32 (fields);
  record->line = record->tag == TAG_LINE_FRAME ? read_int32 (fields + 4) : 0;
  record->id = read_int64 (record->tag == TAG_SAMPLE ? fields + 4 : remaining_bytes.data - 8);
  record->time = EMBER_NO_TIME;

  if (record->tag == TAG_SAMPLE || record->tag == TAG_OLD_SAMPLE)
    status = record->number > EMBER_MAX_DEPTH || record->number < -EMBER_MAX_DEPTH ? RECORD_CORRUPT : RECORD_COMPLETE;
  else
    status = take_strings (&remaining_bytes, record, string_counts[record->tag]);

  if (record->tag == TAG_SAMPLE)
    {
      const gint64 seconds = read_int64 (fields + 12), nanoseconds = read_int64 (fields + 20);

      if (seconds < 0 || seconds > MAX_SECONDS || nanoseconds < 0 || nanoseconds >= 1000000000)
        return RECORD_CORRUPT;
      record->time = seconds * 1000000000 + nanoseconds;
    }

  if (status == RECORD_COMPLETE)
    *bytes = remaining_bytes;
  return status;
}

/* The format has no magic number, so this requires a sample and then a method with a class signature, 16 valid records,
 * or the end of `head`. */
static bool
probe_format (EmberStr head)
{
  bool has_sample = false;
  Record record;

  for (guint n_records = 0; take_record (&head, &record) == RECORD_COMPLETE; n_records++)
    {
      const bool is_method = record.tag == TAG_METHOD || record.tag == TAG_OLD_METHOD;

      has_sample |= record.tag == TAG_SAMPLE || record.tag == TAG_OLD_SAMPLE;
      if (!has_sample && !is_method && record.tag != TAG_THREAD)
        return false;
      if (has_sample &&
          (n_records >= 16 || head.length == 0 || (is_method && ember_str_has_suffix (record.strings[1], ";"))))
        return n_records > 0 || record.tag == TAG_SAMPLE;
    }
  return false;
}

static guint32
intern_site (Reader *self, CallSite site)
{
  const guint64 key =
      ember_hash_pair ((guint64) site.method, (guint64) site.frame << 32 | site.line << 1 | (guint) site.is_native);
  const guint32 index = ember_map_lookup (&self->site_index, key);

  if (G_LIKELY (index != EMBER_NONE))
    return index;

  g_array_append_val (self->sites, site);
  return ember_map_add (&self->site_index, key, self->sites->len - 1);
}

static void
push_site (Reader *self, CallSite site)
{
  const guint32 index = intern_site (self, site);

  g_array_append_val (self->frames, index);
}

/* An unknown thread has an `id` of 0 or less. */
static EmberThreadId
intern_thread (Reader *self, gint64 id)
{
  const guint64 key = (guint64) MAX (id, 0);
  const EmberThreadId thread = ember_map_lookup (&self->threads, key);

  if (thread != EMBER_NONE)
    return thread;
  return ember_map_add (&self->threads, key,
                        ember_symbols_add_thread (self->import->symbols, key, id > 0 ? id : EMBER_NO_ID, false));
}

static EmberStackId
add_stack (Reader *self)
{
  const guint32 *sites = &g_array_index (self->frames, guint32, 0);
  const guint64 key = XXH3_64bits (sites, self->frames->len * sizeof *sites);
  EmberStackId id = ember_map_lookup (&self->stack_index, key);
  PendingStack stack = { .length = self->frames->len };

  if (id != EMBER_NONE)
    return id;

  id = ember_stacks_reserve (ember_builder_get_profile (self->import->builder)->stacks, 1);
  stack.sites = ember_writer_define_stack (self->writer, id, stack.length);
  for (guint32 i = 0; i < stack.length; i++)
    stack.sites[i] = sites[stack.length - 1 - i];
  g_array_append_val (self->stacks, stack);
  return ember_map_add (&self->stack_index, key, id);
}

static void
close_sample (Reader *self)
{
  const gint32 depth = self->sample.number;

  if (self->sample.tag == TAG_END)
    return;

  if (depth <= 0)
    push_site (self,
               (CallSite){ .frame = ember_symbols_add_pseudo_frame (
                               self->import->symbols, ember_java_get_failed_walk_name ((guint64) - (gint64) depth)) });
  else if (depth == DEFAULT_DEPTH || self->frames->len < (guint) depth)
    {
      if (self->frames->len < (guint) depth)
        self->n_partial++;
      else
        self->n_truncated++;
      push_site (self, (CallSite){ .frame = EMBER_FRAME_TRUNCATED });
    }

  ember_writer_add_sample (self->writer, self->metric,
                           &(EmberSample){ .time = self->sample.time,
                                           .cost = { 1, 1 },
                                           .stack = add_stack (self),
                                           .thread = intern_thread (self, self->sample.id) });
  g_array_set_size (self->frames, 0);
  self->sample.tag = TAG_END;
}

static void
add_method (Reader *self, const Record *record)
{
  const bool is_old = record->tag == TAG_OLD_METHOD;
  EmberFrame frame = { .offset = EMBER_NO_OFFSET };
  EmberStr class_name = record->strings[1];

  g_assert (class_name.data != nullptr);
  if (ember_str_strip_suffix (&class_name, ";"))
    ember_str_strip_prefix (&class_name, "L");
  frame.function = ember_java_add_method (self->import->symbols, class_name, record->strings[is_old ? 2 : 3],
                                          is_old ? EMBER_STR_NONE : record->strings[4]);
  if (!ember_str_is (record->strings[0], "UnknownFile"))
    frame.file = ember_symbols_add_string (self->import->symbols, record->strings[0]);
  ember_map_add (&self->methods, (guint64) record->id, ember_symbols_add_frame (self->import->symbols, &frame));
}

static inline bool
apply_record (Reader *self, const Record *record)
{
  if (record->tag == TAG_FRAME || record->tag == TAG_LINE_FRAME)
    {
      if (self->sample.tag == TAG_END || (gint64) self->frames->len >= self->sample.number)
        return false;
      push_site (self, (CallSite){ record->id, (guint32) MAX (record->line, 0), record->number == NATIVE_METHOD_BCI,
                                   EMBER_NONE });
    }
  else if (record->tag == TAG_SAMPLE || record->tag == TAG_OLD_SAMPLE)
    {
      close_sample (self);
      self->sample = *record;
    }
  else if (record->tag != TAG_THREAD)
    add_method (self, record);
  else if (record->id > 0)
    {
      g_autoptr (GString) name = g_string_new (nullptr);

      ember_java_append_text (name, record->strings[0]);
      ember_symbols_set_thread_name (self->import->symbols, intern_thread (self, record->id),
                                     ember_str_from_gstring (name), 0);
    }
  return true;
}

/* Returns the status of the last record, and sets `offset` to its start. */
static RecordStatus
read_records (Reader *self, guint64 *offset)
{
  g_autoptr (GString) buffer = g_string_new (nullptr);
  EmberCursor cursor = { .import = self->import };
  RecordStatus status = RECORD_TRUNCATED;
  Record record = {};

  for (bool has_more = true; has_more && status == RECORD_TRUNCATED;)
    {
      EmberStr remaining_bytes, next;

      has_more = ember_cursor_append (&cursor, buffer, BLOCK_SIZE);
      for (next = remaining_bytes = ember_str_from_gstring (buffer);
           (status = take_record (&next, &record)) == RECORD_COMPLETE; remaining_bytes = next)
        if (!apply_record (self, &record))
          {
            status = RECORD_CORRUPT;
            break;
          }
      g_string_erase (buffer, 0, (gssize) (buffer->len - remaining_bytes.length));
    }

  *offset = cursor.offset - buffer->len;
  /* The unwritten part of the agent's preallocated file is zeros. */
  for (gsize i = 0; i < buffer->len; i++)
    if (buffer->str[i] != TAG_END)
      return status;
  return RECORD_COMPLETE;
}

static void
resolve_sites (Reader *self)
{
  EmberSymbols *symbols = self->import->symbols;

  for (guint i = 0; i < self->sites->len; i++)
    {
      CallSite *site = &g_array_index (self->sites, CallSite, i);
      const EmberFrameId method = ember_map_lookup (&self->methods, (guint64) site->method);

      if (site->frame == EMBER_NONE && method == EMBER_NONE)
        site->frame = ember_symbols_add_pseudo_frame (symbols, "[unknown]");
      else if (site->frame == EMBER_NONE)
        {
          EmberFrame frame = *ember_symbols_get_frame (symbols, method);

          frame.line = site->line;
          frame.kind = site->is_native ? EMBER_FRAME_KIND_NATIVE : EMBER_FRAME_KIND_COMPILED;
          site->frame = ember_symbols_add_frame (symbols, &frame);
        }
    }

  for (guint i = 0; i < self->stacks->len; i++)
    {
      const PendingStack stack = g_array_index (self->stacks, PendingStack, i);

      for (guint32 j = 0; j < stack.length; j++)
        stack.sites[j] = g_array_index (self->sites, CallSite, stack.sites[j]).frame;
    }
}

static bool
import_log (EmberImport *import, GError **error)
{
  g_autoptr (GArray) sites = g_array_new (false, false, sizeof (CallSite));
  g_autoptr (GArray) stacks = g_array_new (false, false, sizeof (PendingStack));
  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (guint32));
  Reader self = { .import = import,
                  .writer = ember_writer_new (import->builder),
                  .sites = sites,
                  .stacks = stacks,
                  .frames = frames,
                  .metric = ember_builder_add_metric (import->builder,
                                                      &(EmberMetricSpec){ .id = "cpu", .label = _ ("CPU") }) };
  EmberMap *maps[] = { &self.site_index, &self.stack_index, &self.methods, &self.threads };
  guint64 offset;
  const RecordStatus status = read_records (&self, &offset);

  close_sample (&self);
  resolve_sites (&self);
  ember_writer_free (self.writer);
  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    ember_map_clear (maps[i]);

  ember_builder_add_truncation_notice (import->builder, self.metric, self.n_truncated,
                                       _ ("Give the agent a larger maxFrames."));
  if (status == RECORD_CORRUPT)
    ember_builder_add_notice (
        import->builder, "incomplete-file", nullptr, _ ("Incomplete file"),
        _ ("The record at offset %s is damaged, and nothing after it can be read. Copy the file again."),
        ember_format_count (offset).text);
  else if (status == RECORD_TRUNCATED || self.n_partial > 0)
    ember_builder_add_notice (
        import->builder, "incomplete-file", nullptr, _ ("Incomplete file"),
        _ ("The file ends at offset %s with a sample or a record unfinished, as it does while the program runs."),
        ember_format_count (offset).text);
  return true;
}

const EmberFormat ember_format_hpl = {
  .id = "hpl", .name = N_ ("honest-profiler log"), .probe = probe_format, .import = import_log
};
