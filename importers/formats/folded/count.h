/* The number that ends a line of folded stacks: 12, 3.5, 3,5, 1.5e+06, 1,234,567, 1.234,5 or 1'234. */

#pragma once

#include "model/base/str.h"

static constexpr guint EMBER_FOLDED_DECIMALS = 6;
static constexpr guint32 EMBER_FOLDED_ONE = 1000000;

typedef struct
{
  guint64 integer;
  guint32 millionths;
  char decimal_separator;   /* the one that the notation implies, or NUL */
  char ambiguous_separator; /* the one that could separate either decimals or groups, as in 1,234, or NUL */
  bool underflows;          /* the value is not 0, but less than one millionth */
} EmberFoldedCount;

/* `decimal_separator` is '.' or ',', and decides only an ambiguous notation. */
bool ember_folded_count_parse (EmberFoldedCount *self, EmberStr token, char decimal_separator);

/* Removes the last token from `line` and parses it. Fails if nothing precedes it. */
static inline bool
ember_folded_count_take (EmberFoldedCount *self, EmberStr *line, char decimal_separator)
{
  const EmberStr token = ember_str_take_last_word (line);

  *self = (EmberFoldedCount) {};
  return line->length > 0 &&
         (ember_str_to_number (token, &self->integer) || ember_folded_count_parse (self, token, decimal_separator));
}

/* Like ember_folded_count_take(), but only tests the notation. */
static inline bool
ember_folded_count_skip (EmberStr *line)
{
  EmberFoldedCount count;

  return ember_folded_count_take (&count, line, '.');
}
