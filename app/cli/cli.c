#include "app/cli/cli.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>

#include "app/cli/commands.h"
#include "app/cli/runs.h"
#include "app/cli/spelling.h"

static constexpr guint64 OVERVIEW_ROW_LIMIT = 10;

typedef enum : int
{
  EXIT_STATUS_SUCCESS,
  EXIT_STATUS_FAILURE,
  EXIT_STATUS_USAGE,
  EXIT_STATUS_THRESHOLD,
} ExitStatus;

typedef struct
{
  const char *name;
  const char *arguments;
  const char *summary;
  const char *example;
  EmberCommandFlags flags;
  bool (*run) (EmberRequest *request, GError **error);
} Command;

static constexpr EmberCommandFlags TABLE = EMBER_TAKES_FILTERS | EMBER_TAKES_COLUMNS;
static constexpr EmberCommandFlags BASELINE = EMBER_TAKES_BASELINE_FILTERS | EMBER_TAKES_BASELINE_FILE;
static constexpr EmberCommandFlags TWO_SIDED_TABLE = TABLE | BASELINE | EMBER_TAKES_SECOND_METRIC;

static const Command commands[] = {
  { "findings", N_ ("FILE…"), N_ ("Say what is wrong, and which line causes it"),
    "app.jfr --source-root src --fail-on high", EMBER_TAKES_FILTERS | BASELINE | EMBER_DIAGNOSES,
    ember_command_findings },
  { "info", N_ ("FILE…"), N_ ("Show the format, metrics, threads and notices"), "app.jfr", EMBER_TAKES_FILE_ONLY,
    ember_command_info },
  { "top", N_ ("FILE…"), N_ ("List methods by self cost"), "app.jfr --metric alloc-sampled --thread 'worker-*'",
    TWO_SIDED_TABLE | EMBER_TAKES_SORT | EMBER_LISTS_METHODS, ember_command_top },
  { "lines", N_ ("FILE… [METHOD]"), N_ ("List source lines by self cost"), "app.jfr Cart.total --source-root src",
    TWO_SIDED_TABLE | EMBER_TAKES_SORT | EMBER_TAKES_METHOD | EMBER_LISTS_LINES, ember_command_lines },
  { "disassemble", N_ ("FILE… METHOD"), N_ ("Show a native function’s instructions with their cost"),
    "perf.data parse_line", TABLE | EMBER_TAKES_BASELINE_FILTERS | EMBER_TAKES_SECOND_METRIC | EMBER_NEEDS_METHOD,
    ember_command_disassemble },
  { "tree", N_ ("FILE…"), N_ ("Show the call tree"), "app.jfr --invert --limit 100",
    TWO_SIDED_TABLE | EMBER_TAKES_INVERT, ember_command_tree },
  { "callers", N_ ("FILE… METHOD"), N_ ("Show who calls a method"), "app.jfr HashMap.getNode",
    TWO_SIDED_TABLE | EMBER_NEEDS_METHOD, ember_command_callers },
  { "callees", N_ ("FILE… METHOD"), N_ ("Show what a method calls"), "app.jfr Cart.total",
    TWO_SIDED_TABLE | EMBER_NEEDS_METHOD, ember_command_callees },
  { "stacks", N_ ("FILE… METHOD"), N_ ("List the stacks that reach a method"), "app.jfr Cart.total --limit 3",
    TABLE | EMBER_NEEDS_METHOD, ember_command_stacks },
  { "samples", N_ ("FILE…"), N_ ("List the samples one by one"), "app.jfr --metric monitor --sort weight",
    TABLE | EMBER_TAKES_SORT, ember_command_samples },
  { "events", N_ ("FILE… [TYPE]"), N_ ("List event types, or filter and summarize the events of one"),
    "app.jfr shop.Request --where status=200 --group-by endpoint",
    EMBER_LISTS_EVENTS | EMBER_TAKES_METHOD | EMBER_TAKES_COLUMNS | EMBER_TAKES_SORT, ember_command_events },
  { "gc", N_ ("FILE… [TABLE]"), N_ ("Summarize garbage collections: pauses, heap, live set and allocation rate"),
    "app.jfr collections --from 10 --sort pause",
    EMBER_REPORTS_GC | EMBER_TAKES_METHOD | EMBER_TAKES_COLUMNS | EMBER_TAKES_SORT, ember_command_gc },
  { "leaks", N_ ("FILE… [RANK]"), N_ ("List leak candidates, or the path from a GC root to one"), "app.jfr 2",
    EMBER_LISTS_LEAKS | EMBER_TAKES_METHOD | EMBER_TAKES_COLUMNS | EMBER_TAKES_SORT, ember_command_leaks },
  { "breakdown", N_ ("FILE…"), N_ ("Group the cost by process, thread, module and more"),
    "app.perf --by process,thread,module", TWO_SIDED_TABLE | EMBER_TAKES_LEVELS, ember_command_breakdown },
  { "hierarchy", N_ ("FILE…"), N_ ("List packages and classes with their self and total cost"), "app.jfr --limit 0",
    TWO_SIDED_TABLE, ember_command_hierarchy },
  { "counters", N_ ("FILE…"), N_ ("List the counters of perf stat or JFR, with CPI and miss rates"),
    "after.csv --baseline before.csv", TABLE | BASELINE | EMBER_COMPARES_PAIRED_METRICS, ember_command_counters },
  { "diff", N_ ("BEFORE AFTER | --before FILE… --after FILE…"), N_ ("Compare two captures, or two parts of one"),
    "before.jfr after.jfr --fail-above 5",
    TABLE | EMBER_TAKES_SORT | EMBER_LISTS_METHODS | EMBER_TAKES_BASELINE_FILTERS | EMBER_TAKES_TWO_FILES |
        EMBER_COMPARES_PAIRED_METRICS,
    ember_command_diff },
  { "export", N_ ("FILE… -o OUT"), N_ ("Save a flame graph as SVG, PNG or PDF, or its stacks as folded text or pprof"),
    "app.jfr -o flame.svg",
    EMBER_TAKES_FILTERS | BASELINE | EMBER_COMPARES_PAIRED_METRICS | EMBER_TAKES_SECOND_METRIC | EMBER_TAKES_INVERT |
        EMBER_NEEDS_OUTPUT,
    ember_command_export },
};

