/* The history of a recording's threads and address spaces.
 *
 * Records are in time order only per CPU. The changes are therefore collected and then replayed in order, after which
 * any thread can look up the state at any time. */
#pragma once

#include "importers/formats/perf/data/range-map.h"

typedef enum : guint8
{
  EMBER_PERF_CHANGE_NAME,
  EMBER_PERF_CHANGE_EXEC,
  EMBER_PERF_CHANGE_FORK,
  EMBER_PERF_CHANGE_EXISTING_TASK, /* the FORK that perf writes for a task that is older than the recording */
  EMBER_PERF_CHANGE_MAPPING,
  EMBER_PERF_CHANGE_JIT_CODE,
} EmberPerfChangeKind;

typedef struct
{
  EmberPerfChangeKind kind;
  gint32 pid;
  gint32 tid;
  guint64 time;
  union
  {
    const char *name; /* NAME, EXEC; borrowed */
    struct
    {
      gint32 pid;
      gint32 tid;
    } parent;                    /* FORK, EXISTING_TASK */
    EmberPerfAddressRange range; /* MAPPING, JIT_CODE */
  };
} EmberPerfChange;

/* A process has a new address space whenever an address changes its meaning. Each has all mappings of its time span. */
typedef struct
{
  guint32 id;                 /* unique in the recording, and not 0 */
  EmberPerfRangeMap mappings; /* the values are EmberPerfModule */
  EmberPerfRangeMap jit_code; /* the values are EmberPerfJitCode */
} EmberPerfAddressSpace;

typedef struct
{
  const char *name;    /* nullptr if it is unknown */
  guint32 reuse_count; /* the number of earlier threads with the same tid */
} EmberPerfThreadState;

typedef struct EmberPerfTasks EmberPerfTasks;

EmberPerfTasks *ember_perf_tasks_new (GCancellable *cancellable);
void ember_perf_tasks_free (EmberPerfTasks *self);

void ember_perf_tasks_add_change (EmberPerfTasks *self, const EmberPerfChange *change);
/* To be called once, between the last change and the first look-up. */
void ember_perf_tasks_replay (EmberPerfTasks *self);

EmberPerfThreadState ember_perf_tasks_get_thread (const EmberPerfTasks *self, gint32 tid, guint64 time);
/* Returns an empty address space for an unknown process. */
const EmberPerfAddressSpace *ember_perf_tasks_get_address_space (const EmberPerfTasks *self, gint32 pid, guint64 time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfTasks, ember_perf_tasks_free)
