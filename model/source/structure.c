#include "model/source/structure.h"

#include "model/base/hash.h"

static constexpr guint MAX_STATEMENT_DISTANCE = 30;

struct EmberStructure
{
  EmberSyntax syntax;
  GString *code;
  GArray *lines;      /* of EmberStr, into `code` */
  GHashTable *uses;   /* EmberStr to an array of guint */
  GHashTable *bodies; /* EmberStr to an array of EmberLineRange */
};

/* A bracket or function body that has not been closed yet. */
typedef struct
{
  EmberStr name;
  guint line;
  gsize indent;
} OpenScope;

EmberStr
ember_get_first_identifier (EmberStr text)
{
  gsize length = 0;

  while (length < text.length && ember_is_identifier_byte (text.data[length]))
    length++;
  return (EmberStr){ text.data, length };
}

EmberStr
ember_get_last_identifier (EmberStr text)
{
  const char *start = ember_str_get_end (text);

  while (start > text.data && ember_is_identifier_byte (start[-1]))
    start--;
  return ember_str_slice_from (text, start);
}

bool
ember_contains_identifier (EmberStr text, EmberStr name)
{
  for (EmberStr remaining_text = text;
       (remaining_text.data = memmem (remaining_text.data, remaining_text.length, name.data, name.length)) != nullptr;)
    {
      const EmberStr identifier = ember_get_first_identifier (ember_str_slice_from (text, remaining_text.data));

      if ((identifier.data == text.data || !ember_is_identifier_byte (identifier.data[-1])) &&
          identifier.length == name.length)
        return true;
      remaining_text = ember_str_slice_from (text, identifier.data + MAX (identifier.length, 1));
    }
  return false;
}

static EmberSyntax
detect_syntax (const char *location)
{
  static const char *const extensions[] = {
    [EMBER_SYNTAX_C] = "c h cc cpp cxx C hh hpp hxx H inl ipp tcc cu rs",
    [EMBER_SYNTAX_JAVA] = "java",
    [EMBER_SYNTAX_JVM] = "kt kts scala groovy",
    [EMBER_SYNTAX_GO] = "go",
    [EMBER_SYNTAX_PYTHON] = "py",
    [EMBER_SYNTAX_JAVASCRIPT] = "js mjs cjs",
  };
  const char *dot = strrchr (location, '.');

  for (guint syntax = 0; dot != nullptr && dot[1] != '\0' && syntax < G_N_ELEMENTS (extensions); syntax++)
    if (ember_contains_identifier (ember_str (extensions[syntax]), ember_str (dot + 1)))
      return (EmberSyntax) syntax;
  return EMBER_SYNTAX_OTHER;
}

/* Appends the text from `start` to `end` with every byte but line feeds replaced by `filler`. Returns `end`. */
static const char *
append_filled (GString *code, const char *start, const char *end, char filler)
{
  for (; start < end; start++)
    g_string_append_c (code, *start == '\n' ? '\n' : filler);
  return end;
}

/* Returns the end of the literal that opens at `start`. Only triple quotes and Go's backticks span lines. */
static const char *
find_literal_end (const char *start, EmberSyntax syntax)
{
  const bool is_triple = (syntax == EMBER_SYNTAX_JAVA || syntax == EMBER_SYNTAX_JVM || syntax == EMBER_SYNTAX_PYTHON) &&
                         start[1] == *start && start[2] == *start;
  const gsize length = is_triple ? 3 : 1;
  const char *cursor = start + length;

  for (; *cursor != '\0' && (*cursor != '\n' || is_triple || *start == '`'); cursor++)
    if (*cursor == '\\' && *start != '`' && cursor[1] != '\0')
      cursor++;
    else if (*cursor == *start && strncmp (cursor, start, length) == 0)
      return cursor + length;
  return cursor;
}

/* Returns the end of the comment that opens at `start`, or nullptr if none does. Where literals are not lexed exactly,
 * as with raw strings and regular expressions, a comment spans lines only if it begins its line. */
static const char *
find_comment_end (const char *start, EmberSyntax syntax, bool begins_line)
{
  const bool spans_lines = begins_line || syntax == EMBER_SYNTAX_JAVA || syntax == EMBER_SYNTAX_GO;

  if (syntax == EMBER_SYNTAX_PYTHON)
    return *start == '#' ? strchrnul (start, '\n') : nullptr;
  if (*start != '/' || (start[1] != '/' && start[1] != '*'))
    return nullptr;
  if (start[1] == '/' || syntax == EMBER_SYNTAX_OTHER)
    return strchrnul (start, '\n');
  for (start += 2; *start != '\0' && (spans_lines || *start != '\n'); start++)
    if (start[0] == '*' && start[1] == '/')
      return start + 2;
  return start;
}

/* Parses a \uXXXX escape and advances `*cursor` past it. Returns 0 if there is none. */
static gunichar
take_code_unit (const char **cursor)
{
  guint64 unit;

  if (strncmp (*cursor, "\\u", 2) != 0)
    return 0;

  const char *digits = *cursor + 1 + strspn (*cursor + 1, "u");

  if (strnlen (digits, 4) < 4 || !ember_str_to_hex ((EmberStr){ digits, 4 }, &unit) || unit < ' ')
    return 0;
  *cursor = digits + 4;
  return (gunichar) unit;
}

