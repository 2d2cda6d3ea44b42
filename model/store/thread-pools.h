/* Groups threads into pools. Virtual threads are one pool whatever their names, and their carriers are another. */
#pragma once

#include "model/store/symbols.h"

/* These are identifiers, and are not translated. */
#define EMBER_VIRTUAL_THREAD_NAME "[virtual thread]"
#define EMBER_VIRTUAL_POOL_NAME "[virtual threads]"
#define EMBER_CARRIER_POOL_NAME "[carrier threads]"

/* Returns a new array with the interned pool name of each of the first `n_threads` threads. It is nullptr for any
 * other thread whose pool would have no other member in its process. */
const char **ember_symbols_find_pools (EmberSymbols *symbols, guint32 n_threads);

/* Returns a copy of `thread` or, for a virtual thread, one thread that represents all those of its process. */
EmberThread ember_thread_merge_virtual (const EmberThread *thread);
