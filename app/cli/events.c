#include <glib/gi18n.h>

#include "app/cli/commands.h"
#include "app/cli/during.h"
#include "model/events/condition.h"
#include "model/events/event-tables.h"
#include "model/events/field-values.h"
#include "model/events/requests.h"
#include "model/providers/event-reader.h"

/* What precedes the rows of a table. */
typedef struct
{
  const EmberEventType *type; /* nullable, as are all */
  const EmberEventSet *events;
  const EmberEventField *value_field;
  const char *value_path;
} Heading;

static void
print_json_heading (const Heading *heading)
{
  g_autoptr (GString) json = g_string_new ("{");

  if (heading->type != nullptr)
    {
      ember_json_append_string (g_string_append (json, "\"type\": "), heading->type->name);
      g_string_append (json, ", ");
    }
  if (heading->events != nullptr)
    g_string_append_printf (json, "\"count\": %u, ", heading->events->rows->len);
  if (heading->value_field != nullptr)
    {
      ember_json_append_string (g_string_append (json, "\"value\": "), heading->value_path);
      g_string_append (json, ", ");
    }
  printf ("%s\"rows\": ", json->str);
}

static char *
describe_heading (const Heading *heading)
{
  if (heading->events == nullptr)
    return heading->type != nullptr ? g_strdup (heading->type->name) : nullptr;

  g_autofree char *caption = ember_event_set_dup_caption (heading->events);

  return heading->value_field != nullptr ? g_strdup_printf ("%s · %s", caption, heading->value_field->label)
                                         : g_steal_pointer (&caption);
}

/* `terminal_column_ids` is nullptr for the exported columns. */
[[nodiscard]] static bool
print_model (const EmberRequest *request,
             const Heading *heading,
             EmberTableModel *model,
             const char *terminal_column_ids,
             guint64 row_limit,
             GError **error)
{
  g_autoptr (GPtrArray) columns = ember_prepare_table (request, model, terminal_column_ids, error);
  g_autofree char *caption = describe_heading (heading);
  const guint n_rows = model->row_ids->len;

  if (columns == nullptr)
    return false;
  g_array_set_size (model->row_ids, (guint) MIN (n_rows, row_limit));
  if (request->format == EMBER_TABLE_FORMAT_JSON)
    print_json_heading (heading);
  else if (request->format == EMBER_TABLE_FORMAT_TEXT && caption != nullptr)
    printf ("%s\n\n", caption);
  if (!ember_print_columns (request, model, columns, error))
    return false;
  if (request->format == EMBER_TABLE_FORMAT_JSON)
    puts ("}");
  else if (request->format == EMBER_TABLE_FORMAT_TEXT)
    ember_print_omitted_count (n_rows - model->row_ids->len);
  return true;
}

[[nodiscard]] static bool
print_types (const EmberRequest *request, GError **error)
{
  const GPtrArray *types = ember_profile_list_event_types (request->profile, request->cancellable, error);

  if (types == nullptr)
    return false;
  if (types->len == 0)
    ember_print_notice ("%s", _ ("The capture has no events with fields. List its samples with “emberline samples”."));

  g_autoptr (EmberTableModel) model = ember_event_types_table_new (request->profile, types);

  return print_model (request, &(Heading){}, model, "count,name,label", G_MAXUINT64, error);
}

[[nodiscard]] static bool
print_fields (const EmberRequest *request, const EmberEventType *type, GError **error)
{
  g_autoptr (EmberTableModel) model = ember_event_fields_table_new (type);

  return print_model (request, &(Heading){ .type = type }, model, nullptr, G_MAXUINT64, error);
}

/* Leaves `column` unchanged if `path` is nullptr. */
[[nodiscard]] static bool
resolve_optional_column (const EmberEventTable *table, const char *path, EmberEventColumn *column, GError **error)
{
  if (path != nullptr)
    *column = ember_event_table_resolve_column (table, path, error);
  return path == nullptr || column->field != nullptr;
}

[[nodiscard]] static bool
print_groups (const EmberRequest *request, EmberEventSet *events, const char *value_path, GError **error)
{
  EmberEventColumn key = {}, value = {};

  if (!resolve_optional_column (events->table, request->group_path, &key, error) ||
      !resolve_optional_column (events->table, value_path, &value, error))
    return false;
  if (value.field != nullptr && !ember_field_is_quantity (value.field))
    return ember_set_usage_error (error, _ ("--value: “%s” is not a quantity. Its kind is %s."), value_path,
                                  ember_field_get_kind_id (value.field));

  g_autoptr (EmberTableModel) model = ember_event_groups_table_new (events, &key, &value, request->cancellable);

  return print_model (request, &(Heading){ events->table->type, events, value.field, value_path }, model,
                      "count,sum,mean,p50,p90,p99,max,key", request->row_limit, error);
}

