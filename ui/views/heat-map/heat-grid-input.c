/* The pointer and the keyboard in an EmberHeatGrid. */
#include "ui/views/heat-map/heat-grid-private.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/paint.h"

static constexpr double DRAG_THRESHOLD = 3;

/* Filters by the cells from the anchor to the cursor. */
static void
apply_range (EmberHeatGrid *self)
{
  const guint32 anchor = self->anchor != EMBER_NONE ? self->anchor : self->cursor;
  const EmberStep range = { .kind = EMBER_STEP_TIME,
                            .from = MIN (anchor, self->cursor) * self->cell_duration,
                            .to = (MAX (anchor, self->cursor) + 1) * self->cell_duration };
  g_autoptr (EmberQuery) query = ember_query_with_next_range (ember_session_get_query (self->session), &range);

  self->anchor = EMBER_NONE;
  ember_session_set_query (self->session, query);
}

static void
on_drag_begin (EmberHeatGrid *self, double x, double y, GtkGesture *gesture)
{
  const guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));

  self->anchor = EMBER_NONE;
  if (self->data == nullptr || button > GDK_BUTTON_MIDDLE)
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
      return;
    }
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->is_panning = button == GDK_BUTTON_MIDDLE ||
                     gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture)) & GDK_SHIFT_MASK;
  self->drag_viewport = self->viewport;
  self->cursor = ember_heat_grid_pick (self, x, y);
  ember_heat_grid_update_cursor (self);
}

static void
on_drag_update (EmberHeatGrid *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x, y;

  if (self->is_panning)
    {
      self->viewport = self->drag_viewport;
      ember_viewport_pan (&self->viewport, -dx / (double) ember_heat_grid_get_bounds (self).size.width);
      ember_heat_grid_queue_repaint (self);
    }
  else if (self->anchor != EMBER_NONE || hypot (dx, dy) > DRAG_THRESHOLD)
    {
      gtk_gesture_drag_get_start_point (gesture, &x, &y);
      if (self->anchor == EMBER_NONE)
        self->anchor = self->cursor;
      self->cursor = ember_heat_grid_pick (self, x + dx, y + dy);
      ember_heat_grid_update_cursor (self);
    }
}

static void
on_drag_end (EmberHeatGrid *self)
{
  if (self->anchor == EMBER_NONE)
    return;
  apply_range (self);
  ember_heat_grid_update_cursor (self);
}

static void
on_motion (EmberHeatGrid *self, double x, double y)
{
  self->pointer_x = x;
}

static gboolean
on_scroll (EmberHeatGrid *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  const graphene_rect_t bounds = ember_heat_grid_get_bounds (self);

  if (self->data == nullptr ||
      !ember_viewport_apply_scroll (&self->viewport, controller, dx, dy,
                                    (self->pointer_x - (double) bounds.origin.x) / (double) bounds.size.width))
    return false;
  ember_heat_grid_queue_repaint (self);
  return true;
}

static double
get_cursor_fraction (const EmberHeatGrid *self)
{
  return ember_viewport_get_fraction (&self->viewport, floor ((double) self->cursor / self->data->costs->n_rows) + 0.5);
}

/* Returns the distance in cells by which `key` moves the cursor, or 0. */
static gint64
get_key_distance (const EmberHeatMap *map, guint key)
{
  switch (key)
    {
    case GDK_KEY_Up:
      return 1;
    case GDK_KEY_Down:
      return -1;
    case GDK_KEY_Right:
      return map->n_rows;
    case GDK_KEY_Left:
      return -(gint64) map->n_rows;
    case GDK_KEY_End:
      return map->n_cells;
    case GDK_KEY_Home:
      return -(gint64) map->n_cells;
    default:
      return 0;
    }
}

static void
move_cursor (EmberHeatGrid *self, gint64 distance, bool extends_range)
{
  if (!extends_range)
    self->anchor = EMBER_NONE;
  else if (self->anchor == EMBER_NONE)
    self->anchor = self->cursor;
  self->cursor = (guint32) CLAMP (self->cursor + distance, 0, (gint64) self->data->costs->n_cells - 1);

  const double fraction = get_cursor_fraction (self);

  if (fraction < 0 || fraction > 1)
    ember_viewport_pan (&self->viewport, fraction - 0.5);
}

/* Removes the unfinished range or, if there is none, the query's ranges. */
static void
clear_ranges (EmberHeatGrid *self)
{
  g_autoptr (EmberQuery) query = ember_query_without_ranges (ember_session_get_query (self->session));

  if (self->anchor == EMBER_NONE)
    ember_session_set_query (self->session, query);
  self->anchor = EMBER_NONE;
}

static gboolean
on_key (EmberHeatGrid *self, guint key, guint code, GdkModifierType state)
{
  if (self->data == nullptr || state & (GDK_ALT_MASK | GDK_CONTROL_MASK))
    return false;

  const gint64 distance = get_key_distance (self->data->costs, key);

  if (distance != 0)
    move_cursor (self, distance, (state & GDK_SHIFT_MASK) != 0);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    apply_range (self);
  else if (key == GDK_KEY_Escape)
    clear_ranges (self);
  else if (!ember_viewport_apply_key (&self->viewport, key, get_cursor_fraction (self)))
    return false;
  ember_heat_grid_update_cursor (self);
  ember_heat_grid_queue_repaint (self);
  return true;
}

void
ember_heat_grid_add_controllers (EmberHeatGrid *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gpointer drag = ember_add_controller (widget, g_object_new (GTK_TYPE_GESTURE_DRAG, "button", 0, nullptr),
                                        "drag-begin", G_CALLBACK (on_drag_begin));

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  ember_add_controller (widget, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  ember_add_controller (widget, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
                        G_CALLBACK (on_scroll));
  ember_add_controller (widget, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
}
