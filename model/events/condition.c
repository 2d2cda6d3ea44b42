#include "model/events/condition.h"

#include <glib/gi18n.h>

#include "model/events/field-values.h"

#define OPERATOR_CHARACTERS "=!<>~"

/* The results of a comparison that pass. */
enum
{
  PASS_LESS = 1 << 0,
  PASS_EQUAL = 1 << 1,
  PASS_GREATER = 1 << 2,
};

typedef struct
{
  const char *symbol;
  guint passes;
  bool is_regex;
} Operator;

/* Longer symbols come first. */
static const Operator operators[] = {
  { "!=", PASS_LESS | PASS_GREATER, false },
  { "!~", PASS_LESS | PASS_GREATER, true },
  { "<=", PASS_LESS | PASS_EQUAL, false },
  { ">=", PASS_GREATER | PASS_EQUAL, false },
  { "==", PASS_EQUAL, false },
  { "=", PASS_EQUAL, false },
  { "~", PASS_EQUAL, true },
  { "<", PASS_LESS, false },
  { ">", PASS_GREATER, false },
};

struct EmberCondition
{
  const EmberProfile *profile;
  EmberEventColumn column;
  guint passes;
  char *operand;
  GRegex *regex;
  guint64 operand_key; /* of a field that is not textual */
  bool has_fraction;   /* the operand is between `operand_key` and the next key */

  EmberMap result_of_value; /* memoizes the tests of text */
  GString *text;
};

char *
ember_condition_dup_path (const char *text)
{
  return g_strstrip (g_strndup (text, strcspn (text, OPERATOR_CHARACTERS)));
}

/* Returns the innermost type that a prefix of `path` refers to, and sets `prefix_length`, which includes the dot. */
static const EmberEventType *
find_enclosing_type (const EmberEventType *type, const char *path, int *prefix_length)
{
  int index;

  *prefix_length = 0;
  while ((index = ember_event_type_find_root (type, path + *prefix_length)) >= 0)
    {
      const EmberEventField *field = ember_event_type_get_field (type, (guint) index);

      if (path[(gsize) *prefix_length + strlen (field->name)] == '\0')
        break;
      *prefix_length += (int) strlen (field->name) + 1;
      type = field->object_type;
    }
  return type;
}

EmberEventColumn
ember_event_table_resolve_column (const EmberEventTable *table, const char *path, GError **error)
{
  const EmberEventColumn column = ember_event_table_find_column (table, path);

  if (column.field != nullptr)
    return column;

  g_autofree char *safe_path = ember_str_to_text (ember_str (path));
  g_autoptr (GString) names = g_string_new (nullptr);
  int prefix_length;
  const EmberEventType *type = find_enclosing_type (table->type, path, &prefix_length);

  for (guint i = 0; i < type->fields->len; i++)
    g_string_append_printf (names, "%s%.*s%s", i > 0 ? ", " : "", prefix_length, path,
                            ember_event_type_get_field (type, i)->name);
  g_set_error (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT, _ ("%s has no field “%s”. Choose from %s."),
               table->type->name, safe_path, names->str);
  return column;
}

static const Operator *
find_operator (const char *text)
{
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (g_str_has_prefix (text, operators[i].symbol))
      return &operators[i];
  return nullptr;
}

static char *
dup_operand (const char *text)
{
  EmberStr operand = ember_str_trim (ember_str (text));

  if (operand.length >= 2 && ember_str_has_suffix (operand, "\"") && ember_str_strip_prefix (&operand, "\""))
    operand.length--;
  return ember_str_dup (operand);
}

[[nodiscard]] static bool
compile_operand (EmberCondition *self, bool is_regex, GError **error)
{
  g_autoptr (GError) cause = nullptr;
  EmberFieldValue value;
  double fraction;

  if (is_regex)
    {
      if (g_utf8_validate (self->operand, -1, nullptr))
        self->regex = g_regex_new (self->operand, G_REGEX_MULTILINE, 0, &cause);
      if (self->regex == nullptr)
        g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT,
                             cause != nullptr ? cause->message : _ ("The regular expression is not valid UTF-8"));
      return self->regex != nullptr;
    }
  if (ember_field_is_textual (self->column.field) || *self->operand == '\0')
    return true;
  if (!ember_field_parse_value (self->column.field, self->operand, self->profile, &value, &fraction, error))
    return false;
  self->operand_key = ember_field_get_sort_key (self->column.field, value);
  self->has_fraction = fraction > 0;
  return true;
}

