/* Java Flight Recorder files, in formats 0.9 to 2.1, from the JDK, async-profiler, Datadog and Pyroscope.
 * The format has no specification. Each chunk describes its own types, so types and fields are looked up by name.
 *
 * Chunks are read in parallel. Of a large file only one metric's samples and stacks are stored at first; the other
 * metrics are loaded lazily by reading the chunks again. */
#include <glib/gi18n.h>

#include "importers/formats/format.h"
#include "importers/formats/jfr/event-source.h"
#include "importers/formats/jfr/events.h"
#include "importers/formats/jfr/stacks.h"
#include "model/base/parallel.h"

/* All metrics of a smaller file are loaded at once. */
static constexpr guint64 MIN_LAZY_FILE_SIZE = (guint64) 4 * 1024 * 1024;
static constexpr gint64 PID_PENDING = G_MININT64;

typedef struct
{
  EmberImport *import;
  EmberJfrMetricFilter filter;
  EmberJfrChunkIndex *chunk_index;
  /* The idle writers. Those for samples have buffers that those for stacks do not need. */
  GAsyncQueue *sample_writers;
  GAsyncQueue *stack_writers;

  GMutex scan_lock; /* protects this group of fields, as `lock` does the next */
  guint next_input;
  EmberJfrScan scan;
  GPtrArray *results; /* EmberJfrChunkResult, of the chunks that workers have taken */

  GMutex lock;
  GCond pid_found;
  GArray *pids;
  EmberJfrChunk *deferred_chunk;
  guint64 corrupt_offset;
} ImportState;

static bool
scan_chunk (ImportState *self)
{
  const GPtrArray *inputs = self->import->inputs;
  EmberJfrHeader header;

  while (self->scan.input == nullptr || !ember_jfr_scan_next (&self->scan, &header, self->import->cancellable))
    {
      if (inputs == nullptr || self->next_input == inputs->len)
        return false;
      self->scan.input = g_ptr_array_index (inputs, self->next_input++);
      self->scan.offset = 0;
    }
  g_array_append_val (self->chunk_index->headers, header);
  ember_import_set_progress (
      self->import,
      (self->next_input - 1 + ember_input_get_progress (header.input, (header.offset + header.end) / 2)) / inputs->len);
  return true;
}

/* Returns the empty result of the next chunk, which `self` owns, or nullptr if there is none. */
static EmberJfrChunkResult *
take_next_chunk (ImportState *self, EmberJfrHeader *header, guint *index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->scan_lock);

  if (!ember_memory_poll (0, self->import->cancellable) ||
      (self->results->len == self->chunk_index->headers->len && !scan_chunk (self)))
    return nullptr;
  *index = self->results->len;
  *header = g_array_index (self->chunk_index->headers, EmberJfrHeader, *index);

  g_mutex_lock (&self->lock);
  g_array_append_vals (self->pids, &(gint64){ PID_PENDING }, 1);
  g_mutex_unlock (&self->lock);
  g_ptr_array_add (self->results, ember_jfr_chunk_result_new ());
  return g_ptr_array_index (self->results, *index);
}

/* Publishes and returns the pid of chunk `index`. A chunk that an agent appended has none, and inherits that of the
 * previous chunk. */
static gint64
resolve_pid (ImportState *self, guint index, gint64 pid)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_assert (index < self->pids->len);
  if (pid == EMBER_NO_ID && index > 0)
    while ((pid = g_array_index (self->pids, gint64, index - 1)) == PID_PENDING)
      g_cond_wait (&self->pid_found, &self->lock);
  g_array_index (self->pids, gint64, index) = pid;
  g_cond_broadcast (&self->pid_found);
  return pid;
}

static void
record_corruption (ImportState *self, guint64 offset)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (offset > 0 && (self->corrupt_offset == 0 || offset < self->corrupt_offset))
    self->corrupt_offset = offset;
}

static void
finish_chunk (ImportState *self, EmberJfrChunk *chunk)
{
  if (chunk == nullptr)
    return;
  ember_jfr_expand_stacks (chunk, self->stack_writers, self->import->cancellable);
  record_corruption (self, chunk->corrupt_offset);
  ember_jfr_chunk_free (chunk);
}

/* One worker reads a chunk's events, but many can expand its stacks. The stacks of the first chunk are therefore
 * deferred, as work for the workers that would be idle during the last chunk. */
