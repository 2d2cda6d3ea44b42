#include "model/events/field-values.h"

#include <glib/gi18n.h>

#include "model/base/sort.h"

/* The bytes of a text that a cell displays. */
static constexpr gsize MAX_LABEL_LENGTH = 1024;

guint64
ember_field_get_sort_key (const EmberEventField *self, EmberFieldValue value)
{
  if (self->kind == EMBER_FIELD_ADDRESS || self->is_unsigned)
    return (guint64) value.integer;
  if (self->kind == EMBER_FIELD_REAL && value.integer < 0)
    return ~(guint64) value.integer;
  return ember_make_sort_key (value.integer);
}

static gint64
get_origin (const EmberProfile *profile)
{
  return MAX (profile->start, 0);
}

static bool
has_scaled_unit (const EmberEventField *self)
{
  return self->unit == EMBER_UNIT_NANOSECONDS || self->unit == EMBER_UNIT_BYTES || self->unit == EMBER_UNIT_FRACTION;
}

EmberLabel
ember_field_format_amount (const EmberEventField *self, double amount)
{
  if (self->unit == EMBER_UNIT_NANOSECONDS && amount >= 0x1p63)
    return ember_label_printf ("%s", _ ("Forever"));
  if (has_scaled_unit (self))
    return ember_label_printf ("%s%s", ember_format_compact (amount, self->unit).text, self->suffix);
  if (fabs (amount) >= 1e15 || (amount != 0 && fabs (amount) < 0.1))
    return ember_label_printf ("%.4g%s", amount, self->suffix);
  return ember_label_printf ("%'.*f%s", amount == floor (amount) ? 0 : 2, amount, self->suffix);
}

static void
append_first_line (GString *text, const char *lines)
{
  gsize length = MIN (strcspn (lines, "\n"), MAX_LABEL_LENGTH);

  while ((lines[length] & 0xc0) == 0x80)
    length--;
  g_string_append_len (text, lines, (gssize) length);
  if (lines[length] != '\0')
    g_string_append (text, " …");
}

void
ember_field_append_label (const EmberEventField *self,
                          EmberFieldValue value,
                          const EmberProfile *profile,
                          GString *text)
{
  if (!ember_field_has_value (self, value))
    return;
  if (ember_field_is_textual (self))
    append_first_line (text, ember_field_get_text (self, value));
  else if (self->kind == EMBER_FIELD_TIME)
    g_string_append (text, ember_format_time (value.integer - get_origin (profile), 1000).text);
  else if (self->kind == EMBER_FIELD_REAL || (self->kind == EMBER_FIELD_INTEGER && has_scaled_unit (self)))
    g_string_append (text, ember_field_format_amount (self, ember_field_get_number (self, value)).text);
  else
    {
      /* A plain integer may be an identifier, so it is neither rounded nor grouped. */
      ember_field_append_exact (self, value, profile, text);
      g_string_append (text, self->suffix);
    }
}

void
ember_field_append_exact (const EmberEventField *self,
                          EmberFieldValue value,
                          const EmberProfile *profile,
                          GString *text)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (!ember_field_has_value (self, value))
    return;
  if (ember_field_is_textual (self))
    g_string_append (text, ember_field_get_text (self, value));
  else if (self->kind == EMBER_FIELD_REAL)
    g_string_append (text, g_ascii_dtostr (digits, sizeof digits, value.real));
  else if (self->kind == EMBER_FIELD_BOOLEAN)
    g_string_append (text, value.integer != 0 ? "true" : "false");
  else if (self->kind == EMBER_FIELD_ADDRESS)
    g_string_append_printf (text, "0x%" G_GINT64_MODIFIER "x", (guint64) value.integer);
  else if (self->kind == EMBER_FIELD_TIME)
    g_string_append_printf (text, "%" G_GINT64_FORMAT "ns", value.integer - get_origin (profile));
  else if (self->is_unsigned)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, (guint64) value.integer);
  else
    g_string_append_printf (text, "%" G_GINT64_FORMAT, value.integer);
}

