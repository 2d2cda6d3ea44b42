#include "model/rules/waits.h"

#include "model/base/hash.h"
#include "model/compare/statistics.h"

/* Threads in such a loop wait for at least this share of the capture, which short-lived ones do not. */
static constexpr double MIN_LOOP_COVERAGE = 0.5;
/* Long sleeps directly in main() are a timer, even if that thread has most of the CPU samples. */
static constexpr guint MAX_TIMER_DEPTH = 2;
static constexpr double MIN_TIMER_SECONDS = 0.25;
static constexpr guint MAX_BACKGROUND_THREADS = 2;
/* A thread that reads a socket for this share of the time, and does little else, is waiting for messages. */
static constexpr double MIN_READER_COVERAGE = 0.7;
static constexpr guint MIN_WORKER_SAMPLES = 3;
static constexpr double DEFAULT_NATIVE_PERIOD = 0.02;
/* A time from samples replaces one from events only if it is this many times as long. */
static constexpr double MIN_ESTIMATE_RATIO = 2;

/* A stack belongs to the first row that matches one of its frames. */
static const struct
{
  const char *patterns;
  EmberWaitKind kind;
} wait_functions[] = {
  { "*Pool.getConnection;*Pool.borrow*;*DataSource.getConnection;*Pool.lease*;*Pool.checkout*;*Pool.getResource;"
    "java.util.concurrent.Semaphore.*cquire*;database/sql.(*DB).conn",
    EMBER_WAIT_KIND_POOL },
  { "java.net.http.*;jdk.internal.net.http.HttpClient*.send;java.net.InetAddress.get*ByName;java.net.Socket.connect;"
    "getaddrinfo",
    EMBER_WAIT_KIND_SOCKET },
  { "*ThreadPoolExecutor.getTask;*ForkJoinPool.awaitWork;*.awaitTermination;java.util.TimerThread.mainLoop;"
    "java.lang.ref.*;java.lang.Thread.join;*.accept;*.accept0;sun.nio.ch.SelectorImpl.*;java.lang.Process*.waitFor;"
    "*Future*.get;*Future*.join;*ForkJoinTask.*;*CountDownLatch.await;*CyclicBarrier.*;*Phaser.*;"
    "sun.nio.fs.*Watch*;java.lang.Process*Stream.*;*pthread_join*;*pthread_clockjoin*;std::thread::join;*epoll_wait;*"
    "epoll_pwait*;do_select;do_sys_poll;"
    "*accept4;inet_csk_accept;do_wait;*sigtimedwait;*sigsuspend;n_tty_read;pipe_read;sync.(*WaitGroup).Wait;"
    "runtime.selectgo;runtime.chanrecv*;smpboot_thread_fn;worker_thread;do_idle",
    EMBER_WAIT_KIND_IDLE },
  { "java.lang.Thread.sleep*;JVM_Sleep*;*nanosleep*;usleep;sleep;time.Sleep", EMBER_WAIT_KIND_SLEEP },
  { "java.lang.Object.wait*;*ConditionObject.await*;*Queue.take;*Queue.poll;*Queue.put;*Deque.take*;*Deque.poll*;"
    "JVM_MonitorWait;*pthread_cond_*wait*;std::condition_variable::*;sync.(*Cond).Wait;runtime.chansend*",
    EMBER_WAIT_KIND_CONDITION },
  { "java.util.concurrent.locks.*Lock*.lock*;java.util.concurrent.locks.StampedLock.*Lock;*pthread_mutex_*lock*;"
    "*pthread_rwlock_*lock*;*lll_lock_wait*;std::*mutex::lock*;*::lock_contended;sync.(*Mutex).*;sync.(*RWMutex).*",
    EMBER_WAIT_KIND_LOCK },
  { "*Socket*.read*;*Socket*.write*;*Socket*.socketRead*;*Socket*.socketWrite*;sock_*msg;sock_read_iter;tcp_*msg*;"
    "*recv;*recvfrom;*recvmsg;*sys_connect",
    EMBER_WAIT_KIND_SOCKET },
  { "*fsync*;*fdatasync;io_schedule*;vfs_read;vfs_write;java.io.File*Stream.*;java.io.RandomAccessFile.*;"
    "java.io.FileDescriptor.sync*;sun.nio.ch.FileChannelImpl.*",
    EMBER_WAIT_KIND_FILE },
};

