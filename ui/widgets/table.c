#include "ui/widgets/table-private.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (EmberTable, ember_table, ADW_TYPE_BIN)

EmberTableModel *
ember_table_get_model (EmberTable *self)
{
  return self->model;
}

guint32
ember_table_get_row_id (EmberTable *self, guint row)
{
  g_assert (row < self->row_ids->len);
  return g_array_index (self->row_ids, guint32, row);
}

void
ember_table_clear_job_data (gpointer data)
{
  g_clear_pointer ((EmberTableModel **) data, ember_table_model_unref);
}

char *
ember_table_format_row (EmberTable *self, guint row)
{
  GString *text = g_string_new (nullptr);
  g_auto (EmberTableCell) cell;

  ember_table_cell_init (&cell);
  for (guint i = 0; i < self->columns->len && row < ember_table_count_rows (self); i++)
    {
      ember_table_model_format_cell (self->model, &ember_table_get_column (self, i)->spec,
                                     ember_table_get_row_id (self, row), &cell);
      if (i > 0)
        g_string_append_c (text, '\t');
      g_string_append (text, cell.tooltip->len > 0 ? cell.tooltip->str : cell.text->str);
    }
  return g_string_free (text, false);
}

void
ember_table_describe_selection (EmberTable *self)
{
  g_autofree char *text = ember_table_format_row (self, ember_row_model_get_selected (self->rows));

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static guint
get_column_index (gpointer object)
{
  return GPOINTER_TO_UINT (g_object_get_data (object, "column"));
}

/* Returns the index of the column that labels a row: the first that expands, or else 0. */
static guint
get_name_column (EmberTable *self)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (ember_table_get_column (self, i)->width == EMBER_WIDTH_EXPAND)
      return i;
  return 0;
}

/* GTK 4.8 has no API for the accessible name of a row. */
static void
set_row_label (EmberCell *cell, const char *label)
{
  GtkWidget *row = GTK_WIDGET (cell);

  while (row != nullptr && gtk_accessible_get_accessible_role (GTK_ACCESSIBLE (row)) != GTK_ACCESSIBLE_ROLE_ROW)
    row = gtk_widget_get_parent (row);
  if (row != nullptr)
    gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

static bool
matches_search (EmberTable *self, const EmberTableCell *cell)
{
  const EmberSearch *search = ember_session_get_search (self->session);

  if (cell->entry == EMBER_NONE || search->frame_mask == nullptr)
    return ember_search_matches (search, cell->frame);

  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (EmberFrameId));

  ember_slice_get_frames (self->model->slice, cell->entry, cell->entry_length, frames);
  for (guint i = 0; i < frames->len; i++)
    if (ember_search_matches (search, g_array_index (frames, EmberFrameId, i)))
      return true;
  return false;
}

static void
fill_cell (EmberTable *self, EmberCell *cell, const EmberTableBinding *binding)
{
  const guint row = gtk_list_item_get_position (binding->item);

  /* During a change, `row_ids` and the list model are inconsistent. A refresh follows. */
  if (self->is_changing || row >= ember_table_count_rows (self))
    return;

  const EmberColumnSpec *column = &ember_table_get_column (self, binding->column_index)->spec;
  EmberCellContent *content = ember_cell_begin_change (cell);

  ember_table_model_format_cell (self->model, column, ember_table_get_row_id (self, row), &content->base);
  content->base.starts_section &= row > 0;
  content->symbols = ember_session_get_profile (self->session)->symbols;
  if (self->delegate->decorate != nullptr)
    self->delegate->decorate (self->owner, row, column->id, content);
  content->is_highlighted |= matches_search (self, &content->base);
  ember_cell_end_change (cell);
  if (binding->column_index == get_name_column (self))
    set_row_label (cell, content->base.text->str);
}

