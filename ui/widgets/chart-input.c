/* The pointer and the keyboard in an EmberChart. */
#include "ui/widgets/chart-private.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"

static constexpr double ZOOM_STEP = 1.6;
static constexpr double DRAG_THRESHOLD = 4;

static void
select_box (EmberChart *self, const EmberChartBox *box)
{
  const EmberChartBox selected_box = *box;
  const double span = self->target.to - self->target.from;

  if ((double) selected_box.end <= self->target.from || (double) selected_box.start >= self->target.to)
    {
      const double middle = ((double) selected_box.start + (double) selected_box.end) / 2;

      ember_chart_zoom_to (self, middle - span / 2, middle + span / 2);
    }
  self->delegate->selected (self->owner, &selected_box);
  ember_chart_set_cursor (self, &selected_box);
}

/* Selects `box`, and asks the owner to expand it if it is folded. */
static void
activate_box (EmberChart *self, const EmberChartBox *box)
{
  const EmberFlameDetails *details = ember_chart_get_details (self, box);
  const bool is_folded = details != nullptr && details->n_hidden > 0;

  select_box (self, box);
  if (is_folded)
    g_signal_emit_by_name (self, "expand-run", &self->cursor);
}

/* Scales the span of `range` by `factor`, around the point at `fraction` of it. */
static EmberChartRange
scale_range (EmberChartRange range, double factor, double fraction)
{
  const double span = range.to - range.from;
  const double from = range.from + span * fraction * (1 - factor);

  return (EmberChartRange){ from, from + span * factor };
}

static void
scale_view (EmberChart *self, double factor, double fraction)
{
  const EmberChartRange range = scale_range (self->target, factor, fraction);

  ember_chart_zoom_to (self, range.from, range.to);
}

static void
pan_range (EmberChart *self, EmberChartRange range, double pixels)
{
  const double shift = pixels * (range.to - range.from) / MAX (self->width, 1);

  ember_chart_move_to (self, (EmberChartRange){ range.from + shift, range.to + shift });
}

static void
set_hovered_box (EmberChart *self, const EmberChartBox *box)
{
  if (box != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = box;
}

static void
on_motion (EmberChart *self, double x, double y)
{
  self->pointer_x = x;
  set_hovered_box (self, ember_chart_pick (self, x, y));
}

static void
on_leave (EmberChart *self)
{
  set_hovered_box (self, nullptr);
}

static bool
is_on_scrollbar (EmberChart *self, double x, double y)
{
  return gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET (self);
}

static void
on_pressed (EmberChart *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  const EmberChartBox *box = is_on_scrollbar (self, x, y) ? nullptr : ember_chart_pick (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->is_dragging = false;
  if (box != nullptr && gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_SECONDARY)
    select_box (self, box);
  /* The first click may have scrolled its box away from under the pointer. */
  else if (n_presses == 2 && self->has_cursor && self->is_box_pressed)
    ember_chart_zoom_to (self, (double) self->cursor.start, (double) self->cursor.end);
  self->is_box_pressed = box != nullptr;
}

static void
on_released (EmberChart *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  const EmberChartBox *box = ember_chart_pick (self, x, y);

  if (self->is_box_pressed && gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_SECONDARY)
    ember_show_context_menu (GTK_WIDGET (self), x, y);
  else if (box != nullptr && self->is_box_pressed && n_presses == 1 && !self->is_dragging &&
           gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_PRIMARY)
    activate_box (self, box);
}

static void
on_drag_begin (EmberChart *self, double x, double y, GtkGesture *gesture)
{
  if (is_on_scrollbar (self, x, y))
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
  self->drag_range = self->target;
  self->drag_scroll = gtk_adjustment_get_value (self->scroll);
}

static void
on_drag_update (EmberChart *self, double dx, double dy)
{
  self->is_dragging |= hypot (dx, dy) > DRAG_THRESHOLD;
  if (!self->is_dragging)
    return;
  pan_range (self, self->drag_range, -dx);
  gtk_adjustment_set_value (self->scroll, self->drag_scroll - dy);
}

static gboolean
on_scroll (EmberChart *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  const GdkModifierType state = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  const double pixels = ember_get_scroll_step (controller, self->row_height);

  set_hovered_box (self, nullptr);
  if (state & GDK_CONTROL_MASK)
    scale_view (self, pow (ZOOM_STEP, dy * pixels / (3 * self->row_height)), self->pointer_x / MAX (self->width, 1));
  else if (state & GDK_SHIFT_MASK || fabs (dx) > fabs (dy))
    pan_range (self, self->target, (dx + dy) * pixels);
  else
    gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) + dy * pixels);
  return true;
}