typedef struct
{
  EmberStackClassifier *classifier;
  EmberWaitKind metric_kind; /* that of a stack which matches no row */
} Classification;

/* The threads that wait at one site. */
typedef struct
{
  guint n_threads;
  EmberCost cpu;
} Waiters;

EmberStackClassifier *
ember_wait_classifier_new (EmberSlice *slice)
{
  return ember_stack_classifier_new (slice, wait_functions, sizeof *wait_functions, G_N_ELEMENTS (wait_functions));
}

EmberWaitKind
ember_wait_classifier_find_kind (EmberStackClassifier *classifier, guint32 entry)
{
  const guint32 row = ember_stack_classifier_find_row (classifier, entry);

  return row != EMBER_NONE ? wait_functions[row].kind : EMBER_N_WAIT_KINDS;
}

static EmberWaitKind
get_metric_kind (const EmberMetric *metric)
{
  switch (ember_metric_get_role (metric))
    {
    case EMBER_METRIC_ROLE_LOCK_WAIT:
      return EMBER_WAIT_KIND_LOCK;
    case EMBER_METRIC_ROLE_IO_WAIT:
      return g_str_has_prefix (metric->spec.id, "socket") ? EMBER_WAIT_KIND_SOCKET : EMBER_WAIT_KIND_FILE;
    case EMBER_METRIC_ROLE_SLEEP:
      return EMBER_WAIT_KIND_SLEEP;
    case EMBER_METRIC_ROLE_WALL_CLOCK:
    case EMBER_METRIC_ROLE_OTHER_WAIT:
      return EMBER_WAIT_KIND_IDLE;
    default:
      return g_str_equal (metric->spec.id, "native") ? EMBER_WAIT_KIND_NATIVE : EMBER_N_WAIT_KINDS;
    }
}

static guint32
classify_entry (guint32 entry, gpointer user_data)
{
  const Classification *self = user_data;
  const guint32 row = ember_stack_classifier_find_row (self->classifier, entry);
  EmberWaitKind kind = row != EMBER_NONE ? wait_functions[row].kind : self->metric_kind;

  /* An event's own type is more reliable than a name, except that idle threads also take locks. */
  if (self->metric_kind != EMBER_WAIT_KIND_IDLE && self->metric_kind != EMBER_WAIT_KIND_NATIVE &&
      kind != EMBER_WAIT_KIND_POOL && (kind != EMBER_WAIT_KIND_IDLE || self->metric_kind != EMBER_WAIT_KIND_LOCK))
    kind = self->metric_kind;
  return kind != EMBER_WAIT_KIND_IDLE ? kind : EMBER_NONE;
}

static EmberCost *
sum_cpu_by_thread (const EmberRuleContext *context)
{
  EmberCost *costs = ember_new_large (EmberCost, ember_symbols_count_threads (context->profile->symbols));

  if (context->cpu != nullptr)
    for (EmberSampleIter iter = { .slice = context->cpu->slice }; ember_sample_iter_next (&iter);)
      ember_cost_add (&costs[iter.sample.thread], iter.sample.cost);
  return costs;
}

static Waiters *
count_waiters (const EmberRuleContext *context, const EmberSites *sites)
{
  g_autofree EmberCost *cpu_by_thread = sum_cpu_by_thread (context);
  Waiters *waiters = g_new0 (Waiters, sites->sites->len);
  g_auto (EmberMap) pairs = {};

  for (EmberSampleIter iter = { .slice = sites->slice }; ember_sample_iter_next (&iter);)
    {
      const guint32 index = sites->site_of_entry[iter.entry];
      const guint32 n_pairs = (guint32) pairs.size;

      if (index == EMBER_NONE || ember_map_add (&pairs, (guint64) index << 32 | iter.sample.thread, n_pairs) != n_pairs)
        continue;
      waiters[index].n_threads++;
      ember_cost_add (&waiters[index].cpu, cpu_by_thread[iter.sample.thread]);
    }
  return waiters;
}

