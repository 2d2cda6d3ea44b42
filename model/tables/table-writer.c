#include "model/tables/table-writer.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <stdio.h>

#include "model/base/csv.h"
#include "model/compare/difference.h"
#include "model/compare/noise.h"

static constexpr gsize FLUSH_SIZE = 64 * 1024;

void
ember_json_append_string (GString *json, const char *text)
{
  if (text == nullptr)
    g_string_append (json, "null");
  /* Text from a capture holds no control character but the tab, so nearly all needs no escaping. */
  else if (strpbrk (text, "\"\\\t\n") == nullptr)
    g_string_append_c (g_string_append (g_string_append_c (json, '"'), text), '"');
  else
    {
      g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);
      g_autofree char *quoted = json_to_string (node, false);

      g_string_append (json, quoted);
    }
}

static void
append_integer (GString *output, const char *format, guint64 integer)
{
  char digits[24];

  g_string_append_len (output, digits, snprintf (digits, sizeof digits, format, integer));
}

/* For the types whose notation is the same in CSV and JSON. */
static void
append_scalar (GString *output, EmberValueType type, const EmberValue *value)
{
  if (type == EMBER_VALUE_WEIGHT || type == EMBER_VALUE_AMOUNT)
    ember_metric_append_exact (value->metric, output, value->integer);
  else if (type == EMBER_VALUE_REAL)
    ember_csv_append_number (output, value->real);
  else if (type == EMBER_VALUE_FLAG)
    g_string_append (output, value->integer ? "true" : "false");
  else
    append_integer (output,
                    type == EMBER_VALUE_TIME || type == EMBER_VALUE_SIGNED ? "%" G_GINT64_FORMAT : "%" G_GUINT64_FORMAT,
                    value->integer);
}

static void
append_json_value (GString *json, EmberValueType type, const EmberValue *value)
{
  if (value->is_null)
    g_string_append (json, "null");
  else if (type == EMBER_VALUE_TEXT || type == EMBER_VALUE_FUNCTION)
    ember_json_append_string (json, value->text);
  else if (type == EMBER_VALUE_LIST)
    {
      g_string_append_c (json, '[');
      for (const char *const *item = value->list; *item != nullptr; item++)
        ember_json_append_string (g_string_append (json, item > value->list ? ", " : ""), *item);
      g_string_append_c (json, ']');
    }
  else
    append_scalar (json, type, value);
}

static void
append_csv_value (GString *csv, EmberValueType type, const EmberValue *value)
{
  if (value->is_null)
    return;
  if (type == EMBER_VALUE_TEXT || type == EMBER_VALUE_FUNCTION)
    ember_csv_append_string (csv, value->text);
  else if (type == EMBER_VALUE_LIST)
    {
      g_autofree char *joined = g_strjoinv (";", (char **) value->list);

      ember_csv_append_string (csv, joined);
    }
  else
    append_scalar (csv, type, value);
}

void
ember_markdown_append_text (GString *markdown, const char *text)
{
  for (; *text != '\0'; text++)
    {
      if (strchr ("\\`*_[]<>|&~!$", *text) != nullptr)
        g_string_append_c (markdown, '\\');
      g_string_append_c (markdown, *text == '\n' ? ' ' : *text);
      /* A word joiner stops automatic links to people, issues and hosts. */
      if (*text == '@' || *text == '#' || (*text == ':' && text[1] == '/'))
        g_string_append (markdown, "&NoBreak;");
    }
}

static void
append_markdown_header (GString *markdown, const GPtrArray *columns)
{
  for (guint i = 0; i < columns->len; i++)
    ember_markdown_append_text (g_string_append (markdown, i > 0 ? " | " : "| "),
                                ((const EmberColumnSpec *) g_ptr_array_index (columns, i))->title);
  g_string_append (markdown, " |\n|");
  for (guint i = 0; i < columns->len; i++)
    g_string_append (markdown, ember_column_is_numeric (g_ptr_array_index (columns, i)) ? "--:|" : "---|");
  g_string_append_c (markdown, '\n');
}

static void
append_markdown_cell (GString *markdown, const EmberColumnSpec *column, const EmberTableCell *cell)
{
  const char *emphasis = !isnan (cell->heat) && !cell->is_dimmed && cell->text->len > 0 ? "**" : "";
  const bool has_full_name = column->type == EMBER_VALUE_FUNCTION && cell->tooltip->len > 0;

  ember_markdown_append_text (g_string_append (g_string_append_c (markdown, ' '), emphasis),
                              has_full_name ? cell->tooltip->str : cell->text->str);
  g_string_append (g_string_append (markdown, emphasis), " |");
}

