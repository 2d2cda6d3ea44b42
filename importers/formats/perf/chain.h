/* Converts the lines of call chains to stacks. Most lines of a large file are repeated frames, so each is cached by its
 * hash and parsed once. Each worker has its own EmberPerfChain. */
#pragma once

#include "model/store/writer.h"

typedef struct EmberPerfChain EmberPerfChain;

EmberPerfChain *ember_perf_chain_new (EmberSymbols *symbols, bool has_dso_column);
void ember_perf_chain_free (EmberPerfChain *self);

/* Adds `line` if it is a frame or the source location of the previous frame, and returns whether it did. Lines come
 * leaf first, and must stay valid until ember_perf_chain_take(). */
bool ember_perf_chain_add (EmberPerfChain *self, EmberStr line);

/* Like ember_perf_chain_add(), but returns false if `line` is not in the cache. */
bool ember_perf_chain_add_cached (EmberPerfChain *self, EmberStr line);

bool ember_perf_chain_is_empty (const EmberPerfChain *self);
void ember_perf_chain_clear (EmberPerfChain *self);

/* Returns the stack and starts a new chain. `depth` is set to the number of frames that perf recorded, excluding
 * inlined ones. */
EmberStackId ember_perf_chain_take (EmberPerfChain *self, EmberWriter *writer, guint *depth);
