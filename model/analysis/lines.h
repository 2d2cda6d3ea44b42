/* Cost by source line. */
#pragma once

#include "model/analysis/cost-summary.h"
#include "model/providers/source-finder.h"

typedef struct
{
  EmberFrameId frame; /* has the function, the file and the line */
  EmberCostSummary costs;
} EmberLine;

/* Returns an array of EmberLine, which the slice owns: one for each line of each method, by descending self cost. Cost
 * without a known line is on line 0 of its method. */
const GArray *ember_slice_get_lines (EmberSlice *slice);

/* Returns a new array of EmberLine, by line number, for the source file of frame `id`. A line that several methods
 * share, such as a lambda and its host, is listed once. `source` may be nullptr; it adds the other classes that it
 * declares. */
GArray *ember_lines_list_for_file (EmberSlice *slice, EmberFrameId id, const EmberSource *source);

/* Returns a key that is equal for the frames of one source file. */
guint64 ember_lines_identify_file (const EmberSymbols *symbols, const EmberFrame *frame);

/* Orders EmberLine by descending self cost. */
int ember_lines_compare (gconstpointer a, gconstpointer b, gpointer symbols);

/* Returns a frame on the function's hottest known line; on line 0 if it has no other; EMBER_NONE if it has no cost. */
EmberFrameId ember_lines_find_hottest (EmberSlice *slice, EmberFunctionId function);

typedef struct
{
  EmberFrameId frame; /* in the callee */
  EmberCost cost;
} EmberCall;

/* Returns a new array of EmberCall, heaviest first: what is called from the line of a frame. */
GArray *ember_lines_list_calls (const EmberSlice *slice, EmberFrameId frame);
