#include "model/tables/struct-table.h"

#include <glib/gi18n.h>

typedef struct
{
  EmberTableModel base;
  GArray *rows;
  gpointer owner;
  GDestroyNotify release;
} StructTable;

gconstpointer
ember_struct_table_get_row (const EmberTableModel *model, guint32 row_id)
{
  GArray *rows = ((const StructTable *) model)->rows;

  g_assert (row_id < rows->len);
  return rows->data + (gsize) row_id * g_array_get_element_size (rows);
}

EmberValue
ember_struct_table_get_member (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  gconstpointer member = (const char *) ember_struct_table_get_row (model, row_id) + column->parameter;

  if (column->type == EMBER_VALUE_TEXT)
    return ember_value_for_text (*(const char *const *) member);
  if (column->type == EMBER_VALUE_FLAG)
    return (EmberValue){ .integer = *(const bool *) member };
  if (column->type == EMBER_VALUE_REAL)
    return (EmberValue){ .real = *(const double *) member };

  const gint64 integer = *(const gint64 *) member;

  return (EmberValue){ .is_null = integer < 0 && column->type != EMBER_VALUE_TIME, .integer = (guint64) integer };
}

static void
format_amount (EmberValue value, EmberUnit unit, EmberTableCell *cell)
{
  if (!value.is_null)
    g_string_assign (cell->text, ember_format_amount ((double) value.integer, unit).text);
}

void
ember_struct_table_format_duration (EmberTableModel *model,
                                    const EmberColumnSpec *column,
                                    guint32 row_id,
                                    EmberTableCell *cell)
{
  format_amount (column->get_value (model, column, row_id), EMBER_UNIT_NANOSECONDS, cell);
}

void
ember_struct_table_format_size (EmberTableModel *model,
                                const EmberColumnSpec *column,
                                guint32 row_id,
                                EmberTableCell *cell)
{
  format_amount (column->get_value (model, column, row_id), EMBER_UNIT_BYTES, cell);
}

static void
struct_table_finalize (EmberTableModel *model)
{
  StructTable *self = (StructTable *) model;

  g_array_unref (self->rows);
  if (self->release != nullptr)
    self->release (self->owner);
}

static const EmberTableModelClass struct_table_class = {
  .instance_size = sizeof (StructTable),
  .finalize = struct_table_finalize,
};

EmberTableModel *
ember_struct_table_new (
    const EmberColumnSpec *columns, gsize n_columns, GArray *rows, gpointer owner, GDestroyNotify release)
{
  StructTable *self = ember_table_model_new (&struct_table_class, nullptr);

  self->rows = g_array_ref (rows);
  self->owner = owner;
  self->release = release;
  for (gsize i = 0; i < n_columns; i++)
    {
      EmberColumnSpec column = columns[i];

      column.title = _ (column.title);
      column.flags |= EMBER_COLUMN_EXPORTED;
      g_array_append_val (self->base.columns, column);
    }
  ember_table_model_set_row_count (&self->base, rows->len);
  return &self->base;
}
