/* A regular file that exists only in memory. */

#pragma once

#include <gio/gio.h>

typedef struct
{
  int fd;
  GFile *file;
} MemoryFile;

MemoryFile memory_file_new (gconstpointer data, gsize length);
void memory_file_clear (MemoryFile *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MemoryFile, memory_file_clear)
