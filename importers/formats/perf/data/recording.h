/* Everything about a recording except its samples. The first of the reader's two passes collects it, on one thread. */
#pragma once

#include "importers/formats/perf/data/directory.h"
#include "importers/formats/perf/data/kernel.h"
#include "importers/formats/perf/data/modules.h"

/* The part of the progress bar that the first pass takes. */
static constexpr double EMBER_PERF_SCAN_PROGRESS = 0.1;

/* Consecutive records of one file, which one worker reads in the second pass. */
typedef struct
{
  guint file_index;
  guint64 offset; /* these two are meaningless if the file is compressed */
  guint64 end;
  guint64 first_record; /* the number of earlier records in the recording */
  guint32 n_records;
  guint first_increment; /* the index in `counter_increments` for its first sample */
} EmberPerfBlock;

typedef struct
{
  EmberImport *import;
  EmberPerfHeader header;
  GStrv side_directories;
  GArray *files;  /* EmberPerfDataFile */
  GArray *blocks; /* EmberPerfBlock, in file order */

  EmberPerfTasks *tasks;
  EmberPerfModules *modules;
  EmberPerfKernel *kernel;
  EmberSymbolizer *symbolizer;

  /* For each counter of each sample, in file order, the guint64 by which it has grown since its previous sample. */
  GArray *counter_increments;
  /* From ember_perf_get_deferred_key() to the offset in `deferred_chains` of a u64 count and that many addresses. */
  EmberMap deferred_chain_offsets;
  GByteArray *deferred_chains;

  /* If not, the number of a record stands for its time in `tasks`. */
  bool has_times;
  bool is_injected; /* see EmberPerfEventSpec */
  guint64 n_lost;
} EmberPerfRecording;

/* Reads the header and makes the first pass. `self` must be zeroed, and needs clearing after a failure too. */
[[nodiscard]] bool ember_perf_recording_open (EmberPerfRecording *self, EmberImport *import, GError **error);
void ember_perf_recording_clear (EmberPerfRecording *self);

guint64 ember_perf_get_deferred_key (gint32 tid, guint64 cookie);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberPerfRecording, ember_perf_recording_clear)
