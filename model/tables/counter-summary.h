/* Statistics of a capture's counters, their ratios and its series: as totals and over time, for one capture or for the
 * two sides of a comparison. */
#pragma once

#include "model/query/slice.h"

typedef enum
{
  EMBER_STATISTIC_COUNT, /* adds up over time; its steps and its peak are per second */
  EMBER_STATISTIC_RATIO, /* of two counts, over the intervals that have both */
  EMBER_STATISTIC_GAUGE, /* such as the heap in use; its value is the mean of its readings */
} EmberStatisticKind;

/* In nanoseconds after the start of its side. A gauge's steps have `from` == `to`. */
typedef struct
{
  gint64 from;
  gint64 to;
  double value;
} EmberStatisticStep;

/* A number that is not known is NAN. */
typedef struct
{
  double value;
  double per_second;
  double peak;
  double running;
  EmberCounterState state;
  GArray *steps; /* EmberStatisticStep, with gaps where nothing was counted. nullptr if the side lacks the statistic */
} EmberStatisticSide;

typedef struct
{
  char *name;
  char *formula; /* of a ratio */
  EmberStatisticKind kind;
  EmberUnit unit;              /* a ratio has EMBER_UNIT_FRACTION or, for a plain number, EMBER_UNIT_EVENTS */
  EmberStatisticSide sides[2]; /* the slice's own side, and the baseline */
} EmberStatistic;

typedef struct
{
  GArray *statistics;
  bool compares;
  gint64 origin; /* of the first side, after the capture's start */
  gint64 length; /* of the longer side; 0 without times */
} EmberCounterSummary;

bool ember_counter_summary_is_available (const EmberProfile *profile);
/* Applies only the time and thread filters of `slice`. Blocks. */
EmberCounterSummary *ember_counter_summary_new (const EmberSlice *slice, GCancellable *cancellable);
/* The caller appends the statistics, whose strings and steps the summary then owns. */
EmberCounterSummary *ember_counter_summary_new_empty (void);
void ember_counter_summary_free (EmberCounterSummary *self);

/* Returns (after - before) / before, or NAN if that is undefined. */
double ember_statistic_get_change (const EmberStatistic *self);
/* Returns why `side` has no value, marked with N_(), or nullptr if it has one. */
const char *ember_statistic_explain_missing (const EmberStatistic *self, guint side);

/* Each of these is empty for NAN. The second is for a step or the peak. */
EmberLabel ember_statistic_format (const EmberStatistic *self, double value);
EmberLabel ember_statistic_format_step (const EmberStatistic *self, double value);
EmberLabel ember_statistic_format_change (const EmberStatistic *self);
/* Returns the formatted value of `side`, or the reason why it is missing. */
EmberLabel ember_statistic_describe (const EmberStatistic *self, guint side);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCounterSummary, ember_counter_summary_free)
