#include "app/cli/output.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "app/cli/terminal.h"
#include "model/compare/relation.h"
#include "model/store/names.h"

/* A tree is indented up to this depth, and a deeper row has its depth as a number. */
static constexpr guint MAX_INDENT = 60;

void
ember_print_notice (const char *format, ...)
{
  g_autofree char *message = nullptr;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  fflush (stdout);
  fprintf (stderr, _ ("emberline: notice: %s\n"), message);
}

void
ember_print_caption (const EmberSlice *slice)
{
  g_autofree char *caption = ember_slice_describe (slice);

  printf ("%s\n\n", caption);
}

void
ember_print_omitted_count (guint64 n_omitted_rows)
{
  if (n_omitted_rows > 0)
    printf (
        ngettext ("\n%s more row; --limit 0 shows all.\n", "\n%s more rows; --limit 0 shows all.\n", n_omitted_rows),
        ember_format_count (n_omitted_rows).text);
}

static void
add_text_cell (EmberTextTable *table, const EmberTableCell *cell, const char *text, guint indent_width)
{
  g_autofree char *indented = nullptr;

  text += strspn (text, " \t");
  if (cell->depth < MAX_INDENT)
    indented = g_strdup_printf ("%*s%s", (int) (cell->depth * indent_width), "", text);
  else
    indented = g_strdup_printf ("%*s[%u] %s", (int) MAX_INDENT, "", cell->depth, text);
  ember_text_table_add_cell (table, g_strdelimit (indented, "\n", ' '));
}

/* A weight takes two cells: its amount and its share. */
static void
add_weight_cells (EmberTextTable *table,
                  const EmberColumnSpec *column,
                  const EmberValue *value,
                  const EmberTableCell *cell)
{
  if (value->integer > 0 || column->flags & EMBER_COLUMN_OMITS_ZERO)
    {
      ember_text_table_add_cell (table, cell->secondary_text->str);
      ember_text_table_add_cell (table, cell->text->str);
      return;
    }
  ember_text_table_add_cell (table, ember_metric_format_compact (value->metric, 0).text);
  ember_text_table_add_cell (table, ember_format_share (0, 0).text);
}

/* A terminal has no tooltips, so text is printed unabridged, except for the long names of native code. */
static void
add_cell (
    EmberTextTable *table, EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  g_auto (EmberValue) value = ember_table_model_get_value (model, column, row_id);
  g_autofree char *text = nullptr;

  ember_table_model_format_cell (model, column, row_id, cell);
  if (column->type == EMBER_VALUE_WEIGHT)
    add_weight_cells (table, column, &value, cell);
  else if (column->type == EMBER_VALUE_TEXT)
    add_text_cell (table, cell, value.is_null ? "" : value.text, 2);
  else if (column->type == EMBER_VALUE_FUNCTION)
    {
      const EmberFunction *function = ember_symbols_get_frame_function (model->slice->symbols, cell->frame);

      text = function->language == EMBER_LANGUAGE_NATIVE ? ember_function_dup_label (function)
                                                         : ember_function_dup_title (function);
      add_text_cell (table, cell, text, 1);
    }
  else
    {
      if (column->type == EMBER_VALUE_NUMBER && !value.is_null)
        text = g_strdup_printf ("%" G_GUINT64_FORMAT, value.integer);
      else if (column->type == EMBER_VALUE_OFFSET)
        text = g_strconcat (cell->starts_section ? "▸ " : "  ", cell->text->str, nullptr);
      else if (column->type == EMBER_VALUE_LIST)
        text = g_strconcat (cell->text->str, cell->secondary_text->str, nullptr);
      ember_text_table_add_cell (table, text != nullptr ? text : cell->text->str);
    }
}

static bool
print_terminal_table (const EmberTableSelection *selection, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberTextTable) table = ember_text_table_new ();
  g_auto (EmberTableCell) cell;

  ember_table_cell_init (&cell);
  for (guint i = 0; i < selection->columns->len; i++)
    {
      const EmberColumnSpec *column = g_ptr_array_index (selection->columns, i);

      ember_text_table_add_column (table, column->title, ember_column_is_numeric (column));
      if (column->type == EMBER_VALUE_WEIGHT)
        ember_text_table_add_column (table, "", true);
    }
  for (guint row = 0; row < selection->n_rows; row++)
    {
      /* The array of cells, of which a column has at most two, may double. */
      if (row % 4096 == 0 && !ember_memory_poll (4 * sizeof (char *) * row * selection->columns->len, cancellable))
        return ember_cancellable_check (cancellable, error);
      for (guint i = 0; i < selection->columns->len; i++)
        add_cell (table, selection->model, g_ptr_array_index (selection->columns, i), selection->row_ids[row], &cell);
    }
  ember_text_table_print (table);
  return true;
}

