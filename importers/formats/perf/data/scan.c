#include "importers/formats/perf/data/scan.h"

#include <glib/gi18n.h>
#include <sys/mman.h>

#include "importers/formats/perf/data/features.h"
#include "importers/formats/perf/data/sample.h"
#include "model/base/hash.h"
#include "model/base/limits.h"

static constexpr gsize BLOCK_SIZE = 1024 * 1024;
static constexpr guint16 MISC_LOST_SAMPLES_FILTERED = 1 << 15;
/* A switch with a longer period was rewritten by `perf inject -s`. */
static constexpr guint64 MAX_SWITCH_PERIOD = 1000;

typedef struct
{
  EmberPerfRecording *recording;
  EmberPerfHeader *header;
  GCancellable *cancellable;
  guint64 n_records;

  guint n_examined_attributes;
  bool has_samples;
  bool has_counters;
  guint n_tracepoints;
  EmberMap counter_indices;
  GArray *counter_values;

  guint64 n_switch_samples;
  guint64 n_long_periods;
  guint64 n_lost_records;
  guint64 n_lost_samples;
  guint64 n_throttles;
  guint64 n_unknown_records;
  guint32 unknown_type;
  bool has_processor_trace;
} Scanner;

static void
examine_new_attributes (Scanner *self)
{
  for (; self->n_examined_attributes < self->header->attributes->len; self->n_examined_attributes++)
    {
      const EmberPerfAttribute *attribute = ember_perf_header_get_attribute (self->header, self->n_examined_attributes);

      self->has_counters |= (attribute->sample_type & PERF_SAMPLE_READ) != 0;
      self->n_tracepoints += attribute->type == PERF_TYPE_TRACEPOINT;
      self->recording->has_times &= attribute->has_sample_id && (attribute->sample_type & PERF_SAMPLE_TIME);
    }
}

/* Each CPU or thread has its own id and value, and its samples are in order in the file. */
static void
add_counter_increments (Scanner *self, EmberPerfSample *sample)
{
  GArray *increments = self->recording->counter_increments;
  EmberPerfCounter counter;

  while (ember_perf_sample_take_counter (sample, &counter) && ember_memory_poll_append (increments, self->cancellable))
    {
      const guint64 key = ember_hash_pair (counter.id, sample->attribute->is_inherited ? (guint32) sample->tid : 0);
      const guint32 index = ember_map_add (&self->counter_indices, key, self->counter_values->len);

      if (index == self->counter_values->len)
        g_array_set_size (self->counter_values, index + 1);

      guint64 *previous_value = &g_array_index (self->counter_values, guint64, index);
      /* A lower value is that of a new thread with the same tid. */
      const guint64 increment = counter.value >= *previous_value ? counter.value - *previous_value : counter.value;

      *previous_value = counter.value;
      g_array_append_val (increments, increment);
    }
}

static void
scan_sample (Scanner *self, const EmberPerfRawRecord *record)
{
  EmberPerfSample sample;

  if (!ember_perf_sample_parse (&sample, self->header, record))
    return;
  add_counter_increments (self, &sample);
  if (sample.attribute->type == PERF_TYPE_TRACEPOINT &&
      (sample.attribute->name == nullptr || g_str_has_prefix (sample.attribute->name, "sched:sched_switch")))
    {
      self->n_switch_samples++;
      self->n_long_periods += sample.period > MAX_SWITCH_PERIOD;
    }
}

/* Takes the pid and the tid at the start of `record`. */
static EmberPerfChange
take_change (const Scanner *self, EmberPerfRawRecord *record)
{
  EmberPerfChange change = { .time = self->n_records };
  EmberPerfSample trailer;

  if (self->recording->has_times)
    {
      const bool has_time = ember_perf_sample_parse_trailer (&trailer, self->header, record);

      change.time = has_time && trailer.time != G_MAXUINT64 ? trailer.time : 0;
    }
  change.pid = (gint32) ember_perf_take_u32 (&record->body);
  change.tid = (gint32) ember_perf_take_u32 (&record->body);
  return change;
}

