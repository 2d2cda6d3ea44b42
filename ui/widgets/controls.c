#include "ui/widgets/controls.h"

GtkWidget *
ember_configure_tool_button (GtkWidget *button, const char *icon, const char *tooltip)
{
  g_object_set (button, "icon-name", icon, "tooltip-text", tooltip, "has-frame", false, "focus-on-click", false,
                "valign", GTK_ALIGN_CENTER, nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip, -1);
  return button;
}

void
ember_clear_box (GtkBox *box)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (box))) != nullptr;)
    gtk_box_remove (box, child);
}

/* When a widget is reparented, GTK 4.8 disables the buttons that use the widget's own action group. Inserting the group
 * again restores them. */
static void
on_root_changed (GtkWidget *widget, GParamSpec *pspec, GActionGroup *actions)
{
  if (gtk_widget_get_root (widget) != nullptr)
    gtk_widget_insert_action_group (widget, g_object_get_data (G_OBJECT (actions), "prefix"), actions);
}

void
ember_insert_action_group (GtkWidget *widget, const char *prefix, GActionGroup *actions)
{
  g_object_set_data (G_OBJECT (actions), "prefix", (gpointer) prefix);
  gtk_widget_insert_action_group (widget, prefix, actions);
  g_signal_connect_object (widget, "notify::root", G_CALLBACK (on_root_changed), actions, 0);
}

void
ember_enable_action (GActionMap *actions, const char *name, bool enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (actions, name)), enabled);
}

void
ember_set_action_state (GActionMap *actions, const char *name, GVariant *state)
{
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (actions, name)), state);
}

gpointer
ember_add_controller (GtkWidget *widget, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, widget);
  gtk_widget_add_controller (widget, controller);
  return controller;
}

GtkWidget *
ember_add_scrollbar (GtkWidget *widget, GtkAdjustment **adjustment)
{
  GtkWidget *scrollbar = gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, nullptr);

  gtk_widget_add_css_class (scrollbar, "overlay-indicator");
  gtk_widget_set_parent (scrollbar, widget);
  *adjustment = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (scrollbar));
  return scrollbar;
}

void
ember_allocate_scrollbar (GtkWidget *scrollbar, int width, int height)
{
  GtkAdjustment *adjustment = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (scrollbar));
  int thickness;

  gtk_widget_set_child_visible (scrollbar,
                                gtk_adjustment_get_upper (adjustment) > gtk_adjustment_get_page_size (adjustment));
  gtk_widget_measure (scrollbar, GTK_ORIENTATION_HORIZONTAL, -1, &thickness, nullptr, nullptr, nullptr);
  gtk_widget_size_allocate (scrollbar, &(GtkAllocation){ width - thickness, 0, thickness, height }, -1);
}

double
ember_get_scroll_step (GtkEventControllerScroll *controller, int row_height)
{
  return gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? 3.0 * row_height : 2.5;
}

void
ember_add_shortcuts (GtkWidget *widget, const char *const (*bindings)[2], gsize n_bindings)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  for (gsize i = 0; i < n_bindings; i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (controller),
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (bindings[i][0]), gtk_named_action_new (bindings[i][1])));
  gtk_widget_add_controller (widget, controller);
}
