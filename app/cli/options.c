/* The options of the subcommands. */
#include "app/cli/request.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <math.h>

#include "app/cli/during.h"
#include "model/display/palette.h"
#include "model/rules/finding.h"

static constexpr int DEFAULT_ROW_LIMIT = 25;

static const struct
{
  const char *name;
  EmberStepKind kind;
  const char *argument;
  const char *description;
} step_options[] = {
  { "thread", EMBER_STEP_THREADS, N_ ("NAME|ID"), N_ ("Keep a thread; may hold * and be repeated") },
  { "from", EMBER_STEP_TIME, N_ ("TIME"), N_ ("Start this long after the capture does, such as 1.5 or 200ms") },
  { "to", EMBER_STEP_TIME, N_ ("TIME"), N_ ("End this long after the capture starts") },
  { "detail", EMBER_STEP_DETAIL, N_ ("TEXT"), N_ ("Keep the samples with a detail, such as an allocated class") },
  { "hide-idle", EMBER_STEP_HIDE_IDLE, nullptr, N_ ("Leave out the kernel’s idle task") },
  { "module", EMBER_STEP_MODULE, N_ ("NAME"), N_ ("Keep the samples whose leaf is in a module") },
  { "package", EMBER_STEP_PACKAGE, N_ ("NAME"), N_ ("Keep the samples whose leaf is in a package") },
  { "class", EMBER_STEP_CLASS, N_ ("NAME"), N_ ("Keep the samples whose leaf is in a class") },
  { "match", EMBER_STEP_MATCH, N_ ("REGEX"), N_ ("Keep the stacks with a matching method") },
  { "focus", EMBER_STEP_FOCUS, N_ ("METHOD"), N_ ("Keep the stacks with a method, and make it their root") },
  { "drop", EMBER_STEP_DROP, N_ ("METHOD"), N_ ("Leave out the stacks with a method") },
  { "merge", EMBER_STEP_MERGE, N_ ("METHOD"), N_ ("Charge a method to its callers") },
  { "collapse", EMBER_STEP_COLLAPSE, N_ ("METHOD"), N_ ("Charge what a method calls to the method") },
  { "hide-package", EMBER_STEP_HIDE_PACKAGE, N_ ("NAME"), N_ ("Charge a package to its callers") },
  { "hide-module", EMBER_STEP_HIDE_MODULE, N_ ("NAME"), N_ ("Charge a module to its callers") },
  { "fold-inlined", EMBER_STEP_FOLD_INLINED, nullptr, N_ ("Charge inlined code to its caller") },
  { "fold-recursion", EMBER_STEP_FOLD_RECURSION, nullptr, N_ ("Make one frame of a method that calls itself") },
  { "fold-libraries", EMBER_STEP_FOLD_LIBRARIES, nullptr, N_ ("Make one frame of each run of library frames") },
};

static bool
parse_time (const char *option, const char *text, gint64 *time, GError **error)
{
  static const struct
  {
    const char *name;
    double nanoseconds;
  } units[] = { { "", 1e9 }, { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 }, { "ns", 1 }, { "min", 60e9 } };
  char *unit;
  const double amount = g_ascii_strtod (text, &unit);

  for (gsize i = 0; unit != text && amount >= 0 && i < G_N_ELEMENTS (units); i++)
    {
      if (!g_str_equal (unit, units[i].name))
        continue;
      *time = llround (MIN (amount * units[i].nanoseconds, 1e18));
      return true;
    }
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("%s: “%s” is not a time. Write seconds, such as 1.5, or add ms, us, ns or min."), option, text);
  return false;
}

static gboolean
add_step (const char *option, const char *value, gpointer user_data, GError **error)
{
  EmberRequest *self = user_data;
  EmberStep step = { .text = value, .to = G_MAXINT64 };
  EmberStr name = ember_str (option + strlen ("--"));
  const bool for_baseline = ember_str_strip_prefix (&name, "baseline-");

  for (gsize i = 0; i < G_N_ELEMENTS (step_options); i++)
    if (ember_str_is (name, step_options[i].name))
      step.kind = step_options[i].kind;
  if (step.kind == EMBER_STEP_TIME &&
      !parse_time (option, value, ember_str_is (name, "from") ? &step.from : &step.to, error))
    return false;
  ember_query_append (for_baseline ? &self->baseline_steps : &self->steps, &step);
  return true;
}

static void
add_entry (GOptionGroup *group, GOptionEntry entry)
{
  g_option_group_add_entries (group, (const GOptionEntry[]){ entry, G_OPTION_ENTRY_NULL });
}

