/* Finds the separate debug file of a binary, and prepares debug sections for libdw. */
#pragma once

#include "importers/symbolize/elf-file.h"
#include "importers/symbolize/search-path.h"

bool ember_elf_has_lines (Elf *elf);

/* Opens the debug file of `binary` in `debug_file`, if there is one of the same build. `search_path` may be nullptr.
 * Returns a new error message if the binary links to a debug file that cannot be used, and otherwise nullptr. */
[[nodiscard]] char *ember_debug_file_open (EmberElfFile *debug_file,
                                           const EmberElfFile *binary,
                                           const EmberSearchPath *search_path,
                                           const char *recorded_path);
/* Opens the compressed file with a symbol table that is in .gnu_debugdata of `binary`. */
bool ember_debug_file_open_embedded (EmberElfFile *debug_file, Elf *binary);

/* Decompresses the debug sections in memory, and hides from libdw those that are not needed. Returns nullptr on
 * success, and otherwise a new error message. */
[[nodiscard]] char *ember_debug_file_decompress (EmberElfFile *file);
