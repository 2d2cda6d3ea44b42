/* How a cost has changed from the other side of a slice, which is "before", to the slice itself. */
#pragma once

#include "model/query/scale.h"

typedef enum
{
  EMBER_SIGNIFICANCE_NOISE,
  EMBER_SIGNIFICANCE_SIGNIFICANT,
  EMBER_SIGNIFICANCE_UNKNOWN, /* the counts of samples are not known */
} EmberSignificance;

typedef struct
{
  /* On the query's basis: in per cent of the side's total, per second, or in the metric's unit. */
  double before;
  double after;
  double change;
  double margin;  /* half the width of the 95 % confidence interval of `change`; NAN if the noise is unknown */
  double p_value; /* NAN unless the noise is measured */
  EmberSignificance significance;
} EmberDifference;

EmberDifference ember_difference_measure (EmberSlice *slice, EmberCost before, EmberCost after);
/* The same for a row of `function`. If the costs are its self costs, its own variation between runs is used. */
EmberDifference ember_difference_measure_method (EmberSlice *slice,
                                                 EmberFunctionId function,
                                                 EmberCost before,
                                                 EmberCost after);

EmberLabel ember_difference_format_side (const EmberSlice *slice, const EmberSlice *side, guint64 weight);
/* With its sign. */
EmberLabel ember_difference_format_change (const EmberSlice *slice, double change);

/* Returns the margin of a change between several runs and, if the costs are the self costs of `function`, the spread
 * of each side's runs. Returns nullptr for one run a side. `function` may be EMBER_NONE. */
char *ember_difference_describe_variation (EmberSlice *slice,
                                           EmberFunctionId function,
                                           EmberCost before,
                                           EmberCost after);

/* Returns why a comparison cannot have a basis, or nullptr if it can. */
const char *ember_basis_check (const EmberSlice *slice, EmberRelation basis);
/* The basis's name on the command line, and its translated label. */
const char *ember_basis_get_id (EmberRelation basis);
const char *ember_basis_get_label (EmberRelation basis);
/* Returns how significance is tested, or why it cannot be. */
const char *ember_difference_explain_significance (const EmberSlice *slice);

/* Returns the change of the total of an average run with its confidence interval, or nullptr if there is none. */
char *ember_difference_describe_overall (EmberSlice *slice);
/* If no method has changed significantly but one may have, returns how many runs would settle that; or nullptr. */
char *ember_difference_suggest_runs (EmberSlice *slice);

/* Returns a new array of the slice's ranked methods, by descending change of self cost, the significant ones first. */
EmberFunctionId *ember_rank_methods_by_change (EmberSlice *slice);
