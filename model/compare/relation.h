/* Ratios, heat and descriptions of the two sides of a slice, for tables, flame graphs and captions. The descriptions
 * also take a slice with one side. */
#pragma once

#include "model/analysis/cost-summary.h"
#include "model/query/scale.h"

typedef struct
{
  double value; /* NAN if the divisor is 0 */
  bool reliable;
} EmberRatio;

EmberRatio ember_ratio_measure (const EmberSlice *slice, EmberCost dividend, EmberCost divisor);
/* Returns the name of the ratio of two events, such as "CPI", or nullptr. */
const char *ember_ratio_find_name (const char *dividend, const char *divisor);
/* Likewise, but falls back to a name such as "cycles per branches". */
char *ember_ratio_dup_name (const EmberMetric *dividend, const EmberMetric *divisor);

/* The heat for ember_palette_get_heat_color(), and the value that it represents. `slice` must have two sides. */
double ember_cost_summary_get_heat (const EmberCostSummary *self, EmberSlice *slice);
EmberLabel ember_cost_summary_format_heat (const EmberCostSummary *self, EmberSlice *slice);

/* Returns the ratio that `heat` represents. */
double ember_ratio_get_for_heat (const EmberSlice *slice, double heat);

/* Returns "Self: …" and "Total: …". A self cost of 0 is omitted. */
char *ember_cost_summary_describe (const EmberCostSummary *self, EmberSlice *slice, const char *separator);
/* Returns a caption that names the metric, the totals that shares are of, the filters and the basis. */
char *ember_slice_describe (const EmberSlice *slice);
/* Returns the capture name, the sample filters and the total of one side of a comparison. */
char *ember_slice_describe_side (const EmberSlice *side);

/* A relation that applies to two metrics of a profile. */
typedef struct
{
  EmberRelation relation;
  const EmberMetric *metric;
  const EmberMetric *other;
  char *label;
} EmberRelationPreset;

/* Returns a new array of EmberRelationPreset: the ratios that have names, and hot/cold. */
GArray *ember_profile_list_relation_presets (const EmberProfile *profile);
/* Returns a new query without steps for `metric`, which is a comparison if the metric is paired. */
EmberQuery *ember_metric_create_query (const EmberMetric *metric);
