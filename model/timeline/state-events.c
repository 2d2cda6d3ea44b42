#include "model/timeline/state-events.h"

#include <glib/gi18n.h>

#include "model/base/hash.h"
#include "model/providers/event-reader.h"
#include "model/rules/stack-classifier.h"
#include "model/store/metric-role.h"

static constexpr gint64 DEFAULT_PERIOD = 10000000;
/* Longer gaps between the CPU samples of a thread are time in which it did not run. */
static constexpr gint64 MAX_CPU_PERIOD = 50000000;
static constexpr guint MAX_MEASURED_GAPS = 20000;

static constexpr EmberThreadState NO_STATE = EMBER_N_THREAD_STATES;

/* The metrics whose role does not determine their state, and the events that name the other thread of a wait. */
typedef struct
{
  const char *id;
  EmberThreadState state;
  const char *event_type;
  const char *peer_field;
} MetricInfo;

static const MetricInfo metric_infos[] = {
  { "contention", EMBER_THREAD_STATE_BLOCKED, "jdk.JavaMonitorEnter", "previousOwner" },
  { "monitor", NO_STATE, nullptr, nullptr }, /* a part of "contention" */
  { "wait", EMBER_THREAD_STATE_WAITING, "jdk.JavaMonitorWait", "notifier" },
  { "pinned", EMBER_THREAD_STATE_PINNED, "jdk.VirtualThreadPinned", "carrierThread" },
  { "park", EMBER_THREAD_STATE_PARKED, nullptr, nullptr },
  { "preempted", EMBER_THREAD_STATE_PREEMPTED, nullptr, nullptr },
  { "native", EMBER_THREAD_STATE_NATIVE, nullptr, nullptr },
};

/* For the waits whose cause is only in their stack. A stack belongs to the first row that matches one of its frames. */
static const struct
{
  const char *patterns;
  EmberThreadState state;
} state_functions[] = {
  { "java.lang.Thread.sleep*;JVM_Sleep*;*nanosleep*;usleep;sleep;time.Sleep", EMBER_THREAD_STATE_SLEEPING },
  { "java.lang.Object.wait*;JVM_MonitorWait", EMBER_THREAD_STATE_WAITING },
  { "java.util.concurrent.locks.*Lock*.lock*;ObjectMonitor::enter*;*pthread_mutex_*lock*;*pthread_rwlock_*lock*;"
    "*lll_lock_wait*;std::*mutex::lock*;*::lock_contended;__mutex_lock*;rwsem_down_*;rt_mutex_slowlock*",
    EMBER_THREAD_STATE_BLOCKED },
  { "*.Unsafe.park;Unsafe_Park;*pthread_cond_*wait*;*::park;*::park_timeout", EMBER_THREAD_STATE_PARKED },
  { "io_schedule*;*fsync*;*fdatasync;vfs_read*;vfs_write*;sock_*msg;*accept4;*epoll_wait*;*epoll_pwait*;do_select;"
    "do_sys_poll;*recv;*recvfrom;*recvmsg;read;write;sun.nio.ch.*;java.net.Socket*;java.io.File*Stream.*",
    EMBER_THREAD_STATE_IO },
};

typedef struct
{
  const EmberTrackMap *map;
  EmberOwnCode *own_code;
  GArray *events;
  GCancellable *cancellable;
} EventCollector;

/* Converts the samples of one metric. */
typedef struct
{
  EventCollector *collector;
  EmberSlice *slice;
  EmberThreadState state;
  gint64 period;                    /* 0 unless the metric is sampled */
  EmberStackClassifier *classifier; /* nullptr if `state` applies to all samples */
  guint32 *last_events;             /* by thread: 1 + the index of its last event, or 0 */
} MetricConverter;

