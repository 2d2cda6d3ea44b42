/* Expanding a node sorts its items by their next frame, and makes a child for each function. */
#include "model/analysis/tree-private.h"

#include "model/query/scale.h"

static constexpr guint32 PREFETCH_DISTANCE = 16;
/* The stacks of a node with at most this many items stay in the CPU cache, so one thread expands its whole subtree. */
static constexpr guint32 MAX_SERIAL_ITEMS = 8192;
static constexpr guint NODES_PER_POLL = 256;

static EmberTreeScratch *
get_scratch (EmberTree *self, guint worker_index)
{
  EmberTreeScratch *scratch = &self->scratch[worker_index];
  const guint32 n_frames = self->slice->n_frames;

  if (scratch->groups == nullptr)
    *scratch = (EmberTreeScratch){ g_new0 (guint32, n_frames), g_new0 (EmberTreeGroup, n_frames),
                                   g_new (EmberTreeChild, n_frames), g_new (guint32, n_frames),
                                   g_array_new (false, false, sizeof (guint32)) };
  return scratch;
}

static guint32
group_items (const EmberTree *self, const EmberTreeItem *items, guint32 n_items, EmberTreeScratch *scratch)
{
  guint32 *group_of_item = (guint32 *) (gpointer) g_array_set_size (scratch->group_of_item, n_items)->data;
  guint32 n_groups = 0;

  for (guint32 i = 0; i < n_items; i++)
    {
      const EmberFrameId frame = *items[i].next;
      EmberTreeGroup *group;

      __builtin_prefetch (items[MIN (i + PREFETCH_DISTANCE, n_items - 1)].next);
      if (G_UNLIKELY (scratch->group_of_frame[frame] == 0))
        {
          scratch->groups[n_groups] =
              (EmberTreeGroup){ .frame = frame, .function = self->slice->function_of_frame[frame] };
          scratch->group_of_frame[frame] = ++n_groups;
        }
      group_of_item[i] = scratch->group_of_frame[frame] - 1;
      group = &scratch->groups[group_of_item[i]];
      group->item_capacity +=
          self->is_branching ? self->sides[items[i].side]->ends[items[i].entry] - items[i].entry : 1;
      ember_cost_add (&group->costs[items[i].side], items[i].cost);
    }
  for (guint32 i = 0; i < n_groups; i++)
    scratch->group_of_frame[scratch->groups[i].frame] = 0;
  return n_groups;
}

static int
compare_groups (const void *a, const void *b, void *groups)
{
  return EMBER_COMPARE (((EmberTreeGroup *) groups)[*(const guint32 *) a].function,
                        ((EmberTreeGroup *) groups)[*(const guint32 *) b].function);
}

/* Merges the groups of each function into one child, and partitions the parent's range of items among the children. */
static guint32
merge_groups (const EmberTree *self, EmberNodeId id, guint32 n_groups, EmberTreeScratch *scratch)
{
  const EmberNode *parent = ember_tree_get_node (self, id);
  guint32 next_item = parent->first_item;
  guint32 n_children = 0;
  guint64 max_weight = 0;

  for (guint32 i = 0; i < n_groups; i++)
    scratch->order[i] = i;
  if (n_groups > 1)
    qsort_r (scratch->order, n_groups, sizeof (guint32), compare_groups, scratch->groups);

  for (guint32 i = 0; i < n_groups; i++)
    {
      EmberTreeGroup *group = &scratch->groups[scratch->order[i]];
      const guint64 weight = group->costs[0].weight;
      EmberTreeChild *child;

      if (n_children == 0 || scratch->children[n_children - 1].node.function != group->function)
        {
          scratch->children[n_children++] = (EmberTreeChild){ .node = { .function = group->function,
                                                                        .frame = group->frame,
                                                                        .parent = id,
                                                                        .depth = parent->depth + 1,
                                                                        .first_item = next_item } };
          max_weight = weight;
        }
      group->child = n_children - 1;
      child = &scratch->children[group->child];
      if (weight > max_weight ||
          (weight == max_weight &&
           ember_symbols_compare_frames (self->slice->symbols, group->frame, child->node.frame) < 0))
        {
          max_weight = weight;
          child->node.frame = group->frame;
        }
      ember_cost_add (&child->node.total, group->costs[0]);
      ember_cost_add (&child->other.total, group->costs[1]);
      child->other.width = ember_slice_get_width (self->slice, child->node.total.weight, child->other.total.weight);
      next_item += group->item_capacity;
    }
  return n_children;
}

