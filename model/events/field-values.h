/* Formats, parses and orders the values of event fields. */
#pragma once

#include "model/providers/event-table.h"

/* Returns whether the field is a quantity, whose values can be summed. */
static inline bool
ember_field_is_quantity (const EmberEventField *self)
{
  return self->kind == EMBER_FIELD_INTEGER || self->kind == EMBER_FIELD_REAL;
}

static inline bool
ember_field_is_textual (const EmberEventField *self)
{
  return self->kind == EMBER_FIELD_TEXT || self->kind == EMBER_FIELD_OBJECT;
}

/* Returns the text of a textual field's `value`, or nullptr if it is missing. */
static inline const char *
ember_field_get_text (const EmberEventField *self, EmberFieldValue value)
{
  return self->kind == EMBER_FIELD_OBJECT && value.object != nullptr ? value.object->text : value.text;
}

static inline bool
ember_field_has_value (const EmberEventField *self, EmberFieldValue value)
{
  if (ember_field_is_textual (self))
    return ember_field_get_text (self, value) != nullptr;
  return !ember_field_is_missing (self->kind, value);
}

/* For a field that is not textual. */
static inline double
ember_field_get_number (const EmberEventField *self, EmberFieldValue value)
{
  if (self->kind == EMBER_FIELD_REAL)
    return value.real;
  return self->is_unsigned ? (double) (guint64) value.integer : (double) value.integer;
}

/* Returns a key that orders the values of a field that is not textual. */
guint64 ember_field_get_sort_key (const EmberEventField *self, EmberFieldValue value);

/* Both append nothing for a missing value. Times are relative to the start of `profile`. */

/* Appends `value` on one line, rounded and with its unit, in the user's locale. */
void ember_field_append_label (const EmberEventField *self,
                               EmberFieldValue value,
                               const EmberProfile *profile,
                               GString *text);
/* Appends `value` as ember_field_parse_value() reads it back. */
void ember_field_append_exact (const EmberEventField *self,
                               EmberFieldValue value,
                               const EmberProfile *profile,
                               GString *text);

/* Formats an `amount` of a quantity that need not be one of its values, such as a mean. */
EmberLabel ember_field_format_amount (const EmberEventField *self, double amount);

/* Parses `text`, which may end with a unit, for a field that is not textual. `fraction` is set to the part that an
 * integer `value` lacks, from 0 to below 1. */
[[nodiscard]] bool ember_field_parse_value (const EmberEventField *self,
                                            const char *text,
                                            const EmberProfile *profile,
                                            EmberFieldValue *value,
                                            double *fraction,
                                            GError **error);

/* Returns the identifier of the field's kind in JSON. */
const char *ember_field_get_kind_id (const EmberEventField *self);