static EmberJfrChunk *
swap_deferred_chunk (ImportState *self, EmberJfrChunk *chunk)
{
  return g_atomic_pointer_exchange (&self->deferred_chunk, chunk);
}

static bool
read_chunk (gsize item, guint worker_index, gpointer user_data)
{
  ImportState *self = user_data;
  GCancellable *cancellable = self->import->cancellable;
  g_autoptr (EmberJfrChunk) chunk = nullptr;
  g_auto (EmberJfrPrescan) prescan = {};
  EmberJfrHeader header;
  guint index;
  EmberJfrChunkResult *result = take_next_chunk (self, &header, &index);

  if (result == nullptr)
    {
      finish_chunk (self, swap_deferred_chunk (self, nullptr));
      return false;
    }
  chunk = ember_jfr_chunk_new (&header, index, self->import->builder, cancellable);
  if (chunk == nullptr)
    {
      resolve_pid (self, index, EMBER_NO_ID);
      record_corruption (self, header.metadata);
      return true;
    }

  ember_builder_extend_time_range (chunk->builder, chunk->header.start_time,
                                   chunk->header.start_time + chunk->header.duration);
  ember_jfr_prescan_chunk (&prescan, chunk, cancellable);
  chunk->pid = resolve_pid (self, index, chunk->pid);
  ember_jfr_chunk_result_set_prescan (result, chunk, &prescan);
  EmberWriter *writer = ember_jfr_acquire_writer (self->sample_writers, chunk->builder);
  ember_jfr_read_events (chunk, &prescan, self->filter, result, writer, cancellable);
  g_async_queue_push_front (self->sample_writers, writer);
  ember_map_clear (&chunk->stack_of_key);
  if (index == 0)
    chunk = swap_deferred_chunk (self, chunk);
  finish_chunk (self, g_steal_pointer (&chunk));
  return true;
}

static void
read_chunks (ImportState *self)
{
  g_autoptr (GArray) pids = self->pids = g_array_new (false, false, sizeof (gint64));
  g_autoptr (GPtrArray) results = self->results =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ember_jfr_chunk_result_free);

  self->sample_writers = g_async_queue_new_full ((GDestroyNotify) ember_writer_free);
  self->stack_writers = g_async_queue_new_full ((GDestroyNotify) ember_writer_free);
  g_mutex_init (&self->scan_lock);
  g_mutex_init (&self->lock);
  g_cond_init (&self->pid_found);
  ember_parallel_for (G_MAXSIZE, read_chunk, self);
  finish_chunk (self, swap_deferred_chunk (self, nullptr));
  g_clear_pointer (&self->sample_writers, g_async_queue_unref);
  g_clear_pointer (&self->stack_writers, g_async_queue_unref);
  if (self->chunk_index->pids == nullptr)
    self->chunk_index->pids = g_array_ref (pids);
  g_cond_clear (&self->pid_found);
  g_mutex_clear (&self->lock);
  g_mutex_clear (&self->scan_lock);
  if (!g_cancellable_is_cancelled (self->import->cancellable))
    ember_jfr_finalize_results (results, self->import->builder, self->import->cancellable);
}

/* Locates all chunks and sets the time range. Returns false for format 0.9, whose headers have no times. */
static bool
read_headers (ImportState *self)
{
  const GArray *headers = self->chunk_index->headers;

  while (ember_memory_poll (0, self->import->cancellable) && scan_chunk (self))
    {
      const EmberJfrHeader *header = &g_array_index (headers, EmberJfrHeader, headers->len - 1);

      if (header->major == 0)
        return false;
      ember_builder_extend_time_range (self->import->builder, header->start_time,
                                       header->start_time + header->duration);
    }
  return true;
}

static EmberProfile *
load_lazy_metric (
    EmberProfile *profile, const char *key, gpointer chunk_index, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberBuilder) builder = ember_builder_new_for_lazy_load (profile);
  EmberImport import = { .builder = builder,
                         .symbols = profile->symbols,
                         .cancellable = ember_builder_link_cancellable (builder, cancellable) };
  const EmberJfrMetricFilter filter = { .metric = key, .unloaded_of = key == nullptr ? profile : nullptr };

  read_chunks (&(ImportState){ .import = &import, .filter = filter, .chunk_index = chunk_index });
  return ember_builder_finish (builder, error);
}

