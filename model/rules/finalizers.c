/* Objects that only the finalizer thread can release. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double LOW_OBJECT_COUNT = 10000;
static constexpr double MEDIUM_OBJECT_COUNT = 100000;

void
ember_detect_finalizers (EmberRuleContext *context)
{
  const double n_objects = ember_rule_context_summarize (context, "finalizable-objects").max;

  if (n_objects < LOW_OBJECT_COUNT)
    return;

  EmberFinding *finding = ember_rule_context_add_symptom (
      context, "finalizers", n_objects >= MEDIUM_OBJECT_COUNT ? EMBER_IMPACT_MEDIUM : EMBER_IMPACT_LOW,
      EMBER_SEVERITY_MEDIUM,
      g_strdup_printf (_ ("%s objects of one class await finalization"), ember_format_rounded (n_objects).text),
      _ ("They outlive collections until one thread has finalized them. Replace finalize() with close(). The "
         "jdk.FinalizerStatistics events name the class."));

  ember_rule_context_attribute (context, finding,
                                ember_rule_context_find_metric (context, EMBER_METRIC_ROLE_ALLOCATION),
                                "java.lang.ref.Finalizer.register");
}
