#include "model/source/declarations.h"

#include "model/source/structure.h"

/* Bounds the scan of a parameter list, which would reach the end of the file if it is unterminated. */
static constexpr int MAX_PARAMETER_LIST_LENGTH = 1024;

EmberStr
ember_function_get_outermost_class (const EmberFunction *function)
{
  EmberStr name = ember_str (function->class_name + strlen (function->package));

  ember_str_strip_prefix (&name, ".");
  return ember_str_take_until (&name, '$');
}

EmberStr
ember_function_get_script (const EmberFunction *function, guint *line)
{
  EmberStr name = ember_str (g_str_equal (function->module_path, EMBER_JIT_MODULE) ? function->name : "");
  guint64 number = 0;

  /* The column, then the line. */
  for (guint i = 0; i < 2; i++)
    {
      const char *colon = ember_str_find_last (name, ':');

      if (colon == nullptr || !ember_str_to_number (ember_str_slice_from (name, colon + 1), &number))
        break;
      name = ember_str_slice_before (name, colon);
    }

  const bool is_url = ember_str_find (name, " file:///") != nullptr;
  const char *start = is_url ? ember_str_slice_after (name, " file://").data : ember_str_find (name, " /");

  if (start == nullptr || number == 0)
    return EMBER_STR_NONE;
  if (line != nullptr)
    *line = (guint) MIN (number, G_MAXINT);
  return ember_str_trim (ember_str_slice_from (name, start));
}

EmberStr
ember_function_get_declared_name (const EmberFunction *function)
{
  EmberStr name = ember_str (function->name + strlen (function->class_name));

  if (ember_str_is (name, ".<init>") || ember_str_has_prefix (name, ".lambda$new$"))
    return ember_get_last_identifier (ember_str (function->class_name));
  if (ember_str_strip_prefix (&name, ".lambda$") || ember_str_strip_prefix (&name, ".$anonfun$"))
    return ember_str_take_until (&name, '$');
  if (function->language == EMBER_LANGUAGE_NATIVE)
    name = ember_str_take_until (&name, '.');
  return ember_get_last_identifier (name);
}

/* Distinguishes `long hot(int n) {` from `return hot(n);` and `x = y.hot(n)`. */
static bool
declares_method (EmberStr line, EmberStr name)
{
  static const char *const statement_keywords[] = {
    "return", "new", "else", "throw", "case", "yield", "assert", nullptr
  };
  const char *parenthesis = ember_str_find_first (line, '(');
  EmberStr prefix =
      ember_str_trim_end (ember_str_slice_before (line, parenthesis != nullptr ? parenthesis : line.data));
  const bool is_indented = line.length > 0 && ember_is_blank (line.data[0]);

  if (!ember_str_equal (ember_get_last_identifier (prefix), name) || ember_str_find_first (prefix, '=') != nullptr)
    return false;
  prefix.length -= name.length;
  prefix = ember_str_trim (prefix);
  if (ember_str_has_prefix (prefix, "*") || ember_str_has_prefix (prefix, "/") || ember_str_has_suffix (prefix, ".") ||
      ember_str_has_suffix (prefix, "->") ||
      ember_str_is_any (ember_get_last_identifier (prefix), statement_keywords) ||
      (ember_str_has_suffix (line, ";") && !ember_contains_identifier (prefix, ember_str ("native"))))
    return false;
  return prefix.length > 0 || !is_indented || ember_str_has_suffix (line, "{");
}

/* Advances `line` past the next keyword that declares a type. */
static bool
skip_to_type_name (EmberStr *line)
{
  static const char *const keywords[] = { "class",  "interface", "@interface", "enum",
                                          "record", "object",    "trait",      nullptr };

  *line = ember_str_trim_start (*line);
  while (line->length > 0 && line->data[0] != '*' && line->data[0] != '/')
    if (ember_str_is_any (ember_str_take_word (line), keywords))
      return true;
  return false;
}

static bool
declares_type (EmberStr line, EmberStr name)
{
  while (skip_to_type_name (&line))
    if (ember_str_equal (ember_get_first_identifier (ember_str_trim_start (line)), name))
      return true;
  return false;
}

/* Returns the length of the parameter list at the first parenthesis of `text`. */
static guint
count_parameters (const char *text)
{
  guint count = 0;
  const char *start = strchr (text, '(');
  int depth = 0;

  for (text = start; text != nullptr && *text != '\0' && text - start < MAX_PARAMETER_LIST_LENGTH; text++)
    {
      depth += (*text == '(' || *text == '<') - (*text == ')' || (*text == '>' && text[-1] != '-'));
      if (depth <= 0)
        break;
      count += depth == 1 && (*text == ',' || (count == 0 && ember_is_identifier_byte (*text)));
    }
  return count;
}

/* Scores how well the parameters on `line` match `signature`: by their number, then by the names of their types. */
static guint
score_overload (EmberStr line, const char *signature)
{
  EmberStr types = { signature, strnlen (signature, MAX_PARAMETER_LIST_LENGTH) };
  guint score = 1;

  if (*signature == '\0' || count_parameters (line.data) != count_parameters (signature))
    return score;
  line.length = MIN (line.length, MAX_PARAMETER_LIST_LENGTH);
  for (score++; types.length > 0;)
    {
      EmberStr type = ember_str_take_until (&types, ',');

      while (ember_str_strip_suffix (&type, ")") || ember_str_strip_suffix (&type, "[]"))
        continue;
      score += ember_get_last_identifier (type).length > 0 &&
               ember_contains_identifier (ember_str_slice_after (line, "("), ember_get_last_identifier (type));
    }
  return score;
}

