#include "importers/io/regular-file.h"

#include <fcntl.h>
#include <sys/stat.h>

static constexpr guint MAX_SUFFIX_COMPONENTS = 32;

EmberStr
ember_path_get_suffix (EmberStr path)
{
  const char *start = ember_str_get_end (path);

  for (guint i = 0; i < MAX_SUFFIX_COMPONENTS && start != nullptr; i++)
    start = ember_str_find_last (ember_str_slice_before (path, start), '/');
  return start != nullptr ? ember_str_slice_from (path, start) : path;
}

int
ember_open_regular_file (const char *path, guint64 *size)
{
  struct stat status;

  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size <= 0)
    return -1;
  if (size != nullptr)
    *size = (guint64) status.st_size;
  return open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}
