/* The widgets for one capture: the filter bar, the dock of views and the status line. */
#pragma once

#include "ui/views/view.h"

#define EMBER_TYPE_WORKBENCH (ember_workbench_get_type ())
G_DECLARE_FINAL_TYPE (EmberWorkbench, ember_workbench, EMBER, WORKBENCH, GtkBox)

/* gtk_widget_grab_focus() on a workbench focuses its current view. */
EmberWorkbench *ember_workbench_new (EmberSession *session);

/* Copies the state that is not in the session from the workbench that `self` replaces on a reload: the layout, the
 * maximized and current views, and each view's options. */
void ember_workbench_copy_state (EmberWorkbench *self, EmberWorkbench *previous);

/* Returns the "workbench" action group, for the window's menus and accelerators. */
GActionGroup *ember_workbench_get_actions (EmberWorkbench *self);

/* Returns a new array of references to the EmberTable that are on screen, the one with the focus first. */
GPtrArray *ember_workbench_list_tables (EmberWorkbench *self);

/* Returns a new menu of the views that apply to the profile. */
GMenuModel *ember_workbench_create_view_menu (EmberWorkbench *self);