/* Continues an item that is at the end of its segment in the parent entry or the child entries. */
static void
advance_to_next_segment (const EmberTree *self, const EmberTreeItem *item, EmberTreeChild *child, EmberTreeItem *target)
{
  const EmberSlice *slice = self->sides[item->side];
  const guint32 entry = item->entry;
  const guint32 parent_entry = self->direction == EMBER_TOWARD_CALLERS ? slice->segments[entry].parent : EMBER_NONE;

  if (parent_entry != EMBER_NONE)
    target[child->node.n_items++] =
        ember_tree_make_item (self, item->side, parent_entry, slice->segments[parent_entry].length - 1, item->cost);
  if (self->direction == EMBER_TOWARD_CALLERS)
    return;

  ember_cost_add (item->side ? &child->other.self : &child->node.self,
                  self->is_branching ? slice->self_costs[entry] : item->cost);
  for (guint32 child_entry = entry + 1; self->is_branching && child_entry < slice->ends[entry];
       child_entry = slice->ends[child_entry])
    target[child->node.n_items++] =
        ember_tree_make_item (self, item->side, child_entry, 0, slice->total_costs[child_entry]);
}

/* Continues `item` at the first frame from `offset` on in `entry` that is not hidden. Returns false if there is none.
 */
static bool
add_unhidden_item (const EmberTree *self,
                   const EmberTreeItem *item,
                   guint32 entry,
                   guint32 offset,
                   EmberTreeChild *child,
                   EmberTreeItem *target)
{
  const EmberSlice *slice = self->sides[item->side];
  const EmberStackSegment *segment = &slice->segments[entry];

  for (; offset < segment->length; offset++)
    {
      const bool is_in_tail = offset >= self->tail_offsets[item->side][entry];

      if (!ember_fold_advance (&(EmberFoldMode){ item->run_mode }, self->fold_modes[segment->frames[offset]],
                               is_in_tail))
        continue;

      EmberTreeItem *added = &target[child->node.n_items++];

      *added = ember_tree_make_item (self, item->side, entry, offset, slice->total_costs[entry]);
      added->run_mode = item->run_mode;
      added->hides_nothing = is_in_tail && item->run_mode >= EMBER_FOLD_MODE_UNLESS_TAIL;
      return true;
    }
  return false;
}

/* Moves `item` past its next frame and the hidden frames after it, which may be in descendant entries. The self cost of
 * those goes to `child`. */
static void
advance_past_hidden_frames (const EmberTree *self, EmberTreeItem item, EmberTreeChild *child, EmberTreeItem *target)
{
  EmberFoldMode run_mode = item.run_mode;

  ember_fold_advance (&run_mode, self->fold_modes[*item.next], false);
  item.run_mode = run_mode;
  /* The usual case reads none of the arrays by entry, each of which is a cache miss. */
  if (item.n_remaining > 1 && ember_fold_advance (&run_mode, self->fold_modes[item.next[1]], false))
    {
      item.next++;
      item.n_remaining--;
      target[child->node.n_items++] = item;
      return;
    }

  const EmberSlice *slice = self->sides[item.side];
  const bool counts_calls = slice->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS;

  for (guint32 entry = item.entry; entry < slice->ends[item.entry];)
    {
      const guint32 offset = entry == item.entry ? slice->segments[entry].length - item.n_remaining + 1 : 0;
      EmberCost cost = slice->self_costs[entry];

      if (add_unhidden_item (self, &item, entry, offset, child, target))
        {
          entry = slice->ends[entry];
          continue;
        }
      if (counts_calls && offset < slice->segments[entry].length)
        cost.count = 0;
      ember_cost_add (item.side ? &child->other.self : &child->node.self, cost);
      entry++;
    }
}

static int
compare_children (const void *a, const void *b, void *symbols)
{
  const EmberTreeChild *first = a, *second = b;

  if (first->other.width != second->other.width)
    return EMBER_COMPARE (second->other.width, first->other.width);
  return ember_symbols_compare_functions (symbols, first->node.function, second->node.function);
}

