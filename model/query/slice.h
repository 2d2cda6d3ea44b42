/* The result of applying a query to a profile: the remaining stacks, transformed, each with its summed cost. It is the
 * input of every analysis.
 *
 * The entries are non-empty stack segments that form a forest in preorder: the subtree of entry i is the range [i,
 * ends[i]). For sampled stacks every entry is a root. A slice may be used from any thread. */
#pragma once

#include "model/query/interval-set.h"

/* The keys of the results that a slice memoizes. */
typedef enum
{
  EMBER_MEMO_METHODS,
  EMBER_MEMO_METHOD_LINES,
  EMBER_MEMO_FILE_LINES,
  EMBER_MEMO_OWN_COSTS,
  EMBER_MEMO_NOISE,
  EMBER_MEMO_TOP_DOWN,
  EMBER_MEMO_INVERTED,
  EMBER_MEMO_THREADS,
  EMBER_N_MEMOS,
} EmberMemo;

typedef struct EmberSlice EmberSlice;
struct EmberSlice
{
  EmberProfile *profile;
  EmberQuery *query;
  const EmberSymbols *symbols;
  const EmberMetric *metric;
  EmberOwnCode *own_code;
  EmberCost total;
  EmberSlice *other; /* the other side, if the query has one. It covers the same frames */

  guint32 n_entries;
  EmberStackSegment *segments; /* `parent` is an entry index */
  guint32 *ends;
  EmberCost *self_costs;
  EmberCost *total_costs; /* of each entry's subtree */

  /* A lazy load can add symbols. These counts include all that the slice refers to. */
  guint32 n_frames;
  guint32 n_functions;
  EmberFunctionId *function_of_frame;

  /*< private >*/
  GArray *batches;
  guint capture_index; /* EMBER_NONE for all captures of the side */
  guint32 n_stacks;
  guint32 *entry_of_stack;
  guint8 *stack_uncounted; /* by stack: its calls were of a removed method; may be nullptr */
  guint8 *thread_excluded;
  guint8 *detail_excluded;
  bool has_time_filter;
  EmberIntervalSet *intervals; /* nullptr if the query has none */
  gint64 from;
  gint64 to;
  EmberArena frame_memory;
  struct
  {
    GMutex lock;
    gpointer value;
    GDestroyNotify destroy;
  } memos[EMBER_N_MEMOS];
};

/* Fails if `profile` lacks the metric of `query`, if a lazy load fails, or if `cancellable` is cancelled. */
[[nodiscard]] EmberSlice *ember_slice_new (EmberProfile *profile,
                                           EmberQuery *query,
                                           GCancellable *cancellable,
                                           GError **error);
/* Returns the part of `side` that comes from its capture with `capture_index`, with the same frames and functions. */
[[nodiscard]] EmberSlice *ember_slice_new_for_capture (const EmberSlice *side,
                                                       guint capture_index,
                                                       GCancellable *cancellable,
                                                       GError **error);
EmberSlice *ember_slice_ref (EmberSlice *self);
void ember_slice_unref (EmberSlice *self);

/* Like g_set_object(): sets `*reference` to a new reference to `slice` (nullable), and returns whether it changed. */
bool ember_set_slice (EmberSlice **reference, EmberSlice *slice);

/* Returns the nanoseconds that the query covers, summed over the captures of the side, or 0 if the capture has no times
 * or the query has a set of intervals. */
gint64 ember_slice_get_duration (const EmberSlice *self);

/* Returns the result for `memo`, which the slice owns. The first call runs `compute`; concurrent calls block. */
gpointer ember_slice_memoize (EmberSlice *self,
                              EmberMemo memo,
                              gpointer (*compute) (EmberSlice *slice),
                              GDestroyNotify destroy);

static inline EmberFrameId
ember_slice_get_leaf (const EmberSlice *self, guint32 entry)
{
  return self->segments[entry].frames[self->segments[entry].length - 1];
}

/* Returns the total cost of a method in the segment of `entry`. Call counts exclude the callees. */
static inline EmberCost
ember_slice_get_method_cost (const EmberSlice *self, guint32 entry)
{
  const EmberCost *counts =
      self->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS ? self->self_costs : self->total_costs;

  return (EmberCost) { self->total_costs[entry].weight, counts[entry].count };
}

/* Sets `frames` to the stack, root first, that ends after `length` frames of the segment of `entry`. */
void ember_slice_get_frames (const EmberSlice *self, guint32 entry, guint32 length, GArray *frames);

/* Calls `func` in parallel for ranges [first, end) that partition the entries and contain only complete trees. */
typedef void (*EmberRangeFunc) (
    const EmberSlice *slice, guint32 first, guint32 end, guint worker_index, gpointer user_data);
void ember_slice_visit (const EmberSlice *self, EmberRangeFunc func, gpointer user_data);

/* Iterates over the samples that pass the query, in file order. Set `slice` and zero the other fields. */
typedef struct
{
  const EmberSlice *slice;
  guint batch;
  guint32 index;
  EmberSample sample; /* its cost is clipped to the query's time range */
  guint32 entry;
} EmberSampleIter;

/* Returns whether `sample` passes the thread, detail and time filters, and clips its cost to the time filters. */
static inline bool
ember_slice_filter_sample (const EmberSlice *self, EmberSample *sample)
{
  if (self->thread_excluded != nullptr && self->thread_excluded[sample->thread])
    return false;
  if (self->detail_excluded != nullptr && self->detail_excluded[sample->detail])
    return false;
  if (self->has_time_filter)
    {
      const EmberSample unclipped = *sample;

      sample->cost = ember_interval_set_clip (self->intervals, &unclipped, self->from, self->to);
    }
  return !ember_cost_is_zero (sample->cost);
}

static inline bool
ember_sample_iter_next (EmberSampleIter *self)
{
  const EmberSlice *slice = self->slice;

  for (; self->batch < slice->batches->len; self->batch++, self->index = 0)
    {
      const EmberBatch *batch = &g_array_index (slice->batches, EmberBatch, self->batch);

      while (self->index < batch->length)
        {
          self->sample = ember_batch_get (batch, self->index++);
          if (slice->stack_uncounted != nullptr && slice->stack_uncounted[self->sample.stack])
            self->sample.cost.count = 0;
          if (!ember_slice_filter_sample (slice, &self->sample))
            continue;
          self->entry = slice->entry_of_stack[self->sample.stack];
          if (self->entry != EMBER_NONE)
            return true;
        }
    }
  return false;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSlice, ember_slice_unref)
