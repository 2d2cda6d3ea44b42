#pragma once

#include <gtk/gtk.h>

/* Returns the menu with `id` in menus.ui. The result is borrowed. */
GMenuModel *ember_get_menu (const char *id);

/* Appends an item whose `text` may come from a capture, so underscores are escaped. `target` may be nullptr. */
void ember_menu_append_text (GMenu *menu, const char *text, const char *action, GVariant *target);

/* Opens the context menu for the selected method at `x`, `y` in `widget`. Call it after the button release: if a menu
 * opens during a press, GTK 4.8 can end the press on the wrong widget. */
void ember_show_context_menu (GtkWidget *widget, double x, double y);

static inline bool
ember_is_context_menu_key (guint key, GdkModifierType state)
{
  return key == GDK_KEY_Menu || (key == GDK_KEY_F10 && state & GDK_SHIFT_MASK);
}

/* Closes every popover below `widget`. A popover that is destroyed while it is open keeps its input grab. */
void ember_close_popovers (GtkWidget *widget);

/* Returns false while a menu has the pointer grab, so that no tooltip covers the menu. */
static inline bool
ember_may_show_tooltip (GtkWidget *widget)
{
  return (gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_PRELIGHT) != 0;
}
