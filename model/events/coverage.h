/* Ranges of time on threads, indexed to sum the part of them that falls in an interval in O(log n). */
#pragma once

#include "model/store/symbols.h"

typedef struct
{
  EmberThreadId thread;
  gint64 start;
  gint64 end;
  guint64 weight;        /* of a point, whose `end` is its `start`; 0 for a range, whose weight is its length */
  guint64 weight_before; /* set by ember_coverage_finish() */
} EmberCoveredRange;

/* Sorts `ranges`, an array of EmberCoveredRange that are either all points or all ranges, and merges overlaps. It may
 * be called again after more are appended. */
void ember_coverage_finish (GArray *ranges);

/* Returns the weight of `thread` in [start, end). */
guint64 ember_coverage_measure (const GArray *ranges, EmberThreadId thread, gint64 start, gint64 end);
