#include "model/analysis/tree-private.h"

#include "model/query/frame-match.h"
#include "model/query/scale.h"

const EmberNode *
ember_tree_get (const EmberTree *self, EmberNodeId node)
{
  return ember_tree_get_node (self, node);
}

EmberCostSummary
ember_tree_get_costs (const EmberTree *self, EmberNodeId node)
{
  const EmberTreeOtherSide other =
      self->sides[1] != nullptr ? *ember_tree_get_other_side (self, node) : (EmberTreeOtherSide){};

  return (EmberCostSummary){ ember_tree_get_node (self, node)->self, ember_tree_get_node (self, node)->total,
                             other.self, other.total };
}

guint64
ember_tree_get_width (const EmberTree *self, EmberNodeId node)
{
  return self->sides[1] != nullptr ? ember_tree_get_other_side (self, node)->width
                                   : ember_tree_get_node (self, node)->total.weight;
}

EmberDirection
ember_tree_get_direction (const EmberTree *self)
{
  return self->direction;
}

guint64
ember_tree_get_calls (const EmberTree *self, EmberNodeId node)
{
  return self->direction == EMBER_TOWARD_CALLEES ? ember_tree_get_node (self, node)->self.count
                                                 : ember_tree_get_node (self, node)->total.count;
}

static EmberTree *
tree_new (const EmberSlice *slice, EmberDirection direction)
{
  EmberTree *self = g_atomic_rc_box_new0 (EmberTree);
  gsize n_entries = 0;

  self->slice = self->sides[0] = slice;
  self->sides[1] = slice->other;
  self->direction = direction;
  for (const EmberSlice *side = slice; side != nullptr; side = side->other)
    {
      self->is_branching |= direction == EMBER_TOWARD_CALLEES && side->total_costs != side->self_costs;
      n_entries += side->n_entries;
    }
  if (slice->other != nullptr)
    {
      ember_paged_array_init (&self->others, sizeof (EmberTreeOtherSide));
      ember_paged_array_append (&self->others, 1);
    }
  g_mutex_init (&self->expand_mutex);
  g_mutex_init (&self->append_mutex);
  ember_paged_array_init (&self->nodes, sizeof (EmberNode));
  ember_paged_array_push (&self->nodes,
                          &(EmberNode){ .function = EMBER_NONE, .frame = EMBER_NONE, .parent = EMBER_NONE });
  self->items[0] = ember_new_large (EmberTreeItem, n_entries);
  self->items[1] = ember_new_large (EmberTreeItem, n_entries);
  return self;
}

static void
tree_finalize (gpointer data)
{
  EmberTree *self = data;

  for (EmberTreeScratch *scratch = self->scratch; scratch < self->scratch + EMBER_MAX_WORKERS; scratch++)
    {
      g_free (scratch->group_of_frame);
      g_free (scratch->groups);
      g_free (scratch->children);
      g_free (scratch->order);
      g_clear_pointer (&scratch->group_of_item, g_array_unref);
    }
  g_free (self->items[0]);
  g_free (self->items[1]);
  ember_paged_array_clear (&self->nodes);
  if (self->sides[1] != nullptr)
    ember_paged_array_clear (&self->others);
  g_mutex_clear (&self->expand_mutex);
  g_mutex_clear (&self->append_mutex);
}

