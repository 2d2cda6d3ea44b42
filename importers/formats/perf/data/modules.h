/* What the processes of a recording have mapped: binaries, and anonymous memory with JIT-compiled code. */
#pragma once

#include "importers/formats/perf/data/header.h"
#include "importers/formats/perf/data/jit.h"
#include "importers/symbolize/symbolizer.h"

typedef struct
{
  EmberMappedFile *file;  /* nullptr for anonymous memory */
  bool may_have_jit_code; /* also for a file that `perf inject --jit` wrote */

  /*< private >*/
  EmberMappedFileSpec spec;
  gint32 pid; /* of the perf map */
  gsize is_map_loaded;
  EmberPerfMap map;
} EmberPerfModule;

typedef struct
{
  gint32 pid;
  guint64 time;
  guint64 start;
  guint64 end;
  guint64 file_offset;
  EmberMappedFileSpec file;
} EmberPerfMapping;

typedef struct EmberPerfModules EmberPerfModules;

/* Borrows its arguments. `directories` is from ember_perf_list_side_directories(). */
EmberPerfModules *ember_perf_modules_new (EmberImport *import,
                                          const EmberPerfHeader *header,
                                          EmberPerfTasks *tasks,
                                          const char *const *directories);
void ember_perf_modules_free (EmberPerfModules *self);

/* Adds an executable mapping to the tasks, and the code of the jitdump file that it may announce. */
void ember_perf_modules_add_mapping (EmberPerfModules *self, const EmberPerfMapping *mapping);

/* Returns a new array of the EmberMappedFile of each binary whose build id the header lists. perf lists those that
 * have samples. It is optional, and comes before the first mapping. */
GPtrArray *ember_perf_modules_add_listed_files (EmberPerfModules *self, EmberSymbolizer *symbolizer);

/* Sets the `file` of each module. To be called after the last mapping, when the header has all build ids. */
void ember_perf_modules_add_files (EmberPerfModules *self, EmberSymbolizer *symbolizer);

/* Returns the range of the perf map of the anonymous `module` that contains `address`, or nullptr. Any thread may call
 * it. */
const EmberPerfAddressRange *ember_perf_modules_find_in_map (const EmberPerfModules *self,
                                                             EmberPerfModule *module,
                                                             guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfModules, ember_perf_modules_free)