/* Names are parsed as file names, so that their bytes arrive unconverted whatever the locale. */
void
ember_request_add_options (EmberRequest *self, GOptionContext *context)
{
  const struct
  {
    EmberCommandFlags flags;
    GOptionEntry entry;
  } options[] = {
    { 0,
      { "format", 'f', 0, G_OPTION_ARG_STRING, &self->format_name,
        N_ ("Print a table, json, csv or, for diff, markdown"), N_ ("FORMAT") } },
    { EMBER_TAKES_FILTERS,
      { "metric", 'm', 0, G_OPTION_ARG_FILENAME, &self->metric_name, N_ ("The metric, as “info” lists them"),
        N_ ("ID") } },
    { EMBER_TAKES_FILTERS | EMBER_LISTS_EVENTS | EMBER_REPORTS_GC | EMBER_LISTS_LEAKS,
      { "limit", 'n', 0, G_OPTION_ARG_INT, &self->requested_row_limit, N_ ("Print at most N rows; 0 prints all"),
        "N" } },
    { EMBER_TAKES_COLUMNS,
      { "columns", 0, 0, G_OPTION_ARG_FILENAME, &self->column_ids, N_ ("Print these columns, named as in JSON"),
        N_ ("ID,…") } },
    { EMBER_TAKES_SORT,
      { "sort", 0, 0, G_OPTION_ARG_FILENAME, &self->sort_column_id,
        N_ ("Sort by a column: costs descending, others ascending"), N_ ("ID") } },
    { EMBER_TAKES_SORT,
      { "reverse", 0, 0, G_OPTION_ARG_NONE, &self->reverse, N_ ("Reverse the order of --sort"), nullptr } },
    { EMBER_LISTS_METHODS,
      { "filter", 0, 0, G_OPTION_ARG_FILENAME, &self->filter, N_ ("List only the methods whose name or module matches"),
        N_ ("REGEX") } },
    { EMBER_LISTS_METHODS,
      { "with-metric", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->other_metric_names,
        N_ ("Add a column with the self cost in another metric"), N_ ("ID") } },
    { EMBER_TAKES_FILTERS | EMBER_LISTS_EVENTS,
      { "during", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer) ember_request_parse_event_option,
        N_ ("Keep what happened during the events of a type, on their threads"), N_ ("TYPE") } },
    { EMBER_TAKES_FILTERS | EMBER_LISTS_EVENTS,
      { "where", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer) ember_request_parse_event_option,
        N_ ("Keep the events with FIELD=VALUE; also !=, <, <=, >, >=, and ~ or !~ with a regex"), N_ ("CONDITION") } },
    { EMBER_TAKES_FILTERS | EMBER_LISTS_EVENTS,
      { "slowest", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer) ember_request_parse_event_option,
        N_ ("Keep the longest events; diff compares them with the rest"), N_ ("PERCENT") } },
    { EMBER_LISTS_EVENTS,
      { "group-by", 0, 0, G_OPTION_ARG_FILENAME, &self->group_path, N_ ("Print a row for each value of a field"),
        N_ ("FIELD") } },
    { EMBER_LISTS_EVENTS,
      { "value", 0, 0, G_OPTION_ARG_FILENAME, &self->value_path, N_ ("Print the sum, mean and percentiles of a field"),
        N_ ("FIELD") } },
    { EMBER_LISTS_EVENTS,
      { "fields", 0, 0, G_OPTION_ARG_NONE, &self->lists_fields, N_ ("List the fields of the type"), nullptr } },
    { EMBER_LISTS_EVENTS,
      { "time-spent", 0, 0, G_OPTION_ARG_NONE, &self->shows_time_spent,
        N_ ("Split the events’ time into running, locks, I/O, GC pauses and more"), nullptr } },
    { EMBER_LISTS_LINES,
      { "hide-unknown", 0, 0, G_OPTION_ARG_NONE, &self->hide_unknown,
        N_ ("Leave out the cost that is on no known line"), nullptr } },
    { EMBER_TAKES_INVERT,
      { "invert", 'i', 0, G_OPTION_ARG_NONE, &self->invert, N_ ("Start from the leaves, and go to their callers"),
        nullptr } },
    { EMBER_TAKES_LEVELS,
      { "by", 0, 0, G_OPTION_ARG_STRING, &self->levels,
        N_ ("Any of file, program, process, pool, thread, module, package, class, method and detail"),
        N_ ("LEVEL,…") } },
    { EMBER_NEEDS_OUTPUT,
      { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output_path,
        N_ ("The file to write; its ending chooses the format"), N_ ("OUT") } },
    { EMBER_NEEDS_OUTPUT,
      { "color-by", 0, 0, G_OPTION_ARG_STRING, &self->coloring_name,
        N_ ("Color a picture by owner, kind, package or module"), N_ ("COLORING") } },
    { EMBER_NEEDS_OUTPUT,
      { "force", 0, 0, G_OPTION_ARG_NONE, &self->force, N_ ("Replace OUT even if Emberline did not write it"),
        nullptr } },
    { EMBER_TAKES_FILTERS | EMBER_LISTS_LEAKS,
      { "source-root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->source_roots,
        N_ ("Also look for source in a directory or an archive"), N_ ("DIR") } },
    { 0,
      { "symfs", 0, 0, G_OPTION_ARG_FILENAME, &self->symfs,
        N_ ("Look for binaries and debug files under this root directory first"), N_ ("DIR") } },
    { EMBER_TAKES_FILTERS | EMBER_LISTS_LEAKS,
      { "own-code", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->own_overrides,
        N_ ("Treat a package, class, module or path as your own code"), N_ ("NAME") } },
    { EMBER_TAKES_FILTERS | EMBER_LISTS_LEAKS,
      { "library-code", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->library_overrides,
        N_ ("Treat a package, class, module or path as library code"), N_ ("NAME") } },
    { EMBER_DIAGNOSES,
      { "fail-on", 0, 0, G_OPTION_ARG_STRING, &self->fail_on_name,
        N_ ("Exit with 3 if a finding is at least high, medium, low or info"), N_ ("SEVERITY") } },
    { EMBER_TAKES_SECOND_METRIC,
      { "ratio", 0, 0, G_OPTION_ARG_FILENAME, &self->ratio_metric_name, N_ ("Add the ratio to another metric"),
        N_ ("ID") } },
    { EMBER_TAKES_SECOND_METRIC,
      { "hot-cold", 0, 0, G_OPTION_ARG_FILENAME, &self->off_cpu_metric_name,
        N_ ("Add the time off the CPU that another metric has"), N_ ("ID") } },
    { EMBER_TAKES_TWO_FILES,
      { "fail-above", 0, 0, G_OPTION_ARG_DOUBLE, &self->fail_above,
        N_ ("Exit with 3 if a method has grown by more than this part of the total"), N_ ("PERCENT") } },
    { EMBER_TAKES_TWO_FILES | EMBER_TAKES_BASELINE_FILE,
      { "before", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->run_names[EMBER_SIDE_BASELINE],
        N_ ("The earlier runs, or directories of them"), N_ ("FILE…") } },
    { EMBER_TAKES_TWO_FILES | EMBER_TAKES_BASELINE_FILE,
      { "after", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->run_names[EMBER_SIDE_CANDIDATE],
        N_ ("The later runs, or directories of them"), N_ ("FILE…") } },
    { EMBER_TAKES_TWO_FILES | EMBER_TAKES_BASELINE_FILE,
      { "baseline-source-root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->baseline_source_roots,
        N_ ("The earlier source, to follow lines across edits"), N_ ("DIR") } },
    { EMBER_TAKES_TWO_FILES | EMBER_TAKES_BASELINE_FILE,
      { "baseline-revision", 0, 0, G_OPTION_ARG_FILENAME, &self->baseline_revision,
        N_ ("The same as a git revision of the first --source-root"), N_ ("REVISION") } },
    { EMBER_TAKES_BASELINE_FILE,
      { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &self->baseline_name, N_ ("Compare with this capture"),
        N_ ("FILE") } },
    { EMBER_TAKES_BASELINE_FILTERS,
      { "basis", 0, 0, G_OPTION_ARG_STRING, &self->basis, N_ ("Compare by share, per-second or absolute"),
        N_ ("BASIS") } },
    { EMBER_TAKES_BASELINE_FILTERS,
      { "baseline-thread", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer) add_step,
        N_ ("Compare with this thread"), N_ ("NAME|ID") } },
    { EMBER_TAKES_BASELINE_FILTERS,
      { "baseline-from", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer) add_step, N_ ("Compare with the time from here on"),
        N_ ("TIME") } },
    { EMBER_TAKES_BASELINE_FILTERS,
      { "baseline-to", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer) add_step, N_ ("Compare with the time up to here"),
        N_ ("TIME") } },
  };
  GOptionGroup *group = g_option_group_new (nullptr, nullptr, nullptr, self, nullptr);

  self->requested_row_limit = DEFAULT_ROW_LIMIT;
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    if (options[i].flags == 0 || (self->flags & options[i].flags) != 0)
      add_entry (group, options[i].entry);
  for (gsize i = 0; i < G_N_ELEMENTS (step_options); i++)
    if (self->flags & EMBER_TAKES_FILTERS ||
        (self->flags & EMBER_REPORTS_GC && step_options[i].kind == EMBER_STEP_TIME) ||
        (self->flags & EMBER_LISTS_EVENTS && ember_step_selects_samples (&(EmberStep){ .kind = step_options[i].kind })))
      add_entry (group,
                 (GOptionEntry){ step_options[i].name, 0,
                                 step_options[i].argument != nullptr ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                                 G_OPTION_ARG_CALLBACK, (gpointer) add_step, step_options[i].description,
                                 step_options[i].argument });
  g_option_context_set_main_group (context, group);
}

