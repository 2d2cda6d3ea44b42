/* Parallel loops. */
#pragma once

#include <glib.h>

static constexpr int EMBER_MAX_WORKERS = 16;

/* Processes the item with index `item`, and returns false if no further item should be started. Calls with the same
 * `worker_index`, which is below EMBER_MAX_WORKERS, never overlap, so it can index per-worker state. */
typedef bool (*EmberParallelFunc) (gsize item, guint worker_index, gpointer user_data);

/* Calls `func` for each index below `n_items`, on the calling thread and on all idle cores. Items start in order. Loops
 * may be nested: a core that has no outer item left joins an inner loop. */
void ember_parallel_for (gsize n_items, EmberParallelFunc func, gpointer user_data);

/* Returns the maximum number of workers of a loop. */
guint ember_parallel_count_workers (void);

/* Limits loops to `n_threads`; 0 means the number of processors. No loop may be running. */
void ember_parallel_set_thread_limit (guint n_threads);
