#include "model/base/units.h"

#include <glib/gi18n.h>
#include <math.h>

/* Returns the count from which a metric prefix is used, because further digits are insignificant. */
static double
get_scaling_threshold (EmberUnit unit)
{
  return unit == EMBER_UNIT_CYCLES || unit == EMBER_UNIT_INSTRUCTIONS ? 1e3 : 1e7;
}

EmberLabel
ember_label_printf (const char *format, ...)
{
  EmberLabel label;
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (label.text, sizeof label.text, format, arguments);
  va_end (arguments);
  return label;
}

const char *
ember_unit_get_id (EmberUnit unit)
{
  static const char *const ids[] = { "samples", "ns",      "bytes", "cycles",   "instructions",
                                     "events",  "objects", "calls", "fraction", "joules" };
  static_assert (G_N_ELEMENTS (ids) == EMBER_N_UNITS);

  return ids[unit];
}

/* Formats `amount` with three significant digits, in the first of `scales` in which it is below 1000. */
static EmberLabel
format_scaled (double amount, double step, const char *const scales[4])
{
  guint scale = 0;

  for (; scale < 3 && fabs (amount) >= 999.5; scale++)
    amount /= step;
  if (scale == 0 && amount == floor (amount))
    return ember_label_printf ("%.0f %s", amount, scales[0]);

  const int n_decimals = (fabs (amount) < 9.995) + (fabs (amount) < 99.95);

  return ember_label_printf ("%'.*f %s", n_decimals, amount, scales[scale]);
}

EmberLabel
ember_format_compact (double amount, EmberUnit unit)
{
  if (unit == EMBER_UNIT_NANOSECONDS)
    return format_scaled (amount, 1000, (const char *const[]){ _ ("ns"), _ ("µs"), _ ("ms"), _ ("s") });
  if (unit == EMBER_UNIT_BYTES)
    return format_scaled (amount, 1024, (const char *const[]){ _ ("B"), _ ("KiB"), _ ("MiB"), _ ("GiB") });
  if (unit == EMBER_UNIT_FRACTION)
    return ember_label_printf (_ ("%.*f %%"), fabs (amount * 100 - round (amount * 100)) < 0.05 ? 0 : 1, amount * 100);
  if (unit == EMBER_UNIT_JOULES)
    return format_scaled (amount, 1000, (const char *const[]){ _ ("J"), _ ("kJ"), _ ("MJ"), _ ("GJ") });
  if (fabs (amount) >= get_scaling_threshold (unit))
    /* Translators: the metric prefixes kilo, mega, giga and tera, after a large count. */
    return format_scaled (amount / 1000, 1000, (const char *const[]){ _ ("k"), _ ("M"), _ ("G"), _ ("T") });
  return ember_label_printf ("%'.*f", amount == floor (amount) ? 0 : 2, amount);
}

EmberLabel
ember_format_amount (double amount, EmberUnit unit)
{
  const EmberLabel number = ember_format_compact (amount, unit);
  const gulong plural_count =
      amount == floor (amount) && fabs (amount) < get_scaling_threshold (unit) ? (gulong) fabs (amount) : 1000;

  switch (unit)
    {
    case EMBER_UNIT_SAMPLES:
      return ember_label_printf (ngettext ("%s sample", "%s samples", plural_count), number.text);
    case EMBER_UNIT_CYCLES:
      return ember_label_printf (ngettext ("%s cycle", "%s cycles", plural_count), number.text);
    case EMBER_UNIT_INSTRUCTIONS:
      return ember_label_printf (ngettext ("%s instruction", "%s instructions", plural_count), number.text);
    case EMBER_UNIT_EVENTS:
      return ember_label_printf (ngettext ("%s event", "%s events", plural_count), number.text);
    case EMBER_UNIT_OBJECTS:
      return ember_label_printf (ngettext ("%s object", "%s objects", plural_count), number.text);
    case EMBER_UNIT_CALLS:
      return ember_label_printf (ngettext ("%s call", "%s calls", plural_count), number.text);
    default:
      return number;
    }
}

EmberLabel
ember_format_count (guint64 count)
{
  return ember_label_printf ("%'" G_GUINT64_FORMAT, count);
}

EmberLabel
ember_format_share (guint64 part, guint64 total)
{
  const double percent = 100 * ember_compute_share (part, total);

  if (part > 0 && percent < 0.05)
    return ember_label_printf (_ ("<%.1f %%"), 0.1);
  return ember_label_printf (_ ("%.1f %%"), percent);
}

EmberLabel
ember_format_ratio (double ratio)
{
  return ember_label_printf ("%'.*f", ratio > 0 ? CLAMP (2 - (int) floor (log10 (ratio)), 0, 9) : 0, ratio);
}

EmberLabel
ember_format_time (gint64 nanoseconds, gint64 resolution)
{
  int digits = 0;

  for (gint64 step = 1000000000; step > MAX (resolution, 1); step /= 10)
    digits++;
  return ember_label_printf ("%.*f %s", digits, (double) nanoseconds / 1e9, _ ("s"));
}