static void
expand_node (EmberTree *self, EmberNodeId id, EmberTreeScratch *scratch)
{
  EmberNode *node = ember_tree_get_node (self, id);
  const EmberTreeItem *items = self->items[node->depth % 2] + node->first_item;
  EmberTreeItem *targets = self->items[(node->depth + 1) % 2];
  const gssize stride = self->direction == EMBER_TOWARD_CALLEES ? 1 : -1;
  guint32 n_children;
  EmberNodeId first_child;

  if (ember_node_is_expanded (node))
    return;

  n_children = merge_groups (self, id, group_items (self, items, node->n_items, scratch), scratch);
  for (guint32 i = 0; i < node->n_items; i++)
    {
      EmberTreeChild *child =
          &scratch->children[scratch->groups[g_array_index (scratch->group_of_item, guint32, i)].child];
      EmberTreeItem *target = &targets[child->node.first_item + child->node.n_items];

      if (self->fold_modes != nullptr && !items[i].hides_nothing)
        {
          __builtin_prefetch (items[MIN (i + PREFETCH_DISTANCE, node->n_items - 1)].next + 1);
          advance_past_hidden_frames (self, items[i], child, targets + child->node.first_item);
          continue;
        }
      if (G_UNLIKELY (items[i].n_remaining == 1))
        {
          advance_to_next_segment (self, &items[i], child, targets + child->node.first_item);
          continue;
        }
      *target = items[i];
      target->next += stride;
      target->n_remaining--;
      child->node.n_items++;
    }
  if (n_children > 1)
    qsort_r (scratch->children, n_children, sizeof (EmberTreeChild), compare_children, (gpointer) self->slice->symbols);

  g_mutex_lock (&self->append_mutex);
  first_child = ember_paged_array_append (&self->nodes, n_children);
  if (self->sides[1] != nullptr)
    ember_paged_array_append (&self->others, n_children);
  g_mutex_unlock (&self->append_mutex);
  for (guint32 i = 0; i < n_children; i++)
    *ember_tree_get_node (self, first_child + i) = scratch->children[i].node;
  for (guint32 i = 0; self->sides[1] != nullptr && i < n_children; i++)
    *ember_tree_get_other_side (self, first_child + i) = scratch->children[i].other;
  node->first_child = first_child;
  __atomic_store_n (&node->n_children, n_children, __ATOMIC_RELEASE);
}

const EmberNode *
ember_tree_expand (EmberTree *self, EmberNodeId node)
{
  const EmberNode *expanded = ember_tree_get_node (self, node);

  if (!ember_node_is_expanded (expanded))
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->expand_mutex);

      expand_node (self, node, get_scratch (self, 0));
    }
  return expanded;
}

typedef struct
{
  EmberTree *tree;
  guint64 min_width;
  GCancellable *cancellable;
  GArray *nodes;
} ExpandContext;

static void
push_wide_children (const ExpandContext *context, EmberNodeId id, GArray *nodes)
{
  const EmberNode *node = ember_tree_get_node (context->tree, id);

  for (EmberNodeId child = node->first_child; child < node->first_child + node->n_children &&
                                              ember_tree_get_width (context->tree, child) >= context->min_width;
       child++)
    if (ember_node_has_children (ember_tree_get_node (context->tree, child)))
      g_array_append_val (nodes, child);
}

static bool
is_expanded_serially (const EmberTree *self, EmberNodeId node)
{
  return !self->is_branching && ember_tree_get_node (self, node)->n_items <= MAX_SERIAL_ITEMS;
}

static bool
expand_subtree (gsize item, guint worker_index, gpointer user_data)
{
  const ExpandContext *context = user_data;
  const EmberNodeId subtree_root = g_array_index (context->nodes, EmberNodeId, item);
  g_autoptr (GArray) pending = nullptr;
  EmberTreeScratch *scratch = get_scratch (context->tree, worker_index);

  expand_node (context->tree, subtree_root, scratch);
  if (is_expanded_serially (context->tree, subtree_root))
    {
      pending = g_array_new (false, false, sizeof (EmberNodeId));
      push_wide_children (context, subtree_root, pending);
      for (guint n_expanded = 1;
           pending->len > 0 && (n_expanded % NODES_PER_POLL != 0 || ember_memory_poll (0, context->cancellable));
           n_expanded++)
        {
          const EmberNodeId id = g_array_index (pending, EmberNodeId, --pending->len);

          expand_node (context->tree, id, scratch);
          push_wide_children (context, id, pending);
        }
    }
  return ember_memory_poll (0, context->cancellable);
}

bool
ember_tree_expand_all (EmberTree *self, EmberNodeId node, guint64 min_width, GCancellable *cancellable)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->expand_mutex);
  g_autoptr (GArray) nodes = g_array_append_vals (g_array_new (false, false, sizeof (EmberNodeId)), &node, 1);

  while (nodes->len > 0 && !g_cancellable_is_cancelled (cancellable))
    {
      g_autoptr (GArray) current = g_steal_pointer (&nodes);
      ExpandContext context = { self, min_width, cancellable, current };

      ember_parallel_for (current->len, expand_subtree, &context);
      nodes = g_array_new (false, false, sizeof (EmberNodeId));
      for (guint i = 0; i < current->len; i++)
        if (!is_expanded_serially (self, g_array_index (current, EmberNodeId, i)))
          push_wide_children (&context, g_array_index (current, EmberNodeId, i), nodes);
    }
  return !g_cancellable_is_cancelled (cancellable);
}
