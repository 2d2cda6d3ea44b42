/* A call tree whose nodes are created on demand.
 *
 * A node owns the stacks that pass through it. Expanding it sorts them by their next frame. Any thread may expand, and
 * may read an existing node while another expands. A tree must not outlive its slice. */
#pragma once

#include "model/analysis/cost-summary.h"

typedef guint32 EmberNodeId;

/* The root stands for all the samples in the tree, and has no function. */
#define EMBER_ROOT ((EmberNodeId) 0)

typedef enum
{
  EMBER_TOWARD_CALLEES,
  EMBER_TOWARD_CALLERS,
} EmberDirection;

typedef struct
{
  EmberCost total;
  EmberCost self; /* toward callees only */
  EmberFunctionId function;
  EmberFrameId frame; /* the heaviest of the node's frames; toward callers, the call site */
  EmberNodeId parent;
  guint32 depth;
  /* Valid once the node is expanded. Children are consecutive, widest first. */
  EmberNodeId first_child;
  guint32 n_children;

  /*< private >*/
  guint32 first_item;
  guint32 n_items;
} EmberNode;

typedef struct EmberTree EmberTree;

/* The whole slice, from its roots or from its leaves. The slice owns the tree. */
EmberTree *ember_slice_get_tree (EmberSlice *slice, EmberDirection direction);

/* Returns a new tree whose root's children are the frames in `frame_mask`. Of recursive calls the outermost counts. */
EmberTree *ember_tree_new_around (EmberSlice *slice, const guint8 *frame_mask, EmberDirection direction);
EmberTree *ember_tree_ref (EmberTree *self);
void ember_tree_unref (EmberTree *self);

EmberDirection ember_tree_get_direction (const EmberTree *self);
const EmberNode *ember_tree_get (const EmberTree *self, EmberNodeId node);

/* Where the slice has two sides, the tree has the nodes of both. */
EmberCostSummary ember_tree_get_costs (const EmberTree *self, EmberNodeId node);
/* See ember_slice_get_width(). */
guint64 ember_tree_get_width (const EmberTree *self, EmberNodeId node);

static inline bool
ember_node_has_children (const EmberNode *self)
{
  return self->n_items > 0;
}

static inline bool
ember_node_is_expanded (const EmberNode *self)
{
  return self->n_items == 0 || __atomic_load_n (&self->n_children, __ATOMIC_ACQUIRE) > 0;
}

/* In a call-flow log, the calls of the node's method; toward callers, the calls that came along this path. */
guint64 ember_tree_get_calls (const EmberTree *self, EmberNodeId node);

const EmberNode *ember_tree_expand (EmberTree *self, EmberNodeId node);

/* Expands `node` and its descendants of at least `min_width`, in parallel. Returns false if it was cancelled. */
bool ember_tree_expand_all (EmberTree *self, EmberNodeId node, guint64 min_width, GCancellable *cancellable);

/* A path is an array of EmberFunctionId, from a child of the root to a node. Returns a new one. */
GArray *ember_tree_get_path (const EmberTree *self, EmberNodeId node);

/* Returns the node at the end of a path, or EMBER_NONE. */
EmberNodeId ember_tree_find_path (EmberTree *self, const GArray *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberTree, ember_tree_unref)
