#include "model/analysis/cost-summary.h"

#include "model/base/parallel.h"

/* Weight and count, added in one instruction. */
typedef guint64 CostVector __attribute__ ((vector_size (16)));

typedef struct
{
  CostVector total;
  /* Entries below this index descend from a frame with the key, so their cost is already counted. */
  guint32 counted_end;
} RunningTotal;

typedef struct
{
  const guint32 *key_of_frame;
  guint32 n_keys;
  RunningTotal *totals[EMBER_MAX_WORKERS];
  EmberCost *self[EMBER_MAX_WORKERS];
} AggregationContext;

static inline void
add_total_once (RunningTotal *key, const CostVector addends[2], guint32 entry, guint32 subtree_end)
{
  key->total += addends[key->counted_end <= entry];
  key->counted_end = MAX (key->counted_end, subtree_end);
}

static void
aggregate_range (const EmberSlice *slice, guint32 first, guint32 end, guint worker_index, gpointer user_data)
{
  AggregationContext *context = user_data;
  const guint32 *key_of_frame = context->key_of_frame;
  RunningTotal *totals;

  if (context->totals[worker_index] == nullptr)
    {
      context->totals[worker_index] = ember_new_large (RunningTotal, context->n_keys);
      context->self[worker_index] = ember_new_large (EmberCost, context->n_keys);
    }
  totals = context->totals[worker_index];

  for (guint32 entry = first; entry < end; entry++)
    {
      const EmberStackSegment segment = slice->segments[entry];
      const guint32 subtree_end = slice->ends[entry];
      /* Recursion would make a branch unpredictable, so the addend is indexed. */
      const CostVector addends[] = { { 0, 0 }, { slice->total_costs[entry].weight, slice->total_costs[entry].count } };

      for (guint32 i = 0; i < segment.length; i++)
        add_total_once (&totals[key_of_frame[segment.frames[i]]], addends, entry, subtree_end);
      ember_cost_add (&context->self[worker_index][key_of_frame[segment.frames[segment.length - 1]]],
                      slice->self_costs[entry]);
    }
}

EmberCostSummary *
ember_aggregate_costs (const EmberSlice *slice, const guint32 *key_of_frame, guint32 n_keys)
{
  EmberCostSummary *costs = ember_new_large (EmberCostSummary, n_keys);

  for (const EmberSlice *side = slice; side != nullptr; side = side->other)
    {
      AggregationContext context = { .key_of_frame = key_of_frame, .n_keys = n_keys };

      ember_slice_visit (side, aggregate_range, &context);
      for (guint worker_index = 0; worker_index < EMBER_MAX_WORKERS; worker_index++)
        {
          for (guint32 key = 0; context.totals[worker_index] != nullptr && key < n_keys; key++)
            {
              ember_cost_add (side == slice ? &costs[key].self : &costs[key].other_self,
                              context.self[worker_index][key]);
              ember_cost_add (side == slice ? &costs[key].total : &costs[key].other_total,
                              (EmberCost){ context.totals[worker_index][key].total[0],
                                           context.totals[worker_index][key].total[1] });
            }
          g_free (context.totals[worker_index]);
          g_free (context.self[worker_index]);
        }
    }
  return costs;
}

int
ember_cost_summary_compare (const EmberCostSummary *a, const EmberCostSummary *b)
{
  if (a->self.weight != b->self.weight)
    return EMBER_COMPARE (b->self.weight, a->self.weight);
  if (a->total.weight != b->total.weight)
    return EMBER_COMPARE (b->total.weight, a->total.weight);
  return EMBER_COMPARE (b->other_self.weight, a->other_self.weight);
}
