#include "model/analysis/execution.h"

#include "model/analysis/sample-list.h"
#include "model/query/frame-match.h"

/* A gap of more than this many median sampling periods means that the thread was not running. */
static constexpr guint64 MAX_GAP_PERIODS = 3;
static constexpr guint64 DEFAULT_PERIOD_NS = 1000000;

/* Limits the spans a pixel, since samples that alternate between deep stacks make one for every level. */
static constexpr guint MAX_DEPTH = 4096;

/* The time interval that a sample represents. */
typedef struct
{
  guint64 start;
  guint64 end;
  guint32 entry;
} SampleInterval;

bool
ember_execution_is_available (const EmberProfile *profile, const EmberMetric *metric)
{
  return metric->has_times || profile->kind == EMBER_CAPTURE_KIND_CALL_FLOW;
}

static int
compare_gaps (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static guint64
find_median_period (const GArray *samples)
{
  g_autoptr (GArray) gaps = g_array_new (false, false, sizeof (gint64));

  for (guint i = 1; i < samples->len; i += samples->len / 1000 + 1)
    {
      const gint64 earlier = g_array_index (samples, EmberSampleRef, i - 1).key;
      const gint64 gap = earlier != EMBER_NO_TIME ? g_array_index (samples, EmberSampleRef, i).key - earlier : 0;

      if (gap > 0)
        g_array_append_val (gaps, gap);
    }
  g_array_sort (gaps, compare_gaps);
  return gaps->len > 0 ? (guint64) g_array_index (gaps, gint64, gaps->len / 2) : DEFAULT_PERIOD_NS;
}

static void
collect_intervals (EmberExecution *self, EmberThreadId thread, GCancellable *cancellable)
{
  const EmberProfile *profile = self->slice->profile;
  g_autoptr (GArray) samples = ember_slice_list_samples (self->slice, thread, EMBER_SAMPLES_BY_TIME, cancellable);
  const guint64 period = find_median_period (samples);
  bool follows_instant = false;

  self->intervals = g_array_sized_new (false, false, sizeof (SampleInterval), samples->len);
  self->length = (guint64) (profile->end - profile->start);
  for (guint i = 0; i < samples->len; i++)
    {
      SampleInterval *previous = self->intervals->len > 0
                                     ? &g_array_index (self->intervals, SampleInterval, self->intervals->len - 1)
                                     : nullptr;
      SampleInterval interval;
      const EmberSample sample =
          ember_sample_ref_resolve (&g_array_index (samples, EmberSampleRef, i), self->slice, &interval.entry);

      if (sample.time == EMBER_NO_TIME)
        continue;
      interval.start = (guint64) MAX (sample.time - profile->start, 0);
      interval.end = sample.duration > 0 ? (guint64) MAX (sample.time + sample.duration - profile->start, 0)
                                         : interval.start + period;
      if (previous != nullptr && (previous->end > interval.start ||
                                  (follows_instant && (interval.start - previous->start) / MAX_GAP_PERIODS <= period)))
        previous->end = interval.start;
      follows_instant = sample.duration == 0;
      g_array_append_val (self->intervals, interval);
    }
}

/* Lays the thread's call tree out from left to right in entry order, which is the order of first calls. */
static bool
build_aggregated_spans (EmberExecution *self, EmberThreadId thread, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) threads = g_array_append_vals (g_array_new (false, false, sizeof (guint64)),
                                                    &ember_symbols_get_thread (self->slice->symbols, thread)->key, 1);
  g_autoptr (EmberQuery) query =
      ember_query_with_step (self->slice->query, &(EmberStep){ .kind = EMBER_STEP_THREADS, .threads = threads });
  g_autoptr (EmberSlice) thread_slice = ember_slice_new (self->slice->profile, query, cancellable, error);
  g_autofree EmberSpan *cursors = nullptr; /* where each entry's next child starts, and at what depth */
  EmberSpan root_cursor = {};

  if (thread_slice == nullptr)
    return false;

  cursors = ember_new_large (EmberSpan, thread_slice->n_entries);
  self->spans = g_array_sized_new (false, false, sizeof (EmberSpan), thread_slice->n_entries);
  self->length = thread_slice->total.weight;
  for (guint32 entry = 0; entry < thread_slice->n_entries; entry++)
    {
      const EmberStackSegment segment = thread_slice->segments[entry];
      EmberSpan *cursor = segment.parent != EMBER_NONE ? &cursors[segment.parent] : &root_cursor;
      EmberSpan span = { cursor->start, cursor->start + thread_slice->total_costs[entry].weight, 0, cursor->depth };

      for (guint32 i = 0; i < segment.length; i++, span.depth++)
        {
          span.frame = segment.frames[i];
          g_array_append_val (self->spans, span);
        }
      cursors[entry] = span;
      cursor->start = span.end;
    }
  return true;
}

