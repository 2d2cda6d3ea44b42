/* Widget and action helpers. */
#pragma once

#include <gtk/gtk.h>

/* Makes `button`, a GtkButton or GtkMenuButton, a flat icon that takes no focus on click. Returns `button`. */
GtkWidget *ember_configure_tool_button (GtkWidget *button, const char *icon, const char *tooltip);

void ember_clear_box (GtkBox *box);

/* Like gtk_widget_insert_action_group(), for a widget that can be reparented. `prefix` is a static string. */
void ember_insert_action_group (GtkWidget *widget, const char *prefix, GActionGroup *actions);
void ember_enable_action (GActionMap *actions, const char *name, bool enabled);
void ember_set_action_state (GActionMap *actions, const char *name, GVariant *state);

/* Each binding is a trigger and an action name. It applies while the focus is inside `widget` and no descendant handles
 * the key. */
void ember_add_shortcuts (GtkWidget *widget, const char *const (*bindings)[2], gsize n_bindings);

/* Adds `controller` to `widget`, and connects `signal` to `callback` with `widget` as its first argument. Returns
 * `controller`. */
gpointer ember_add_controller (GtkWidget *widget, gpointer controller, const char *signal, GCallback callback);

/* Adds a vertical scrollbar to `widget`, which must allocate, snapshot and unparent it. */
GtkWidget *ember_add_scrollbar (GtkWidget *widget, GtkAdjustment **adjustment);
/* Allocates `scrollbar` at the right edge, or hides it if the content fits. */
void ember_allocate_scrollbar (GtkWidget *scrollbar, int width, int height);

/* Returns the pixels per unit of the current scroll event. */
double ember_get_scroll_step (GtkEventControllerScroll *controller, int row_height);
