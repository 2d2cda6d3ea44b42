#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "model/tables/metadata-table.h"

/* A terminal truncates long rows, so the JVM's flags continue on the next row after this many bytes. */
static constexpr gsize FLAGS_ROW_LENGTH = 56;
#include "model/analysis/notices.h"

static void
append_member (GString *json, const char *prefix, const char *text)
{
  ember_json_append_string (g_string_append (json, prefix), text);
}

static void
append_notice (GString *json, const EmberMergedNotice *notice)
{
  append_member (json, "{\"kind\": ", notice->first->kind);
  append_member (json, ", \"metric\": ", notice->first->metric != nullptr ? notice->first->metric->spec.id : nullptr);
  g_string_append (json, ", \"metrics\": [");
  for (guint i = 0; i < notice->metrics->len; i++)
    append_member (json, i > 0 ? ", " : "", ((const EmberMetric *) g_ptr_array_index (notice->metrics, i))->spec.id);
  append_member (json, "], \"message\": ", notice->message);
  g_string_append_c (json, '}');
}

static bool
print_json (const EmberRequest *request, EmberTableModel *metadata, EmberTableModel *metrics, GError **error)
{
  const EmberProfile *profile = request->profile;
  const EmberMetric *default_metric = ember_profile_find_metric (profile, nullptr);
  g_autoptr (GPtrArray) columns = ember_table_model_list_exported (metrics);
  g_autoptr (GArray) notices = ember_profile_merge_notices (profile);
  g_autoptr (GPtrArray) metadata_columns = ember_table_model_list_exported (metadata);
  g_autoptr (GString) json = g_string_new (nullptr);

  append_member (json, "{\"format\": ", profile->format);
  append_member (json, ", \"default_metric\": ", default_metric != nullptr ? default_metric->spec.id : nullptr);
  if (profile->start != EMBER_NO_TIME)
    g_string_append_printf (json, ", \"duration\": %" G_GINT64_FORMAT, profile->end - profile->start);
  else
    g_string_append (json, ", \"duration\": null");
  printf ("%s, \"metrics\": ", json->str);

  g_ptr_array_insert (columns, 1, (gpointer) ember_table_model_find_column (metrics, "label"));
  if (!ember_print_columns (request, metrics, columns, error))
    return false;

  printf (", \"metadata\": ");
  if (!ember_print_columns (request, metadata, metadata_columns, error))
    return false;

  g_string_assign (json, ", \"notices\": [");
  for (guint i = 0; i < notices->len; i++)
    append_notice (g_string_append (json, i > 0 ? ",\n  " : "\n  "), &g_array_index (notices, EmberMergedNotice, i));
  printf ("%s\n]}\n", json->str);
  return true;
}

static void
add_row (EmberTextTable *table, const char *label, const char *value)
{
  ember_text_table_add_cell (table, label);
  ember_text_table_add_cell (table, value);
}

static void
add_flag_rows (EmberTextTable *table, const EmberMetadataEntry *entry)
{
  g_auto (GStrv) flags = g_strsplit (entry->value, " ", -1);
  g_autoptr (GString) row = g_string_new (nullptr);
  const char *label = entry->label;

  for (char **flag = flags; *flag != nullptr; flag++)
    {
      g_string_append_printf (row, "%s%s", row->len > 0 ? " " : "", *flag);
      if (flag[1] != nullptr && row->len + strlen (flag[1]) < FLAGS_ROW_LENGTH)
        continue;
      add_row (table, label, row->str);
      g_string_truncate (row, 0);
      label = "";
    }
}

/* Prints the section that starts at the row `first`, and returns the first row of the next one. */
static guint
print_section (const EmberTableModel *metadata, guint first)
{
  g_autoptr (EmberTextTable) table = ember_text_table_new ();
  const EmberMetadataRow *rows = ember_struct_table_get_row (metadata, 0);
  guint i = first;

  ember_text_table_add_column (table, "", false);
  ember_text_table_add_column (table, "", false);
  for (; i < metadata->row_ids->len && rows[i].section == rows[first].section; i++)
    if (g_str_equal (rows[i].entry.id, "java.flags"))
      add_flag_rows (table, &rows[i].entry);
    else
      add_row (table, rows[i].entry.label, rows[i].entry.value);
  if (first > 0)
    printf ("%s:\n", rows[first].section);
  ember_text_table_print (table);
  puts ("");
  return i;
}

bool
ember_command_info (EmberRequest *request, GError **error)
{
  const EmberProfile *profile = request->profile;
  g_autoptr (EmberTableModel) metadata = ember_metadata_table_new (request->profile);
  g_autoptr (EmberTableModel) metrics = ember_metrics_table_new (request->profile);
  g_autoptr (GArray) notices = ember_profile_merge_notices (profile);
  g_autoptr (GPtrArray) columns = nullptr;

  if (request->format == EMBER_TABLE_FORMAT_JSON)
    return print_json (request, metadata, metrics, error);

  if (request->format == EMBER_TABLE_FORMAT_CSV)
    columns = ember_table_model_list_exported (metrics);
  else
    {
      for (guint row = 0; row < metadata->row_ids->len;)
        row = print_section (metadata, row);
      columns = ember_table_model_list_displayed (metrics, "id,label,total,samples,threads");
    }
  if (!ember_print_columns (request, metrics, columns, error))
    return false;
  for (guint i = 0; i < notices->len; i++)
    ember_print_notice ("%s", g_array_index (notices, EmberMergedNotice, i).message);
  return true;
}
