#pragma once

#include "model/analysis/folded-tree.h"
#include "model/base/limits.h"
#include "model/base/parallel.h"

static constexpr guint32 EMBER_TREE_MAX_REMAINING = (1 << 24) - 1;
static_assert (EMBER_MAX_DEPTH < EMBER_TREE_MAX_REMAINING);

/* A cursor in the stacks of one entry. */
typedef struct
{
  const EmberFrameId *next;  /* the frame that decides the child */
  guint32 n_remaining : 24;  /* frames of the segment from `next` on */
  guint32 run_mode : 7;      /* in a folded tree, the EmberFoldMode before `next` */
  guint32 hides_nothing : 1; /* in a folded tree: no frame from `next` on is hidden */
  guint32 entry : 31;
  guint32 side : 1;
  EmberCost cost;
} EmberTreeItem;

/* The items of a node that have the same next frame. */
typedef struct
{
  EmberFrameId frame;
  EmberFunctionId function;
  guint32 item_capacity;
  guint32 child;
  EmberCost costs[2]; /* by side */
} EmberTreeGroup;

/* A node's additional members in a tree with two sides. */
typedef struct
{
  EmberCost total;
  EmberCost self;
  guint64 width;
} EmberTreeOtherSide;

typedef struct
{
  EmberNode node;
  EmberTreeOtherSide other;
} EmberTreeChild;

typedef struct
{
  guint32 *group_of_frame; /* the index plus one, or 0 */
  EmberTreeGroup *groups;
  EmberTreeChild *children;
  guint32 *order;
  GArray *group_of_item;
} EmberTreeScratch;

struct EmberTree
{
  const EmberSlice *slice;
  const EmberSlice *sides[2];
  EmberDirection direction;
  bool is_branching;               /* an item can split into one for each child entry */
  const EmberFoldMode *fold_modes; /* nullptr unless the tree is folded */
  guint32 *const *tail_offsets;
  GMutex expand_mutex;
  GMutex append_mutex;
  EmberPagedArray nodes;
  EmberPagedArray others;
  /* A node's items are in items[depth % 2], and its children share the same range in the other array. */
  EmberTreeItem *items[2];
  EmberTreeScratch scratch[EMBER_MAX_WORKERS];
};

static inline EmberNode *
ember_tree_get_node (const EmberTree *self, EmberNodeId node)
{
  return ember_paged_array_index (&self->nodes, EmberNode, node);
}

static inline EmberTreeOtherSide *
ember_tree_get_other_side (const EmberTree *self, EmberNodeId node)
{
  return ember_paged_array_index (&self->others, EmberTreeOtherSide, node);
}

static inline EmberTreeItem
ember_tree_make_item (const EmberTree *self, guint side, guint32 entry, guint32 offset, EmberCost cost)
{
  const EmberStackSegment *segment = &self->sides[side]->segments[entry];
  const guint32 n_remaining = self->direction == EMBER_TOWARD_CALLEES ? segment->length - offset : offset + 1;

  return (EmberTreeItem) { segment->frames + offset,
                           n_remaining & EMBER_TREE_MAX_REMAINING,
                           EMBER_FOLD_MODE_ROOT,
                           false,
                           entry & G_MAXINT32,
                           side & 1,
                           cost };
}
