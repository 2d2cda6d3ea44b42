/* Follows the lines of a source file from one version to another, by a text diff. */
#pragma once

#include "model/source/source.h"

/* Returns a new array of guint32 with the line in `after` for each line of `before`, or 0 for one that was removed.
 * Lines count from 1. Indentation is ignored, and lines that were replaced one for one are paired. */
GArray *ember_line_map_new (const EmberSource *before, const EmberSource *after);
