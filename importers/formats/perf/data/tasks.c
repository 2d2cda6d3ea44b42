#include "importers/formats/perf/data/tasks.h"

#include "model/base/map.h"
#include "model/base/numbers.h"

static constexpr guint CHANGES_PER_MEMORY_POLL = 4096;

static const EmberPerfAddressSpace empty_address_space = { .id = 1 };

/* The state of a thread or a process from `time` on. */
typedef struct
{
  guint64 time;
  union
  {
    EmberPerfThreadState thread;
    EmberPerfAddressSpace address_space;
  };
} Version;

typedef struct
{
  EmberMap index_of_id;
  GPtrArray *versions; /* for each id, a non-empty array of Version, by time */
} History;

struct EmberPerfTasks
{
  GCancellable *cancellable;
  GArray *changes;
  History threads;
  History processes;
  EmberPerfRangePool pool;
  guint32 last_address_space_id;
};

EmberPerfTasks *
ember_perf_tasks_new (GCancellable *cancellable)
{
  EmberPerfTasks *self = g_new0 (EmberPerfTasks, 1);

  self->cancellable = cancellable;
  self->changes = g_array_new (false, false, sizeof (EmberPerfChange));
  self->threads.versions = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->processes.versions = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->last_address_space_id = empty_address_space.id;
  return self;
}

static void
clear_history (History *history)
{
  ember_map_clear (&history->index_of_id);
  g_ptr_array_unref (history->versions);
}

void
ember_perf_tasks_free (EmberPerfTasks *self)
{
  g_clear_pointer (&self->changes, g_array_unref);
  clear_history (&self->threads);
  clear_history (&self->processes);
  ember_arena_clear (&self->pool.nodes);
  g_free (self);
}

void
ember_perf_tasks_add_change (EmberPerfTasks *self, const EmberPerfChange *change)
{
  if (ember_memory_poll_append (self->changes, self->cancellable))
    g_array_append_vals (self->changes, change, 1);
}

/* Returns the last version of `id` that began by `time`, or else its first, or nullptr if it has none. */
static Version *
find_version (const History *history, gint32 id, guint64 time)
{
  const guint32 index = ember_map_lookup (&history->index_of_id, (guint32) id);

  if (index == EMBER_NONE)
    return nullptr;

  const GArray *versions = g_ptr_array_index (history->versions, index);
  Version *first = &g_array_index (versions, Version, 0);

  for (guint count = versions->len; count > 1; count -= count / 2)
    if (first[count / 2].time <= time)
      first += count / 2;
  return first;
}

static Version *
append_version (History *history, gint32 id, Version version)
{
  const guint32 index = ember_map_add (&history->index_of_id, (guint32) id, history->versions->len);

  if (index == history->versions->len)
    g_ptr_array_add (history->versions, g_array_new (false, false, sizeof (Version)));

  GArray *versions = g_array_append_val (g_ptr_array_index (history->versions, index), version);

  return &g_array_index (versions, Version, versions->len - 1);
}

EmberPerfThreadState
ember_perf_tasks_get_thread (const EmberPerfTasks *self, gint32 tid, guint64 time)
{
  const Version *version = find_version (&self->threads, tid, time);

  return version != nullptr ? version->thread : (EmberPerfThreadState){};
}

const EmberPerfAddressSpace *
ember_perf_tasks_get_address_space (const EmberPerfTasks *self, gint32 pid, guint64 time)
{
  const Version *version = find_version (&self->processes, pid, time);

  return version != nullptr ? &version->address_space : &empty_address_space;
}

/* Gives the process of `change` a new address space, which is a copy of that of `source`, or empty for nullptr. */
static Version *
start_address_space (EmberPerfTasks *self, const EmberPerfChange *change, Version *source)
{
  Version version = { .time = change->time, .address_space = { .id = ++self->last_address_space_id } };

  if (source != nullptr)
    {
      version.address_space.mappings = ember_perf_range_map_copy (&source->address_space.mappings, &self->pool);
      version.address_space.jit_code = ember_perf_range_map_copy (&source->address_space.jit_code, &self->pool);
    }
  return append_version (&self->processes, change->pid, version);
}

static EmberPerfRangeMap *
get_changed_map (Version *process, const EmberPerfChange *change)
{
  EmberPerfAddressSpace *space = &process->address_space;

  return change->kind == EMBER_PERF_CHANGE_JIT_CODE ? &space->jit_code : &space->mappings;
}

static void
apply_mapping (EmberPerfTasks *self, const EmberPerfChange *change)
{
  Version *process = find_version (&self->processes, change->pid, change->time);

  if (process == nullptr || (process->time < change->time &&
                             ember_perf_range_map_has_conflict (get_changed_map (process, change), change->range)))
    process = start_address_space (self, change, process);
  ember_perf_range_map_insert (get_changed_map (process, change), &self->pool, change->range);
}

/* The mappings outlast an exec until new ones replace them, since the samples in the rest of execve() still have the
 * registers of the previous program. */
static void
apply_name (EmberPerfTasks *self, const EmberPerfChange *change)
{
  Version thread = { .time = change->time, .thread = ember_perf_tasks_get_thread (self, change->tid, change->time) };

  thread.thread.name = change->name;
  append_version (&self->threads, change->tid, thread);
  if (change->kind == EMBER_PERF_CHANGE_EXEC)
    start_address_space (self, change, find_version (&self->processes, change->pid, change->time))
        ->address_space.jit_code.root = nullptr;
}

static void
apply_fork (EmberPerfTasks *self, const EmberPerfChange *change)
{
  const Version *previous = find_version (&self->threads, change->tid, change->time);
  Version thread = { .time = change->time,
                     .thread.name = ember_perf_tasks_get_thread (self, change->parent.tid, change->time).name };

  if (previous != nullptr && (change->kind == EMBER_PERF_CHANGE_EXISTING_TASK || change->time == 0))
    return;
  if (previous != nullptr)
    thread.thread.reuse_count = previous->thread.reuse_count + 1;
  append_version (&self->threads, change->tid, thread);
  if (change->kind == EMBER_PERF_CHANGE_FORK && change->pid == change->tid)
    start_address_space (self, change, find_version (&self->processes, change->parent.pid, change->time));
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberPerfChange *) a)->time, ((const EmberPerfChange *) b)->time);
}

void
ember_perf_tasks_replay (EmberPerfTasks *self)
{
  g_return_if_fail (self->changes != nullptr);

  g_autoptr (GArray) changes = g_steal_pointer (&self->changes);

  g_array_sort (changes, compare_changes);
  for (guint i = 0; i < changes->len; i++)
    {
      const EmberPerfChange *change = &g_array_index (changes, EmberPerfChange, i);

      if (i % CHANGES_PER_MEMORY_POLL == 0 && !ember_memory_poll (0, self->cancellable))
        return;
      if (change->kind == EMBER_PERF_CHANGE_MAPPING || change->kind == EMBER_PERF_CHANGE_JIT_CODE)
        apply_mapping (self, change);
      else if (change->kind == EMBER_PERF_CHANGE_NAME || change->kind == EMBER_PERF_CHANGE_EXEC)
        apply_name (self, change);
      else
        apply_fork (self, change);
    }
}
