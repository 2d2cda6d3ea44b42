/* The table of one event: its fields, the members of its objects, and its stack. */
#include <glib/gi18n.h>

#include "model/events/condition.h"
#include "model/events/event-tables.h"
#include "model/events/field-values.h"
#include "model/store/names.h"

/* The lines of a text that are listed. The command line prints all. */
static constexpr guint MAX_LINES = 1000;

typedef struct
{
  const EmberEventField *parent; /* of a member; otherwise nullptr */
  const EmberEventField *field;  /* nullptr in the row of a frame */
  EmberFieldValue value;
  EmberStr line; /* of a text, if that has several */
  EmberFrameId frame;
} DetailRow;

typedef struct
{
  EmberTableModel base;
  EmberEventTable *table;
  GArray *rows;
} DetailsTable;

static const DetailRow *
get_row (EmberTableModel *model, guint32 row_id)
{
  return &g_array_index (((DetailsTable *) model)->rows, DetailRow, row_id);
}

EmberFrameId
ember_event_details_table_get_frame (EmberTableModel *model, guint32 row_id)
{
  return get_row (model, row_id)->frame;
}

static char *
dup_path (const DetailRow *row)
{
  return row->parent != nullptr ? g_strconcat (row->parent->name, ".", row->field->name, nullptr)
                                : g_strdup (row->field->name);
}

char *
ember_event_details_table_dup_condition (EmberTableModel *model, guint32 row_id)
{
  const DetailRow *row = get_row (model, row_id);

  if (row->field == nullptr || row->line.data != nullptr)
    return nullptr;

  g_autofree char *path = dup_path (row);

  return ember_condition_format (path, row->field, row->value, ((DetailsTable *) model)->table->profile);
}

/* Both columns are exported as they are displayed. */
static EmberValue
get_cell_text (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  g_auto (EmberTableCell) cell;

  ember_table_cell_init (&cell);
  column->format_cell (model, column, row_id, &cell);

  char *text = g_strdup (cell.text->str);

  return (EmberValue){ .text = text, .storage = text };
}

static bool
starts_section (EmberTableModel *model, guint32 row_id)
{
  return get_row (model, row_id)->field == nullptr && (row_id == 0 || get_row (model, row_id - 1)->field != nullptr);
}

static void
format_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const DetailRow *row = get_row (model, row_id);

  cell->is_dimmed = true;
  if (starts_section (model, row_id))
    g_string_assign (cell->text, _ ("Stack"));
  if (row->field == nullptr || (row->line.data != nullptr && row->line.data != row->value.text))
    return;

  g_autofree char *path = dup_path (row);

  g_string_printf (cell->text, "%s%s", row->parent != nullptr ? "    " : "", row->field->label);
  g_string_printf (cell->tooltip, "%s%s%s", path, *row->field->description != '\0' ? "\n" : "",
                   row->field->description);
}

static void
format_value (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberProfile *profile = ((DetailsTable *) model)->table->profile;
  const DetailRow *row = get_row (model, row_id);

  if (row->line.data != nullptr)
    ember_str_append (cell->text, row->line);
  else if (row->field != nullptr)
    ember_field_append_label (row->field, row->value, profile, cell->text);
  if (row->field != nullptr)
    return;

  const EmberFunction *function = ember_symbols_get_frame_function (profile->symbols, row->frame);
  const guint32 line = ember_symbols_get_frame (profile->symbols, row->frame)->line;
  g_autofree char *label = ember_function_dup_label (function);
  g_autofree char *title = ember_function_dup_title (function);

  cell->frame = row->frame;
  g_string_assign (cell->text, label);
  g_string_assign (cell->tooltip, title);
  if (line > 0)
    g_string_append_printf (cell->text, ":%u", line);
}

static void
finalize_table (EmberTableModel *model)
{
  ember_event_table_unref (((DetailsTable *) model)->table);
  g_array_unref (((DetailsTable *) model)->rows);
}

static const EmberColumnSpec columns[] = {
  { "field", N_ ("Field"), EMBER_VALUE_TEXT, get_cell_text, .format_cell = format_name },
  { "value", N_ ("Value"), EMBER_VALUE_TEXT, get_cell_text, .format_cell = format_value },
};

static const EmberTableModelClass details_table_class = {
  .instance_size = sizeof (DetailsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .starts_section = starts_section,
  .finalize = finalize_table,
};

static void
add_field_rows (GArray *rows, DetailRow row)
{
  row.frame = EMBER_NONE;
  if (row.field->kind != EMBER_FIELD_TEXT || row.value.text == nullptr || strchr (row.value.text, '\n') == nullptr)
    {
      g_array_append_val (rows, row);
      return;
    }

  EmberStr text = ember_str (row.value.text);

  for (guint i = 0; i < MAX_LINES && text.length > 0; i++)
    {
      row.line = ember_str_take_until (&text, '\n');
      g_array_append_val (rows, row);
    }
}

/* Leaves out the members that are missing, and the one that the object is named after. */
static void
add_member_rows (GArray *rows, const EmberEventField *parent, const EmberEventObject *object)
{
  for (guint i = 0; i < object->type->fields->len; i++)
    {
      const EmberEventField *field = ember_event_type_get_field (object->type, i);

      if (ember_field_has_value (field, object->values[i]) &&
          !(ember_field_is_textual (field) && ember_field_get_text (field, object->values[i]) == object->text))
        add_field_rows (rows, (DetailRow){ parent, field, .value = object->values[i] });
    }
}

EmberTableModel *
ember_event_details_table_new (EmberEventTable *table, guint32 row, const GArray *frames)
{
  DetailsTable *self = ember_table_model_new (&details_table_class, nullptr);

  self->table = ember_event_table_ref (table);
  self->rows = g_array_new (false, false, sizeof (DetailRow));
  for (guint i = 0; i < table->type->fields->len; i++)
    {
      const EmberEventField *field = ember_event_type_get_field (table->type, i);

      /* The top frame and the members of the thread would push the application's fields out of view. */
      if (table->columns[i] == nullptr || (frames->len > 0 && g_str_equal (field->name, "stackTrace")))
        continue;
      add_field_rows (self->rows, (DetailRow){ .field = field, .value = table->columns[i][row] });
      if (field->kind == EMBER_FIELD_OBJECT && table->columns[i][row].object != nullptr &&
          !g_str_equal (field->name, "eventThread"))
        add_member_rows (self->rows, field, table->columns[i][row].object);
    }
  for (guint i = frames->len; i-- > 0;)
    g_array_append_vals (self->rows, &(DetailRow){ .frame = g_array_index (frames, EmberFrameId, i) }, 1);
  ember_table_model_set_row_count (&self->base, self->rows->len);
  ember_table_model_add_columns (&self->base, "field,value", EMBER_COLUMN_EXPORTED);
  return &self->base;
}
