/* Formats numbers for display, in the user's locale. JSON and CSV do not use these functions. */
#pragma once

#include <glib.h>

/* pprof exports store these numbers. */
typedef enum
{
  EMBER_UNIT_SAMPLES = 0,
  EMBER_UNIT_NANOSECONDS = 1,
  EMBER_UNIT_BYTES = 2,
  EMBER_UNIT_CYCLES = 3,
  EMBER_UNIT_INSTRUCTIONS = 4,
  EMBER_UNIT_EVENTS = 5,
  EMBER_UNIT_OBJECTS = 6,
  EMBER_UNIT_CALLS = 7,
  EMBER_UNIT_FRACTION = 8,
  EMBER_UNIT_JOULES = 9,
  EMBER_N_UNITS,
} EmberUnit;

/* A short string, returned by value so that formatting a table cell allocates nothing. */
typedef struct
{
  char text[64];
} EmberLabel;

/* Returns the identifier of `unit` in JSON. */
const char *ember_unit_get_id (EmberUnit unit);

/* Returns `amount` with its unit: "3.73 s", "1.20 GiB", "286 samples". */
EmberLabel ember_format_amount (double amount, EmberUnit unit);

/* Omits the noun of a count, for a column whose heading has it: "3.73 s", "286". */
EmberLabel ember_format_compact (double amount, EmberUnit unit);

EmberLabel ember_format_count (guint64 count);
EmberLabel ember_format_share (guint64 part, guint64 total);

/* Returns `ratio` with three significant digits. */
EmberLabel ember_format_ratio (double ratio);
G_GNUC_PRINTF (1, 2) EmberLabel ember_label_printf (const char *format, ...);
/* Returns a time in seconds, with enough decimals to distinguish times that are `resolution` nanoseconds apart. */
EmberLabel ember_format_time (gint64 nanoseconds, gint64 resolution);

static inline double
ember_compute_share (guint64 part, guint64 total)
{
  return total > 0 ? (double) part / (double) total : 0;
}
