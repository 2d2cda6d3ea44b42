#include "model/store/short-names.h"

#include "model/store/names.h"

#define IMPORT_PATH_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._~%-/"

/* A thread label keeps at most this many characters of the prefix that it shares with other threads. */
static constexpr glong MAX_SHARED_PREFIX_LENGTH = 24;

static bool
is_identifier_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

/* Returns the position after the bracket that closes the one at `start`, or nullptr. */
static const char *
find_group_end (const char *start)
{
  int bracket_depth = 0, angle_depth = 0;

  for (const char *p = start; *p != '\0'; p++)
    {
      bracket_depth += (*p == '(' || *p == '[' || *p == '{') - (*p == ')' || *p == ']' || *p == '}');
      /* Inside other brackets, an angle bracket may be a comparison. */
      if (bracket_depth == 0)
        angle_depth += (*p == '<') - (*p == '>' && p[-1] != '-');
      if (bracket_depth == 0 && angle_depth == 0)
        return p + 1;
    }
  return nullptr;
}

/* Returns the length of the C++ operator at `text` if its symbol has a bracket, or else 0. */
static gsize
measure_operator (const char *text)
{
  static const char *const symbols[] = { "()", "[]", " new[]", " delete[]", "<=>", "<<=", ">>=",
                                         "<<", ">>", "<=",     ">=",        "->",  "<",   ">" };
  EmberStr remaining_text = { text, strnlen (text, sizeof "operator delete[]") };

  if (!ember_str_strip_prefix (&remaining_text, "operator"))
    return 0;
  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (ember_str_has_prefix (remaining_text, symbols[i]))
      return strlen ("operator") + strlen (symbols[i]);
  return 0;
}

static void
append_without_arguments (GString *output, const char *name)
{
  bool follows_name = false;

  for (const char *p = name; *p != '\0';)
    {
      const gsize operator_length = *p == 'o' && !follows_name ? measure_operator (p) : 0;
      const bool is_turbofish = strncmp (p, "::<", strlen ("::<")) == 0;

      if (operator_length > 0)
        {
          g_string_append_len (output, p, (gssize) operator_length);
          p += operator_length;
          p += p[0] == ' ' && p[1] == '<';
          follows_name = true;
        }
      else if (strncmp (p, "(anonymous namespace)::", strlen ("(anonymous namespace)::")) == 0)
        p += strlen ("(anonymous namespace)::");
      else if (is_turbofish || (follows_name && (*p == '<' || *p == '(' || *p == '[')))
        {
          const char *end = find_group_end (is_turbofish ? p + strlen ("::") : p);

          if (end == nullptr)
            {
              g_string_append (output, p);
              return;
            }
          if (strncmp (end, " const::", strlen (" const::")) == 0)
            end += strlen (" const");
          /* Only an enclosing function or a lambda has parameters here. In .NET's `Program::<Main>b__0`, the group is a
           * name. */
          follows_name = !is_identifier_byte (*end) && (*p != '(' || *end == ':' || *end == '#');
          if (!follows_name)
            g_string_append_len (output, p, end - p);
          p = end;
        }
      else
        {
          follows_name = is_identifier_byte (*p);
          g_string_append_c (output, *p++);
        }
    }
}

/* Takes Rust's `<Type as Trait>::method`. Appends the type, or the trait if the type is generic or primitive, and
 * returns the position of `::method`. Returns `name` if it has another form. */
static const char *
append_qualified_type (GString *output, const char *name)
{
  const char *end = *name == '<' ? find_group_end (name) : nullptr;

  if (end == nullptr || !g_str_has_prefix (end, "::"))
    return name;

  g_autofree char *qualified_type = g_strndup (name + 1, (gsize) (end - name - 2));
  g_autoptr (GString) simplified = g_string_new (nullptr);

  append_without_arguments (simplified, qualified_type);

  const char *as = g_strrstr (simplified->str, " as ");
  EmberStr type = ember_str_from_range (simplified->str, as != nullptr ? as : simplified->str + simplified->len);

  if (as != nullptr && (ember_str_find (type, "::") == nullptr || strchr ("<([", *type.data) != nullptr))
    type = ember_str (as + strlen (" as "));
  ember_str_strip_prefix (&type, "&");
  ember_str_strip_prefix (&type, "mut ");
  ember_str_append (output, type);
  return end;
}

/* Returns the position of `http.(*conn).serve` in `net/http.(*conn).serve`, or `name` if it is not a Go name. */
static const char *
skip_import_path (const char *name)
{
  const char *slash = ember_str_find_last ((EmberStr){ name, strspn (name, IMPORT_PATH_CHARACTERS) }, '/');

  if (slash == nullptr || !g_ascii_isalnum (*name) || strpbrk (slash, ":; ") != nullptr ||
      strchr (slash, '.') == nullptr)
    return name;
  return slash + 1;
}

char *
ember_name_simplify (const char *name)
{
  g_autoptr (GString) output = g_string_new (nullptr);

  append_without_arguments (output, append_qualified_type (output, name));
  return g_strdup (output->len > 0 ? skip_import_path (output->str) : name);
}

/* Whether the component at `text` has no meaning without the one before it, as for a closure or a constructor. */
static bool
is_dependent_component (const char *text)
{
  static const char *const prefixes[] = { "{",     "<",     "operator",   ".",    "ctor", "isra.",
                                          "part.", "llvm.", "constprop.", "lto_", nullptr };
  static const char *const numbered_prefixes[] = { "", "func", "gowrap", "deferwrap", "$_" };

  for (gsize i = 0; i < G_N_ELEMENTS (numbered_prefixes); i++)
    if (g_str_has_prefix (text, numbered_prefixes[i]) && ember_is_digit (text[strlen (numbered_prefixes[i])]))
      return true;
  return *text == '\0' || g_str_equal (text, "cold") || ember_str_has_any_prefix (ember_str (text), prefixes);
}

