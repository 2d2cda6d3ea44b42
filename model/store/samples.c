#include "model/store/samples.h"

/* Copies one field of `samples` into a column. Always inlined, so that `size` is a compile-time constant. */
G_ALWAYS_INLINE static inline gpointer
pack_column (const EmberSample *samples, guint32 n_samples, gsize offset, gsize size, EmberArena *arena, guint32 *mask)
{
  const char *first = (const char *) samples + offset;
  guint32 n_equal = 1;
  guint32 n_values;
  char *values;

  while (n_equal < n_samples && memcmp (first, first + n_equal * sizeof *samples, size) == 0)
    n_equal++;
  n_values = n_equal == n_samples ? 1 : n_samples;
  values = ember_arena_alloc (arena, n_values * size, size);
  for (guint32 i = 0; i < n_values; i++)
    memcpy (values + i * size, first + i * sizeof *samples, size);
  *mask = n_values == 1 ? 0 : G_MAXUINT32;
  return values;
}

EmberBatch
ember_batch_pack (const EmberSample *samples, guint32 n_samples, EmberArena *arena)
{
  g_assert (n_samples > 0);

  EmberBatch batch = { .length = n_samples };

#define PACK(column, field)                                                                                           \
  batch.column.values = pack_column (samples, n_samples, offsetof (EmberSample, field), sizeof samples->field, arena, \
                                     &batch.column.mask)
  PACK (time, time);
  PACK (duration, duration);
  PACK (weight, cost.weight);
  PACK (count, cost.count);
  PACK (stack, stack);
  PACK (thread, thread);
  PACK (detail, detail);
#undef PACK
  return batch;
}

/* Returns the part of `amount`, spread evenly over the sample's duration, that precedes `time`. */
static guint64
get_amount_before (const EmberSample *self, guint64 amount, gint64 time)
{
  if (time <= self->time)
    return 0;
  if (time >= self->time + self->duration)
    return amount;
  return MIN (amount, (guint64) ((double) amount * (double) (time - self->time) / (double) self->duration + 0.5));
}

EmberCost
ember_sample_clip (const EmberSample *self, gint64 from, gint64 to)
{
  EmberCost part = self->cost;

  if (self->time == EMBER_NO_TIME || self->time >= to || self->time + MAX (self->duration, 1) <= from)
    return (EmberCost){ 0, 0 };
  if (self->duration > 0)
    {
      part.weight = get_amount_before (self, part.weight, to) - get_amount_before (self, part.weight, from);
      if (part.count > 1)
        part.count = get_amount_before (self, part.count, to) - get_amount_before (self, part.count, from);
    }
  return part;
}
