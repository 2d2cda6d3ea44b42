/* Finds a file that was recorded under a path of another machine, by the longest common path suffix. */
#pragma once

#include "importers/sources/root.h"

/* `roots` holds EmberSourceRoot pointers, one of which owns the result. */
EmberSource *ember_native_file_find (const GPtrArray *roots, const char *path, const EmberFunction *function);
