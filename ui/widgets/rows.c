#include "ui/widgets/rows.h"

struct _EmberRowModel
{
  GObject parent_instance;

  guint n_rows;
  guint selected;
};

static guint chosen_signal;

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return EMBER_ROW_MODEL (model)->n_rows;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < EMBER_ROW_MODEL (model)->n_rows ? g_object_new (G_TYPE_OBJECT, nullptr) : nullptr;
}

static void
list_iface_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static GtkBitset *
get_selection (GtkSelectionModel *model, guint position, guint n_items)
{
  const guint selected = EMBER_ROW_MODEL (model)->selected;

  return selected != GTK_INVALID_LIST_POSITION ? gtk_bitset_new_range (selected, 1) : gtk_bitset_new_empty ();
}

static gboolean
is_selected (GtkSelectionModel *model, guint position)
{
  return position == EMBER_ROW_MODEL (model)->selected;
}

static gboolean
select_item (GtkSelectionModel *model, guint position, gboolean exclusive)
{
  ember_row_model_set_selected (EMBER_ROW_MODEL (model), position);
  g_signal_emit (model, chosen_signal, 0, position);
  return true;
}

static void
selection_iface_init (GtkSelectionModelInterface *iface)
{
  iface->get_selection_in_range = get_selection;
  iface->is_selected = is_selected;
  iface->select_item = select_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (EmberRowModel,
                               ember_row_model,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_iface_init)
                                   G_IMPLEMENT_INTERFACE (GTK_TYPE_SELECTION_MODEL, selection_iface_init))

static void
ember_row_model_class_init (EmberRowModelClass *klass)
{
  chosen_signal = g_signal_new ("chosen", EMBER_TYPE_ROW_MODEL, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
ember_row_model_init (EmberRowModel *self)
{
  self->selected = GTK_INVALID_LIST_POSITION;
}

/* Removals and additions are separate signals: given both in one, GtkListView fetches every added item to search for
 * the removed ones. */
void
ember_row_model_splice (EmberRowModel *self, guint position, guint n_removed, guint n_added)
{
  guint selected = self->selected;

  if (selected != GTK_INVALID_LIST_POSITION && selected >= position + n_removed)
    selected = selected - n_removed + n_added;
  else if (selected >= position)
    selected = GTK_INVALID_LIST_POSITION;
  if (selected != self->selected)
    ember_row_model_set_selected (self, GTK_INVALID_LIST_POSITION);
  self->n_rows -= n_removed;
  if (n_removed > 0)
    g_list_model_items_changed (G_LIST_MODEL (self), position, n_removed, 0);
  self->n_rows += n_added;
  if (n_added > 0)
    g_list_model_items_changed (G_LIST_MODEL (self), position, 0, n_added);
  ember_row_model_set_selected (self, selected);
}

guint
ember_row_model_get_selected (EmberRowModel *self)
{
  return self->selected;
}

void
ember_row_model_set_selected (EmberRowModel *self, guint position)
{
  const guint changed[] = { self->selected, position < self->n_rows ? position : GTK_INVALID_LIST_POSITION };

  self->selected = changed[1];
  for (gsize i = 0; i < G_N_ELEMENTS (changed) && changed[0] != changed[1]; i++)
    if (changed[i] < self->n_rows)
      gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), changed[i], 1);
}
