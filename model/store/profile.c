#include "model/store/profile.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/base/parallel.h"
#include "model/store/lazy-load.h"

/* Each is the maximum over all analyses: the call paths of a method, the per-worker line tables, the thread lists. */
static constexpr gsize BYTES_PER_STACK = 192;
static constexpr gsize BYTES_PER_FRAME = 256;
static constexpr gsize BYTES_PER_FRAME_AND_WORKER = 64;
static constexpr gsize BYTES_PER_THREAD = 96;

EmberMetric *
ember_metric_new (const EmberMetricSpec *spec, EmberSymbols *symbols)
{
  EmberMetric *self = g_new0 (EmberMetric, 1);

  self->spec = *spec;
  self->spec.id = ember_symbols_add_string (symbols, ember_str (spec->id));
  self->spec.label = ember_symbols_add_string (symbols, ember_str (spec->label != nullptr ? spec->label : spec->id));
  self->key = g_strdup (spec->id);
  self->batches = g_array_new (false, false, sizeof (EmberBatch));
  self->thread_mask = g_byte_array_new ();
  self->loaded = true;
  return self;
}

static void
metric_free (gpointer data)
{
  EmberMetric *self = data;

  g_free (self->key);
  g_array_unref (self->batches);
  g_byte_array_unref (self->thread_mask);
  g_free (self);
}

static void
notice_clear (gpointer data)
{
  EmberNotice *self = data;

  g_free (self->summary);
  g_free (self->message);
}

static void
series_free (gpointer data)
{
  EmberSeries *self = data;

  g_array_unref (self->points);
  g_free (self);
}

EmberProfile *
ember_profile_new (EmberSymbols *symbols, EmberStacks *stacks)
{
  EmberProfile *self = g_atomic_rc_box_new0 (EmberProfile);

  self->start = self->end = EMBER_NO_TIME;
  self->symbols = symbols;
  self->stacks = stacks;
  self->metrics = g_ptr_array_new_with_free_func (metric_free);
  self->notices = g_array_new (false, false, sizeof (EmberNotice));
  g_array_set_clear_func (self->notices, notice_clear);
  self->metadata = g_array_new (false, false, sizeof (EmberMetadataEntry));
  self->markers = g_array_new (false, false, sizeof (EmberMarker));
  self->series = g_ptr_array_new_with_free_func (series_free);
  self->measurements = g_ptr_array_new_with_free_func (series_free);
  self->counters = g_array_new (false, false, sizeof (EmberCounter));
  self->spans = g_hash_table_new_full (nullptr, nullptr, nullptr, (GDestroyNotify) g_array_unref);
  g_mutex_init (&self->lazy_lock);
  return self;
}

static void
profile_finalize (gpointer data)
{
  EmberProfile *self = data;

  if (self->lazy_destroy != nullptr)
    self->lazy_destroy (self->lazy_data);
  g_clear_object (&self->code);
  g_clear_object (&self->events);
  g_mutex_clear (&self->lazy_lock);
  ember_arena_clear (&self->sample_memory);
  g_hash_table_unref (self->spans);
  g_array_unref (self->counters);
  g_ptr_array_unref (self->series);
  g_ptr_array_unref (self->measurements);
  g_array_unref (self->markers);
  g_array_unref (self->metadata);
  g_array_unref (self->notices);
  g_ptr_array_unref (self->metrics);
  ember_stacks_unref (self->stacks);
  ember_symbols_unref (self->symbols);
}

EmberProfile *
ember_profile_ref (EmberProfile *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_profile_unref (EmberProfile *self)
{
  g_atomic_rc_box_release_full (self, profile_finalize);
}

const EmberMetric *
ember_profile_find_metric (const EmberProfile *self, const char *id)
{
  for (guint i = 0; i < self->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (self->metrics, i);

      if (id == nullptr || g_str_equal (metric->spec.id, id))
        return metric;
    }
  return nullptr;
}

const char *
ember_profile_get_metadata (const EmberProfile *self, const char *id)
{
  for (guint i = 0; i < self->metadata->len; i++)
    if (g_str_equal (g_array_index (self->metadata, EmberMetadataEntry, i).id, id))
      return g_array_index (self->metadata, EmberMetadataEntry, i).value;
  return "";
}

gsize
ember_profile_estimate_analysis_memory (const EmberProfile *self)
{
  return ember_paged_array_get_length (&self->stacks->segments) * BYTES_PER_STACK +
         ember_symbols_count_frames (self->symbols) *
             (BYTES_PER_FRAME + BYTES_PER_FRAME_AND_WORKER * ember_parallel_count_workers ()) +
         ember_symbols_count_threads (self->symbols) * BYTES_PER_THREAD;
}

const char *
ember_profile_get_empty_reason (const EmberProfile *self)
{
  return self->notices->len > 0 ? g_array_index (self->notices, EmberNotice, 0).message
                                : _ ("The capture holds no samples");
}

/* Moves the samples of `metric` from `lazy_profile`, whose memory `self` has adopted. */
static bool
adopt_samples (EmberMetric *metric, const EmberProfile *lazy_profile, GError **error)
{
  for (guint i = 0; i < lazy_profile->metrics->len; i++)
    {
      const EmberMetric *reloaded = g_ptr_array_index (lazy_profile->metrics, i);

      if (g_str_equal (reloaded->key, metric->key) && reloaded->total.weight == metric->total.weight &&
          reloaded->total.count == metric->total.count)
        {
          g_array_append_vals (metric->batches, reloaded->batches->data, reloaded->batches->len);
          g_atomic_int_set (&metric->loaded, true);
          return true;
        }
    }
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_FILE_CHANGED,
                       _ ("The file has changed since it was opened. Open it again."));
  return false;
}

