#include "model/query/slice-rebuild.h"

#include <glib/gi18n.h>

#include "model/base/parallel.h"
#include "model/query/labels.h"
#include "model/store/names.h"

static constexpr gsize ENTRIES_PER_RANGE = 4096;
static constexpr guint32 PREFETCH_DISTANCE = 32;

void
ember_slice_free_entries (EmberSlice *self)
{
  if (self->total_costs != self->self_costs)
    g_free (self->total_costs);
  g_free (self->self_costs);
  g_free (self->segments);
  g_free (self->ends);
}

static void
slice_finalize (gpointer data)
{
  EmberSlice *self = data;

  for (guint i = 0; i < EMBER_N_MEMOS; i++)
    {
      if (self->memos[i].value != nullptr)
        self->memos[i].destroy (self->memos[i].value);
      g_mutex_clear (&self->memos[i].lock);
    }
  ember_slice_free_entries (self);
  g_clear_pointer (&self->other, ember_slice_unref);
  g_free (self->function_of_frame);
  g_free (self->entry_of_stack);
  g_free (self->stack_uncounted);
  g_free (self->thread_excluded);
  g_free (self->detail_excluded);
  g_clear_pointer (&self->intervals, ember_interval_set_free);
  ember_arena_clear (&self->frame_memory);
  g_array_unref (self->batches);
  ember_own_code_unref (self->own_code);
  ember_query_unref (self->query);
  ember_profile_unref (self->profile);
}

EmberSlice *
ember_slice_ref (EmberSlice *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_slice_unref (EmberSlice *self)
{
  g_atomic_rc_box_release_full (self, slice_finalize);
}

bool
ember_set_slice (EmberSlice **reference, EmberSlice *slice)
{
  g_autoptr (EmberSlice) old = *reference;

  *reference = slice != nullptr ? ember_slice_ref (slice) : nullptr;
  return old != slice;
}

static void
exclude_threads (EmberSlice *self, const EmberStep *step)
{
  const guint32 n_threads = ember_symbols_count_threads (self->symbols);
  g_auto (EmberMap) selected_keys = {};

  for (guint i = 0; step->threads != nullptr && i < step->threads->len; i++)
    ember_map_add (&selected_keys, g_array_index (step->threads, guint64, i), i);
  if (self->thread_excluded == nullptr)
    self->thread_excluded = ember_new_large (guint8, n_threads);
  for (EmberThreadId id = 0; id < n_threads; id++)
    {
      const EmberThread *thread = ember_symbols_get_thread (self->symbols, id);

      if (step->kind == EMBER_STEP_HIDE_IDLE)
        self->thread_excluded[id] |= thread->idle;
      else
        self->thread_excluded[id] |= ember_map_lookup (&selected_keys, thread->key) == EMBER_NONE;
    }
}

/* A breakdown group is one complete detail. Any other step may name a subset of the labels in a detail. */
static bool
matches_detail (const EmberStep *step, const char *detail)
{
  return g_str_equal (detail, step->text) ||
         (!ember_step_is_narrowing (step) && ember_labels_match_filter (ember_str (detail), ember_str (step->text)));
}

static void
exclude_details (EmberSlice *self, guint32 n_details, const EmberStep *step)
{
  if (self->detail_excluded == nullptr)
    self->detail_excluded = ember_new_large (guint8, n_details);
  for (EmberDetailId id = 0; id < n_details; id++)
    if (!matches_detail (step, ember_detail_get_name (self->symbols, id)))
      self->detail_excluded[id] = true;
}

static void
restrict_time_range (EmberSlice *self, const EmberStep *step)
{
  const gint64 start = MAX (self->profile->start, 0);

  self->has_time_filter = true;
  if (step->from > 0)
    self->from = MAX (self->from, start + MIN (step->from, G_MAXINT64 - start));
  self->to = MIN (self->to, start + MIN (step->to, G_MAXINT64 - start));
}

static void
prepare_filters (EmberSlice *self)
{
  const guint32 n_details = ember_symbols_count_details (self->symbols);

  self->from = G_MININT64;
  self->to = G_MAXINT64;
  for (guint i = 0; i < self->query->n_steps; i++)
    {
      const EmberStep *step = &self->query->steps[i];

      if (step->kind == EMBER_STEP_THREADS || step->kind == EMBER_STEP_HIDE_IDLE)
        exclude_threads (self, step);
      else if (step->kind == EMBER_STEP_DETAIL)
        exclude_details (self, n_details, step);
      else if (step->kind == EMBER_STEP_TIME)
        restrict_time_range (self, step);
      else if (step->kind == EMBER_STEP_INTERVALS)
        {
          self->has_time_filter = true;
          self->intervals = ember_interval_set_new (self->profile, step->intervals, self->intervals);
        }
    }
}

static EmberCost *
sum_costs_by_stack (EmberSlice *self)
{
  EmberCost *costs = ember_new_large (EmberCost, self->n_stacks);

  for (guint i = 0; i < self->batches->len; i++)
    {
      const EmberBatch batch = g_array_index (self->batches, EmberBatch, i);

      for (guint32 j = 0; j < batch.length; j++)
        {
          EmberSample sample = ember_batch_get (&batch, j);

          __builtin_prefetch (&costs[ember_batch_get (&batch, MIN (j + PREFETCH_DISTANCE, batch.length - 1)).stack]);
          if (ember_slice_filter_sample (self, &sample))
            ember_cost_add (&costs[sample.stack], sample.cost);
        }
    }
  return costs;
}

/* Creates an entry for each stack that has a cost or is an ancestor of one that has. */
static void
create_entries (EmberSlice *self)
{
  const EmberStacks *stacks = self->profile->stacks;
  EmberCost *costs = sum_costs_by_stack (self);
  guint32 *entry_of_stack = ember_new_large (guint32, self->n_stacks);
  bool is_flat = true;
  guint32 n_entries = 0;

  for (EmberStackId stack = self->n_stacks; stack-- > 0;)
    {
      if (entry_of_stack[stack] || !ember_cost_is_zero (costs[stack]))
        {
          const EmberStackId parent = ember_stacks_get (stacks, stack)->parent;

          entry_of_stack[stack] = true;
          n_entries++;
          if (parent != EMBER_NONE)
            {
              entry_of_stack[parent] = true;
              is_flat = false;
            }
        }
    }

  self->segments = ember_new_large (EmberStackSegment, n_entries);
  self->ends = ember_new_large (guint32, n_entries);
  for (EmberStackId stack = 0; stack < self->n_stacks; stack++)
    {
      const guint32 entry = entry_of_stack[stack] ? self->n_entries++ : EMBER_NONE;

      entry_of_stack[stack] = entry;
      if (entry == EMBER_NONE)
        continue;
      self->segments[entry] = *ember_stacks_get (stacks, stack);
      if (self->segments[entry].parent != EMBER_NONE)
        self->segments[entry].parent = entry_of_stack[self->segments[entry].parent];
      self->ends[entry] = entry + 1;
      costs[entry] = costs[stack];
      ember_cost_add (&self->total, costs[entry]);
    }
  self->entry_of_stack = entry_of_stack;
  self->self_costs = self->total_costs = costs;
  if (!is_flat)
    ember_slice_rebuild (self, self->segments, nullptr);
}

static void
apply_steps (EmberSlice *self, EmberStepStage stage, GCancellable *cancellable)
{
  for (guint i = 0; i < self->query->n_steps && !g_cancellable_is_cancelled (cancellable); i++)
    if (ember_step_get_stage (&self->query->steps[i]) == stage)
      ember_slice_transform (self, &self->query->steps[i], cancellable);
}

static const GArray *
load_samples (EmberProfile *profile, const EmberQuery *query, GCancellable *cancellable, GError **error)
{
  const EmberMetric *metric = ember_profile_find_metric (profile, query->metric);

  if (metric != nullptr)
    return ember_profile_get_samples (profile, metric, cancellable, error);
  if (query->metric == nullptr)
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND, _ ("The capture holds no samples"));
  else
    g_set_error (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND, _ ("The capture has no samples of the metric “%s”"),
                 query->metric);
  return nullptr;
}

