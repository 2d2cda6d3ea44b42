/* The boxes that the Flame Graph view shows for one range. They are computed in a job. */
#pragma once

#include "ui/session/reload.h"
#include "ui/widgets/chart.h"

typedef struct
{
  EmberFlameStacks *stacks;
  EmberFlameSpec spec; /* the job sets its tree */
  EmberDirection direction;
  EmberColoring coloring;
  EmberFunctionId selected_function;
  GArray *selected_path; /* or nullptr */
  guint8 *match_mask;    /* or nullptr */
  bool follows_tails;    /* see EmberFlameHighlights */

  GArray *boxes;   /* EmberChartBox */
  GArray *details; /* EmberFlameDetails, by box */
  EmberFlameContents contents;
  bool has_cursor;
  EmberChartBox cursor; /* the box of `selected_path` */
} EmberFlameLayout;

void ember_flame_layout_compute (EmberSlice *slice, gpointer layout, GCancellable *cancellable);
void ember_flame_layout_clear (gpointer layout);

/* The counterparts of ember_zoom_anchor_create() and ember_zoom_anchor_resolve() for a folded graph. */
EmberZoomAnchor ember_flame_layout_create_anchor (const EmberFlameLayout *self, guint64 from, guint64 to);
void ember_flame_resolve_anchor (const EmberZoomAnchor *anchor,
                                 EmberFlameStacks *stacks,
                                 EmberFlameGraphSpec *flame_graph);