static MetricInfo
get_metric_info (const EmberMetric *metric)
{
  for (gsize i = 0; i < G_N_ELEMENTS (metric_infos); i++)
    if (g_str_equal (metric->spec.id, metric_infos[i].id))
      return metric_infos[i];

  switch (ember_metric_get_role (metric))
    {
    case EMBER_METRIC_ROLE_CPU:
      return (MetricInfo){ .state = EMBER_THREAD_STATE_RUNNING };
    case EMBER_METRIC_ROLE_LOCK_WAIT:
      return (MetricInfo){ .state = EMBER_THREAD_STATE_BLOCKED };
    case EMBER_METRIC_ROLE_IO_WAIT:
      return (MetricInfo){ .state = EMBER_THREAD_STATE_IO };
    case EMBER_METRIC_ROLE_SLEEP:
      return (MetricInfo){ .state = EMBER_THREAD_STATE_SLEEPING };
    case EMBER_METRIC_ROLE_WALL_CLOCK:
    case EMBER_METRIC_ROLE_OTHER_WAIT:
      return (MetricInfo){ .state = EMBER_THREAD_STATE_WAITING };
    case EMBER_METRIC_ROLE_THREAD_DUMP:
      return (MetricInfo){ .state = metric->index == 0 ? EMBER_THREAD_STATE_WAITING : NO_STATE };
    default:
      return (MetricInfo){ .state = NO_STATE };
    }
}

