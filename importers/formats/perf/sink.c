#include "importers/formats/perf/sink.h"

#include "importers/formats/perf/derived.h"
#include "importers/formats/perf/quality.h"
#include "model/base/hash.h"
#include "model/base/memory-limit.h"
#include "model/base/parallel.h"

/* The count has the bits of a thread key between that of the idle tasks and that of the names. */
static constexpr guint32 MAX_REUSE_COUNT = (1 << 22) - 1;

/* One combination of thread, name and CPU. A thread is identified by its tid, and its name can change. */
typedef struct
{
  EmberThreadId thread;
  gint32 cpu;
  EmberDetailId cpu_detail;
  const char *name;
  guint64 last_order; /* of its records */
} ThreadEntry;

/* Aligned so that workers write to separate cache lines. */
typedef struct
{
  alignas (64) GArray *events; /* of EmberPerfEvent */
  GArray *threads;             /* of ThreadEntry */
  GArray *deferred_records;    /* of EmberPerfDeferredRecord */
  GArray *log_parts;           /* of EmberPerfLogPart, one for each of `events` */
  EmberArena log_memory;
  EmberPerfQuality quality;
} WorkerState;

struct EmberPerfSink
{
  EmberBuilder *builder;
  EmberProfile *profile;
  GCancellable *cancellable;
  WorkerState workers[EMBER_MAX_WORKERS];
};

