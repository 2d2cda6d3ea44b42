/* Finds what may be a prefix of the lines of a text. Each function returns a regex that matches at the start of a line,
 * or nullptr. The caller owns it, and decides by probing whether the prefix is real. */
#pragma once

#include "model/base/str.h"

/* The prefixes of known loggers, with the groups that EmberLineFilter uses. Never nullptr. */
GRegex *ember_line_prefix_get_known (void);

/* The text before the first line of a thread dump or report, with any digits. */
GRegex *ember_line_prefix_find_before_banner (EmberStr text);

/* The text that nearly all lines start with, with any digits. Sets `has_empty_line` to whether a line has no more. */
GRegex *ember_line_prefix_find_common (EmberStr text, bool *has_empty_line);

/* The indentation that is common to the indented paragraphs, if they are most of the text. */
GRegex *ember_line_prefix_find_indentation (EmberStr text, EmberStr *indentation);