/* Loads the metric with `key`, or every unloaded metric if `key` is nullptr. */
static bool
load_lazy_metrics (EmberProfile *self, const char *key, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lazy_lock);
  g_autoptr (EmberProfile) lazy_profile = nullptr;

  for (guint i = 0; i < self->metrics->len; i++)
    {
      EmberMetric *metric = g_ptr_array_index (self->metrics, i);

      if (metric->loaded || (key != nullptr && !g_str_equal (metric->key, key)))
        continue;
      if (lazy_profile == nullptr)
        {
          lazy_profile = self->lazy_load (self, key, self->lazy_data, cancellable, error);
          if (lazy_profile == nullptr)
            return false;
          ember_arena_adopt (&self->sample_memory, &lazy_profile->sample_memory);
        }
      if (!adopt_samples (metric, lazy_profile, error))
        return false;
    }
  return true;
}

bool
ember_profile_load_all_metrics (EmberProfile *self, GCancellable *cancellable, GError **error)
{
  const GArray *captures = ember_profile_find_metric (self, nullptr)->captures;

  if (captures == nullptr)
    return load_lazy_metrics (self, nullptr, cancellable, error);
  for (guint i = 0; i < captures->len; i++)
    if (!load_lazy_metrics (g_array_index (captures, EmberCapture, i).profile, nullptr, cancellable, error))
      return false;
  return true;
}

const GArray *
ember_profile_get_samples (EmberProfile *self, const EmberMetric *metric, GCancellable *cancellable, GError **error)
{
  if (!g_atomic_int_get (&metric->loaded) && !load_lazy_metrics (self, metric->key, cancellable, error))
    return nullptr;
  return metric->batches;
}

double
ember_metric_get_amount (const EmberMetric *self, guint64 weight)
{
  return self->decimals == 0 ? (double) weight : (double) weight / pow (10, self->decimals);
}

EmberLabel
ember_metric_format (const EmberMetric *self, guint64 weight)
{
  return ember_format_amount (ember_metric_get_amount (self, weight), self->spec.unit);
}

EmberLabel
ember_metric_format_compact (const EmberMetric *self, guint64 weight)
{
  return ember_format_compact (ember_metric_get_amount (self, weight), self->spec.unit);
}

void
ember_metric_append_exact (const EmberMetric *self, GString *text, guint64 weight)
{
  char digits[32];

  g_string_append_len (text, digits,
                       g_snprintf (digits, sizeof digits, "%0*" G_GUINT64_FORMAT, (int) self->decimals + 1, weight));
  if (self->decimals == 0)
    return;
  g_string_insert_c (text, (gssize) (text->len - self->decimals), '.');
  while (text->str[text->len - 1] == '0' && text->str[text->len - 2] != '.')
    g_string_truncate (text, text->len - 1);
}

char *
ember_metric_describe_part (const EmberMetric *self, guint64 weight)
{
  const EmberLabel total_label = ember_metric_format (self, self->total.weight);

  if (weight == self->total.weight)
    return g_strdup (total_label.text);
  return g_strdup_printf (_ ("%s of %s (%s)"), ember_metric_format_compact (self, weight).text, total_label.text,
                          ember_format_share (weight, self->total.weight).text);
}

EmberProfile *
ember_metric_get_capture (const EmberMetric *self, const EmberProfile *profile)
{
  if (self->captures == nullptr)
    return (EmberProfile *) profile;
  return self->captures->len == 1 ? g_array_index (self->captures, EmberCapture, 0).profile : nullptr;
}

bool
ember_metric_has_counts (const EmberMetric *self)
{
  return self->spec.count_kind != EMBER_COUNT_KIND_UNKNOWN && self->total.count != self->total.weight;
}
