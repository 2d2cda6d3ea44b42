/* What Source shows for a selection. It is computed in a job. */
#pragma once

#include "model/tables/tables.h"

typedef struct
{
  EmberSourceFinder *finder;
  EmberFunctionId function;
  EmberFrameId frame; /* EMBER_NONE asks for the function's hottest line, and stays if it has no cost */
  bool is_automatic;

  EmberSource *source;
  GArray *lines;
  EmberTableModel *model;    /* of `lines` */
  EmberTableModel *versions; /* if the earlier source is known and differs */
  bool has_earlier_source;
  EmberListing *offsets; /* if there are no lines */
  guint line;
  char *title;
  char *notice; /* or nullptr */
  bool shows_caller;
  bool lacks_file;   /* adding a source directory could help */
  bool lacks_binary; /* locating the binary or its debug file could help */
} EmberSourceContent;

void ember_source_content_read (EmberSlice *slice, gpointer content, GCancellable *cancellable);
void ember_source_content_clear (gpointer content);

/* Returns the weight by which the line with `row_id` in `model` is ranked and tinted: its own or else its self cost. */
static inline guint64
ember_source_get_line_weight (EmberTableModel *model, guint32 row_id)
{
  return MAX (ember_lines_table_get_own_weight (model, row_id),
              ember_lines_table_get_line (model, row_id)->costs.self.weight);
}

/* Returns the element of `lines` whose line number is `number`, or nullptr. */
const EmberLine *ember_lines_find_number (const GArray *lines, const EmberSymbols *symbols, guint number);
