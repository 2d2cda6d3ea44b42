/* The destination of a view that is moved in a dock, by dragging its tab or with keys. GTK's own tab dragging cannot
 * split an area, and loses tabs that are dropped outside. */
#pragma once

#include <gtk/gtk.h>

#include "ui/workspace/layout.h"

/* The arguments of ember_layout_move(), and the rectangle to highlight in the dock. */
typedef struct
{
  const char *beside; /* nullptr if there is no target */
  EmberDockSide side;
  bool before;
  graphene_rect_t bounds;
} EmberDropTarget;

/* `point` is in the coordinates of `dock`. */
EmberDropTarget ember_drop_target_find (GtkWidget *dock, graphene_point_t point);

/* Returns `side` of the area of `view`, or the next area on that side if `view` is alone in its area. */
EmberDropTarget ember_drop_target_find_adjacent (GtkWidget *dock, const char *view, EmberDockSide side);

void ember_drop_target_paint (const EmberDropTarget *self, GtkWidget *dock, GtkSnapshot *snapshot);
