/* The threads of a report that has separate names for processes and threads. */

#pragma once

#include "model/store/symbols.h"

/* Either id may be EMBER_NO_ID, and either name empty. Without an id, the name is the key. */
typedef struct
{
  gint64 pid;
  gint64 tid;
  EmberStr process;
  EmberStr thread;
  bool idle;
} EmberThreadInfo;

#define EMBER_THREAD_INFO_UNKNOWN \
  ((EmberThreadInfo) { EMBER_NO_ID, EMBER_NO_ID, EMBER_STR_NONE, EMBER_STR_NONE, false })

typedef struct EmberThreadTable EmberThreadTable;

EmberThreadTable *ember_thread_table_new (EmberSymbols *symbols);

void ember_thread_table_free (EmberThreadTable *self);
/* Returns the thread for `info`, which keeps the names of its first call. For one thread at a time. */
EmberThreadId ember_thread_table_add (EmberThreadTable *self, const EmberThreadInfo *info);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberThreadTable, ember_thread_table_free)
