/* An ELF file with its separate debug file, if it has one on this machine. For one thread at a time. */
#pragma once

#include "importers/symbolize/disassembler.h"
#include "importers/symbolize/search-path.h"
#include "importers/symbolize/symbol-table.h"

typedef struct EmberBinary EmberBinary;

/* Returns nullptr for anything but a regular ELF file that has code and fits in memory. */
EmberBinary *ember_binary_open (const char *path);
/* Opens the vDSO of this process. Returns nullptr if it has none. */
EmberBinary *ember_binary_open_vdso (void);
void ember_binary_free (EmberBinary *self);

/* Opens the separate debug file, unless the binary has its own debug data. To be called at most once, before any symbol
 * is looked up. `search_path` may be nullptr. */
void ember_binary_open_debug_file (EmberBinary *self, const EmberSearchPath *search_path, const char *recorded_path);

const EmberElfFile *ember_binary_get_file (const EmberBinary *self);
EmberMachine ember_binary_get_machine (const EmberBinary *self);
/* Returns whether the binary has the build id `hex`, which perf may have truncated or padded with zeros. */
bool ember_binary_has_build_id (const EmberBinary *self, const char *hex);

/* The file that has the line tables, or nullptr. */
Elf *ember_binary_get_debug_elf (const EmberBinary *self);
/* The path of that file, with symbolic links resolved. */
const char *ember_binary_get_debug_path (const EmberBinary *self);
/* To be called before libdw reads that file. Returns false if there is a debug error. */
[[nodiscard]] bool ember_binary_decompress_debug_data (EmberBinary *self);
/* Returns why the debug data that the binary has or links to cannot be used, or nullptr. */
const char *ember_binary_get_debug_error (const EmberBinary *self);

/* Reads the table on the first call. */
EmberSymbolTable *ember_binary_get_symbols (EmberBinary *self);
/* An EmberNameFunc. */
char *ember_binary_dup_name_at (guint64 address, gpointer self);

/* Both return EMBER_NO_OFFSET if no segment has that byte. */
guint64 ember_binary_get_file_offset (const EmberBinary *self, guint64 address);
guint64 ember_binary_get_address (const EmberBinary *self, guint64 file_offset);
/* The caller owns `bytes` of the result, which is empty if the code is not in the file. */
EmberMachineCode ember_binary_read_code (const EmberBinary *self, const EmberBinarySymbol *symbol);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberBinary, ember_binary_free)
