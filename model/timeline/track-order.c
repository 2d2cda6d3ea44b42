#include "model/timeline/track-order.h"

#include "model/analysis/timeline.h"

/* With more pools and threads than this, the series go above them, where they are visible without scrolling. */
static constexpr guint MAX_TRACKS_ABOVE_SERIES = 12;

/* The sums of the listed threads in one row of the map. */
typedef struct
{
  guint64 weight;
  guint32 n_threads;
  guint32 next_index; /* for a pool: the position of its next member in the result */
} RowSummary;

typedef struct
{
  const EmberTrackMap *map;
  RowSummary *rows;
  GArray *threads;    /* EmberTrack */
  GArray *top_tracks; /* EmberTrack: the pools, and the threads outside them */
} TrackLister;

static const EmberThread *
get_thread (const EmberTrackMap *map, const EmberTrack *track)
{
  return ember_symbols_get_thread (map->profile->symbols, track->thread);
}

static int
compare_tracks (gconstpointer a, gconstpointer b, gpointer map)
{
  const EmberTrack *first = a, *second = b;

  if (first->weight != second->weight)
    return EMBER_COMPARE (second->weight, first->weight);
  if (get_thread (map, first)->tid != get_thread (map, second)->tid)
    return EMBER_COMPARE (get_thread (map, first)->tid, get_thread (map, second)->tid);
  return EMBER_COMPARE (get_thread (map, first)->key, get_thread (map, second)->key);
}

static void
list_threads (TrackLister *self, EmberSlice *slice, const EmberCurveSet *costs, const EmberThreadStates *states)
{
  const GArray *thread_costs = ember_slice_get_threads (slice);

  for (guint i = 0; i < thread_costs->len; i++)
    {
      const EmberThreadCost *cost = &g_array_index (thread_costs, EmberThreadCost, i);

      self->rows[ember_get_thread_row (cost->thread)] = (RowSummary){ cost->cost.weight, .n_threads = 1 };
    }
  for (EmberThreadId thread = 0; thread < self->map->n_threads; thread++)
    {
      const guint32 row = ember_get_thread_row (thread), pool_row = self->map->pool_rows[thread];
      EmberTrack track = { EMBER_TRACK_THREAD, .start = G_MAXDOUBLE, .row = row, .thread = thread,
                           .weight = self->rows[row].weight };

      if (self->rows[row].n_threads == 0 && !ember_thread_states_has_row (states, row))
        continue;
      ember_curve_set_extend_range (costs, row, &track.start, &track.end);
      for (guint state = 0; states != nullptr && state < EMBER_N_THREAD_STATES; state++)
        ember_curve_set_extend_range (states->durations[state], row, &track.start, &track.end);
      g_array_append_val (self->threads, track);
      if (pool_row != EMBER_NONE)
        {
          self->rows[pool_row].weight += track.weight;
          self->rows[pool_row].n_threads++;
        }
    }
  g_array_sort_with_data (self->threads, compare_tracks, (gpointer) self->map);
}

static void
list_top_tracks (TrackLister *self)
{
  for (guint i = 0; i < self->threads->len; i++)
    {
      EmberTrack *track = &g_array_index (self->threads, EmberTrack, i);
      const guint32 pool_row = self->map->pool_rows[track->thread];

      track->is_member = pool_row != EMBER_NONE && (self->rows[pool_row].n_threads > 1 ||
                                                    get_thread (self->map, track)->kind != EMBER_THREAD_KIND_PLATFORM);
      if (!track->is_member)
        g_array_append_vals (self->top_tracks, track, 1);
      else if (self->rows[pool_row].next_index++ == 0)
        g_array_append_vals (self->top_tracks,
                             &(EmberTrack){ EMBER_TRACK_POOL, .row = pool_row, .thread = track->thread,
                                            .n_members = self->rows[pool_row].n_threads,
                                            .weight = self->rows[pool_row].weight },
                             1);
    }
  g_array_sort_with_data (self->top_tracks, compare_tracks, (gpointer) self->map);
}

