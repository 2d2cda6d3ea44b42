/* Aligned text. On a terminal it is truncated to the width, and headings are bold. */
#pragma once

#include <glib.h>

typedef struct EmberTextTable EmberTextTable;

EmberTextTable *ember_text_table_new (void);
void ember_text_table_free (EmberTextTable *self);

void ember_text_table_add_column (EmberTextTable *self, const char *title, bool is_right_aligned);

/* Cells fill the rows from left to right. A column with no text in any row is left out. */
void ember_text_table_add_cell (EmberTextTable *self, const char *text);
void ember_text_table_print (const EmberTextTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberTextTable, ember_text_table_free)