static void
add_metadata_and_notices (const ImportState *self)
{
  EmberBuilder *builder = self->import->builder;
  const GArray *headers = self->chunk_index->headers;
  const EmberJfrHeader *first = &g_array_index (headers, EmberJfrHeader, 0);
  g_autofree char *format = g_strdup_printf (ngettext ("%u.%u, in %u chunk", "%u.%u, in %u chunks", headers->len),
                                             first->major, first->minor, headers->len);
  bool is_unfinished = false;

  ember_builder_add_date (builder, ember_builder_get_profile (builder)->start);
  ember_builder_add_metadata (builder, "jfr.version", _ ("JFR version"), ember_str (format));
  ember_symbols_name_processes (self->import->symbols, "java");

  for (guint i = 0; i < headers->len; i++)
    is_unfinished |= g_array_index (headers, EmberJfrHeader, i).is_unfinished;
  if (self->scan.cause != nullptr)
    ember_builder_add_notice (builder, "incomplete-file", nullptr, _ ("Incomplete file"),
                              _ ("%s could not be read, starting at byte %s. %s"),
                              ember_format_amount ((double) self->scan.n_skipped, EMBER_UNIT_BYTES).text,
                              ember_format_count (self->scan.first_skipped).text, self->scan.cause);
  else if (is_unfinished)
    ember_builder_add_notice (builder, "incomplete-file", nullptr, _ ("Unfinished recording"), "%s",
                              _ ("The JVM was killed or is still running, so about the last second is missing. Stop "
                                 "the recording with jcmd JFR.stop to get all of it."));
  if (self->corrupt_offset > 0)
    ember_builder_add_notice (builder, "incomplete-file", nullptr, _ ("Damaged file"),
                              _ ("The record at byte %s is damaged, so events or names from there to the end of its "
                                 "chunk may be missing. Copy the file again."),
                              ember_format_count (self->corrupt_offset).text);
}

static void
set_corrupt_error (GError **error, guint64 offset, const char *cause)
{
  g_set_error (error, EMBER_ERROR, EMBER_ERROR_CORRUPT, _ ("This JFR recording cannot be read from byte %s on. %s"),
               ember_format_count (offset).text, cause);
}

[[nodiscard]] static bool
import_recording (EmberImport *import, GError **error)
{
  const GPtrArray *metrics = ember_builder_get_profile (import->builder)->metrics;
  g_autoptr (EmberJfrChunkIndex) chunk_index = ember_jfr_chunk_index_new (import->inputs);
  ImportState self = { .import = import, .chunk_index = chunk_index, .filter.metric = import->options.metric };
  bool all_loaded = true, is_readable;

  self.filter.all_for_diagnosis = import->options.loads_all_metrics;
  self.filter.all = import->inputs->len == 1 &&
                    ember_input_extend (import->input, MIN_LAZY_FILE_SIZE, import->cancellable) < MIN_LAZY_FILE_SIZE;
  if (!import->options.loads_only_events || !read_headers (&self))
    read_chunks (&self);

  is_readable = ember_builder_get_profile (import->builder)->start != EMBER_NO_TIME;
  if (is_readable)
    add_metadata_and_notices (&self);
  else if (self.scan.cause != nullptr)
    set_corrupt_error (error, self.scan.first_skipped, self.scan.cause);
  else
    set_corrupt_error (error, self.corrupt_offset, _ ("Its description of types is damaged. Copy the file again."));
  g_free (self.scan.cause);

  for (guint i = 0; i < metrics->len; i++)
    all_loaded &= ((EmberMetric *) g_ptr_array_index (metrics, i))->loaded;
  if (!all_loaded)
    ember_builder_set_lazy_loader (import->builder, load_lazy_metric, ember_jfr_chunk_index_ref (chunk_index),
                                   (GDestroyNotify) ember_jfr_chunk_index_unref);
  ember_builder_get_profile (import->builder)->events = ember_jfr_event_reader_new (chunk_index);
  return is_readable;
}

const EmberFormat ember_format_jfr = { .id = "jfr",
                                       .name = N_ ("Java Flight Recorder"),
                                       .probe = ember_jfr_probe,
                                       .import = import_recording,
                                       .accepts_directory = true };
