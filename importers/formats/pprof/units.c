#include "importers/formats/pprof/units.h"

static constexpr guint64 SECOND = 1000000000;

/* As in pprof, a kilobyte is 1,024 bytes. */
static const struct
{
  const char *spellings[6];
  EmberUnit unit;
  guint64 scale;
} units[] = {
  { { "nanosecond", "ns", "nsec", "nano" }, EMBER_UNIT_NANOSECONDS, 1 },
  { { "microsecond", "us", "μs", "usec", "micro" }, EMBER_UNIT_NANOSECONDS, 1000 },
  { { "millisecond", "ms", "msec", "milli" }, EMBER_UNIT_NANOSECONDS, 1000000 },
  { { "second", "s", "sec" }, EMBER_UNIT_NANOSECONDS, SECOND },
  { { "minute", "min" }, EMBER_UNIT_NANOSECONDS, 60 * SECOND },
  { { "hour", "h", "hr" }, EMBER_UNIT_NANOSECONDS, 3600 * SECOND },
  { { "day" }, EMBER_UNIT_NANOSECONDS, 86400 * SECOND },
  { { "byte", "b", "by" }, EMBER_UNIT_BYTES, 1 },
  { { "kilobyte", "kb", "kbyte", "kib", "kibibyte" }, EMBER_UNIT_BYTES, 1ull << 10 },
  { { "megabyte", "mb", "mbyte", "mib", "mebibyte" }, EMBER_UNIT_BYTES, 1ull << 20 },
  { { "gigabyte", "gb", "gbyte", "gib", "gibibyte" }, EMBER_UNIT_BYTES, 1ull << 30 },
  { { "terabyte", "tb", "tbyte", "tib", "tebibyte" }, EMBER_UNIT_BYTES, 1ull << 40 },
  { { "petabyte", "pb", "pbyte", "pib", "pebibyte" }, EMBER_UNIT_BYTES, 1ull << 50 },
  { { "cycle" }, EMBER_UNIT_CYCLES, 1 },
  { { "instruction" }, EMBER_UNIT_INSTRUCTIONS, 1 },
};

bool
ember_pprof_parse_unit (EmberStr text, EmberUnit *unit, guint64 *scale)
{
  g_autofree char *valid_text = ember_str_to_text (ember_str_trim (text));
  /* Case folding also turns the micro sign into the letter mu. */
  g_autofree char *folded_text = g_utf8_casefold (valid_text, -1);
  EmberStr singular = ember_str (folded_text);

  if (g_utf8_strlen (folded_text, -1) > 2)
    ember_str_strip_suffix (&singular, "s");
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (ember_str_is_any (singular, units[i].spellings))
      {
        *unit = units[i].unit;
        *scale = units[i].scale;
        return true;
      }
  return false;
}