static const Command *
find_command (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i].name, name))
      return &commands[i];
  return nullptr;
}

/* Returns the command that argv[1] is a misspelling of, unless it is the name of a file. */
static const Command *
guess_command (int argc, char **argv)
{
  for (gsize i = 0; argc > 2 && i < G_N_ELEMENTS (commands); i++)
    if (ember_is_misspelling (argv[1], commands[i].name) && !g_file_test (argv[1], G_FILE_TEST_EXISTS))
      return &commands[i];
  return nullptr;
}

bool
ember_cli_has_subcommand (int argc, char **argv)
{
  return argc > 1 && (find_command (argv[1]) != nullptr || guess_command (argc, argv) != nullptr);
}

char *
ember_cli_describe (void)
{
  GString *text = g_string_new (_ ("Without a command, the files open in a window. Commands:"));

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (text, "\n  %-12s %s", commands[i].name, _ (commands[i].summary));
  g_string_append_printf (text, "\n\n%s", _ ("“emberline COMMAND --help” lists a command’s options."));
  return g_string_free (text, false);
}

static bool
parse_arguments (const Command *command, EmberRequest *request, int argc, char **argv, GError **error)
{
  g_autofree char *name = g_strconcat ("emberline ", command->name, nullptr);
  g_autofree char *example = g_strdup_printf (_ ("Example:\n  %s %s\n"), name, command->example);
  g_autoptr (GOptionContext) context = g_option_context_new (_ (command->arguments));

  g_set_prgname (name);
  g_option_context_set_summary (context, _ (command->summary));
  g_option_context_set_description (context, example);
  ember_request_add_options (request, context);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return false;

  /* GOption leaves the separator in `argv` if an argument after it starts with a dash. */
  for (int i = 1; i < argc; i++)
    if (g_str_equal (argv[i], "--"))
      {
        memmove (argv + i, argv + i + 1, (gsize) (--argc - i) * sizeof *argv);
        break;
      }
  if (!ember_request_assign_arguments (request, argv + 1, (guint) argc - 1) ||
      (command->flags & EMBER_NEEDS_OUTPUT && request->output_path == nullptr))
    return ember_set_usage_error (error, _ ("Usage: %s %s [OPTION…]"), name, _ (command->arguments));
  return ember_request_check_options (request, error);
}

static ExitStatus
get_exit_status (const GError *error)
{
  if (error->domain == G_OPTION_ERROR || g_error_matches (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT))
    return EXIT_STATUS_USAGE;
  if (g_error_matches (error, EMBER_ERROR, EMBER_ERROR_THRESHOLD_EXCEEDED))
    return EXIT_STATUS_THRESHOLD;
  return EXIT_STATUS_FAILURE;
}

/* The disposition that the process inherited. GIO replaces it when the settings connect to the session bus. */
static struct sigaction inherited_sigpipe_action = { .sa_handler = SIG_IGN };

/* `file_name` may be nullptr. */
static ExitStatus
print_error (const char *file_name, const GError *error)
{
  g_autofree char *name =
      ember_str_to_text (ember_str (g_strcmp0 (file_name, "-") == 0 ? _ ("standard input") : file_name));

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE) &&
      sigaction (SIGPIPE, &inherited_sigpipe_action, nullptr) == 0)
    raise (SIGPIPE);
  fflush (stdout);
  fprintf (stderr, "emberline: %s%s%s\n", name, *name != '\0' ? ": " : "", error->message);
  return get_exit_status (error);
}

