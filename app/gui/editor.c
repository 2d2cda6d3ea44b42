#include "app/gui/editor.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "app/common/settings.h"
#include "model/base/error.h"

static char *
copy_to_cache (const EmberSource *source, GError **error)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, source->location, -1);
  g_autofree char *directory = g_build_filename (g_get_user_cache_dir (), "emberline", digest, nullptr);
  g_autofree char *path =
      g_build_filename (directory, ember_str_get_basename (ember_str (source->location)).data, nullptr);

  g_mkdir_with_parents (directory, 0700);
  if (!g_file_set_contents_full (path, source->text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0400, error))
    return nullptr;
  return g_steal_pointer (&path);
}

/* `command` is split into arguments before `path` is substituted, so `path` is never parsed as shell syntax. It is
 * absolute, so it cannot be taken for an option. */
static bool
run_command (const char *command, const char *path, guint line, GError **error)
{
  g_autofree char *command_line = g_strconcat (command, strstr (command, "%f") == nullptr ? " %f" : "", nullptr);
  g_autofree char *line_text = g_strdup_printf ("%u", line);
  g_auto (GStrv) argv = nullptr;

  if (!g_shell_parse_argv (command_line, nullptr, &argv, error))
    return false;
  for (char **argument = argv; *argument != nullptr; argument++)
    {
      g_autofree char *pattern = *argument;
      GString *expanded = g_string_new (pattern);

      g_string_replace (expanded, "%l", line_text, 0);
      g_string_replace (expanded, "%f", path, 0);
      *argument = g_string_free (expanded, false);
    }
  return g_spawn_async (nullptr, argv, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, nullptr, error);
}

bool
ember_editor_open (const EmberSource *source, guint line, GAppLaunchContext *context, GError **error)
{
  g_autofree char *path = source->path != nullptr ? g_strdup (source->path) : copy_to_cache (source, error);
  GSettings *settings = ember_settings_get ();
  g_autofree char *command = settings != nullptr ? g_settings_get_string (settings, "editor-command") : g_strdup ("");
  g_autoptr (GAppInfo) editor = nullptr;
  g_autoptr (GFile) file = nullptr;

  if (path == nullptr)
    return false;
  if (*g_strstrip (command) != '\0')
    return run_command (command, path, MAX (line, 1), error);

  /* A capture can name any file, and the program for the file's own type might run it. */
  editor = g_app_info_get_default_for_type ("text/plain", false);
  file = g_file_new_for_path (path);
  if (editor != nullptr)
    return g_app_info_launch (editor, &(GList){ .data = file }, context, error);
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_TOOL_FAILED,
                       _ ("No text editor is installed. Name one in Preferences."));
  return false;
}
