/* The display parameters of a flame graph. The window keeps one, so that an export matches the screen. */
#pragma once

#include "model/display/flame-stacks.h"
#include "model/display/palette.h"

typedef struct
{
  EmberSlice *slice;
  const char *title;
  EmberDirection direction;
  EmberFlameOrder order;
  EmberColoring coloring;
  bool is_downward;
  bool is_unfolded;
  const char *expanded_names; /* interned or nullptr; see ember_fold_modes_new() */
  const char *search;         /* the pattern to highlight, or nullptr */
  /* The visible range [from, to), in the units of ember_slice_get_width(). An empty range selects the full width. */
  guint64 from;
  guint64 to;
} EmberFlameGraphSpec;

typedef struct
{
  EmberLabel label;
  bool has_color;
  EmberColor colors[2]; /* for the light and the dark theme */
} EmberLegendEntry;

/* The classes of the boxes in a graph. */
typedef struct
{
  bool has_kind[EMBER_N_FRAME_KINDS];
  bool has_own_code;
  bool has_folded_runs;
} EmberFlameContents;

/* A graph from the leaves is never folded: its roots are the frames that folding hides. */
static inline bool
ember_flame_graph_folds_libraries (const EmberFlameGraphSpec *self)
{
  return !self->is_unfolded && self->direction == EMBER_TOWARD_CALLEES;
}

/* `frame` is EMBER_NONE for the root. `details` may be nullptr. */
EmberColor ember_flame_get_box_color (const EmberSymbols *symbols,
                                      EmberFrameId frame,
                                      const EmberFlameDetails *details,
                                      EmberColoring coloring,
                                      bool dark);

void ember_flame_contents_add_box (EmberFlameContents *self,
                                   EmberFrameKind kind,
                                   const EmberFlameDetails *details,
                                   EmberColoring coloring);

/* Returns a new array of EmberLegendEntry. */
GArray *ember_flame_graph_list_legend (const EmberFlameGraphSpec *self, const EmberFlameContents *contents);
