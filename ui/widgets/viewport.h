/* The visible part of an axis, and the keys and wheel events that zoom and pan it. */
#pragma once

#include <gtk/gtk.h>

typedef struct
{
  double from;
  double to;
  double length; /* the axis is [0, length) */
  double min_span;
} EmberViewport;

static inline double
ember_viewport_get_span (const EmberViewport *self)
{
  return self->to - self->from;
}

static inline bool
ember_viewport_is_zoomed (const EmberViewport *self)
{
  return self->from > 0 || self->to < self->length;
}

/* Convert between a value on the axis and its position in the viewport, which is from 0 to 1 if it is visible. */
static inline double
ember_viewport_get_value (const EmberViewport *self, double fraction)
{
  return self->from + fraction * ember_viewport_get_span (self);
}

static inline double
ember_viewport_get_fraction (const EmberViewport *self, double value)
{
  return (value - self->from) / ember_viewport_get_span (self);
}

/* Shows [from, to), widened to `min_span` and moved onto the axis as needed. */
void ember_viewport_set_range (EmberViewport *self, double from, double to);

/* Shifts the viewport by `fraction` of its span. */
void ember_viewport_pan (EmberViewport *self, double fraction);

/* + and - zoom around the position `anchor_fraction`, and 0 zooms out fully. Returns false for any other `key`. */
bool ember_viewport_apply_key (EmberViewport *self, guint key, double anchor_fraction);

/* Ctrl+wheel zooms around `anchor_fraction`. Shift+wheel and horizontal scrolling pan. Otherwise returns false. */
bool ember_viewport_apply_scroll (
    EmberViewport *self, GtkEventControllerScroll *controller, double dx, double dy, double anchor_fraction);