static int
compare_gaps (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

/* Returns the lower quartile of the gaps between the samples of a thread. Longer gaps include time without samples. */
static gint64
estimate_period (const EmberSlice *slice, guint32 n_threads, gint64 max_period)
{
  g_autofree gint64 *last_times = ember_new_large (gint64, n_threads);
  g_autoptr (GArray) gaps = g_array_new (false, false, sizeof (gint64));

  for (EmberSampleIter iter = { .slice = slice }; gaps->len < MAX_MEASURED_GAPS && ember_sample_iter_next (&iter);)
    if (iter.sample.time > 0)
      {
        gint64 *last_time = &last_times[iter.sample.thread];

        if (*last_time > 0 && iter.sample.time > *last_time && iter.sample.time - *last_time <= max_period)
          g_array_append_vals (gaps, &(gint64){ iter.sample.time - *last_time }, 1);
        *last_time = iter.sample.time + iter.sample.duration;
      }
  g_array_sort (gaps, compare_gaps);
  return gaps->len > 0 ? g_array_index (gaps, gint64, gaps->len / 4) : DEFAULT_PERIOD;
}

static EmberThreadState
classify_sample (const MetricConverter *self, const EmberSampleIter *iter)
{
  if (self->classifier == nullptr)
    return self->state;

  const char *detail = ember_symbols_get_detail (self->slice->symbols, iter->sample.detail);

  if (g_str_equal (detail, "RUNNABLE"))
    return EMBER_THREAD_STATE_RUNNING;
  if (g_str_has_prefix (detail, "BLOCKED"))
    return EMBER_THREAD_STATE_BLOCKED;

  const guint32 row = ember_stack_classifier_find_row (self->classifier, iter->entry);

  if (row != EMBER_NONE)
    return state_functions[row].state;
  return g_str_equal (detail, "uninterruptible") ? EMBER_THREAD_STATE_IO : self->state;
}

static EmberFrameId
find_site (EmberSlice *slice, guint32 entry)
{
  const EmberStackSegment *stack = &slice->segments[entry];
  const guint own_depth =
      ember_own_costs_get_own_depth (ember_slice_get_own_costs (slice), stack->frames, stack->length);

  return stack->frames[(own_depth > 0 ? own_depth : stack->length) - 1];
}

/* Extends the thread's last event if `event` is the next sample of the same activity. */
static bool
try_extend_event (const MetricConverter *self, const EmberStateEvent *event)
{
  if (self->period == 0 || self->last_events[event->thread] == 0)
    return false;

  EmberStateEvent *last =
      &g_array_index (self->collector->events, EmberStateEvent, self->last_events[event->thread] - 1);

  if (last->state != event->state || last->frame != event->frame || event->start < last->start ||
      event->start > last->end + self->period / 2)
    return false;
  last->end = MAX (last->end, event->end);
  return true;
}

static void
add_sample (MetricConverter *self, const EmberSampleIter *iter)
{
  const EmberSample *sample = &iter->sample;
  const gint64 time = sample->time - self->slice->profile->start;
  const EmberThreadState state = classify_sample (self, iter);
  const EmberStateEvent event = {
    .start = time - self->period / 2,
    .end = time + sample->duration + (self->period + 1) / 2,
    .thread = sample->thread,
    .detail = self->classifier == nullptr && self->period == 0 ? sample->detail : EMBER_NO_DETAIL,
    .frame = state != EMBER_THREAD_STATE_RUNNING ? find_site (self->slice, iter->entry) : EMBER_NONE,
    .state = state,
    .is_sampled = self->period > 0,
  };

  if (event.end > event.start && !try_extend_event (self, &event))
    self->last_events[event.thread] = g_array_append_val (self->collector->events, event)->len;
}

static bool
add_metric_events (EventCollector *self, const EmberMetric *metric, MetricInfo info, GError **error)
{
  g_autoptr (EmberQuery) metric_query = ember_query_new (metric->spec.id);
  g_autoptr (EmberQuery) query = ember_query_with_own_code (metric_query, self->own_code);
  g_autoptr (EmberSlice) slice = ember_slice_new (self->map->profile, query, self->cancellable, error);

  if (slice == nullptr)
    return false;

  const bool needs_stacks = info.id == nullptr && info.state == EMBER_THREAD_STATE_WAITING;
  g_autoptr (EmberStackClassifier) classifier = nullptr;
  g_autofree guint32 *last_events = ember_new_large (guint32, self->map->n_threads);
  MetricConverter converter = { self, slice, info.state, .last_events = last_events };

  if (needs_stacks)
    classifier =
        ember_stack_classifier_new (slice, state_functions, sizeof *state_functions, G_N_ELEMENTS (state_functions));
  converter.classifier = classifier;
  if (!metric->spec.is_wait)
    converter.period = estimate_period (slice, self->map->n_threads, needs_stacks ? G_MAXINT64 : MAX_CPU_PERIOD);
  for (EmberSampleIter iter = { .slice = slice };
       ember_sample_iter_next (&iter) && ember_memory_poll_append (self->events, self->cancellable);)
    if (iter.sample.time != EMBER_NO_TIME && !ember_symbols_get_thread (slice->symbols, iter.sample.thread)->idle)
      add_sample (&converter, &iter);
  return ember_cancellable_check (self->cancellable, error);
}

static const char *
intern_peer_name (EmberSymbols *symbols, const EmberEventObject *peer)
{
  const gint64 java_id = ember_event_object_get_integer (peer, "javaThreadId");
  EmberStr name = ember_str (ember_event_object_get_text (peer, "javaName"));
  const EmberLabel id_label = ember_label_printf ("#%" G_GINT64_FORMAT, java_id);

  if (name.length == 0 && java_id > 0)
    name = ember_str (id_label.text);
  return name.length > 0 ? ember_symbols_add_string (symbols, name) : nullptr;
}

/* Sets the peers of the state events from `first_event` on, from the recorded events with their thread and start. */
static bool
add_peers (EventCollector *self, guint first_event, MetricInfo info, GError **error)
{
  EmberProfile *profile = self->map->profile;
  g_autoptr (EmberEventTable) table = ember_profile_read_events (
      profile, info.event_type, (const char *[]){ info.peer_field, nullptr }, self->cancellable, error);
  g_auto (EmberMap) row_of_key = {};

  if (table == nullptr)
    return false;

  const EmberEventColumn peers = ember_event_table_find_column (table, info.peer_field);

  for (guint32 row = 0; row < table->n_rows; row++)
    if (ember_event_column_get_object (&peers, row) != nullptr)
      ember_map_add (&row_of_key,
                     ember_hash_pair (table->threads[row], (guint64) ember_event_table_get_time (table, row)), row);
  for (guint i = first_event; i < self->events->len; i++)
    {
      EmberStateEvent *event = &g_array_index (self->events, EmberStateEvent, i);
      const guint32 row =
          ember_map_lookup (&row_of_key, ember_hash_pair (event->thread, (guint64) (profile->start + event->start)));

      if (row != EMBER_NONE)
        event->peer = intern_peer_name (profile->symbols, ember_event_column_get_object (&peers, row));
    }
  return true;
}

/* Where every context switch was recorded, a thread was running whenever it was between two waits. */
static void
add_running_between_waits (EventCollector *self)
{
  g_autofree guint32 *running_events = ember_new_large (guint32, self->map->n_threads);

  for (guint i = 0, n_events = self->events->len; i < n_events; i++)
    {
      const EmberStateEvent wait = g_array_index (self->events, EmberStateEvent, i);
      const EmberStateEvent first_running = { wait.start, wait.end, .thread = wait.thread, .frame = EMBER_NONE,
                                              .state = EMBER_THREAD_STATE_RUNNING };

      if (wait.is_sampled)
        continue;
      if (running_events[wait.thread] == 0)
        running_events[wait.thread] = g_array_append_val (self->events, first_running)->len;

      EmberStateEvent *running = &g_array_index (self->events, EmberStateEvent, running_events[wait.thread] - 1);

      running->start = MIN (running->start, wait.start);
      running->end = MAX (running->end, wait.end);
    }
}

GArray *
ember_list_state_events (const EmberTrackMap *map, EmberOwnCode *own_code, GCancellable *cancellable, GError **error)
{
  const EmberProfile *profile = map->profile;
  g_autoptr (GArray) events = g_array_new (false, false, sizeof (EmberStateEvent));
  EventCollector collector = { map, own_code, events, cancellable };
  bool has_cpu_metric = false, has_context_switches = ember_profile_find_metric (profile, "preempted") != nullptr;

  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);
      const MetricInfo info = get_metric_info (metric);
      const guint first_event = events->len;

      has_context_switches |= ember_metric_get_role (metric) == EMBER_METRIC_ROLE_CONTEXT_SWITCHES;
      /* The threads of a comparison are merged by name, and a counter's readings are not samples. */
      if (info.state == NO_STATE || !metric->has_times || metric->paired_metric != nullptr ||
          metric->captures != nullptr || profile->counters->len > 0 ||
          (has_cpu_metric && info.state == EMBER_THREAD_STATE_RUNNING))
        continue;
      has_cpu_metric |= info.state == EMBER_THREAD_STATE_RUNNING;
      if (!add_metric_events (&collector, metric, info, error) ||
          (info.event_type != nullptr && !add_peers (&collector, first_event, info, error)))
        return nullptr;
    }
  if (has_context_switches && ember_profile_find_metric (profile, "off-cpu") != nullptr)
    add_running_between_waits (&collector);
  return g_steal_pointer (&events);
}

