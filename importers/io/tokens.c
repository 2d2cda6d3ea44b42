#include "importers/io/tokens.h"

#include <stdckdint.h>

bool
ember_str_to_hundredths (EmberStr self, guint64 *hundredths)
{
  const EmberStr integer_part = ember_str_take_until (&self, ember_str_find_first (self, ',') != nullptr ? ',' : '.');
  guint64 fraction = 0;

  if (!ember_str_to_number (integer_part, hundredths) || self.length > 2 ||
      (self.length > 0 && !ember_str_to_number (self, &fraction)))
    return false;
  return !ckd_mul (hundredths, *hundredths, 100) &&
         !ckd_add (hundredths, *hundredths, self.length == 1 ? fraction * 10 : fraction);
}

bool
ember_str_has_words (EmberStr self, const char *words)
{
  EmberStr expected = ember_str (words);

  while (expected.length > 0)
    if (!ember_str_equal (ember_str_take_word (&self), ember_str_take_word (&expected)))
      return false;
  return ember_str_trim (self).length == 0;
}
