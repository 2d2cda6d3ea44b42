#include "model/events/time-spent.h"

#include <glib/gi18n.h>

#include "model/events/coverage.h"
#include "model/store/metric-role.h"

/* The thread under which the GC pauses are indexed. */
static constexpr EmberThreadId PAUSE_THREAD = 0;
static constexpr guint EVENTS_PER_CHECK = 4096;
static constexpr guint MAIN_ACTIVITY_DIVISOR = 5;

/* The union of the waits of one metric and of all that precede it. */
typedef struct
{
  EmberActivity activity;
  const EmberMetric *metric;
  GArray *ranges;
} WaitLayer;

struct EmberActivityIndex
{
  EmberProfile *profile;
  GArray *layers; /* WaitLayer */
  GArray *pauses;
  GArray *paused_waits; /* the last layer, on a clock that advances only during pauses */
  const EmberMetric *cpu_metric;
  GArray *cpu_samples; /* points, weighted by nanoseconds */
};

static const struct
{
  const char *id;
  const char *label;
  EmberMetricRole role; /* of a wait */
} activities[EMBER_N_ACTIVITIES] = {
  [EMBER_ACTIVITY_LOCK] = { "lock", N_ ("Lock"), EMBER_METRIC_ROLE_LOCK_WAIT },
  [EMBER_ACTIVITY_IO] = { "io", N_ ("I/O"), EMBER_METRIC_ROLE_IO_WAIT },
  [EMBER_ACTIVITY_SLEEP] = { "sleep", N_ ("Sleep"), EMBER_METRIC_ROLE_SLEEP },
  [EMBER_ACTIVITY_PARK] = { "park", N_ ("Park or wait"), EMBER_METRIC_ROLE_OTHER_WAIT },
  [EMBER_ACTIVITY_GC_PAUSE] = { "gc-pause", N_ ("GC pause"), EMBER_METRIC_ROLE_OTHER },
  [EMBER_ACTIVITY_RUNNING] = { "running", N_ ("Running"), EMBER_METRIC_ROLE_OTHER },
  [EMBER_ACTIVITY_UNACCOUNTED] = { "unaccounted", N_ ("Unaccounted"), EMBER_METRIC_ROLE_OTHER },
};

const char *
ember_activity_get_id (EmberActivity activity)
{
  return activities[activity].id;
}

const char *
ember_activity_get_label (EmberActivity activity)
{
  return _ (activities[activity].label);
}

static GArray *
create_ranges (void)
{
  return g_array_new (false, false, sizeof (EmberCoveredRange));
}

/* Appends the samples of a wait metric as ranges, and those of another as points. */
[[nodiscard]] static bool
append_samples (
    GArray *ranges, EmberProfile *profile, const EmberMetric *metric, GCancellable *cancellable, GError **error)
{
  const GArray *batches = ember_profile_get_samples (profile, metric, cancellable, error);
  const bool is_cpu = ember_metric_get_role (metric) == EMBER_METRIC_ROLE_CPU;
  const double scale = is_cpu ? ember_metric_estimate_seconds (metric, profile, 1) * 1e9 : 0;

  if (batches == nullptr)
    return false;
  for (guint i = 0; i < batches->len; i++)
    for (guint32 j = 0; j < g_array_index (batches, EmberBatch, i).length; j++)
      {
        const EmberSample sample = ember_batch_get (&g_array_index (batches, EmberBatch, i), j);
        const EmberCoveredRange range = { .thread = sample.thread,
                                          .start = sample.time,
                                          .end = sample.time + (is_cpu ? 0 : sample.duration),
                                          .weight =
                                              (guint64) fmin ((double) sample.cost.weight * scale + 0.5, 0x1p62) };

        if (!ember_memory_poll_append (ranges, cancellable))
          return ember_cancellable_check (cancellable, error);
        if (sample.time != EMBER_NO_TIME)
          g_array_append_val (ranges, range);
      }
  ember_coverage_finish (ranges);
  return true;
}

static const GArray *
get_all_waits (const EmberActivityIndex *self)
{
  return self->layers->len > 0 ? g_array_index (self->layers, WaitLayer, self->layers->len - 1).ranges : nullptr;
}

