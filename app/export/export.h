#pragma once

#include "app/export/save.h"
#include "model/display/flame-graph-spec.h"

/* Saves a flame graph, or its stacks, in the format of the destination's extension. An unknown extension is
 * EMBER_ERROR_INVALID_ARGUMENT. */
[[nodiscard]] bool ember_export (const EmberFlameGraphSpec *flame_graph,
                                 const EmberDestination *destination,
                                 GCancellable *cancellable,
                                 GError **error);

/* Returns whether the extension of `file` is that of a picture, as opposed to that of a format for stacks. */
bool ember_export_is_picture (GFile *file);

/* PNG and PDF are rendered from the SVG. */
[[nodiscard]] GBytes *ember_export_svg (const EmberFlameGraphSpec *flame_graph,
                                        GCancellable *cancellable,
                                        GError **error);
[[nodiscard]] GBytes *ember_export_png (const EmberFlameGraphSpec *flame_graph,
                                        GCancellable *cancellable,
                                        GError **error);
/* An EmberWriteFunc for an EmberFlameGraphSpec. Two sides make two columns. */
[[nodiscard]] bool ember_export_folded (GOutputStream *stream,
                                        gconstpointer data,
                                        GCancellable *cancellable,
                                        GError **error);
