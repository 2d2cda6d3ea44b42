#include "importers/formats/perf/derived.h"

#include <glib/gi18n.h>

#include "importers/formats/perf/wakers.h"

typedef struct
{
  const EmberPerfDeferredRecord *sample;     /* the last switch sample */
  const EmberPerfDeferredRecord *switch_out; /* while the thread is off the CPU */
} TaskState;

typedef struct
{
  EmberBuilder *builder;
  EmberWriter *writer;
  EmberMetric *blocked_metric;
  EmberMetric *preempted_metric;
  EmberDetailId sleeping_detail;
  EmberDetailId uninterruptible_detail;
  EmberPerfWakers *wakers; /* nullptr if no wake-up was recorded */
  EmberMap task_index;
  GArray *tasks;
  guint64 n_intervals;
} OffCpuContext;

static TaskState *
get_task (OffCpuContext *self, guint64 key)
{
  const guint32 index = ember_map_add (&self->task_index, key, self->tasks->len);

  if (index == self->tasks->len)
    g_array_set_size (self->tasks, index + 1);
  return &g_array_index (self->tasks, TaskState, index);
}

static void
add_interval (OffCpuContext *self, EmberThreadId thread, EmberStackId stack, char state, gint64 end, guint64 duration)
{
  const EmberThread *thread_info = ember_symbols_get_thread (ember_builder_get_symbols (self->builder), thread);
  EmberSample sample = { .time = EMBER_NO_TIME, .cost = { duration, 1 }, .stack = stack, .thread = thread };

  /* The idle task does not wait, and a dead (X) or zombie (Z) task does not resume. */
  if (thread_info->idle || thread_info->tid == EMBER_NO_ID || state == 'X' || state == 'Z' || duration > G_MAXINT64)
    return;
  if (end != EMBER_NO_TIME)
    {
      sample.duration = MIN ((gint64) duration, end);
      sample.time = end - sample.duration;
    }
  if (state == 'S')
    sample.detail = self->sleeping_detail;
  else if (state == 'D')
    sample.detail = self->uninterruptible_detail;
  ember_writer_add_sample (self->writer, state == 'R' ? self->preempted_metric : self->blocked_metric, &sample);
  if (self->wakers != nullptr && state != 'R')
    ember_perf_wakers_add_interval (self->wakers, self->writer, sample);
  self->n_intervals++;
}

static guint64
get_elapsed_time (const EmberPerfDeferredRecord *earlier, const EmberPerfDeferredRecord *later)
{
  if (earlier->time == EMBER_NO_TIME || later->time < earlier->time)
    return G_MAXUINT64;
  return (guint64) (later->time - earlier->time);
}

/* An interval lasts from PERF_RECORD_SWITCH OUT to IN, and has the stack of the preceding switch sample. Each sample is
 * used at most once. */
static void
join_switch_records (OffCpuContext *self, const EmberPerfDeferredRecord *record)
{
  TaskState *task = get_task (self, record->thread);

  if (record->kind == EMBER_PERF_SWITCH_SAMPLE)
    *task = (TaskState){ .sample = record };
  else if (record->kind == EMBER_PERF_SWITCH_OUT)
    *task = (TaskState){ .sample = task->switch_out == nullptr ? task->sample : nullptr, .switch_out = record };
  else if (record->kind == EMBER_PERF_SWITCH_IN)
    {
      if (task->switch_out != nullptr)
        {
          char state = task->switch_out->payload.context_switch.state;

          /* Only the OUT record decides whether the thread was preempted. */
          if (state != 'R' && task->sample != nullptr && task->sample->payload.context_switch.state != 'R')
            state = task->sample->payload.context_switch.state;
          add_interval (self, record->thread, task->sample != nullptr ? task->sample->stack : EMBER_STACK_NO_STACK,
                        state, record->time, get_elapsed_time (task->switch_out, record));
        }
      *task = (TaskState){};
    }
}

static void
join_periods (OffCpuContext *self, const EmberPerfDeferredRecord *record)
{
  if (record->kind == EMBER_PERF_SLEPT)
    add_interval (self, record->thread, record->stack, '\0', record->time, record->payload.sleep.duration);
}

static void
join_sleep_statistics (OffCpuContext *self, const EmberPerfDeferredRecord *record)
{
  if (record->kind == EMBER_PERF_SWITCH_SAMPLE && record->payload.context_switch.previous_tid != EMBER_NO_ID)
    get_task (self, (guint64) record->payload.context_switch.previous_tid)->sample = record;
  else if (record->kind == EMBER_PERF_STAT_SLEEP)
    {
      const EmberPerfDeferredRecord *sample =
          g_steal_pointer (&get_task (self, (guint64) record->payload.sleep.tid)->sample);

      if (sample != nullptr)
        add_interval (self, sample->thread, sample->stack, sample->payload.context_switch.state == 'D' ? 'D' : 'S',
                      record->time, record->payload.sleep.duration);
    }
}

static void
join_switch_pairs (OffCpuContext *self, const EmberPerfDeferredRecord *record)
{
  const EmberPerfSwitch *context_switch = &record->payload.context_switch;

  if (record->kind != EMBER_PERF_SWITCH_SAMPLE || context_switch->previous_tid == EMBER_NO_ID)
    return;
  get_task (self, (guint64) context_switch->previous_tid)->switch_out = record;
  const EmberPerfDeferredRecord *switch_out =
      g_steal_pointer (&get_task (self, (guint64) context_switch->next_tid)->switch_out);
  if (switch_out != nullptr && self->writer != nullptr)
    add_interval (self, switch_out->thread, switch_out->stack, switch_out->payload.context_switch.state, record->time,
                  get_elapsed_time (switch_out, record));
  else
    self->n_intervals += switch_out != nullptr;
}

