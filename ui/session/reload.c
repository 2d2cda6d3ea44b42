#include "ui/session/reload.h"

#include <math.h>

#include "model/store/names.h"

EmberFunctionId
ember_map_function (EmberSymbols *target, const EmberSymbols *source, EmberFunctionId function)
{
  return ember_symbols_find_function (target, ember_symbols_get_function (source, function)->key);
}

GArray *
ember_map_path (EmberSymbols *target, const EmberSymbols *source, const GArray *path)
{
  g_autoptr (GArray) mapped = g_array_new (false, false, sizeof (EmberFunctionId));

  if (path == nullptr)
    return nullptr;
  for (guint i = 0; i < path->len; i++)
    {
      const EmberFunctionId function = ember_map_function (target, source, g_array_index (path, EmberFunctionId, i));

      if (function == EMBER_NONE)
        return nullptr;
      g_array_append_val (mapped, function);
    }
  return g_steal_pointer (&mapped);
}

EmberMethodScope
ember_map_scope (const EmberSymbols *symbols, EmberMethodScope scope)
{
  for (EmberFrameId frame = 0; scope.package != nullptr && frame < ember_symbols_count_frames (symbols); frame++)
    {
      const char *package = ember_frame_get_package_name (symbols, frame);
      const char *class_name = scope.class_name != nullptr ? ember_frame_get_class_name (symbols, frame) : nullptr;

      if (g_str_equal (package, scope.package) && g_strcmp0 (class_name, scope.class_name) == 0)
        return (EmberMethodScope){ package, class_name };
    }
  return (EmberMethodScope){};
}

EmberZoomAnchor
ember_zoom_anchor_create (EmberSlice *slice, const EmberFlameGraphSpec *flame_graph, EmberFunctionId selected_function)
{
  EmberTree *tree = ember_slice_get_tree (slice, flame_graph->direction);
  const EmberFlameSpec spec = { tree, flame_graph->order, flame_graph->from, flame_graph->to,
                                flame_graph->to - flame_graph->from };
  g_autoptr (GPtrArray) rows = ember_flame_lay_out (&spec, slice->symbols, nullptr);
  EmberFlameBox anchor = { 0, EMBER_ROOT };
  guint64 anchor_width = ember_tree_get_width (tree, EMBER_ROOT);

  for (guint depth = 1; depth < rows->len; depth++)
    {
      const EmberFlameBox box = g_array_index ((GArray *) g_ptr_array_index (rows, depth), EmberFlameBox, 0);
      const guint64 width = ember_tree_get_width (tree, box.node);

      if (box.start > flame_graph->from || box.start + width < flame_graph->to)
        break;
      if (width < anchor_width || ember_tree_get (tree, box.node)->function == selected_function)
        {
          anchor = box;
          anchor_width = width;
        }
    }
  return (EmberZoomAnchor){ ember_tree_get_path (tree, anchor.node),
                            (double) (flame_graph->from - anchor.start) / (double) anchor_width,
                            (double) (flame_graph->to - anchor.start) / (double) anchor_width };
}

void
ember_zoom_anchor_resolve (const EmberZoomAnchor *self, EmberSlice *slice, EmberFlameGraphSpec *flame_graph)
{
  EmberTree *tree = ember_slice_get_tree (slice, flame_graph->direction);
  const EmberNodeId node = ember_tree_find_path (tree, self->path);
  guint64 start;
  double width;

  if (node == EMBER_NONE)
    return;
  start = ember_flame_get_box_start (tree, slice->symbols, flame_graph->order, node);
  width = (double) ember_tree_get_width (tree, node);
  flame_graph->slice = slice;
  flame_graph->from = start + (guint64) (self->from * width);
  flame_graph->to = start + (guint64) ceil (self->to * width);
}
