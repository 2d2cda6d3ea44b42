#include "importers/formats/folded/count.h"

#include <stdckdint.h>

#include "importers/io/tokens.h"

static constexpr guint64 MAX_EXPONENT = 400;
static constexpr gsize MAX_GROUPED_LENGTH = 64;

/* The group separators of French and other locales. */
#define NO_BREAK_SPACE "\u00a0"
#define NARROW_NO_BREAK_SPACE "\u202f"

/* Removes the exponent from `token`, if it has one. Returns false if it is malformed. */
static bool
take_exponent (EmberStr *token, gint64 *exponent)
{
  const char *marker = ember_str_find_first (*token, 'e');
  guint64 magnitude;

  if (marker == nullptr)
    marker = ember_str_find_first (*token, 'E');
  if (marker == nullptr)
    return true;

  EmberStr digits = ember_str_slice_from (*token, marker + 1);
  *token = ember_str_slice_before (*token, marker);
  const bool is_negative = ember_str_strip_prefix (&digits, "-");
  if (!is_negative)
    ember_str_strip_prefix (&digits, "+");
  if (!ember_str_to_number (digits, &magnitude) || magnitude > MAX_EXPONENT)
    return false;
  *exponent = is_negative ? -(gint64) magnitude : (gint64) magnitude;
  return true;
}

/* Returns the separator if `text` is an integer in groups, such as 1,234,567 or India's 12,34,567. Otherwise NUL. */
static char
get_group_separator (EmberStr text)
{
  if (text.length < strlen ("1,234") || text.data[0] == '0')
    return '\0';
  const char separator = text.data[text.length - 4];
  if (!ember_str_has_only_bytes ((EmberStr){ &separator, 1 }, ",.'_") || !ember_is_digit (text.data[text.length - 1]))
    return '\0';

  for (gsize min_length = 1; text.length > 0; min_length = 2)
    {
      const EmberStr group = ember_str_take_until (&text, separator);

      if (group.length < min_length || group.length > 3 || !ember_str_is_number (group))
        return '\0';
    }
  return separator;
}

/* Returns the position of the decimal separator in `mantissa`, or nullptr if it is an integer. */
static const char *
find_decimal_separator (EmberFoldedCount *self, EmberStr mantissa, bool has_exponent, char decimal_separator)
{
  const char group_separator = has_exponent ? '\0' : get_group_separator (mantissa);
  const char *position = ember_str_find_last (mantissa, '.');
  const char *comma = ember_str_find_last (mantissa, ',');

  if (position == nullptr || (comma != nullptr && comma > position))
    position = comma;
  if (position == nullptr)
    return nullptr;

  if (group_separator == '\0')
    {
      self->decimal_separator = *position;
      return position;
    }
  if (ember_str_find_first (mantissa, group_separator) != position)
    {
      self->decimal_separator = group_separator == ',' ? '.' : ',';
      return nullptr;
    }
  self->ambiguous_separator = group_separator;
  return group_separator == decimal_separator ? position : nullptr;
}

/* Adds `digit` × 10 ^ `power`. Returns false on overflow. */
static bool
add_digit (EmberFoldedCount *self, guint64 digit, gint64 power)
{
  if (digit == 0)
    return true;
  if (power < -(gint64) EMBER_FOLDED_DECIMALS)
    {
      self->underflows = self->integer == 0 && self->millionths == 0;
      return true;
    }
  if (power < 0)
    {
      for (gint64 i = -(gint64) EMBER_FOLDED_DECIMALS; i < power; i++)
        digit *= 10;
      self->millionths += (guint32) digit;
      return true;
    }
  while (power-- > 0)
    if (ckd_mul (&digit, digit, 10))
      return false;
  return !ckd_add (&self->integer, self->integer, digit);
}

static bool
parse_ascii_count (EmberFoldedCount *self, EmberStr token, char decimal_separator)
{
  EmberStr mantissa, integer, fraction = EMBER_STR_NONE;
  gint64 power = 0;

  *self = (EmberFoldedCount){};
  ember_str_strip_prefix (&token, "+");
  mantissa = token;
  if (!take_exponent (&mantissa, &power))
    return false;

  integer = mantissa;
  const char *separator = find_decimal_separator (self, mantissa, mantissa.length < token.length, decimal_separator);
  if (separator != nullptr)
    {
      integer = ember_str_slice_before (mantissa, separator);
      fraction = ember_str_slice_from (mantissa, separator + 1);
      if (ember_str_find_first (integer, *separator) != nullptr)
        return false;
    }
  if (integer.length + fraction.length == 0 ||
      (fraction.length > 0 && !ember_str_has_only_bytes (fraction, "0123456789")) ||
      (integer.length > 0 && !ember_str_is_number (integer) && get_group_separator (integer) == '\0'))
    return false;

  for (gsize i = 0; i < integer.length; i++)
    power += ember_is_digit (integer.data[i]);
  for (gsize i = 0; i < mantissa.length; i++)
    if (ember_is_digit (mantissa.data[i]) && !add_digit (self, (guint64) (mantissa.data[i] - '0'), --power))
      return false;
  return true;
}

bool
ember_folded_count_parse (EmberFoldedCount *self, EmberStr token, char decimal_separator)
{
  if (ember_str_find (token, NO_BREAK_SPACE) == nullptr && ember_str_find (token, NARROW_NO_BREAK_SPACE) == nullptr)
    return parse_ascii_count (self, token, decimal_separator);
  if (token.length > MAX_GROUPED_LENGTH)
    return false;

  g_autoptr (GString) text = g_string_new_len (token.data, (gssize) token.length);
  g_string_replace (text, NO_BREAK_SPACE, "'", 0);
  g_string_replace (text, NARROW_NO_BREAK_SPACE, "'", 0);
  return parse_ascii_count (self, ember_str_from_gstring (text), decimal_separator);
}