/* Whether the waiting threads are the ones that do the program's work. */
static bool
are_workers (const EmberRuleContext *context, const EmberSites *sites, const Waiters *waiters)
{
  if (context->cpu == nullptr)
    return waiters->n_threads == ember_symbols_count_threads (sites->slice->symbols);
  return waiters->cpu.count >= MIN_WORKER_SAMPLES && waiters->cpu.weight > context->cpu->slice->total.weight / 2;
}

/* Timers, heartbeats, message readers and consumers of queues wait by design. */
static bool
is_idle_wait (const EmberRuleContext *context, const EmberWait *wait, const Waiters *waiters)
{
  const EmberSite *site = ember_sites_get (wait->sites, wait->site_index);
  EmberSlice *slice = wait->sites->slice;
  const EmberStackSegment *stack = &slice->segments[site->heaviest_entry];
  const guint depth = ember_own_costs_get_own_depth (ember_slice_get_own_costs (slice), stack->frames, stack->length);
  const double coverage = context->duration > 0 ? wait->seconds / context->duration / waiters->n_threads : 1;
  const bool is_loop =
      waiters->n_threads <= MAX_BACKGROUND_THREADS || (depth <= EMBER_MAX_LOOP_DEPTH && coverage >= MIN_LOOP_COVERAGE);

  /* Sampled file reads include those of pipes and terminals. */
  if (wait->kind == EMBER_WAIT_KIND_LOCK || (wait->kind == EMBER_WAIT_KIND_FILE && !wait->is_estimate))
    return false;
  if (!site->is_own)
    return true;
  if (wait->kind == EMBER_WAIT_KIND_SLEEP && is_loop && depth <= MAX_TIMER_DEPTH && !wait->is_estimate &&
      wait->seconds >= MIN_TIMER_SECONDS * (double) site->cost.count)
    return true;
  if (wait->kind == EMBER_WAIT_KIND_CONDITION)
    return is_loop || depth <= EMBER_MAX_LOOP_DEPTH || !are_workers (context, wait->sites, waiters);
  return is_loop && !are_workers (context, wait->sites, waiters) &&
         (wait->kind != EMBER_WAIT_KIND_SOCKET || coverage >= MIN_READER_COVERAGE);
}

static double
get_priority (const EmberWait *wait)
{
  return wait->is_estimate ? wait->seconds / MIN_ESTIMATE_RATIO : wait->seconds;
}

/* Several metrics can hold the same wait, as `contention` and `park` do. The one with the most time stays. */
static void
add_wait (EmberRuleContext *context, EmberMap *index_of_wait, const EmberWait *wait)
{
  const EmberFrame *frame =
      ember_symbols_get_frame (context->profile->symbols, ember_sites_get (wait->sites, wait->site_index)->frame);
  const guint32 index = ember_map_add (
      index_of_wait, ember_hash_pair ((guint64) frame->line << 32 | frame->function, wait->kind), context->waits->len);

  if (index == context->waits->len)
    g_array_append_vals (context->waits, wait, 1);
  else if (get_priority (wait) > get_priority (&g_array_index (context->waits, EmberWait, index)))
    g_array_index (context->waits, EmberWait, index) = *wait;
}

