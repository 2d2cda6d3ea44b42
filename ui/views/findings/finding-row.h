/* One finding in a list: its severity, title, location and advice. */
#pragma once

#include <gtk/gtk.h>

#include "model/tables/table-model.h"

#define EMBER_TYPE_FINDING_ROW (ember_finding_row_get_type ())
G_DECLARE_FINAL_TYPE (EmberFindingRow, ember_finding_row, EMBER, FINDING_ROW, GtkListBoxRow)

/* The row's severity label joins `severity_group`, which aligns the titles of a list. */
GtkWidget *ember_finding_row_new (EmberTableModel *findings, guint32 row_id, GtkSizeGroup *severity_group);

/* Returns the row's contents as lines of plain text. */
const char *ember_finding_row_get_text (EmberFindingRow *self);
