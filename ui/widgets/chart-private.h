#pragma once

#include "ui/widgets/chart.h"

typedef struct
{
  double from;
  double to;
} EmberChartRange;

struct _EmberChart
{
  GtkWidget parent_instance;

  EmberSession *session;
  const EmberSymbols *symbols;
  const EmberChartDelegate *delegate;
  gpointer owner;

  GArray *boxes;
  GArray *details; /* or nullptr */
  guint n_rows;
  double length;
  bool is_downward;
  EmberColoring coloring;
  bool has_axis;
  EmberUnit axis_unit;

  EmberChartRange visible;
  EmberChartRange origin; /* of the running zoom animation */
  EmberChartRange target;
  AdwAnimation *zoom;
  GtkWidget *scrollbar;
  GtkAdjustment *scroll;
  int row_height;
  int width;

  bool has_cursor;
  EmberChartBox cursor;
  bool needs_scroll_to_cursor;
  const EmberChartBox *hovered;
  double pointer_x;
  bool is_box_pressed;
  EmberChartRange drag_range;
  double drag_scroll;
  bool is_dragging;

  GHashTable *labels; /* text to PangoLayout */
  GskRenderNode *render_node;
};

/* Returns the index of the first box at `depth` that ends after `position`, or else of the first deeper box. */
guint ember_chart_find_box_index (EmberChart *self, guint depth, double position);
const EmberChartBox *ember_chart_pick (EmberChart *self, double x, double y);
/* Returns the widest visible box of the selected function, or nullptr. */
const EmberChartBox *ember_chart_find_selected (EmberChart *self);
graphene_rect_t ember_chart_get_bounds (EmberChart *self, const EmberChartBox *box);

/* Shows `range`, clamped to the axis, without an animation. */
void ember_chart_move_to (EmberChart *self, EmberChartRange range);

void ember_chart_add_controllers (EmberChart *self);
void ember_chart_paint (EmberChart *self, GtkSnapshot *snapshot);

static inline int
ember_chart_get_top (const EmberChart *self)
{
  return self->has_axis ? self->row_height + 2 : 2;
}
