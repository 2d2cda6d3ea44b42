#include "ui/views/lines/line-table.h"

#include "model/analysis/methods.h"

static constexpr int MIN_NAME_WIDTH = 130;

static EmberFrameId
get_frame_id (const EmberLineTable *self, guint row)
{
  return ember_lines_table_get_line (ember_table_get_model (self->table), ember_table_get_row_id (self->table, row))
      ->frame;
}

static const EmberFrame *
get_frame (const EmberLineTable *self, EmberFrameId frame_id)
{
  return ember_symbols_get_frame (ember_table_get_model (self->table)->slice->symbols, frame_id);
}

/* The row of the stacks with no own frame has no method. */
static bool
has_method (const EmberLineTable *self, guint row)
{
  return !ember_cost_summary_is_empty (
      &ember_lines_table_get_line (ember_table_get_model (self->table), ember_table_get_row_id (self->table, row))
           ->costs);
}

/* A line's frame may be newer than the search's frame mask, so the name cell uses the frame of its method. */
static void
decorate_cell (gpointer owner, guint row, const char *column_id, EmberCellContent *cell)
{
  const EmberLineTable *self = owner;

  if (cell->base.frame != EMBER_NONE && has_method (self, row))
    cell->base.frame = ember_slice_get_methods (ember_table_get_model (self->table)->slice)
                           ->frames[get_frame (self, cell->base.frame)->function];
}

static void
on_selected (gpointer owner, guint row)
{
  const EmberLineTable *self = owner;
  const EmberFrameId frame_id = get_frame_id (self, row);

  if (!has_method (self, row))
    return;
  ember_session_select (self->session, get_frame (self, frame_id)->function, nullptr);
  ember_session_set_location (self->session, frame_id);
}

static void
on_activated (gpointer owner, guint row)
{
  on_selected (owner, row);
  ember_session_reveal (((EmberLineTable *) owner)->session, "source");
}

static void
on_sorted (gpointer owner, EmberSortOrder order)
{
  const EmberLineTable *self = owner;

  self->sorted (self->owner, order);
}

GtkWidget *
ember_line_table_init (EmberLineTable *self, EmberSession *session)
{
  static const EmberTableDelegate delegate = { .decorate = decorate_cell,
                                               .selected = on_selected,
                                               .activated = on_activated,
                                               .has_context_menu = true,
                                               .min_name_width = MIN_NAME_WIDTH };
  static const EmberTableDelegate sorting_delegate = { .decorate = decorate_cell,
                                                       .selected = on_selected,
                                                       .activated = on_activated,
                                                       .sorted = on_sorted,
                                                       .has_context_menu = true,
                                                       .min_name_width = MIN_NAME_WIDTH };

  self->table = ember_table_new (self->sorted != nullptr ? &sorting_delegate : &delegate, session, self);
  self->session = session;
  return GTK_WIDGET (self->table);
}

void
ember_line_table_set_model (EmberLineTable *self, EmberTableModel *model, bool shows_source)
{
  const EmberColumnChoice columns[] = {
    { .ids = "name" },
    { shows_source ? "file" : "", .width = 120, .is_optional = true },
    { "line", .width = 54 },
    { model->slice->other == nullptr ? "self,own,total" : "self,off_cpu", .width = shows_source ? 66 : 0 },
    { .ids = "before,after,change,ratio" },
    { .ids = shows_source ? "source" : nullptr },
    {},
  };

  ember_table_set_model (self->table, model, columns);
}

void
ember_line_table_select (EmberLineTable *self, EmberFunctionId function, EmberFrameId frame_id)
{
  const guint n_rows = ember_table_get_model (self->table)->row_ids->len;
  const EmberFrame *target = frame_id != EMBER_NONE ? get_frame (self, frame_id) : nullptr;
  guint row = 0;

  if (target != nullptr)
    function = target->function;
  for (; row < n_rows; row++)
    {
      const EmberFrame *frame = get_frame (self, get_frame_id (self, row));

      if (frame->function == function && (target == nullptr || frame->line == target->line))
        break;
    }
  ember_table_select (self->table, row < n_rows ? row : EMBER_NONE);
}
