/* The stacks that a flame graph draws: those of a slice, with their library runs folded if that applies. Only the graph
 * is folded, so every call path that goes in or comes out here has all its frames. */
#pragma once

#include "model/display/flame.h"
#include "model/query/library-fold.h"

typedef struct
{
  EmberSlice *slice;

  /*< private >*/
  EmberTree *folded_tree; /* nullptr if nothing is folded */
  EmberFoldMode *modes;
  guint32 *tail_offsets[2]; /* of the sides of `slice` */
} EmberFlameStacks;

/* The stack that ends after `length` frames of the segment of `entry`. */
typedef struct
{
  const EmberSlice *side; /* nullptr for no stack */
  guint32 entry;
  guint32 length;
} EmberStackPrefix;

typedef struct
{
  bool is_own;
  /* The remaining members are set only if the stacks are folded. */
  bool hides_match;
  bool hides_selection;
  guint32 n_hidden; /* the frames that the longest run of the box has after its first */
  EmberStackPrefix longest_run;
  EmberStackPrefix heaviest_stack;
} EmberFlameDetails;

/* What to look for in the stacks. */
typedef struct
{
  const guint8 *match_mask; /* by frame of the slice, or nullptr */
  EmberFunctionId selected_function;
  bool follows_tails; /* find `heaviest_stack` for the boxes of unfolded tails too, which can take most of the time */
} EmberFlameHighlights;

/* See ember_fold_modes_new() for `expanded_names`. Blocks. */
EmberFlameStacks *ember_flame_stacks_new (EmberSlice *slice, bool folds_libraries, const char *expanded_names);
EmberFlameStacks *ember_flame_stacks_ref (EmberFlameStacks *self);
void ember_flame_stacks_unref (EmberFlameStacks *self);

static inline bool
ember_flame_stacks_are_folded (const EmberFlameStacks *self)
{
  return self->folded_tree != nullptr;
}

/* Only the tree toward callees is folded. `self` owns the result. */
EmberTree *ember_flame_stacks_get_tree (const EmberFlameStacks *self, EmberDirection direction);

/* Returns the node of the tree toward callees that shows or hides the end of `path`, or EMBER_NONE. */
EmberNodeId ember_flame_stacks_find_path (EmberFlameStacks *self, const GArray *path);

/* Returns a new array of EmberFlameDetails, with one for each box of `rows`, row by row. `rows` is a layout of `tree`,
 * which is a tree of `self`. Blocks. */
GArray *ember_flame_stacks_list_details (const EmberFlameStacks *self,
                                         const EmberTree *tree,
                                         const GPtrArray *rows,
                                         EmberFlameHighlights highlights);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberFlameStacks, ember_flame_stacks_unref)
