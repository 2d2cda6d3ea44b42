/* A table of source lines with their cost, for Lines, and for Source when it has no text. */
#pragma once

#include "ui/widgets/table.h"

typedef struct
{
  EmberTable *table;
  EmberSession *session;
  void (*sorted) (gpointer owner, EmberSortOrder order);
  gpointer owner;
} EmberLineTable;

/* Selecting a row selects its method and shows its line. If `sorted` has been set, the headings call it. */
GtkWidget *ember_line_table_init (EmberLineTable *self, EmberSession *session);
void ember_line_table_set_model (EmberLineTable *self, EmberTableModel *model, bool shows_source);
/* Selects the row with the line of `frame_id`, or for EMBER_NONE the first row of `function`. */
void ember_line_table_select (EmberLineTable *self, EmberFunctionId function, EmberFrameId frame_id);
