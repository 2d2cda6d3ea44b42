/* Samples are stored in batches of parallel arrays, as each EmberWriter produced them. A constant column stores one
 * value, so a typical CPU sample takes 16 bytes. */
#pragma once

#include "model/base/memory.h"
#include "model/store/stacks.h"

static constexpr gint64 EMBER_NO_TIME = G_MININT64;

/* The summed weight of a set of samples, in their metric's unit, and their number. */
typedef struct
{
  guint64 weight;
  guint64 count;
} EmberCost;

static inline void
ember_cost_add (EmberCost *self, EmberCost other)
{
  self->weight += other.weight;
  self->count += other.count;
}

static inline bool
ember_cost_is_zero (EmberCost self)
{
  return (self.weight | self.count) == 0;
}

typedef struct
{
  gint64 time;     /* nanoseconds on the recorder's clock, or EMBER_NO_TIME */
  gint64 duration; /* of an interval, over which the cost is spread evenly; 0 for an instant */
  EmberCost cost;
  EmberStackId stack;
  EmberThreadId thread;
  EmberDetailId detail;
} EmberSample;

/* Value i is at values[i & mask]. */
typedef struct
{
  guint64 *values;
  guint32 mask;
} EmberWideColumn;
typedef struct
{
  guint32 *values;
  guint32 mask;
} EmberHandleColumn;

typedef struct
{
  guint64 order; /* the sort key: a position in the file or, in a comparison, the capture's index in its side */
  guint32 length;
  guint decimals;
  EmberWideColumn time, duration, weight, count;
  EmberHandleColumn stack, thread, detail;
} EmberBatch;

/* Packs `samples` into columns that are allocated from `arena`. `n_samples` must not be 0. */
EmberBatch ember_batch_pack (const EmberSample *samples, guint32 n_samples, EmberArena *arena);

static inline EmberSample
ember_batch_get (const EmberBatch *self, guint32 i)
{
  return (EmberSample) {
    .time = (gint64) self->time.values[i & self->time.mask],
    .duration = (gint64) self->duration.values[i & self->duration.mask],
    .cost = { self->weight.values[i & self->weight.mask], self->count.values[i & self->count.mask] },
    .stack = self->stack.values[i & self->stack.mask],
    .thread = self->thread.values[i & self->thread.mask],
    .detail = self->detail.values[i & self->detail.mask],
  };
}

/* Returns the part of the cost that falls in [from, to). The parts of adjacent ranges sum exactly to the cost, except
 * that a count of 1 is returned for each range that the sample overlaps. */
EmberCost ember_sample_clip (const EmberSample *self, gint64 from, gint64 to);
