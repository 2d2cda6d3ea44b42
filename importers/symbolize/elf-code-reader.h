/* The EmberCodeReader of captures that have the paths of their binaries. It opens each binary on demand. */
#pragma once

#include "importers/symbolize/module.h"

#define EMBER_TYPE_ELF_CODE_READER (ember_elf_code_reader_get_type ())
G_DECLARE_FINAL_TYPE (EmberElfCodeReader, ember_elf_code_reader, EMBER, ELF_CODE_READER, GObject)

EmberElfCodeReader *ember_elf_code_reader_new (const EmberImport *import);

const EmberSearchPath *ember_elf_code_reader_get_search_path (const EmberElfCodeReader *self);
/* Sets `module` to the module at the interned `path`, and returns the lock that guards it. */
GMutexLocker *ember_elf_code_reader_lock_module (EmberElfCodeReader *self, const char *path, EmberModule **module);
