#include "app/cli/runs.h"

#include "app/common/capture-set.h"

GPtrArray *
ember_repeat_side_options (int argc, char **argv)
{
  GPtrArray *arguments = g_ptr_array_new_null_terminated ((guint) argc, nullptr, true);
  char *side_option = nullptr;

  for (int i = 0; i < argc; i++)
    {
      if (*argv[i] == '-')
        side_option = g_str_equal (argv[i], "--before") || g_str_equal (argv[i], "--after") ? argv[i] : nullptr;
      else if (side_option != nullptr && argv[i - 1] != side_option)
        g_ptr_array_add (arguments, side_option);
      g_ptr_array_add (arguments, argv[i]);
    }
  return arguments;
}

GPtrArray *
ember_list_run_files (const char *const *names, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);

  for (; *names != nullptr; names++)
    if (!g_file_test (*names, G_FILE_TEST_IS_DIR))
      g_ptr_array_add (files, g_file_new_for_path (*names));
    else if (!ember_append_directory_files (files, *names, error))
      return nullptr;
  return g_steal_pointer (&files);
}

/* A program is often named like one of its functions, so an executable file does not count. */
static bool
is_capture_path (const char *argument)
{
  return g_file_test (argument, G_FILE_TEST_IS_REGULAR) && !g_file_test (argument, G_FILE_TEST_IS_EXECUTABLE);
}

bool
ember_request_assign_arguments (EmberRequest *self, char **arguments, guint n_arguments)
{
  const bool has_sides =
      self->run_names[EMBER_SIDE_BASELINE] != nullptr || self->run_names[EMBER_SIDE_CANDIDATE] != nullptr;
  const guint min_file_count = has_sides ? 0 : 1;

  if (n_arguments > min_file_count &&
      (self->flags & EMBER_NEEDS_METHOD ||
       (self->flags & EMBER_TAKES_METHOD && !is_capture_path (arguments[n_arguments - 1]))))
    self->method = arguments[--n_arguments];
  if (self->flags & EMBER_NEEDS_METHOD && self->method == nullptr)
    return false;
  if (has_sides || n_arguments == 0)
    return has_sides && n_arguments == 0 && self->baseline_name == nullptr;
  if (self->flags & EMBER_TAKES_TWO_FILES && n_arguments > 1)
    {
      self->baseline_name = g_strdup (arguments[0]);
      self->file_name = arguments[1];
      return n_arguments == 2;
    }
  self->file_name = arguments[0];
  if (n_arguments > 1)
    self->more_runs[EMBER_SIDE_CANDIDATE] = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 1; i < n_arguments; i++)
    g_ptr_array_add (self->more_runs[EMBER_SIDE_CANDIDATE],
                     g_file_new_for_path (g_str_equal (arguments[i], "-") ? "/dev/stdin" : arguments[i]));
  return true;
}
