#include "model/tables/counter-summary.h"

#include <glib/gi18n.h>
#include <math.h>

double
ember_statistic_get_change (const EmberStatistic *self)
{
  const double after = self->sides[0].value, before = self->sides[1].value;

  if (before > 0)
    return (after - before) / before;
  return after == before ? 0 : (double) NAN;
}

const char *
ember_statistic_explain_missing (const EmberStatistic *self, guint side)
{
  if (!isnan (self->sides[side].value))
    return nullptr;
  if (self->sides[side].steps == nullptr)
    return N_ ("not recorded");
  return self->sides[side].state == EMBER_COUNTER_NOT_SUPPORTED ? N_ ("not supported") : N_ ("not counted");
}

EmberLabel
ember_statistic_format (const EmberStatistic *self, double value)
{
  if (isnan (value))
    return (EmberLabel){ "" };
  if (self->kind != EMBER_STATISTIC_RATIO)
    return ember_format_compact (value, self->unit);
  return self->unit == EMBER_UNIT_FRACTION ? ember_label_printf (_ ("%s %%"), ember_format_ratio (value * 100).text)
                                           : ember_format_ratio (value);
}

EmberLabel
ember_statistic_format_step (const EmberStatistic *self, double value)
{
  if (self->kind != EMBER_STATISTIC_COUNT || isnan (value))
    return ember_statistic_format (self, value);
  /* A rate is not exact, so it uses the SI prefixes of EMBER_UNIT_CYCLES rather than all digits. */
  return ember_label_printf (_ ("%s/s"),
                             ember_format_compact (value >= 100 ? round (value) : value,
                                                   self->unit == EMBER_UNIT_EVENTS ? EMBER_UNIT_CYCLES : self->unit)
                                 .text);
}

EmberLabel
ember_statistic_format_change (const EmberStatistic *self)
{
  const double change = ember_statistic_get_change (self);

  return isnan (change) ? (EmberLabel){ "" } : ember_label_printf (_ ("%+'.1f %%"), change * 100);
}

EmberLabel
ember_statistic_describe (const EmberStatistic *self, guint side)
{
  const char *reason = ember_statistic_explain_missing (self, side);

  return reason != nullptr ? ember_label_printf ("%s", _ (reason))
                           : ember_statistic_format (self, self->sides[side].value);
}