static bool
parse_format (const char *name, EmberTableFileFormat *format, GError **error)
{
  if (name == nullptr || g_str_equal (name, "table"))
    *format = EMBER_TABLE_FORMAT_TEXT;
  else if (g_str_equal (name, "json"))
    *format = EMBER_TABLE_FORMAT_JSON;
  else if (g_str_equal (name, "csv"))
    *format = EMBER_TABLE_FORMAT_CSV;
  else
    return ember_set_usage_error (error, _ ("--format: “%s” is not a format. Choose table, json or csv."), name);
  return true;
}

static bool
parse_severity (const char *name, double *min_impact, GError **error)
{
  for (EmberSeverity severity = 0; severity < EMBER_N_SEVERITIES; severity++)
    if (g_str_equal (name, ember_severity_get_id (severity)))
      {
        *min_impact = ember_severity_get_min_impact (severity);
        return true;
      }
  return ember_set_usage_error (error, _ ("--fail-on: “%s” is not a severity. Choose high, medium, low or info."),
                                name);
}

/* Returns why the options cannot be combined, or nullptr if they can. */
static const char *
find_option_conflict (const EmberRequest *self)
{
  const bool has_baseline_file = self->baseline_name != nullptr || self->run_names[EMBER_SIDE_BASELINE] != nullptr;
  const bool has_baseline = has_baseline_file || self->baseline_steps->n_steps > 0 || self->basis != nullptr;

  if (has_baseline + (self->ratio_metric_name != nullptr) + (self->off_cpu_metric_name != nullptr) > 1)
    return _ ("Use only one of --ratio, --hot-cold and a comparison (--baseline, --baseline-*, --basis)");
  if ((self->baseline_source_roots != nullptr) + (self->baseline_revision != nullptr) > has_baseline_file)
    return _ ("--baseline-source-root and --baseline-revision need an earlier capture, and exclude each other");
  if ((self->run_names[EMBER_SIDE_BASELINE] != nullptr) != (self->run_names[EMBER_SIDE_CANDIDATE] != nullptr))
    return _ ("--before and --after need each other");
  if (self->reverse && self->sort_column_id == nullptr)
    return _ ("--reverse needs --sort");
  return ember_request_find_event_conflict (self);
}

