#include "importers/common/names/scopes.h"

static bool
is_identifier_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

/* Takes the text after a `::`. Rust also writes `::` before generic arguments and closures, which belong to the
 * preceding name. `<impl Trait for Type>` is a scope. */
static bool
starts_path_segment (EmberStr text)
{
  static const char *const suffixes[] = { "<",         "{closure",     "{{",         "{shim",
                                          "{async_fn", "{async_block", "{coroutine", nullptr };

  return ember_str_has_prefix (text, "<impl ") || !ember_str_has_any_prefix (text, suffixes);
}

/* Removes a C++ operator whose symbol would count as an angle bracket. */
static bool
skip_angle_operator (EmberStr *text)
{
  static const char *const operators[] = { "operator<=>", "operator<<", "operator>>", "operator<", "operator>" };

  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (ember_str_strip_prefix (text, operators[i]))
      return true;
  return false;
}

/* Removes `->`, which Rust's legacy mangling spells `.>`, or a Rust character constant such as `'<'`. */
static bool
skip_non_bracket (EmberStr *text)
{
  if (text->length < 3 || text->data[0] != '\'' || text->data[2] != '\'')
    return ember_str_strip_prefix (text, "->") || ember_str_strip_prefix (text, " .>");
  *text = ember_str_slice_from (*text, text->data + 3);
  return true;
}

void
ember_find_native_scopes (EmberFunctionSpec *spec)
{
  EmberStr text = spec->name;
  int bracket_depth = 0, angle_depth = 0;
  bool in_conversion_type = false;

  while (text.length > 0)
    {
      const char byte = text.data[0];
      const char previous = text.data > spec->name.data ? text.data[-1] : ' ';
      const bool is_top_level = bracket_depth == 0 && angle_depth == 0;

      if (byte == 'o' && !is_identifier_byte (previous))
        {
          if (skip_angle_operator (&text))
            continue;
          in_conversion_type |= is_top_level && ember_str_has_prefix (text, "operator ");
        }
      if (skip_non_bracket (&text))
        continue;
      if (is_top_level && !in_conversion_type && ember_str_strip_prefix (&text, "::"))
        {
          if (starts_path_segment (text))
            {
              spec->package_length = spec->class_length;
              spec->class_length = (gsize) (text.data - spec->name.data) - strlen ("::");
            }
          continue;
        }

      /* A comparison in a template argument is `((1)>(2))` or `(1)<(2)`. */
      if (byte == '(' || byte == '{' || byte == '[')
        bracket_depth++;
      else if (byte == ')' || byte == '}' || byte == ']')
        bracket_depth--;
      else if (byte == '<' && bracket_depth == 0 &&
               (is_top_level || !ember_str_has_prefix (text, "<(") || previous != ')'))
        angle_depth++;
      else if (byte == '>' && bracket_depth == 0 && angle_depth > 0)
        angle_depth--;
      /* The parameter list ends the type of `operator std::string() const::{lambda()#1}`. */
      in_conversion_type &= !(is_top_level && byte == '(');
      text = ember_str_slice_from (text, text.data + 1);
    }
}
