/* Source text with syntax colours, the cost of each line beside it, and hot lines tinted and marked on the scroll bar.
 */
#pragma once

#include <adwaita.h>

#include "model/tables/tables.h"

#define EMBER_TYPE_SOURCE_TEXT (ember_source_text_get_type ())
G_DECLARE_FINAL_TYPE (EmberSourceText, ember_source_text, EMBER, SOURCE_TEXT, GtkBox)

/* `lines` is as ember_lines_list_for_file() returns it. It and `model`, its table, are borrowed. */
void ember_source_text_set (EmberSourceText *self, EmberSource *source, EmberTableModel *model, const GArray *lines);

/* The signal "line-chosen" (line) is emitted when the user moves the cursor to another line. */
void ember_source_text_show_line (EmberSourceText *self, guint line);
guint ember_source_text_get_line (EmberSourceText *self);
void ember_source_text_start_search (EmberSourceText *self);
