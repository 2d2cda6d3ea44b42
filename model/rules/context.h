/* What the rules share during one diagnosis: the slices, the time that the program was active, and the findings. */
#pragma once

#include "model/rules/finding.h"
#include "model/rules/sites.h"
#include "model/store/metric-role.h"

/* A rule reports at most this many lines. */
static constexpr guint EMBER_MAX_SITES_PER_RULE = 3;
/* A cost is steady if it occurs in each of this many parts of the capture, which that of a warm-up does not. */
static constexpr guint EMBER_N_TIME_PARTS = 3;

typedef struct
{
  EmberProfile *profile;
  EmberSlice *slice; /* the caller's */
  EmberQuery *query; /* for any metric */
  GCancellable *cancellable;
  GError *error;       /* the first failure to slice a metric */
  GHashTable *sites;   /* EmberMetric to EmberSites */
  GPtrArray *findings; /* EmberFinding */
  gint64 start;        /* the time range that is diagnosed, on the capture's clock */
  gint64 end;
  double duration;           /* its seconds, or 0 if the capture has no times */
  const EmberSites *cpu;     /* nullptr if the capture has no CPU samples */
  double cpu_seconds;        /* estimated, summed over threads */
  double wait_seconds;       /* summed over threads, without idle time */
  bool is_machine_saturated; /* mostly by other processes */
  GArray *waits;             /* EmberWait */
} EmberRuleContext;

/* Returns the first metric with `role`, or nullptr. */
const EmberMetric *ember_rule_context_find_metric (const EmberRuleContext *self, EmberMetricRole role);

/* Returns a new slice of `metric`, or nullptr after an error. */
EmberSlice *ember_rule_context_slice (EmberRuleContext *self, const EmberMetric *metric);
/* The context owns the result. Returns nullptr if `metric` is nullptr or has no site. */
const EmberSites *ember_rule_context_get_sites (EmberRuleContext *self, const EmberMetric *metric);

typedef struct
{
  const EmberPoint *points;
  guint length;
} EmberPoints;

/* Returns the points of the series or measurement with `id` that are in the diagnosed time range. */
EmberPoints ember_rule_context_get_points (const EmberRuleContext *self, const char *id);
/* Returns by how much a running total grew in a second. */
double ember_points_compute_rate (EmberPoints self);

/* Returns the thread time that `weight` of a CPU, wall-clock or wait metric stands for. It serves to rank findings. */
double ember_rule_context_estimate_seconds (const EmberRuleContext *self, const EmberSlice *slice, guint64 weight);

/* Returns the impact of losing `seconds` of thread time: its share of the active time. A program that is idle for most
 * of the capture counts as active for a fixed part of it, so that small costs stay small. */
double ember_rule_context_compute_impact (const EmberRuleContext *self, double seconds);
/* The same for `seconds` that were estimated from CPU samples. */
double ember_rule_context_compute_cpu_impact (const EmberRuleContext *self, double seconds);
/* The same for `seconds` of waiting. */
double ember_rule_context_compute_wait_impact (const EmberRuleContext *self, double seconds);

/* Returns the part of the diagnosed time range that `time` is in. The range must not be empty. */
guint ember_rule_context_get_part (const EmberRuleContext *self, gint64 time);
/* Whether the first of `sites` has a similar cost in each part of the time range. */
bool ember_rule_context_is_steady (const EmberRuleContext *self, const EmberSites *sites);

/* Returns the factor, up to 1, that reduces a cost to what `n_samples` samples show with confidence. */
double ember_compute_confidence (guint64 n_samples);

/* Adds a finding without a line or evidence. It takes `title`, and copies `advice`. The context owns the result. */
EmberFinding *ember_rule_context_add_finding (
    EmberRuleContext *self, const char *kind, double impact, char *title, const char *advice);

/* Makes the site at `index` responsible for `self`, and the query of `sites` its evidence. */
void ember_finding_set_site (EmberFinding *self, const EmberSites *sites, guint index);
