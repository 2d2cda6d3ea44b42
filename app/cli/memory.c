/* The gc and leaks commands. */
#include <glib/gi18n.h>

#include "app/cli/commands.h"
#include "model/tables/gc-tables.h"
#include "model/tables/leak-tables.h"

typedef struct
{
  const char *id;
  EmberTableModel *(*create) (EmberGcRange range);
  const char *terminal_column_ids;
} GcTable;

/* Without an argument, the first N_OVERVIEW_TABLES are printed, or for CSV the one after them. */
static constexpr gsize N_OVERVIEW_TABLES = 3;
static const GcTable gc_tables[] = {
  { "summary", ember_gc_summary_table_new, "name,value" },
  { "causes", ember_gc_causes_table_new, "collections,pauses,total,p50,p99,max,collector,cause" },
  { "phases", ember_gc_phases_table_new, "count,total,p50,p99,max,kind,name" },
  { "collections", ember_gc_collections_table_new,
    "id,time,duration,pause,heap_before,heap_after,heap_committed,metaspace,collector,cause" },
  { "intervals", ember_gc_intervals_table_new, nullptr },
};

/* In JSON, prints the member `key` of an object, after the opening brace if `is_first`. */
static bool
print_section (const EmberRequest *request,
               EmberTableModel *model,
               const char *key,
               const char *terminal_column_ids,
               bool is_first,
               GError **error)
{
  g_autoptr (GPtrArray) columns = ember_prepare_table (request, model, terminal_column_ids, error);
  const guint n_rows = model->row_ids->len;

  if (columns == nullptr)
    return false;
  if (!g_str_equal (key, "summary") && !g_str_equal (key, "path"))
    g_array_set_size (model->row_ids, (guint) MIN (n_rows, request->row_limit));
  if (request->format == EMBER_TABLE_FORMAT_JSON)
    printf ("%s\"%s\": ", is_first ? "{" : ", ", key);
  else if (!is_first)
    puts ("");
  if (!ember_print_columns (request, model, columns, error))
    return false;
  if (request->format == EMBER_TABLE_FORMAT_TEXT)
    ember_print_omitted_count (n_rows - model->row_ids->len);
  return true;
}

static bool
finish_sections (const EmberRequest *request)
{
  if (request->format == EMBER_TABLE_FORMAT_JSON)
    puts ("}");
  return true;
}

/* Sets `first` and `end` to the range of `gc_tables` that the request names. */
static bool
choose_gc_tables (const EmberRequest *request, gsize *first, gsize *end, GError **error)
{
  const char *id = request->method;

  if (id == nullptr && request->format == EMBER_TABLE_FORMAT_CSV)
    id = gc_tables[N_OVERVIEW_TABLES].id;
  if (id == nullptr && (request->column_ids != nullptr || request->sort_column_id != nullptr))
    return ember_set_usage_error (error, _ ("--columns and --sort need a TABLE"));
  *first = 0;
  *end = N_OVERVIEW_TABLES;
  if (id == nullptr)
    return true;
  while (*first < G_N_ELEMENTS (gc_tables) && !g_str_equal (gc_tables[*first].id, id))
    ++*first;
  *end = *first + 1;
  if (*first < G_N_ELEMENTS (gc_tables))
    return true;
  return ember_set_usage_error (
      error, _ ("There is no table “%s”. Choose summary, causes, phases, collections or intervals."), id);
}

bool
ember_command_gc (EmberRequest *request, GError **error)
{
  g_autoptr (EmberQuery) query = ember_request_resolve_selection (request, error);
  gsize first = 0, end = 0;

  if (query == nullptr || !choose_gc_tables (request, &first, &end, error))
    return false;

  g_autoptr (EmberGcHistory) history = ember_gc_history_new (request->profile, request->cancellable, error);

  if (history == nullptr)
    return false;
  if (history->warning != nullptr)
    ember_print_notice ("%s", history->warning);
  for (gsize i = first; i < end; i++)
    {
      g_autoptr (EmberTableModel) model = gc_tables[i].create (ember_gc_range_for_query (history, query));

      if (!print_section (request, model, gc_tables[i].id, gc_tables[i].terminal_column_ids, i == first, error))
        return false;
    }
  return finish_sections (request);
}

static bool
print_path (const EmberRequest *request, EmberLeaks *leaks, guint index, bool is_first, GError **error)
{
  g_autoptr (EmberTableModel) model = ember_leak_path_table_new (leaks, index);

  if (model->row_ids->len == 0 && leaks->has_paths)
    ember_print_notice (_ ("The JVM found no path to a GC root for candidate %u."), index + 1);
  return print_section (request, model, "path", nullptr, is_first, error);
}

static bool
print_candidates (const EmberRequest *request, EmberLeaks *leaks, GError **error)
{
  g_autoptr (EmberTableModel) model = ember_leaks_table_new (leaks);

  if (!print_section (request, model, "candidates", "rank,samples,size,min_age,median_age,max_age,class,site,holder",
                      true, error))
    return false;
  if (request->format != EMBER_TABLE_FORMAT_TEXT || request->column_ids != nullptr ||
      request->sort_column_id != nullptr || !leaks->has_paths)
    return true;
  printf ("\n%s\n", _ ("Path from the GC root to candidate 1; “emberline leaks FILE RANK” shows another:"));
  return print_path (request, leaks, 0, false, error);
}

bool
ember_command_leaks (EmberRequest *request, GError **error)
{
  g_autoptr (EmberLeaks) leaks = ember_leaks_new (request->profile, request->own_code, request->cancellable, error);
  guint64 rank = 0;

  if (leaks == nullptr)
    return false;

  g_autofree char *notice = ember_leaks_dup_notice (leaks);

  if (request->method != nullptr &&
      (leaks->candidates->len == 0 ||
       !g_ascii_string_to_unsigned (request->method, 10, 1, leaks->candidates->len, &rank, nullptr)))
    return ember_set_usage_error (error, _ ("RANK must be a number from 1 to %u, but is “%s”"), leaks->candidates->len,
                                  request->method);
  if (notice != nullptr)
    ember_print_notice ("%s", notice);
  if (rank > 0)
    return print_path (request, leaks, (guint) rank - 1, true, error) && finish_sections (request);
  return print_candidates (request, leaks, error) && finish_sections (request);
}
