/* Folds each run of consecutive library frames into its first frame. A run is the tail of its stack if no own frame
 * follows it. A stack with no own frame is not folded, since only its root would be left. */
#pragma once

#include "model/query/slice.h"

/* How a frame is folded. A run has the mode of its first frame. */
typedef enum : guint8
{
  EMBER_FOLD_MODE_ROOT, /* the mode before the first frame of a stack */
  EMBER_FOLD_MODE_OWN,
  EMBER_FOLD_MODE_ALWAYS,
  EMBER_FOLD_MODE_UNLESS_TAIL,
  EMBER_FOLD_MODE_NEVER,
} EmberFoldMode;

/* Returns a new array with the mode of each frame. The runs that start with a method in `expanded_names`, which has a
 * name on each line and may be nullptr, are never folded. Blocks, to classify the frames. */
EmberFoldMode *ember_fold_modes_new (const EmberSlice *slice, const char *expanded_names);

/* Returns a new array with, for each entry, the offset in its segment from which neither the segment nor the entry's
 * descendants have an own frame. */
guint32 *ember_fold_find_tail_offsets (const EmberSlice *slice, const EmberFoldMode *modes);

/* Advances `run_mode` over a frame with `mode`, and returns whether the frame is kept. */
static inline bool
ember_fold_advance (EmberFoldMode *run_mode, EmberFoldMode mode, bool is_in_tail)
{
  if (mode == EMBER_FOLD_MODE_OWN || *run_mode == EMBER_FOLD_MODE_OWN)
    *run_mode = mode;
  else if (*run_mode == EMBER_FOLD_MODE_ROOT)
    *run_mode = MAX (mode, EMBER_FOLD_MODE_UNLESS_TAIL);
  else
    return *run_mode == EMBER_FOLD_MODE_NEVER || (*run_mode == EMBER_FOLD_MODE_UNLESS_TAIL && is_in_tail);
  return true;
}
