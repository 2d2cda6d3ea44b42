/* The pointer and the keyboard in an EmberTable. */
#include "ui/widgets/table-private.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"
#include "ui/widgets/paint.h"

static void
on_chosen (EmberTable *self, guint row)
{
  ember_table_describe_selection (self);
  if (self->delegate->selected != nullptr && row < ember_table_count_rows (self))
    self->delegate->selected (self->owner, row);
}

static void
on_activated (EmberTable *self, guint row)
{
  if (self->delegate->activated != nullptr && row < ember_table_count_rows (self))
    self->delegate->activated (self->owner, row);
}

static gboolean
apply_scroll (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  EmberTable *self = EMBER_TABLE (widget);

  gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) + self->pending_scroll);
  self->pending_scroll = 0;
  self->scroll_tick = 0;
  return G_SOURCE_REMOVE;
}

/* On GTK 4.8, scrolling up twice within a frame moves the list far down, so the deltas are accumulated. */
static gboolean
on_scroll (EmberTable *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  if (dy == 0 || gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller)) & GDK_SHIFT_MASK)
    return false;
  self->pending_scroll += dy * ember_get_scroll_step (controller, ember_measure_row (GTK_WIDGET (self)));
  if (self->scroll_tick == 0)
    self->scroll_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), apply_scroll, nullptr, nullptr);
  return true;
}

static EmberCell *
pick_cell (EmberTable *self, double x, double y, guint *row)
{
  GtkWidget *picked = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);
  const EmberTableBinding *binding = g_hash_table_lookup (self->bindings, picked);

  *row = binding != nullptr ? gtk_list_item_get_position (binding->item) : EMBER_NONE;
  return *row < ember_table_count_rows (self) ? EMBER_CELL (picked) : nullptr;
}

static void
choose_row (EmberTable *self, guint row)
{
  ember_table_select (self, row);
  on_chosen (self, row);
}

static void
on_pressed (EmberTable *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  guint row;
  EmberCell *cell = pick_cell (self, x, y, &row);
  graphene_point_t point;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (cell == nullptr || !gtk_widget_compute_point (GTK_WIDGET (self), GTK_WIDGET (cell),
                                                    &GRAPHENE_POINT_INIT ((float) x, (float) y), &point))
    return;

  if (gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == GDK_BUTTON_SECONDARY &&
      self->delegate->has_context_menu)
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      choose_row (self, row);
    }
  else if (self->delegate->tree_command != nullptr && ember_cell_has_expander_at (cell, (double) point.x))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      self->delegate->tree_command (self->owner, row, EMBER_TREE_COMMAND_TOGGLE);
    }
}

static void
on_released (EmberTable *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  guint row;

  if (gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_SECONDARY && self->delegate->has_context_menu &&
      pick_cell (self, x, y, &row) != nullptr)
    ember_show_context_menu (GTK_WIDGET (self), x, y);
}

gboolean
ember_table_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  guint row;
  EmberCell *cell = pick_cell (EMBER_TABLE (widget), x, y, &row);

  if (cell == nullptr)
    return false;

  const EmberTableCell *content = &ember_cell_get_content (cell)->base;

  if (content->text->len == 0 || !ember_may_show_tooltip (widget))
    return false;
  gtk_tooltip_set_text (tooltip, content->tooltip->len > 0 ? content->tooltip->str : content->text->str);
  return true;
}

static void
copy_row (EmberTable *self, guint row)
{
  g_autofree char *text = ember_table_format_row (self, row);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
}

static double
get_row_height (EmberTable *self)
{
  GHashTableIter iter;
  gpointer cell;

  for (g_hash_table_iter_init (&iter, self->bindings); g_hash_table_iter_next (&iter, &cell, nullptr);)
    if (gtk_widget_get_height (cell) > 0)
      return gtk_widget_get_height (cell);
  return ember_measure_row (GTK_WIDGET (self));
}

