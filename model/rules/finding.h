/* One result of a diagnosis: what is wrong, where, and the query that shows it. */
#pragma once

#include "model/query/query.h"
#include "model/store/symbols.h"

typedef enum : guint8
{
  EMBER_SEVERITY_INFO,
  EMBER_SEVERITY_LOW,
  EMBER_SEVERITY_MEDIUM,
  EMBER_SEVERITY_HIGH, /* this is why the program is slow */
  EMBER_N_SEVERITIES,
} EmberSeverity;

/* The least impact of each severity. A finding below EMBER_IMPACT_LOW is dropped, unless its impact is 0. */
static constexpr double EMBER_IMPACT_LOW = 0.03;
static constexpr double EMBER_IMPACT_MEDIUM = 0.10;
static constexpr double EMBER_IMPACT_HIGH = 0.25;
/* The most that a symptom, or a finding that cannot be certain, may have. */
static constexpr double EMBER_IMPACT_MAX_MEDIUM = 0.24;

typedef struct
{
  const char *kind; /* a static string, such as "cpu-hotspot" */
  double impact;    /* the estimated share of the program's active time that is lost, from 0 to 1; 0 for information */
  char *title;
  char *advice;
  EmberQuery *query;  /* the evidence, or nullptr */
  EmberFrameId frame; /* the responsible method and line, or EMBER_NONE */
  bool is_own;        /* whether `frame` is the user's own code */

  /* The kinds of finding that are symptoms of this one, separated by spaces. Both may be nullptr. */
  const char *local_symptoms; /* in the same method */
  const char *global_symptoms;
  bool adds_symptoms; /* their cost is on top of its own, and not another measure of the same */
} EmberFinding;

void ember_finding_free (EmberFinding *self);

EmberSeverity ember_finding_get_severity (const EmberFinding *self);

/* Returns the name of `severity` in JSON and in options. */
const char *ember_severity_get_id (EmberSeverity severity);
const char *ember_severity_get_label (EmberSeverity severity);
double ember_severity_get_min_impact (EmberSeverity severity);
