/* The files of a recording. `perf record --threads` writes a directory, in which `data` has the header, and `data.0`,
 * `data.1` and so on have only records. */
#pragma once

#include "importers/formats/perf/data/header.h"
#include "importers/io/context.h"

typedef struct
{
  EmberPerfRange range;
  char *name; /* nullptr for the file that has the header */

  /* The first pass sets these. */
  bool is_compressed;
  guint first_block;
} EmberPerfDataFile;

/* Returns whether `input` is at a member of an archive that has the name and the contents of a file of such a
 * directory. */
bool ember_perf_is_directory_member (const EmberInput *input);

/* Returns a new reference to the input that has the header. */
[[nodiscard]] EmberInput *ember_perf_open_main_input (const EmberImport *import, GError **error);

/* Returns a new array of EmberPerfDataFile, the one with `header` first. `directory` contains that file, and may be
 * nullptr. */
[[nodiscard]] GArray *ember_perf_list_data_files (const EmberImport *import,
                                                  const EmberPerfHeader *header,
                                                  const char *directory,
                                                  GError **error);

bool ember_perf_has_magic (EmberStr head);
