/* Classes that are defined again and again, and the metaspace that holds them. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

/* What it costs to parse, verify and link a small class, and to unload it. */
static constexpr double SECONDS_PER_CLASS = 100e-6;
static constexpr double MIN_CLASS_COUNT = 1000;
/* Start-up loads many classes and unloads few. */
static constexpr double MIN_UNLOADED_SHARE = 0.25;

#define DEFINING_FUNCTIONS "java.lang.ClassLoader.defineClass*;*Lookup.define*Class*;*Unsafe.define*Class*"

static void
check_churn (EmberRuleContext *context)
{
  const EmberMeasurementSummary loaded = ember_rule_context_summarize (context, "loaded-classes");
  const double n_unloaded = ember_rule_context_summarize (context, "unloaded-classes").increase;
  const bool is_churn = n_unloaded >= MIN_UNLOADED_SHARE * loaded.increase;

  if (loaded.increase < MIN_CLASS_COUNT || loaded.seconds == 0 ||
      (!is_churn && ember_rule_context_is_warming_up (context)))
    return;

  const double rate = loaded.increase / loaded.seconds;
  const double impact =
      ember_rule_context_compute_overhead_impact (context, SECONDS_PER_CLASS * rate * context->duration);
  const EmberLabel rate_label = ember_format_rounded (rate);
  EmberFinding *finding;

  if (is_churn)
    finding = ember_rule_context_add_symptom (
        context, "class-loading", impact, EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (_ ("The program loads about %s classes a second, and unloaded %s"), rate_label.text,
                         ember_format_rounded (n_unloaded).text),
        _ ("Keep the class loader, proxy, script or JAXB context instead of creating one for each use."));
  else
    finding = ember_rule_context_add_symptom (
        context, "class-loading", MAX (impact, EMBER_IMPACT_LOW), EMBER_SEVERITY_MEDIUM,
        g_strdup_printf (_ ("The program loaded %s more classes long after its start"),
                         ember_format_rounded (loaded.increase).text),
        _ ("Metaspace grows with each. If this goes on, find what generates the classes or keeps their loaders."));

  if (context->cpu != nullptr)
    ember_rule_context_attribute (context, finding, context->cpu->slice->metric, DEFINING_FUNCTIONS);
  ember_rule_context_attribute (
      context, finding, ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_ALLOCATION), DEFINING_FUNCTIONS);
  if (is_churn)
    ember_finding_promote_to_cause (finding, impact);
}

static void
check_metaspace (EmberRuleContext *context)
{
  if (ember_rule_context_summarize (context, "metaspace-failures").sum == 0)
    return;

  EmberFinding *finding = ember_rule_context_add_symptom (
      context, "metaspace", EMBER_IMPACT_HIGH, EMBER_SEVERITY_HIGH, g_strdup (_ ("The JVM ran out of metaspace")),
      _ ("Each failure follows a full collection. Find what keeps class loaders alive, or raise "
         "-XX:MaxMetaspaceSize."));

  ember_rule_context_attribute (context, finding, ember_profile_find_metric (context->profile, "jdk.MetaspaceOOM"),
                                nullptr);
}

void
ember_detect_class_loading (EmberRuleContext *context)
{
  check_metaspace (context);
  check_churn (context);
}
