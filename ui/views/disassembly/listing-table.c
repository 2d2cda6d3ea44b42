#include "ui/views/disassembly/listing-table.h"

/* Highlights the jump target of the selected instruction, and dims the line numbers that differ from its own. */
static void
decorate_cell (gpointer owner, guint row, const char *column_id, EmberCellContent *cell)
{
  const EmberListingTable *self = owner;
  const EmberInstruction *selected =
      self->selected_row != EMBER_NONE ? ember_listing_get (self->listing, self->selected_row) : nullptr;

  if (g_str_equal (column_id, "offset"))
    cell->is_highlighted = selected != nullptr && selected->target == row;
  else if (g_str_equal (column_id, "line"))
    cell->base.is_dimmed =
        selected == nullptr || !ember_listing_is_on_line (self->listing, row, self->slice->symbols, selected->location);
}

static void
select_row (EmberListingTable *self, guint32 row)
{
  self->selected_row = row;
  ember_table_select (self->table, row);
  ember_table_refresh (self->table);
}

static void
on_selected (gpointer owner, guint row)
{
  EmberListingTable *self = owner;

  select_row (self, row);
  if (ember_listing_get (self->listing, row)->location != EMBER_NONE)
    ember_session_set_location (self->session, ember_listing_get (self->listing, row)->location);
}

static void
on_activated (gpointer owner, guint row)
{
  EmberListingTable *self = owner;
  const guint32 target = ember_listing_get (self->listing, row)->target;

  on_selected (self, target != EMBER_NONE ? target : row);
  if (target == EMBER_NONE)
    ember_session_reveal (self->session, "source");
}

GtkWidget *
ember_listing_table_init (EmberListingTable *self, EmberSession *session)
{
  static const EmberTableDelegate delegate = { .decorate = decorate_cell,
                                               .selected = on_selected,
                                               .activated = on_activated };

  *self = (EmberListingTable){ .table = ember_table_new (&delegate, session, self),
                               .session = session,
                               .selected_row = EMBER_NONE };
  return GTK_WIDGET (self->table);
}

void
ember_listing_table_set (EmberListingTable *self, EmberSlice *slice, EmberListing *listing)
{
  const bool has_code = listing->error_message == nullptr;
  const int weight_width = has_code ? 62 : 0;
  const EmberColumnChoice columns[] = {
    { "self,off_cpu", .width = weight_width },
    { .ids = "ratio" },
    { "total", .width = weight_width },
    { .ids = "self_change,total_change" },
    { "line", .width = 44 },
    { "offset", .width = has_code ? 62 : EMBER_WIDTH_EXPAND },
    { .ids = "instruction" },
    {},
  };
  g_autoptr (GPtrArray) listings = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_listing_free);

  g_ptr_array_add (listings, listing);

  g_autoptr (EmberTableModel) model = ember_instructions_table_new (slice, listings);

  self->slice = slice;
  self->listing = listing;
  self->selected_row = EMBER_NONE;
  ember_table_set_model (self->table, model, columns);
}

void
ember_listing_table_show_line (EmberListingTable *self, EmberFrameId frame)
{
  if (self->selected_row == EMBER_NONE ||
      !ember_listing_is_on_line (self->listing, self->selected_row, self->slice->symbols, frame))
    select_row (self, ember_listing_find_hottest (self->listing, self->slice->symbols, frame));
}
