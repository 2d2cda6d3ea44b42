/* The columns that tables share, which show the costs or the function of a row. */
#pragma once

#include "model/tables/table-model.h"

extern const EmberColumnSpec ember_cost_columns[];
extern const gsize ember_n_cost_columns;

/* The ids of the columns that relate the two sides of a slice. A model has only those that suit its relation. */
#define EMBER_RELATION_COLUMNS "before,after,change,significant,ratio,reliable,off_cpu"

/* Shows `weight` with its share of `slice`. A weight of 0 is left blank. */
void ember_table_cell_set_weight (EmberTableCell *cell, const EmberSlice *slice, guint64 weight);

/* Shows `deviation`, which is on the basis of the comparison, with ±. NAN and 0 are left blank. */
void ember_table_cell_set_deviation (EmberTableCell *cell, const EmberSlice *slice, double deviation);

/* Shows the line of `frame`, unless it is unknown. */
void ember_table_cell_set_line (EmberTableCell *cell, const EmberFrame *frame);

/* Shows the stack that ends after `length` frames of an entry, innermost first, without its first `n_skipped` frames.
 */
void ember_table_cell_set_stack (
    EmberTableCell *cell, const EmberSlice *slice, guint32 entry, guint32 length, guint n_skipped);
/* The list of that stack's names, root first. */
EmberValue ember_value_for_stack (const EmberSlice *slice, guint32 entry, guint32 length);

/* Returns whether a column of own costs is worth displaying by default: the slice has one side, stacks, and own code
 * with a cost. Blocks, to classify its methods. */
bool ember_slice_displays_own_costs (EmberSlice *slice);

/* A `configure` for a column of calls. */
bool ember_configure_calls_column (EmberTableModel *model, EmberColumnSpec *column);
