/* The files that a recording refers to and that are not binaries: kallsyms, perf maps and jitdump files. */
#pragma once

#include <gio/gio.h>

/* Returns a new array of the directories in which to look for the side files of `capture`, which is a file, a directory
 * or nullptr for standard input. `is_directory_format` is whether the recording consists of several files. */
GStrv ember_perf_list_side_directories (GFile *capture, bool is_directory_format);

/* Returns a new string with the path of the first non-empty regular file `name` in `directories`, or nullptr. */
char *ember_perf_find_side_file (const char *const *directories, const char *name);

/* Returns the contents of the regular file `path`, or nullptr if it is unreadable or does not fit in memory. */
char *ember_perf_read_side_file (const char *path, gsize *length);
