/* The layout of a flame graph, for the window and exports. Positions are in the units of ember_slice_get_width(). */
#pragma once

#include "model/analysis/tree.h"

typedef enum
{
  EMBER_FLAME_BY_NAME,
  EMBER_FLAME_BY_WEIGHT,
} EmberFlameOrder;

typedef struct
{
  guint64 start;
  EmberNodeId node;
} EmberFlameBox;

typedef struct
{
  EmberTree *tree;
  EmberFlameOrder order;
  guint64 from; /* only boxes that overlap [from, to) and have at least `min_width` are laid out */
  guint64 to;
  guint64 min_width;
} EmberFlameSpec;

/* Returns one array of EmberFlameBox for each depth, each from left to right, or nullptr if it was cancelled. The first
 * row is the root. */
GPtrArray *ember_flame_lay_out (const EmberFlameSpec *spec, const EmberSymbols *symbols, GCancellable *cancellable);

/* Returns the start of the box of `node`, whether or not it was laid out. */
guint64 ember_flame_get_box_start (const EmberTree *tree,
                                   const EmberSymbols *symbols,
                                   EmberFlameOrder order,
                                   EmberNodeId node);
