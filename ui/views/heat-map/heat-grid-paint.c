/* Paints the cells, the axes and the selected ranges of an EmberHeatGrid. */
#include "ui/views/heat-map/heat-grid-private.h"

#include <glib/gi18n.h>

#include "ui/widgets/paint.h"
#include "ui/widgets/raster.h"

/* Columns that are at least this many pixels wide have a gap between them. */
static constexpr double MIN_SEPARATED_WIDTH = 8;
static constexpr double MIN_VISIBLE_HEAT = 0.12;
static constexpr double BORDER_WIDTH = 2;

/* `heat` is from 0 to 1. Both the opacity and the hue change, from pale yellow to red. */
static GdkRGBA
get_cost_color (double heat)
{
  const float hue_shift = (float) (ember_is_dark () ? 1 - heat : heat);

  return (GdkRGBA){ 1 - 0.25f * hue_shift, 0.72f - 0.62f * hue_shift, 0.15f,
                    (float) MIN (MIN_VISIBLE_HEAT + 1.2 * heat, 1) };
}

/* Returns the mean weight of `row` in the columns [first, end), as a fraction of the saturation weight. */
static double
get_heat (const EmberHeatMap *map, guint first, guint end, guint row)
{
  float sum = 0;

  for (guint column = first; column < end; column++)
    sum += map->weights[(gsize) column * map->n_rows + row];
  return sum > 0 ? MIN ((double) (sum / map->saturation_weight) / (end - first), 1) : 0;
}

/* During a search, the cells with a match have its color and the others are grey. */
static guint32
get_pixel (EmberHeatGrid *self, guint first, guint end, guint row, GdkRGBA text_color)
{
  const double heat = get_heat (self->data->costs, first, end, row);
  const double match_heat = self->data->matches != nullptr ? get_heat (self->data->matches, first, end, row) : 0;

  if (match_heat > 0)
    return ember_pack_color (ember_scale_alpha (ember_get_match_color (), 0.3 + 0.7 * match_heat));
  if (heat == 0 || self->data->matches != nullptr)
    return ember_pack_color (ember_scale_alpha (text_color, 0.03 + 0.15 * heat));
  return ember_pack_color (get_cost_color (heat));
}

/* Where a pixel covers several columns, it shows their mean. */
static void
paint_raster (EmberHeatGrid *self, GtkSnapshot *snapshot, graphene_rect_t bounds)
{
  const EmberHeatMap *map = self->data->costs;
  const GdkRGBA text_color = ember_get_text_color (GTK_WIDGET (self));
  EmberRaster raster = ember_raster_new (GTK_WIDGET (self), bounds);
  const double step = ember_viewport_get_span (&self->viewport) / raster.width;
  g_autofree guint32 *pixels = g_new0 (guint32, map->n_rows);
  guint previous_column = EMBER_NONE;

  for (guint x = 0; x < raster.width; x++)
    {
      const guint column = MIN ((guint) (self->viewport.from + x * step), map->n_columns - 1);
      const guint end = CLAMP ((guint) (self->viewport.from + (x + 1) * step), column + 1, map->n_columns);
      const guint n_rows = MIN (map->n_rows, map->n_cells - column * map->n_rows);
      const bool is_new_column = column != previous_column;

      previous_column = column;
      for (guint row = 0; is_new_column && row < n_rows; row++)
        pixels[row] = get_pixel (self, column, end, row, text_color);
      if (is_new_column && step * MIN_SEPARATED_WIDTH <= 1)
        continue;
      for (guint row = 0; row < n_rows; row++)
        ember_raster_fill_column (&raster, x, row * raster.height / map->n_rows,
                                  (row + 1) * raster.height / map->n_rows, pixels[row]);
    }
  ember_raster_finish (&raster, snapshot);
}

void
ember_heat_grid_paint_cells (EmberHeatGrid *self, GtkSnapshot *snapshot)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const graphene_rect_t bounds = ember_heat_grid_get_bounds (self);
  const double column_duration = (double) self->cell_duration * self->data->costs->n_rows;
  const double height = (double) bounds.size.height, bottom = (double) bounds.origin.y + height;
  const guint n_ticks = height >= 8 * self->row_height ? 5 : 2;

  paint_raster (self, snapshot, bounds);
  ember_paint_axis (snapshot, widget,
                    ember_make_rect ((double) bounds.origin.x, bottom, (double) bounds.size.width, self->row_height),
                    self->viewport.from * column_duration, self->viewport.to * column_duration, EMBER_UNIT_NANOSECONDS);
  for (guint i = 0; i < n_ticks; i++)
    {
      const EmberLabel label = ember_format_amount (column_duration * i / n_ticks, EMBER_UNIT_NANOSECONDS);
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, i > 0 ? label.text : "0");
      const double y = round (bottom - height * i / n_ticks);

      ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_text_color (widget), 0.25),
                             (double) bounds.origin.x - 4, y - 1, 4, 1);
      ember_paint_text (snapshot, layout, ember_dim_color (ember_get_text_color (widget), 0.65),
                        ember_make_rect (0, y - self->row_height / 2.0, (double) bounds.origin.x - 8, self->row_height),
                        1);
    }
}

