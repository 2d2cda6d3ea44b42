/* Detects the binaries that were replaced after a recording that has no build id for them.
 *
 * A newer modification time or another inode does not prove a rebuild, since a copy has them too. Such a binary is
 * therefore checked against the samples, and is rejected only if its code contradicts them. */
#pragma once

#include "importers/io/context.h"

typedef struct
{
  const char *path; /* interned */
  bool is_replaced; /* false for a file that is elsewhere than at `path` */
} EmberUnverifiedModule;

/* Returns whether the file at `path` was modified after `capture`, which may be nullptr. */
bool ember_is_newer_than_capture (const char *path, GFile *capture);

/* For frames that were named from the current files: checks `modules`, an array of EmberUnverifiedModule, adds their
 * notices, and removes the names that came from a rejected binary. */
void ember_replacements_check_modules (EmberImport *import, const GArray *modules);
/* For frames that have the names of the recorded build: checks the binaries that are newer than the capture. */
void ember_replacements_check_named_frames (EmberImport *import);
