/* A radix sort, for arrays with one item for each event. */
#pragma once

#include <glib.h>

/* Sorts `keys` in ascending order, and applies the same permutation to `indices`. The sort is stable. It allocates
 * 12 bytes for each item. */
void ember_sort_by_key (guint64 *keys, guint32 *indices, gsize n_items);

/* Returns an unsigned key that sorts as the signed `value` does. */
static inline guint64
ember_make_sort_key (gint64 value)
{
  return (guint64) value ^ (guint64) 1 << 63;
}
