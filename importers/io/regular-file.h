#pragma once

#include "model/base/str.h"

/* Opens an untrusted `path` from a capture. Returns -1 unless it is a non-empty regular file: opening a device can have
 * side effects, and pipes and the files of /proc can block. `size` may be nullptr. */
int ember_open_regular_file (const char *path, guint64 *size);

/* Returns the suffix of `path` to search for in other directories: all of it, or its last 32 components with the slash
 * before them. */
EmberStr ember_path_get_suffix (EmberStr path);
