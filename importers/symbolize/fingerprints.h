/* Reads from DWARF what can show that a source file was edited after it was compiled. */
#pragma once

#include <elfutils/libdw.h>

#include "model/source/fingerprint.h"

/* Returns a new table from source path to EmberSourceFingerprint for one compilation unit. The anchors' names belong to
 * the debug data. */
GHashTable *ember_fingerprints_read (Dwarf_Die *unit,
                                     char *(*complete_path) (Dwarf_Die *unit, const char *file),
                                     gint64 build_time);
