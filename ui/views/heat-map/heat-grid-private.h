#pragma once

#include "ui/views/heat-map/heat-grid.h"
#include "ui/widgets/viewport.h"

struct _EmberHeatGrid
{
  GtkWidget parent_instance;

  EmberSession *session;
  const EmberHeatGridData *data;
  EmberViewport viewport; /* in columns */
  gint64 cell_duration;
  int row_height; /* of a line of text */
  GskRenderNode *grid_node;

  guint32 cursor; /* a cell */
  guint32 anchor; /* the other end of the range that is being selected, or EMBER_NONE */
  double pointer_x;
  bool is_panning;
  EmberViewport drag_viewport;
};

graphene_rect_t ember_heat_grid_get_bounds (const EmberHeatGrid *self);
/* Returns the cell that is nearest to the point. */
guint32 ember_heat_grid_pick (const EmberHeatGrid *self, double x, double y);

/* Call these after a change of the cursor or the anchor, and of the viewport. */
void ember_heat_grid_update_cursor (EmberHeatGrid *self);
void ember_heat_grid_queue_repaint (EmberHeatGrid *self);

void ember_heat_grid_paint_cells (EmberHeatGrid *self, GtkSnapshot *snapshot);
void ember_heat_grid_paint_ranges (EmberHeatGrid *self, GtkSnapshot *snapshot);
void ember_heat_grid_add_controllers (EmberHeatGrid *self);
