#include <glib/gi18n.h>

#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

/* Memory is checked once for this many rows. */
static constexpr guint ROWS_PER_CHECK = 4096;

typedef struct
{
  EmberTableModel base;
  EmberTree *tree;
} TreeTable;

static const EmberNode *
get_node (EmberTableModel *model, EmberNodeId node)
{
  return ember_tree_get (((TreeTable *) model)->tree, node);
}

static EmberCostSummary
get_costs (EmberTableModel *model, EmberNodeId node)
{
  return ember_tree_get_costs (((TreeTable *) model)->tree, node);
}

static EmberFrameId
get_frame (EmberTableModel *model, EmberNodeId node)
{
  return get_node (model, node)->frame;
}

static guint
get_depth (EmberTableModel *model, EmberNodeId node)
{
  return get_node (model, node)->depth - 1;
}

static EmberValue
get_depth_value (EmberTableModel *model, const EmberColumnSpec *column, EmberNodeId node)
{
  return (EmberValue){ .integer = get_depth (model, node) };
}

static EmberValue
get_calls (EmberTableModel *model, const EmberColumnSpec *column, EmberNodeId node)
{
  return (EmberValue){ .integer = ember_tree_get_calls (((TreeTable *) model)->tree, node) };
}

static EmberValue
get_line (EmberTableModel *model, const EmberColumnSpec *column, EmberNodeId node)
{
  const guint32 line = ember_symbols_get_frame (model->slice->symbols, get_frame (model, node))->line;

  return (EmberValue){ .is_null = line == 0, .integer = line };
}

/* Only a call site is displayed, not the line of the method that the tree starts from. */
static void
format_line (EmberTableModel *model, const EmberColumnSpec *column, EmberNodeId node, EmberTableCell *cell)
{
  const guint32 line = ember_symbols_get_frame (model->slice->symbols, get_frame (model, node))->line;

  if (get_depth (model, node) > 0 && line > 0)
    g_string_printf (cell->text, "%u", line);
}

static bool
configure_line (EmberTableModel *model, EmberColumnSpec *column)
{
  for (EmberFrameId frame = 0; frame < model->slice->n_frames; frame++)
    if (ember_symbols_get_frame (model->slice->symbols, frame)->line > 0)
      return true;
  column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

static void
tree_table_finalize (EmberTableModel *model)
{
  ember_tree_unref (((TreeTable *) model)->tree);
}

static const EmberColumnSpec columns[] = {
  { "depth", N_ ("Depth"), EMBER_VALUE_NUMBER, .get_value = get_depth_value },
  { "calls", N_ ("Calls"), EMBER_VALUE_COUNT, get_calls, .configure = ember_configure_calls_column },
  { "line", N_ ("Line"), EMBER_VALUE_NUMBER, get_line, format_line, .configure = configure_line },
};

static const EmberTableModelClass tree_table_class = {
  .instance_size = sizeof (TreeTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_costs,
  .get_frame = get_frame,
  .get_depth = get_depth,
  .primary_cost = EMBER_COST_KIND_TOTAL,
  .finalize = tree_table_finalize,
};

EmberTableModel *
ember_tree_table_new (EmberSlice *slice, EmberTree *tree)
{
  TreeTable *self = ember_table_model_new (&tree_table_class, slice);

  self->tree = ember_tree_ref (tree);
  if (ember_tree_get_direction (tree) == EMBER_TOWARD_CALLEES)
    ember_table_model_add_columns (&self->base,
                                   "depth,name,signature,module,total,self,total_samples,calls," EMBER_RELATION_COLUMNS
                                   ",self_change",
                                   EMBER_COLUMN_EXPORTED);
  else
    ember_table_model_add_columns (&self->base,
                                   "depth,name,signature,module,total,total_samples,calls,line," EMBER_RELATION_COLUMNS,
                                   EMBER_COLUMN_EXPORTED);
  return &self->base;
}

typedef struct
{
  EmberNodeId node;
  guint64 width;
  guint64 sequence_number;
} Candidate;

static int
compare_candidates (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Candidate *first = a, *second = b;

  if (first->width != second->width)
    return EMBER_COMPARE (second->width, first->width);
  return EMBER_COMPARE (first->sequence_number, second->sequence_number);
}

static void
enqueue_node (GSequence *queue, const EmberTree *tree, EmberNodeId node, guint64 sequence_number)
{
  g_sequence_insert_sorted (
      queue, g_memdup2 (&(Candidate){ node, ember_tree_get_width (tree, node), sequence_number }, sizeof (Candidate)),
      compare_candidates, nullptr);
}

/* Adds the `row_limit` widest nodes to `chosen`, and returns whether those are all. A node is never narrower than its
 * children or its later siblings, so only its first child and its next sibling are queued. */
static bool
choose_widest_nodes (EmberTree *tree, guint64 row_limit, EmberMap *chosen, GCancellable *cancellable)
{
  g_autoptr (GSequence) queue = g_sequence_new (g_free);
  guint64 sequence_number = 0;
  EmberNodeId id = EMBER_ROOT;

  while (ember_memory_poll (chosen->size % ROWS_PER_CHECK == 0 ? 4 * sizeof (EmberMapSlot) * chosen->size : 0,
                            cancellable))
    {
      const EmberNode *node = ember_tree_expand (tree, id);

      if (node->n_children > 0)
        enqueue_node (queue, tree, node->first_child, sequence_number++);
      if (id != EMBER_ROOT &&
          id + 1 < ember_tree_get (tree, node->parent)->first_child + ember_tree_get (tree, node->parent)->n_children)
        enqueue_node (queue, tree, id + 1, sequence_number++);
      if (g_sequence_is_empty (queue) || chosen->size == row_limit)
        break;

      id = ((Candidate *) g_sequence_get (g_sequence_get_begin_iter (queue)))->node;
      ember_map_add (chosen, id, 0);
      g_sequence_remove (g_sequence_get_begin_iter (queue));
    }
  return g_sequence_is_empty (queue);
}

bool
ember_tree_table_list_rows (EmberTableModel *model, guint64 row_limit, GCancellable *cancellable)
{
  g_return_val_if_fail (model->klass == &tree_table_class && model->row_ids->len == 0, false);

  EmberTree *tree = ((TreeTable *) model)->tree;
  g_autoptr (GArray) pending =
      g_array_append_vals (g_array_new (false, false, sizeof (EmberNodeId)), &(EmberNodeId){ EMBER_ROOT }, 1);
  g_auto (EmberMap) chosen = {};
  const bool is_complete = row_limit == G_MAXUINT64 || choose_widest_nodes (tree, row_limit, &chosen, cancellable);

  if (row_limit == G_MAXUINT64 && !ember_tree_expand_all (tree, EMBER_ROOT, 0, cancellable))
    return false;
  while (pending->len > 0)
    {
      const EmberNodeId id = g_array_index (pending, EmberNodeId, --pending->len);
      const EmberNode *node = ember_tree_expand (tree, id);

      if (model->row_ids->len % ROWS_PER_CHECK == 0 &&
          !ember_memory_poll (2 * sizeof id * model->row_ids->len, cancellable))
        return false;
      if (id != EMBER_ROOT)
        g_array_append_val (model->row_ids, id);
      for (EmberNodeId child = node->first_child + node->n_children; child-- > node->first_child;)
        if (is_complete || ember_map_lookup (&chosen, child) != EMBER_NONE)
          g_array_append_val (pending, child);
    }
  return is_complete;
}
