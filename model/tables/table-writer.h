/* Writes a table to a stream. CSV and JSON have the exact values, and are the same in every locale. */
#pragma once

#include "model/tables/table-model.h"

typedef enum : guint8
{
  EMBER_TABLE_FORMAT_TEXT, /* the unabridged display text of the cells, separated by tabs */
  EMBER_TABLE_FORMAT_CSV,
  EMBER_TABLE_FORMAT_JSON, /* an object with the slice's totals and "rows"; without a slice, just the array of rows */
  EMBER_TABLE_FORMAT_MARKDOWN, /* the display text of the cells */
} EmberTableFileFormat;

typedef struct
{
  EmberTableModel *model;
  const GPtrArray *columns; /* EmberColumnSpec of the model */
  const guint32 *row_ids;
  guint n_rows;
} EmberTableSelection;

/* Blocks. */
[[nodiscard]] bool ember_table_write (const EmberTableSelection *selection,
                                      EmberTableFileFormat format,
                                      GOutputStream *stream,
                                      GCancellable *cancellable,
                                      GError **error);

/* Appends `text` as a JSON string, or null for nullptr. */
void ember_json_append_string (GString *json, const char *text);
/* Appends `text` so that Markdown shows it as it is, and makes no link or mention of it. */
void ember_markdown_append_text (GString *markdown, const char *text);
