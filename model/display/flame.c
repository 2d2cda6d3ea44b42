#include "model/display/flame.h"

typedef struct
{
  const EmberTree *tree;
  const EmberSymbols *symbols;
} NodeSortContext;

static int
compare_by_name (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const NodeSortContext *context = user_data;

  return ember_symbols_compare_functions (context->symbols,
                                          ember_tree_get (context->tree, *(const EmberNodeId *) a)->function,
                                          ember_tree_get (context->tree, *(const EmberNodeId *) b)->function);
}

static void
list_children (const EmberNode *node, EmberFlameOrder order, NodeSortContext context, GArray *children)
{
  g_array_set_size (children, node->n_children);
  for (guint32 i = 0; i < node->n_children; i++)
    g_array_index (children, EmberNodeId, i) = node->first_child + i;
  if (order == EMBER_FLAME_BY_NAME)
    g_array_sort_with_data (children, compare_by_name, &context);
}

static bool
lay_out_children (const EmberFlameSpec *spec,
                  const EmberSymbols *symbols,
                  const GArray *row,
                  GArray *next_row,
                  GCancellable *cancellable)
{
  g_autoptr (GArray) children = g_array_new (false, false, sizeof (EmberNodeId));

  for (guint i = 0; i < row->len; i++)
    {
      const EmberFlameBox parent = g_array_index (row, EmberFlameBox, i);
      const EmberNode *node = ember_tree_get (spec->tree, parent.node);
      guint64 start = parent.start;

      /* The whole subtree of a fully visible box is needed, and is faster to expand in one pass. */
      if (!ember_node_is_expanded (node) && start >= spec->from &&
          start + ember_tree_get_width (spec->tree, parent.node) <= spec->to &&
          !ember_tree_expand_all (spec->tree, parent.node, spec->min_width, cancellable))
        return false;

      list_children (ember_tree_expand (spec->tree, parent.node), spec->order, (NodeSortContext){ spec->tree, symbols },
                     children);
      for (guint j = 0; j < children->len; j++)
        {
          const EmberFlameBox box = { start, g_array_index (children, EmberNodeId, j) };
          const guint64 width = ember_tree_get_width (spec->tree, box.node);

          if (width >= MAX (spec->min_width, 1) && start < spec->to && start + width > spec->from)
            g_array_append_val (next_row, box);
          start += width;
        }
    }
  return ember_memory_poll (2 * sizeof (EmberFlameBox) * next_row->len, cancellable);
}

GPtrArray *
ember_flame_lay_out (const EmberFlameSpec *spec, const EmberSymbols *symbols, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GArray) row =
      g_array_append_vals (g_array_new (false, false, sizeof (EmberFlameBox)), &(EmberFlameBox){ 0, EMBER_ROOT }, 1);

  while (row->len > 0)
    {
      GArray *parents = g_steal_pointer (&row);

      g_ptr_array_add (rows, parents);
      row = g_array_new (false, false, sizeof (EmberFlameBox));
      if (!lay_out_children (spec, symbols, parents, row, cancellable))
        return nullptr;
    }
  return g_steal_pointer (&rows);
}

guint64
ember_flame_get_box_start (const EmberTree *tree, const EmberSymbols *symbols, EmberFlameOrder order, EmberNodeId node)
{
  NodeSortContext context = { tree, symbols };
  guint64 start = 0;

  for (; node != EMBER_ROOT; node = ember_tree_get (tree, node)->parent)
    {
      const EmberNode *parent = ember_tree_get (tree, ember_tree_get (tree, node)->parent);

      for (EmberNodeId sibling = parent->first_child; sibling < parent->first_child + parent->n_children; sibling++)
        if (order == EMBER_FLAME_BY_NAME ? compare_by_name (&sibling, &node, &context) < 0 : sibling < node)
          start += ember_tree_get_width (tree, sibling);
    }
  return start;
}
