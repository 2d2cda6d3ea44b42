#include "ui/views/heat-map/heat-grid-private.h"

#include <glib/gi18n.h>

#include "ui/widgets/paint.h"

static constexpr double OFFSET_AXIS_WIDTH = 64;
static constexpr double MARGIN = 6;
static constexpr double MIN_VISIBLE_COLUMNS = 5;

G_DEFINE_FINAL_TYPE (EmberHeatGrid, ember_heat_grid, GTK_TYPE_WIDGET)

graphene_rect_t
ember_heat_grid_get_bounds (const EmberHeatGrid *self)
{
  return ember_make_rect (OFFSET_AXIS_WIDTH, MARGIN,
                          MAX (gtk_widget_get_width (GTK_WIDGET (self)) - OFFSET_AXIS_WIDTH - MARGIN, 1),
                          MAX (gtk_widget_get_height (GTK_WIDGET (self)) - self->row_height - MARGIN, 1));
}

guint32
ember_heat_grid_pick (const EmberHeatGrid *self, double x, double y)
{
  const EmberHeatMap *map = self->data->costs;
  const graphene_rect_t bounds = ember_heat_grid_get_bounds (self);
  const double across = (x - (double) bounds.origin.x) / (double) bounds.size.width;
  const double up = 1 - (y - (double) bounds.origin.y) / (double) bounds.size.height;
  const guint column =
      MIN ((guint) ember_viewport_get_value (&self->viewport, CLAMP (across, 0, 1)), map->n_columns - 1);
  const guint row = (guint) CLAMP (up * map->n_rows, 0, map->n_rows - 1);

  return MIN (column * map->n_rows + row, map->n_cells - 1);
}

/* Returns the time range and the cost of the cells from `first` to `last`. */
static char *
describe_cells (const EmberHeatGrid *self, guint32 first, guint32 last)
{
  const EmberHeatMap *map = self->data->costs;
  double weight = 0;

  for (guint32 cell = first; cell <= last; cell++)
    weight += (double) map->weights[cell];
  return g_strdup_printf (_ ("%s – %s: %s"), ember_format_time (first * map->cell_duration, map->cell_duration).text,
                          ember_format_time ((last + 1) * map->cell_duration, map->cell_duration).text,
                          ember_metric_format (self->data->slice->metric, (guint64) round (weight)).text);
}

void
ember_heat_grid_update_cursor (EmberHeatGrid *self)
{
  const guint32 anchor = self->anchor != EMBER_NONE ? self->anchor : self->cursor;
  g_autofree char *description = describe_cells (self, MIN (anchor, self->cursor), MAX (anchor, self->cursor));

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ember_heat_grid_queue_repaint (EmberHeatGrid *self)
{
  g_clear_pointer (&self->grid_node, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static gboolean
ember_heat_grid_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  EmberHeatGrid *self = EMBER_HEAT_GRID (widget);
  const graphene_rect_t bounds = ember_heat_grid_get_bounds (self);

  if (self->data == nullptr ||
      !(keyboard || graphene_rect_contains_point (&bounds, &GRAPHENE_POINT_INIT ((float) x, (float) y))))
    return false;

  const guint32 cell = keyboard ? self->cursor : ember_heat_grid_pick (self, x, y);
  g_autofree char *text = describe_cells (self, cell, cell);

  gtk_tooltip_set_text (tooltip, text);
  return true;
}

static void
ember_heat_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  EmberHeatGrid *self = EMBER_HEAT_GRID (widget);

  self->row_height = ember_measure_row (widget);
  g_clear_pointer (&self->grid_node, gsk_render_node_unref);
}

static void
ember_heat_grid_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberHeatGrid *self = EMBER_HEAT_GRID (widget);

  if (self->data == nullptr)
    return;
  if (self->grid_node == nullptr)
    {
      GtkSnapshot *grid_snapshot = gtk_snapshot_new ();

      ember_heat_grid_paint_cells (self, grid_snapshot);
      self->grid_node = gtk_snapshot_free_to_node (grid_snapshot);
    }
  gtk_snapshot_append_node (snapshot, self->grid_node);
  ember_heat_grid_paint_ranges (self, snapshot);
}

static void
ember_heat_grid_dispose (GObject *object)
{
  EmberHeatGrid *self = EMBER_HEAT_GRID (object);

  g_clear_pointer (&self->grid_node, gsk_render_node_unref);
  g_clear_object (&self->session);

  G_OBJECT_CLASS (ember_heat_grid_parent_class)->dispose (object);
}

static void
ember_heat_grid_class_init (EmberHeatGridClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_heat_grid_dispose;
  widget_class->size_allocate = ember_heat_grid_size_allocate;
  widget_class->snapshot = ember_heat_grid_snapshot;
  widget_class->query_tooltip = ember_heat_grid_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "emberchart");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ember_heat_grid_init (EmberHeatGrid *self)
{
  self->anchor = EMBER_NONE;
  ember_heat_grid_add_controllers (self);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (ember_heat_grid_queue_repaint),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (ember_heat_grid_queue_repaint), nullptr);
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), nullptr);
  g_object_set (self, "focusable", true, "has-tooltip", true, "overflow", GTK_OVERFLOW_HIDDEN, "vexpand", true,
                nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Heat map cells"), -1);
}

EmberHeatGrid *
ember_heat_grid_new (EmberSession *session)
{
  EmberHeatGrid *self = g_object_new (EMBER_TYPE_HEAT_GRID, nullptr);

  self->session = g_object_ref (session);
  return self;
}

void
ember_heat_grid_set_data (EmberHeatGrid *self, const EmberHeatGridData *data)
{
  const EmberHeatMap *map = data->costs;

  if (self->data == nullptr)
    self->viewport = (EmberViewport){ .to = map->n_columns, .length = map->n_columns, .min_span = MIN_VISIBLE_COLUMNS };
  /* Another metric can have another number of rows. */
  if (self->cell_duration != map->cell_duration)
    {
      self->cursor = (guint32) (self->cursor * self->cell_duration / map->cell_duration);
      self->anchor = EMBER_NONE;
      self->cell_duration = map->cell_duration;
    }
  self->data = data;
  ember_heat_grid_update_cursor (self);
  ember_heat_grid_queue_repaint (self);
}
