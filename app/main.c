#include <glib/gi18n.h>
#include <locale.h>

#include "app/cli/cli.h"
#include "app/gui/application.h"
#include "model/base/parallel.h"

static int
open_files (GPtrArray *arguments)
{
#if EMBER_GUI
  if (g_getenv ("DISPLAY") != nullptr || g_getenv ("WAYLAND_DISPLAY") != nullptr || g_getenv ("GDK_BACKEND") != nullptr)
    return ember_application_run ((int) arguments->len, (char **) arguments->pdata);
#endif
  return ember_cli_print_overviews ((const char *const *) arguments->pdata + 1, arguments->len - 1);
}

static int
run_without_command (int argc, char **argv)
{
  g_autofree char *commands = ember_cli_describe ();
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[COMMAND] [FILE…]"));
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();
  g_autoptr (GError) error = nullptr;
  gboolean opens_sample = false, prints_version = false;
  const GOptionEntry options[] = {
    { "sample", 0, 0, G_OPTION_ARG_NONE, &opens_sample, N_ ("Open the sample recording"), nullptr },
    { "version", 0, 0, G_OPTION_ARG_NONE, &prints_version, N_ ("Print the version"), nullptr },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_set_summary (context, commands);
  g_option_context_set_description (
      context,
      _ ("Examples:\n  emberline app.jfr\n  emberline top perf.data\n  emberline diff before.jfr after.jfr\n"));
  g_option_context_add_main_entries (context, options, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    {
      g_printerr ("emberline: %s\n", error->message);
      return 2;
    }
  if (prints_version)
    {
      g_print ("Emberline %s\n", EMBER_VERSION);
      return 0;
    }

  for (int i = 0; i < argc; i++)
    g_ptr_array_add (arguments, argv[i]);
  if (opens_sample)
    g_ptr_array_add (arguments, (gpointer) EMBER_SAMPLE_URI);
  return open_files (arguments);
}

int
main (int argc, char **argv)
{
  const char *n_threads = g_getenv ("EMBERLINE_THREADS");

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, EMBER_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  ember_parallel_set_thread_limit (n_threads != nullptr ? (guint) g_ascii_strtoull (n_threads, nullptr, 10) : 0);

  return ember_cli_has_subcommand (argc, argv) ? ember_cli_run (argc, argv) : run_without_command (argc, argv);
}
