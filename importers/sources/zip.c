#include "importers/sources/zip.h"

#include <unistd.h>

#include "importers/io/regular-file.h"

static constexpr gsize END_RECORD_SIZE = 22;
static constexpr gsize ENTRY_HEADER_SIZE = 46;
static constexpr gsize MAX_DIRECTORY_SIZE = 64 * 1024 * 1024;

static guint32
read_little_endian (const char *bytes, guint size)
{
  guint32 number = 0;

  memcpy (&number, bytes, size);
  return GUINT32_FROM_LE (number);
}

static EmberStr
read_range (int fd, guint64 offset, gsize length, GString *buffer)
{
  g_string_set_size (buffer, length);
  return (EmberStr){ buffer->str, (gsize) MAX (pread (fd, buffer->str, length, (off_t) offset), 0) };
}

static EmberStr
read_central_directory (int fd, guint64 size, GString *buffer)
{
  const gsize trailer_length = MIN (size, END_RECORD_SIZE + G_MAXUINT16);
  const EmberStr trailer = read_range (fd, size - trailer_length, trailer_length, buffer);

  for (gsize distance = END_RECORD_SIZE; distance <= trailer.length; distance++)
    {
      const char *end = ember_str_get_end (trailer) - distance;

      if (memcmp (end, "PK\5\6", 4) == 0)
        return read_range (fd, read_little_endian (end + 16, 4),
                           MIN (read_little_endian (end + 12, 4), MIN (size, MAX_DIRECTORY_SIZE)), buffer);
    }
  return EMBER_STR_NONE;
}

bool
ember_zip_list (const char *path, EmberZipFunc func, gpointer user_data)
{
  g_autoptr (GString) buffer = g_string_new (nullptr);
  guint64 size;
  const int fd = ember_open_regular_file (path, &size);
  EmberStr remaining_bytes;
  bool has_entries = false;

  if (fd < 0)
    return false;
  remaining_bytes = read_central_directory (fd, size, buffer);
  close (fd);
  while (remaining_bytes.length >= ENTRY_HEADER_SIZE && ember_str_has_prefix (remaining_bytes, "PK\1\2"))
    {
      const EmberStr name = { remaining_bytes.data + ENTRY_HEADER_SIZE,
                              read_little_endian (remaining_bytes.data + 28, 2) };
      const gsize length = ENTRY_HEADER_SIZE + name.length + read_little_endian (remaining_bytes.data + 30, 2) +
                           read_little_endian (remaining_bytes.data + 32, 2);

      if (length > remaining_bytes.length)
        break;
      func (name, read_little_endian (remaining_bytes.data + 42, 4), user_data);
      remaining_bytes = ember_str_slice_from (remaining_bytes, remaining_bytes.data + length);
      has_entries = true;
    }
  return has_entries;
}
