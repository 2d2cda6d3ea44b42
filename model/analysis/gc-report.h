/* Statistics of the garbage collections in a range of time. A collection or phase is in the range if it overlaps it.
 * Sums count only the overlap; maxima and percentiles are of whole durations. The history owns all strings. */
#pragma once

#include "model/analysis/gc-history.h"
#include "model/query/query.h"

typedef struct
{
  EmberGcHistory *history; /* borrowed */
  gint64 from;             /* nanoseconds after the capture's start; `to` is excluded */
  gint64 to;
} EmberGcRange;

/* All but `count` and `total` are EMBER_GC_UNKNOWN if `count` is 0. Percentiles are by nearest rank. */
typedef struct
{
  gint64 count;
  gint64 total;
  gint64 p50;
  gint64 p99;
  gint64 max;
} EmberGcDurations;

typedef struct
{
  const char *collector;
  const char *cause;
  gint64 n_collections;
  EmberGcDurations pauses;
} EmberGcCause;

typedef struct
{
  const char *name;
  const char *kind; /* "pause", "worker", "concurrent" or "stall" */
  gint64 depth;
  EmberGcDurations durations;
} EmberGcPhaseGroup;

/* The points of a series that are in a range. */
typedef struct
{
  const EmberPoint *points;
  guint length;
} EmberGcPoints;

/* Returns the range of the time step of `query`. An end at or beyond that of the capture is unbounded. */
EmberGcRange ember_gc_range_for_query (EmberGcHistory *history, const EmberQuery *query);
/* Returns the part of `self` that is inside the capture, which may be empty. */
EmberGcRange ember_gc_range_clamp (EmberGcRange self);
bool ember_gc_range_overlaps (EmberGcRange self, gint64 time, gint64 duration);

/* Each returns a new array: of EmberGcCollection by time; of EmberGcCause by descending pause time; and of
 * EmberGcPhaseGroup as a tree in preorder, by kind and descending time. */
GArray *ember_gc_list_collections (EmberGcRange range);
GArray *ember_gc_list_causes (EmberGcRange range);
GArray *ember_gc_list_phases (EmberGcRange range);

/* Summarizes the outermost phases of `kind`. */
EmberGcDurations ember_gc_summarize_phases (EmberGcRange range, EmberGcPhaseKind kind);

EmberGcPoints ember_gc_get_points (EmberGcRange range, EmberGcSeries series);
/* Returns the value between the two nearest points of `series`, or NAN if `time` is outside it. */
double ember_gc_interpolate (const EmberGcHistory *history, EmberGcSeries series, gint64 time);
/* Returns the least-squares slope in bytes per second, or NAN for fewer than two points. */
double ember_gc_points_get_trend (EmberGcPoints self);

/* Returns the bytes per second in the part of `range` that the capture has data for, or NAN if there is none. */
double ember_gc_get_allocation_rate (EmberGcRange range);
