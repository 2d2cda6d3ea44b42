/* If a GtkPopoverMenu closes while it shows a submenu, GTK 4.8 leaves the focus in the hidden menu, and the window then
 * ignores every key. */
#pragma once

#include <gtk/gtk.h>

/* Makes `window` return the focus from a closed menu to the widget that had it before. */
void ember_window_guard_menu_focus (GtkWindow *window);
