/* Resolves offsets into the files that a capture has mapped to frames, with the binaries on this machine. */
#pragma once

#include "importers/io/context.h"

typedef struct EmberSymbolizer EmberSymbolizer;
typedef struct EmberMappedFile EmberMappedFile;

typedef struct
{
  EmberStr path;     /* as recorded, such as "/usr/bin/x", "/x (deleted)" or "[vdso]" */
  EmberStr build_id; /* in lower-case hex, or empty */
  guint64 inode;     /* both 0 if unknown */
  guint64 generation;
} EmberMappedFileSpec;

/* Borrows `import`, and sets the code reader of its profile. */
EmberSymbolizer *ember_symbolizer_new (EmberImport *import);
void ember_symbolizer_free (EmberSymbolizer *self);

/* Does no I/O. To be called from one thread, before any look-up. The symbolizer owns the result. */
EmberMappedFile *ember_symbolizer_add_file (EmberSymbolizer *self, const EmberMappedFileSpec *spec);

/* Adds the notices about missing binaries, and checks those without a build id against the stacks. To be called once,
 * after the last stack is written. */
void ember_symbolizer_finish (EmberSymbolizer *self);

/* Any thread may call the following functions. The first call opens the binary. */

/* Opens the binary and reads its symbols now, so that a later call need not. */
void ember_mapped_file_preload (EmberMappedFile *self);

/* Appends at least one EmberFrameId to `frames`: the inlined functions, innermost first, and then the function that
 * has the code, which is the module's [unknown] if there is no symbol. */
void ember_mapped_file_add_frames (EmberMappedFile *self, guint64 file_offset, bool is_return_address, GArray *frames);

/* Returns whether the AArch64 code at `file_offset` is known to have its return address in the link register. */
bool ember_mapped_file_returns_through_link_register (EmberMappedFile *self, guint64 file_offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSymbolizer, ember_symbolizer_free)
