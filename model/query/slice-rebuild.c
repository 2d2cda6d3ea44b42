/* Rebuilds the entry forest of a slice after its segments have changed. */
#include "model/query/slice-rebuild.h"

/* Maps an old entry to the rebuilt forest. */
typedef struct
{
  guint32 target; /* the old entry whose segment now ends this entry's stack */
  guint32 parent;
  guint32 subtree_size; /* counts only the entries that remain */
  guint32 new_index;
  guint32 next_child;
  bool is_uncounted;
} EntryMapping;

/* Sets each mapping's `target` and sums `costs` by target. Index n_entries is an extra root for empty stacks. */
static void
move_costs (EmberSlice *self,
            const EmberStackSegment *segments,
            const guint8 *dropped,
            EntryMapping *mappings,
            EmberCost *costs)
{
  const guint32 hidden_root = self->n_entries;

  mappings[hidden_root].parent = EMBER_NONE;
  for (guint32 i = 0; i < self->n_entries; i++)
    {
      const guint32 parent_target =
          segments[i].parent != EMBER_NONE ? mappings[segments[i].parent].target : hidden_root;
      const guint32 target = segments[i].length > 0 ? i : parent_target;
      EmberCost cost = self->self_costs[i];

      mappings[i].target = target;
      mappings[i].parent = parent_target != hidden_root ? parent_target : EMBER_NONE;
      if (dropped != nullptr && dropped[i])
        continue;
      /* A method that inherits another's weight does not inherit its calls. */
      mappings[i].is_uncounted =
          self->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS && target != i &&
          (target == hidden_root || self->function_of_frame[segments[target].frames[segments[target].length - 1]] !=
                                        self->function_of_frame[ember_slice_get_leaf (self, i)]);
      if (mappings[i].is_uncounted)
        cost.count = 0;
      ember_cost_add (&costs[target], cost);
    }
}

static void
remap_stacks (EmberSlice *self, const guint8 *dropped, const EntryMapping *mappings)
{
  for (guint32 stack = 0; stack < self->n_stacks; stack++)
    {
      const guint32 entry = self->entry_of_stack[stack];

      if (entry == EMBER_NONE)
        continue;
      self->entry_of_stack[stack] =
          dropped != nullptr && dropped[entry] ? EMBER_NONE : mappings[mappings[entry].target].new_index;
      if (!mappings[entry].is_uncounted)
        continue;
      if (self->stack_uncounted == nullptr)
        self->stack_uncounted = ember_new_large (guint8, self->n_stacks);
      self->stack_uncounted[stack] = true;
    }
}

void
ember_slice_rebuild (EmberSlice *self, const EmberStackSegment *segments, const guint8 *dropped)
{
  const guint32 n_mappings = self->n_entries + 1;
  g_autofree EntryMapping *mappings = ember_new_large (EntryMapping, n_mappings);
  g_autofree EmberCost *costs = ember_new_large (EmberCost, n_mappings);
  EmberSlice rebuilt = {};
  guint32 next_root = 0;
  bool is_flat = true;

  move_costs (self, segments, dropped, mappings, costs);
  for (guint32 i = n_mappings; i-- > 0;)
    {
      if (mappings[i].subtree_size == 0 && ember_cost_is_zero (costs[i]))
        continue;
      mappings[i].subtree_size++;
      rebuilt.n_entries++;
      if (mappings[i].parent != EMBER_NONE)
        {
          mappings[mappings[i].parent].subtree_size += mappings[i].subtree_size;
          is_flat = false;
        }
    }

  rebuilt.segments = ember_new_large (EmberStackSegment, rebuilt.n_entries);
  rebuilt.ends = ember_new_large (guint32, rebuilt.n_entries);
  rebuilt.self_costs = ember_new_large (EmberCost, rebuilt.n_entries);
  rebuilt.total_costs = is_flat ? rebuilt.self_costs : ember_new_large (EmberCost, rebuilt.n_entries);
  for (guint32 i = 0; i < n_mappings; i++)
    {
      EntryMapping *mapping = &mappings[i];
      guint32 *next = mapping->parent != EMBER_NONE ? &mappings[mapping->parent].next_child : &next_root;
      const guint32 index = mapping->new_index = mapping->subtree_size > 0 ? *next : EMBER_NONE;

      if (index == EMBER_NONE)
        continue;
      *next += mapping->subtree_size;
      mapping->next_child = index + 1;
      rebuilt.segments[index] =
          i < self->n_entries ? segments[i] : *ember_stacks_get (self->profile->stacks, EMBER_STACK_HIDDEN);
      rebuilt.segments[index].parent = mapping->parent != EMBER_NONE ? mappings[mapping->parent].new_index : EMBER_NONE;
      rebuilt.ends[index] = index + mapping->subtree_size;
      rebuilt.self_costs[index] = rebuilt.total_costs[index] = costs[i];
    }
  for (guint32 i = rebuilt.n_entries; i-- > 0;)
    if (rebuilt.segments[i].parent != EMBER_NONE)
      ember_cost_add (&rebuilt.total_costs[rebuilt.segments[i].parent], rebuilt.total_costs[i]);
    else
      ember_cost_add (&rebuilt.total, rebuilt.total_costs[i]);

  remap_stacks (self, dropped, mappings);

  ember_slice_free_entries (self);
  self->n_entries = rebuilt.n_entries;
  self->segments = rebuilt.segments;
  self->ends = rebuilt.ends;
  self->self_costs = rebuilt.self_costs;
  self->total_costs = rebuilt.total_costs;
  self->total = rebuilt.total;
}
