#pragma once

#include <glib.h>

/* Returns whether argv[1] is a subcommand, or a misspelling of one. */
bool ember_cli_has_subcommand (int argc, char **argv);

/* Returns the exit status. */
int ember_cli_run (int argc, char **argv);

/* For a machine without a display: prints the hot methods and lines of each capture. */
int ember_cli_print_overviews (const char *const *files, guint n_files);

/* Returns the list of subcommands, for --help. */
char *ember_cli_describe (void);
