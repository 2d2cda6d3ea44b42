/* Content is identified by its 64-bit hash alone, so a lookup touches one cache line and needs no copy of the text.
 * Among a million distinct names, the probability of any collision is 3e-8. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/base/str.h"

static inline guint64
ember_hash (EmberStr text)
{
  return XXH3_64bits (text.data, text.length);
}

static inline guint64
ember_hash_pair (guint64 first, guint64 second)
{
  const guint64 both[] = { first, second };

  return XXH3_64bits (both, sizeof both);
}
