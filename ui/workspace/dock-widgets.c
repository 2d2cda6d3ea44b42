#include "ui/workspace/dock-widgets.h"

#include "ui/workspace/layout.h"

const char *
ember_dock_get_front (GtkWidget *descendant)
{
  GtkNotebook *notebook = GTK_NOTEBOOK (gtk_widget_get_ancestor (descendant, GTK_TYPE_NOTEBOOK));
  GObject *page;

  if (notebook == nullptr)
    return nullptr;
  page = g_object_get_data (G_OBJECT (notebook), EMBER_DOCK_INITIAL_PAGE);
  if (page == nullptr)
    page = G_OBJECT (gtk_notebook_get_nth_page (notebook, gtk_notebook_get_current_page (notebook)));
  return g_object_get_data (page, EMBER_DOCK_VIEW);
}

GtkWidget *
ember_dock_find_page (GtkWidget *root, const char *view)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  for (g_ptr_array_add (pending, root); pending->len > 0;)
    {
      GtkWidget *widget = g_ptr_array_steal_index (pending, pending->len - 1);

      if (GTK_IS_PANED (widget))
        {
          g_ptr_array_add (pending, gtk_paned_get_start_child (GTK_PANED (widget)));
          g_ptr_array_add (pending, gtk_paned_get_end_child (GTK_PANED (widget)));
        }
      for (int i = 0; GTK_IS_NOTEBOOK (widget) && i < gtk_notebook_get_n_pages (GTK_NOTEBOOK (widget)); i++)
        if (g_object_get_data (G_OBJECT (gtk_notebook_get_nth_page (GTK_NOTEBOOK (widget), i)), EMBER_DOCK_VIEW) ==
            view)
          return gtk_notebook_get_nth_page (GTK_NOTEBOOK (widget), i);
    }
  return nullptr;
}

GtkWidget *
ember_dock_get_first_area (GtkWidget *widget)
{
  while (GTK_IS_PANED (widget))
    widget = gtk_paned_get_start_child (GTK_PANED (widget));
  return widget;
}

const char *
ember_dock_find_successor (GtkWidget *root, const char *view)
{
  GtkWidget *page = ember_dock_find_page (root, view);
  GtkNotebook *area = GTK_NOTEBOOK (gtk_widget_get_ancestor (page, GTK_TYPE_NOTEBOOK));
  GtkWidget *split = gtk_widget_get_parent (GTK_WIDGET (area));
  const int index = gtk_notebook_page_num (area, page);
  const int n_pages = gtk_notebook_get_n_pages (area);
  GtkWidget *sibling;

  if (n_pages > 1)
    return g_object_get_data (G_OBJECT (gtk_notebook_get_nth_page (area, index + 1 < n_pages ? index + 1 : index - 1)),
                              EMBER_DOCK_VIEW);
  if (!GTK_IS_PANED (split))
    return nullptr;
  sibling = gtk_paned_get_start_child (GTK_PANED (split));
  if (sibling == GTK_WIDGET (area))
    sibling = gtk_paned_get_end_child (GTK_PANED (split));
  return ember_dock_get_front (ember_dock_get_first_area (sibling));
}

/* The recursion depth is that of the layout, which is bounded. */
/* NOLINTBEGIN(misc-no-recursion) */
void
ember_dock_position_dividers (GtkWidget *widget, int width, int height)
{
  const EmberLayout *split = g_object_get_data (G_OBJECT (widget), EMBER_DOCK_LAYOUT);
  int position;

  if (!GTK_IS_PANED (widget))
    return;
  position = (int) (split->ratio * (split->is_vertical ? height : width) + 0.5);
  if (position != gtk_paned_get_position (GTK_PANED (widget)))
    gtk_paned_set_position (GTK_PANED (widget), position);
  ember_dock_position_dividers (gtk_paned_get_start_child (GTK_PANED (widget)), split->is_vertical ? width : position,
                                split->is_vertical ? position : height);
  ember_dock_position_dividers (gtk_paned_get_end_child (GTK_PANED (widget)),
                                split->is_vertical ? width : width - position - 1,
                                split->is_vertical ? height - position - 1 : height);
}

/* A paned or a notebook that is destroyed with a focus child accesses its window, which is already nullptr. Both keep a
 * focus child after the focused widget, such as a row, has been removed. */
void
ember_dock_clear_focus (GtkWidget *widget)
{
  if (widget == nullptr || gtk_widget_get_root (widget) == nullptr)
    return;
  if (gtk_widget_get_focus_child (widget) != nullptr)
    {
      gtk_root_set_focus (gtk_widget_get_root (widget), nullptr);
      gtk_widget_set_focus_child (widget, nullptr);
    }
  if (GTK_IS_PANED (widget))
    {
      ember_dock_clear_focus (gtk_paned_get_start_child (GTK_PANED (widget)));
      ember_dock_clear_focus (gtk_paned_get_end_child (GTK_PANED (widget)));
    }
}
/* NOLINTEND(misc-no-recursion) */
