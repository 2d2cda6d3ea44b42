/* Parses the numbers and words of text reports. */
#pragma once

#include "model/base/str.h"

/* Parses "12.34", "12,34" or "12" into `hundredths`. */
bool ember_str_to_hundredths (EmberStr self, guint64 *hundredths);

/* Parses a line number. Returns 0 if `self` is not one. */
static inline guint32
ember_str_to_line (EmberStr self)
{
  guint64 line;

  return ember_str_to_number (self, &line) && line <= G_MAXINT32 ? (guint32) line : 0;
}

/* Returns whether `self` is non-empty and has only bytes that occur in `bytes`. */
static inline bool
ember_str_has_only_bytes (EmberStr self, const char *bytes)
{
  for (gsize i = 0; i < self.length; i++)
    if (self.data[i] == '\0' || strchr (bytes, self.data[i]) == nullptr)
      return false;
  return self.length > 0;
}

/* Returns whether `self` consists of the blank-separated `words`, with any spacing. */
bool ember_str_has_words (EmberStr self, const char *words);
