/* Decodes the requested stacks of a chunk. */
#pragma once

#include "importers/formats/jfr/chunk.h"

/* Returns the stack with `key`, or nullptr if it is missing or empty. Does not dereference the result. */
static inline const EmberJfrStack *
ember_jfr_find_stack (const EmberJfrChunk *chunk, guint64 key, bool *is_truncated)
{
  const guint32 entry = ember_map_lookup (&chunk->stack_of_key, key);

  *is_truncated = entry != EMBER_NONE && entry % 2;
  return entry != EMBER_NONE ? &g_array_index (chunk->stacks, EmberJfrStack, entry / 2) : nullptr;
}

/* Returns the handle of `stack`, which is valid after ember_jfr_expand_stacks(). */
static inline EmberStackId
ember_jfr_request_stack (EmberJfrChunk *chunk, const EmberJfrStack *stack)
{
  const guint32 index = (guint32) (stack - &g_array_index (chunk->stacks, EmberJfrStack, 0));

  if (G_UNLIKELY (chunk->is_stack_requested == nullptr))
    {
      chunk->is_stack_requested = g_new0 (guint8, chunk->stacks->len);
      chunk->first_stack =
          ember_stacks_reserve (ember_builder_get_profile (chunk->builder)->stacks, chunk->stacks->len);
    }
  chunk->is_stack_requested[index] = true;
  return chunk->first_stack + index;
}

/* Returns a writer from `writers`, a queue of idle ones, or a new one. The caller pushes it back. Each writer keeps
 * partly used blocks of memory, so one for each chunk would make memory grow with the number of chunks. */
EmberWriter *ember_jfr_acquire_writer (GAsyncQueue *writers, EmberBuilder *builder);

void ember_jfr_expand_stacks (EmberJfrChunk *chunk, GAsyncQueue *writers, GCancellable *cancellable);

/* Returns a new array of the EmberFrameId of `stack`, root first. It is empty if `stack` is nullptr. */
GArray *ember_jfr_read_stack (EmberJfrChunk *chunk, const EmberJfrStack *stack);