EmberTree *
ember_tree_ref (EmberTree *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_tree_unref (EmberTree *self)
{
  g_atomic_rc_box_release_full (self, tree_finalize);
}

static void
add_root_item (EmberTree *self, const EmberSlice *side, guint32 entry, guint32 offset, EmberCost cost)
{
  EmberNode *root = ember_tree_get_node (self, EMBER_ROOT);

  self->items[0][root->n_items++] = ember_tree_make_item (self, side != self->slice, entry, offset, cost);
  ember_cost_add (side == self->slice ? &root->total : &ember_tree_get_other_side (self, EMBER_ROOT)->total, cost);
}

static EmberTree *
finish_root (EmberTree *self)
{
  if (self->sides[1] != nullptr)
    ember_tree_get_other_side (self, EMBER_ROOT)->width =
        ember_slice_get_width (self->slice, ember_tree_get_node (self, EMBER_ROOT)->total.weight,
                               ember_tree_get_other_side (self, EMBER_ROOT)->total.weight);
  return self;
}

static gpointer
top_down_new (EmberSlice *slice)
{
  EmberTree *self = tree_new (slice, EMBER_TOWARD_CALLEES);

  for (const EmberSlice *side = slice; side != nullptr; side = side->other)
    for (guint32 entry = 0; entry < side->n_entries; entry = side->ends[entry])
      add_root_item (self, side, entry, 0, side->total_costs[entry]);
  return finish_root (self);
}

EmberTree *
ember_tree_new_folded (EmberSlice *slice, const EmberFoldMode *modes, guint32 *const tail_offsets[2])
{
  EmberTree *self = top_down_new (slice);

  self->fold_modes = modes;
  self->tail_offsets = tail_offsets;
  return self;
}

static gpointer
inverted_new (EmberSlice *slice)
{
  EmberTree *self = tree_new (slice, EMBER_TOWARD_CALLERS);

  for (const EmberSlice *side = slice; side != nullptr; side = side->other)
    for (guint32 entry = 0; entry < side->n_entries; entry++)
      if (!ember_cost_is_zero (side->self_costs[entry]))
        add_root_item (self, side, entry, side->segments[entry].length - 1, side->self_costs[entry]);
  return finish_root (self);
}

EmberTree *
ember_slice_get_tree (EmberSlice *slice, EmberDirection direction)
{
  if (direction == EMBER_TOWARD_CALLEES)
    return ember_slice_memoize (slice, EMBER_MEMO_TOP_DOWN, top_down_new, (GDestroyNotify) ember_tree_unref);
  return ember_slice_memoize (slice, EMBER_MEMO_INVERTED, inverted_new, (GDestroyNotify) ember_tree_unref);
}

EmberTree *
ember_tree_new_around (EmberSlice *slice, const guint8 *frame_mask, EmberDirection direction)
{
  EmberTree *self = tree_new (slice, direction);

  for (const EmberSlice *side = slice; side != nullptr; side = side->other)
    {
      g_autofree guint32 *match_offsets = ember_find_match_offsets (side, frame_mask);

      for (guint32 entry = 0; entry < side->n_entries; entry++)
        if (match_offsets[entry] < EMBER_MATCH_IN_ANCESTOR)
          add_root_item (self, side, entry, match_offsets[entry],
                         direction == EMBER_TOWARD_CALLERS ? ember_slice_get_method_cost (side, entry)
                                                           : side->total_costs[entry]);
    }
  return finish_root (self);
}

GArray *
ember_tree_get_path (const EmberTree *self, EmberNodeId node)
{
  GArray *path =
      g_array_set_size (g_array_new (false, false, sizeof (EmberFunctionId)), ember_tree_get_node (self, node)->depth);

  for (; node != EMBER_ROOT; node = ember_tree_get_node (self, node)->parent)
    g_array_index (path, EmberFunctionId, ember_tree_get_node (self, node)->depth - 1) =
        ember_tree_get_node (self, node)->function;
  return path;
}

EmberNodeId
ember_tree_find_path (EmberTree *self, const GArray *path)
{
  EmberNodeId id = EMBER_ROOT;

  for (guint i = 0; i < path->len; i++)
    {
      const EmberNode *node = ember_tree_expand (self, id);
      const EmberNodeId end = node->first_child + node->n_children;

      for (id = node->first_child;
           id < end && ember_tree_get_node (self, id)->function != g_array_index (path, EmberFunctionId, i);)
        id++;
      if (id == end)
        return EMBER_NONE;
    }
  return id;
}