[[nodiscard]] static bool
add_wait_layers (EmberActivityIndex *self, EmberActivity activity, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < self->profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (self->profile->metrics, i);

      if (ember_metric_get_role (metric) != activities[activity].role || !metric->has_times ||
          metric->spec.unit != EMBER_UNIT_NANOSECONDS)
        continue;

      const GArray *previous = get_all_waits (self);
      const WaitLayer layer = { activity, metric, create_ranges () };

      if (previous != nullptr && ember_memory_poll (previous->len * sizeof (EmberCoveredRange) * 3, cancellable))
        g_array_append_vals (layer.ranges, previous->data, previous->len);
      g_array_append_val (self->layers, layer);
      if (!append_samples (layer.ranges, self->profile, metric, cancellable, error))
        return false;
    }
  return true;
}

static gint64
get_paused_time (const EmberActivityIndex *self, gint64 time)
{
  return (gint64) ember_coverage_measure (self->pauses, PAUSE_THREAD, G_MININT64, time);
}

static void
add_pauses (EmberActivityIndex *self)
{
  const GArray *markers = self->profile->markers, *waits = get_all_waits (self);

  for (guint i = 0; i < markers->len; i++)
    {
      const EmberMarker *marker = &g_array_index (markers, EmberMarker, i);

      g_array_append_vals (
          self->pauses, &(EmberCoveredRange){ PAUSE_THREAD, marker->time, .end = marker->time + marker->duration }, 1);
    }
  ember_coverage_finish (self->pauses);
  for (guint i = 0; waits != nullptr && i < waits->len; i++)
    {
      EmberCoveredRange range = g_array_index (waits, EmberCoveredRange, i);

      range.start = get_paused_time (self, range.start);
      range.end = get_paused_time (self, range.end);
      if (range.start < range.end)
        g_array_append_val (self->paused_waits, range);
    }
  ember_coverage_finish (self->paused_waits);
}

/* Prefers a metric that measures time to one that counts samples. */
static const EmberMetric *
find_cpu_metric (const EmberProfile *profile)
{
  const EmberMetric *best = nullptr;

  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

      if (ember_metric_get_role (metric) == EMBER_METRIC_ROLE_CPU && metric->has_times &&
          (best == nullptr || (metric->spec.on_cpu && !best->spec.on_cpu)))
        best = metric;
    }
  return best;
}

EmberActivityIndex *
ember_activity_index_new (EmberProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberActivityIndex) self = g_atomic_rc_box_new (EmberActivityIndex);

  *self = (EmberActivityIndex){ .profile = ember_profile_ref (profile),
                                .layers = g_array_new (false, false, sizeof (WaitLayer)),
                                .pauses = create_ranges (),
                                .paused_waits = create_ranges (),
                                .cpu_metric = find_cpu_metric (profile),
                                .cpu_samples = create_ranges () };
  for (guint activity = 0; activity < EMBER_ACTIVITY_GC_PAUSE; activity++)
    if (!add_wait_layers (self, (EmberActivity) activity, cancellable, error))
      return nullptr;
  add_pauses (self);
  if (self->cpu_metric != nullptr && !append_samples (self->cpu_samples, profile, self->cpu_metric, cancellable, error))
    return nullptr;
  return ember_cancellable_check (cancellable, error) ? g_steal_pointer (&self) : nullptr;
}

static void
finalize_index (gpointer data)
{
  EmberActivityIndex *self = data;

  for (guint i = 0; i < self->layers->len; i++)
    g_array_unref (g_array_index (self->layers, WaitLayer, i).ranges);
  g_array_unref (self->layers);
  g_array_unref (self->pauses);
  g_array_unref (self->paused_waits);
  g_array_unref (self->cpu_samples);
  ember_profile_unref (self->profile);
}

