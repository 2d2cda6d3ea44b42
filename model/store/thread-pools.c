#include "model/store/thread-pools.h"

#include "model/base/hash.h"
#include "model/base/memory.h"
#include "model/store/names.h"

const char **
ember_symbols_find_pools (EmberSymbols *symbols, guint32 n_threads)
{
  const char **pools = ember_new_large (const char *, n_threads);
  const char *virtual_pool = ember_symbols_add_string (symbols, ember_str (EMBER_VIRTUAL_POOL_NAME));
  const char *carrier_pool = ember_symbols_add_string (symbols, ember_str (EMBER_CARRIER_POOL_NAME));
  g_auto (EmberMap) first_members = {};

  for (EmberThreadId id = 0; id < n_threads; id++)
    {
      const EmberThread *thread = ember_symbols_get_thread (symbols, id);

      if (thread->kind != EMBER_THREAD_KIND_PLATFORM)
        {
          pools[id] = thread->kind == EMBER_THREAD_KIND_VIRTUAL ? virtual_pool : carrier_pool;
          continue;
        }

      g_autofree char *name = ember_thread_dup_pool_name (thread);
      const EmberThreadId first =
          ember_map_add (&first_members, ember_hash_pair ((guint64) thread->pid, ember_hash (ember_str (name))), id);

      if (first != id)
        pools[first] = pools[id] = ember_symbols_add_string (symbols, ember_str (name));
    }
  return pools;
}

EmberThread
ember_thread_merge_virtual (const EmberThread *thread)
{
  if (thread->kind != EMBER_THREAD_KIND_VIRTUAL)
    return *thread;
  return (EmberThread){ .key =
                            ember_hash_pair ((guint64) thread->pid, ember_hash (ember_str (EMBER_VIRTUAL_POOL_NAME))),
                        .tid = EMBER_NO_ID,
                        .pid = thread->pid,
                        .name = EMBER_VIRTUAL_POOL_NAME,
                        .process_name = thread->process_name };
}