/* Returns the widest box at `depth` that overlaps the cursor, or nullptr. */
static const EmberChartBox *
find_overlapping_box (EmberChart *self, guint depth)
{
  const EmberChartBox *widest = nullptr;

  for (guint i = ember_chart_find_box_index (self, depth, (double) self->cursor.start); i < self->boxes->len; i++)
    {
      const EmberChartBox *box = &g_array_index (self->boxes, EmberChartBox, i);

      if (box->depth != depth || box->start >= self->cursor.end)
        break;
      if (widest == nullptr || box->end - box->start > widest->end - widest->start)
        widest = box;
    }
  return widest;
}

static const EmberChartBox *
find_neighbor (EmberChart *self, guint key)
{
  const EmberChartBox *box;
  guint index;

  if (!self->has_cursor)
    {
      box = ember_chart_find_selected (self);
      return box == nullptr && self->boxes->len > 0 ? &g_array_index (self->boxes, EmberChartBox, 0) : box;
    }
  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    return find_overlapping_box (self, (key == GDK_KEY_Down) == self->is_downward ? self->cursor.depth + 1
                                                                                  : self->cursor.depth - 1);

  if (key == GDK_KEY_Right)
    index = ember_chart_find_box_index (self, self->cursor.depth, (double) self->cursor.end);
  else
    index = ember_chart_find_box_index (self, self->cursor.depth, (double) self->cursor.start) - 1;
  if (index >= self->boxes->len)
    return nullptr;
  box = &g_array_index (self->boxes, EmberChartBox, index);
  return box->depth == self->cursor.depth ? box : nullptr;
}

static void
show_menu_at_box (EmberChart *self, const EmberChartBox *box)
{
  const graphene_rect_t bounds = ember_chart_get_bounds (self, box);

  ember_show_context_menu (
      GTK_WIDGET (self), CLAMP ((double) bounds.origin.x, 0, self->width),
      CLAMP ((double) (bounds.origin.y + bounds.size.height), 0, gtk_widget_get_height (GTK_WIDGET (self))));
}

static gboolean
on_key (EmberChart *self, guint key, guint code, GdkModifierType state)
{
  const EmberChartBox *box = self->has_cursor ? &self->cursor : ember_chart_find_selected (self);
  double cursor_fraction = 0.5;

  if (box != nullptr)
    cursor_fraction =
        (((double) box->start + (double) box->end) / 2 - self->target.from) / (self->target.to - self->target.from);

  if (state & GDK_CONTROL_MASK && key == GDK_KEY_c)
    return gtk_widget_activate_action (GTK_WIDGET (self), "workbench.copy-stack", nullptr);
  if (state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return false;

  if (state & GDK_SHIFT_MASK && (key == GDK_KEY_Left || key == GDK_KEY_Right))
    pan_range (self, self->target, (key == GDK_KEY_Left ? -0.2 : 0.2) * self->width);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right || key == GDK_KEY_Up || key == GDK_KEY_Down)
    {
      box = find_neighbor (self, key);
      if (box != nullptr)
        select_box (self, box);
    }
  else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
    scale_view (self, 1 / ZOOM_STEP, CLAMP (cursor_fraction, 0, 1));
  else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
    scale_view (self, ZOOM_STEP, CLAMP (cursor_fraction, 0, 1));
  else if (key == GDK_KEY_0 || key == GDK_KEY_KP_0 || key == GDK_KEY_Escape)
    ember_chart_zoom_out (self);
  else if (ember_is_context_menu_key (key, state) && box != nullptr)
    show_menu_at_box (self, box);
  else if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && box != nullptr)
    ember_chart_zoom_to (self, (double) box->start, (double) box->end);
  else if (key == GDK_KEY_space && box != nullptr)
    activate_box (self, box);
  else
    return false;
  return true;
}

void
ember_chart_add_controllers (EmberChart *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  g_signal_connect_swapped (
      ember_add_controller (widget, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion)), "leave",
      G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (ember_add_controller (widget, g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, nullptr),
                                                  "pressed", G_CALLBACK (on_pressed)),
                            "released", G_CALLBACK (on_released), self);
  g_signal_connect_swapped (
      ember_add_controller (widget, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin)), "drag-update",
      G_CALLBACK (on_drag_update), self);
  ember_add_controller (widget, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
                        G_CALLBACK (on_scroll));
  ember_add_controller (widget, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
}
