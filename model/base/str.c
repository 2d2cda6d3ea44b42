#include "model/base/str.h"

static bool
is_printable_ascii (EmberStr self)
{
  guint has_other_bytes = 0;

  for (gsize i = 0; i < self.length; i++)
    has_other_bytes |= (guchar) (self.data[i] - ' ') > '~' - ' ';
  return has_other_bytes == 0;
}

/* Terminals interpret control characters, XML forbids most of them, and bidirectional overrides reorder text. */
static bool
is_safe_to_display (gunichar character)
{
  return !g_unichar_iscntrl (character) && character != 0xfffe && character != 0xffff &&
         !(character >= 0x2028 && character <= 0x202e);
}

char *
ember_str_to_text (EmberStr self)
{

  if (is_printable_ascii (self))
    return ember_str_dup (self);

  g_autofree char *valid = g_utf8_make_valid (self.data, (gssize) self.length);
  GString *text = g_string_sized_new (self.length);

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      const gunichar character = *p == '\t' ? ' ' : g_utf8_get_char (p);

      g_string_append_unichar (text, is_safe_to_display (character) ? character : 0xfffd);
    }
  return g_string_free (text, false);
}
