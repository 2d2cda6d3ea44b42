#include <glib/gi18n.h>

#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  GPtrArray *listings;
} InstructionsTable;

typedef struct
{
  const EmberListing *listing;
  guint32 index;
  const EmberInstruction *instruction;
  const EmberFrame *location; /* nullptr if the line is unknown */
} InstructionRow;

/* There are several listings only for functions of one name, so there are few. */
static InstructionRow
get_row (EmberTableModel *model, guint32 row_id)
{
  const GPtrArray *listings = ((InstructionsTable *) model)->listings;
  InstructionRow row = { .listing = g_ptr_array_index (listings, 0), .index = row_id };

  for (guint i = 1; row.index >= row.listing->instructions->len; i++)
    {
      g_assert (i < listings->len);
      row.index -= row.listing->instructions->len;
      row.listing = g_ptr_array_index (listings, i);
    }
  row.instruction = ember_listing_get (row.listing, row.index);
  if (row.instruction->location != EMBER_NONE)
    row.location = ember_symbols_get_frame (model->slice->symbols, row.instruction->location);
  return row;
}

static EmberCostSummary
get_costs (EmberTableModel *model, guint32 row_id)
{
  const InstructionRow row = get_row (model, row_id);

  return row.listing->costs[row.index];
}

static bool
starts_section (EmberTableModel *model, guint32 row_id)
{
  return get_row (model, row_id).instruction->starts_block;
}

static EmberValue
get_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (
      ember_symbols_get_function (model->slice->symbols, get_row (model, row_id).listing->function)->name);
}

static EmberValue
get_offset (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_row (model, row_id).instruction->offset };
}

static void
format_offset (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const InstructionRow row = get_row (model, row_id);

  g_string_printf (cell->text, "+0x%" G_GINT64_MODIFIER "x", row.instruction->offset);
  cell->is_monospace = true;
  cell->is_dimmed = !row.instruction->starts_block && row.listing->error_message == nullptr;
}

static EmberValue
get_address (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const InstructionRow row = get_row (model, row_id);

  return (EmberValue){ .is_null = row.listing->error_message != nullptr, .integer = row.instruction->address };
}

static EmberValue
get_file (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberFrame *location = get_row (model, row_id).location;

  return ember_value_for_text (location != nullptr ? location->file : nullptr);
}

static EmberValue
get_line (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberFrame *location = get_row (model, row_id).location;

  return location != nullptr ? (EmberValue){ .integer = location->line } : (EmberValue){ .is_null = true };
}

static void
format_line (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberFrame *location = get_row (model, row_id).location;

  if (location != nullptr)
    ember_table_cell_set_line (cell, location);
}

static EmberValue
get_starts_block (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = starts_section (model, row_id) };
}

static EmberValue
get_instruction (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const InstructionRow row = get_row (model, row_id);
  char *text = ember_listing_dup_text (row.listing, row.index);

  return (EmberValue){ .is_null = text == nullptr, .text = text, .storage = text };
}

static void
format_instruction (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const InstructionRow row = get_row (model, row_id);
  g_autofree char *text = ember_listing_dup_text (row.listing, row.index);

  ember_str_append (cell->text, ember_str (text));
  cell->is_monospace = true;
  if (row.instruction->target != EMBER_NONE)
    g_string_assign (cell->secondary_text, row.instruction->target <= row.index ? " ↑" : " ↓");
}

/* Without the binary there are only offsets. */
static bool
configure_code_column (EmberTableModel *model, EmberColumnSpec *column)
{
  const GPtrArray *listings = ((InstructionsTable *) model)->listings;

  for (guint i = 0; i < listings->len; i++)
    if (((const EmberListing *) g_ptr_array_index (listings, i))->error_message == nullptr)
      return true;
  column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

static void
instructions_table_finalize (EmberTableModel *model)
{
  g_ptr_array_unref (((InstructionsTable *) model)->listings);
}

static const EmberColumnSpec columns[] = {
  { "name", N_ ("Method"), EMBER_VALUE_TEXT, .get_value = get_name },
  { "offset", N_ ("Offset"), EMBER_VALUE_OFFSET, get_offset, .format_cell = format_offset },
  { "address", N_ ("Address"), EMBER_VALUE_NUMBER, .get_value = get_address },
  { "file", N_ ("File"), EMBER_VALUE_TEXT, .get_value = get_file },
  { "line", N_ ("Line"), EMBER_VALUE_NUMBER, get_line, format_line, .configure = configure_code_column },
  { "starts_block", N_ ("Starts Block"), EMBER_VALUE_FLAG, .get_value = get_starts_block },
  { "instruction", N_ ("Instruction"), EMBER_VALUE_TEXT, get_instruction, format_instruction,
    .configure = configure_code_column },
};

static const EmberTableModelClass instructions_table_class = {
  .instance_size = sizeof (InstructionsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_costs,
  .starts_section = starts_section,
  .primary_cost = EMBER_COST_KIND_SELF,
  .finalize = instructions_table_finalize,
};

EmberTableModel *
ember_instructions_table_new (EmberSlice *slice, GPtrArray *listings)
{
  InstructionsTable *self = ember_table_model_new (&instructions_table_class, slice);
  guint32 n_rows = 0;

  self->listings = g_ptr_array_ref (listings);
  for (guint i = 0; i < listings->len; i++)
    n_rows += ((const EmberListing *) g_ptr_array_index (listings, i))->instructions->len;
  ember_table_model_set_row_count (&self->base, n_rows);
  ember_table_model_add_columns (
      &self->base,
      "name,offset,address,self,total,self_samples,file,line,starts_block,instruction," EMBER_RELATION_COLUMNS,
      EMBER_COLUMN_EXPORTED | EMBER_COLUMN_OMITS_ZERO);
  ember_table_model_add_columns (&self->base, "self_change,total_change", 0);
  return &self->base;
}
