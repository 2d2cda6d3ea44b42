#include "app/gui/menu-focus.h"

typedef struct
{
  GtkWindow *window;
  GtkWidget *previous_focus; /* a weak pointer to the last focus outside a popover */
  guint idle_id;
} FocusGuard;

static GtkWidget *
get_focused_popover (GtkWindow *window)
{
  GtkWidget *focus = gtk_window_get_focus (window);

  return focus != nullptr ? gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) : nullptr;
}

static void
restore_focus (gpointer data)
{
  FocusGuard *self = data;
  GtkWidget *popover = get_focused_popover (self->window);

  self->idle_id = 0;
  if (popover == nullptr || gtk_widget_get_mapped (popover))
    return;
  gtk_window_set_focus (self->window, nullptr);
  if (self->previous_focus != nullptr && gtk_widget_get_mapped (self->previous_focus))
    gtk_widget_grab_focus (self->previous_focus);
}

static void
on_focus_changed (GtkWindow *window, GParamSpec *pspec, FocusGuard *self)
{
  if (gtk_window_get_focus (window) == nullptr)
    return;
  if (get_focused_popover (window) == nullptr)
    g_set_weak_pointer (&self->previous_focus, gtk_window_get_focus (window));
  else if (self->idle_id == 0)
    self->idle_id = g_idle_add_once (restore_focus, self);
}

static void
focus_guard_free (gpointer data, GClosure *closure)
{
  FocusGuard *self = data;

  g_clear_handle_id (&self->idle_id, g_source_remove);
  g_clear_weak_pointer (&self->previous_focus);
  g_free (self);
}

void
ember_window_guard_menu_focus (GtkWindow *window)
{
  FocusGuard *self = g_new0 (FocusGuard, 1);

  self->window = window;
  g_signal_connect_data (window, "notify::focus-widget", G_CALLBACK (on_focus_changed), self, focus_guard_free, 0);
}
