#include "model/store/builder-private.h"

#include <glib/gi18n.h>

#include "model/base/limits.h"

static constexpr guint MAX_METADATA_ENTRIES = 1000;

static EmberBuilder *
builder_new (EmberSymbols *symbols, EmberStacks *stacks)
{
  EmberBuilder *self = g_new0 (EmberBuilder, 1);

  g_mutex_init (&self->lock);
  self->profile = ember_profile_new (symbols, stacks);
  self->metrics = g_hash_table_new (g_str_hash, g_str_equal);
  self->cancellable = g_cancellable_new ();
  self->metric_limit = EMBER_MAX_METRICS;
  self->min_sample_time = G_MAXINT64;
  self->max_sample_time = G_MININT64;
  return self;
}

EmberBuilder *
ember_builder_new (void)
{
  return builder_new (ember_symbols_new (), ember_stacks_new ());
}

EmberBuilder *
ember_builder_new_for_lazy_load (EmberProfile *original)
{
  return builder_new (ember_symbols_ref (original->symbols), ember_stacks_ref (original->stacks));
}

void
ember_builder_free (EmberBuilder *self)
{
  g_cancellable_disconnect (self->parent_cancellable, self->parent_handler);
  g_clear_object (&self->parent_cancellable);
  g_object_unref (self->cancellable);
  g_hash_table_unref (self->metrics);
  ember_profile_unref (self->profile);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
ember_builder_fail (EmberBuilder *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  ember_cancellable_abort (self->cancellable, g_error_new_valist (EMBER_ERROR, EMBER_ERROR_LIMIT, format, arguments));
  va_end (arguments);
}

static void
on_parent_cancelled (GCancellable *parent, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

GCancellable *
ember_builder_link_cancellable (EmberBuilder *self, GCancellable *parent)
{
  g_return_val_if_fail (self->parent_cancellable == nullptr, self->cancellable);

  if (g_set_object (&self->parent_cancellable, parent))
    self->parent_handler = g_cancellable_connect (parent, G_CALLBACK (on_parent_cancelled), self->cancellable, nullptr);
  return self->cancellable;
}

/* The estimate for analyses also covers the growth of the hash tables for stacks and frames. */
void
ember_builder_poll_memory (EmberBuilder *self)
{
  ember_memory_poll (ember_profile_estimate_analysis_memory (self->profile), self->cancellable);
}

void
ember_builder_set_metric_limit (EmberBuilder *self, guint limit)
{
  self->metric_limit = limit;
}

/* Rejects the capture and returns false if `count` exceeds `limit`. `message` has a %s for `limit`. */
static bool
check_limit (EmberBuilder *self, guint64 count, guint64 limit, const char *message)
{
  if (G_UNLIKELY (count > limit))
    ember_builder_fail (self, _ (message), ember_format_count (limit).text);
  return count <= limit;
}

bool
ember_builder_check_depth (EmberBuilder *self, guint64 n_frames)
{
  return check_limit (self, n_frames, EMBER_MAX_DEPTH, N_ ("A stack has more than %s frames, which is the limit"));
}

void
ember_builder_check_counts (EmberBuilder *self)
{
  const EmberProfile *profile = self->profile;
  /* In this order, since other workers may add threads in between. */
  const guint32 n_virtual_threads = ember_symbols_count_virtual_threads (profile->symbols);
  const guint32 n_threads = ember_symbols_count_threads (profile->symbols);

  check_limit (self, profile->metrics->len, self->metric_limit,
               N_ ("The capture has more than %s metrics, which is the limit"));
  check_limit (self, n_threads - n_virtual_threads, EMBER_MAX_THREADS,
               N_ ("The capture has more than %s threads, which is the limit"));
  check_limit (self, n_virtual_threads, EMBER_MAX_ITEMS,
               N_ ("The capture has more than %s virtual threads, which is the limit"));
  check_limit (self, ember_symbols_count_frames (profile->symbols), EMBER_MAX_ITEMS,
               N_ ("The capture has more than %s distinct frames, which is the limit"));
  check_limit (self, ember_paged_array_get_length (&profile->stacks->segments), EMBER_MAX_ITEMS,
               N_ ("The capture has more than %s stacks, which is the limit"));
  check_limit (self, self->n_samples, EMBER_MAX_ITEMS, N_ ("The capture has more than %s samples, which is the limit"));
  ember_builder_poll_memory (self);
}

bool
ember_builder_check (EmberBuilder *self, GError **error)
{
  return ember_cancellable_check (self->parent_cancellable, error) &&
         ember_cancellable_check (self->cancellable, error);
}

EmberProfile *
ember_builder_get_profile (EmberBuilder *self)
{
  return self->profile;
}

EmberSymbols *
ember_builder_get_symbols (EmberBuilder *self)
{
  return self->profile->symbols;
}

EmberMetric *
ember_builder_add_metric (EmberBuilder *self, const EmberMetricSpec *spec)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberMetricSpec interned_spec = *spec;
  EmberMetric *metric;

  /* Interning sanitizes the id, and ids that are then equal must be one metric. */
  interned_spec.id = ember_symbols_add_string (self->profile->symbols, ember_str (spec->id));
  metric = g_hash_table_lookup (self->metrics, interned_spec.id);
  if (metric == nullptr)
    {
      metric = ember_metric_new (&interned_spec, self->profile->symbols);
      metric->index = self->profile->metrics->len;
      g_ptr_array_add (self->profile->metrics, metric);
      g_hash_table_insert (self->metrics, metric->key, metric);
      ember_builder_check_counts (self);
    }
  return metric;
}

EmberMetric *
ember_builder_find_metric (EmberBuilder *self, const char *id)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberMetric *metric = g_hash_table_lookup (self->metrics, id);

  return metric != nullptr && !ember_cost_is_zero (metric->total) ? metric : nullptr;
}