static bool
decode_escape (GString *code, const char **cursor)
{
  gunichar character = take_code_unit (cursor);

  if (character >= 0xd800 && character < 0xdc00)
    character = 0x10000 + ((character & 0x3ff) << 10 | (take_code_unit (cursor) & 0x3ff));
  if (character != 0)
    g_string_append_unichar (code, character);
  return character != 0;
}

static void
extract_code (EmberStructure *self, const char *cursor)
{
  for (bool begins_line = true; *cursor != '\0';)
    {
      const char byte = *cursor;
      const char *comment_end = find_comment_end (cursor, self->syntax, begins_line);

      if (comment_end != nullptr)
        cursor = append_filled (self->code, cursor, comment_end, ' ');
      else if (byte == '"' || byte == '\'' || (byte == '`' && self->syntax == EMBER_SYNTAX_GO))
        cursor = append_filled (self->code, cursor, find_literal_end (cursor, self->syntax), '"');
      else if (byte != '\\' || self->syntax != EMBER_SYNTAX_JAVA || !decode_escape (self->code, &cursor))
        g_string_append_c (self->code, *cursor++);
      begins_line = byte == '\n' || (begins_line && ember_is_blank (byte));
    }
  for (EmberStr remaining_text = ember_str_from_gstring (self->code); remaining_text.length > 0;)
    {
      const EmberStr line = ember_str_trim_end (ember_str_take_until (&remaining_text, '\n'));

      g_array_append_val (self->lines, line);
    }
}

static guint
hash_name (gconstpointer name)
{
  return (guint) ember_hash (*(const EmberStr *) name);
}

static gboolean
are_names_equal (gconstpointer a, gconstpointer b)
{
  return ember_str_equal (*(const EmberStr *) a, *(const EmberStr *) b);
}

static GArray *
ensure_array (GHashTable *table, EmberStr name, guint element_size)
{
  GArray *array = g_hash_table_lookup (table, &name);

  if (array == nullptr)
    g_hash_table_insert (table, g_memdup2 (&name, sizeof name), array = g_array_new (false, false, element_size));
  return array;
}

static void
index_uses (EmberStructure *self)
{
  for (guint line = 1; line <= self->lines->len; line++)
    for (EmberStr remaining_text = ember_structure_get_code (self, line);
         ember_str_find_first (remaining_text, '(') != nullptr;)
      {
        const EmberStr name =
            ember_get_last_identifier (ember_str_trim_end (ember_str_take_until (&remaining_text, '(')));

        if (name.length == 0)
          continue;

        GArray *lines = ensure_array (self->uses, name, sizeof (guint));

        if (lines->len == 0 || g_array_index (lines, guint, lines->len - 1) != line)
          g_array_append_val (lines, line);
      }
}

static OpenScope
pop_scope (GArray *scopes)
{
  OpenScope scope = { .name = EMBER_STR_NONE };

  if (scopes->len > 0)
    {
      scope = g_array_index (scopes, OpenScope, scopes->len - 1);
      g_array_set_size (scopes, scopes->len - 1);
    }
  return scope;
}

static void
add_body (EmberStructure *self, OpenScope scope, guint last_line)
{
  if (scope.name.length > 0)
    g_array_append_vals (ensure_array (self->bodies, scope.name, sizeof (EmberLineRange)),
                         &(EmberLineRange){ scope.line, last_line }, 1);
}

/* A body is a block after `name (…)`. This also indexes keywords such as `if`, which match no method name. */
static void
index_java_bodies (EmberStructure *self)
{
  g_autoptr (GArray) scopes = g_array_new (false, false, sizeof (OpenScope));
  const EmberStr text = ember_str_from_gstring (self->code);
  EmberStr name = EMBER_STR_NONE;

  for (guint line = 1; line <= self->lines->len; line++)
    {
      const EmberStr code = ember_structure_get_code (self, line);

      for (const char *cursor = code.data; cursor < ember_str_get_end (code); cursor++)
        {
          const char *name_end = cursor;

          switch (*cursor)
            {
            case '(':
              while (name_end > text.data && g_ascii_isspace (name_end[-1]))
                name_end--;
              name = ember_get_last_identifier (ember_str_slice_before (text, name_end));
              g_array_append_vals (scopes, &(OpenScope){ .name = name }, 1);
              name = EMBER_STR_NONE;
              break;
            case ')':
              name = pop_scope (scopes).name;
              break;
            case '{':
              g_array_append_vals (scopes, &(OpenScope){ .name = name, .line = line }, 1);
              name = EMBER_STR_NONE;
              break;
            case '}':
              add_body (self, pop_scope (scopes), line);
              [[fallthrough]];
            case ';':
              name = EMBER_STR_NONE;
              break;
            default:
              break;
            }
        }
    }
}

/* Returns the name that a line of Python or Go defines as a function, or an empty string. The body of a Python class
 * runs as a function with its name. */
