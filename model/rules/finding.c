#include "model/rules/finding.h"

#include <glib/gi18n.h>

static const struct
{
  const char *id;
  const char *label;
  double min_impact;
} severities[EMBER_N_SEVERITIES] = {
  [EMBER_SEVERITY_INFO] = { "info", NC_ ("severity", "Info"), 0 },
  [EMBER_SEVERITY_LOW] = { "low", NC_ ("severity", "Low"), EMBER_IMPACT_LOW },
  [EMBER_SEVERITY_MEDIUM] = { "medium", NC_ ("severity", "Medium"), EMBER_IMPACT_MEDIUM },
  [EMBER_SEVERITY_HIGH] = { "high", NC_ ("severity", "High"), EMBER_IMPACT_HIGH },
};

void
ember_finding_free (EmberFinding *self)
{
  g_clear_pointer (&self->query, ember_query_unref);
  g_free (self->advice);
  g_free (self->title);
  g_free (self);
}

EmberSeverity
ember_finding_get_severity (const EmberFinding *self)
{
  EmberSeverity result = EMBER_SEVERITY_INFO;

  for (guint severity = 0; severity < EMBER_N_SEVERITIES; severity++)
    if (self->impact >= severities[severity].min_impact)
      result = (EmberSeverity) severity;
  return result;
}

const char *
ember_severity_get_id (EmberSeverity severity)
{
  return severities[severity].id;
}

const char *
ember_severity_get_label (EmberSeverity severity)
{
  return g_dpgettext2 (nullptr, "severity", severities[severity].label);
}

double
ember_severity_get_min_impact (EmberSeverity severity)
{
  return severities[severity].min_impact;
}