static void
register_thread (EmberMetric *metric, EmberThreadId thread)
{
  const guint old_length = metric->thread_mask->len;

  if (thread >= old_length)
    memset (g_byte_array_set_size (metric->thread_mask, thread + 1)->data + old_length, false, thread + 1 - old_length);
  metric->n_threads += !metric->thread_mask->data[thread];
  metric->thread_mask->data[thread] = true;
}

/* Totals stay within 63 bits, so no sum that an analysis makes can overflow. */
void
ember_builder_add_to_total (EmberBuilder *self, EmberMetric *metric, EmberCost cost)
{
  ember_cost_add (&metric->total, cost);
  if ((metric->total.weight | metric->total.count | cost.weight | cost.count) > G_MAXINT64 &&
      !g_cancellable_is_cancelled (self->cancellable))
    ember_builder_fail (self, _ ("The values of “%s” add up to more than 63 bits can hold, so the file is corrupt"),
                        metric->spec.id);
}

void
ember_builder_add_samples (
    EmberBuilder *self, EmberMetric *metric, const EmberSample *samples, guint32 n_samples, const EmberBatch *batch)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (const EmberSample *sample = samples; sample < samples + n_samples; sample++)
    {
      ember_builder_add_to_total (self, metric, sample->cost);
      if (sample == samples || sample->thread != sample[-1].thread)
        register_thread (metric, sample->thread);
      metric->has_details |= sample->detail != EMBER_NO_DETAIL;
      if (sample->time != EMBER_NO_TIME)
        {
          metric->has_times = true;
          self->min_sample_time = MIN (self->min_sample_time, sample->time);
          self->max_sample_time = MAX (self->max_sample_time, sample->time + sample->duration);
        }
    }
  if (batch == nullptr)
    metric->loaded = false;
  else
    {
      metric->decimals = MAX (metric->decimals, batch->decimals);
      g_array_append_vals (metric->batches, batch, 1);
      self->n_samples += n_samples;
    }
  ember_builder_check_counts (self);
}

void
ember_builder_adopt_memory (EmberBuilder *self, EmberArena *frames, EmberArena *samples)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  ember_stacks_adopt (self->profile->stacks, frames);
  ember_arena_adopt (&self->profile->sample_memory, samples);
}

void
ember_builder_add_union (EmberBuilder *self,
                         const EmberMetricSpec *spec,
                         const EmberMetric *const *parts,
                         gsize n_parts)
{
  EmberMetric *metric = ember_builder_add_metric (self, spec);

  for (gsize i = 0; i < n_parts; i++)
    {
      ember_builder_add_to_total (self, metric, parts[i]->total);
      metric->has_times |= parts[i]->has_times;
      metric->has_details |= parts[i]->has_details;
      g_array_append_vals (metric->batches, parts[i]->batches->data, parts[i]->batches->len);
      for (EmberThreadId thread = 0; thread < parts[i]->thread_mask->len; thread++)
        if (parts[i]->thread_mask->data[thread])
          register_thread (metric, thread);
    }
}

void
ember_builder_pair_metrics (EmberBuilder *self,
                            EmberMetric *baseline,
                            const char *baseline_name,
                            EmberMetric *candidate,
                            const char *candidate_name)
{
  if (ember_cost_is_zero (baseline->total) || ember_cost_is_zero (candidate->total))
    return;
  baseline->paired_metric = candidate;
  baseline->capture_name = ember_symbols_add_string (self->profile->symbols, ember_str (baseline_name));
  baseline->is_baseline = true;
  candidate->paired_metric = baseline;
  candidate->capture_name = ember_symbols_add_string (self->profile->symbols, ember_str (candidate_name));
}