static EmberStr
parse_definition (EmberStr code)
{
  ember_str_strip_prefix (&code, "async ");
  if (ember_str_strip_prefix (&code, "func ("))
    ember_str_take_until (&code, ')');
  else if (!ember_str_strip_prefix (&code, "def ") && !ember_str_strip_prefix (&code, "class ") &&
           !ember_str_strip_prefix (&code, "func "))
    return EMBER_STR_NONE;
  return ember_get_first_identifier (ember_str_trim_start (code));
}

/* In Python and Go, a body ends before the next line outside brackets that is not indented further. */
static void
index_indented_bodies (EmberStructure *self)
{
  g_autoptr (GArray) scopes = g_array_new (false, false, sizeof (OpenScope));
  guint last_code_line = 0;
  int depth = 0;

  for (guint line = 1; line <= self->lines->len; line++)
    {
      const EmberStr code = ember_str_trim_start (ember_structure_get_code (self, line));
      const gsize indent = ember_structure_get_code (self, line).length - code.length;

      if (code.length == 0)
        continue;
      if (depth <= 0 && code.data[0] != '"' && !ember_str_has_suffix (ember_structure_get_code (self, line - 1), "\\"))
        {
          const OpenScope scope = { parse_definition (code), line, indent };

          while (scopes->len > 0 && g_array_index (scopes, OpenScope, scopes->len - 1).indent >= indent)
            add_body (self, pop_scope (scopes), last_code_line);
          if (scope.name.length > 0)
            g_array_append_val (scopes, scope);
        }
      for (gsize i = 0; i < code.length; i++)
        depth += (strchr ("([{", code.data[i]) != nullptr) - (strchr (")]}", code.data[i]) != nullptr);
      last_code_line = line;
    }
  while (scopes->len > 0)
    add_body (self, pop_scope (scopes), last_code_line);
  /* Unbalanced brackets mean that a literal was lexed wrongly, as a nested f-string can be. */
  if (depth != 0)
    g_hash_table_remove_all (self->bodies);
}

static EmberStructure *
structure_new (const EmberSource *source)
{
  EmberStructure *self = g_new (EmberStructure, 1);

  self->syntax = detect_syntax (source->location);
  self->code = g_string_sized_new (strlen (source->text));
  self->lines = g_array_new (false, false, sizeof (EmberStr));
  self->uses = g_hash_table_new_full (hash_name, are_names_equal, g_free, (GDestroyNotify) g_array_unref);
  self->bodies = g_hash_table_new_full (hash_name, are_names_equal, g_free, (GDestroyNotify) g_array_unref);
  extract_code (self, source->text);
  index_uses (self);
  if (self->syntax == EMBER_SYNTAX_JAVA)
    index_java_bodies (self);
  else if (self->syntax == EMBER_SYNTAX_GO || self->syntax == EMBER_SYNTAX_PYTHON)
    index_indented_bodies (self);
  return self;
}

const EmberStructure *
ember_source_get_structure (const EmberSource *self)
{
  EmberStructure **structure = (EmberStructure **) &self->structure;

  if (g_once_init_enter (structure))
    g_once_init_leave (structure, structure_new (self));
  return *structure;
}

void
ember_structure_free (EmberStructure *self)
{
  g_hash_table_unref (self->bodies);
  g_hash_table_unref (self->uses);
  g_array_unref (self->lines);
  g_string_free (self->code, true);
  g_free (self);
}

EmberSyntax
ember_structure_get_syntax (const EmberStructure *self)
{
  return self->syntax;
}

EmberStr
ember_structure_get_code (const EmberStructure *self, guint line)
{
  return line > 0 && line <= self->lines->len ? g_array_index (self->lines, EmberStr, line - 1) : EMBER_STR_NONE;
}

const GArray *
ember_structure_get_uses (const EmberStructure *self, EmberStr name)
{
  return g_hash_table_lookup (self->uses, &name);
}

const GArray *
ember_structure_get_bodies (const EmberStructure *self, EmberStr name)
{
  return g_hash_table_lookup (self->bodies, &name);
}

static bool
is_continued (const EmberStructure *self, guint line)
{
  const EmberStr code = ember_structure_get_code (self, line);

  if (code.length == 0)
    return true;
  if (self->syntax == EMBER_SYNTAX_JAVA)
    return strchr (";{}", ember_str_get_end (code)[-1]) == nullptr;

  const EmberStr next = ember_str_trim_start (ember_structure_get_code (self, line + 1));

  return strchr ("([,.\\+&|", ember_str_get_end (code)[-1]) != nullptr ||
         (next.length > 0 && strchr (")].+", next.data[0]) != nullptr);
}

EmberLineRange
ember_structure_get_statement (const EmberStructure *self, guint line)
{
  EmberLineRange range = { line, line };

  while (range.first > 1 && line - range.first < MAX_STATEMENT_DISTANCE && is_continued (self, range.first - 1))
    range.first--;
  while (range.last < self->lines->len && range.last - line < MAX_STATEMENT_DISTANCE && is_continued (self, range.last))
    range.last++;
  return range;
}