/* Returns the factor of the unit `name` for the field, or 0. */
static double
find_unit_scale (const EmberEventField *self, EmberStr name)
{
  static const struct
  {
    EmberUnit unit;
    const char *name;
    double scale;
  } units[] = {
    { EMBER_UNIT_NANOSECONDS, "ns", 1 },   { EMBER_UNIT_NANOSECONDS, "us", 1e3 },
    { EMBER_UNIT_NANOSECONDS, "µs", 1e3 }, { EMBER_UNIT_NANOSECONDS, "ms", 1e6 },
    { EMBER_UNIT_NANOSECONDS, "s", 1e9 },  { EMBER_UNIT_NANOSECONDS, "min", 60e9 },
    { EMBER_UNIT_BYTES, "B", 1 },          { EMBER_UNIT_BYTES, "kB", 1e3 },
    { EMBER_UNIT_BYTES, "MB", 1e6 },       { EMBER_UNIT_BYTES, "GB", 1e9 },
    { EMBER_UNIT_BYTES, "KiB", 0x1p10 },   { EMBER_UNIT_BYTES, "MiB", 0x1p20 },
    { EMBER_UNIT_BYTES, "GiB", 0x1p30 },   { EMBER_UNIT_FRACTION, "%", 0.01 },
  };
  const bool is_time = self->kind == EMBER_FIELD_TIME;

  if (name.length == 0)
    return is_time ? 1e9 : 1;
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (units[i].unit == (is_time ? EMBER_UNIT_NANOSECONDS : self->unit) && ember_str_is (name, units[i].name))
      return units[i].scale;
  return 0;
}

static const char *
get_example (const EmberEventField *self)
{
  if (self->kind == EMBER_FIELD_BOOLEAN)
    return "true";
  if (self->kind == EMBER_FIELD_ADDRESS)
    return "0x7f00";
  if (self->kind == EMBER_FIELD_TIME || self->unit == EMBER_UNIT_NANOSECONDS)
    return "250ms";
  if (self->unit == EMBER_UNIT_BYTES)
    return "64KiB";
  return self->unit == EMBER_UNIT_FRACTION ? "50%" : "200";
}

static bool
parse_number (const EmberEventField *self, const char *text, EmberFieldValue *value, double *fraction)
{
  char *unit, *integer_end;
  const double number = g_ascii_strtod (text, &unit);
  const double amount = number * find_unit_scale (self, ember_str_trim (ember_str (unit)));

  if (unit == text || !isfinite (amount) || (self->is_unsigned && amount < 0) ||
      find_unit_scale (self, ember_str_trim (ember_str (unit))) == 0)
    return false;
  if (self->kind == EMBER_FIELD_REAL)
    {
      value->real = amount;
      return true;
    }

  /* A double cannot hold every 64-bit identifier. */
  value->integer =
      self->is_unsigned ? (gint64) g_ascii_strtoull (text, &integer_end, 10) : g_ascii_strtoll (text, &integer_end, 10);
  if (integer_end == unit && amount == number)
    return true;

  /* The product of a decimal number and its unit is inexact. */
  const double whole = floor (amount + 1e-6 + fabs (amount) * 0x1p-51);

  value->integer = (gint64) CLAMP (whole, -0x1p62, 0x1p62);
  *fraction = amount - whole > 1e-6 ? amount - whole : 0;
  return true;
}

bool
ember_field_parse_value (const EmberEventField *self,
                         const char *text,
                         const EmberProfile *profile,
                         EmberFieldValue *value,
                         double *fraction,
                         GError **error)
{
  bool is_valid;
  char *end;

  *fraction = 0;
  if (self->kind == EMBER_FIELD_BOOLEAN)
    {
      value->integer = g_ascii_strcasecmp (text, "true") == 0;
      is_valid = value->integer || g_ascii_strcasecmp (text, "false") == 0;
    }
  else if (self->kind == EMBER_FIELD_ADDRESS)
    {
      value->integer = (gint64) g_ascii_strtoull (text, &end, 16);
      is_valid = end != text && *end == '\0';
    }
  else
    is_valid = parse_number (self, text, value, fraction);

  if (is_valid && self->kind == EMBER_FIELD_TIME)
    value->integer = CLAMP (value->integer, -((gint64) 1 << 62), ((gint64) 1 << 62) - 1) + get_origin (profile);
  if (is_valid)
    return true;

  g_autofree char *safe_text = ember_str_to_text (ember_str (text));

  g_set_error (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT,
               _ ("“%s” is not a value of the field “%s”. Write one such as %s."), safe_text, self->name,
               get_example (self));
  return false;
}

const char *
ember_field_get_kind_id (const EmberEventField *self)
{
  static const char *const ids[] = {
    [EMBER_FIELD_INTEGER] = "integer", [EMBER_FIELD_ADDRESS] = "address", [EMBER_FIELD_BOOLEAN] = "boolean",
    [EMBER_FIELD_TIME] = "time",       [EMBER_FIELD_REAL] = "real",       [EMBER_FIELD_TEXT] = "text",
    [EMBER_FIELD_OBJECT] = "object",
  };

  return ids[self->kind];
}