EmberCondition *
ember_condition_new (const EmberEventTable *table, const char *text, GError **error)
{
  g_autofree char *path = ember_condition_dup_path (text);
  const char *symbol = text + strcspn (text, OPERATOR_CHARACTERS);
  const Operator *operation = find_operator (symbol);

  if (operation == nullptr || *path == '\0')
    {
      g_autofree char *safe_text = ember_str_to_text (ember_str (text));

      g_set_error (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT,
                   _ ("“%s” is not a condition. Write FIELD=VALUE, or use !=, <, <=, >, >=, or ~ for a regular "
                      "expression."),
                   safe_text);
      return nullptr;
    }

  g_autoptr (EmberCondition) self = g_new (EmberCondition, 1);

  *self = (EmberCondition){ .profile = table->profile,
                            .column = ember_event_table_resolve_column (table, path, error),
                            .passes = operation->passes,
                            .operand = dup_operand (symbol + strlen (operation->symbol)),
                            .text = g_string_new (nullptr) };
  if (self->column.field == nullptr || !compile_operand (self, operation->is_regex, error))
    return nullptr;
  return g_steal_pointer (&self);
}

void
ember_condition_free (EmberCondition *self)
{
  g_free (self->operand);
  g_clear_pointer (&self->regex, g_regex_unref);
  ember_map_clear (&self->result_of_value);
  g_string_free (self->text, true);
  g_free (self);
}

static bool
is_passing_order (const EmberCondition *self, int order)
{
  return (self->passes & (guint) PASS_LESS << (EMBER_COMPARE (order, 0) + 1)) != 0;
}

static bool
test_text (EmberCondition *self, EmberFieldValue value)
{
  ember_field_append_exact (self->column.field, value, self->profile, g_string_truncate (self->text, 0));
  if (self->regex != nullptr)
    return is_passing_order (self, !g_regex_match (self->regex, self->text->str, 0, nullptr));
  return is_passing_order (self, strcmp (self->text->str, self->operand));
}

bool
ember_condition_matches (EmberCondition *self, guint32 row)
{
  const EmberEventField *field = self->column.field;
  const EmberFieldValue value = ember_event_column_get_value (&self->column, row);
  const bool has_value = ember_field_has_value (field, value);

  /* A missing value is unequal to all others, and neither less nor greater. */
  if (self->regex == nullptr && (!has_value || *self->operand == '\0'))
    return self->passes == (has_value || *self->operand != '\0' ? PASS_LESS | PASS_GREATER : PASS_EQUAL);
  if (ember_field_is_textual (field))
    {
      const guint32 result = ember_map_lookup (&self->result_of_value, (guint64) value.integer);

      if (result != EMBER_NONE)
        return result;
      return ember_map_add (&self->result_of_value, (guint64) value.integer, test_text (self, value));
    }
  if (self->regex != nullptr)
    return test_text (self, value);

  const int order = EMBER_COMPARE (ember_field_get_sort_key (field, value), self->operand_key);

  return is_passing_order (self, order == 0 && self->has_fraction ? -1 : order);
}

/* Text that would not survive quoting in a one-line entry becomes a regular expression without such characters. */
char *
ember_condition_format (const char *path,
                        const EmberEventField *field,
                        EmberFieldValue value,
                        const EmberProfile *profile)
{
  g_autoptr (GString) operand = g_string_new (nullptr);

  ember_field_append_exact (field, value, profile, operand);
  if (strpbrk (operand->str, "\"\n") == nullptr)
    return g_strdup_printf (strpbrk (operand->str, " =") != nullptr ? "%s=\"%s\"" : "%s=%s", path, operand->str);

  g_autofree char *escaped = g_regex_escape_string (operand->str, -1);

  g_string_assign (operand, escaped);
  g_string_replace (operand, "\"", "\\x22", 0);
  g_string_replace (operand, "\n", "\\n", 0);
  return g_strdup_printf ("%s~\"\\A%s\\z\"", path, operand->str);
}

static bool
starts_with_condition (const char *text)
{
  const gsize path_length = strcspn (text, OPERATOR_CHARACTERS " \"");

  return path_length > 0 && find_operator (text + path_length + strspn (text + path_length, " ")) != nullptr;
}

GStrv
ember_conditions_split (const char *text)
{
  g_autoptr (GStrvBuilder) conditions = g_strv_builder_new ();
  bool is_quoted = false;

  for (const char *start = text, *next = text; start != nullptr; next++)
    {
      is_quoted ^= *next == '"';
      if (*next != '\0' && (*next != ' ' || is_quoted || !starts_with_condition (next + 1)))
        continue;

      g_autofree char *condition = ember_str_dup (ember_str_trim (ember_str_from_range (start, next)));

      if (*condition != '\0')
        g_strv_builder_add (conditions, condition);
      start = *next != '\0' ? next : nullptr;
    }
  return g_strv_builder_end (conditions);
}
