/* A tree shown in an EmberTable, as a flat array of the nodes that are visible. The root, node 0, is not shown. */
#pragma once

#include "ui/widgets/table.h"

typedef struct
{
  guint32 parent;
  guint32 depth;
  bool has_children;
  /* Children are consecutive. There are none yet in a node that the tree has not expanded. */
  guint32 first_child;
  guint32 n_children;
} EmberOutlineNode;

typedef struct
{
  EmberOutlineNode (*get_node) (gconstpointer tree, guint32 node);
  gconstpointer tree;
} EmberOutlineSource;

typedef struct
{
  EmberTable *table;
  EmberOutlineSource source;
  GArray *rows;        /* the visible node ids, which are also the row ids of the model */
  guint hidden_indent; /* the number of levels by which the tree is shifted to the left */
} EmberOutline;

/* Shows the children of the root. */
void ember_outline_reset (EmberOutline *self, EmberOutlineSource source);
void ember_outline_clear (EmberOutline *self);

static inline guint32
ember_outline_get_node (const EmberOutline *self, guint row)
{
  return row != EMBER_NONE ? g_array_index (self->rows, guint32, row) : 0;
}

/* Sets the indentation and the expander of a row's cell. */
void ember_outline_decorate (const EmberOutline *self, guint row, EmberCellContent *cell);

/* Opens the ancestors of a node and returns its row. */
guint ember_outline_reveal (EmberOutline *self, guint32 node);

/* Selects a row, and shifts a deep tree to the left so that its name can be read. */
void ember_outline_select (EmberOutline *self, guint row);

/* Returns a new array of the descendants of `node`, in the order of their rows. May be called from any thread. */
GArray *ember_outline_list_descendants (EmberOutlineSource source, guint32 node);
void ember_outline_show_descendants (EmberOutline *self, guint32 node, const GArray *descendants);

/* Applies `command` to `node`, which the tree has expanded. Returns the row that should now be selected, or EMBER_NONE
 * to leave the selection. */
guint ember_outline_apply (EmberOutline *self, guint32 node, EmberTreeCommand command);