static void
join_records (OffCpuContext *self,
              const GArray *records,
              void (*join_record) (OffCpuContext *self, const EmberPerfDeferredRecord *record))
{
  self->n_intervals = 0;
  g_array_set_size (self->tasks, 0);
  ember_map_clear (&self->task_index);
  for (guint i = 0; i < records->len; i++)
    {
      const EmberPerfDeferredRecord *record = &g_array_index (records, EmberPerfDeferredRecord, i);

      if (self->wakers != nullptr && self->writer != nullptr)
        ember_perf_wakers_add_record (self->wakers, record);
      join_record (self, record);
    }
}

static void
add_open_intervals_notice (OffCpuContext *self)
{
  guint64 n_open = 0;

  for (guint i = 0; i < self->tasks->len; i++)
    {
      const EmberPerfDeferredRecord *switch_out = g_array_index (self->tasks, TaskState, i).switch_out;

      n_open += switch_out != nullptr && switch_out->payload.context_switch.state != 'X' &&
                switch_out->payload.context_switch.state != 'Z' &&
                ember_symbols_get_thread (ember_builder_get_symbols (self->builder), switch_out->thread)->tid > 0;
    }
  if (n_open > 0)
    ember_builder_add_notice (self->builder, "open-intervals", ember_builder_find_metric (self->builder, "off-cpu"),
                              _ ("Unfinished waits"),
                              ngettext ("%s thread was still waiting when the recording ended. That wait has no known "
                                        "length and is left out. Record until it ends.",
                                        "%s threads were still waiting when the recording ended. Those waits have no "
                                        "known length and are left out. Record until they end.",
                                        n_open),
                              ember_format_count (n_open).text);
}

/* Uses the most accurate kind of record that `records` contains. */
static void
derive_intervals (OffCpuContext *self, const GArray *records)
{
  const char *remedy = _ ("Record with --switch-events, and print text with --show-switch-events.");
  guint64 counts[EMBER_PERF_N_RECORD_KINDS] = {};
  guint64 n_sleeps = 0;
  EmberWriter *writer = self->writer;

  for (guint i = 0; i < records->len; i++)
    {
      const EmberPerfDeferredRecord *record = &g_array_index (records, EmberPerfDeferredRecord, i);

      counts[record->kind]++;
      n_sleeps += record->kind == EMBER_PERF_SWITCH_SAMPLE && record->payload.context_switch.state == 'S';
    }

  if (counts[EMBER_PERF_SWITCH_IN] > 0)
    join_records (self, records, join_switch_records);
  else if (counts[EMBER_PERF_SLEPT] > 0)
    join_records (self, records, join_periods);
  else if (counts[EMBER_PERF_STAT_SLEEP] > 0)
    {
      join_records (self, records, join_sleep_statistics);
      if (self->n_intervals < n_sleeps / 2)
        ember_builder_add_notice (
            self->builder, "lost-samples", nullptr, _ ("Sleeps missing"),
            _ ("Only %s of %s sleeps have a recorded length, because the others ended outside the recorded tasks. %s"),
            ember_format_count (self->n_intervals).text, ember_format_count (n_sleeps).text, remedy);
    }
  else if (counts[EMBER_PERF_SWITCH_SAMPLE] > 0)
    {
      /* The switch to a thread is a sample of the previous task, so only a recording of all CPUs has it. The first
       * pass, with no `writer`, counts the pairs. */
      self->writer = nullptr;
      join_records (self, records, join_switch_pairs);
      self->writer = writer;
      if (self->n_intervals * 2 >= counts[EMBER_PERF_SWITCH_SAMPLE])
        join_records (self, records, join_switch_pairs);
      else
        {
          g_array_set_size (self->tasks, 0);
          ember_builder_add_notice (self->builder, "no-durations", nullptr, _ ("No off-CPU time"),
                                    _ ("The switches are counted, but the file does not say how long they lasted. %s"),
                                    remedy);
        }
    }
}

void
ember_perf_derive_off_cpu (EmberBuilder *builder, const GArray *records)
{
  EmberMetricSpec spec = { .id = "off-cpu",
                           .label = _ ("Blocked off the CPU"),
                           .detail_label = _ ("State"),
                           .unit = EMBER_UNIT_NANOSECONDS,
                           .rank = EMBER_PERF_RANK_OFF_CPU,
                           .is_wait = true };
  g_autoptr (GArray) tasks = g_array_new (false, true, sizeof (TaskState));
  g_autoptr (EmberPerfWakers) wakers = ember_perf_wakers_new (builder, records);
  OffCpuContext self = { .builder = builder,
                         .wakers = wakers,
                         .writer = ember_writer_new (builder),
                         .blocked_metric = ember_builder_add_metric (builder, &spec),
                         .tasks = tasks };

  spec.id = "preempted";
  spec.label = _ ("Preempted");
  spec.rank++;
  self.preempted_metric = ember_builder_add_metric (builder, &spec);
  self.sleeping_detail = ember_symbols_add_detail (ember_builder_get_symbols (builder), ember_str ("sleeping"));
  self.uninterruptible_detail =
      ember_symbols_add_detail (ember_builder_get_symbols (builder), ember_str ("uninterruptible"));

  derive_intervals (&self, records);
  ember_writer_free (self.writer);
  add_open_intervals_notice (&self);
  ember_map_clear (&self.task_index);
}
