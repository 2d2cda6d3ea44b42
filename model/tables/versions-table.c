#include "model/tables/versions-table.h"

#include <glib/gi18n.h>

#include "model/analysis/lines.h"
#include "model/compare/line-map.h"

typedef struct
{
  guint32 lines[EMBER_N_SIDES]; /* 0 if the version lacks the line */
  EmberCostSummary costs;
} VersionRow;

typedef struct
{
  EmberTableModel base;
  EmberSource *sources[EMBER_N_SIDES];
  GArray *rows;        /* VersionRow */
  GArray *row_of_line; /* guint32, by the later line minus 1 */
} VersionsTable;

static VersionRow *
get_row (EmberTableModel *model, guint32 row_id)
{
  return &g_array_index (((VersionsTable *) model)->rows, VersionRow, row_id);
}

static EmberStr
get_line_text (EmberTableModel *model, guint32 row_id, EmberComparisonSide side)
{
  return ember_source_get_line (((VersionsTable *) model)->sources[side], get_row (model, row_id)->lines[side]);
}

static bool
is_edited (EmberTableModel *model, guint32 row_id)
{
  return get_row (model, row_id)->lines[EMBER_SIDE_BASELINE] == 0 ||
         get_row (model, row_id)->lines[EMBER_SIDE_CANDIDATE] == 0 ||
         !ember_str_equal (ember_str_trim (get_line_text (model, row_id, EMBER_SIDE_BASELINE)),
                           ember_str_trim (get_line_text (model, row_id, EMBER_SIDE_CANDIDATE)));
}

static EmberValue
get_line (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const guint32 line = get_row (model, row_id)->lines[column->parameter];

  return (EmberValue){ .is_null = line == 0, .integer = line };
}

/* An edited line has the sign that a unified diff gives it. */
static void
format_line (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  static const char *const signs[] = { [EMBER_SIDE_BASELINE] = "− ", [EMBER_SIDE_CANDIDATE] = "+ " };
  const guint32 line = get_row (model, row_id)->lines[column->parameter];

  cell->is_dimmed = !is_edited (model, row_id);
  if (line > 0)
    g_string_printf (cell->text, "%s%u", cell->is_dimmed ? "" : signs[column->parameter], line);
}

static EmberValue
get_text (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  char *text = ember_str_to_text (ember_str_trim (get_line_text (model, row_id, column->parameter)));

  return (EmberValue){ .text = text, .storage = text };
}

/* Both versions have to fit in one view, so the indentation is halved. */
static void
format_text (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberStr line = get_line_text (model, row_id, column->parameter);
  g_auto (EmberValue) value = get_text (model, column, row_id);
  gsize indentation = 0;

  for (gsize i = 0; i < line.length && g_ascii_isspace (line.data[i]); i++)
    indentation += line.data[i] == '\t' ? 4 : 1;
  g_string_printf (cell->text, "%*s%s", (int) MIN (indentation / 2, 40), "", value.text);
  cell->is_monospace = true;
  cell->is_dimmed = !is_edited (model, row_id) && ember_cost_summary_is_empty (&get_row (model, row_id)->costs);
}

static EmberCostSummary
get_costs (EmberTableModel *model, guint32 row_id)
{
  return get_row (model, row_id)->costs;
}

static void
versions_table_finalize (EmberTableModel *model)
{
  VersionsTable *self = (VersionsTable *) model;

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    ember_source_unref (self->sources[side]);
  g_array_unref (self->rows);
  g_array_unref (self->row_of_line);
}

static const EmberColumnSpec columns[] = {
  { "earlier_line", N_ ("Line"), EMBER_VALUE_NUMBER, get_line, format_line, .parameter = EMBER_SIDE_BASELINE },
  { "earlier_source", N_ ("Earlier Source"), EMBER_VALUE_TEXT, get_text, format_text,
    .parameter = EMBER_SIDE_BASELINE },
  { "later_line", N_ ("Line"), EMBER_VALUE_NUMBER, get_line, format_line, .parameter = EMBER_SIDE_CANDIDATE },
  { "later_source", N_ ("Later Source"), EMBER_VALUE_TEXT, get_text, format_text, .parameter = EMBER_SIDE_CANDIDATE },
};

static const EmberTableModelClass versions_table_class = {
  .instance_size = sizeof (VersionsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_costs,
  .primary_cost = EMBER_COST_KIND_TOTAL,
  .finalize = versions_table_finalize,
};

static void
add_row (VersionsTable *self, guint32 earlier_line, guint32 later_line)
{
  if (later_line > 0)
    g_array_append_vals (self->row_of_line, &self->rows->len, 1);
  g_array_append_vals (self->rows, &(VersionRow){ .lines = { earlier_line, later_line } }, 1);
}

static void
align_lines (VersionsTable *self)
{
  g_autoptr (GArray) line_map =
      ember_line_map_new (self->sources[EMBER_SIDE_BASELINE], self->sources[EMBER_SIDE_CANDIDATE]);

  for (guint32 line = 1; line < line_map->len; line++)
    {
      const guint32 later_line = g_array_index (line_map, guint32, line);

      while (self->row_of_line->len + 1 < later_line)
        add_row (self, 0, self->row_of_line->len + 1);
      add_row (self, line, later_line > self->row_of_line->len ? later_line : 0);
    }
  while (self->row_of_line->len < ember_source_count_lines (self->sources[EMBER_SIDE_CANDIDATE]))
    add_row (self, 0, self->row_of_line->len + 1);
}

EmberTableModel *
ember_versions_table_new (EmberSlice *slice, EmberSource *earlier, EmberSource *later, const GArray *lines)
{
  if (g_str_equal (earlier->text, later->text))
    return nullptr;

  VersionsTable *self = ember_table_model_new (&versions_table_class, slice);

  self->sources[EMBER_SIDE_BASELINE] = ember_source_ref (earlier);
  self->sources[EMBER_SIDE_CANDIDATE] = ember_source_ref (later);
  self->rows = g_array_new (false, false, sizeof (VersionRow));
  self->row_of_line = g_array_new (false, false, sizeof (guint32));
  align_lines (self);
  for (guint i = 0; i < lines->len; i++)
    {
      const EmberLine *line = &g_array_index (lines, EmberLine, i);
      const guint32 row_id =
          ember_versions_table_find_line (&self->base, ember_symbols_get_frame (slice->symbols, line->frame)->line);

      if (row_id != EMBER_NONE)
        get_row (&self->base, row_id)->costs = line->costs;
    }
  ember_table_model_set_row_count (&self->base, self->rows->len);
  ember_table_model_add_columns (&self->base, "earlier_line,earlier_source,later_line,later_source,before,after,change",
                                 EMBER_COLUMN_EXPORTED);
  return &self->base;
}

guint32
ember_versions_table_find_line (EmberTableModel *model, guint line)
{
  const GArray *row_of_line = ((VersionsTable *) model)->row_of_line;

  return line > 0 && line <= row_of_line->len ? g_array_index (row_of_line, guint32, line - 1) : EMBER_NONE;
}

guint
ember_versions_table_get_later_line (EmberTableModel *model, guint32 row_id)
{
  return get_row (model, row_id)->lines[EMBER_SIDE_CANDIDATE];
}
