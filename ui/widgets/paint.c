#include "ui/widgets/paint.h"

#include "model/store/short-names.h"

static constexpr double TICK_SPACING = 110;

GdkRGBA
ember_get_text_color (GtkWidget *widget)
{
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  return color;
}

GdkRGBA
ember_get_accent_color (GtkWidget *widget)
{
  GdkRGBA color = ember_get_text_color (widget);

  gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), "accent_color", &color);
  return color;
}

GdkRGBA
ember_get_heat_color (void)
{
  return (GdkRGBA){ 1.0f, 0.47f, 0.0f, 1 };
}

GdkRGBA
ember_get_match_color (void)
{
  return ember_is_dark () ? (GdkRGBA){ 0.57f, 0.25f, 0.67f, 1 } : (GdkRGBA){ 0.86f, 0.54f, 0.87f, 1 };
}

void
ember_paint_rectangle (GtkSnapshot *snapshot, GdkRGBA color, double x, double y, double width, double height)
{
  const graphene_rect_t bounds = ember_make_rect (x, y, width, height);

  if (width > 0 && height > 0)
    gtk_snapshot_append_color (snapshot, &color, &bounds);
}

void
ember_paint_outline (GtkSnapshot *snapshot, GdkRGBA color, double thickness, graphene_rect_t bounds)
{
  const float width = (float) thickness;
  GskRoundedRect outline;

  gsk_rounded_rect_init_from_rect (&outline, &bounds, 0);
  gtk_snapshot_append_border (snapshot, &outline, (const float[]){ width, width, width, width },
                              (const GdkRGBA[]){ color, color, color, color });
}

double
ember_paint_text (GtkSnapshot *snapshot, PangoLayout *layout, GdkRGBA color, graphene_rect_t box, double align)
{
  int width, height;

  pango_layout_get_pixel_size (layout, &width, &height);
  if (width > (int) box.size.width || pango_layout_is_ellipsized (layout))
    {
      if (box.size.width < 12)
        return 0;
      if (pango_layout_get_ellipsize (layout) == PANGO_ELLIPSIZE_NONE)
        pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
      pango_layout_set_width (layout, (int) box.size.width * PANGO_SCALE);
      pango_layout_get_pixel_size (layout, &width, &height);
    }
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot, &GRAPHENE_POINT_INIT (roundf (box.origin.x + (box.size.width - (float) width) * (float) align),
                                      floorf (box.origin.y + (box.size.height - (float) height) / 2)));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
  return width;
}

static bool
set_text_if_fits (PangoLayout *layout, const char *text, float available_width)
{
  int width;

  /* Setting the same text would discard the shaped glyphs. */
  if (!g_str_equal (text, pango_layout_get_text (layout)))
    pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, nullptr);
  return width <= (int) available_width;
}

double
ember_paint_label (
    GtkSnapshot *snapshot, PangoLayout *layout, const char *const *labels, GdkRGBA color, graphene_rect_t box)
{
  const char *const *label = labels;
  int index, trailing;

  for (; *label != nullptr; label++)
    if (set_text_if_fits (layout, *label, box.size.width))
      return ember_paint_text (snapshot, layout, color, box, 0);

  label--;
  pango_layout_xy_to_index (layout, (int) box.size.width * PANGO_SCALE, 0, &index, &trailing);
  for (glong length = g_utf8_strlen (*label, index); length > EMBER_MIN_LABEL_LENGTH; length--)
    {
      g_autofree char *truncated_label = ember_labels_fit (label, length);

      if (set_text_if_fits (layout, truncated_label, box.size.width))
        return ember_paint_text (snapshot, layout, color, box, 0);
    }
  return 0;
}

/* Returns the smallest of 1, 2 or 5 times a power of ten that is at least `min_step`. */
static double
round_up_tick_step (double min_step)
{
  const double decade = pow (10, floor (log10 (min_step)));

  if (min_step > 2 * decade)
    return decade * (min_step > 5 * decade ? 10 : 5);
  return decade * (min_step > decade ? 2 : 1);
}

static EmberLabel
format_tick (double value, double step, double max_value, EmberUnit unit)
{
  if (unit == EMBER_UNIT_NANOSECONDS)
    return ember_format_time ((gint64) value, (gint64) step);
  return step * 100 >= max_value ? ember_format_compact (value, unit) : ember_format_count ((guint64) value);
}

void
ember_paint_axis (GtkSnapshot *snapshot, GtkWidget *widget, graphene_rect_t box, double from, double to, EmberUnit unit)
{
  const double width = (double) box.size.width;
  const double min_step = MAX ((to - from) * TICK_SPACING / MAX (width, 1), 1);
  const double step = round_up_tick_step (min_step);
  const GdkRGBA color = ember_get_text_color (widget);

  for (guint i = 0; i < 100 && (ceil (from / step) + i) * step < to; i++)
    {
      const double value = (ceil (from / step) + i) * step;
      const double x = round ((value - from) / (to - from) * width);
      const EmberLabel label = format_tick (value, step, to, unit);
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, label.text);

      ember_paint_rectangle (snapshot, ember_scale_alpha (color, 0.25), (double) box.origin.x + x,
                             (double) box.origin.y + 2, 1, (double) box.size.height - 2);
      if (width - x > 50)
        ember_paint_text (snapshot, layout, ember_dim_color (color, 0.65),
                          ember_make_rect ((double) box.origin.x + x + 4, (double) box.origin.y, width - x - 4,
                                           (double) box.size.height),
                          0);
    }
}

int
ember_measure_row (GtkWidget *widget)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "Ag");
  int height;

  pango_layout_get_pixel_size (layout, nullptr, &height);
  return height + 3;
}
