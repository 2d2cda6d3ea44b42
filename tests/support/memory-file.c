#include "tests/support/memory-file.h"

#include <sys/mman.h>
#include <unistd.h>

MemoryFile
memory_file_new (gconstpointer data, gsize length)
{
  const int fd = memfd_create ("capture", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);

  g_assert_cmpint (write (fd, data, length), ==, (gssize) length);
  return (MemoryFile){ fd, g_file_new_for_path (path) };
}

void
memory_file_clear (MemoryFile *self)
{
  close (self->fd);
  g_object_unref (self->file);
}
