#pragma once

/* Makes a tab that is dropped on the X11 root window open a new window. Call it once, after GTK is initialized. */
void ember_tab_drag_install_x11_workaround (void);
