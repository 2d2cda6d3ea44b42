#include "importers/formats/perf/data/side-files.h"

#include <unistd.h>

#include "importers/io/regular-file.h"
#include "model/base/memory-limit.h"
#include "model/base/numbers.h"

/* The memory for the contents of a file and for their index, as a multiple of its size. */
static constexpr guint64 MEMORY_FACTOR = 3;

GStrv
ember_perf_list_side_directories (GFile *capture, bool is_directory_format)
{
  g_autoptr (GStrvBuilder) directories = g_strv_builder_new ();
  const char *path = capture != nullptr ? g_file_peek_path (capture) : "./-";

  if (path != nullptr)
    {
      g_autofree char *directory = g_file_test (path, G_FILE_TEST_IS_DIR) ? g_strdup (path) : g_path_get_dirname (path);
      g_autofree char *parent = g_path_get_dirname (directory);

      g_strv_builder_add (directories, directory);
      if (is_directory_format)
        g_strv_builder_add (directories, parent);
    }
  return g_strv_builder_end (directories);
}

static bool
get_regular_size (const char *path, guint64 *size)
{
  const int fd = ember_open_regular_file (path, size);

  return fd >= 0 && close (fd) == 0;
}

char *
ember_perf_find_side_file (const char *const *directories, const char *name)
{
  for (; *directories != nullptr; directories++)
    {
      g_autofree char *path = g_build_filename (*directories, name, nullptr);

      if (get_regular_size (path, nullptr))
        return g_steal_pointer (&path);
    }
  return nullptr;
}

char *
ember_perf_read_side_file (const char *path, gsize *length)
{
  char *contents = nullptr;
  guint64 size;

  if (path != nullptr && get_regular_size (path, &size) &&
      ember_memory_check (ember_multiply_saturating (size, MEMORY_FACTOR), nullptr))
    g_file_get_contents (path, &contents, length, nullptr);
  return contents;
}