static void
append_overall_change (GString *json, EmberSlice *slice)
{
  const EmberOverallChange overall = ember_noise_get_overall_change (slice);

  g_string_append_printf (json, ", \"before_runs\": %u, \"runs\": %u", ember_slice_count_runs (slice->other),
                          ember_slice_count_runs (slice));
  if (isnan (overall.ratio) || ember_noise_get_kind (slice) != EMBER_NOISE_KIND_MEASURED)
    return;
  ember_csv_append_number (g_string_append (json, ", \"overall\": {\"ratio\": "), overall.ratio);
  ember_csv_append_number (g_string_append (json, ", \"low\": "), overall.low);
  ember_csv_append_number (g_string_append (json, ", \"high\": "), overall.high);
  g_string_append_c (json, '}');
}

static void
append_json_header (GString *json, EmberSlice *slice)
{
  ember_json_append_string (g_string_append (json, "{\"metric\": "), slice->metric->spec.id);
  g_string_append_printf (json, ", \"unit\": \"%s\", \"total\": ", ember_unit_get_id (slice->metric->spec.unit));
  ember_metric_append_exact (slice->metric, json, slice->total.weight);
  if (ember_relation_is_comparison (slice->query->relation))
    {
      g_string_append_printf (json,
                              ", \"basis\": \"%s\", \"before_total\": ", ember_basis_get_id (slice->query->relation));
      ember_metric_append_exact (slice->other->metric, json, slice->other->total.weight);
      append_overall_change (json, slice);
    }
  g_string_append_printf (json, ", \"samples\": %" G_GUINT64_FORMAT ", \"rows\": ", slice->total.count);
}

static void
append_header (GString *output, const EmberTableSelection *selection, EmberTableFileFormat format)
{
  if (format == EMBER_TABLE_FORMAT_JSON)
    {
      if (selection->model->slice != nullptr)
        append_json_header (output, selection->model->slice);
      g_string_append_c (output, '[');
      return;
    }
  if (format == EMBER_TABLE_FORMAT_MARKDOWN)
    {
      append_markdown_header (output, selection->columns);
      return;
    }

  for (guint i = 0; i < selection->columns->len; i++)
    {
      const EmberColumnSpec *column = g_ptr_array_index (selection->columns, i);

      if (format == EMBER_TABLE_FORMAT_CSV)
        ember_csv_append_string (g_string_append (output, i > 0 ? "," : ""), column->id);
      else
        g_string_append_printf (output, "%s%s", i > 0 ? "\t" : "", column->title);
    }
  g_string_append_c (output, '\n');
}

static void
append_row (
    GString *output, const EmberTableSelection *selection, EmberTableFileFormat format, guint row, EmberTableCell *cell)
{
  if (format == EMBER_TABLE_FORMAT_JSON)
    g_string_append (output, row > 0 ? ",\n  {" : "\n  {");
  for (guint i = 0; i < selection->columns->len; i++)
    {
      const EmberColumnSpec *column = g_ptr_array_index (selection->columns, i);
      g_auto (EmberValue) value = ember_table_model_get_value (selection->model, column, selection->row_ids[row]);

      if (format == EMBER_TABLE_FORMAT_JSON)
        {
          ember_json_append_string (i > 0 ? g_string_append (output, ", ") : output, column->id);
          append_json_value (g_string_append (output, ": "), column->type, &value);
        }
      else if (format == EMBER_TABLE_FORMAT_CSV)
        append_csv_value (i > 0 ? g_string_append_c (output, ',') : output, column->type, &value);
      else if (format == EMBER_TABLE_FORMAT_MARKDOWN)
        {
          ember_table_model_format_cell (selection->model, column, selection->row_ids[row], cell);
          append_markdown_cell (g_string_append (output, i > 0 ? "" : "|"), column, cell);
        }
      else
        {
          ember_table_model_format_cell (selection->model, column, selection->row_ids[row], cell);
          g_string_append_printf (
              output, "%s%*s%s", i > 0 ? "\t" : "", (int) (2 * cell->depth), "",
              g_strdelimit (cell->tooltip->len > 0 ? cell->tooltip->str : cell->text->str, "\n", ';'));
        }
    }
  g_string_append_c (output, format == EMBER_TABLE_FORMAT_JSON ? '}' : '\n');
}

bool
ember_table_write (const EmberTableSelection *selection,
                   EmberTableFileFormat format,
                   GOutputStream *stream,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GString) output = g_string_new (nullptr);
  g_auto (EmberTableCell) cell;

  ember_table_cell_init (&cell);
  append_header (output, selection, format);
  for (guint row = 0; row < selection->n_rows; row++)
    {
      append_row (output, selection, format, row, &cell);
      if (output->len < FLUSH_SIZE)
        continue;
      if (!g_output_stream_write_all (stream, output->str, output->len, nullptr, cancellable, error))
        return false;
      g_string_truncate (output, 0);
    }
  if (format == EMBER_TABLE_FORMAT_JSON)
    g_string_append (output, selection->model->slice != nullptr ? "\n]}\n" : "\n]");
  return g_output_stream_write_all (stream, output->str, output->len, nullptr, cancellable, error);
}