static void
setup_cell (GtkListItemFactory *factory, GtkListItem *item, EmberTable *self)
{
  gtk_list_item_set_child (item, g_object_new (EMBER_TYPE_CELL, nullptr));
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, EmberTable *self)
{
  const EmberTableBinding binding = { item, get_column_index (factory) };

  g_hash_table_insert (self->bindings, gtk_list_item_get_child (item), g_memdup2 (&binding, sizeof binding));
  fill_cell (self, EMBER_CELL (gtk_list_item_get_child (item)), &binding);
}

static void
unbind_cell (GtkListItemFactory *factory, GtkListItem *item, EmberTable *self)
{
  g_hash_table_remove (self->bindings, gtk_list_item_get_child (item));
}

static int
record_compared_column (gconstpointer a, gconstpointer b, gpointer column)
{
  EMBER_TABLE (gtk_widget_get_ancestor (GTK_WIDGET (gtk_column_view_column_get_column_view (column)), EMBER_TYPE_TABLE))
      ->compared_column = get_column_index (column);
  return GTK_ORDERING_SMALLER;
}

/* GTK 4.8 has no API for the heading that was clicked, but its sorter calls that column's sorter first. */
static void
on_sorter_changed (EmberTable *self, GtkSorterChange change, GtkSorter *sorter)
{
  if (self->is_changing)
    return;

  const GtkOrdering ordering = gtk_sorter_compare (sorter, self, self->rows);

  if (ordering == GTK_ORDERING_EQUAL)
    return;

  const EmberColumnSpec *column = &ember_table_get_column (self, self->compared_column)->spec;
  const bool is_reversed =
      column->id == self->sort_column_id && (ordering == GTK_ORDERING_LARGER) != ember_column_is_descending (column);

  self->sort_column_id = column->id;
  self->delegate->sorted (self->owner, (EmberSortOrder){ column->id, is_reversed });
}

/* Waits until the list has been laid out with its current rows, which all have the same height. */
static gboolean
reveal_selected (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  EmberTable *self = EMBER_TABLE (widget);
  const guint row = ember_row_model_get_selected (self->rows);
  const double page = gtk_adjustment_get_page_size (self->scroll), top = gtk_adjustment_get_value (self->scroll);
  const double height = gtk_adjustment_get_upper (self->scroll) / MAX (ember_table_count_rows (self), 1);

  if (self->needs_layout)
    {
      self->needs_layout = false;
      return G_SOURCE_CONTINUE;
    }
  if (row != EMBER_NONE && (row * height < top - height || (row + 1) * height > top + page + height))
    gtk_adjustment_set_value (self->scroll, round ((row * height - page / 2) / height) * height);
  else if (row != EMBER_NONE)
    gtk_adjustment_clamp_page (self->scroll, row * height, (row + 1) * height);
  self->reveal_tick = 0;
  return G_SOURCE_REMOVE;
}

static void
ember_table_dispose (GObject *object)
{
  EMBER_TABLE (object)->is_changing = true;

  G_OBJECT_CLASS (ember_table_parent_class)->dispose (object);
}

/* The table is one tab stop, and holds the focus itself: row widgets are recycled, and would lose it. */
static gboolean
ember_table_focus (GtkWidget *widget, GtkDirectionType direction)
{
  return !gtk_widget_is_focus (widget) && gtk_widget_grab_focus (widget);
}

static void
ember_table_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  GTK_WIDGET_CLASS (ember_table_parent_class)->system_setting_changed (widget, setting);
  ember_table_queue_fit_columns (EMBER_TABLE (widget));
}

static void
ember_table_finalize (GObject *object)
{
  EmberTable *self = EMBER_TABLE (object);

  g_hash_table_unref (self->bindings);
  g_array_unref (self->columns);
  g_object_unref (self->rows);
  g_clear_pointer (&self->row_ids, g_array_unref);
  g_clear_pointer (&self->model, ember_table_model_unref);

  G_OBJECT_CLASS (ember_table_parent_class)->finalize (object);
}

