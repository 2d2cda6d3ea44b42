/* Rows of labelled boxes along an axis that can be zoomed and panned. The Flame Graph and Execution views use it. */
#pragma once

#include <adwaita.h>

#include "ui/session/session.h"

typedef struct
{
  guint64 start;
  guint64 end;
  guint32 depth;
  EmberFrameId frame; /* EMBER_NONE for the root */
  guint32 id;         /* defined by the owner */
} EmberChartBox;

typedef struct
{
  /* Called when the visible range or the width has changed, so that the owner can lay out other boxes. */
  void (*moved) (gpointer owner);
  void (*selected) (gpointer owner, const EmberChartBox *box);
  /* Returns the values of `box` for its tooltip. The caller frees them. */
  char *(*describe) (gpointer owner, const EmberChartBox *box);
  /* May be nullptr. If boxes are colored by a value, sets `heat` and `value_label` for `box` and returns true. */
  bool (*measure) (gpointer owner, const EmberChartBox *box, double *heat, EmberLabel *value_label);
} EmberChartDelegate;

#define EMBER_TYPE_CHART (ember_chart_get_type ())
G_DECLARE_FINAL_TYPE (EmberChart, ember_chart, EMBER, CHART, GtkWidget)

/* Signal: "expand-run" (the EmberChartBox of a folded run that the user has clicked or pressed Space on). */
EmberChart *ember_chart_new (EmberSession *session, const EmberChartDelegate *delegate, gpointer owner);

void ember_chart_set_style (EmberChart *self, bool is_downward, EmberColoring coloring);
void ember_chart_show_axis (EmberChart *self, EmberUnit unit);

/* Removes all boxes, and shows the whole of an axis from 0 to `length`. */
void ember_chart_reset (EmberChart *self, guint64 length);

/* Takes a reference to an array of EmberChartBox that is sorted by depth, then by start. */
void ember_chart_set_boxes (EmberChart *self, GArray *boxes);

/* Takes a reference to an array of EmberFlameDetails, one for each box. ember_chart_set_boxes() removes it. */
void ember_chart_set_details (EmberChart *self, GArray *details);
/* Returns nullptr if the chart has no details, or if `box` is not laid out. */
const EmberFlameDetails *ember_chart_get_details (EmberChart *self, const EmberChartBox *box);

/* Gets the visible range, or the final range of a running zoom animation. */
void ember_chart_get_range (EmberChart *self, guint64 *from, guint64 *to);
/* Sets the range without an animation. */
void ember_chart_set_range (EmberChart *self, guint64 from, guint64 to);
void ember_chart_zoom_to (EmberChart *self, double from, double to);

void ember_chart_zoom_out (EmberChart *self);

/* Returns a new array of the EmberFunctionId of `box` and its ancestors, from depth 0. */
GArray *ember_chart_get_path (EmberChart *self, const EmberChartBox *box);

/* Moves the cursor to `box`, which need not be laid out, and scrolls to its row. If `box` is nullptr, scrolls to the
 * widest box of the selected function. */
void ember_chart_set_cursor (EmberChart *self, const EmberChartBox *box);

/* Repaints the boxes. Call it after a change of the selection or the search. */
void ember_chart_refresh (EmberChart *self);

int ember_chart_box_compare (gconstpointer a, gconstpointer b);
