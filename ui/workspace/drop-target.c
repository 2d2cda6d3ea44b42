#include "ui/workspace/drop-target.h"

#include "ui/widgets/paint.h"
#include "ui/workspace/dock-widgets.h"

/* The fraction of an area, from each edge, in which a drop splits it. */
static constexpr double EDGE_FRACTION = 0.25;
/* The distance in pixels past an area's edge at which its neighbor is picked. */
static constexpr float NEIGHBOR_OFFSET = 20;

static EmberDropTarget
find_split_target (EmberDropTarget target, graphene_point_t point)
{
  graphene_rect_t *bounds = &target.bounds;
  const double x = (double) ((point.x - bounds->origin.x) / bounds->size.width),
               y = (double) ((point.y - bounds->origin.y) / bounds->size.height);
  const double edge_distance = MIN (MIN (x, 1 - x), MIN (y, 1 - y));

  if (edge_distance > EDGE_FRACTION)
    return target;
  if (edge_distance == x || edge_distance == 1 - x)
    target.side = edge_distance == x ? EMBER_DOCK_SIDE_LEFT : EMBER_DOCK_SIDE_RIGHT;
  else
    target.side = edge_distance == y ? EMBER_DOCK_SIDE_TOP : EMBER_DOCK_SIDE_BOTTOM;
  if (!ember_dock_side_is_vertical (target.side))
    bounds->size.width /= 2;
  else
    bounds->size.height /= 2;
  graphene_rect_offset (bounds, target.side == EMBER_DOCK_SIDE_RIGHT ? bounds->size.width : 0,
                        target.side == EMBER_DOCK_SIDE_BOTTOM ? bounds->size.height : 0);
  return target;
}

EmberDropTarget
ember_drop_target_find (GtkWidget *dock, graphene_point_t point)
{
  GtkWidget *picked = gtk_widget_pick (dock, (double) point.x, (double) point.y, GTK_PICK_DEFAULT);
  GtkNotebook *notebook =
      picked != nullptr ? GTK_NOTEBOOK (gtk_widget_get_ancestor (picked, GTK_TYPE_NOTEBOOK)) : nullptr;
  if (notebook == nullptr)
    return (EmberDropTarget){};

  GtkWidget *page = gtk_notebook_get_nth_page (notebook, gtk_notebook_get_current_page (notebook));
  EmberDropTarget target = {};

  if (page == nullptr || !gtk_widget_compute_bounds (page, dock, &target.bounds))
    return target;
  target.beside = g_object_get_data (G_OBJECT (page), EMBER_DOCK_VIEW);
  if (point.y >= target.bounds.origin.y)
    return find_split_target (target, point);

  /* In the tab row, the view is inserted before the first tab whose center is right of `point`. */
  for (int i = 0; i < gtk_notebook_get_n_pages (notebook); i++)
    {
      GtkWidget *tab = gtk_notebook_get_tab_label (notebook, gtk_notebook_get_nth_page (notebook, i));
      graphene_rect_t bounds;

      if (gtk_widget_get_mapped (tab) && gtk_widget_compute_bounds (tab, dock, &bounds) &&
          point.x < bounds.origin.x + bounds.size.width / 2)
        return (EmberDropTarget){ g_object_get_data (G_OBJECT (tab), EMBER_DOCK_VIEW), EMBER_DOCK_SIDE_NONE, true,
                                  GRAPHENE_RECT_INIT (bounds.origin.x - 2, bounds.origin.y, 4, bounds.size.height) };
    }
  return target;
}

EmberDropTarget
ember_drop_target_find_adjacent (GtkWidget *dock, const char *view, EmberDockSide side)
{
  GtkWidget *page = ember_dock_find_page (gtk_widget_get_first_child (dock), view);
  GtkWidget *area = page != nullptr ? gtk_widget_get_ancestor (page, GTK_TYPE_NOTEBOOK) : nullptr;
  graphene_point_t point;
  graphene_rect_t bounds;

  if (area == nullptr || !gtk_widget_compute_bounds (area, dock, &bounds))
    return (EmberDropTarget){};
  if (gtk_notebook_get_n_pages (GTK_NOTEBOOK (area)) > 1)
    return (EmberDropTarget){ .beside = view, .side = side };
  graphene_rect_get_center (&bounds, &point);
  point.x += (float) ((side == EMBER_DOCK_SIDE_RIGHT) - (side == EMBER_DOCK_SIDE_LEFT)) *
             (bounds.size.width / 2 + NEIGHBOR_OFFSET);
  point.y += (float) ((side == EMBER_DOCK_SIDE_BOTTOM) - (side == EMBER_DOCK_SIDE_TOP)) *
             (bounds.size.height / 2 + NEIGHBOR_OFFSET);
  return (EmberDropTarget){ .beside = ember_drop_target_find (dock, point).beside };
}

void
ember_drop_target_paint (const EmberDropTarget *self, GtkWidget *dock, GtkSnapshot *snapshot)
{
  const GdkRGBA accent = ember_get_accent_color (dock);
  const GdkRGBA fill = ember_scale_alpha (accent, 0.2);

  if (self->beside == nullptr)
    return;
  gtk_snapshot_append_color (snapshot, &fill, &self->bounds);
  ember_paint_outline (snapshot, accent, 2, self->bounds);
}