[[nodiscard]] static bool
print_time_spent (const EmberRequest *request, const EmberEventSet *events, GError **error)
{
  const EmberEventType *type = events->table->type;

  if (!ember_event_type_has_intervals (type) || !type->has_threads)
    return ember_set_usage_error (error, _ ("--time-spent: %s events have no interval on a thread"), type->name);

  g_autoptr (EmberActivityIndex) index = ember_activity_index_new (request->profile, request->cancellable, error);

  if (index == nullptr)
    return false;

  g_autoptr (EmberTableModel) model = ember_time_spent_table_new (index, events, request->cancellable);

  return print_model (request, &(Heading){ type, .events = events }, model,
                      "label,time,share,mean,slowest_mean,other_mean", G_MAXUINT64, error);
}

/* Returns the fields that --columns and --sort name. */
static GStrv
list_column_paths (const EmberRequest *request)
{
  g_autofree char *joined =
      g_strconcat (request->column_ids != nullptr ? request->column_ids : "", ",", request->sort_column_id, nullptr);
  GStrv paths = g_strsplit (joined, ",", -1);

  for (char **path = paths; *path != nullptr; path++)
    g_strstrip (*path);
  return paths;
}

[[nodiscard]] static bool
print_events (const EmberRequest *request, EmberEventSet *events, const char *const *column_paths, GError **error)
{
  for (const char *const *path = column_paths; *path != nullptr; path++)
    if (**path != '\0' && !g_str_equal (*path, "stack") &&
        ember_event_table_resolve_column (events->table, *path, error).field == nullptr)
      return false;

  g_autoptr (EmberTableModel) model = ember_events_table_new (events, column_paths);

  return print_model (request, &(Heading){ events->table->type, .events = events }, model, nullptr, request->row_limit,
                      error);
}

/* The import has its own notice if it has read the corrupt record. */
static void
print_notices (const EmberProfile *profile, const EmberEventTable *table)
{
  const char *warning = table != nullptr ? table->warning : nullptr;

  for (guint i = 0; i < profile->notices->len; i++)
    {
      const EmberNotice *notice = &g_array_index (profile->notices, EmberNotice, i);

      if (notice->metric == nullptr && !g_str_equal (notice->kind, "no-samples") &&
          g_strcmp0 (notice->message, warning) != 0)
        ember_print_notice ("%s", notice->message);
    }
  if (warning != nullptr)
    ember_print_notice ("%s", warning);
}

[[nodiscard]] static bool
print_type (EmberRequest *request, const EmberEventType *type, GError **error)
{
  EmberEventChoice *choice = g_ptr_array_index (request->event_choices, 0);
  const bool aggregates = request->group_path != nullptr || request->value_path != nullptr;
  const char *value_path =
      request->value_path != nullptr ? request->value_path : ember_event_type_get_default_value (type);
  const char *const summary_paths[] = { request->group_path != nullptr ? request->group_path : "", value_path,
                                        nullptr };
  g_auto (GStrv) column_paths = list_column_paths (request);
  const char *const *paths = request->column_ids != nullptr ? (const char *const *) column_paths : nullptr;

  choice->type_name = g_strdup (type->name);

  g_autoptr (EmberEventTable) table = ember_request_read_events (
      request, request->profile, choice, aggregates || request->shows_time_spent ? summary_paths : paths, error);

  if (table == nullptr)
    return false;
  print_notices (request->profile, table);
  if (table->time_field < 0 &&
      (request->event_choices->len > 1 || ember_query_find_step (request->steps, EMBER_STEP_TIME) != nullptr))
    return ember_set_usage_error (error, _ ("%s events have no times, so --from, --to and --during cannot be used"),
                                  type->name);

  /* Threads are resolved after the read, which adds those that have no samples. */
  g_autoptr (EmberQuery) selection = ember_request_resolve_selection (request, error);
  g_autoptr (EmberQuery) query =
      selection != nullptr ? ember_request_apply_during (request, selection, error) : nullptr;
  g_autoptr (EmberEventSet) events =
      query != nullptr ? ember_request_choose_events (request, table, choice, query, nullptr, error) : nullptr;

  if (events == nullptr)
    return false;
  if (aggregates)
    return print_groups (request, events, value_path, error);
  if (request->shows_time_spent)
    return print_time_spent (request, events, error);
  return print_events (request, events, (const char *const *) column_paths, error);
}

bool
ember_command_events (EmberRequest *request, GError **error)
{
  if (request->method == nullptr)
    {
      print_notices (request->profile, nullptr);
      return print_types (request, error);
    }

  const EmberEventType *type = ember_request_resolve_event_type (request, request->profile, request->method, error);

  if (type == nullptr)
    return false;
  return request->lists_fields ? print_fields (request, type, error) : print_type (request, type, error);
}
