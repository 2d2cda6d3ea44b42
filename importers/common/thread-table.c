#include "importers/common/thread-table.h"

#include "model/base/hash.h"

struct EmberThreadTable
{
  EmberSymbols *symbols;
  EmberMap threads;
};

EmberThreadTable *
ember_thread_table_new (EmberSymbols *symbols)
{
  EmberThreadTable *self = g_new0 (EmberThreadTable, 1);

  self->symbols = symbols;

  return self;
}

void
ember_thread_table_free (EmberThreadTable *self)
{
  ember_map_clear (&self->threads);
  g_free (self);
}

static guint64
make_key (gint64 id, EmberStr name)
{
  return id != EMBER_NO_ID ? (guint64) id : ember_hash (name);
}

EmberThreadId
ember_thread_table_add (EmberThreadTable *self, const EmberThreadInfo *info)
{
  const guint64 key = ember_hash_pair (make_key (info->pid, info->process), make_key (info->tid, info->thread));
  EmberThreadId thread = ember_map_lookup (&self->threads, key);

  if (thread != EMBER_NONE)
    return thread;

  thread = ember_symbols_add_thread (self->symbols, key, info->tid, info->idle);
  ember_symbols_set_thread_name (self->symbols, thread, info->thread, 0);
  ember_symbols_set_thread_pid (self->symbols, thread, info->pid);
  ember_symbols_set_process_name (self->symbols, thread, info->pid != EMBER_NO_ID ? info->process : EMBER_STR_NONE);
  /* Processes are identified by their ids, so the name of a process without one goes to the thread. */
  if (info->pid == EMBER_NO_ID)
    ember_symbols_set_thread_name (self->symbols, thread, info->process, 0);
  return ember_map_add (&self->threads, key, thread);
}