static void
ember_table_class_init (EmberTableClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_table_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_table_finalize;
  GTK_WIDGET_CLASS (klass)->focus = ember_table_focus;
  GTK_WIDGET_CLASS (klass)->system_setting_changed = ember_table_system_setting_changed;
  GTK_WIDGET_CLASS (klass)->query_tooltip = ember_table_query_tooltip;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "embertable");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
ember_table_init (EmberTable *self)
{
  GtkWidget *scrolled = gtk_scrolled_window_new ();

  self->rows = g_object_new (EMBER_TYPE_ROW_MODEL, nullptr);
  self->bindings = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
  self->columns = g_array_new (false, false, sizeof (EmberTableColumn));
  self->view = g_object_new (GTK_TYPE_COLUMN_VIEW, "model", self->rows, "reorderable", false, nullptr);
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (scrolled), GTK_WIDGET (self->view));
  self->scroll = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scrolled));
  adw_bin_set_child (ADW_BIN (self), scrolled);
  gtk_widget_set_can_focus (scrolled, false);
  gtk_widget_set_focusable (GTK_WIDGET (self), true);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), true);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Table"), -1);

  g_signal_connect_object (gtk_column_view_get_sorter (self->view), "changed", G_CALLBACK (on_sorter_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_scrolled_window_get_hadjustment (GTK_SCROLLED_WINDOW (scrolled)), "notify::page-size",
                           G_CALLBACK (ember_table_queue_fit_columns), self, G_CONNECT_SWAPPED);
  ember_table_add_controllers (self);
}

EmberTable *
ember_table_new (const EmberTableDelegate *delegate, EmberSession *session, gpointer owner)
{
  EmberTable *self = g_object_new (EMBER_TYPE_TABLE, nullptr);

  self->delegate = delegate;
  self->session = session;
  self->owner = owner;
  gtk_widget_set_vexpand (GTK_WIDGET (self), true);
  if (delegate->title != nullptr)
    gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, ember_table_get_title (self),
                                    -1);
  return self;
}

const char *
ember_table_get_title (EmberTable *self)
{
  return self->delegate->title != nullptr ? _ (self->delegate->title) : nullptr;
}

static void
append_view_column (EmberTable *self, guint index)
{
  const EmberTableColumn *column = ember_table_get_column (self, index);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) view_column = gtk_column_view_column_new (column->spec.title, factory);
  g_autoptr (GtkSorter) sorter = nullptr;

  /* Sorting by stack would format the stack of every sample. */
  if (self->delegate->sorted != nullptr && column->spec.type != EMBER_VALUE_LIST)
    sorter = GTK_SORTER (gtk_custom_sorter_new (record_compared_column, view_column, nullptr));
  g_object_set_data (G_OBJECT (factory), "column", GUINT_TO_POINTER (index));
  g_object_set_data (G_OBJECT (view_column), "column", GUINT_TO_POINTER (index));
  g_signal_connect (factory, "setup", G_CALLBACK (setup_cell), self);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), self);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cell), self);
  g_object_set (view_column, "expand", column->width == EMBER_WIDTH_EXPAND, "resizable", true, "sorter", sorter,
                nullptr);
  gtk_column_view_append_column (self->view, view_column);

  /* GtkColumnViewColumn has no API to align or ellipsize its heading. */
  GtkWidget *heading = gtk_widget_get_last_child (gtk_widget_get_first_child (GTK_WIDGET (self->view)));
  GtkWidget *box = heading != nullptr ? gtk_widget_get_first_child (heading) : nullptr;

  if (box != nullptr && ember_column_is_numeric (&column->spec))
    gtk_widget_set_halign (box, GTK_ALIGN_END);
  else if (box != nullptr && GTK_IS_LABEL (gtk_widget_get_first_child (box)))
    gtk_label_set_ellipsize (GTK_LABEL (gtk_widget_get_first_child (box)), PANGO_ELLIPSIZE_END);
}