const char *
ember_thread_state_get_label (EmberThreadState state)
{
  static const char *const labels[EMBER_N_THREAD_STATES] = {
    [EMBER_THREAD_STATE_PINNED] = N_ ("Pinned"),
    [EMBER_THREAD_STATE_BLOCKED] = N_ ("Blocked"),
    [EMBER_THREAD_STATE_IO] = N_ ("I/O"),
    [EMBER_THREAD_STATE_SLEEPING] = N_ ("Sleeping"),
    [EMBER_THREAD_STATE_WAITING] = N_ ("Waiting"),
    [EMBER_THREAD_STATE_PARKED] = N_ ("Parked"),
    [EMBER_THREAD_STATE_PREEMPTED] = N_ ("Preempted"),
    [EMBER_THREAD_STATE_RUNNING] = N_ ("Running"),
    [EMBER_THREAD_STATE_NATIVE] = N_ ("In native code"),
  };

  return _ (labels[state]);
}

char *
ember_state_event_describe (const EmberStateEvent *self, const EmberSymbols *symbols)
{
  const char *detail = ember_symbols_get_detail (symbols, self->detail);
  GString *text = g_string_new (ember_thread_state_get_label (self->state));

  if (*detail != '\0')
    g_string_append_printf (text, ": %s", detail);
  if (self->peer != nullptr && self->state == EMBER_THREAD_STATE_BLOCKED)
    g_string_append_printf (text, _ (", held by %s"), self->peer);
  else if (self->peer != nullptr && self->state == EMBER_THREAD_STATE_PINNED)
    g_string_append_printf (text, _ (", on the carrier %s"), self->peer);
  else if (self->peer != nullptr)
    g_string_append_printf (text, _ (", notified by %s"), self->peer);
  return g_string_free (text, false);
}