/* Returns the index of the first top track with a thread of `kind` in the process `pid`, or EMBER_NONE. */
static guint32
find_pool (const TrackLister *self, EmberThreadKind kind, gint64 pid)
{
  for (guint32 i = 0; i < self->top_tracks->len; i++)
    {
      const EmberThread *thread = get_thread (self->map, &g_array_index (self->top_tracks, EmberTrack, i));

      if (thread->kind == kind && thread->pid == pid)
        return i;
    }
  return EMBER_NONE;
}

/* Appends the top track with `index`, and reserves the tracks of its members. */
static void
append_top_track (TrackLister *self, GArray *tracks, guint32 index)
{
  const EmberTrack *track = &g_array_index (self->top_tracks, EmberTrack, index);

  self->rows[track->row].next_index = g_array_append_vals (tracks, track, 1)->len;
  g_array_set_size (tracks, tracks->len + track->n_members);
}

static void
append_thread_tracks (TrackLister *self, GArray *tracks)
{
  for (guint32 i = 0; i < self->top_tracks->len; i++)
    {
      const EmberThread *thread = get_thread (self->map, &g_array_index (self->top_tracks, EmberTrack, i));

      if (thread->kind == EMBER_THREAD_KIND_CARRIER &&
          find_pool (self, EMBER_THREAD_KIND_VIRTUAL, thread->pid) != EMBER_NONE)
        continue;
      append_top_track (self, tracks, i);

      const guint32 carriers = thread->kind == EMBER_THREAD_KIND_VIRTUAL
                                   ? find_pool (self, EMBER_THREAD_KIND_CARRIER, thread->pid)
                                   : EMBER_NONE;

      if (carriers != EMBER_NONE)
        append_top_track (self, tracks, carriers);
    }
  for (guint i = 0; i < self->threads->len; i++)
    {
      const EmberTrack *track = &g_array_index (self->threads, EmberTrack, i);

      if (track->is_member)
        g_array_index (tracks, EmberTrack, self->rows[self->map->pool_rows[track->thread]].next_index++) = *track;
    }
}

static void
append_series_tracks (const EmberTrackMap *map, GArray *tracks)
{
  for (guint32 i = 0; i < map->series->len; i++)
    g_array_append_vals (tracks, &(EmberTrack){ EMBER_TRACK_SERIES, .row = i }, 1);
}

GArray *
ember_list_tracks (const EmberTrackMap *map,
                   EmberSlice *slice,
                   const EmberCurveSet *costs,
                   const EmberThreadStates *states,
                   bool has_requests)
{
  g_autofree RowSummary *rows = ember_new_large (RowSummary, map->n_rows);
  g_autoptr (GArray) threads = g_array_new (false, false, sizeof (EmberTrack));
  g_autoptr (GArray) top_tracks = g_array_new (false, false, sizeof (EmberTrack));
  GArray *tracks = g_array_new (false, false, sizeof (EmberTrack));
  TrackLister lister = { map, rows, threads, top_tracks };

  list_threads (&lister, slice, costs, states);
  list_top_tracks (&lister);

  g_array_append_vals (tracks, &(EmberTrack){ EMBER_TRACK_ALL_THREADS, .weight = slice->total.weight }, 1);
  if (map->profile->markers->len > 0)
    g_array_append_vals (tracks, &(EmberTrack){ .kind = EMBER_TRACK_PAUSES }, 1);
  if (has_requests)
    g_array_append_vals (tracks, &(EmberTrack){ .kind = EMBER_TRACK_REQUESTS }, 1);
  if (top_tracks->len > MAX_TRACKS_ABOVE_SERIES)
    append_series_tracks (map, tracks);
  append_thread_tracks (&lister, tracks);
  if (top_tracks->len <= MAX_TRACKS_ABOVE_SERIES)
    append_series_tracks (map, tracks);
  return tracks;
}