/* Returns the bounds of the cells [first, end), which are in one column or are whole columns. */
static graphene_rect_t
get_cell_bounds (const EmberHeatGrid *self, guint32 first, guint32 end)
{
  const graphene_rect_t bounds = ember_heat_grid_get_bounds (self);
  const guint n_rows = self->data->costs->n_rows, first_column = first / n_rows, end_column = (end - 1) / n_rows + 1;
  const double width = (double) bounds.size.width, row_height = (double) bounds.size.height / n_rows;
  const double left = round (CLAMP (ember_viewport_get_fraction (&self->viewport, first_column), -1, 2) * width);
  const double right = round (CLAMP (ember_viewport_get_fraction (&self->viewport, end_column), -1, 2) * width);
  const double top = floor (((end - 1) % n_rows + 1) * row_height), bottom = floor (first % n_rows * row_height);

  return ember_make_rect ((double) bounds.origin.x + left, (double) (bounds.origin.y + bounds.size.height) - top,
                          MAX (right - left, 1), MAX (top - bottom, 1));
}

/* A range is the top of its first column, any whole columns, and the bottom of its last. `label` may be nullptr. */
static void
paint_range (EmberHeatGrid *self, GtkSnapshot *snapshot, guint32 first, guint32 end, GdkRGBA color, const char *label)
{
  const guint n_rows = self->data->costs->n_rows;
  const guint32 first_boundary = MIN ((first + n_rows - 1) / n_rows * n_rows, end);
  const guint32 boundaries[] = { first, first_boundary, MAX (end / n_rows * n_rows, first_boundary), end };
  graphene_rect_t largest = {};

  for (guint i = 0; i + 1 < G_N_ELEMENTS (boundaries); i++)
    if (boundaries[i] < boundaries[i + 1])
      {
        const graphene_rect_t box = get_cell_bounds (self, boundaries[i], boundaries[i + 1]);
        const GdkRGBA fill_color = ember_scale_alpha (color, 0.2);

        gtk_snapshot_append_color (snapshot, &fill_color, &box);
        ember_paint_outline (snapshot, color, BORDER_WIDTH, box);
        if (box.size.width * box.size.height > largest.size.width * largest.size.height)
          largest = box;
      }
  if (label == nullptr)
    return;

  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), label);

  largest.size.height = (float) self->row_height;
  ember_paint_text (snapshot, layout, ember_get_text_color (GTK_WIDGET (self)), largest, 0.5);
}

static void
paint_time_step (EmberHeatGrid *self, GtkSnapshot *snapshot, const EmberStep *step, GdkRGBA color, const char *label)
{
  const gint64 n_cells = self->data->costs->n_cells;

  if (step != nullptr && step->from / self->cell_duration < n_cells)
    paint_range (self, snapshot, (guint32) (step->from / self->cell_duration),
                 (guint32) MIN ((step->to - 1) / self->cell_duration + 1, n_cells), color, label);
}

void
ember_heat_grid_paint_ranges (EmberHeatGrid *self, GtkSnapshot *snapshot)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const EmberQuery *query = ember_session_get_query (self->session);
  const EmberStep *baseline = ember_query_find_baseline_range (query);
  const graphene_rect_t bounds = ember_heat_grid_get_bounds (self);
  const GdkRGBA text_color = ember_get_text_color (widget);

  gtk_snapshot_push_clip (snapshot, &bounds);
  paint_time_step (self, snapshot, baseline, ember_scale_alpha (text_color, 0.7), _ ("Before"));
  paint_time_step (self, snapshot, ember_query_find_step (query, EMBER_STEP_TIME), ember_get_accent_color (widget),
                   baseline != nullptr ? _ ("After") : nullptr);
  if (self->anchor != EMBER_NONE)
    paint_range (self, snapshot, MIN (self->anchor, self->cursor), MAX (self->anchor, self->cursor) + 1,
                 ember_get_accent_color (widget), nullptr);
  if (gtk_widget_has_focus (widget))
    ember_paint_outline (snapshot, text_color, 1, get_cell_bounds (self, self->cursor, self->cursor + 1));
  gtk_snapshot_pop (snapshot);
}