EmberActivityIndex *
ember_activity_index_ref (EmberActivityIndex *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_activity_index_unref (EmberActivityIndex *self)
{
  g_atomic_rc_box_release_full (self, finalize_index);
}

/* Adds the event's waits to `layer_times`, and the rest to `time_spent`. */
static void
measure_event (const EmberActivityIndex *self,
               const EmberEventTable *table,
               guint32 row,
               EmberTimeSpent *time_spent,
               guint64 *layer_times)
{
  const EmberThreadId thread = table->threads[row];
  const gint64 start = ember_event_table_get_time (table, row);
  const gint64 end = start + ember_event_table_get_duration (table, row);
  guint64 *times = time_spent->nanoseconds;
  guint64 waited = 0;

  if (start == EMBER_NO_TIME || time_spent->total > G_MAXINT64)
    return;
  time_spent->total += (guint64) (end - start);
  for (guint i = 0; i < self->layers->len; i++)
    {
      const guint64 covered =
          ember_coverage_measure (g_array_index (self->layers, WaitLayer, i).ranges, thread, start, end);

      layer_times[i] += covered - waited;
      waited = covered;
    }

  const gint64 paused_start = get_paused_time (self, start), paused_end = get_paused_time (self, end);

  times[EMBER_ACTIVITY_GC_PAUSE] += (guint64) (paused_end - paused_start) -
                                    ember_coverage_measure (self->paused_waits, thread, paused_start, paused_end);
  times[EMBER_ACTIVITY_RUNNING] = ember_add_saturating (
      times[EMBER_ACTIVITY_RUNNING], ember_coverage_measure (self->cpu_samples, thread, start, end + 1));
}

EmberTimeSpent
ember_activity_index_measure (const EmberActivityIndex *self, const EmberEventSet *events, GCancellable *cancellable)
{
  g_return_val_if_fail (events->table->profile == self->profile, (EmberTimeSpent){});

  EmberTimeSpent time_spent = { .n_events = events->rows->len };
  g_autofree guint64 *layer_times = g_new0 (guint64, self->layers->len + 1);
  guint64 *times = time_spent.nanoseconds;
  guint64 longest_layer_times[EMBER_N_ACTIVITIES] = {};

  for (guint i = 0; i < events->rows->len && (i % EVENTS_PER_CHECK != 0 || !g_cancellable_is_cancelled (cancellable));
       i++)
    measure_event (self, events->table, ember_event_set_get_row (events, i), &time_spent, layer_times);

  guint64 remaining = time_spent.total - times[EMBER_ACTIVITY_GC_PAUSE];

  for (guint i = 0; i < self->layers->len; i++)
    {
      const WaitLayer *layer = &g_array_index (self->layers, WaitLayer, i);

      times[layer->activity] += layer_times[i];
      remaining -= layer_times[i];
      if (layer_times[i] <= longest_layer_times[layer->activity])
        continue;
      longest_layer_times[layer->activity] = layer_times[i];
      time_spent.metrics[layer->activity] = layer->metric;
    }
  if (times[EMBER_ACTIVITY_RUNNING] > 0)
    time_spent.metrics[EMBER_ACTIVITY_RUNNING] = self->cpu_metric;
  times[EMBER_ACTIVITY_RUNNING] = MIN (times[EMBER_ACTIVITY_RUNNING], remaining);
  times[EMBER_ACTIVITY_UNACCOUNTED] = remaining - times[EMBER_ACTIVITY_RUNNING];
  return time_spent;
}

/* The JDK samples only a few threads at a time, so a thread with samples probably also ran in the unaccounted time. */
const EmberMetric *
ember_time_spent_get_main_metric (const EmberTimeSpent *self)
{
  const EmberMetric *metric = nullptr;
  guint64 longest_time = self->total / MAIN_ACTIVITY_DIVISOR;

  for (guint activity = 0; activity < EMBER_N_ACTIVITIES; activity++)
    {
      const guint64 time = self->nanoseconds[activity] +
                           (activity == EMBER_ACTIVITY_RUNNING ? self->nanoseconds[EMBER_ACTIVITY_UNACCOUNTED] : 0);

      if (self->metrics[activity] != nullptr && time >= longest_time)
        {
          metric = self->metrics[activity];
          longest_time = time;
        }
    }
  return metric;
}