static gsize
measure_indent (EmberStr line)
{
  return line.length - ember_str_trim_start (line).length;
}

guint
ember_source_find_declaration (const EmberSource *self, const EmberFunction *function)
{
  const EmberStr name = ember_function_get_declared_name (function);
  const EmberStr type = ember_get_last_identifier (ember_str (function->class_name));
  const EmberStructure *structure = ember_source_get_structure (self);
  const GArray *uses = ember_structure_get_uses (structure, name);
  guint type_line = 0, best_line = 0, best_score = 0;
  gsize best_indent = G_MAXSIZE, member_indent = 0;

  if (ember_function_get_script (function, &best_line).length > 0)
    return best_line;
  for (guint line = 1; type_line == 0 && type.length > 0 && line <= ember_source_count_lines (self); line++)
    type_line = declares_type (ember_structure_get_code (structure, line), type) ? line : 0;
  if (type_line > 0 && function->language == EMBER_LANGUAGE_JAVA)
    member_indent = measure_indent (ember_source_get_line (self, type_line)) + 1;
  for (guint i = 0; uses != nullptr && i < uses->len; i++)
    {
      const guint line = g_array_index (uses, guint, i);
      const EmberStr text = ember_structure_get_code (structure, line);
      const guint score =
          line >= type_line && declares_method (text, name) ? score_overload (text, function->signature) : 0;
      /* The least indent wins, which excludes nested classes. A line outside the class wraps to a huge value. */
      const gsize indent = measure_indent (text) - member_indent;

      if (score == 0 || indent > best_indent || (indent == best_indent && score <= best_score))
        continue;
      best_line = line;
      best_score = score;
      best_indent = indent;
    }
  return best_line > 0 ? best_line : type_line;
}

/* Kotlin and Scala put backticks around a part that is a keyword. */
static void
append_unquoted (GString *string, EmberStr name)
{
  while (name.length > 0)
    ember_str_append (string, ember_str_take_until (&name, '`'));
}

char *
ember_source_dup_package (const EmberSource *self)
{
  GString *package = g_string_new (nullptr);
  bool in_comment = false;

  for (guint number = 1; number <= ember_source_count_lines (self); number++)
    {
      EmberStr line = ember_str_trim (ember_source_get_line (self, number));
      EmberStr word;

      in_comment |= ember_str_has_prefix (line, "/*");
      if (in_comment && ember_str_find (line, "*/") == nullptr)
        continue;
      line = in_comment ? ember_str_slice_after (line, "*/") : line;
      in_comment = false;
      word = ember_str_take_word (&line);
      if (ember_str_is (word, "import") || ember_str_is (word, "public") || ember_str_is (word, "class"))
        break;
      line = ember_str_take_until (&line, ';');
      line = ember_str_take_word (&line);
      /* Scala may split a package name over several clauses. */
      if (ember_str_is (word, "package"))
        {
          EmberStr full_line = ember_source_get_line (self, number);
          const EmberStr object =
              ember_get_first_identifier (ember_str_trim_start (ember_str_slice_after (full_line, "package object ")));

          ember_str_strip_suffix (&line, ":");
          append_unquoted (g_string_append (package, package->len > 0 ? "." : ""), object.length > 0 ? object : line);
        }
    }

  return g_string_free (package, false);
}

static void
add_name (GPtrArray *names, EmberStr text)
{
  const EmberStr name = ember_get_first_identifier (ember_str_trim_start (text));

  if (name.length > 0)
    g_ptr_array_add (names, ember_str_dup (name));
}

GPtrArray *
ember_source_list_classes (const EmberSource *self)
{
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint number = 1; number <= ember_source_count_lines (self); number++)
    {
      EmberStr line = ember_source_get_line (self, number);

      if (ember_str_has_prefix (line, "@file:JvmName"))
        add_name (names, ember_str_slice_after (line, "\""));
      else if (line.length > 0 && !ember_is_blank (line.data[0]))
        while (skip_to_type_name (&line))
          add_name (names, line);
    }
  return names;
}

bool
ember_source_declares_class (const EmberSource *self, const EmberFunction *function)
{
  g_autofree char *name = ember_str_dup (ember_function_get_outermost_class (function));
  g_autoptr (GPtrArray) names = ember_source_list_classes (self);

  return g_ptr_array_find_with_equal_func (names, name, g_str_equal, nullptr);
}

bool
ember_function_is_generated (const EmberFunction *function)
{
  static const char *const markers[] = { "$$Lambda",        "$$EnhancerBy", "$$FastClassBy", "$$SpringCGLIB$$",
                                         "$HibernateProxy", "$ByteBuddy$",  "$MockitoMock$" };
  static const char *const prefixes[] = { "java.lang.invoke.LambdaForm$MH",
                                          "java.lang.invoke.LambdaForm$DMH",
                                          "java.lang.invoke.LambdaForm$BMH",
                                          "java.lang.invoke.LambdaForm$VH",
                                          "java.lang.invoke.LambdaForm$NFI",
                                          "jdk.internal.reflect.Generated",
                                          "sun.reflect.Generated",
                                          "jdk.proxy",
                                          "com.sun.proxy.",
                                          nullptr };
  const EmberStr name = ember_str (function->class_name);

  if (function->language != EMBER_LANGUAGE_JAVA)
    return false;
  for (gsize i = 0; i < G_N_ELEMENTS (markers); i++)
    if (ember_str_find (name, markers[i]) != nullptr)
      return true;
  return ember_str_has_any_prefix (name, prefixes) ||
         ember_str_has_prefix (ember_str (function->short_name), "$Proxy") ||
         (ember_str_has_prefix (name, "java.lang.invoke.") && ember_str_has_suffix (name, "$Holder"));
}
