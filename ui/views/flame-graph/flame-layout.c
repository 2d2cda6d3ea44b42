#include "ui/views/flame-graph/flame-layout.h"

#include <math.h>

static EmberChartBox
make_box (const EmberTree *tree, EmberFlameBox box)
{
  const EmberNode *node = ember_tree_get (tree, box.node);

  return (EmberChartBox){ box.start, box.start + ember_tree_get_width (tree, box.node), node->depth, node->frame,
                          box.node };
}

static void
add_boxes (EmberFlameLayout *self, const EmberSymbols *symbols, const GArray *row)
{
  for (guint i = 0; i < row->len; i++)
    {
      const EmberChartBox box = make_box (self->spec.tree, g_array_index (row, EmberFlameBox, i));

      if (box.id != EMBER_ROOT)
        ember_flame_contents_add_box (&self->contents, ember_symbols_get_frame (symbols, box.frame)->kind,
                                      &g_array_index (self->details, EmberFlameDetails, self->boxes->len),
                                      self->coloring);
      g_array_append_val (self->boxes, box);
    }
}

void
ember_flame_layout_compute (EmberSlice *slice, gpointer layout, GCancellable *cancellable)
{
  EmberFlameLayout *self = layout;
  EmberTree *tree = self->spec.tree = ember_flame_stacks_get_tree (self->stacks, self->direction);
  g_autoptr (GPtrArray) rows = ember_flame_lay_out (&self->spec, slice->symbols, cancellable);

  if (rows == nullptr || g_cancellable_is_cancelled (cancellable))
    return;
  self->details = ember_flame_stacks_list_details (
      self->stacks, tree, rows,
      (EmberFlameHighlights){ self->match_mask, self->selected_function, self->follows_tails });
  self->boxes = g_array_sized_new (false, false, sizeof (EmberChartBox), self->details->len);
  for (guint depth = 0; depth < rows->len; depth++)
    add_boxes (self, slice->symbols, g_ptr_array_index (rows, depth));

  const EmberNodeId cursor =
      self->selected_path != nullptr ? ember_flame_stacks_find_path (self->stacks, self->selected_path) : EMBER_NONE;

  self->has_cursor = cursor != EMBER_NONE;
  if (self->has_cursor)
    self->cursor = make_box (
        tree, (EmberFlameBox){ ember_flame_get_box_start (tree, slice->symbols, self->spec.order, cursor), cursor });
}

EmberZoomAnchor
ember_flame_layout_create_anchor (const EmberFlameLayout *self, guint64 from, guint64 to)
{
  const EmberChartBox *anchor = &g_array_index (self->boxes, EmberChartBox, 0);

  for (guint i = 1; i < self->boxes->len; i++)
    {
      const EmberChartBox *box = &g_array_index (self->boxes, EmberChartBox, i);

      if (box->start <= from && box->end >= to &&
          (box->end - box->start < anchor->end - anchor->start ||
           ember_tree_get (self->spec.tree, box->id)->function == self->selected_function))
        anchor = box;
    }
  return (EmberZoomAnchor){ ember_tree_get_path (self->spec.tree, anchor->id),
                            ember_compute_share (from - anchor->start, anchor->end - anchor->start),
                            ember_compute_share (to - anchor->start, anchor->end - anchor->start) };
}

void
ember_flame_resolve_anchor (const EmberZoomAnchor *anchor, EmberFlameStacks *stacks, EmberFlameGraphSpec *flame_graph)
{
  EmberTree *tree = ember_flame_stacks_get_tree (stacks, flame_graph->direction);
  const EmberNodeId node = ember_tree_find_path (tree, anchor->path);

  if (node == EMBER_NONE)
    return;

  const guint64 start = ember_flame_get_box_start (tree, stacks->slice->symbols, flame_graph->order, node);
  const double width = (double) ember_tree_get_width (tree, node);

  flame_graph->from = start + (guint64) (anchor->from * width);
  flame_graph->to = start + (guint64) ceil (anchor->to * width);
}

void
ember_flame_layout_clear (gpointer layout)
{
  EmberFlameLayout *self = layout;

  g_clear_pointer (&self->selected_path, g_array_unref);
  g_clear_pointer (&self->match_mask, g_free);
  g_clear_pointer (&self->boxes, g_array_unref);
  g_clear_pointer (&self->details, g_array_unref);
  g_clear_pointer (&self->stacks, ember_flame_stacks_unref);
}
