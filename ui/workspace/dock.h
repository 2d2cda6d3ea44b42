/* Shows the views of a session in an EmberLayout that the user can rearrange. */
#pragma once

#include "ui/views/view.h"
#include "ui/workspace/layout.h"

#define EMBER_TYPE_DOCK (ember_dock_get_type ())
G_DECLARE_FINAL_TYPE (EmberDock, ember_dock, EMBER, DOCK, GtkWidget)

EmberDock *ember_dock_new (EmberSession *session);

/* Copies the layout, the maximized and current views and each view's options from the dock that `self` replaces. */
void ember_dock_copy_state (EmberDock *self, EmberDock *previous);

/* Opens `view` if it is closed, and brings it to the front. */
void ember_dock_reveal (EmberDock *self, const char *view, bool focus);
void ember_dock_reset (EmberDock *self);

/* These act on the view that has the focus. */
void ember_dock_toggle_current_maximized (EmberDock *self);
void ember_dock_close_current (EmberDock *self);

/* Splits the current view off at `side` of its area. If it is alone there, it joins the next area on that side. */
void ember_dock_move_current (EmberDock *self, EmberDockSide side);