bool
ember_request_check_options (EmberRequest *self, GError **error)
{
  const char *conflict = find_option_conflict (self);

  if (self->flags & EMBER_TAKES_TWO_FILES && g_strcmp0 (self->format_name, "markdown") == 0)
    self->format = EMBER_TABLE_FORMAT_MARKDOWN;
  else if (!parse_format (self->format_name, &self->format, error))
    return false;
  if (self->fail_on_name != nullptr && !parse_severity (self->fail_on_name, &self->fail_on_impact, error))
    return false;
  if (self->coloring_name != nullptr && ember_coloring_find (self->coloring_name) == EMBER_N_COLORINGS)
    return ember_set_usage_error (
        error, _ ("--color-by: “%s” is not a coloring. Choose owner, kind, package or module."), self->coloring_name);
  if (conflict != nullptr)
    return ember_set_usage_error (error, "%s", conflict);
  if (self->requested_row_limit < 0)
    return ember_set_usage_error (error, _ ("--limit cannot be negative, but is %d"), self->requested_row_limit);
  if (!(self->fail_above >= 0))
    return ember_set_usage_error (error, _ ("--fail-above must be at least 0, but is %g"), self->fail_above);

  /* Notices and labels go into JSON and CSV too. */
  if (self->format == EMBER_TABLE_FORMAT_JSON || self->format == EMBER_TABLE_FORMAT_CSV)
    {
      setlocale (LC_NUMERIC, "C");
      setlocale (LC_MESSAGES, "C");
    }
  self->row_limit = self->requested_row_limit > 0 ? (guint64) self->requested_row_limit : G_MAXUINT64;
  return true;
}