static EmberSlice *
side_new (EmberProfile *profile,
          EmberQuery *query,
          const GArray *batches,
          guint32 n_frames,
          guint32 n_functions,
          GCancellable *cancellable)
{
  EmberSlice *self = g_atomic_rc_box_new0 (EmberSlice);

  self->profile = ember_profile_ref (profile);
  self->query = ember_query_ref (query);
  self->symbols = profile->symbols;
  self->metric = ember_profile_find_metric (profile, query->metric);
  if (query->own_code != nullptr && ember_own_code_is_for_profile (query->own_code, profile))
    self->own_code = ember_own_code_ref (query->own_code);
  else
    self->own_code = ember_own_code_new (profile, nullptr, nullptr, nullptr);
  self->batches = g_array_ref ((GArray *) batches);
  self->capture_index = EMBER_NONE;
  self->n_stacks = ember_paged_array_get_length (&profile->stacks->segments);
  self->n_frames = n_frames;
  self->n_functions = n_functions;
  self->function_of_frame = ember_new_large (EmberFunctionId, self->n_frames);
  for (EmberFrameId frame = 0; frame < self->n_frames; frame++)
    self->function_of_frame[frame] = ember_symbols_get_frame (self->symbols, frame)->function;
  for (guint i = 0; i < EMBER_N_MEMOS; i++)
    g_mutex_init (&self->memos[i].lock);

  prepare_filters (self);
  create_entries (self);
  apply_steps (self, EMBER_STEP_STAGE_STACKS, cancellable);
  apply_steps (self, EMBER_STEP_STAGE_LEAVES, cancellable);
  return self;
}

