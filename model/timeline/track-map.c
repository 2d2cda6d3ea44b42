#include "model/timeline/track-map.h"

#include "model/base/hash.h"
#include "model/store/thread-pools.h"

static void
assign_pool_rows (EmberTrackMap *self)
{
  g_auto (EmberMap) row_of_pool = {};

  self->pool_names = ember_symbols_find_pools (self->profile->symbols, self->n_threads);
  self->pool_rows = ember_new_large (guint32, self->n_threads);
  for (EmberThreadId thread = 0; thread < self->n_threads; thread++)
    {
      const gint64 pid = ember_symbols_get_thread (self->profile->symbols, thread)->pid;
      const char *name = self->pool_names[thread];

      self->pool_rows[thread] = EMBER_NONE;
      if (name != nullptr)
        self->pool_rows[thread] =
            ember_map_add (&row_of_pool, ember_hash_pair ((guint64) pid, (guintptr) name), self->n_rows);
      self->n_rows += self->pool_rows[thread] == self->n_rows;
    }
}

static EmberPeakIndex *
index_pauses (const EmberProfile *profile, GCancellable *cancellable)
{
  g_autoptr (GArray) values = g_array_new (false, false, sizeof (EmberTimedValue));

  for (guint i = 0; i < profile->markers->len; i++)
    {
      const EmberMarker *marker = &g_array_index (profile->markers, EmberMarker, i);
      const EmberTimedValue value = ember_make_timed_value (profile, marker->time, marker->duration,
                                                            (double) MAX (marker->duration, 1), EMBER_NONE);

      g_array_append_val (values, value);
    }
  return ember_peak_index_new (values, cancellable);
}

/* A load describes the interval before its point, and a size the interval after it. */
static EmberPeakIndex *
index_series (const EmberProfile *profile, const EmberSeries *series, GCancellable *cancellable)
{
  g_autoptr (GArray) values = g_array_new (false, false, sizeof (EmberTimedValue));

  for (guint i = 0; i < series->points->len; i++)
    {
      const EmberPoint *point = &g_array_index (series->points, EmberPoint, i);
      gint64 start = point->time, end = point->time;

      if (series->unit == EMBER_UNIT_FRACTION)
        start = i > 0 ? point[-1].time : profile->start;
      else
        end = i + 1 < series->points->len ? point[1].time : profile->end;

      const EmberTimedValue value = ember_make_timed_value (profile, start, end - start, point->value, EMBER_NONE);

      g_array_append_val (values, value);
    }
  return ember_peak_index_new (values, cancellable);
}

EmberTrackMap *
ember_track_map_new (EmberProfile *profile, GCancellable *cancellable)
{
  g_return_val_if_fail (profile->start != EMBER_NO_TIME, nullptr);

  EmberTrackMap *self = g_atomic_rc_box_new0 (EmberTrackMap);

  self->profile = ember_profile_ref (profile);
  self->n_threads = ember_symbols_count_threads (profile->symbols);
  self->n_rows = ember_get_thread_row (self->n_threads);
  assign_pool_rows (self);
  self->pauses = index_pauses (profile, cancellable);
  self->series = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_peak_index_free);
  for (guint i = 0; i < profile->series->len; i++)
    g_ptr_array_add (self->series, index_series (profile, g_ptr_array_index (profile->series, i), cancellable));
  return self;
}

static void
track_map_finalize (gpointer data)
{
  EmberTrackMap *self = data;

  g_free (self->pool_rows);
  g_free ((gpointer) self->pool_names);
  ember_peak_index_free (self->pauses);
  g_ptr_array_unref (self->series);
  ember_profile_unref (self->profile);
}

EmberTrackMap *
ember_track_map_ref (EmberTrackMap *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_track_map_unref (EmberTrackMap *self)
{
  g_atomic_rc_box_release_full (self, track_map_finalize);
}
