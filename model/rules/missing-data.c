/* Says what the other rules could not check, and how to record it. */
#include <glib/gi18n.h>
#include <math.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MIN_DUMPS = 3;

/* A topic is covered by a metric with the role, or by a measurement: an event can be enabled and never occur. */
static const struct
{
  const char *name;
  EmberMetricRole role;     /* EMBER_N_METRIC_ROLES for none */
  const char *measurements; /* separated by spaces */
  const char *jfr_option;
  const char *async_profiler_option;
} jvm_topics[] = {
  { N_ ("CPU"), EMBER_METRIC_ROLE_CPU, "records-cpu", "jdk.ExecutionSample#enabled=true", "-e cpu" },
  { N_ ("locks"), EMBER_METRIC_ROLE_LOCK_WAIT, "records-locks", "jdk.JavaMonitorEnter#enabled=true", "--lock 1ms" },
  { N_ ("allocation"), EMBER_METRIC_ROLE_ALLOCATION, "records-allocation", "jdk.ObjectAllocationSample#enabled=true",
    "--alloc 512k" },
  { N_ ("memory leaks"), EMBER_METRIC_ROLE_RETAINED_MEMORY, "records-leaks", "jdk.OldObjectSample#enabled=true",
    "--live" },
  { N_ ("I/O"), EMBER_METRIC_ROLE_IO_WAIT, "records-io", "jdk.SocketRead#enabled=true", "--jfrsync profile" },
  { N_ ("GC"), EMBER_N_METRIC_ROLES, "records-gc longest-gc-pause", "jdk.GarbageCollection#enabled=true",
    "--jfrsync profile" },
  { N_ ("VM operations"), EMBER_N_METRIC_ROLES, "records-operations thread-dump-time other-operation-time",
    "jdk.ExecuteVMOperation#enabled=true", "--jfrsync profile" },
};

static void
add_missing_data (EmberRuleContext *context, const char *topics, const char *advice)
{
  /* Translators: a list such as “locks, allocation, GC”. */
  ember_rule_context_add_finding (context, "missing-data", 0,
                                  g_strdup_printf (_ ("Not checked, for lack of data: %s"), topics), advice);
}

static void
append_item (GString *list, const char *separator, const char *item)
{
  if (strstr (list->str, item) == nullptr)
    g_string_append_printf (list, "%s%s", list->len > 0 ? separator : "", item);
}

static bool
has_role (const EmberRuleContext *context, EmberMetricRole role)
{
  return ember_rule_context_find_metric (context, role) != nullptr;
}

static bool
has_any_measurement (const EmberRuleContext *context, const char *measurements)
{
  g_auto (GStrv) ids = g_strsplit (measurements, " ", -1);

  for (guint i = 0; ids[i] != nullptr; i++)
    if (!isnan (ember_rule_context_get_setting (context, ids[i])))
      return true;
  return false;
}

static void
check_recording (EmberRuleContext *context)
{
  const bool is_async_profiler = *ember_profile_get_metadata (context->profile, "async-profiler.version") != '\0';
  g_autoptr (GString) topics = g_string_new (nullptr);
  g_autoptr (GString) options = g_string_new (nullptr);

  for (gsize i = 0; i < G_N_ELEMENTS (jvm_topics); i++)
    {
      if (has_role (context, jvm_topics[i].role) || has_any_measurement (context, jvm_topics[i].measurements))
        continue;
      append_item (topics, ", ", _ (jvm_topics[i].name));
      if (is_async_profiler)
        append_item (options, " ", jvm_topics[i].async_profiler_option);
      else
        append_item (options, ",", jvm_topics[i].jfr_option);
    }

  g_autofree char *advice = g_strdup_printf (is_async_profiler ? _ ("Add %s to async-profiler’s options.")
                                                               : _ ("Record with settings=profile, or with %s."),
                                             options->str);

  if (topics->len > 0)
    add_missing_data (context, topics->str, advice);
}

static void
check_dumps (EmberRuleContext *context)
{
  if (ember_rule_context_get_setting (context, "dump-count") < MIN_DUMPS)
    add_missing_data (context, _ ("stuck threads, CPU, memory"),
                      _ ("Take at least three dumps, 5 s apart, or record with jcmd PID JFR.start settings=profile."));
  else
    add_missing_data (context, _ ("CPU, memory"), _ ("Record with jcmd PID JFR.start settings=profile."));
}

static bool
has_waits (const EmberProfile *profile)
{
  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

      if (metric->spec.is_wait || ember_metric_get_role (metric) == EMBER_METRIC_ROLE_WALL_CLOCK)
        return true;
    }
  return false;
}

void
ember_detect_missing_data (EmberRuleContext *context)
{
  const EmberProfile *profile = context->profile;

  /* A comparison has neither the settings nor the measurements of its captures. */
  if (g_str_equal (profile->format, "jfr"))
    check_recording (context);
  else if (has_role (context, EMBER_METRIC_ROLE_THREAD_DUMP))
    check_dumps (context);
  else if (profile->counters->len > 0)
    add_missing_data (context, _ ("the responsible code"), _ ("Counts have no stacks. Record with perf record -g."));
  else if (g_str_has_prefix (profile->format, "perf-") && !has_waits (profile))
    add_missing_data (context, _ ("locks, I/O and other waits"),
                      _ ("Record with perf record -g -e cpu-clock -e context-switches/period=1/ --switch-events."));
  else if (!has_waits (profile))
    add_missing_data (context, _ ("locks, I/O and other waits"),
                      _ ("Record wall-clock or off-CPU samples too, or use JFR for Java."));
}