static ExitStatus
run_request (EmberRequest *request, bool (*run) (EmberRequest *request, GError **error))
{
  g_autoptr (GError) error = nullptr;

  if (!ember_request_load (request, &error) ||
      (request->flags & EMBER_TAKES_FILTERS && !ember_request_slice (request, &error)))
    return print_error (request->file_name, error);

  const bool succeeded = run (request, &error);

  if (!ember_cancellable_check (request->cancellable, &error) || !succeeded)
    return print_error (request->output_path != nullptr ? request->output_path : request->file_name, error);
  if (fflush (stdout) == 0 && !ferror (stdout))
    return EXIT_STATUS_SUCCESS;
  g_set_error (&error, G_IO_ERROR, (int) g_io_error_from_errno (errno), "%s%s", _ ("The output could not be written: "),
               g_strerror (errno));
  return print_error (request->file_name, error);
}

/* Events, collections, leaks and counters belong to one process and one clock, so they are not added up. */
static bool
reports_each_file (const Command *command, const EmberRequest *request)
{
  return request->more_runs[EMBER_SIDE_CANDIDATE] != nullptr &&
         (command->flags & (EMBER_LISTS_EVENTS | EMBER_REPORTS_GC | EMBER_LISTS_LEAKS) ||
          command->run == ember_command_counters);
}

static void
print_file_heading (const EmberRequest *request, guint index)
{
  g_autofree char *name = ember_str_to_text (ember_str (request->file_name));
  g_autoptr (GString) json = g_string_new (index > 0 ? ", {\"file\": " : "[{\"file\": ");

  ember_json_append_string (json, name);
  if (request->format == EMBER_TABLE_FORMAT_JSON)
    printf ("%s, \"report\": ", json->str);
  else
    printf ("%s==> %s <==\n", index > 0 ? "\n" : "", name);
}

static ExitStatus
run_for_each_file (const Command *command, EmberRequest *request)
{
  g_autoptr (GPtrArray) more_files = g_steal_pointer (&request->more_runs[EMBER_SIDE_CANDIDATE]);
  g_autoptr (GError) error = nullptr;
  ExitStatus status = EXIT_STATUS_SUCCESS;

  if (request->format == EMBER_TABLE_FORMAT_CSV)
    {
      ember_set_usage_error (&error, _ ("“%s” prints a table for each file, so --format=csv takes one file"),
                             command->name);
      return print_error (nullptr, error);
    }
  for (guint i = 0; i <= more_files->len && status == EXIT_STATUS_SUCCESS; i++)
    {
      if (i > 0)
        request->file_name = g_file_peek_path (g_ptr_array_index (more_files, i - 1));
      print_file_heading (request, i);
      status = run_request (request, command->run);
      ember_request_unload (request);
      if (request->format == EMBER_TABLE_FORMAT_JSON && status == EXIT_STATUS_SUCCESS)
        fputs (i < more_files->len ? "}" : "}]\n", stdout);
    }
  return status;
}

int
ember_cli_run (int argc, char **argv)
{
  g_return_val_if_fail (ember_cli_has_subcommand (argc, argv), EXIT_STATUS_USAGE);

  const Command *command = find_command (argv[1]);
  g_auto (EmberRequest) request = {};
  g_autoptr (GError) error = nullptr;

  if (command == nullptr)
    {
      ember_set_usage_error (&error, _ ("There is no such command or file. Did you mean “%s”?"),
                             guess_command (argc, argv)->name);
      return print_error (argv[1], error);
    }
  sigaction (SIGPIPE, nullptr, &inherited_sigpipe_action);
  ember_request_init (&request, command->flags);

  g_autoptr (GPtrArray) arguments = ember_repeat_side_options (argc - 1, argv + 1);

  if (!parse_arguments (command, &request, (int) arguments->len, (char **) arguments->pdata, &error))
    return print_error (nullptr, error);
  if (reports_each_file (command, &request))
    return run_for_each_file (command, &request);
  return run_request (&request, command->run);
}

static bool
print_overview (EmberRequest *request, GError **error)
{
  if (!ember_command_findings (request, error))
    return false;
  puts ("");
  if (!ember_command_top (request, error))
    return false;
  puts ("");
  return ember_command_lines (request, error);
}

int
ember_cli_print_overviews (const char *const *files, guint n_files)
{
  ExitStatus status = EXIT_STATUS_SUCCESS;

  if (n_files == 0)
    {
      fprintf (stderr, "emberline: %s\n", _ ("there is no display. Name a capture, or see --help."));
      return EXIT_STATUS_USAGE;
    }

  fprintf (stderr, "emberline: %s\n", _ ("there is no display, so here is the gist as text"));
  for (guint i = 0; i < n_files; i++)
    {
      g_auto (EmberRequest) request;

      ember_request_init (&request, EMBER_TAKES_FILTERS | EMBER_DIAGNOSES);
      request.file_name = files[i];
      request.row_limit = OVERVIEW_ROW_LIMIT;
      if (run_request (&request, print_overview) != EXIT_STATUS_SUCCESS)
        status = EXIT_STATUS_FAILURE;
    }
  return status;
}
