/* The own cost of a line is that of the samples whose innermost own frame is on it: its self cost, and the library
 * calls that it makes. Where the capture has offsets and no lines, this reads the binaries' debug data, and blocks. */
#pragma once

#include "model/query/slice.h"

typedef struct
{
  EmberFrameId frame; /* has the function, the file and the line. It may be newer than the slice */
  EmberCost cost;
} EmberOwnLine;

typedef struct
{
  GArray *lines;          /* EmberOwnLine, by falling cost */
  EmberCost unowned;      /* of the stacks with no own frame. With the lines, it adds up to the slice's total */
  EmberCost *by_function; /* for all functions of the slice */
  guint32 *line_of_entry; /* an index in `lines`, or EMBER_NONE */

  /*< private >*/
  bool *is_own_frame;
  EmberMap index_of_line;
} EmberOwnCosts;

/* The slice owns the result. */
const EmberOwnCosts *ember_slice_get_own_costs (EmberSlice *slice);

/* Returns the own cost of the function, file and line of `frame`. */
EmberCost ember_own_costs_get_line_cost (const EmberOwnCosts *self, const EmberFrame *frame);

/* Returns how many frames of a stack of the slice, root first, go up to and include its innermost own frame. */
guint ember_own_costs_get_own_depth (const EmberOwnCosts *self, const EmberFrameId *frames, guint n_frames);
