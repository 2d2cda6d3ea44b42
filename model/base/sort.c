#include "model/base/sort.h"

#include <string.h>

static constexpr guint DIGIT_BITS = 11;
static constexpr guint N_BUCKETS = 1 << DIGIT_BITS;

typedef struct
{
  guint64 *keys;
  guint32 *indices;
} Items;

static void
distribute_items (Items source, Items target, gsize n_items, guint64 min_key, guint shift)
{
  gsize offsets[N_BUCKETS + 1] = {};

  for (gsize i = 0; i < n_items; i++)
    offsets[((source.keys[i] - min_key) >> shift) % N_BUCKETS + 1]++;
  for (guint bucket = 1; bucket < N_BUCKETS; bucket++)
    offsets[bucket] += offsets[bucket - 1];
  for (gsize i = 0; i < n_items; i++)
    {
      const gsize position = offsets[((source.keys[i] - min_key) >> shift) % N_BUCKETS]++;

      target.keys[position] = source.keys[i];
      target.indices[position] = source.indices[i];
    }
}

void
ember_sort_by_key (guint64 *keys, guint32 *indices, gsize n_items)
{
  guint64 min_key = G_MAXUINT64, max_key = 0;
  bool is_sorted = true;

  for (gsize i = 0; i < n_items; i++)
    {
      is_sorted &= keys[i] >= max_key;
      min_key = MIN (min_key, keys[i]);
      max_key = MAX (max_key, keys[i]);
    }
  if (is_sorted)
    return;

  g_autofree guint64 *spare_keys = g_new (guint64, n_items);
  g_autofree guint32 *spare_indices = g_new (guint32, n_items);
  const Items buffers[2] = { { keys, indices }, { spare_keys, spare_indices } };
  guint n_passes = 0;

  for (guint shift = 0; shift < 64 && (max_key - min_key) >> shift != 0; shift += DIGIT_BITS, n_passes++)
    distribute_items (buffers[n_passes % 2], buffers[1 - n_passes % 2], n_items, min_key, shift);
  if (n_passes % 2 == 1)
    {
      memcpy (keys, spare_keys, n_items * sizeof *keys);
      memcpy (indices, spare_indices, n_items * sizeof *indices);
    }
}
