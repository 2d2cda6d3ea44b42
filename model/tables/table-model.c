#include "model/tables/table-model.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/tables/cost-columns.h"

gpointer
ember_table_model_new (const EmberTableModelClass *klass, EmberSlice *slice)
{
  g_return_val_if_fail (klass->instance_size >= sizeof (EmberTableModel), nullptr);

  EmberTableModel *self = g_atomic_rc_box_alloc0 (klass->instance_size);

  self->klass = klass;
  self->primary_cost = klass->primary_cost;
  self->columns = g_array_new (false, false, sizeof (EmberColumnSpec));
  self->row_ids = g_array_new (false, false, sizeof (guint32));
  ember_set_slice (&self->slice, slice);
  return self;
}

static void
table_model_finalize (gpointer data)
{
  EmberTableModel *self = data;

  if (self->klass->finalize != nullptr)
    self->klass->finalize (self);
  g_array_unref (self->columns);
  g_array_unref (self->row_ids);
  ember_set_slice (&self->slice, nullptr);
}

EmberTableModel *
ember_table_model_ref (EmberTableModel *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_table_model_unref (EmberTableModel *self)
{
  g_atomic_rc_box_release_full (self, table_model_finalize);
}

static const EmberColumnSpec *
find_spec (const EmberColumnSpec *specs, gsize n_specs, EmberStr id)
{
  for (gsize i = 0; i < n_specs; i++)
    if (ember_str_is (id, specs[i].id))
      return &specs[i];
  return nullptr;
}

void
ember_table_model_add_columns (EmberTableModel *self, const char *ids, EmberColumnFlags flags)
{
  for (EmberStr remaining_ids = ember_str (ids); remaining_ids.length > 0;)
    {
      const EmberStr id = ember_str_take_until (&remaining_ids, ',');
      const EmberColumnSpec *spec = find_spec (self->klass->columns, self->klass->n_columns, id);
      EmberColumnSpec column;

      if (spec == nullptr)
        spec = find_spec (ember_cost_columns, ember_n_cost_columns, id);
      g_assert (spec != nullptr);

      column = *spec;
      column.title = _ (spec->title);
      column.flags |= flags;
      if (column.configure == nullptr || column.configure (self, &column))
        g_array_append_val (self->columns, column);
    }
}

void
ember_table_model_set_row_count (EmberTableModel *self, guint32 n_rows)
{
  g_array_set_size (self->row_ids, n_rows);
  for (guint32 row = 0; row < n_rows; row++)
    g_array_index (self->row_ids, guint32, row) = row;
}

const EmberColumnSpec *
ember_table_model_find_column (const EmberTableModel *self, const char *id)
{
  return find_spec (&g_array_index (self->columns, EmberColumnSpec, 0), self->columns->len, ember_str (id));
}

GPtrArray *
ember_table_model_list_displayed (const EmberTableModel *self, const char *ids)
{
  GPtrArray *displayed = g_ptr_array_new ();

  for (EmberStr remaining_ids = ember_str (ids); remaining_ids.length > 0;)
    {
      const EmberStr id = ember_str_take_until (&remaining_ids, ',');

      for (guint i = 0; i < self->columns->len; i++)
        {
          EmberColumnSpec *column = &g_array_index (self->columns, EmberColumnSpec, i);
          const bool is_other_metric = ember_str_is (id, "*") && g_str_has_prefix (column->id, "self:");

          if ((is_other_metric || ember_str_is (id, column->id)) && !(column->flags & EMBER_COLUMN_REDUNDANT))
            g_ptr_array_add (displayed, column);
        }
    }
  return displayed;
}

GPtrArray *
ember_table_model_list_exported (const EmberTableModel *self)
{
  GPtrArray *exported = g_ptr_array_new ();

  for (guint i = 0; i < self->columns->len; i++)
    if (g_array_index (self->columns, EmberColumnSpec, i).flags & EMBER_COLUMN_EXPORTED)
      g_ptr_array_add (exported, &g_array_index (self->columns, EmberColumnSpec, i));
  return exported;
}

EmberValue
ember_table_model_get_value (EmberTableModel *self, const EmberColumnSpec *column, guint32 row_id)
{
  return column->get_value (self, column, row_id);
}

bool
ember_column_is_descending (const EmberColumnSpec *self)
{
  return self->type == EMBER_VALUE_COUNT || self->type == EMBER_VALUE_WEIGHT || self->type == EMBER_VALUE_AMOUNT ||
         self->type == EMBER_VALUE_REAL || self->type == EMBER_VALUE_SIGNED || self->type == EMBER_VALUE_FLAG;
}

bool
ember_column_is_numeric (const EmberColumnSpec *self)
{
  return self->type == EMBER_VALUE_NUMBER || self->type == EMBER_VALUE_TIME ||
         (ember_column_is_descending (self) && self->type != EMBER_VALUE_FLAG);
}

void
ember_table_cell_init (EmberTableCell *self)
{
  *self = (EmberTableCell){ .text = g_string_new (nullptr),
                            .secondary_text = g_string_new (nullptr),
                            .tooltip = g_string_new (nullptr) };
}

void
ember_table_cell_clear (EmberTableCell *self)
{
  g_string_free (self->text, true);
  g_string_free (self->secondary_text, true);
  g_string_free (self->tooltip, true);
}

static void
format_value (const EmberTableModel *self, EmberValueType type, const EmberValue *value, EmberTableCell *cell)
{
  switch (type)
    {
    case EMBER_VALUE_TEXT:
    case EMBER_VALUE_FUNCTION:
      g_string_assign (cell->text, value->text);
      break;
    case EMBER_VALUE_LIST:
      for (const char *const *item = value->list; *item != nullptr; item++)
        g_string_append_printf (cell->text, "%s%s", item > value->list ? ";" : "", *item);
      break;
    case EMBER_VALUE_FLAG:
      g_string_assign (cell->text, value->integer ? _ ("yes") : _ ("no"));
      break;
    case EMBER_VALUE_OFFSET:
      g_string_printf (cell->text, "+0x%" G_GINT64_MODIFIER "x", value->integer);
      break;
    case EMBER_VALUE_NUMBER:
      g_string_printf (cell->text, "%" G_GUINT64_FORMAT, value->integer);
      break;
    case EMBER_VALUE_SIGNED:
      g_string_printf (cell->text, "%'" G_GINT64_FORMAT, (gint64) value->integer);
      break;
    case EMBER_VALUE_COUNT:
      if (value->integer > 0)
        g_string_assign (cell->text, ember_format_count (value->integer).text);
      break;
    case EMBER_VALUE_TIME:
      g_string_assign (cell->text, ember_format_time ((gint64) value->integer, 1000).text);
      break;
    case EMBER_VALUE_WEIGHT:
      ember_table_cell_set_weight (cell, self->slice, value->integer);
      break;
    case EMBER_VALUE_AMOUNT:
      g_string_assign (cell->text, ember_metric_format_compact (value->metric, value->integer).text);
      break;
    case EMBER_VALUE_REAL:
      g_string_assign (cell->text, ember_format_ratio (value->real).text);
      break;
    default:
      g_assert_not_reached ();
    }
}

void
ember_table_model_format_cell (EmberTableModel *self,
                               const EmberColumnSpec *column,
                               guint32 row_id,
                               EmberTableCell *cell)
{
  *cell = (EmberTableCell){ .text = g_string_truncate (cell->text, 0),
                            .secondary_text = g_string_truncate (cell->secondary_text, 0),
                            .tooltip = g_string_truncate (cell->tooltip, 0),
                            .heat = (double) NAN,
                            .frame = EMBER_NONE,
                            .entry = EMBER_NONE,
                            .is_numeric = ember_column_is_numeric (column),
                            .starts_section =
                                self->klass->starts_section != nullptr && self->klass->starts_section (self, row_id) };
  if (column->format_cell != nullptr)
    {
      column->format_cell (self, column, row_id, cell);
      return;
    }

  g_auto (EmberValue) value = column->get_value (self, column, row_id);

  if (!value.is_null)
    format_value (self, column->type, &value, cell);
}

typedef struct
{
  double number;
  const char *text; /* nullptr in a column of numbers */
  guint32 row_id;
  bool is_null;
} SortKey;

/* Text is sorted as it is displayed: a Java method by its class, not by its package. */
static SortKey
get_sort_key (
    EmberTableModel *self, const EmberColumnSpec *column, guint32 row_id, GStringChunk *texts, EmberTableCell *cell)
{
  if (column->get_sort_key != nullptr)
    return (SortKey){ .number = column->get_sort_key (self, column, row_id), .row_id = row_id };

  g_auto (EmberValue) value = column->get_value (self, column, row_id);

  if (value.is_null)
    return (SortKey){ .row_id = row_id, .is_null = true };
  if (column->type == EMBER_VALUE_TEXT || column->type == EMBER_VALUE_FUNCTION || column->type == EMBER_VALUE_LIST)
    {
      ember_table_model_format_cell (self, column, row_id, cell);
      return (SortKey){ .text = g_string_chunk_insert_const (texts, cell->text->str), .row_id = row_id };
    }
  if (column->type == EMBER_VALUE_SIGNED)
    return (SortKey){ .number = (double) (gint64) value.integer, .row_id = row_id };
  return (SortKey){ .number = column->type == EMBER_VALUE_REAL ? value.real : (double) value.integer,
                    .row_id = row_id };
}

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer descending)
{
  const SortKey *first = a, *second = b;

  if (first->is_null || second->is_null)
    return first->is_null - second->is_null;

  const int order = first->text != second->text ? g_ascii_strcasecmp (first->text, second->text)
                                                : EMBER_COMPARE (first->number, second->number);

  return descending != nullptr ? -order : order;
}

