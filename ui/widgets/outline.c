#include "ui/widgets/outline.h"

static EmberOutlineNode
get_node (const EmberOutline *self, guint32 node)
{
  return self->source.get_node (self->source.tree, node);
}

static EmberOutlineNode
get_row_node (const EmberOutline *self, guint row)
{
  return get_node (self, ember_outline_get_node (self, row));
}

/* The row of the root is EMBER_NONE, so that the row after it is the first. */
static bool
is_open (const EmberOutline *self, guint row)
{
  return row + 1 < self->rows->len && get_row_node (self, row + 1).depth > get_row_node (self, row).depth;
}

static void
replace_descendants (EmberOutline *self, guint row, const GArray *descendants)
{
  const guint32 depth = get_row_node (self, row).depth;
  guint end = row + 1;

  while (end < self->rows->len && get_row_node (self, end).depth > depth)
    end++;
  g_array_remove_range (self->rows, row + 1, end - (row + 1));
  if (descendants != nullptr)
    g_array_insert_vals (self->rows, row + 1, descendants->data, descendants->len);
  ember_table_splice (self->table, row + 1, end - (row + 1), descendants != nullptr ? descendants->len : 0);
}

static void
append_children (GArray *rows, EmberOutlineNode node, guint32 first, guint32 end)
{
  for (guint32 child = MAX (first, node.first_child); child < MIN (end, node.first_child + node.n_children); child++)
    g_array_append_val (rows, child);
}

void
ember_outline_reset (EmberOutline *self, EmberOutlineSource source)
{
  ember_outline_clear (self);
  self->source = source;
  self->rows = g_array_new (false, false, sizeof (guint32));
  self->hidden_indent = 0;
  append_children (self->rows, get_node (self, 0), 0, G_MAXUINT32);
  ember_table_set_rows (self->table, self->rows);
}

void
ember_outline_clear (EmberOutline *self)
{
  g_clear_pointer (&self->rows, g_array_unref);
}

void
ember_outline_decorate (const EmberOutline *self, guint row, EmberCellContent *cell)
{
  const EmberOutlineNode node = get_row_node (self, row);

  cell->indent = node.depth - 1 - MIN (node.depth - 1, self->hidden_indent);
  if (node.has_children)
    cell->expander = is_open (self, row) ? EMBER_EXPANDER_OPEN : EMBER_EXPANDER_CLOSED;
  else
    cell->expander = EMBER_EXPANDER_LEAF;
}

guint
ember_outline_reveal (EmberOutline *self, guint32 node)
{
  const guint depth = get_node (self, node).depth;
  g_autofree guint32 *path = g_new (guint32, depth + 1);
  g_autoptr (GArray) descendants = g_array_new (false, false, sizeof (guint32));
  guint row = EMBER_NONE, level = 0, target;

  for (guint i = depth + 1; i-- > 0; node = get_node (self, node).parent)
    path[i] = node;
  for (; level < depth && is_open (self, row); level++)
    do
      row++;
    while (ember_outline_get_node (self, row) != path[level + 1]);
  if (level == depth)
    return row;

  /* All the levels that are closed open in one change: first the siblings before the path, then those after. */
  for (guint i = level; i < depth; i++)
    append_children (descendants, get_node (self, path[i]), 0, path[i + 1] + 1);
  target = row + descendants->len;
  for (guint i = depth; i-- > level;)
    append_children (descendants, get_node (self, path[i]), path[i + 1] + 1, G_MAXUINT32);
  replace_descendants (self, row, descendants);
  return target;
}

void
ember_outline_select (EmberOutline *self, guint row)
{
  const int width = gtk_widget_get_width (GTK_WIDGET (self->table));
  /* The levels that fit in about half of what the other columns leave. */
  const guint max_indent = (guint) MAX ((width > 0 ? width : 600) - 260, 160) / 20;
  const guint indent = row != EMBER_NONE ? get_row_node (self, row).depth - 1 : self->hidden_indent;

  ember_table_select (self->table, row);
  if (indent > self->hidden_indent + max_indent || (self->hidden_indent > 0 && indent < self->hidden_indent + 2))
    {
      self->hidden_indent = indent - MIN (indent, max_indent * 2 / 3);
      ember_table_refresh (self->table);
    }
}

GArray *
ember_outline_list_descendants (EmberOutlineSource source, guint32 node)
{
  g_autoptr (GArray) pending = g_array_append_vals (g_array_new (false, false, sizeof (guint32)), &node, 1);
  GArray *descendants = g_array_new (false, false, sizeof (guint32));

  while (pending->len > 0)
    {
      const guint32 next = g_array_index (pending, guint32, --pending->len);
      const EmberOutlineNode parent = source.get_node (source.tree, next);

      if (next != node)
        g_array_append_val (descendants, next);
      for (guint32 child = parent.first_child + parent.n_children; child-- > parent.first_child;)
        g_array_append_val (pending, child);
    }
  return descendants;
}

void
ember_outline_show_descendants (EmberOutline *self, guint32 node, const GArray *descendants)
{
  replace_descendants (self, ember_outline_reveal (self, node), descendants);
}

guint
ember_outline_apply (EmberOutline *self, guint32 node, EmberTreeCommand command)
{
  const guint row = ember_outline_reveal (self, node);
  const EmberOutlineNode info = get_node (self, node);
  const bool was_open = is_open (self, row);

  if (command == EMBER_TREE_COMMAND_EXPAND_ALL)
    {
      g_autoptr (GArray) descendants = ember_outline_list_descendants (self->source, node);

      replace_descendants (self, row, descendants);
    }
  else if (command == EMBER_TREE_COMMAND_EXPAND_HOTTEST)
    {
      while (get_node (self, node).n_children > 0)
        node = get_node (self, node).first_child;
      return ember_outline_reveal (self, node);
    }
  else if (command == EMBER_TREE_COMMAND_EXPAND && was_open)
    return row + 1;
  else if (command == EMBER_TREE_COMMAND_COLLAPSE && !was_open)
    return ember_outline_reveal (self, info.parent);
  else if (was_open)
    replace_descendants (self, row, nullptr);
  else if (info.n_children > 0)
    ember_outline_reveal (self, info.first_child);
  return EMBER_NONE;
}
