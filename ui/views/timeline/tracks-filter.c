/* Converts between the tracks and the query's thread and time filters. */
#include "ui/views/timeline/tracks-private.h"

#include <glib/gi18n.h>

#include "model/store/names.h"

const EmberStep *
ember_track_list_get_time_step (const EmberTrackList *self)
{
  return ember_query_find_step (ember_session_get_query (self->session), EMBER_STEP_TIME);
}

static const EmberStep *
find_thread_step (const EmberQuery *query)
{
  for (guint i = 0; i < query->n_steps; i++)
    if (query->steps[i].kind == EMBER_STEP_THREADS && ember_step_is_on_timeline (&query->steps[i]))
      return &query->steps[i];
  return nullptr;
}

static const EmberThread *
get_thread (const EmberTrackList *self, const EmberTrack *track)
{
  return ember_symbols_get_thread (self->profile->symbols, track->thread);
}

/* A pool is selected if any of its members is. */
void
ember_track_list_update_selection (EmberTrackList *self)
{
  const EmberStep *step = find_thread_step (ember_session_get_query (self->session));
  g_auto (EmberMap) keys = {};
  guint32 pool_index = 0;

  g_clear_pointer (&self->is_selected, g_free);
  if (step == nullptr || step->threads == nullptr)
    return;

  for (guint i = 0; i < step->threads->len; i++)
    ember_map_add (&keys, g_array_index (step->threads, guint64, i), 0);
  self->is_selected = g_new0 (guint8, self->data->tracks->len);
  for (guint32 index = 0; index < self->data->tracks->len; index++)
    {
      const EmberTrack *track = &g_array_index (self->data->tracks, EmberTrack, index);

      if (track->kind == EMBER_TRACK_POOL)
        pool_index = index;
      else if (track->kind == EMBER_TRACK_THREAD &&
               ember_map_lookup (&keys, get_thread (self, track)->key) != EMBER_NONE)
        self->is_selected[index] = self->is_selected[track->is_member ? pool_index : index] = true;
    }
}

guint
ember_track_list_find_cursor (const EmberTrackList *self)
{
  guint cursor = 0;

  for (guint position = 1; self->is_selected != nullptr && position < self->track_indices->len; position++)
    if (self->is_selected[ember_track_list_get_index (self, position)] &&
        (cursor == 0 || ember_track_list_get_track (self, position)->row == self->cursor_row))
      cursor = position;
  return cursor;
}

static void
replace_filters (EmberTrackList *self, const EmberStep *threads, const EmberStep *time)
{
  g_autoptr (EmberQuery) query =
      ember_query_without_matching_steps (ember_session_get_query (self->session), ember_step_is_on_timeline);

  if (threads != nullptr && threads->threads->len > 0)
    ember_query_append (&query, threads);
  if (time != nullptr && time->from < time->to)
    ember_query_append (&query, time);
  ember_session_set_query (self->session, query);
}

/* Returns a new array of the keys of the threads that are selected after a click on the track with `track_index`. */
static GArray *
list_thread_keys (const EmberTrackList *self, guint32 track_index, bool toggle)
{
  const guint32 last_index = track_index + g_array_index (self->data->tracks, EmberTrack, track_index).n_members;
  GArray *keys = g_array_new (false, false, sizeof (guint64));

  for (guint32 index = 0; index < self->data->tracks->len; index++)
    {
      const EmberTrack *track = &g_array_index (self->data->tracks, EmberTrack, index);
      bool is_selected = index >= track_index && index <= last_index;

      if (toggle)
        is_selected = is_selected ? !self->is_selected[track_index] : self->is_selected[index];
      if (is_selected && track->kind == EMBER_TRACK_THREAD)
        g_array_append_vals (keys, &get_thread (self, track)->key, 1);
    }
  return keys;
}

void
ember_track_list_filter_by_track (EmberTrackList *self, guint position, bool toggle, const EmberStep *time)
{
  const EmberTrack *track = ember_track_list_get_track (self, position);
  const bool extends_selection = toggle && self->is_selected != nullptr;
  g_autoptr (GArray) keys = list_thread_keys (self, ember_track_list_get_index (self, position), extends_selection);
  g_autofree char *label = nullptr;

  if (extends_selection)
    label = g_strdup_printf (ngettext ("%s thread", "%s threads", keys->len), ember_format_count (keys->len).text);
  else if (track->kind == EMBER_TRACK_THREAD && get_thread (self, track)->kind != EMBER_THREAD_KIND_VIRTUAL)
    label = g_strdup (ember_thread_get_name (get_thread (self, track)));
  else
    label = ember_track_list_dup_name (self, track);
  self->cursor_row = track->row;
  replace_filters (self, &(EmberStep){ .kind = EMBER_STEP_THREADS, .text = label, .threads = keys }, time);
}

void
ember_track_list_filter_by_time (EmberTrackList *self, const EmberStep *time)
{
  replace_filters (self, find_thread_step (ember_session_get_query (self->session)), time);
}

void
ember_track_list_filter_by_request (EmberTrackList *self, const EmberTimedValue *request)
{
  g_autoptr (GArray) keys = g_array_new (false, false, sizeof (guint64));
  g_autofree char *label = nullptr;

  if (request->thread != EMBER_NONE)
    {
      const EmberThread *thread = ember_symbols_get_thread (self->profile->symbols, request->thread);

      g_array_append_vals (keys, &thread->key, 1);
      label = ember_thread_dup_title (thread);
      self->cursor_row = ember_get_thread_row (request->thread);
    }
  replace_filters (self, &(EmberStep){ .kind = EMBER_STEP_THREADS, .text = label, .threads = keys },
                   &(EmberStep){ .kind = EMBER_STEP_TIME, .from = request->start, .to = request->end + 1 });
}