EmberExecution *
ember_execution_new (EmberSlice *slice, EmberThreadId thread, GCancellable *cancellable, GError **error)
{
  GArray *spans = g_hash_table_lookup (slice->profile->spans, GUINT_TO_POINTER (thread));
  g_autoptr (EmberExecution) self = g_atomic_rc_box_new0 (EmberExecution);

  self->slice = ember_slice_ref (slice);
  self->unit = slice->metric->spec.unit;
  if (spans != nullptr && slice->metric->index == 0)
    {
      self->mode = EMBER_EXECUTION_EXACT;
      self->spans = g_array_ref (spans);
      for (guint i = 0; i < spans->len; i++)
        self->length = MAX (self->length, g_array_index (spans, EmberSpan, i).end);
    }
  else if (slice->metric->has_times)
    {
      self->mode = EMBER_EXECUTION_SAMPLED;
      self->unit = EMBER_UNIT_NANOSECONDS;
      collect_intervals (self, thread, cancellable);
    }
  else
    {
      self->mode = EMBER_EXECUTION_AGGREGATED;
      if (!build_aggregated_spans (self, thread, cancellable, error))
        return nullptr;
    }
  return g_steal_pointer (&self);
}

static void
execution_finalize (gpointer data)
{
  EmberExecution *self = data;

  g_clear_pointer (&self->spans, g_array_unref);
  g_clear_pointer (&self->intervals, g_array_unref);
  ember_slice_unref (self->slice);
}

