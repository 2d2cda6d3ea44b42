#include "model/source/fingerprint.h"

#include <glib/gi18n.h>

#include "model/source/structure.h"

/* The maximum distance in lines between a moved declaration and its recorded position. */
static constexpr guint MAX_SHIFT = 200;

/* The GNU assembler writes the bytes of a checksum in reverse order. */
static bool
has_md5 (EmberStr contents, const char *expected)
{
  g_autofree char *md5 = g_compute_checksum_for_data (G_CHECKSUM_MD5, (const guchar *) contents.data, contents.length);

  if (g_str_equal (md5, expected))
    return true;
  for (gsize i = 0, length = strlen (md5); i < length; i += 2)
    if (memcmp (md5 + i, expected + length - 2 - i, 2) != 0)
      return false;
  return true;
}

/* A checkout can convert line endings, which does not affect line numbers. */
static bool
matches_checksum (const EmberSource *source, const char *md5)
{
  if (source->contents != nullptr && has_md5 (ember_str_from_gstring (source->contents), md5))
    return true;

  g_autoptr (GString) converted = g_string_new (nullptr);
  EmberStr contents =
      source->contents != nullptr ? ember_str_from_gstring (source->contents) : ember_str (source->text);
  const char *const endings[] = { "\n", "\r\n" };

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_string_truncate (converted, 0);
      for (EmberStr lines = contents; lines.length > 0;)
        {
          EmberStr line = ember_str_take_until (&lines, '\n');
          const bool is_terminated = ember_str_get_end (line) < ember_str_get_end (contents);

          ember_str_strip_suffix (&line, "\r");
          ember_str_append (converted, line);
          if (is_terminated)
            g_string_append (converted, endings[i]);
        }
      if (has_md5 (ember_str_from_gstring (converted), md5))
        return true;
    }
  return false;
}

/* Returns the rest of a line from `column`, if a token starts there; otherwise an empty string. */
static EmberStr
get_token_at (EmberStr line, guint column)
{
  if (column > line.length)
    return EMBER_STR_NONE;

  const char *start = line.data + column - 1;

  if (ember_is_blank (*start) ||
      (column > 1 && ember_is_identifier_byte (start[-1]) && ember_is_identifier_byte (*start)))
    return EMBER_STR_NONE;
  return ember_str_slice_from (line, start);
}

/* Invalid bytes are replaced in the text, which shifts the columns after them. */
static bool
has_exact_columns (EmberStr line, const EmberSourceAnchor *anchor)
{
  for (gsize i = 0; i < MIN (line.length, anchor->column); i++)
    if ((guchar) line.data[i] >= 0x80)
      return false;
  return anchor->column > 0 && anchor->column <= G_MAXINT16 && anchor->line > 1;
}

/* A declaration that a macro generates has the position of the macro's name, so any identifier there is consistent. */
static bool
has_declaration_moved (const EmberSource *source, const EmberSourceAnchor *anchor, EmberStr name)
{
  const EmberStr line = ember_source_get_line (source, anchor->line);

  if (name.length == 0 || ember_get_first_identifier (get_token_at (line, anchor->column)).length > 0 ||
      ember_contains_identifier (line, name))
    return false;
  for (guint other_line = anchor->line - MIN (anchor->line, MAX_SHIFT); other_line <= anchor->line + MAX_SHIFT;
       other_line++)
    if (ember_str_equal (
            ember_get_first_identifier (get_token_at (ember_source_get_line (source, other_line), anchor->column)),
            name))
      return true;
  return false;
}

char *
ember_fingerprint_find_mismatch (const EmberSourceFingerprint *self, const EmberSource *source)
{
  if (self->md5 != nullptr)
    {
      if (matches_checksum (source, self->md5))
        return nullptr;
      return g_strdup (
          _ ("This is not the file that was compiled: its MD5 checksum differs from that in the debug data."));
    }

  const EmberStructure *structure = ember_source_get_structure (source);
  const EmberSyntax syntax = ember_structure_get_syntax (structure);

  /* The #line directives of generators such as Bison are not exact. */
  if (syntax != EMBER_SYNTAX_C && syntax != EMBER_SYNTAX_GO)
    return nullptr;
  for (guint i = 0; i < self->anchors->len; i++)
    {
      const EmberSourceAnchor *anchor = &g_array_index (self->anchors, EmberSourceAnchor, i);
      const EmberStr line = ember_source_get_line (source, anchor->line);

      /* Compilers put generated code on line 1. */
      if (anchor->line > 1 && ember_structure_get_code (structure, anchor->line).length == 0)
        return g_strdup_printf (
            _ ("This is not the file that was compiled: the debug data has line %u, which holds no code."),
            anchor->line);
      if (!has_exact_columns (line, anchor))
        continue;
      if (anchor->name != nullptr &&
          has_declaration_moved (source, anchor, ember_get_first_identifier (ember_str (anchor->name))))
        return g_strdup_printf (_ ("This is not the file that was compiled: %s is no longer declared on line %u."),
                                anchor->name, anchor->line);
      /* Preprocessing in a separate step also shifts columns, so these count only in a file newer than the build. */
      if (source->modification_time > self->build_time && get_token_at (line, anchor->column).length == 0)
        return g_strdup_printf (
            _ ("This is not the file that was compiled: it is newer, and line %u has no token at column %u."),
            anchor->line, anchor->column);
    }
  return nullptr;
}
