/* Finds source files: at the path that a capture records, under the user's roots, in the project around the capture, in
 * source jars and in the JDK. No file is accessed before the first look-up. */
#pragma once

#include "model/providers/source-finder.h"

#define EMBER_TYPE_FILE_FINDER (ember_file_finder_get_type ())
G_DECLARE_FINAL_TYPE (EmberFileFinder, ember_file_finder, EMBER, FILE_FINDER, GObject)

/* `capture` is nullptr for standard input. */
EmberFileFinder *ember_file_finder_new (GFile *capture);

/* Replaces the user's roots, which are paths of directories or of archives such as jars, and clears the cache. */
void ember_file_finder_set_roots (EmberFileFinder *self, const char *const *roots);

/* Returns a finder for an earlier version of the source, which looks nowhere but under `roots`. */
EmberFileFinder *ember_file_finder_new_for_roots (const char *const *roots);
