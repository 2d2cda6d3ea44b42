/* The names and tooltips of the tracks in an EmberTrackList. */
#include "ui/views/timeline/tracks-private.h"

#include <glib/gi18n.h>

#include "model/store/names.h"

char *
ember_track_list_dup_name (const EmberTrackList *self, const EmberTrack *track)
{
  switch (track->kind)
    {
    case EMBER_TRACK_PAUSES:
      return g_strdup (_ ("GC pauses"));
    case EMBER_TRACK_REQUESTS:
      return g_strdup (self->data->requests->label);
    case EMBER_TRACK_SERIES:
      return g_strdup (((const EmberSeries *) g_ptr_array_index (self->profile->series, track->row))->label);
    case EMBER_TRACK_POOL:
      return g_strdup (self->data->map->pool_names[track->thread]);
    case EMBER_TRACK_THREAD:
      return ember_thread_dup_title (ember_symbols_get_thread (self->profile->symbols, track->thread));
    default:
      return g_strdup (_ ("All threads"));
    }
}

static GString *
start_line (GString *text)
{
  return g_string_append_c (text, '\n');
}

static EmberLabel
format_duration (double nanoseconds)
{
  return ember_format_amount (nanoseconds, EMBER_UNIT_NANOSECONDS);
}

static void
describe_pause (const EmberTrackList *self, GString *text, double x)
{
  const guint32 index = ember_track_list_pick_value (self, self->data->map->pauses, x);

  if (index == EMBER_NONE)
    return;

  const EmberMarker *marker = &g_array_index (self->profile->markers, EmberMarker, index);

  g_string_append_printf (start_line (text), _ ("%s: %s"), marker->label,
                          format_duration ((double) marker->duration).text);
}

static void
describe_requests (const EmberTrackList *self, GString *text, double x)
{
  const EmberRequestTrack *requests = self->data->requests;
  const guint32 index = ember_track_list_pick_value (self, requests->latencies, x);

  if (index == EMBER_NONE)
    return;

  const EmberTimedValue *request = ember_peak_index_get (requests->latencies, index);
  const char *name = ember_request_track_get_name (requests, index);

  g_string_append_printf (start_line (text), _ ("Slowest here: %s"), format_duration (request->value).text);
  if (*name != '\0')
    g_string_append_printf (start_line (text), "%s", name);
  if (request->thread != EMBER_NONE)
    {
      g_autofree char *title =
          ember_thread_dup_title (ember_symbols_get_thread (self->profile->symbols, request->thread));

      g_string_append_printf (start_line (text), _ ("Thread: %s"), title);
    }
}

static void
describe_series (const EmberTrackList *self, GString *text, const EmberTrack *track, double x)
{
  const EmberSeries *series = g_ptr_array_index (self->profile->series, track->row);
  const EmberPeakIndex *values = g_ptr_array_index (self->data->map->series, track->row);
  const guint32 index = ember_track_list_pick_value (self, values, x);

  if (index != EMBER_NONE)
    g_string_append (start_line (text),
                     ember_format_amount (ember_peak_index_get (values, index)->value, series->unit).text);
}

static void
describe_state (const EmberTrackList *self, GString *text, EmberThreadId thread, double x)
{
  const EmberSymbols *symbols = self->profile->symbols;
  const EmberStateSpan *span =
      ember_thread_states_find (self->data->states, thread, ember_track_list_get_time (self, x + 0.5));

  if (span == nullptr)
    return;

  const EmberStateEvent *event = span->event;
  const gint64 duration =
      event->frame != EMBER_NONE && !event->is_sampled ? event->end - event->start : span->end - span->start;
  g_autofree char *description = ember_state_event_describe (event, symbols);

  g_string_append (start_line (text), description);
  g_string_append_printf (start_line (text),
                          event->is_sampled ? _ ("For about %s, estimated from samples") : _ ("For %s"),
                          format_duration ((double) duration).text);
  if (event->frame == EMBER_NONE)
    return;

  const EmberFrame *frame = ember_symbols_get_frame (symbols, event->frame);
  g_autofree char *method = ember_function_dup_label (ember_symbols_get_function (symbols, frame->function));

  if (frame->line > 0)
    g_string_append_printf (start_line (text), _ ("In %s, line %u"), method, frame->line);
  else
    g_string_append_printf (start_line (text), _ ("In %s"), method);
}

/* Lists the time in each state during [from, to), or with `as_threads` the mean number of threads in it. */
static void
describe_durations (const EmberTrackList *self, GString *text, guint32 row, double from, double to, bool as_threads)
{
  for (guint state = 0; state < EMBER_N_THREAD_STATES; state++)
    {
      const double duration = ember_curve_set_sum (self->data->states->durations[state], row, from, to);
      const char *label = ember_thread_state_get_label ((EmberThreadState) state);

      if (duration > 0 && as_threads)
        g_string_append_printf (start_line (text), _ ("%s: %s threads"), label,
                                ember_format_ratio (duration / (to - from)).text);
      else if (duration > 0)
        g_string_append_printf (start_line (text), _ ("%s: %s"), label, format_duration (duration).text);
    }
}

static void
describe_plot (const EmberTrackList *self, GString *text, const EmberTrack *track, double x)
{
  const double from = ember_track_list_get_time (self, x), to = ember_track_list_get_time (self, x + 1);

  g_string_append_printf (start_line (text), _ ("At %s"), ember_format_time ((gint64) from, (gint64) (to - from)).text);
  if (track->kind == EMBER_TRACK_REQUESTS)
    describe_requests (self, text, x);
  else if (track->kind == EMBER_TRACK_SERIES)
    describe_series (self, text, track, x);
  else if (track->kind == EMBER_TRACK_THREAD && self->data->states != nullptr)
    describe_state (self, text, track->thread, x);
  else if (track->kind != EMBER_TRACK_PAUSES && self->data->states != nullptr)
    describe_durations (self, text, track->row, from, to, true);
  describe_pause (self, text, x);
}

/* The tooltip of a name has the totals of the visible range. */
gboolean
ember_track_list_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  EmberTrackList *self = EMBER_TRACK_LIST (widget);

  if (self->data == nullptr || self->drag != EMBER_TRACK_DRAG_NONE)
    return false;

  const EmberTrack *track = ember_track_list_get_track (self, keyboard ? ember_track_list_find_cursor (self)
                                                                       : ember_track_list_pick (self, y));
  const bool has_costs = track->kind == EMBER_TRACK_ALL_THREADS || ember_track_has_threads (track);
  g_autofree char *name = ember_track_list_dup_name (self, track);
  g_autoptr (GString) text = g_string_new (name);

  if (has_costs)
    g_string_printf (text, _ ("%s: %s"), name, ember_metric_format (self->data->slice->metric, track->weight).text);
  if (!keyboard && x >= EMBER_TRACK_LABEL_WIDTH && x < EMBER_TRACK_LABEL_WIDTH + ember_track_list_get_plot_width (self))
    describe_plot (self, text, track, x);
  else if (has_costs && self->data->states != nullptr)
    describe_durations (self, text, track->row, self->viewport.from, self->viewport.to, false);
  gtk_tooltip_set_text (tooltip, text->str);
  return true;
}
