/* Paths that name a file descriptor, such as /dev/stdin and the /dev/fd/63 of a process substitution. */
#pragma once

#include <gio/gio.h>

#define EMBER_STDIN_PATH "/dev/stdin"

/* Returns whether the path of `file` is valid only in this process. */
bool ember_file_is_descriptor (GFile *file);

/* Like g_file_new_for_commandline_arg(), but "-" is standard input, and a descriptor of a regular file or directory
 * resolves to its path. */
GFile *ember_file_new_for_argument (const char *argument);
