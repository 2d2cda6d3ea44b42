/* Decodes the events of one type in one chunk into the rows of an EmberEventSink. */
#pragma once

#include "importers/formats/jfr/chunk.h"
#include "model/providers/event-source.h"

/* An event's stack key is the chunk's index, followed by this many bits of the key in the chunk's pool. */
static constexpr guint EMBER_JFR_STACK_KEY_BITS = 44;

/* Recorders number their stacks serially, so the low bits of `pool_key` identify one. */
static inline guint64
ember_jfr_make_stack_key (guint chunk_index, guint64 pool_key)
{
  return (guint64) chunk_index << EMBER_JFR_STACK_KEY_BITS |
         (pool_key & (((guint64) 1 << EMBER_JFR_STACK_KEY_BITS) - 1));
}

/* Reads the pools of `chunk`, which must have only its metadata, and then its events. `n_events` is their number. */
void ember_jfr_decode_events (EmberJfrChunk *chunk,
                              const EmberEventType *type,
                              guint64 n_events,
                              EmberEventSink *sink,
                              GCancellable *cancellable);