static bool
print_rows (const EmberRequest *request, EmberTableModel *model, const GPtrArray *columns, guint n_rows, GError **error)
{
  const EmberTableSelection selection = { model, columns, (const guint32 *) (gpointer) model->row_ids->data, n_rows };
  g_autoptr (GOutputStream) stream = nullptr;

  if (request->format == EMBER_TABLE_FORMAT_TEXT)
    return print_terminal_table (&selection, request->cancellable, error);

  fflush (stdout);
  stream = g_unix_output_stream_new (STDOUT_FILENO, false);
  if (ember_table_write (&selection, request->format, stream, nullptr, error))
    return true;
  g_prefix_error (error, _ ("The output could not be written: "));
  return false;
}

bool
ember_print_columns (const EmberRequest *request, EmberTableModel *model, const GPtrArray *columns, GError **error)
{
  return print_rows (request, model, columns, model->row_ids->len, error);
}

static const EmberColumnSpec *
resolve_column (const EmberTableModel *model, const char *option, const char *id, GError **error)
{
  const EmberColumnSpec *column = ember_table_model_find_column (model, id);
  g_autoptr (GString) ids = g_string_new (nullptr);

  if (column != nullptr)
    return column;
  for (guint i = 0; i < model->columns->len; i++)
    g_string_append_printf (ids, "%s%s", i > 0 ? ", " : "", g_array_index (model->columns, EmberColumnSpec, i).id);
  ember_set_usage_error (error, _ ("%s: there is no column “%s”. Choose from %s."), option, id, ids->str);
  return nullptr;
}

static GPtrArray *
choose_columns (const EmberRequest *request,
                const EmberTableModel *model,
                const char *terminal_column_ids,
                GError **error)
{
  if (request->column_ids == nullptr &&
      (request->format == EMBER_TABLE_FORMAT_TEXT || request->format == EMBER_TABLE_FORMAT_MARKDOWN) &&
      terminal_column_ids != nullptr)
    return ember_table_model_list_displayed (model, terminal_column_ids);
  if (request->column_ids == nullptr)
    return ember_table_model_list_exported (model);

  g_auto (GStrv) ids = g_strsplit (*request->column_ids != '\0' ? request->column_ids : " ", ",", -1);
  g_autoptr (GPtrArray) columns = g_ptr_array_new ();

  for (char **id = ids; *id != nullptr; id++)
    {
      const EmberColumnSpec *column = resolve_column (model, "--columns", g_strstrip (*id), error);

      if (column == nullptr)
        return nullptr;
      if (!g_ptr_array_find (columns, column, nullptr))
        g_ptr_array_add (columns, (gpointer) column);
    }
  return g_steal_pointer (&columns);
}

GPtrArray *
ember_prepare_table (const EmberRequest *request,
                     EmberTableModel *model,
                     const char *terminal_column_ids,
                     GError **error)
{
  g_autoptr (GPtrArray) columns = choose_columns (request, model, terminal_column_ids, error);

  if (columns == nullptr)
    return nullptr;
  if (request->sort_column_id != nullptr)
    {
      const EmberColumnSpec *column = resolve_column (model, "--sort", request->sort_column_id, error);

      if (column == nullptr)
        return nullptr;
      ember_table_model_sort (model, column, request->reverse, request->cancellable);
    }
  /* An analysis that was stopped has left the table incomplete. */
  return ember_cancellable_check (request->cancellable, error) ? g_steal_pointer (&columns) : nullptr;
}

bool
ember_print_table (const EmberRequest *request,
                   EmberTableModel *model,
                   const char *terminal_column_ids,
                   guint64 row_limit,
                   GError **error)
{
  g_autoptr (GPtrArray) columns = ember_prepare_table (request, model, terminal_column_ids, error);
  const guint n_rows = (guint) MIN (model->row_ids->len, row_limit);

  if (columns == nullptr)
    return false;
  if (request->format == EMBER_TABLE_FORMAT_TEXT)
    ember_print_caption (model->slice);
  if (!print_rows (request, model, columns, n_rows, error))
    return false;
  if (request->format == EMBER_TABLE_FORMAT_TEXT)
    ember_print_omitted_count (model->row_ids->len - n_rows);
  return true;
}