/* Returns JFR's default period, unless most samples follow each other sooner. */
static double
measure_native_period (const EmberSlice *slice)
{
  g_autoptr (GArray) gaps = g_array_new (false, false, sizeof (double));
  gint64 previous_time = G_MAXINT64;

  for (EmberSampleIter iter = { .slice = slice }; ember_sample_iter_next (&iter); previous_time = iter.sample.time)
    if (iter.sample.time > previous_time)
      g_array_append_vals (gaps, &(double){ ((double) iter.sample.time - (double) previous_time) / 1e9 }, 1);
  return gaps->len > 0 ? MIN (ember_find_median (gaps), DEFAULT_NATIVE_PERIOD) : DEFAULT_NATIVE_PERIOD;
}

/* In each period JFR samples only one of the threads that are in native methods. A thread that is idle there, as in
 * accept(), is there all the time, so its number of samples shows how much time one stands for. */
static double
estimate_native_period (const EmberRuleContext *context, const EmberSites *sites)
{
  g_autofree guint64 *idle_counts = ember_new_large (guint64, ember_symbols_count_threads (sites->slice->symbols));
  g_autofree guint64 *counts = ember_new_large (guint64, ember_symbols_count_threads (sites->slice->symbols));
  const double period = measure_native_period (sites->slice);
  EmberThreadId heaviest = 0;

  for (EmberSampleIter iter = { .slice = sites->slice }; ember_sample_iter_next (&iter);)
    {
      counts[iter.sample.thread] += iter.sample.cost.count;
      idle_counts[iter.sample.thread] += sites->site_of_entry[iter.entry] == EMBER_NONE ? iter.sample.cost.count : 0;
      if (counts[iter.sample.thread] > counts[heaviest])
        heaviest = iter.sample.thread;
    }

  /* Otherwise no thread was in a native method for some of the time. */
  const bool is_saturated = (double) sites->slice->total.count * period > context->duration / 2;

  if (!is_saturated || counts[heaviest] == 0 || idle_counts[heaviest] < counts[heaviest] / 2)
    return period;
  return context->duration / (double) counts[heaviest];
}

static void
add_metric_waits (EmberRuleContext *context, EmberMap *index_of_wait, const EmberMetric *metric)
{
  g_autoptr (EmberSlice) slice = ember_rule_context_slice (context, metric);

  if (slice == nullptr)
    return;

  g_autoptr (EmberStackClassifier) classifier = ember_wait_classifier_new (slice);
  EmberSites *sites =
      ember_sites_new (slice, classify_entry, &(Classification){ classifier, get_metric_kind (metric) });
  g_autofree Waiters *waiters = count_waiters (context, sites);
  const bool is_native = get_metric_kind (metric) == EMBER_WAIT_KIND_NATIVE;
  const double native_period = is_native && sites->sites->len > 0 ? estimate_native_period (context, sites) : 0;

  g_hash_table_insert (context->sites, (gpointer) metric, sites);
  for (guint i = 0; i < sites->sites->len; i++)
    {
      const EmberSite *site = ember_sites_get (sites, i);
      EmberWait wait = { .kind = (EmberWaitKind) site->category,
                         .sites = sites,
                         .site_index = i,
                         .is_estimate = metric->spec.unit != EMBER_UNIT_NANOSECONDS };

      if (is_native)
        wait.seconds = native_period * (double) site->cost.count;
      else
        wait.seconds = ember_rule_context_estimate_seconds (context, slice, site->cost.weight);
      if (!is_idle_wait (context, &wait, &waiters[i]))
        add_wait (context, index_of_wait, &wait);
    }
}

static int
compare_waits (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberWait *) b)->seconds, ((const EmberWait *) a)->seconds);
}

void
ember_rule_context_measure_waits (EmberRuleContext *context)
{
  g_auto (EmberMap) index_of_wait = {};

  for (guint i = 0; i < context->profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (context->profile->metrics, i);

      if (!metric->is_baseline && get_metric_kind (metric) != EMBER_N_WAIT_KINDS)
        add_metric_waits (context, &index_of_wait, metric);
    }
  g_array_sort (context->waits, compare_waits);
  for (guint i = 0; i < context->waits->len; i++)
    context->wait_seconds += g_array_index (context->waits, EmberWait, i).seconds;
}
