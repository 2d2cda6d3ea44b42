/* One cell of an EmberTable, custom-drawn: text with an optional expander, colour swatch and bar. */
#pragma once

#include <gtk/gtk.h>

#include "model/tables/table-model.h"

typedef enum
{
  EMBER_EXPANDER_NONE,
  EMBER_EXPANDER_LEAF,
  EMBER_EXPANDER_CLOSED,
  EMBER_EXPANDER_OPEN
} EmberExpanderState;

/* What the model formats, and the decoration that depends on the state of the window. */
typedef struct
{
  EmberTableCell base;
  const EmberSymbols *symbols; /* for the colour swatch of `base.frame` */
  guint indent;                /* in tree levels */
  EmberExpanderState expander;
  bool is_highlighted;
} EmberCellContent;

/* Paints the share of `cell` as a bar, or its heat as a tint. */
void ember_cell_paint_bar (const EmberTableCell *cell, GtkSnapshot *snapshot, graphene_rect_t bounds);

#define EMBER_TYPE_CELL (ember_cell_get_type ())
G_DECLARE_FINAL_TYPE (EmberCell, ember_cell, EMBER, CELL, GtkWidget)

/* Returns the content, without decoration, for the caller to fill in before it calls ember_cell_end_change(). */
EmberCellContent *ember_cell_begin_change (EmberCell *self);
void ember_cell_end_change (EmberCell *self);
const EmberCellContent *ember_cell_get_content (EmberCell *self);
bool ember_cell_has_expander_at (EmberCell *self, double x);
