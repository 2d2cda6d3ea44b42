#include "importers/common/names/java.h"

static bool
is_surrogate (const guchar *bytes, guchar half)
{
  return bytes[0] == 0xed && (bytes[1] & 0xf0) == half && (bytes[2] & 0xc0) == 0x80;
}

static gunichar
get_surrogate_bits (const guchar *bytes)
{
  return (bytes[1] & 0xfu) << 6 | (bytes[2] & 0x3fu);
}

void
ember_java_append_text (GString *string, EmberStr text)
{
  const char *lead;

  while ((lead = ember_str_find_first (text, '\xed')) != nullptr)
    {
      const guchar *bytes = (const guchar *) lead;
      const bool is_pair =
          ember_str_get_end (text) - lead >= 6 && is_surrogate (bytes, 0xa0) && is_surrogate (bytes + 3, 0xb0);

      ember_str_append (string, ember_str_slice_before (text, is_pair ? lead : lead + 1));
      if (is_pair)
        g_string_append_unichar (string, 0x10000 + (get_surrogate_bits (bytes) << 10 | get_surrogate_bits (bytes + 3)));
      text = ember_str_slice_from (text, lead + (is_pair ? 6 : 1));
    }
  ember_str_append (string, text);
}

/* Strips the suffix that the JVM appends to the name of a hidden class, which differs between runs. No component of a
 * class name starts with a digit. */
static EmberStr
strip_hidden_suffix (EmberStr name)
{
  const char *lambda = ember_str_find (name, "$$Lambda");

  if (lambda != nullptr)
    return ember_str_slice_before (name, lambda + strlen ("$$Lambda"));
  for (gsize i = 1; i + 1 < name.length; i++)
    if (ember_is_digit (name.data[i + 1]) && (name.data[i] == '/' || name.data[i] == '.' || name.data[i] == '+'))
      return (EmberStr){ name.data, i };
  return name;
}

static void
append_class (GString *string, EmberStr name)
{
  const gsize start = string->len;

  ember_java_append_text (string, strip_hidden_suffix (name));
  for (gsize i = start; i < string->len; i++)
    if (string->str[i] == '/')
      string->str[i] = '.';
}

/* Removes one type from `descriptor`, and appends it to `string` in source form. */
static bool
append_type (GString *string, EmberStr *descriptor)
{
  static const char letters[] = "BCDFIJSZ";
  static const char *const primitives[] = { "byte", "char", "double", "float", "int", "long", "short", "boolean" };
  guint dimensions = 0;
  const char *letter;

  while (ember_str_strip_prefix (descriptor, "["))
    dimensions++;
  if (descriptor->length == 0)
    return false;

  letter = memchr (letters, descriptor->data[0], G_N_ELEMENTS (primitives));
  if (letter != nullptr)
    {
      g_string_append (string, primitives[letter - letters]);
      *descriptor = ember_str_slice_from (*descriptor, descriptor->data + 1);
    }
  else if (ember_str_find_first (*descriptor, ';') != nullptr && ember_str_strip_prefix (descriptor, "L"))
    append_class (string, ember_str_take_until (descriptor, ';'));
  else
    return false;

  while (dimensions-- > 0)
    g_string_append (string, "[]");
  return true;
}

static void
append_signature (GString *string, EmberStr signature)
{
  const char *closing = ember_str_find_last (signature, ')');
  const gsize start = string->len;
  EmberStr parameters;
  bool is_descriptor;

  if (closing == nullptr || signature.data[0] != '(')
    return;

  /* A descriptor has its return type after the parentheses. */
  is_descriptor = closing + 1 < ember_str_get_end (signature) && closing[1] != '~';
  parameters = ember_str_from_range (signature.data + 1, closing);
  g_string_append_c (string, '(');
  while (parameters.length > 0)
    {
      if (string->len > start + 1)
        g_string_append (string, ", ");
      if (!is_descriptor)
        {
          EmberStr parameter = ember_str_take_until (&parameters, ',');

          append_class (string, ember_str_take_last_word (&parameter));
        }
      else if (!append_type (string, &parameters))
        {
          g_string_truncate (string, start);
          return;
        }
    }
  g_string_append_c (string, ')');
}

EmberFunctionId
ember_java_add_method (EmberSymbols *symbols, EmberStr class_name, EmberStr method, EmberStr signature)
{
  g_autoptr (GString) text = g_string_sized_new (256);
  EmberFunctionSpec spec = { .module_path = ember_str (EMBER_JIT_MODULE), .language = EMBER_LANGUAGE_JAVA };
  const char *dot;
  gsize name_length;

  append_class (text, class_name);
  dot = ember_str_find_last (ember_str_from_gstring (text), '.');
  spec.package_length = dot != nullptr ? (gsize) (dot - text->str) : 0;
  spec.class_length = text->len;
  ember_java_append_text (g_string_append_c (text, '.'), method);
  name_length = text->len;
  append_signature (text, signature);

  spec.name = (EmberStr){ text->str, name_length };
  spec.signature = ember_str_from_range (text->str + name_length, text->str + text->len);
  return ember_symbols_add_function (symbols, &spec);
}

