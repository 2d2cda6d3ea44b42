/* The stacks of a profile.
 *
 * A stack is a segment of frames, root first, on top of an optional parent stack. A sampled stack is one flat segment,
 * which is stored without a lookup per frame and read sequentially. A node of a call-flow log is a segment of one frame
 * on top of its caller, so a tree takes O(nodes) memory, not O(nodes * depth). A parent always has a lower handle than
 * its children. Equal stacks may be stored more than once, and unreferenced handles may be empty. */
#pragma once

#include "model/base/memory.h"
#include "model/base/paged-array.h"
#include "model/store/symbols.h"

typedef guint32 EmberStackId;

/* Built-in stacks. Each consists of the built-in frame with the same name. */
enum
{
  EMBER_STACK_NO_STACK,
  EMBER_STACK_HIDDEN
};

typedef struct
{
  const EmberFrameId *frames;
  guint32 length;
  guint32 parent; /* or EMBER_NONE */
} EmberStackSegment;

typedef struct
{
  GMutex lock;
  EmberPagedArray segments;
  EmberArena frames;
} EmberStacks;

EmberStacks *ember_stacks_new (void);
EmberStacks *ember_stacks_ref (EmberStacks *self);
void ember_stacks_unref (EmberStacks *self);

/* Reserves `n_stacks` consecutive handles and returns the first. The caller initializes them without locking. */
EmberStackId ember_stacks_reserve (EmberStacks *self, guint32 n_stacks);

/* Takes ownership of the memory of `frames`, which segments point into. */
void ember_stacks_adopt (EmberStacks *self, EmberArena *frames);

/* Moves all stacks out of `source`, which no other thread may use, and translates their frames in place through
 * `frame_map`. Returns the number to add to their handles. */
EmberStackId ember_stacks_move (EmberStacks *self, EmberStacks *source, const EmberFrameId *frame_map);

static inline void
ember_frames_reverse (EmberFrameId *frames, gsize n_frames)
{
  for (gsize i = 0; i < n_frames / 2; i++)
    {
      const EmberFrameId frame = frames[i];

      frames[i] = frames[n_frames - 1 - i];
      frames[n_frames - 1 - i] = frame;
    }
}

static inline EmberStackSegment *
ember_stacks_get (const EmberStacks *self, EmberStackId stack)
{
  return ember_paged_array_index (&self->segments, EmberStackSegment, stack);
}