/* Returns the row that `key` moves the selection to, or EMBER_NONE if it is not a navigation key. */
static guint
find_target_row (EmberTable *self, guint key)
{
  const guint selected = ember_row_model_get_selected (self->rows);
  const gint64 row = selected != EMBER_NONE ? (gint64) selected : -1;
  const gint64 last_row = (gint64) ember_table_count_rows (self) - 1;
  const gint64 rows_per_page = MAX ((gint64) (gtk_adjustment_get_page_size (self->scroll) / get_row_height (self)), 1);

  switch (key)
    {
    case GDK_KEY_Up:
    case GDK_KEY_KP_Up:
      return (guint) MAX (row - 1, 0);
    case GDK_KEY_Down:
    case GDK_KEY_KP_Down:
      return (guint) MIN (row + 1, last_row);
    case GDK_KEY_Page_Up:
    case GDK_KEY_KP_Page_Up:
      return (guint) MAX (row - rows_per_page, 0);
    case GDK_KEY_Page_Down:
    case GDK_KEY_KP_Page_Down:
      return (guint) MIN (row + rows_per_page, last_row);
    case GDK_KEY_Home:
    case GDK_KEY_KP_Home:
      return 0;
    case GDK_KEY_End:
    case GDK_KEY_KP_End:
      return (guint) last_row;
    default:
      return EMBER_NONE;
    }
}

static void
show_menu_at_row (EmberTable *self, guint row)
{
  const double page_size = gtk_adjustment_get_page_size (self->scroll);
  const double row_bottom = (row + 1.0) * get_row_height (self) - gtk_adjustment_get_value (self->scroll);

  ember_show_context_menu (GTK_WIDGET (self), gtk_widget_get_width (GTK_WIDGET (self)) / 4.0,
                           gtk_widget_get_height (GTK_WIDGET (self)) - page_size + CLAMP (row_bottom, 0, page_size));
}

static gboolean
on_key (EmberTable *self, guint key, guint code, GdkModifierType state)
{
  const bool has_control = (state & GDK_CONTROL_MASK) != 0;
  const guint row = ember_row_model_get_selected (self->rows);
  const bool in_tree = self->delegate->tree_command != nullptr && row != EMBER_NONE;

  if (state & GDK_ALT_MASK || ember_table_count_rows (self) == 0)
    return false;

  if (find_target_row (self, key) != EMBER_NONE)
    choose_row (self, find_target_row (self, key));
  else if (ember_is_context_menu_key (key, state) && self->delegate->has_context_menu && row != EMBER_NONE)
    show_menu_at_row (self, row);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    on_activated (self, row);
  else if (key == GDK_KEY_c && has_control && row != EMBER_NONE)
    copy_row (self, row);
  else if (key == GDK_KEY_Right && in_tree)
    self->delegate->tree_command (self->owner, row,
                                  has_control ? EMBER_TREE_COMMAND_EXPAND_HOTTEST : EMBER_TREE_COMMAND_EXPAND);
  else if (key == GDK_KEY_Left && in_tree)
    self->delegate->tree_command (self->owner, row, EMBER_TREE_COMMAND_COLLAPSE);
  else if ((key == GDK_KEY_asterisk || key == GDK_KEY_KP_Multiply) && self->delegate->tree_command != nullptr)
    self->delegate->tree_command (self->owner, row, EMBER_TREE_COMMAND_EXPAND_ALL);
  else
    return false;
  return true;
}

static void
add_controller (EmberTable *self, gpointer controller, const char *signal, GCallback callback)
{
  gtk_event_controller_set_propagation_phase (ember_add_controller (GTK_WIDGET (self), controller, signal, callback),
                                              GTK_PHASE_CAPTURE);
}

void
ember_table_add_controllers (EmberTable *self)
{
  GtkEventController *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, nullptr);

  g_signal_connect_swapped (self->rows, "chosen", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activated), self);
  add_controller (self, click, "pressed", G_CALLBACK (on_pressed));
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_released), self);
  add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  if (gtk_check_version (4, 14, 0) != nullptr)
    add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
                    G_CALLBACK (on_scroll));
}
