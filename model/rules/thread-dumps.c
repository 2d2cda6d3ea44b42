#include "model/rules/thread-dumps.h"

#include <glib/gi18n.h>

#include "model/base/pattern-set.h"

/* A worker loop is among this many frames at the root. */
static constexpr guint MAX_WORKER_DEPTH = 6;

#define WORKER_LOOPS                                                                                                   \
  "*.runWorker;*QueuedThreadPool.runJob;*QueuedThreadPool$*.run;*ExecuteThread.run;*EnhancedQueueExecutor$ThreadBody." \
  "run"

/* Flags for the states that the threads of one stack had. */
enum
{
  STATE_BLOCKED = 1 << 0,
  STATE_RUNNABLE = 1 << 1,
  STATE_DEADLOCKED = 1 << 2,
};

typedef struct
{
  EmberSlice *slice;
  EmberStackClassifier *classifier;
  guint8 *states; /* by entry */
} Classification;

static guint8
parse_state (const char *state)
{
  static const char *const runnable_states[] = { "RUNNABLE", "Runnable", "IN_JAVA", nullptr };

  if (g_ascii_strcasecmp (state, "BLOCKED") == 0)
    return STATE_BLOCKED;
  return ember_str_is_any (ember_str (state), runnable_states) ? STATE_RUNNABLE : 0;
}

static guint32
classify_entry (guint32 entry, gpointer user_data)
{
  const Classification *self = user_data;
  const EmberWaitKind kind = ember_wait_classifier_find_kind (self->classifier, entry);
  const bool is_own = ember_slice_get_own_costs (self->slice)->line_of_entry[entry] != EMBER_NONE;
  const bool is_in_java =
      ember_symbols_get_frame (self->slice->symbols, ember_slice_get_leaf (self->slice, entry))->line > 0;
  const guint8 states = self->states[entry];

  if ((states & STATE_DEADLOCKED) != 0 || kind == EMBER_WAIT_KIND_IDLE || kind == EMBER_WAIT_KIND_CONDITION ||
      kind == EMBER_WAIT_KIND_SLEEP)
    return EMBER_NONE;
  /* jhsdb calls every thread that is in the VM blocked, but one that waits for a monitor has a Java line on top. */
  if (kind == EMBER_WAIT_KIND_LOCK || ((states & STATE_BLOCKED) != 0 && is_in_java))
    return EMBER_WAIT_KIND_LOCK;
  if (kind == EMBER_WAIT_KIND_POOL)
    return kind;
  if ((states & STATE_RUNNABLE) != 0 && is_in_java)
    return EMBER_ACTIVITY_RUNNING;
  return kind != EMBER_N_WAIT_KINDS && is_own ? kind : EMBER_NONE;
}

static guint8 *
collect_states (EmberRuleContext *context, const EmberSlice *slice)
{
  const EmberSites *deadlocks =
      ember_rule_context_get_sites (context, ember_profile_find_metric (context->profile, "deadlocked"));
  guint8 *states = ember_new_large (guint8, slice->n_entries);
  g_auto (EmberMap) deadlocked_stacks = {};

  if (deadlocks != nullptr)
    for (EmberSampleIter iter = { .slice = deadlocks->slice }; ember_sample_iter_next (&iter);)
      ember_map_add (&deadlocked_stacks, iter.sample.stack, 0);
  for (EmberSampleIter iter = { .slice = slice }; ember_sample_iter_next (&iter);)
    {
      states[iter.entry] |= parse_state (ember_symbols_get_detail (slice->symbols, iter.sample.detail));
      if (ember_map_lookup (&deadlocked_stacks, iter.sample.stack) != EMBER_NONE)
        states[iter.entry] |= STATE_DEADLOCKED;
    }
  return states;
}

static guint8 *
find_task_entries (const EmberSlice *slice)
{
  g_autoptr (EmberPatternSet) loops = ember_pattern_set_new (WORKER_LOOPS);
  guint8 *is_in_task = ember_new_large (guint8, slice->n_entries);

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    for (guint i = 0; i < MIN (slice->segments[entry].length, MAX_WORKER_DEPTH) && !is_in_task[entry]; i++)
      is_in_task[entry] = ember_pattern_set_matches (
          loops, ember_symbols_get_frame_function (slice->symbols, slice->segments[entry].frames[i])->name);
  return is_in_task;
}

EmberThreadDumps *
ember_thread_dumps_new (EmberRuleContext *context)
{
  const EmberMetric *metric = ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_THREAD_DUMP);
  g_autoptr (EmberSlice) slice =
      metric != nullptr && metric->has_details ? ember_rule_context_slice (context, metric) : nullptr;

  if (slice == nullptr)
    return nullptr;

  g_autoptr (EmberStackClassifier) classifier = ember_wait_classifier_new (slice);
  g_autofree guint8 *states = collect_states (context, slice);
  g_autofree guint8 *is_in_task = find_task_entries (slice);
  g_autofree guint *dump_counts = ember_new_large (guint, ember_symbols_count_threads (slice->symbols));
  EmberThreadDumps *self = g_new0 (EmberThreadDumps, 1);

  self->sites = ember_sites_new (slice, classify_entry, &(Classification){ slice, classifier, states });
  self->threads = g_array_new (false, false, sizeof (EmberDumpedThread));
  for (EmberSampleIter iter = { .slice = slice };
       ember_sample_iter_next (&iter) && ember_memory_poll_append (self->threads, context->cancellable);)
    {
      const EmberDumpedThread thread = { iter.sample.time, iter.sample.thread, iter.entry,
                                         self->sites->site_of_entry[iter.entry], is_in_task[iter.entry] };

      g_array_append_val (self->threads, thread);
      dump_counts[thread.thread]++;
      self->n_dumps = MAX (self->n_dumps, dump_counts[thread.thread]);
      self->n_active += thread.site_index != EMBER_NONE;
    }
  return self;
}

void
ember_thread_dumps_free (EmberThreadDumps *self)
{
  g_array_unref (self->threads);
  ember_sites_free (self->sites);
  g_free (self);
}

bool
ember_thread_dumps_is_request_site (const EmberThreadDumps *self, guint index)
{
  const EmberSite *site = ember_sites_get (self->sites, index);
  EmberSlice *slice = self->sites->slice;
  const EmberStackSegment *stack = &slice->segments[site->heaviest_entry];

  return site->is_own && ember_own_costs_get_own_depth (ember_slice_get_own_costs (slice), stack->frames,
                                                        stack->length) > EMBER_MAX_LOOP_DEPTH;
}

const char *
ember_thread_dumps_describe_site (const EmberThreadDumps *self, guint index)
{
  switch (ember_sites_get (self->sites, index)->category)
    {
    case EMBER_WAIT_KIND_LOCK:
      return _ ("waiting for a lock");
    case EMBER_WAIT_KIND_POOL:
      return _ ("waiting for a connection or a permit");
    case EMBER_WAIT_KIND_FILE:
      return _ ("waiting for file I/O");
    case EMBER_WAIT_KIND_SOCKET:
      return _ ("waiting for the network");
    default:
      return _ ("running");
    }
}
