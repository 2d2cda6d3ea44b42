/* perf.data, as perf and simpleperf write it; tools/perf/Documentation/perf.data-file-format.txt and
 * <linux/perf_event.h> define it. It has addresses and no symbols, and its records are in time order only per CPU.
 *
 * The first pass (scan.c) reads the side-band records, and gives each mapping and name its time span. The second pass,
 * here, can then resolve the samples in any order, on all cores. */
#include <glib/gi18n.h>

#include "importers/formats/format.h"
#include "importers/formats/perf/data/resolver.h"
#include "importers/formats/perf/sink.h"
#include "model/base/hash.h"
#include "model/base/parallel.h"

/* `perf record --off-cpu` gives its totals times from 2^64 - 2^32 on. */
static constexpr guint64 MAX_TIME = G_MAXINT64 / 2;

/* A compressed file can only be read in order, so workers take turns. */
typedef struct
{
  GMutex lock;
  EmberPerfStream *stream;
  guint next_block;
} SharedStream;

typedef struct
{
  alignas (64) guint index;
  EmberWriter *writer;
  EmberPerfResolver *resolver;
  EmberPerfStream *stream;
  GByteArray *decompressed_block;
  guint32 *event_indices; /* for each attribute, its index in the sink plus 1, or 0 */
  EmberMap task_cache;

  guint64 record_number;
  guint next_increment;
  guint64 n_invalid_samples;
  guint64 first_invalid_record;
} WorkerState;

typedef struct
{
  const EmberPerfRecording *recording;
  EmberPerfLocations *locations;
  EmberPerfSink *sink;
  SharedStream *shared_streams; /* for each file */
  WorkerState workers[EMBER_MAX_WORKERS];
} SampleReader;

static guint32
get_event_index (SampleReader *self, WorkerState *worker, guint32 attribute_index)
{
  if (G_UNLIKELY (worker->event_indices[attribute_index] == 0))
    {
      const EmberPerfAttribute *attribute = ember_perf_header_get_attribute (&self->recording->header, attribute_index);
      const EmberPerfEventSpec spec = {
        .name = ember_str (attribute->name),
        .has_period = (attribute->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)) ||
                      attribute->fixed_period > 0 || self->recording->counter_increments->len > 0,
        .tracepoint = attribute->tracepoint,
        .is_injected = self->recording->is_injected,
      };

      worker->event_indices[attribute_index] = ember_perf_sink_add_event (self->sink, worker->index, &spec) + 1;
    }
  return worker->event_indices[attribute_index] - 1;
}

static guint64
get_task_time (const SampleReader *self, const WorkerState *worker, const EmberPerfSample *sample)
{
  return self->recording->has_times ? sample->time : worker->record_number;
}

static guint32
get_task_index (SampleReader *self, WorkerState *worker, const EmberPerfSample *sample)
{
  const EmberPerfThreadState thread =
      ember_perf_tasks_get_thread (self->recording->tasks, sample->tid, get_task_time (self, worker, sample));
  const guint64 identity[] = { (guint64) sample->pid << 32 | (guint32) sample->tid,
                               (guint64) sample->cpu << 32 | thread.reuse_count, (guintptr) thread.name };
  const guint64 key = XXH3_64bits (identity, sizeof identity);
  const guint32 index = ember_map_lookup (&worker->task_cache, key);

  if (G_LIKELY (index != EMBER_NONE))
    return index;

  /* These are the names that perf prints for a thread that has none. */
  g_autofree char *default_name = sample->tid == 0 ? g_strdup ("swapper") : g_strdup_printf (":%d", sample->tid);
  const EmberPerfTaskFields task = { .comm = ember_str (thread.name != nullptr ? thread.name : default_name),
                                     .has_tid = true,
                                     .pid = MAX (sample->pid, EMBER_NO_ID),
                                     .tid = MAX (sample->tid, EMBER_NO_ID),
                                     .cpu = sample->cpu,
                                     .reuse_count = thread.reuse_count };

  return ember_map_add (&worker->task_cache, key, ember_perf_sink_add_task (self->sink, worker->index, &task));
}

static EmberPerfRecord
create_record (SampleReader *self, WorkerState *worker, const EmberPerfSample *sample)
{
  const bool has_time = (sample->attribute->sample_type & PERF_SAMPLE_TIME) && sample->time <= MAX_TIME;

  return (EmberPerfRecord){ .order = MIN (get_task_time (self, worker, sample), MAX_TIME) + 1,
                            .position = worker->record_number,
                            .time = has_time ? (gint64) sample->time : EMBER_NO_TIME,
                            .task_index = get_task_index (self, worker, sample) };
}