EmberSlice *
ember_slice_new (EmberProfile *profile, EmberQuery *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberQuery) other = query->other != nullptr ? ember_query_new_for_other_side (query) : nullptr;
  const GArray *batches = load_samples (profile, query, cancellable, error);
  const GArray *other_batches = batches;

  if (batches != nullptr && other != nullptr)
    other_batches = load_samples (profile, other, cancellable, error);
  if (other_batches == nullptr)
    return nullptr;

  const guint32 n_frames = ember_symbols_count_frames (profile->symbols);
  const guint32 n_functions = ember_symbols_count_functions (profile->symbols);
  g_autoptr (EmberSlice) self = nullptr;

  /* A lazy load adds stacks, so the estimate must follow load_samples(). */
  if (ember_memory_poll (ember_profile_estimate_analysis_memory (profile), cancellable))
    self = side_new (profile, query, batches, n_frames, n_functions, cancellable);
  if (self != nullptr && other != nullptr &&
      ember_memory_poll (ember_profile_estimate_analysis_memory (profile), cancellable))
    self->other = side_new (profile, other, other_batches, n_frames, n_functions, cancellable);
  return ember_cancellable_check (cancellable, error) ? g_steal_pointer (&self) : nullptr;
}

EmberSlice *
ember_slice_new_for_capture (const EmberSlice *side, guint capture_index, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (side->metric->captures != nullptr && capture_index < side->metric->captures->len, nullptr);

  g_autoptr (EmberQuery) query = ember_query_with_relation (side->query, EMBER_RELATION_NONE, nullptr);
  g_autoptr (GArray) batches = g_array_new (false, false, sizeof (EmberBatch));
  g_autoptr (EmberSlice) self = nullptr;

  for (guint i = 0; i < side->batches->len; i++)
    if (g_array_index (side->batches, EmberBatch, i).order == capture_index)
      g_array_append_val (batches, g_array_index (side->batches, EmberBatch, i));
  self = side_new (side->profile, query, batches, side->n_frames, side->n_functions, cancellable);
  self->capture_index = capture_index;
  return ember_cancellable_check (cancellable, error) ? g_steal_pointer (&self) : nullptr;
}

static gint64
measure_overlap (const EmberSlice *self, gint64 start, gint64 end)
{
  return self->to > start ? MAX (MIN (end, self->to) - MAX (start, self->from), 0) : 0;
}

gint64
ember_slice_get_duration (const EmberSlice *self)
{
  const GArray *captures = self->metric->captures;
  gint64 duration = 0;

  if (self->profile->start == EMBER_NO_TIME || self->intervals != nullptr)
    return 0;
  if (captures == nullptr)
    return measure_overlap (self, self->profile->start, self->profile->end);

  for (guint i = 0; i < captures->len && self->metric->has_times; i++)
    {
      const EmberProfile *capture = g_array_index (captures, EmberCapture, i).profile;

      if (capture->start == EMBER_NO_TIME)
        return 0;
      if (self->capture_index == EMBER_NONE || self->capture_index == i)
        duration += measure_overlap (self, 0, capture->end - capture->start);
    }
  return duration;
}

gpointer
ember_slice_memoize (EmberSlice *self, EmberMemo memo, gpointer (*compute) (EmberSlice *slice), GDestroyNotify destroy)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->memos[memo].lock);

  if (self->memos[memo].value == nullptr)
    {
      self->memos[memo].value = compute (self);
      self->memos[memo].destroy = destroy;
    }
  return self->memos[memo].value;
}

void
ember_slice_get_frames (const EmberSlice *self, guint32 entry, guint32 length, GArray *frames)
{
  guint32 depth = length;

  for (guint32 parent = self->segments[entry].parent; parent != EMBER_NONE; parent = self->segments[parent].parent)
    depth += self->segments[parent].length;
  g_array_set_size (frames, depth);
  while (depth > 0)
    {
      depth -= length;
      memcpy (&g_array_index (frames, EmberFrameId, depth), self->segments[entry].frames,
              length * sizeof (EmberFrameId));
      entry = self->segments[entry].parent;
      length = entry != EMBER_NONE ? self->segments[entry].length : 0;
    }
}

typedef struct
{
  const EmberSlice *slice;
  EmberRangeFunc func;
  gpointer user_data;
} VisitContext;

/* Returns the first root entry at or after `index`, or n_entries. */
static guint32
find_root (const EmberSlice *self, gsize index)
{
  guint32 entry = (guint32) MIN (index, self->n_entries);

  while (entry < self->n_entries && self->segments[entry].parent != EMBER_NONE)
    entry = self->ends[self->segments[entry].parent];
  return entry;
}

static bool
visit_range (gsize item, guint worker_index, gpointer user_data)
{
  const VisitContext *context = user_data;

  context->func (context->slice, find_root (context->slice, item * ENTRIES_PER_RANGE),
                 find_root (context->slice, (item + 1) * ENTRIES_PER_RANGE), worker_index, context->user_data);
  return true;
}

void
ember_slice_visit (const EmberSlice *self, EmberRangeFunc func, gpointer user_data)
{
  ember_parallel_for (((gsize) self->n_entries + ENTRIES_PER_RANGE - 1) / ENTRIES_PER_RANGE, visit_range,
                      &(VisitContext){ self, func, user_data });
}
