/* The columns beside the source text: each line's self, own and total cost, or the relation of two sides. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "model/tables/tables.h"

#define EMBER_TYPE_COST_GUTTER (ember_cost_gutter_get_type ())
G_DECLARE_FINAL_TYPE (EmberCostGutter, ember_cost_gutter, EMBER, COST_GUTTER, GtkSourceGutterRenderer)

/* Borrows `model` and `lines`, the array of EmberLine that it was made from. Fills `headings` with a label per column.
 */
void ember_cost_gutter_set_model (EmberCostGutter *self, EmberTableModel *model, const GArray *lines, GtkBox *headings);
/* Leaves out columns if they would take too much of `view_width`. */
void ember_cost_gutter_set_view_width (EmberCostGutter *self, int view_width);
