#include "model/source/source.h"

#include "model/source/structure.h"

EmberSource *
ember_source_new (const char *location, EmberStr contents)
{
  EmberSource *self = g_atomic_rc_box_new0 (EmberSource);
  const EmberStr bytes = contents;
  GString *text = g_string_sized_new (contents.length + 1);

  self->location = g_filename_display_name (location);
  self->line_offsets = g_array_new (false, false, sizeof (gsize));
  ember_str_strip_prefix (&contents, "\xef\xbb\xbf");
  while (contents.length > 0)
    {
      EmberStr line = ember_str_trim_end (ember_str_take_until (&contents, '\n'));

      g_array_append_val (self->line_offsets, text->len);
      while (line.length > 0)
        {
          g_autofree char *part = ember_str_to_text (ember_str_take_until (&line, '\t'));

          g_string_append (text, part);
          if (line.length > 0)
            g_string_append_c (text, '\t');
        }
      g_string_append_c (text, '\n');
    }
  g_array_append_val (self->line_offsets, text->len);
  if (!ember_str_equal (bytes, ember_str_from_gstring (text)))
    self->contents = g_string_new_len (bytes.data, (gssize) bytes.length);
  self->text = g_string_free (text, false);
  return self;
}

static void
source_finalize (gpointer data)
{
  EmberSource *self = data;

  g_free (self->location);
  g_free (self->path);
  g_free (self->version_warning);
  g_free (self->text);
  g_array_unref (self->line_offsets);
  if (self->contents != nullptr)
    g_string_free (self->contents, true);
  g_clear_pointer (&self->structure, ember_structure_free);
}

EmberSource *
ember_source_ref (EmberSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_source_unref (EmberSource *self)
{
  g_atomic_rc_box_release_full (self, source_finalize);
}

EmberStr
ember_source_get_line (const EmberSource *self, guint line)
{
  if (line == 0 || line > ember_source_count_lines (self))
    return EMBER_STR_NONE;
  return ember_str_from_range (self->text + g_array_index (self->line_offsets, gsize, line - 1),
                               self->text + g_array_index (self->line_offsets, gsize, line) - 1);
}