EmberPerfSink *
ember_perf_sink_new (EmberBuilder *builder, GCancellable *cancellable)
{
  EmberPerfSink *self = g_aligned_alloc0 (1, sizeof (EmberPerfSink), alignof (EmberPerfSink));

  self->builder = builder;
  self->profile = ember_builder_get_profile (builder);
  self->cancellable = cancellable;
  for (WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    {
      worker->events = g_array_new (false, false, sizeof (EmberPerfEvent));
      worker->threads = g_array_new (false, false, sizeof (ThreadEntry));
      worker->deferred_records = g_array_new (false, false, sizeof (EmberPerfDeferredRecord));
      worker->log_parts = ember_perf_log_parts_new ();
      ember_perf_quality_init (&worker->quality);
    }
  return self;
}

void
ember_perf_sink_free (EmberPerfSink *self)
{
  for (WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    {
      g_array_unref (worker->events);
      g_array_unref (worker->threads);
      g_clear_pointer (&worker->deferred_records, g_array_unref);
      g_array_unref (worker->log_parts);
      ember_arena_clear (&worker->log_memory);
      ember_perf_quality_clear (&worker->quality);
    }
  g_aligned_free (self);
}

guint32
ember_perf_sink_add_event (EmberPerfSink *self, guint worker_index, const EmberPerfEventSpec *spec)
{
  g_return_val_if_fail (worker_index < EMBER_MAX_WORKERS, EMBER_NONE);

  const EmberPerfEvent event = ember_perf_add_event (self->builder, spec);
  EmberPerfLogPart log_part = { .name = event.metric->spec.id, .kind = event.kind };

  if (spec->tracepoint != nullptr)
    log_part.tracepoint = ember_perf_tracepoint_ref (spec->tracepoint);
  g_array_append_val (self->workers[worker_index].log_parts, log_part);
  return g_array_append_val (self->workers[worker_index].events, event)->len - 1;
}

static guint64
get_thread_key (const EmberPerfTaskFields *task)
{
  if (!task->has_tid)
    return ember_hash (task->comm) | (guint64) 1 << 63;
  /* Tid 0 is the idle task of every CPU. */
  if (task->tid == 0)
    return (guint64) 1 << 40 | (guint32) task->cpu;
  return (guint64) (task->reuse_count & MAX_REUSE_COUNT) << 41 | (guint32) task->tid;
}

guint32
ember_perf_sink_add_task (EmberPerfSink *self, guint worker_index, const EmberPerfTaskFields *task)
{
  g_return_val_if_fail (worker_index < EMBER_MAX_WORKERS, EMBER_NONE);

  EmberSymbols *symbols = self->profile->symbols;
  const bool is_idle = task->has_tid && task->tid == 0;
  ThreadEntry entry = { .thread = ember_symbols_add_thread (symbols, get_thread_key (task), task->tid, is_idle),
                        .cpu = (gint32) task->cpu,
                        .name = ember_symbols_add_string (symbols, task->comm) };

  ember_symbols_set_thread_pid (symbols, entry.thread, is_idle ? 0 : task->pid);
  if (task->cpu != EMBER_NO_ID)
    entry.cpu_detail = ember_symbols_add_cpu (symbols, (guint64) task->cpu);
  return g_array_append_val (self->workers[worker_index].threads, entry)->len - 1;
}

const EmberPerfEvent *
ember_perf_sink_get_event (const EmberPerfSink *self, guint worker_index, guint32 event_index)
{
  return &g_array_index (self->workers[worker_index].events, EmberPerfEvent, event_index);
}

static void
defer_record (const EmberPerfSink *self,
              WorkerState *worker,
              const EmberPerfRecord *record,
              EmberPerfLogEntry *log_entry)
{
  ThreadEntry *entry = &g_array_index (worker->threads, ThreadEntry, record->task_index);
  const EmberPerfDeferredRecord deferred = {
    .order = record->order,
    .position = record->position,
    .time = record->time,
    .log_entry = log_entry,
    .payload = record->payload,
    .stack = record->stack,
    .thread = entry->thread,
    .kind = record->kind,
  };

  entry->last_order = MAX (entry->last_order, record->order);
  if (ember_memory_poll_append (worker->deferred_records, self->cancellable))
    g_array_append_val (worker->deferred_records, deferred);
}

static EmberPerfLogEntry *
log_tracepoint (WorkerState *worker, const EmberPerfRecord *record, const ThreadEntry *thread)
{
  EmberPerfLogPart *part = &g_array_index (worker->log_parts, EmberPerfLogPart, record->event_index);
  const gsize length = MIN (record->fields.length, G_MAXUINT16);
  EmberPerfLogEntry *entry =
      ember_arena_alloc (&worker->log_memory, sizeof (EmberPerfLogEntry) + length, alignof (EmberPerfLogEntry));

  *entry = (EmberPerfLogEntry){ .next = part->entries,
                                .position = record->position,
                                .time = record->time,
                                .duration = -1,
                                .stack = record->stack,
                                .thread = thread->thread,
                                .cpu = thread->cpu,
                                .length = (guint32) length };
  if (length > 0)
    memcpy (entry->fields, record->fields.data, length);
  part->entries = entry;
  return entry;
}

/* Returns the sample's entry in the event log, or nullptr if it is not a tracepoint. */
static EmberPerfLogEntry *
add_sample (EmberPerfSink *self, WorkerState *worker, EmberWriter *writer, const EmberPerfRecord *record)
{
  const EmberPerfEvent *event = &g_array_index (worker->events, EmberPerfEvent, record->event_index);
  ThreadEntry *entry = &g_array_index (worker->threads, ThreadEntry, record->task_index);
  const EmberSample sample = { .time = record->time,
                               .cost = { event->fixed_weight > 0 ? event->fixed_weight : record->period, 1 },
                               .stack = record->stack,
                               .thread = entry->thread,
                               .detail = entry->cpu_detail };

  entry->last_order = MAX (entry->last_order, record->order);
  ember_writer_add_sample (writer, event->metric, &sample);
  ember_perf_quality_add (&worker->quality, self->profile, event->metric, record);
  return event->is_tracepoint ? log_tracepoint (worker, record, entry) : nullptr;
}

/* For recordings whose samples have no pid. */
static void
set_thread_process (EmberSymbols *symbols, EmberPerfThreadIds ids)
{
  g_return_if_fail (ids.tid > 0);

  ember_symbols_set_thread_pid (symbols, ember_symbols_add_thread (symbols, (guint32) ids.tid, ids.tid, false),
                                ids.pid);
}

void
ember_perf_sink_add_record (EmberPerfSink *self, guint worker_index, EmberWriter *writer, const EmberPerfRecord *record)
{
  WorkerState *worker = &self->workers[worker_index];

  switch (record->kind)
    {
    case EMBER_PERF_SAMPLE:
      add_sample (self, worker, writer, record);
      break;
    case EMBER_PERF_SWITCH_SAMPLE:
    case EMBER_PERF_SLEPT:
    case EMBER_PERF_STAT_SLEEP:
    case EMBER_PERF_WAKING:
    case EMBER_PERF_WAKEUP:
    case EMBER_PERF_BLOCK_ISSUE:
    case EMBER_PERF_BLOCK_COMPLETE:
      defer_record (self, worker, record, add_sample (self, worker, writer, record));
      break;
    case EMBER_PERF_SWITCH_OUT:
    case EMBER_PERF_SWITCH_IN:
      defer_record (self, worker, record, nullptr);
      break;
    case EMBER_PERF_THREAD:
      set_thread_process (self->profile->symbols, record->payload.thread);
      break;
    case EMBER_PERF_LOST:
      worker->quality.n_lost = ember_add_saturating (worker->quality.n_lost, record->payload.n_lost);
      break;
    case EMBER_PERF_LOST_CHUNKS:
      worker->quality.n_lost_chunks = ember_add_saturating (worker->quality.n_lost_chunks, record->payload.n_lost);
      break;
    case EMBER_PERF_N_RECORD_KINDS:
      g_assert_not_reached ();
    }
}

static int
compare_orders (gconstpointer a, gconstpointer b)
{
  const EmberPerfDeferredRecord *first = a, *second = b;

  if (first->order != second->order)
    return EMBER_COMPARE (first->order, second->order);
  return EMBER_COMPARE (first->position, second->position);
}

static void
add_derived_metrics (EmberPerfSink *self)
{
  g_autoptr (GArray) records = g_array_new (false, false, sizeof (EmberPerfDeferredRecord));

  for (WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    {
      g_autoptr (GArray) worker_records = g_steal_pointer (&worker->deferred_records);

      if (ember_memory_poll (2 * sizeof (EmberPerfDeferredRecord) * (records->len + worker_records->len),
                             self->cancellable))
        g_array_append_vals (records, worker_records->data, worker_records->len);
    }
  g_array_sort (records, compare_orders);
  ember_perf_derive_off_cpu (self->builder, records);
  ember_perf_derive_block_io (self->builder, records);
}

/* Over the `entries` of all workers, each thread gets the name of its last record. */
static void
name_threads (EmberSymbols *symbols, const GArray *entries)
{
  for (guint i = 0; i < entries->len; i++)
    {
      const ThreadEntry *entry = &g_array_index (entries, ThreadEntry, i);
      /* perf prints `:4711` when it has no name. Any real name takes precedence. */
      const bool is_placeholder = entry->name[0] == ':' && (entry->name[1] == '-' || ember_is_digit (entry->name[1]));

      ember_symbols_set_thread_name (symbols, entry->thread, ember_str (entry->name),
                                     entry->last_order | (guint64) !is_placeholder << 63);
    }
}

static void
install_event_log (EmberPerfSink *self)
{
  g_autoptr (GArray) parts = ember_perf_log_parts_new ();
  EmberArena *memory = &self->workers[0].log_memory;

  for (WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    {
      for (guint i = 0; i < worker->log_parts->len; i++)
        {
          EmberPerfLogPart *part = &g_array_index (worker->log_parts, EmberPerfLogPart, i);

          if (part->entries == nullptr)
            continue;
          g_array_append_vals (parts, part, 1);
          part->tracepoint = nullptr;
        }
      if (worker > self->workers)
        ember_arena_adopt (memory, &worker->log_memory);
    }
  ember_perf_install_event_log (self->profile, parts, memory);
}

void
ember_perf_sink_finish (EmberPerfSink *self)
{
  g_autoptr (GArray) events = g_array_new (false, false, sizeof (EmberPerfEvent));
  EmberPerfQuality quality;

  g_return_if_fail (self->workers[0].deferred_records != nullptr);

  ember_perf_quality_init (&quality);
  for (WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    {
      name_threads (self->profile->symbols, worker->threads);
      ember_perf_quality_merge (&quality, &worker->quality);
      g_array_append_vals (events, worker->events->data, worker->events->len);
    }
  ember_symbols_name_processes (self->profile->symbols, nullptr);
  ember_perf_quality_report (&quality, self->builder);
  if (quality.n_chains == 0)
    self->profile->kind = EMBER_CAPTURE_KIND_FLAT;
  ember_perf_quality_clear (&quality);

  ember_perf_reconcile_units (self->builder, events);
  ember_perf_add_hybrid_sums (self->builder);
  add_derived_metrics (self);
  install_event_log (self);
}