static bool
is_name (EmberStr text, const char *extra_bytes)
{
  for (gsize i = 0; i < text.length; i++)
    {
      const char byte = text.data[i];

      if (!g_ascii_isalnum (byte) && (guchar) byte < 0x80 && byte != '_' && byte != '$' &&
          (byte == '\0' || strchr (extra_bytes, byte) == nullptr))
        return false;
    }
  return text.length > 0 && !ember_is_digit (text.data[0]);
}

/* By convention a class name is capitalized, and its package is empty or has several components. */
static bool
is_conventional (EmberStr class_name, EmberStr method)
{
  const EmberStr name = strip_hidden_suffix (class_name);
  const char *slash = ember_str_find_last (name, '/');
  const char *dot = ember_str_find_last (name, '.');
  const char *separator = slash != nullptr ? slash : dot;
  const char *simple_name = separator != nullptr ? separator + 1 : name.data;

  if (dot != nullptr &&
      (slash != nullptr || (dot == ember_str_find_first (name, '.') && g_ascii_isupper (method.data[0]))))
    return false;
  return simple_name < ember_str_get_end (name) && (g_ascii_isupper (*simple_name) || *simple_name == '$') &&
         !ember_str_is (method, "cold");
}

/* Finds the end of the class in perf-map-agent's `Lpkg/Class;::method` and `Lpkg/Class;.method`. Folding turns the
 * semicolon into a colon, and may drop the L. */
static bool
split_descriptor_name (EmberStr name, EmberStr *class_name, EmberStr *method)
{
  static const char *const separators[] = { ";::", ";.", ";", ":::", ":." };

  for (gsize i = 0; i < G_N_ELEMENTS (separators); i++)
    {
      const char *separator = ember_str_find (name, separators[i]);

      if (separator == nullptr)
        continue;
      *class_name = ember_str_slice_before (name, separator);
      *method = ember_str_slice_from (name, separator + strlen (separators[i]));
      if (*separator == ';' || ember_str_find_first (*class_name, '/') != nullptr ||
          (class_name->length > 1 && g_ascii_isupper (class_name->data[1])))
        ember_str_strip_prefix (class_name, "L");
      return true;
    }
  return false;
}

EmberFunctionId
ember_java_add_symbol (EmberSymbols *symbols, EmberStr symbol, bool is_likely_java)
{
  const char *parenthesis = ember_str_find_first (symbol, '(');
  const EmberStr signature =
      ember_str_slice_from (symbol, parenthesis != nullptr ? parenthesis : ember_str_get_end (symbol));
  EmberStr return_type = ember_str_slice_before (symbol, signature.data);
  const EmberStr name = ember_str_take_last_word (&return_type);
  const char *dot = ember_str_find_last (name, '.');
  const char *colons = ember_str_find (name, "::");
  EmberStr class_name, method;

  /* Only a return type may precede the name, and then the parameters follow the name directly. */
  if (ember_str_get_end (name) != signature.data ||
      (return_type.length > 0 && (parenthesis == nullptr || !is_name (ember_str_trim (return_type), " ./[]"))))
    return EMBER_NONE;

  if (split_descriptor_name (name, &class_name, &method))
    is_likely_java = true;
  else if (dot != nullptr)
    {
      const bool is_split_at_colons = colons != nullptr && colons > dot;

      class_name = ember_str_slice_before (name, is_split_at_colons ? colons : dot);
      method = ember_str_slice_from (name, is_split_at_colons ? colons + 2 : dot + 1);
    }
  else
    return EMBER_NONE;

  if (!is_name (class_name, "./+-") || !is_name (method, "<>-") ||
      !(is_likely_java || is_conventional (class_name, method)))
    return EMBER_NONE;
  return ember_java_add_method (symbols, class_name, method, signature);
}

EmberDetailId
ember_java_add_class_detail (EmberSymbols *symbols, EmberStr class_name)
{
  g_autoptr (GString) text = g_string_new (nullptr);
  EmberStr descriptor = class_name;

  if (!ember_str_has_prefix (class_name, "[") || !append_type (text, &descriptor))
    append_class (text, class_name);
  return ember_symbols_add_detail (symbols, ember_str_from_gstring (text));
}

const char *
ember_java_get_failed_walk_name (guint64 reason)
{
  static const char *const names[EMBER_N_FAILED_WALKS] = {
    "[no Java frames]",
    "[stack walking off]",
    "[GC active]",
    "[unknown native frame]",
    "[unwalkable native frame]",
    "[unknown Java frame]",
    "[unwalkable Java frame]",
    "[unknown thread state]",
    "[thread exiting]",
    "[deoptimizing]",
    "[at safepoint]",
  };

  return reason < G_N_ELEMENTS (names) ? names[reason] : "[failed walk]";
}
