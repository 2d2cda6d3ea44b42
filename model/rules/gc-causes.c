/* Collections that something other than ordinary allocation starts. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MIN_ARRAY_SHARE = 0.75;

static const struct
{
  const char *measurement;
  const char *title; /* with the time and its share */
  const char *advice;
  bool is_humongous;
} causes[] = {
  { "humongous-gc-time", N_ ("Humongous allocations started GC pauses of %s (%s of the time)"),
    N_ ("G1 gives an object of half a region or more its own regions. Reuse or split the large arrays, or raise "
        "-XX:G1HeapRegionSize."),
    true },
  { "full-gc-time", N_ ("The collector fell back to full collections for %s (%s of the time)"),
    N_ ("Concurrent collection could not free memory in time. Give the JVM a larger heap, or keep less in it."),
    false },
  { "explicit-gc-time", N_ ("Calls of System.gc() paused the program for %s (%s of the time)"),
    N_ ("Remove the call, or run with -XX:+ExplicitGCInvokesConcurrent. To see the caller, record on JDK 17 or later "
        "with jdk.SystemGC#enabled=true."),
    false },
  { "requested-gc-time", N_ ("Collections that a tool requested paused the program for %s (%s of the time)"),
    N_ ("Find the script that runs jcmd GC.run, or the agent that forces collections."), false },
  { "metaspace-gc-time", N_ ("Metaspace growth started GC pauses of %s (%s of the time)"),
    N_ ("Raise -XX:MetaspaceSize. If this goes on after start-up, find what keeps defining classes."), false },
  { "gc-locker-time", N_ ("Collections that JNI critical regions had delayed took %s (%s of the time)"),
    N_ ("Native code holds arrays while a collection is due, and allocating threads wait for it. Pass it smaller "
        "arrays or direct buffers, or use G1 on JDK 22 or later."),
    false },
};

/* gc.c reports the calls, with their line, if they have a stack and are most of the pauses. */
static bool
has_explicit_gc_finding (const EmberRuleContext *context)
{
  for (guint i = 0; i < context->findings->len; i++)
    {
      const EmberQuery *query = ((const EmberFinding *) g_ptr_array_index (context->findings, i))->query;

      if (query != nullptr && g_strcmp0 (query->metric, "jdk.SystemGC") == 0)
        return true;
    }
  return false;
}

/* Allocation samples do not have the object's size, so only a line that allocates most bytes, in arrays, is named. */
static void
attribute_to_arrays (EmberRuleContext *context, EmberFinding *finding)
{
  const EmberSites *sites =
      ember_rule_context_get_sites (context, ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_ALLOCATION));
  const char *class_name = sites != nullptr ? ember_sites_find_main_detail (sites, 0) : nullptr;

  if (class_name != nullptr && g_str_has_suffix (class_name, "[]") &&
      ember_compute_share (ember_sites_get (sites, 0)->cost.weight, sites->slice->total.weight) >= MIN_ARRAY_SHARE)
    ember_finding_set_site (finding, sites, 0);
}

void
ember_detect_gc_causes (EmberRuleContext *context)
{
  for (gsize i = 0; i < G_N_ELEMENTS (causes) && context->duration > 0; i++)
    {
      const double time = ember_rule_context_summarize (context, causes[i].measurement).sum;
      const double impact = ember_rule_context_compute_pause_impact (context, time);
      const bool is_explicit = g_str_equal (causes[i].measurement, "explicit-gc-time");

      if (impact < EMBER_IMPACT_LOW || (is_explicit && has_explicit_gc_finding (context)))
        continue;

      EmberFinding *finding = ember_rule_context_add_symptom (
          context, causes[i].is_humongous ? "humongous-allocation" : "gc", impact, EMBER_SEVERITY_MEDIUM,
          g_strdup_printf (_ (causes[i].title), ember_format_duration (time).text,
                           ember_format_fraction (MIN (time / 1e9 / context->duration, 1)).text),
          _ (causes[i].advice));

      if (is_explicit)
        ember_rule_context_attribute (context, finding, ember_profile_find_metric (context->profile, "jdk.SystemGC"),
                                      nullptr);
      else if (causes[i].is_humongous)
        attribute_to_arrays (context, finding);
    }
}
