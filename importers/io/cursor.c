#include "importers/io/cursor.h"

gsize
ember_cursor_read (EmberCursor *self, char *buffer, gsize length)
{
  EmberInput *input = self->import->input;
  gsize bytes_read;

  if (!ember_memory_poll (length, self->import->cancellable))
    return 0;

  if (ember_input_is_stream (input))
    bytes_read = ember_input_read (input, buffer, length, self->import->cancellable);
  else
    bytes_read = ember_input_read_at (input, self->offset, buffer,
                                      ember_input_extend (input, self->offset + length, nullptr) - self->offset);
  self->offset += bytes_read;
  ember_import_set_progress (self->import, ember_input_get_progress (input, self->offset));
  return bytes_read;
}

bool
ember_cursor_append (EmberCursor *self, GString *buffer, gsize length)
{
  const gsize old_length = buffer->len;

  g_string_set_size (buffer, old_length + length);
  g_string_truncate (buffer, old_length + ember_cursor_read (self, buffer->str + old_length, length));
  return buffer->len == old_length + length;
}