void
ember_builder_extend_time_range (EmberBuilder *self, gint64 start, gint64 end)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberProfile *profile = self->profile;

  profile->start = profile->start == EMBER_NO_TIME ? start : MIN (profile->start, start);
  profile->end = MAX (profile->end, MAX (end, start + 1));
}

void
ember_builder_add_notice (
    EmberBuilder *self, const char *kind, const EmberMetric *metric, const char *summary, const char *format, ...)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  EmberNotice notice = { .kind = kind, .metric = metric, .summary = g_strdup (summary) };
  g_autofree char *message = nullptr;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  notice.message = ember_str_to_text (ember_str (message));
  g_array_append_val (self->profile->notices, notice);
}

void
ember_builder_add_incomplete_notice (EmberBuilder *self, const char *format, ...)
{
  g_autofree char *message = nullptr;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  ember_builder_add_notice (self, "incomplete-file", nullptr, _ ("Incomplete file"), "%s", message);
}

void
ember_builder_add_truncation_notice (EmberBuilder *self, const EmberMetric *metric, guint64 count, const char *remedy)
{
  const EmberLabel share = ember_format_share (count, metric->total.count);
  g_autofree char *summary = g_strdup_printf (_ ("%s truncated"), share.text);

  if (count > 0)
    ember_builder_add_notice (self, "truncated-stacks", metric, summary,
                              _ ("%s: %s of %s stacks (%s) were too deep and lost their outermost callers. They hang "
                                 "under [truncated], and the totals of outer methods are too low. %s"),
                              metric->spec.label, ember_format_count (count).text,
                              ember_format_count (metric->total.count).text, share.text, remedy);
}

void
ember_builder_add_metadata (EmberBuilder *self, const char *id, const char *label, EmberStr value)
{
  const EmberMetadataEntry entry = { id, label, ember_symbols_add_string (self->profile->symbols, value) };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GArray *metadata = self->profile->metadata;

  for (guint i = 0; i < metadata->len; i++)
    if (g_array_index (metadata, EmberMetadataEntry, i).value == entry.value &&
        g_str_equal (g_array_index (metadata, EmberMetadataEntry, i).id, id))
      return;
  if (value.length > 0 && metadata->len < MAX_METADATA_ENTRIES)
    g_array_append_val (metadata, entry);
}

void
ember_builder_add_date (EmberBuilder *self, gint64 unix_nanoseconds)
{
  g_autoptr (GDateTime) date = g_date_time_new_from_unix_utc (unix_nanoseconds / 1000000000);
  g_autofree char *text = g_date_time_format (date, "%F %T UTC");

  ember_builder_add_metadata (self, "recorded", _ ("Recorded"), ember_str (text));
}

void
ember_builder_add_marker (EmberBuilder *self, gint64 time, gint64 duration, EmberStr label)
{
  const EmberMarker marker = { time, duration, ember_symbols_add_string (self->profile->symbols, label) };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_array_append_val (self->profile->markers, marker);
}

static void
add_point (GPtrArray *all_series, const char *id, const char *label, EmberUnit unit, EmberPoint point)
{
  EmberSeries *series = nullptr;

  for (guint i = 0; i < all_series->len; i++)
    if (g_str_equal (((EmberSeries *) g_ptr_array_index (all_series, i))->id, id))
      series = g_ptr_array_index (all_series, i);
  if (series == nullptr)
    {
      series = g_new (EmberSeries, 1);
      *series = (EmberSeries){ id, label, unit, g_array_new (false, false, sizeof (EmberPoint)) };
      g_ptr_array_add (all_series, series);
    }
  g_array_append_val (series->points, point);
}

void
ember_builder_add_point (EmberBuilder *self, const char *id, const char *label, EmberUnit unit, EmberPoint point)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  add_point (self->profile->series, id, label, unit, point);
}

void
ember_builder_add_measurement (EmberBuilder *self, const char *id, EmberPoint point)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  add_point (self->profile->measurements, id, nullptr, EMBER_UNIT_EVENTS, point);
}

void
ember_builder_set_spans (EmberBuilder *self, EmberThreadId thread, GArray *spans)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_hash_table_insert (self->profile->spans, GUINT_TO_POINTER (thread), spans);
}

void
ember_builder_set_lazy_loader (EmberBuilder *self, EmberLazyLoadFunc func, gpointer user_data, GDestroyNotify destroy)
{
  self->profile->lazy_load = func;
  self->profile->lazy_data = user_data;
  self->profile->lazy_destroy = destroy;
}
