#include "ui/widgets/viewport.h"

#include <math.h>

static constexpr double KEY_ZOOM_FACTOR = 2;
static constexpr double WHEEL_ZOOM_FACTOR = 1.6;
static constexpr double WHEEL_PAN_FRACTION = 0.08;
/* The units of a touchpad that equal one step of a wheel. */
static constexpr double SURFACE_UNITS_PER_STEP = 24;

void
ember_viewport_set_range (EmberViewport *self, double from, double to)
{
  const double span = MIN (MAX (to - from, self->min_span), self->length);

  self->from = CLAMP ((from + to - span) / 2, 0, self->length - span);
  self->to = self->from + span;
}

void
ember_viewport_pan (EmberViewport *self, double fraction)
{
  ember_viewport_set_range (self, ember_viewport_get_value (self, fraction),
                            ember_viewport_get_value (self, fraction + 1));
}

static void
scale_span (EmberViewport *self, double factor, double anchor_fraction)
{
  const double fraction = CLAMP (anchor_fraction, 0, 1);
  const double span = MAX (ember_viewport_get_span (self) * factor, self->min_span);
  const double from = ember_viewport_get_value (self, fraction) - fraction * span;

  ember_viewport_set_range (self, from, from + span);
}

bool
ember_viewport_apply_key (EmberViewport *self, guint key, double anchor_fraction)
{
  if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
    scale_span (self, 1 / KEY_ZOOM_FACTOR, anchor_fraction);
  else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
    scale_span (self, KEY_ZOOM_FACTOR, anchor_fraction);
  else if (key == GDK_KEY_0 || key == GDK_KEY_KP_0)
    ember_viewport_set_range (self, 0, self->length);
  else
    return false;
  return true;
}

bool
ember_viewport_apply_scroll (
    EmberViewport *self, GtkEventControllerScroll *controller, double dx, double dy, double anchor_fraction)
{
  const GdkModifierType state = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  const double units_per_step =
      gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? 1 : SURFACE_UNITS_PER_STEP;

  if (state & GDK_CONTROL_MASK)
    scale_span (self, pow (WHEEL_ZOOM_FACTOR, dy / units_per_step), anchor_fraction);
  else if (state & GDK_SHIFT_MASK || fabs (dx) > fabs (dy))
    ember_viewport_pan (self, (dx + dy) / units_per_step * WHEEL_PAN_FRACTION);
  else
    return false;
  return true;
}
