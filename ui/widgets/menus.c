#include "ui/widgets/menus.h"

void
ember_menu_append_text (GMenu *menu, const char *text, const char *action, GVariant *target)
{
  g_autoptr (GString) label = g_string_new (text);
  g_autoptr (GMenuItem) item = nullptr;

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, nullptr);
  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}

void
ember_show_context_menu (GtkWidget *widget, double x, double y)
{
  graphene_point_t point;

  if (gtk_widget_compute_point (widget, GTK_WIDGET (gtk_widget_get_root (widget)),
                                &GRAPHENE_POINT_INIT ((float) x, (float) y), &point))
    gtk_widget_activate_action (widget, "workbench.context-menu", "(dd)", (double) point.x, (double) point.y);
}

GMenuModel *
ember_get_menu (const char *id)
{
  static GtkBuilder *menus;

  if (menus == nullptr)
    menus = gtk_builder_new_from_resource ("/org/emberline/Emberline/ui/menus.ui");
  return G_MENU_MODEL (gtk_builder_get_object (menus, id));
}

void
ember_close_popovers (GtkWidget *widget)
{
  g_autoptr (GPtrArray) widgets = g_ptr_array_new_with_free_func (g_object_unref);

  g_ptr_array_add (widgets, g_object_ref (widget));
  for (guint i = 0; i < widgets->len; i++)
    for (GtkWidget *child = gtk_widget_get_first_child (g_ptr_array_index (widgets, i)); child != nullptr;
         child = gtk_widget_get_next_sibling (child))
      if (gtk_widget_get_mapped (child))
        g_ptr_array_add (widgets, g_object_ref (child));

  /* Nested popovers close before their parents. */
  for (guint i = widgets->len; i-- > 0;)
    if (GTK_IS_POPOVER (g_ptr_array_index (widgets, i)))
      gtk_popover_popdown (g_ptr_array_index (widgets, i));
}
