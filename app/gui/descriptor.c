#include "app/gui/descriptor.h"

#include <stdlib.h>

bool
ember_file_is_descriptor (GFile *file)
{
  const char *path = g_file_peek_path (file);

  return path != nullptr && (g_str_equal (path, EMBER_STDIN_PATH) || g_str_has_prefix (path, "/dev/fd/") ||
                             g_str_has_prefix (path, "/proc/self/fd/"));
}

GFile *
ember_file_new_for_argument (const char *argument)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (g_str_equal (argument, "-") ? EMBER_STDIN_PATH : argument);
  g_autofree char *real_path = ember_file_is_descriptor (file) ? realpath (g_file_peek_path (file), nullptr) : nullptr;

  if (real_path != nullptr && g_file_test (real_path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
    return g_file_new_for_path (real_path);
  return g_steal_pointer (&file);
}
