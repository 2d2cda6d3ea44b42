#include "model/store/metric-role.h"

#include "model/base/pattern-set.h"

static constexpr double DEFAULT_SAMPLING_PERIOD = 0.01;
static constexpr double CYCLES_PER_SECOND = 3e9;

/* An id may have a PMU before it and modifiers after it, as in cpu_core/cycles/u. */
static const char cpu_patterns[] =
    "cpu;cpu-datadog;wall-running;cpu-clock*;task-clock*;cycles;cycles:*;cpu-cycles*;*/cycles/*;"
    "*/cpu-cycles/*;ticks;samples;SAMPLES;TIMER;RAW_CYCLES;PTT_CYCLES;CPU_CLK_UNHALTED*;"
    "GLOBAL_POWER_EVENTS;PM_CYC*;PM_RUN_CYC*";
static const char *const id_patterns[EMBER_N_METRIC_ROLES] = {
  [EMBER_METRIC_ROLE_CPU] = cpu_patterns,
  [EMBER_METRIC_ROLE_WALL_CLOCK] = "wall;wall-datadog",
  [EMBER_METRIC_ROLE_THREAD_DUMP] = "threads",
  [EMBER_METRIC_ROLE_ALLOCATION] = "alloc;alloc-sampled;alloc-datadog;native-alloc;alloc_space;AB",
  [EMBER_METRIC_ROLE_RETAINED_MEMORY] = "old-objects;live;live-datadog;native-leak;inuse_space",
  [EMBER_METRIC_ROLE_PAGE_FAULTS] = "page-faults*;faults;faults:*;minor-faults*;major-faults*",
  [EMBER_METRIC_ROLE_LOCK_WAIT] = "contention;monitor;native-lock",
  [EMBER_METRIC_ROLE_IO_WAIT] = "socket-io;file-io;block-latency",
  [EMBER_METRIC_ROLE_SLEEP] = "sleep",
  [EMBER_METRIC_ROLE_PINNING] = "pinned",
  [EMBER_METRIC_ROLE_CONTEXT_SWITCHES] = "context-switches*;cs;cs:*;cs/*;sched:sched_switch",
  [EMBER_METRIC_ROLE_EXCEPTIONS] = "exceptions;exceptions-datadog",
};

static gpointer
compile_patterns (gpointer user_data)
{
  static EmberPatternSet *sets[EMBER_N_METRIC_ROLES];

  for (guint role = 0; role < EMBER_N_METRIC_ROLES; role++)
    sets[role] = ember_pattern_set_new (id_patterns[role] != nullptr ? id_patterns[role] : "");
  return (gpointer) sets;
}

EmberMetricRole
ember_metric_get_role (const EmberMetric *metric)
{
  static GOnce once = G_ONCE_INIT;
  EmberPatternSet **sets = (EmberPatternSet **) g_once (&once, compile_patterns, nullptr);

  for (guint role = 0; role < EMBER_N_METRIC_ROLES; role++)
    if (ember_pattern_set_matches (sets[role], metric->spec.id))
      return (EmberMetricRole) role;
  if (metric->spec.is_wait)
    return EMBER_METRIC_ROLE_OTHER_WAIT;
  return metric->spec.on_cpu ? EMBER_METRIC_ROLE_CPU : EMBER_METRIC_ROLE_OTHER;
}

static double
get_sampling_period (const EmberProfile *profile)
{
  char *unit;
  const double amount = g_ascii_strtod (ember_profile_get_metadata (profile, "sampling-period"), &unit);

  return amount > 0 && ember_str_is (ember_str_trim (ember_str (unit)), "ms") ? amount / 1e3 : DEFAULT_SAMPLING_PERIOD;
}

double
ember_metric_estimate_seconds (const EmberMetric *metric, const EmberProfile *profile, guint64 weight)
{
  const double amount = ember_metric_get_amount (metric, weight);

  if (metric->spec.unit == EMBER_UNIT_NANOSECONDS)
    return amount / 1e9;
  if (metric->spec.unit == EMBER_UNIT_CYCLES)
    return amount / CYCLES_PER_SECOND;
  return amount * get_sampling_period (profile);
}