static void
scan_name (Scanner *self, EmberPerfRawRecord *record)
{
  EmberPerfChange change = take_change (self, record);

  change.kind = record->misc & PERF_RECORD_MISC_COMM_EXEC ? EMBER_PERF_CHANGE_EXEC : EMBER_PERF_CHANGE_NAME;
  change.name = ember_symbols_add_string (self->recording->import->symbols, ember_perf_take_c_string (&record->body));
  if (!record->body.is_overrun)
    ember_perf_tasks_add_change (self->recording->tasks, &change);
}

static void
scan_fork (Scanner *self, EmberPerfRawRecord *record)
{
  EmberPerfChange change = take_change (self, record);

  change.kind = record->misc & PERF_RECORD_MISC_FORK_EXEC ? EMBER_PERF_CHANGE_EXISTING_TASK : EMBER_PERF_CHANGE_FORK;
  /* Here the second field is the parent's pid. */
  change.parent.pid = change.tid;
  change.tid = (gint32) ember_perf_take_u32 (&record->body);
  change.parent.tid = (gint32) ember_perf_take_u32 (&record->body);
  if (!record->body.is_overrun)
    ember_perf_tasks_add_change (self->recording->tasks, &change);
}

/* Takes the fields that only MMAP2 has. Returns a new string with the build id, which may be empty. */
static char *
take_file_identity (EmberPerfRawRecord *record, EmberMappedFileSpec *file)
{
  EmberPerfBytes identity = ember_perf_take_array (&record->body, 3, sizeof (guint64));

  if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
    {
      const guint8 size = ember_perf_take_u8 (&identity);

      ember_perf_take_bytes (&identity, 3);
      return ember_perf_format_build_id (ember_perf_take_bytes (&identity, size));
    }
  ember_perf_take_u64 (&identity);
  file->inode = ember_perf_take_u64 (&identity);
  file->generation = ember_perf_take_u64 (&identity);
  return g_strdup ("");
}

static void
scan_mapping (Scanner *self, EmberPerfRawRecord *record)
{
  const guint mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
  const EmberPerfChange task = take_change (self, record);
  EmberPerfMapping mapping = { .pid = task.pid, .time = task.time, .file.build_id = EMBER_STR_NONE };
  g_autofree char *build_id = nullptr;
  guint32 protection = PROT_EXEC;

  mapping.start = ember_perf_take_u64 (&record->body);
  mapping.end = ember_add_saturating (mapping.start, ember_perf_take_u64 (&record->body));
  mapping.file_offset = ember_perf_take_u64 (&record->body);
  if (record->type == PERF_RECORD_MMAP2)
    {
      build_id = take_file_identity (record, &mapping.file);
      mapping.file.build_id = ember_str (build_id);
      protection = ember_perf_take_u32 (&record->body);
      ember_perf_take_u32 (&record->body);
    }
  mapping.file.path = ember_perf_take_c_string (&record->body);
  if (record->body.is_overrun || (record->misc & PERF_RECORD_MISC_MMAP_DATA) || mode >= PERF_RECORD_MISC_GUEST_KERNEL)
    return;

  if (mode == PERF_RECORD_MISC_KERNEL)
    {
      if (mapping.file.build_id.length > 0 && ember_str_has_prefix (mapping.file.path, EMBER_PERF_KERNEL_PATH))
        g_hash_table_replace (self->header->build_ids, g_strdup (EMBER_PERF_KERNEL_PATH), g_strdup (build_id));
      ember_perf_kernel_add_mapping (self->recording->kernel, mapping.file.path, mapping.start, mapping.end,
                                     mapping.file_offset);
    }
  else if (protection == 0 || (protection & PROT_EXEC))
    ember_perf_modules_add_mapping (self->recording->modules, &mapping);
}