static void
add_event_record (SampleReader *self,
                  WorkerState *worker,
                  const EmberPerfSample *sample,
                  guint32 attribute_index,
                  EmberPerfRecord *record)
{
  /* The raw data of a group's sample is that of its leader. */
  const EmberPerfTracepoint *tracepoint =
      attribute_index == sample->attribute_index ? sample->attribute->tracepoint : nullptr;

  record->fields = tracepoint != nullptr ? sample->raw.rest : EMBER_STR_NONE;
  record->event_index = get_event_index (self, worker, attribute_index);
  record->kind = ember_perf_sink_get_event (self->sink, worker->index, record->event_index)->kind;
  if (record->kind != EMBER_PERF_SAMPLE)
    ember_perf_tracepoint_read_payload (tracepoint, sample->raw, self->recording->import->symbols, record);
  ember_perf_sink_add_record (self->sink, worker->index, worker->writer, record);
}

/* Only the leader of a group samples. Each member that has counted since then gets a sample with the same stack. */
static void
add_counter_records (SampleReader *self, WorkerState *worker, EmberPerfSample *sample, EmberPerfRecord *record)
{
  const GArray *increments = self->recording->counter_increments;
  EmberPerfCounter counter;

  while (ember_perf_sample_take_counter (sample, &counter) && worker->next_increment < increments->len)
    {
      const guint32 attribute_index = ember_perf_header_find_attribute (&self->recording->header, counter.id);

      record->period = g_array_index (increments, guint64, worker->next_increment++);
      if (record->period > 0 && attribute_index != EMBER_NONE)
        add_event_record (self, worker, sample, attribute_index, record);
    }
}

static bool
read_sample (SampleReader *self, WorkerState *worker, const EmberPerfRawRecord *raw_record)
{
  const EmberPerfRecording *recording = self->recording;
  EmberPerfSample sample;

  if (!ember_perf_sample_parse (&sample, &recording->header, raw_record))
    return false;
  if (sample.raw.rest.length > 0 && sample.counters.rest.length == 0 && sample.attribute->type == PERF_TYPE_SOFTWARE &&
      g_str_equal (sample.attribute->name, "offcpu-time") && !ember_perf_sample_unpack_off_cpu (&sample))
    return false;

  EmberPerfRecord record = create_record (self, worker, &sample);

  ember_perf_resolver_add_stack (
      worker->resolver, &sample,
      ember_perf_tasks_get_address_space (recording->tasks, sample.pid, get_task_time (self, worker, &sample)),
      worker->writer, &record);
  record.period = sample.period;
  if (sample.counters.rest.length > 0)
    add_counter_records (self, worker, &sample, &record);
  else
    add_event_record (self, worker, &sample, sample.attribute_index, &record);
  return true;
}

static bool
read_switch (SampleReader *self, WorkerState *worker, const EmberPerfRawRecord *raw_record)
{
  EmberPerfSample trailer;

  if (!ember_perf_sample_parse_trailer (&trailer, &self->recording->header, raw_record))
    return false;

  EmberPerfRecord record = create_record (self, worker, &trailer);

  record.kind = raw_record->misc & PERF_RECORD_MISC_SWITCH_OUT ? EMBER_PERF_SWITCH_OUT : EMBER_PERF_SWITCH_IN;
  record.payload.context_switch.state = raw_record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? 'R' : '\0';
  ember_perf_sink_add_record (self->sink, worker->index, worker->writer, &record);
  return true;
}

static void
read_record (SampleReader *self, WorkerState *worker, const EmberPerfRawRecord *record)
{
  bool is_valid = true;

  if (record->type == PERF_RECORD_SAMPLE)
    is_valid = read_sample (self, worker, record);
  else if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
    is_valid = read_switch (self, worker, record);
  if (!is_valid && worker->n_invalid_samples++ == 0)
    worker->first_invalid_record = worker->record_number;
  worker->record_number++;
}

static void
start_block (WorkerState *worker, const EmberPerfBlock *block)
{
  worker->record_number = block->first_record;
  worker->next_increment = block->first_increment;
  ember_writer_seek (worker->writer, block->first_record);
}

static void
read_plain_block (SampleReader *self, WorkerState *worker, const EmberPerfDataFile *file, const EmberPerfBlock *block)
{
  EmberPerfRawRecord record;

  start_block (worker, block);
  ember_perf_stream_open (worker->stream,
                          &(EmberPerfRange){ file->range.input, block->offset, block->end, file->range.is_swapped });
  while (ember_perf_stream_next (worker->stream, false, &record))
    read_record (self, worker, &record);
}

/* Copies the records of the file's next block to `records`, and returns that block. */
static const EmberPerfBlock *
decompress_next_block (SampleReader *self, guint file_index, GByteArray *records)
{
  const EmberPerfDataFile *file = &g_array_index (self->recording->files, EmberPerfDataFile, file_index);
  SharedStream *shared = &self->shared_streams[file_index];
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);
  const EmberPerfBlock *block =
      &g_array_index (self->recording->blocks, EmberPerfBlock, file->first_block + shared->next_block++);
  EmberPerfRawRecord record;

  if (shared->stream == nullptr)
    {
      shared->stream = ember_perf_stream_new ();
      ember_perf_stream_open (shared->stream, &file->range);
    }
  g_byte_array_set_size (records, 0);
  for (guint32 i = 0; i < block->n_records && ember_perf_stream_next (shared->stream, false, &record); i++)
    g_byte_array_append (records, (const guint8 *) record.bytes.data, (guint) record.bytes.length);
  return block;
}

