/* Maps session state to a reloaded profile. Function ids and flame graph positions are valid in one profile only, so
 * they are mapped by function key and call path. */
#pragma once

#include "ui/session/session.h"

/* A flame graph zoom that is valid across reloads: a call path, and the visible range as fractions of its box. */
typedef struct
{
  GArray *path; /* nullptr for no zoom */
  double from;
  double to;
} EmberZoomAnchor;

/* Returns the id in `target` of `function` in `source`, or EMBER_NONE. */
EmberFunctionId ember_map_function (EmberSymbols *target, const EmberSymbols *source, EmberFunctionId function);

/* Returns a new array, or nullptr if `path` is nullptr or one of its functions is not in `target`. */
GArray *ember_map_path (EmberSymbols *target, const EmberSymbols *source, const GArray *path);

/* Returns an empty scope if no frame of `symbols` is in `scope`. */
EmberMethodScope ember_map_scope (const EmberSymbols *symbols, EmberMethodScope scope);

/* The anchor is the narrowest box that covers the range of `flame_graph`. Of equally wide boxes it is that of
 * `selected_function`, which the user zoomed to, or else the outermost. The caller owns the path. */
EmberZoomAnchor ember_zoom_anchor_create (EmberSlice *slice,
                                          const EmberFlameGraphSpec *flame_graph,
                                          EmberFunctionId selected_function);

/* Sets the slice and the range of `flame_graph`, unless `slice` does not have the anchor's path. */
void ember_zoom_anchor_resolve (const EmberZoomAnchor *self, EmberSlice *slice, EmberFlameGraphSpec *flame_graph);
