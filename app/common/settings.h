/* The preferences, which the window and the command line share. */
#pragma once

#include <gio/gio.h>

/* Returns nullptr if the schema is not found. */
GSettings *ember_settings_get (void);

/* The keys of the lists of paths. */
#define EMBER_KEY_SOURCE_ROOTS "source-roots"
#define EMBER_KEY_LOCATED_BINARIES "located-binaries"

GStrv ember_settings_dup_paths (const char *key);
/* Adding makes `path` the first of its list. */
void ember_settings_add_path (const char *key, const char *path);
void ember_settings_remove_path (const char *key, const char *path);

/* Returns the user's source roots: directories and archives. */
GStrv ember_settings_dup_source_roots (void);

/* Returns the packages, classes, modules and paths that the user has marked as own code, or else as library code. */
GStrv ember_settings_dup_overrides (bool is_own);
/* Adding `name` to one list removes it from the other. */
void ember_settings_add_override (const char *name, bool is_own);
void ember_settings_remove_override (const char *name, bool is_own);
