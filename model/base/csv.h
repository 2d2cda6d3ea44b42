#pragma once

#include <glib.h>

/* Appends `text` as one field, quoted if necessary. Text that a spreadsheet would evaluate as a formula is prefixed
 * with an apostrophe. */
void ember_csv_append_string (GString *csv, const char *text);
/* Appends `number`, which must be finite, in the locale-independent syntax of CSV and JSON. */
void ember_csv_append_number (GString *csv, double number);