void
ember_table_model_sort (EmberTableModel *self, const EmberColumnSpec *column, bool reversed, GCancellable *cancellable)
{
  if (column == nullptr ||
      (g_strcmp0 (column->id, self->sort_order.column_id) == 0 && reversed == self->sort_order.is_reversed))
    return;
  if (self->klass->sort_rows != nullptr &&
      self->klass->sort_rows (self, column, ember_column_is_descending (column) != reversed, cancellable))
    {
      self->sort_order = (EmberSortOrder){ column->id, reversed };
      return;
    }

  g_autoptr (GArray) keys = g_array_new (false, false, sizeof (SortKey));
  g_autoptr (GStringChunk) texts = g_string_chunk_new (1 << 16);
  g_auto (EmberTableCell) cell;

  ember_table_cell_init (&cell);
  for (guint row = 0; row < self->row_ids->len; row++)
    {
      const SortKey key = get_sort_key (self, column, ember_table_model_get_row_id (self, row), texts, &cell);

      if (!ember_memory_poll_append (keys, cancellable))
        return;
      g_array_append_val (keys, key);
    }
  g_array_sort_with_data (keys, compare_keys, GINT_TO_POINTER (ember_column_is_descending (column) != reversed));
  for (guint row = 0; row < keys->len; row++)
    g_array_index (self->row_ids, guint32, row) = g_array_index (keys, SortKey, row).row_id;
  self->sort_order = (EmberSortOrder){ column->id, reversed };
}
