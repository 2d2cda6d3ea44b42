/* What each thread of each dump was doing. A dump has no durations, so threads are counted instead. */
#pragma once

#include "model/rules/waits.h"

/* The category of a site is an EmberWaitKind, or this. */
static constexpr guint EMBER_ACTIVITY_RUNNING = EMBER_N_WAIT_KINDS;

typedef struct
{
  gint64 time;
  EmberThreadId thread;
  guint32 entry;
  guint32 site_index; /* EMBER_NONE for a thread that is idle or deadlocked */
  bool is_in_task;    /* its stack has the worker loop of an executor */
} EmberDumpedThread;

typedef struct
{
  EmberSites *sites;
  GArray *threads;  /* EmberDumpedThread, in file order */
  guint64 n_active; /* those with a site */
  guint n_dumps;
} EmberThreadDumps;

/* Returns nullptr if the capture has no thread dumps. */
EmberThreadDumps *ember_thread_dumps_new (EmberRuleContext *context);
void ember_thread_dumps_free (EmberThreadDumps *self);

/* Whether the site at `index` is own code that a framework or other code calls, not a loop at the top of a thread. */
bool ember_thread_dumps_is_request_site (const EmberThreadDumps *self, guint index);

/* Returns a translated phrase, such as "waiting for a lock", for the site at `index`. */
const char *ember_thread_dumps_describe_site (const EmberThreadDumps *self, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberThreadDumps, ember_thread_dumps_free)
