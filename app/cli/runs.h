/* The arguments that name the captures: one, several to merge, or the runs of two sides. */
#pragma once

#include "app/cli/request.h"

/* Returns a new array of the strings of `argv`, ended by nullptr, in which --before and --after are repeated for each
 * file that follows them. */
GPtrArray *ember_repeat_side_options (int argc, char **argv);

/* Returns a new array of GFile for `names`. A directory stands for the regular files in it, by name. */
[[nodiscard]] GPtrArray *ember_list_run_files (const char *const *names, GError **error);

/* Sets the files and the method of `self` from its positional `arguments`, which it borrows. Returns false if the
 * command does not take that many. */
bool ember_request_assign_arguments (EmberRequest *self, char **arguments, guint n_arguments);