static void
add_label (GStrvBuilder *labels, const char *name, EmberStr label)
{
  g_autofree char *text = ember_str_dup (label);

  if (!g_str_equal (text, name) && g_utf8_strlen (text, -1) >= EMBER_MIN_LABEL_LENGTH)
    g_strv_builder_add (labels, text);
}

/* Takes a name that is followed by a script's position or a module, such as `JS:main /app/index.js:1:13`. */
static void
add_labels_without_location (GStrvBuilder *labels, const char *name, const char *space)
{
  EmberStr function = ember_str_from_range (name, space);
  const char *basename = ember_str_get_basename (ember_str (space + 1)).data;

  ember_str_strip_prefix (&function, "JS:");
  if (function.length == 0 || *name == '[')
    {
      add_label (labels, name, ember_str (basename));
      return;
    }

  g_autofree char *with_basename = g_strdup_printf ("%.*s %s", (int) function.length, function.data, basename);

  add_label (labels, name, ember_str (with_basename));
  add_label (labels, name, function);
}

static void
add_labels_without_scopes (GStrvBuilder *labels, const char *name)
{
  const char *separator = strstr (name, "::") != nullptr ? "::" : ".";
  const char *class_name = name, *method = name;

  for (const char *p = name; (p = strstr (p, separator)) != nullptr;)
    {
      p += strlen (separator);
      if (is_dependent_component (p))
        continue;
      class_name = method;
      method = p;
    }
  add_label (labels, name, ember_str (class_name));
  add_label (labels, name, ember_str (method));
}

GStrv
ember_name_list_labels (const char *name)
{
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();
  const char *space = strrchr (name, ' ');

  g_strv_builder_add (labels, name);
  if (space != nullptr && strstr (name, "::") == nullptr && strpbrk (space, "/:.") != nullptr)
    add_labels_without_location (labels, name, space);
  else
    add_labels_without_scopes (labels, name);
  return g_strv_builder_end (labels);
}

static bool
differ_only_in_numbers (const char *a, const char *b)
{
  for (;; a++, b++)
    {
      a += strspn (a, G_CSET_DIGITS);
      b += strspn (b, G_CSET_DIGITS);
      if (*a != *b || *a == '\0')
        return *a == *b;
    }
}

/* Returns the offset of the first word of `name` that distinguishes it: from all threads whose names differ only in
 * their numbers if there are any, or else from the thread with the most similar name. */
static gsize
find_distinct_word (const EmberSymbols *symbols, const EmberThread *thread, bool *is_unique)
{
  const char *name = ember_thread_get_name (thread);
  gsize pool_offset = G_MAXSIZE, max_offset = 0;

  *is_unique = true;
  for (EmberThreadId id = 0; id < ember_symbols_count_threads (symbols); id++)
    {
      const EmberThread *other = ember_symbols_get_thread (symbols, id);
      const char *other_name = ember_thread_get_name (other);
      gsize offset = 0;

      while (name[offset] != '\0' && name[offset] == other_name[offset])
        offset++;
      if (name[offset] == other_name[offset])
        *is_unique &= other->key == thread->key;
      else if (differ_only_in_numbers (name, other_name))
        pool_offset = MIN (pool_offset, offset);
      else
        max_offset = MAX (max_offset, offset);
    }

  gsize offset = pool_offset != G_MAXSIZE ? pool_offset : max_offset;
  const bool is_number = pool_offset != G_MAXSIZE;

  while (offset > 0 && (is_number ? ember_is_digit (name[offset - 1]) : is_identifier_byte (name[offset - 1])))
    offset--;
  return offset;
}

GStrv
ember_thread_list_labels (const EmberSymbols *symbols, const EmberThread *thread)
{
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();
  g_autofree char *title = ember_thread_dup_title (thread);
  const char *name = ember_thread_get_name (thread);
  bool is_unique;
  const gsize offset = find_distinct_word (symbols, thread, &is_unique);
  const char *suffix = is_unique ? name + offset : title + strlen (name);
  const glong prefix_length = g_utf8_strlen (name, is_unique ? (gssize) offset : -1);
  const glong min_prefix_length = MAX (EMBER_MIN_LABEL_LENGTH - g_utf8_strlen (suffix, -1), 0);

  g_strv_builder_add (labels, title);
  if (is_unique && !g_str_equal (name, title))
    g_strv_builder_add (labels, name);
  for (glong length = MIN (prefix_length - 2, MAX_SHARED_PREFIX_LENGTH); *suffix != '\0' && length >= min_prefix_length;
       length--)
    {
      g_autofree char *prefix = g_utf8_substring (name, 0, length);
      g_autofree char *label = g_strconcat (prefix, "…", suffix, nullptr);

      g_strv_builder_add (labels, label);
    }
  return g_strv_builder_end (labels);
}

char *
ember_labels_fit (const char *const *labels, glong max_length)
{
  g_return_val_if_fail (labels[0] != nullptr, nullptr);

  while (labels[1] != nullptr && g_utf8_strlen (*labels, -1) > max_length)
    labels++;
  if (g_utf8_strlen (*labels, -1) <= max_length)
    return g_strdup (*labels);
  if (max_length <= EMBER_MIN_LABEL_LENGTH)
    return nullptr;

  g_autofree char *prefix = g_utf8_substring (*labels, 0, max_length - 1);

  return g_strconcat (prefix, "…", nullptr);
}
