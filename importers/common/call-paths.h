/* Builds the stacks of a call trace. Each call path is one node, whose parent is the path of its caller. */

#pragma once

#include "model/store/writer.h"

/* Returns the node for a call of `frame` from `parent`, which may be EMBER_NONE. `node_cache` holds the nodes that
 * `writer` has added. */
static inline EmberStackId
ember_call_paths_enter (EmberMap *node_cache, EmberWriter *writer, EmberStackId parent, EmberFrameId frame)
{
  const guint64 key = (guint64) parent << 32 | frame;
  const EmberStackId node = ember_map_lookup (node_cache, key);

  return node != EMBER_NONE ? node : ember_map_add (node_cache, key, ember_writer_add_call (writer, parent, frame));
}

/* Returns the node for a whole stack, whose frames are listed leaf first. */
static inline EmberStackId
ember_call_paths_add_reversed (EmberMap *node_cache, EmberWriter *writer, const GArray *frames)
{
  EmberStackId node = EMBER_NONE;

  for (guint i = frames->len; i-- > 0;)
    node = ember_call_paths_enter (node_cache, writer, node, g_array_index (frames, EmberFrameId, i));
  return frames->len > 0 ? node : EMBER_STACK_NO_STACK;
}
