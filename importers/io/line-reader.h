/* Reads a text capture whose lines must be parsed in order. One thread parses while another reads ahead. */

#pragma once

#include "importers/io/text-reader.h"
#include "importers/io/tokens.h"

/* Returns false if `line` is malformed. `line` is valid until the function returns. */
typedef bool (*EmberLineFunc) (EmberStr line, EmberTextBlock *block, gpointer user_data);

/* Calls `func` for each line, and adds the notices for malformed lines. Sets `n_lines`, unless it is nullptr. */
[[nodiscard]] bool ember_text_read_lines (
    EmberImport *import, EmberLineFunc func, gpointer user_data, guint64 *n_lines, GError **error);

/* Adds the notice for a file that ends after `n_lines` lines, before a required section. */
void ember_text_add_early_end_notice (EmberImport *import, guint64 n_lines);