EmberExecution *
ember_execution_ref (EmberExecution *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_execution_unref (EmberExecution *self)
{
  g_atomic_rc_box_release_full (self, execution_finalize);
}

/* Returns the first index from `low` on whose start is at least `time`. `start` is the first member of both item types.
 */
static guint
find_start (GArray *items, guint low, guint64 time)
{
  const gsize size = g_array_get_element_size (items);
  guint high = items->len;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;

      if (*(const guint64 *) (gconstpointer) (items->data + middle * size) < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
lay_out_spans (
    GArray *spans, guint64 from, guint64 to, guint64 resolution, GArray *visible_spans, GCancellable *cancellable)
{
  g_autoptr (GArray) drawn_until = g_array_new (false, true, sizeof (guint64)); /* by depth */

  for (guint i = 0; i < spans->len && g_array_index (spans, EmberSpan, i).start < to;)
    {
      const EmberSpan *span = &g_array_index (spans, EmberSpan, i);
      guint64 *until;

      if (span->depth >= drawn_until->len)
        g_array_set_size (drawn_until, span->depth + 1);
      until = &g_array_index (drawn_until, guint64, span->depth);
      if (span->end > from && span->end > span->start &&
          (span->end - span->start >= resolution || span->start >= *until))
        {
          if (!ember_memory_poll_append (visible_spans, cancellable))
            return;
          g_array_append_vals (visible_spans, span, 1);
          *until = span->start + resolution;
          i++;
        }
      else if (i + 1 < spans->len && span[1].depth <= span->depth)
        i++;
      else
        i = find_start (spans, i + 1, span->end);
    }
}

static void
lay_out_intervals (const EmberExecution *self,
                   guint64 from,
                   guint64 to,
                   guint64 resolution,
                   GArray *visible_spans,
                   GCancellable *cancellable)
{
  const EmberSlice *slice = self->slice;
  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (EmberFrameId));
  g_autoptr (GArray) open_spans =
      g_array_new (false, false, sizeof (guint)); /* by depth: the span that can be extended */
  guint next;

  for (guint i = MAX (find_start (self->intervals, 0, from), 1) - 1;
       i < self->intervals->len && g_array_index (self->intervals, SampleInterval, i).start < to; i = next)
    {
      const SampleInterval interval = g_array_index (self->intervals, SampleInterval, i);
      guint64 end;
      guint depth = 0;

      /* One sample represents all those that start in the same pixel. */
      next = interval.end - interval.start >= resolution
                 ? i + 1
                 : find_start (self->intervals, i + 1, interval.start + resolution);
      if (next > i + 1 &&
          g_array_index (self->intervals, SampleInterval, next - 1).end > interval.start + 2 * resolution)
        next--;
      end = g_array_index (self->intervals, SampleInterval, next - 1).end;

      ember_slice_get_frames (slice, interval.entry, slice->segments[interval.entry].length, frames);
      for (; depth < MIN (open_spans->len, frames->len); depth++)
        {
          EmberSpan *span = &g_array_index (visible_spans, EmberSpan, g_array_index (open_spans, guint, depth));

          if (span->end != interval.start || slice->function_of_frame[span->frame] !=
                                                 slice->function_of_frame[g_array_index (frames, EmberFrameId, depth)])
            break;
          span->end = end;
        }
      for (g_array_set_size (open_spans, depth); depth < MIN (frames->len, MAX_DEPTH); depth++)
        {
          if (!ember_memory_poll_append (visible_spans, cancellable))
            return;
          g_array_append_val (open_spans, visible_spans->len);
          g_array_append_vals (visible_spans,
                               &(EmberSpan){ interval.start, end, g_array_index (frames, EmberFrameId, depth), depth },
                               1);
        }
    }
}

GArray *
ember_execution_lay_out (
    const EmberExecution *self, guint64 from, guint64 to, guint64 resolution, GCancellable *cancellable)
{
  GArray *visible_spans = g_array_new (false, false, sizeof (EmberSpan));

  if (self->spans != nullptr)
    lay_out_spans (self->spans, from, to, MAX (resolution, 1), visible_spans, cancellable);
  else
    lay_out_intervals (self, from, to, MAX (resolution, 1), visible_spans, cancellable);
  return visible_spans;
}

static bool
find_in_spans (const EmberExecution *self, EmberFunctionId function, const GArray *path, EmberSpan *longest)
{
  guint matched_depth = 0; /* the number of open calls that match `path` */
  bool found = false;

  for (guint i = 0; i < self->spans->len; i++)
    {
      const EmberSpan *span = &g_array_index (self->spans, EmberSpan, i);
      const EmberFunctionId called = self->slice->function_of_frame[span->frame];

      matched_depth = MIN (matched_depth, span->depth);
      if (path != nullptr && matched_depth == span->depth && matched_depth < path->len &&
          called == g_array_index (path, EmberFunctionId, matched_depth))
        matched_depth++;
      if (called == function && (path == nullptr || (matched_depth == path->len && span->depth + 1 == matched_depth)) &&
          (!found || span->end - span->start > longest->end - longest->start))
        {
          *longest = *span;
          found = true;
        }
    }
  return found;
}

static bool
find_in_intervals (const EmberExecution *self, EmberFunctionId function, EmberSpan *longest)
{
  const EmberSlice *slice = self->slice;
  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_function (slice, function);
  g_autofree guint32 *match_offsets = ember_find_match_offsets (slice, frame_mask);
  EmberSpan current = { .frame = EMBER_NONE };
  bool found = false;

  for (guint i = 0; i < self->intervals->len; i++)
    {
      const SampleInterval *interval = &g_array_index (self->intervals, SampleInterval, i);
      const guint32 match_offset = match_offsets[interval->entry];

      if (match_offset >= EMBER_MATCH_IN_ANCESTOR)
        continue;
      if (current.frame == EMBER_NONE || current.end != interval->start || current.depth != match_offset)
        current =
            (EmberSpan){ interval->start, 0, slice->segments[interval->entry].frames[match_offset], match_offset };
      current.end = interval->end;
      if (!found || current.end - current.start > longest->end - longest->start)
        *longest = current;
      found = true;
    }
  return found;
}

bool
ember_execution_find (const EmberExecution *self, EmberFunctionId function, const GArray *path, EmberSpan *span)
{
  if (self->spans == nullptr)
    return find_in_intervals (self, function, span);
  return (path != nullptr && find_in_spans (self, function, path, span)) ||
         find_in_spans (self, function, nullptr, span);
}
