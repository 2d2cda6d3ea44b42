/* What the rules about the runtime and the machine share. Their evidence is a measurement, which has no stack. */
#pragma once

#include "model/rules/context.h"

/* A pause stops every thread, so pauses for a tenth of the time are EMBER_IMPACT_HIGH. */
static constexpr double EMBER_PAUSE_FACTOR = 2.5;

/* Of the points of a measurement in the diagnosed time range. All fields are 0 if it has none. */
typedef struct
{
  guint count;
  double sum;
  double mean;
  double min;
  double max;
  gint64 max_time;
  double increase; /* of a running total, without its resets */
  double seconds;  /* from the first point to the last */
} EmberMeasurementSummary;

EmberMeasurementSummary ember_rule_context_summarize (const EmberRuleContext *self, const char *id);

/* Returns the last value of a measurement in the whole capture, or NAN, for which every comparison is false. */
double ember_rule_context_get_setting (const EmberRuleContext *self, const char *id);

/* Returns the diagnosed seconds, also for a capture that has a duration and no times; or 0. */
double ember_rule_context_get_elapsed (const EmberRuleContext *self);

/* Returns the sum of `metric` (nullable) in its unit, after the query's filters. */
double ember_rule_context_sum_metric (EmberRuleContext *self, const EmberMetric *metric);

/* Returns the impact of stopping all threads for `nanoseconds`. */
double ember_rule_context_compute_pause_impact (const EmberRuleContext *self, double nanoseconds);

/* Returns the impact of `seconds` of CPU time that the samples may miss. It also serves counted captures. */
double ember_rule_context_compute_overhead_impact (EmberRuleContext *self, double seconds);

/* Whether the JVM was started shortly before the diagnosed range, or its age is unknown. */
bool ember_rule_context_is_warming_up (const EmberRuleContext *self);

/* Like ember_rule_context_add_finding() for a symptom, or a cause outside the code. It gets the least impact of its
 * severity, which is at most `max_severity`, so it ranks below the causes with a line that have that severity. */
EmberFinding *ember_rule_context_add_symptom (EmberRuleContext *self,
                                              const char *kind,
                                              double impact,
                                              EmberSeverity max_severity,
                                              char *title,
                                              const char *advice);

/* Makes the heaviest site of `metric` (nullable) responsible for `finding`, if it has a third of the cost. With
 * `patterns`, only the stacks that call a matching library function count. Returns whether the site is own code. */
bool ember_rule_context_attribute (EmberRuleContext *self,
                                   EmberFinding *finding,
                                   const EmberMetric *metric,
                                   const char *patterns);

/* Gives `self` its full `impact` if an own line is responsible for it. */
void ember_finding_promote_to_cause (EmberFinding *self, double impact);

static inline EmberLabel
ember_format_duration (double nanoseconds)
{
  return ember_format_amount (nanoseconds, EMBER_UNIT_NANOSECONDS);
}

static inline EmberLabel
ember_format_fraction (double fraction)
{
  return ember_format_amount (fraction, EMBER_UNIT_FRACTION);
}

static inline EmberLabel
ember_format_rounded (double count)
{
  return ember_format_count ((guint64) CLAMP (count + 0.5, 0, 1e18));
}
