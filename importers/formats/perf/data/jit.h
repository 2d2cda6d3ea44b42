/* The symbols that JIT compilers write for perf: perf-PID.map, which has no times, and jit-PID.dump, which has times
 * and lines. tools/perf/Documentation/jit-interface.txt and jitdump-specification.txt define them. */
#pragma once

#include "importers/formats/perf/data/tasks.h"
#include "model/store/symbols.h"

typedef struct
{
  guint32 offset; /* from the start of the code */
  guint32 line;
  const char *file; /* interned */
} EmberPerfJitLine;

/* One compilation of a function. */
typedef struct
{
  EmberStr name;
  guint32 n_lines;
  const EmberPerfJitLine *lines; /* by offset */
} EmberPerfJitCode;

typedef struct
{
  char *text;
  EmberPerfRangePool pool;
  EmberPerfRangeMap code; /* the values are EmberPerfJitCode */
} EmberPerfMap;

/* Reads the perf map `path`, which may be nullptr, into the zeroed `self`. A later line replaces an earlier one. */
void ember_perf_map_read (EmberPerfMap *self, const char *path);
void ember_perf_map_clear (EmberPerfMap *self);

typedef struct
{
  const char *path;
  gint32 pid;
  guint64 mapping_time; /* when the process mapped the file; 0 if that was before the recording */
  bool has_clock_id;    /* the recording is on the clock that the user chose, which is then that of the file */
} EmberPerfJitdumpSpec;

/* Adds a change to `tasks` for each compilation in a jitdump file. Their EmberPerfJitCode are allocated from `arena`.
 */
void ember_perf_read_jitdump (const EmberPerfJitdumpSpec *spec,
                              EmberPerfTasks *tasks,
                              EmberSymbols *symbols,
                              EmberArena *arena,
                              GCancellable *cancellable);

/* Returns the line that contains `offset`, or nullptr. */
const EmberPerfJitLine *ember_perf_jit_code_find_line (const EmberPerfJitCode *self, guint64 offset);
