/* Colors and drawing functions for the widgets that implement `snapshot`. */
#pragma once

#include <adwaita.h>

#include <math.h>

#include "model/base/units.h"
#include "model/display/palette.h"

static inline GdkRGBA
ember_make_rgba (EmberColor color, double alpha)
{
  return (GdkRGBA) { (float) color.red, (float) color.green, (float) color.blue, (float) alpha };
}

static inline GdkRGBA
ember_scale_alpha (GdkRGBA color, double alpha)
{
  return (GdkRGBA) { color.red, color.green, color.blue, color.alpha * (float) alpha };
}

/* Returns the color for secondary text. In high contrast, `alpha` is at least 0.8. */
static inline GdkRGBA
ember_dim_color (GdkRGBA color, double alpha)
{
  return ember_scale_alpha (
      color, adw_style_manager_get_high_contrast (adw_style_manager_get_default ()) ? MAX (alpha, 0.8) : alpha);
}

static inline bool
ember_is_dark (void)
{
  return adw_style_manager_get_dark (adw_style_manager_get_default ());
}

GdkRGBA ember_get_text_color (GtkWidget *widget);

/* The colors of the selection, of costs and of search matches. */
GdkRGBA ember_get_accent_color (GtkWidget *widget);
GdkRGBA ember_get_heat_color (void);
GdkRGBA ember_get_match_color (void);

void ember_paint_rectangle (GtkSnapshot *snapshot, GdkRGBA color, double x, double y, double width, double height);
void ember_paint_outline (GtkSnapshot *snapshot, GdkRGBA color, double thickness, graphene_rect_t bounds);

/* Paints `layout` in `box`, ellipsized to fit, and returns its width. `align` is 0 for left and 1 for right. */
double ember_paint_text (GtkSnapshot *snapshot, PangoLayout *layout, GdkRGBA color, graphene_rect_t box, double align);

/* Paints the first of `labels` that fits in `box`, as model/store/short-names.h describes, and returns its width. It
 * replaces the text of `layout`. */
double ember_paint_label (
    GtkSnapshot *snapshot, PangoLayout *layout, const char *const *labels, GdkRGBA color, graphene_rect_t box);

static inline graphene_rect_t
ember_make_rect (double x, double y, double width, double height)
{
  return GRAPHENE_RECT_INIT ((float) x, (float) y, (float) width, (float) height);
}

/* Paints the ticks and labels of an axis from `from` to `to` across `box`. */
void ember_paint_axis (
    GtkSnapshot *snapshot, GtkWidget *widget, graphene_rect_t box, double from, double to, EmberUnit unit);

/* Returns the height in pixels of a row of text in `widget`. */
int ember_measure_row (GtkWidget *widget);
