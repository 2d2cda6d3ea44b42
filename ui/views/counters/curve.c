#include "ui/views/counters/curve.h"

static double
get_x (const EmberPlotScale *scale, gint64 time)
{
  return (double) scale->box.origin.x + (double) scale->box.size.width * (double) time / (double) scale->length;
}

static double
get_y (const EmberPlotScale *scale, double value)
{
  return (double) scale->box.origin.y + (double) scale->box.size.height * (1 - value / scale->top);
}

/* Traces the steps from `first` up to the next gap, and returns where it stopped. Those that share a pixel become one
 * stroke from the lowest to the highest, so no spike is lost. */
static guint
trace_segment (cairo_t *cr, const EmberPlotScale *scale, const GArray *steps, guint first)
{
  const EmberStatisticStep *step_data = &g_array_index (steps, EmberStatisticStep, 0);
  const gint64 pixel_duration = scale->length / (gint64) MAX (scale->box.size.width, 1);
  const bool is_gauge = step_data[first].from == step_data[first].to;
  guint i = first;

  do
    {
      const EmberStatisticStep *first_step = &step_data[i];
      double lowest = first_step->value, highest = first_step->value;

      for (i++; i < steps->len && step_data[i].to - first_step->from < pixel_duration; i++)
        {
          lowest = MIN (lowest, step_data[i].value);
          highest = MAX (highest, step_data[i].value);
        }

      cairo_line_to (cr, get_x (scale, first_step->from), get_y (scale, first_step->value));
      if (lowest < highest)
        {
          cairo_line_to (cr, get_x (scale, first_step->from), get_y (scale, highest));
          cairo_line_to (cr, get_x (scale, first_step->from), get_y (scale, lowest));
        }
      cairo_line_to (cr, get_x (scale, step_data[i - 1].to), get_y (scale, step_data[i - 1].value));
    }
  while (i < steps->len && (is_gauge || step_data[i].from - step_data[i - 1].to <= pixel_duration));
  return i;
}

void
ember_curve_paint (cairo_t *cr, const EmberPlotScale *scale, const GArray *steps, GdkRGBA color, bool is_outline)
{
  const GdkRGBA fill_color = ember_scale_alpha (color, 0.22);

  cairo_set_line_width (cr, 1.5);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_dash (cr, (const double[]){ 3, 4 }, is_outline ? 2 : 0, 0);

  for (guint first = 0, end; steps != nullptr && first < steps->len; first = end)
    {
      end = trace_segment (cr, scale, steps, first);
      gdk_cairo_set_source_rgba (cr, &color);
      cairo_stroke_preserve (cr);
      cairo_line_to (cr, get_x (scale, g_array_index (steps, EmberStatisticStep, end - 1).to), get_y (scale, 0));
      cairo_line_to (cr, get_x (scale, g_array_index (steps, EmberStatisticStep, first).from), get_y (scale, 0));
      gdk_cairo_set_source_rgba (cr, &fill_color);
      if (!is_outline)
        cairo_fill (cr);
      cairo_new_path (cr);
    }
}

double
ember_curve_get_value (const GArray *steps, gint64 time)
{
  guint low = 0, high = steps != nullptr ? steps->len : 0;
  const EmberStatisticStep *step;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;

      if (g_array_index (steps, EmberStatisticStep, middle).from <= time)
        low = middle + 1;
      else
        high = middle;
    }

  step = low > 0 ? &g_array_index (steps, EmberStatisticStep, low - 1) : nullptr;
  return step != nullptr && (time <= step->to || step->from == step->to) ? step->value : (double) NAN;
}
