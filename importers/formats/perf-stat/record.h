/* One counter's line of `perf stat`, in any of its three forms:
 *
 *          1.000422803 CPU0        2,234,932      cycles      # 0.6 GHz      (38.46%)
 *          1.000422803,CPU0,2234932,,cycles,1004000000,38.46,0.6,GHz
 *     {"interval" : 1.000422803, "cpu" : "0", "counter-value" : "2234932.000000", "unit" : "", "event" : "cycles", …}
 */
#pragma once

#include "model/store/profile.h"

/* An unsigned number in units of 10 ^ -decimals. */
typedef struct
{
  guint64 digits;
  guint decimals;
} EmberDecimal;

typedef struct
{
  gint64 time;    /* of the interval's end, or EMBER_NO_TIME */
  EmberStr scope; /* a CPU, a core or the like; a thread as `name-tid`; or empty */
  EmberStr cgroup;
  EmberStr event;
  EmberStr pmu; /* of the spelling `event [pmu]`, or empty */
  EmberStr unit;
  EmberStr separator; /* of a CSV line that has a run time, or empty */
  EmberDecimal value;
  EmberCounterState state;
  double running; /* the share of the time for which the counter ran */
  bool is_summary;
  bool is_unambiguous; /* no other format has such a line */
} EmberPerfStatRecord;

typedef enum
{
  EMBER_PERF_STAT_FORM_NONE,
  EMBER_PERF_STAT_FORM_COMMENT, /* a line of perf's that has no count */
  EMBER_PERF_STAT_FORM_TEXT,
  EMBER_PERF_STAT_FORM_CSV,
  EMBER_PERF_STAT_FORM_JSON,
} EmberPerfStatForm;

/* Takes a line without leading blanks. `separator` is that of the preceding CSV lines, or empty. */
EmberPerfStatForm ember_perf_stat_record_parse (EmberPerfStatRecord *self, EmberStr line, EmberStr separator);

/* Whether a line starts like a count: with a value, or with a CPU or thread. */
bool ember_perf_stat_record_has_count_prefix (EmberStr line);

/* Returns the event's name, with `cycles [cpu_core]` spelled as `cpu_core/cycles/`. The caller frees it. */
char *ember_perf_stat_record_dup_event (const EmberPerfStatRecord *self);

/* Reads a number in any locale. perf never prints three decimals, so a mark before three digits groups them. */
bool ember_decimal_parse (EmberDecimal *self, EmberStr text);
/* Returns `self` times `factor`, rounded, or G_MAXUINT64 on overflow. */
guint64 ember_decimal_scale (EmberDecimal self, guint64 factor);
