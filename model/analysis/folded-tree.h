/* A call tree with folded library runs. It skips the hidden frames as it is expanded, so it copies no stacks. */
#pragma once

#include "model/analysis/tree.h"
#include "model/query/library-fold.h"

/* Returns a new tree toward callees, which borrows all arguments. `tail_offsets` has the result of
 * ember_fold_find_tail_offsets() for each side of `slice`. */
EmberTree *ember_tree_new_folded (EmberSlice *slice, const EmberFoldMode *modes, guint32 *const tail_offsets[2]);