static void
read_compressed_block (SampleReader *self, WorkerState *worker, guint file_index)
{
  GByteArray *buffer = worker->decompressed_block;
  EmberPerfRawRecord record;

  start_block (worker, decompress_next_block (self, file_index, buffer));
  for (EmberPerfBytes records = { .rest = { (const char *) buffer->data, buffer->len },
                                  .is_swapped = self->recording->header.data.is_swapped };
       records.rest.length > 0 && ember_perf_take_record (&records, &record);)
    read_record (self, worker, &record);
}

static bool
read_block (gsize block_index, guint worker_index, gpointer user_data)
{
  SampleReader *self = user_data;
  const EmberPerfRecording *recording = self->recording;
  const EmberPerfBlock *block = &g_array_index (recording->blocks, EmberPerfBlock, block_index);
  const EmberPerfDataFile *file = &g_array_index (recording->files, EmberPerfDataFile, block->file_index);
  WorkerState *worker = &self->workers[worker_index];

  if (worker->writer == nullptr)
    *worker = (WorkerState){ .index = worker_index,
                             .writer = ember_writer_new (recording->import->builder),
                             .resolver = ember_perf_resolver_new (recording, self->locations),
                             .stream = ember_perf_stream_new (),
                             .decompressed_block = g_byte_array_new (),
                             .event_indices = g_new0 (guint32, recording->header.attributes->len) };
  if (file->is_compressed)
    read_compressed_block (self, worker, block->file_index);
  else
    read_plain_block (self, worker, file, block);
  ember_import_set_progress (recording->import, EMBER_PERF_SCAN_PROGRESS + (1 - EMBER_PERF_SCAN_PROGRESS) *
                                                                               (double) block_index /
                                                                               recording->blocks->len);
  return !g_cancellable_is_cancelled (recording->import->cancellable);
}

static void
clear_worker (WorkerState *worker)
{
  g_clear_pointer (&worker->writer, ember_writer_free);
  g_clear_pointer (&worker->resolver, ember_perf_resolver_free);
  g_clear_pointer (&worker->stream, ember_perf_stream_free);
  g_clear_pointer (&worker->decompressed_block, g_byte_array_unref);
  g_clear_pointer (&worker->event_indices, g_free);
  ember_map_clear (&worker->task_cache);
}

static void
report_invalid_samples (const SampleReader *self)
{
  guint64 count = 0, first_record = G_MAXUINT64;

  for (const WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    if (worker->n_invalid_samples > 0)
      {
        count += worker->n_invalid_samples;
        first_record = MIN (first_record, worker->first_invalid_record);
      }
  if (count > 0)
    ember_builder_add_notice (
        self->recording->import->builder, "invalid-records", nullptr, _ ("Samples not read"),
        _ ("Samples that belong to no event or are too short for their fields are left out: %s in "
           "all, the first in record %s. The file is corrupt."),
        ember_format_count (count).text, ember_format_count (first_record + 1).text);
}

static void
read_samples (const EmberPerfRecording *recording, EmberPerfSink *sink)
{
  g_autofree SharedStream *shared_streams = g_new0 (SharedStream, recording->files->len);
  g_autoptr (EmberPerfLocations) locations = ember_perf_locations_new (recording);
  SampleReader self = {
    .recording = recording, .locations = locations, .sink = sink, .shared_streams = shared_streams
  };

  for (guint i = 0; i < recording->files->len; i++)
    g_mutex_init (&shared_streams[i].lock);
  ember_parallel_for (recording->blocks->len, read_block, &self);
  report_invalid_samples (&self);
  for (guint i = 0; i < EMBER_MAX_WORKERS; i++)
    clear_worker (&self.workers[i]);
  for (guint i = 0; i < recording->files->len; i++)
    {
      g_clear_pointer (&shared_streams[i].stream, ember_perf_stream_free);
      g_mutex_clear (&shared_streams[i].lock);
    }
}

static bool
import_data (EmberImport *import, GError **error)
{
  g_auto (EmberPerfRecording) recording = {};

  if (!ember_perf_recording_open (&recording, import, error))
    return false;

  g_autoptr (EmberPerfSink) sink = ember_perf_sink_new (import->builder, import->cancellable);

  read_samples (&recording, sink);
  ember_perf_sink_add_record (sink, 0, nullptr,
                              &(EmberPerfRecord){ .kind = EMBER_PERF_LOST, .payload.n_lost = recording.n_lost });
  ember_perf_kernel_report (recording.kernel, import->builder);
  ember_symbolizer_finish (recording.symbolizer);
  ember_perf_sink_finish (sink);
  return true;
}

const EmberFormat ember_format_perf_data = { .id = "perf-data",
                                             .name = N_ ("perf.data"),
                                             .probe = ember_perf_has_magic,
                                             .import = import_data,
                                             .accepts_directory = true };