static void
scan_kernel_symbol (Scanner *self, EmberPerfBytes body)
{
  const guint64 start = ember_perf_take_u64 (&body);
  const guint64 end = ember_add_saturating (start, ember_perf_take_u32 (&body));

  ember_perf_take_u16 (&body);
  if (!(ember_perf_take_u16 (&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) && !body.is_overrun)
    ember_perf_kernel_add_symbol (self->recording->kernel, ember_perf_take_c_string (&body), start, end);
}

/* The kernel can record the user part of a chain later, when the thread returns to user space. */
static void
scan_deferred_chain (Scanner *self, EmberPerfRawRecord *record)
{
  GByteArray *chains = self->recording->deferred_chains;
  EmberPerfSample trailer;

  if (!ember_perf_sample_parse_trailer (&trailer, self->header, record) || chains->len > G_MAXINT32 ||
      !ember_memory_poll (chains->len, self->cancellable))
    return;

  const guint64 key = ember_perf_get_deferred_key (trailer.tid, ember_perf_take_u64 (&record->body));
  const char *start = record->body.rest.data;

  ember_perf_take_array (&record->body, ember_perf_take_u64 (&record->body), sizeof (guint64));
  if (record->body.is_overrun)
    return;
  ember_map_add (&self->recording->deferred_chain_offsets, key, chains->len);
  g_byte_array_append (chains, (const guint8 *) start, (guint) (record->body.rest.data - start));
}

static bool
is_known_type (guint32 type)
{
  return (type > 0 && type <= EMBER_PERF_RECORD_CALLCHAIN_DEFERRED) ||
         (type >= EMBER_PERF_RECORD_ATTRIBUTE && type <= EMBER_PERF_RECORD_LAST_KNOWN) ||
         type >= EMBER_PERF_RECORD_SIMPLEPERF;
}

static void
scan_side_band (Scanner *self, EmberPerfRawRecord *record)
{
  switch (record->type)
    {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      scan_mapping (self, record);
      break;
    case PERF_RECORD_COMM:
      scan_name (self, record);
      break;
    case PERF_RECORD_FORK:
      scan_fork (self, record);
      break;
    case PERF_RECORD_KSYMBOL:
      scan_kernel_symbol (self, record->body);
      break;
    case EMBER_PERF_RECORD_CALLCHAIN_DEFERRED:
      scan_deferred_chain (self, record);
      break;
    case PERF_RECORD_LOST:
      ember_perf_take_u64 (&record->body);
      self->n_lost_records = ember_add_saturating (self->n_lost_records, ember_perf_take_u64 (&record->body));
      break;
    case PERF_RECORD_LOST_SAMPLES:
      if (!(record->misc & MISC_LOST_SAMPLES_FILTERED))
        self->n_lost_samples = ember_add_saturating (self->n_lost_samples, ember_perf_take_u64 (&record->body));
      break;
    case PERF_RECORD_THROTTLE:
      self->n_throttles++;
      break;
    case EMBER_PERF_RECORD_AUXTRACE:
      self->has_processor_trace = true;
      break;
    default:
      if (!is_known_type (record->type) && self->n_unknown_records++ == 0)
        self->unknown_type = record->type;
      /* The second pass must see the events that this one saw, and perf writes them before any sample. */
      if (record->type != EMBER_PERF_RECORD_ATTRIBUTE || !self->has_samples)
        ember_perf_header_add_record (self->header, record);
      examine_new_attributes (self);
    }
}

static void
report_early_end (const Scanner *self, const EmberPerfDataFile *file, const EmberPerfStream *stream)
{
  const EmberPerfStreamStatus status = ember_perf_stream_get_status (stream);
  const EmberLabel offset = ember_format_count (ember_perf_stream_get_offset (stream));
  const char *name = file->name != nullptr ? file->name : _ ("The file");
  EmberBuilder *builder = self->recording->import->builder;

  if (status == EMBER_PERF_STREAM_RATIO_EXCEEDED)
    ember_builder_fail (builder,
                        _ ("Its records expand to more than %s times their compressed size, which is the limit"),
                        ember_format_count (EMBER_MAX_COMPRESSION_RATIO).text);
  else if (status == EMBER_PERF_STREAM_BAD_SIZE)
    ember_builder_add_incomplete_notice (
        builder, _ ("%s has a record with an invalid size at offset %s. The records before it are shown."), name,
        offset.text);
  else if (status == EMBER_PERF_STREAM_BAD_COMPRESSION)
    ember_builder_add_incomplete_notice (
        builder, _ ("%s has corrupt compressed data before offset %s. The records before it are shown."), name,
        offset.text);
  else if (file->name == nullptr && self->header->is_unfinished)
    ember_builder_add_incomplete_notice (
        builder,
        _ ("perf was killed or is still recording, so the file has no build ids or event names. Its records up to "
           "offset %s are shown. Stop perf with Ctrl+C or SIGTERM."),
        offset.text);
  else if (status == EMBER_PERF_STREAM_TRUNCATED || (file->name == nullptr && self->header->is_truncated))
    ember_builder_add_incomplete_notice (
        builder, _ ("%s is truncated. Its records up to offset %s are shown. Copy it again."), name, offset.text);
}

static void
scan_file (Scanner *self, guint file_index)
{
  EmberPerfRecording *recording = self->recording;
  EmberPerfDataFile *file = &g_array_index (recording->files, EmberPerfDataFile, file_index);
  g_autoptr (EmberPerfStream) stream = ember_perf_stream_new ();
  bool has_more = true;

  ember_perf_stream_open (stream, &file->range);
  file->first_block = recording->blocks->len;
  while (has_more && ember_memory_poll (BLOCK_SIZE, self->cancellable))
    {
      EmberPerfBlock block = { .file_index = file_index,
                               .offset = ember_perf_stream_get_offset (stream),
                               .first_record = self->n_records,
                               .first_increment = recording->counter_increments->len };
      EmberPerfRawRecord record;

      for (gsize size = 0; size < BLOCK_SIZE; size += record.bytes.length)
        {
          /* `perf inject -s` needs two tracepoints. */
          const bool needs_samples = self->has_counters || self->n_tracepoints > 1;

          has_more = ember_perf_stream_next (stream, !needs_samples, &record);
          if (!has_more)
            break;
          self->has_samples |= record.type == PERF_RECORD_SAMPLE;
          if (record.type != PERF_RECORD_SAMPLE)
            scan_side_band (self, &record);
          else if (needs_samples)
            scan_sample (self, &record);
          self->n_records++;
          block.n_records++;
        }
      block.end = ember_perf_stream_get_offset (stream);
      if (block.n_records > 0)
        g_array_append_val (recording->blocks, block);
      ember_import_set_progress (recording->import,
                                 EMBER_PERF_SCAN_PROGRESS *
                                     (file_index + (double) block.end / (double) (file->range.end + 1)) /
                                     recording->files->len);
    }
  file->is_compressed = ember_perf_stream_is_compressed (stream);
  report_early_end (self, file, stream);
}

static void
add_notices (const Scanner *self, EmberBuilder *builder)
{
  /* With --kcore alone, perf writes a directory whose `data` has the samples. */
  if (self->header->is_directory && self->recording->files->len == 1 && !self->has_samples)
    ember_builder_add_incomplete_notice (builder, "%s",
                                         _ ("This is only the header of a recording from perf record --threads. Its "
                                            "samples are in data.0, data.1 and so on, which must be beside it."));
  if (self->n_throttles > 0)
    ember_builder_add_notice (
        builder, "throttled", nullptr, _ ("Sampling throttled"),
        ngettext ("The kernel suspended sampling %s time because the rate was too high, so totals "
                  "are too low. Record with a lower -F.",
                  "The kernel suspended sampling %s times because the rate was too high, so "
                  "totals are too low. Record with a lower -F.",
                  self->n_throttles),
        ember_format_count (self->n_throttles).text);
  if (self->n_unknown_records > 0)
    ember_builder_add_notice (builder, "unknown-records", nullptr, _ ("Records not read"),
                              _ ("Records of unknown types are left out: %s in all, the first of type %u. The file is "
                                 "corrupt, or from a newer perf."),
                              ember_format_count (self->n_unknown_records).text, self->unknown_type);
  if (self->has_processor_trace)
    ember_builder_add_notice (builder, "processor-trace", nullptr, _ ("Processor trace not read"), "%s",
                              _ ("The file has a hardware trace, such as Intel PT, which is not decoded. Convert it to "
                                 "samples with: perf inject --itrace=i10usg --strip"));
}

void
ember_perf_scan_records (EmberPerfRecording *recording)
{
  g_autoptr (GArray) counter_values = g_array_new (false, true, sizeof (guint64));
  Scanner self = { .recording = recording,
                   .header = &recording->header,
                   .cancellable = recording->import->cancellable,
                   .counter_values = counter_values };

  recording->has_times = true;
  examine_new_attributes (&self);
  for (guint i = 0; i < recording->files->len; i++)
    scan_file (&self, i);
  recording->is_injected = self.n_long_periods * 2 > self.n_switch_samples;
  /* At its exit, perf repeats the kernel's LOST records as LOST_SAMPLES. */
  recording->n_lost = MAX (self.n_lost_records, self.n_lost_samples);
  add_notices (&self, recording->import->builder);
  ember_map_clear (&self.counter_indices);
}