static void
show_sort_order (EmberTable *self)
{
  const EmberSortOrder order = self->model->sort_order;

  self->sort_column_id = g_intern_string (order.column_id);
  for (guint i = 0; i < self->columns->len; i++)
    {
      g_autoptr (GtkColumnViewColumn) view_column = g_list_model_get_item (gtk_column_view_get_columns (self->view), i);
      const EmberColumnSpec *column = &ember_table_get_column (self, i)->spec;
      const bool is_descending = order.is_reversed != ember_column_is_descending (column);

      if (column->id == self->sort_column_id)
        gtk_column_view_sort_by_column (self->view, view_column,
                                        is_descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
    }
}

static bool
is_same_column (const EmberTableColumn *first, const EmberTableColumn *second)
{
  return first->spec.id == second->spec.id && first->spec.title == second->spec.title && first->width == second->width;
}

/* Leading columns that are unchanged keep their widgets, and so the width that the user gave them. */
void
ember_table_set_columns (EmberTable *self, EmberTableModel *model, const EmberColumnChoice *choices)
{
  GArray *columns = ember_table_resolve_columns (model, choices);
  const guint n_previous_columns = self->columns->len;
  guint n_unchanged = 0;

  while (n_unchanged < MIN (columns->len, n_previous_columns) &&
         is_same_column (ember_table_get_column (self, n_unchanged),
                         &g_array_index (columns, EmberTableColumn, n_unchanged)))
    n_unchanged++;

  self->is_changing = true;
  for (guint i = n_previous_columns; i-- > n_unchanged;)
    {
      g_autoptr (GtkColumnViewColumn) view_column = g_list_model_get_item (gtk_column_view_get_columns (self->view), i);

      gtk_column_view_remove_column (self->view, view_column);
    }
  ember_table_model_ref (model);
  g_clear_pointer (&self->model, ember_table_model_unref);
  self->model = model;
  g_array_unref (self->columns);
  self->columns = columns;
  for (guint i = n_unchanged; i < columns->len; i++)
    append_view_column (self, i);
  if (n_unchanged < MAX (columns->len, n_previous_columns))
    ember_table_fit_columns (self);
  if (self->delegate->sorted != nullptr)
    show_sort_order (self);
}

/* List items are only positions, so those that exist before and after are kept, with their widgets. */
void
ember_table_set_rows (EmberTable *self, GArray *row_ids)
{
  const guint n_kept = MIN (row_ids->len, ember_table_count_rows (self));

  self->is_changing = true;
  g_array_ref (row_ids);
  g_clear_pointer (&self->row_ids, g_array_unref);
  self->row_ids = row_ids;
  ember_row_model_set_selected (self->rows, EMBER_NONE);
  gtk_adjustment_set_value (self->scroll, 0);
  ember_table_splice (self, n_kept, ember_table_count_rows (self) - n_kept, row_ids->len - n_kept);
}

void
ember_table_set_model (EmberTable *self, EmberTableModel *model, const EmberColumnChoice *choices)
{
  ember_table_set_columns (self, model, choices);
  ember_table_set_rows (self, model->row_ids);
}

void
ember_table_splice (EmberTable *self, guint position, guint n_removed, guint n_added)
{
  self->is_changing = true;
  ember_row_model_splice (self->rows, position, n_removed, n_added);
  self->is_changing = false;
  self->needs_layout = true;
  ember_table_refresh (self);
}

void
ember_table_refresh (EmberTable *self)
{
  GHashTableIter iter;
  gpointer cell, binding;

  for (g_hash_table_iter_init (&iter, self->bindings); g_hash_table_iter_next (&iter, &cell, &binding);)
    fill_cell (self, cell, binding);
}

void
ember_table_set_selected_row (EmberTable *self, guint row)
{
  ember_row_model_set_selected (self->rows, row);
  ember_table_describe_selection (self);
}

void
ember_table_select (EmberTable *self, guint row)
{
  ember_table_set_selected_row (self, row);
  if (row != EMBER_NONE && self->reveal_tick == 0)
    self->reveal_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), reveal_selected, nullptr, nullptr);
}
