#pragma once

#include <glib.h>

/* Returns whether the case-insensitive edit distance between `input` and `candidate` is at most 1 (2 if `input` has 6
 * bytes or more). */
bool ember_is_misspelling (const char *input, const char *candidate);
