#include "importers/formats/perf/data/recording.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "importers/formats/perf/data/scan.h"
#include "importers/formats/perf/data/side-files.h"
#include "model/base/hash.h"
#include "model/base/parallel.h"

/* A smaller recording is scanned too quickly to hide the time to load symbols that it may not need. */
static constexpr guint64 MIN_PRELOAD_SIZE = 8 * 1024 * 1024;
/* With more, perf has probably listed every mapped file, not only the sampled ones. */
static constexpr guint MAX_PRELOADED_BINARIES = 32;

enum
{
  ITEM_SCAN,
  ITEM_KERNEL,
  ITEM_FIRST_BINARY,
};

typedef struct
{
  EmberPerfRecording *recording;
  const GPtrArray *binaries; /* EmberMappedFile */
  bool needs_running_kernel;
} ScanJob;

guint64
ember_perf_get_deferred_key (gint32 tid, guint64 cookie)
{
  return ember_hash_pair ((guint32) tid, cookie);
}

static bool
needs_running_kernel (const EmberPerfHeader *header)
{
  struct utsname system;
  bool includes_kernel = false;

  for (guint i = 0; i < header->attributes->len; i++)
    includes_kernel |= !ember_perf_header_get_attribute (header, i)->excludes_kernel;
  return includes_kernel && uname (&system) == 0 && g_strcmp0 (system.release, header->kernel_release) == 0;
}

static bool
run_scan_item (gsize item, guint worker_index, gpointer user_data)
{
  const ScanJob *job = user_data;

  if (item == ITEM_SCAN)
    ember_perf_scan_records (job->recording);
  else if (item >= ITEM_FIRST_BINARY)
    ember_mapped_file_preload (g_ptr_array_index (job->binaries, item - ITEM_FIRST_BINARY));
  else if (job->needs_running_kernel)
    ember_perf_kernel_preload (job->recording->kernel);
  return !g_cancellable_is_cancelled (job->recording->import->cancellable);
}

/* The other cores meanwhile load the symbols that the second pass will need, and would otherwise wait for. */
static void
scan_and_preload (EmberPerfRecording *self)
{
  const guint n_build_ids = g_hash_table_size (self->header.build_ids);
  g_autoptr (GPtrArray) binaries = nullptr;
  guint64 size = 0;

  for (guint i = 0; i < self->files->len; i++)
    size += g_array_index (self->files, EmberPerfDataFile, i).range.end;
  if (size >= MIN_PRELOAD_SIZE && n_build_ids > 0 && n_build_ids <= MAX_PRELOADED_BINARIES)
    {
      self->symbolizer = ember_symbolizer_new (self->import);
      binaries = ember_perf_modules_add_listed_files (self->modules, self->symbolizer);
    }

  ScanJob job = { self, binaries, size >= MIN_PRELOAD_SIZE && needs_running_kernel (&self->header) };

  ember_parallel_for (ITEM_FIRST_BINARY + (binaries != nullptr ? binaries->len : 0), run_scan_item, &job);
}

bool
ember_perf_recording_open (EmberPerfRecording *self, EmberImport *import, GError **error)
{
  g_autoptr (EmberInput) input = ember_perf_open_main_input (import, error);

  self->import = import;
  if (input == nullptr || !ember_perf_header_read (&self->header, input, import->builder, import->cancellable, error))
    return false;

  self->side_directories = ember_perf_list_side_directories (import->file, self->header.is_directory);
  self->files = ember_perf_list_data_files (import, &self->header, self->side_directories[0], error);
  if (self->files == nullptr)
    return false;

  self->blocks = g_array_new (false, false, sizeof (EmberPerfBlock));
  self->counter_increments = g_array_new (false, false, sizeof (guint64));
  self->deferred_chains = g_byte_array_new ();
  self->tasks = ember_perf_tasks_new (import->cancellable);
  self->modules =
      ember_perf_modules_new (import, &self->header, self->tasks, (const char *const *) self->side_directories);
  self->kernel = ember_perf_kernel_new (&self->header, (const char *const *) self->side_directories, import->symbols);
  scan_and_preload (self);
  if (self->header.attributes->len == 0)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_CORRUPT,
                           _ ("The perf.data stream ends before it describes any event, so no record can be read"));
      return false;
    }

  ember_perf_header_finish (&self->header);
  ember_perf_tasks_replay (self->tasks);
  /* The symbolizer needs the kernel release, which a pipe has among its records. */
  if (self->symbolizer == nullptr)
    self->symbolizer = ember_symbolizer_new (import);
  ember_perf_modules_add_files (self->modules, self->symbolizer);
  return true;
}

void
ember_perf_recording_clear (EmberPerfRecording *self)
{
  g_clear_pointer (&self->symbolizer, ember_symbolizer_free);
  g_clear_pointer (&self->kernel, ember_perf_kernel_free);
  g_clear_pointer (&self->modules, ember_perf_modules_free);
  g_clear_pointer (&self->tasks, ember_perf_tasks_free);
  g_clear_pointer (&self->deferred_chains, g_byte_array_unref);
  ember_map_clear (&self->deferred_chain_offsets);
  g_clear_pointer (&self->counter_increments, g_array_unref);
  g_clear_pointer (&self->blocks, g_array_unref);
  g_clear_pointer (&self->files, g_array_unref);
  g_clear_pointer (&self->side_directories, g_strfreev);
  ember_perf_header_clear (&self->header);
}
