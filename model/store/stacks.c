#include "model/store/stacks.h"

#include "model/base/parallel.h"

static constexpr guint32 STACKS_PER_RANGE = 4096;

static const EmberFrameId builtin_frames[] = { [EMBER_STACK_NO_STACK] = EMBER_FRAME_NO_STACK,
                                               [EMBER_STACK_HIDDEN] = EMBER_FRAME_HIDDEN };

static void
init_segments (EmberStacks *self)
{
  ember_paged_array_init (&self->segments, sizeof (EmberStackSegment));
  for (gsize i = 0; i < G_N_ELEMENTS (builtin_frames); i++)
    ember_paged_array_push (&self->segments, &(EmberStackSegment){ &builtin_frames[i], 1, EMBER_NONE });
}

EmberStacks *
ember_stacks_new (void)
{
  EmberStacks *self = g_atomic_rc_box_new0 (EmberStacks);

  g_mutex_init (&self->lock);
  init_segments (self);
  return self;
}

static void
stacks_finalize (gpointer data)
{
  EmberStacks *self = data;

  ember_arena_clear (&self->frames);
  ember_paged_array_clear (&self->segments);
  g_mutex_clear (&self->lock);
}

EmberStacks *
ember_stacks_ref (EmberStacks *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_stacks_unref (EmberStacks *self)
{
  g_atomic_rc_box_release_full (self, stacks_finalize);
}

EmberStackId
ember_stacks_reserve (EmberStacks *self, guint32 n_stacks)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return ember_paged_array_append (&self->segments, n_stacks);
}

void
ember_stacks_adopt (EmberStacks *self, EmberArena *frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  ember_arena_adopt (&self->frames, frames);
}

typedef struct
{
  EmberStacks *target;
  const EmberStacks *source;
  const EmberFrameId *frame_map;
  EmberStackId first_stack;
} MoveContext;

static bool
move_range (gsize range_index, guint worker_index, gpointer user_data)
{
  const MoveContext context = *(MoveContext *) user_data;
  const EmberStackId first = (guint32) range_index * STACKS_PER_RANGE;
  const EmberStackId end = MIN (first + STACKS_PER_RANGE, context.source->segments.length);

  for (EmberStackId stack = first; stack < end; stack++)
    {
      EmberStackSegment segment = *ember_stacks_get (context.source, stack);
      EmberFrameId *frames = (EmberFrameId *) segment.frames;

      for (guint32 i = 0; stack >= G_N_ELEMENTS (builtin_frames) && i < segment.length; i++)
        frames[i] = context.frame_map[frames[i]];
      if (segment.parent != EMBER_NONE)
        segment.parent += context.first_stack;
      *ember_stacks_get (context.target, context.first_stack + stack) = segment;
    }
  return true;
}

EmberStackId
ember_stacks_move (EmberStacks *self, EmberStacks *source, const EmberFrameId *frame_map)
{
  g_return_val_if_fail (self != source, EMBER_NONE);

  MoveContext context = { self, source, frame_map, ember_stacks_reserve (self, source->segments.length) };

  ember_parallel_for ((source->segments.length + STACKS_PER_RANGE - 1) / STACKS_PER_RANGE, move_range, &context);
  ember_stacks_adopt (self, &source->frames);
  ember_paged_array_clear (&source->segments);
  init_segments (source);
  return context.first_stack;
}
