/* The pointer and the keyboard in an EmberTrackList. */
#include "ui/views/timeline/tracks-private.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/paint.h"

static constexpr double DRAG_THRESHOLD = 3;
static constexpr double KEY_PAN_FRACTION = 0.25;
/* The space on each side of an interval that is zoomed to, in multiples of its duration. */
static constexpr double ZOOM_MARGIN = 0.25;

static bool
is_on_tracks (EmberTrackList *self, double x, double y)
{
  return self->data != nullptr && gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT) == GTK_WIDGET (self);
}

static EmberStep
make_time_step (double from, double to)
{
  return (EmberStep){ .kind = EMBER_STEP_TIME, .from = (gint64) MIN (from, to), .to = (gint64) MAX (from, to) };
}

/* A drag with Shift or the middle button pans, and so does one on the axis of a zoomed timeline. */
static void
on_drag_begin (EmberTrackList *self, double x, double y, GtkGesture *gesture)
{
  const guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));
  const bool is_pan = button == GDK_BUTTON_MIDDLE ||
                      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture)) & GDK_SHIFT_MASK ||
                      (y < self->row_height && ember_viewport_is_zoomed (&self->viewport));

  if (!is_on_tracks (self, x, y) || button > GDK_BUTTON_MIDDLE)
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
      return;
    }
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->drag = is_pan ? EMBER_TRACK_DRAG_PAN : EMBER_TRACK_DRAG_CLICK;
  self->drag_start = GRAPHENE_POINT_INIT ((float) x, (float) y);
  self->drag_x = x;
  self->drag_viewport = self->viewport;
  self->drag_scroll = gtk_adjustment_get_value (self->scroll);
}

