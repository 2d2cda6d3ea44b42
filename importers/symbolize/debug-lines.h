/* Maps an address to its source line with DWARF. Compilation units are read on demand. For one thread at a time. */
#pragma once

#include <elfutils/libdw.h>

#include "importers/symbolize/binary.h"
#include "model/source/fingerprint.h"

/* The strings live as long as the EmberDebugLines. */
typedef struct
{
  const char *file;    /* empty if unknown */
  guint32 line;        /* 0 if unknown */
  const char *inlined; /* the symbol of the inlined function that has the line; nullptr for the outermost function */
} EmberDebugLine;

typedef struct EmberDebugLines EmberDebugLines;

/* Borrows `binary`. Returns nullptr if it has no usable debug data. */
EmberDebugLines *ember_debug_lines_new (EmberBinary *binary);
void ember_debug_lines_free (EmberDebugLines *self);

Dwarf *ember_debug_lines_get_dwarf (const EmberDebugLines *self);

/* Returns an array of EmberDebugLine, which the next call overwrites: the line of `address`, then the call site of each
 * inlined function. It is empty if no compilation unit has `address`. */
const GArray *ember_debug_lines_find (EmberDebugLines *self, guint64 address);

/* Returns the fingerprint of `file` in the compilation unit of `address`, or nullptr. */
const EmberSourceFingerprint *ember_debug_lines_get_fingerprint (EmberDebugLines *self,
                                                                 guint64 address,
                                                                 const char *file);
