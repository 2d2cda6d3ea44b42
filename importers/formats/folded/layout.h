/* Detects from the head of a file whether it holds folded stacks, and the notation of their counts. */

#pragma once

#include "model/base/str.h"

typedef struct
{
  guint column_count;     /* 1 or 2; 0 if the text is not folded stacks */
  char decimal_separator; /* '.' or ',' */

  /* Whether the fields above are defaults, because the text is ambiguous. */
  bool is_column_count_ambiguous;
  bool is_comma_ambiguous; /* in 1,234 */
  bool is_point_ambiguous; /* in 1.234 */
} EmberFoldedLayout;

EmberFoldedLayout ember_folded_layout_detect (EmberStr head);

static inline bool
ember_folded_is_blank_or_comment (EmberStr line)
{
  return line.length == 0 || ember_str_has_prefix (line, "# ") || ember_str_is (line, "#");
}

/* Returns whether `text` has a semicolon that is not followed by a blank, as one in prose or a shell command is. */
bool ember_folded_has_frame_separator (EmberStr text);
