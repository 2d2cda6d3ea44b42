#include "importers/formats/perf-stat/csv-fields.h"

#include "importers/formats/perf-stat/record.h"

static constexpr gsize MAX_SEPARATOR_LENGTH = 32;

static const char *
find_next_separator (EmberStr line, EmberStr separator)
{
  return memmem (line.data, line.length, separator.data, separator.length);
}

static EmberStr
take_span (EmberStr *text, bool is_digit_span)
{
  const char *start = text->data;

  while (text->length > 0 && ember_is_digit (text->data[0]) == is_digit_span)
    *text = ember_str_slice_from (*text, text->data + 1);
  return ember_str_from_range (start, text->data);
}

/* Takes a percentage with two decimals. */
static bool
take_share (EmberStr *text)
{
  const gsize n_digits = take_span (text, true).length;

  return n_digits >= 1 && n_digits <= 3 && (ember_str_strip_prefix (text, ".") || ember_str_strip_prefix (text, ",")) &&
         take_span (text, true).length == 2;
}

EmberStr
ember_csv_find_separator (EmberStr line)
{
  take_span (&line, false);
  while (take_span (&line, true).length > 0)
    {
      const EmberStr padded_separator = take_span (&line, false);
      const EmberStr separator =
          ember_str_trim (padded_separator).length > 0 ? ember_str_trim (padded_separator) : padded_separator;
      EmberStr after_share = line;

      if (padded_separator.length > MAX_SEPARATOR_LENGTH || !take_share (&after_share))
        continue;
      /* The separator follows the share too, unless that ends the line. */
      after_share.length = MIN (after_share.length, padded_separator.length);
      if (ember_csv_take_field (&after_share, separator).length == 0)
        return separator;
    }
  return EMBER_STR_NONE;
}

gsize
ember_csv_count_separators (EmberStr line, EmberStr separator)
{
  gsize count = 0;

  for (const char *next; (next = find_next_separator (line, separator)) != nullptr; count++)
    line = ember_str_slice_from (line, next + separator.length);
  return count;
}

EmberStr
ember_csv_take_field (EmberStr *line, EmberStr separator)
{
  const char *closing_quote = nullptr, *next;

  if (ember_str_has_prefix (*line, "\"") && separator.data[0] != '"')
    closing_quote = ember_str_find_first (ember_str_slice_from (*line, line->data + 1), '"');
  next =
      find_next_separator (closing_quote != nullptr ? ember_str_slice_from (*line, closing_quote) : *line, separator);
  EmberStr field = next != nullptr ? ember_str_slice_before (*line, next) : *line;
  if (closing_quote != nullptr && closing_quote + 1 == ember_str_get_end (field))
    field = ember_str_from_range (field.data + 1, closing_quote);

  *line = ember_str_slice_from (*line, next != nullptr ? next + separator.length : ember_str_get_end (*line));
  return ember_str_trim (field);
}

EmberStr
ember_csv_take_number (EmberStr *line, EmberStr separator)
{
  const EmberStr field = ember_csv_take_field (line, separator);
  EmberStr remaining_text = *line, fraction, digits;

  if (!(ember_str_is (separator, ",") || ember_str_is (separator, ".")) || line->length == 0 ||
      !ember_is_digit (line->data[0]) || !ember_str_is_number (field))
    return field;

  digits = fraction = ember_csv_take_field (&remaining_text, separator);
  ember_str_strip_suffix (&digits, "%");
  if (!ember_str_is_number (digits) || (digits.length != 2 && digits.length != 6))
    return field;

  *line = remaining_text;
  return ember_str_from_range (field.data, ember_str_get_end (fraction));
}

EmberStr
ember_csv_take_running_share (EmberStr *line, EmberStr separator)
{
  EmberStr after_variance = *line, share, remaining_text;
  EmberDecimal run_time;

  if (ember_str_has_suffix (ember_csv_take_number (&after_variance, separator), "%"))
    *line = after_variance;
  if (!ember_decimal_parse (&run_time, ember_csv_take_field (line, separator)))
    return EMBER_STR_NONE;

  remaining_text = share = ember_csv_take_number (line, separator);
  return take_share (&remaining_text) && remaining_text.length == 0 ? share : EMBER_STR_NONE;
}

bool
ember_csv_starts_with_run_time (EmberStr line, EmberStr separator)
{
  return ember_csv_take_running_share (&line, separator).length > 0;
}

bool
ember_csv_starts_with_empty_fields (EmberStr line, EmberStr separator)
{
  return ember_csv_take_field (&line, separator).length == 0 && line.length > 0 &&
         ember_csv_take_field (&line, separator).length == 0;
}
