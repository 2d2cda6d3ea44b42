/* The list model behind an EmberTable: a number of rows, one of which may be selected. Its items are placeholders;
 * only their positions are used. */
#pragma once

#include <gtk/gtk.h>

#define EMBER_TYPE_ROW_MODEL (ember_row_model_get_type ())
G_DECLARE_FINAL_TYPE (EmberRowModel, ember_row_model, EMBER, ROW_MODEL, GObject)

/* The signal "chosen" (position) is emitted when the list view selects a row, even one that already was. */
void ember_row_model_splice (EmberRowModel *self, guint position, guint n_removed, guint n_added);
guint ember_row_model_get_selected (EmberRowModel *self);
void ember_row_model_set_selected (EmberRowModel *self, guint position);
