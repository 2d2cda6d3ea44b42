#include "importers/io/line-reader.h"

#include <glib/gi18n.h>

typedef struct
{
  EmberLineFunc func;
  gpointer user_data;
  guint64 n_lines;
} LineReader;

static void
parse_lines (EmberTextBlock *block, gpointer user_data)
{
  LineReader *self = user_data;
  EmberStr line;

  block->started = true;
  while (ember_text_block_take_line (block, &line))
    if (!self->func (line, block, self->user_data))
      ember_text_block_reject (block);
  self->n_lines += block->line;
}

bool
ember_text_read_lines (EmberImport *import, EmberLineFunc func, gpointer user_data, guint64 *n_lines, GError **error)
{
  LineReader self = { .func = func,
                      .user_data = user_data,
                      .n_lines = ember_input_get_skipped_line_count (import->input) };
  const bool is_successful = ember_text_read (import, &(EmberTextParser){ .join = parse_lines }, &self, error);

  if (n_lines != nullptr)
    *n_lines = self.n_lines;
  return is_successful;
}

void
ember_text_add_early_end_notice (EmberImport *import, guint64 n_lines)
{
  ember_builder_add_notice (import->builder, "incomplete-file", nullptr, _ ("Incomplete file"),
                            _ ("The file ends at line %s, in the middle of the report. Copy or print it again."),
                            ember_format_count (n_lines).text);
}