static void
on_drag_update (EmberTrackList *self, double dx, double dy)
{
  self->drag_x = (double) self->drag_start.x + dx;
  if (self->drag == EMBER_TRACK_DRAG_CLICK && fabs (dx) > DRAG_THRESHOLD)
    self->drag = EMBER_TRACK_DRAG_RANGE;
  if (self->drag == EMBER_TRACK_DRAG_PAN)
    {
      self->viewport = self->drag_viewport;
      ember_viewport_pan (&self->viewport, -dx / ember_track_list_get_plot_width (self));
      gtk_adjustment_set_value (self->scroll, self->drag_scroll - dy);
      ember_track_list_update_viewport (self);
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Returns the pause or the request at `x` in `track`, or nullptr. */
static const EmberTimedValue *
pick_event (const EmberTrackList *self, const EmberTrack *track, double x)
{
  if (x < EMBER_TRACK_LABEL_WIDTH || (track->kind != EMBER_TRACK_PAUSES && track->kind != EMBER_TRACK_REQUESTS))
    return nullptr;

  const EmberPeakIndex *values =
      track->kind == EMBER_TRACK_PAUSES ? self->data->map->pauses : self->data->requests->latencies;
  const guint32 index = ember_track_list_pick_value (self, values, x);

  return index != EMBER_NONE ? ember_peak_index_get (values, index) : nullptr;
}

/* A click on a name keeps the time filter, and one in a plot removes it. */
static void
apply_click (EmberTrackList *self, guint position, double x, bool toggle)
{
  const EmberTrack *track = ember_track_list_get_track (self, position);
  const EmberTimedValue *event = pick_event (self, track, x);

  if (track->kind == EMBER_TRACK_POOL && x < EMBER_TRACK_EXPANDER_WIDTH)
    ember_track_list_toggle_pool (self, track);
  else if (track->kind == EMBER_TRACK_REQUESTS && event != nullptr)
    ember_track_list_filter_by_request (self, event);
  else if (position == 0 || ember_track_has_threads (track))
    ember_track_list_filter_by_track (self, position, toggle,
                                      x < EMBER_TRACK_LABEL_WIDTH ? ember_track_list_get_time_step (self) : nullptr);
}

static void
on_drag_end (EmberTrackList *self, double dx, double dy, GtkEventController *gesture)
{
  const bool toggle = (gtk_event_controller_get_current_event_state (gesture) & GDK_CONTROL_MASK) != 0;
  const guint position = ember_track_list_pick (self, (double) self->drag_start.y);
  const EmberStep time = make_time_step (ember_track_list_get_time (self, (double) self->drag_start.x),
                                         ember_track_list_get_time (self, self->drag_x));

  if (self->drag == EMBER_TRACK_DRAG_CLICK)
    apply_click (self, position, self->drag_x, toggle);
  else if (self->drag == EMBER_TRACK_DRAG_RANGE)
    ember_track_list_filter_by_track (self, position, toggle, &time);
  self->drag = EMBER_TRACK_DRAG_NONE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
zoom_to_interval (EmberTrackList *self, gint64 start, gint64 end)
{
  const double margin = ZOOM_MARGIN * (double) (end - start);

  ember_viewport_set_range (&self->viewport, (double) start - margin, (double) end + margin);
  ember_track_list_update_viewport (self);
}

/* A double-click zooms to a pause, a request or a state. On the name of a pool, it expands that. */
static void
on_released (EmberTrackList *self, int n_presses, double x, double y)
{
  if (n_presses != 2 || !is_on_tracks (self, x, y))
    return;

  const EmberTrack *track = ember_track_list_get_track (self, ember_track_list_pick (self, y));
  const EmberTimedValue *event = pick_event (self, track, x);
  const EmberStateSpan *span = nullptr;

  if (track->kind == EMBER_TRACK_THREAD && self->data->states != nullptr && x >= EMBER_TRACK_LABEL_WIDTH)
    span = ember_thread_states_find (self->data->states, track->thread, ember_track_list_get_time (self, x));

  if (event != nullptr)
    zoom_to_interval (self, event->start, event->end);
  else if (span != nullptr)
    zoom_to_interval (self, span->start, span->end);
  else if (track->kind == EMBER_TRACK_POOL && x >= EMBER_TRACK_EXPANDER_WIDTH && x < EMBER_TRACK_LABEL_WIDTH)
    ember_track_list_toggle_pool (self, track);
  else
    return;
  /* The pointer is now over something else, so the drag gesture must not treat this release as a click. */
  self->drag = EMBER_TRACK_DRAG_NONE;
}

static void
on_motion (EmberTrackList *self, double x, double y)
{
  self->pointer_x = x;
}

static gboolean
on_scroll (EmberTrackList *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  const double anchor_fraction = (self->pointer_x - EMBER_TRACK_LABEL_WIDTH) / ember_track_list_get_plot_width (self);

  if (ember_viewport_apply_scroll (&self->viewport, controller, dx, dy, anchor_fraction))
    ember_track_list_update_viewport (self);
  else
    gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) +
                                                dy * ember_get_scroll_step (controller, self->row_height));
  return true;
}

/* `step` is 1 or -1. Above the first thread, all threads are selected. */
static void
select_adjacent_track (EmberTrackList *self, int step)
{
  gint64 position = (gint64) ember_track_list_find_cursor (self) + step;

  while (position > 0 && position < self->track_indices->len &&
         !ember_track_has_threads (ember_track_list_get_track (self, (guint) position)))
    position += step;
  if (position < 0 || position >= self->track_indices->len)
    return;
  ember_track_list_scroll_to (self, (guint) position);
  ember_track_list_filter_by_track (self, (guint) position, false, ember_track_list_get_time_step (self));
}

static void
toggle_selected_pool (EmberTrackList *self)
{
  guint position = ember_track_list_find_cursor (self);

  while (ember_track_list_get_track (self, position)->is_member)
    position--;
  if (ember_track_list_get_track (self, position)->kind == EMBER_TRACK_POOL)
    ember_track_list_toggle_pool (self, ember_track_list_get_track (self, position));
}

/* The keys zoom around the middle of the time filter, if that is visible. */
static double
get_key_anchor (const EmberTrackList *self)
{
  const EmberStep *time = ember_track_list_get_time_step (self);

  if (time == nullptr)
    return 0.5;

  const double fraction = ember_viewport_get_fraction (&self->viewport, ((double) time->from + (double) time->to) / 2);

  return fraction >= 0 && fraction <= 1 ? fraction : 0.5;
}

static gboolean
on_key (EmberTrackList *self, guint key, guint code, GdkModifierType state)
{
  const EmberStep visible_range = make_time_step (self->viewport.from, self->viewport.to);
  const bool is_zoomed = ember_viewport_is_zoomed (&self->viewport);

  if (self->data == nullptr || state & (GDK_ALT_MASK | GDK_CONTROL_MASK))
    return false;

  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    select_adjacent_track (self, key == GDK_KEY_Up ? -1 : 1);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    ember_viewport_pan (&self->viewport, key == GDK_KEY_Left ? -KEY_PAN_FRACTION : KEY_PAN_FRACTION);
  else if (key == GDK_KEY_space)
    toggle_selected_pool (self);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    ember_track_list_filter_by_time (self, is_zoomed ? &visible_range : nullptr);
  else if (key == GDK_KEY_z)
    ember_track_list_toggle_zoom (self);
  else if (key == GDK_KEY_Escape && is_zoomed)
    ember_viewport_set_range (&self->viewport, 0, self->viewport.length);
  else if (key == GDK_KEY_Escape)
    ember_track_list_filter_by_track (self, 0, false, nullptr);
  else if (!ember_viewport_apply_key (&self->viewport, key, get_key_anchor (self)))
    return false;
  ember_track_list_update_viewport (self);
  return true;
}

void
ember_track_list_add_controllers (EmberTrackList *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gpointer drag = ember_add_controller (widget, g_object_new (GTK_TYPE_GESTURE_DRAG, "button", 0, nullptr),
                                        "drag-begin", G_CALLBACK (on_drag_begin));

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  /* A controller gets events before those that were added earlier. */
  ember_add_controller (widget, gtk_gesture_click_new (), "released", G_CALLBACK (on_released));
  ember_add_controller (widget, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  ember_add_controller (widget, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
                        G_CALLBACK (on_scroll));
  ember_add_controller (widget, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
}
