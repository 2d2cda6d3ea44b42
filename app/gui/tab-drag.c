/* AdwTabBar offers its tabs to the root window. The X11 backend of GTK accepts that drop but never completes it, which
 * loses the tab. AdwTabBar also creates a window if the drag has no target, so such a drop is cancelled for that
 * reason. */
#include "app/gui/tab-drag.h"

#include <gtk/gtk.h>

static bool
is_over_own_window (GdkDrag *drag)
{
  cairo_region_t *empty_region = cairo_region_create ();

  /* Otherwise the surface under the pointer is the drag icon. */
  gdk_surface_set_input_region (gdk_drag_get_drag_surface (drag), empty_region);
  cairo_region_destroy (empty_region);
  return gdk_device_get_surface_at_position (gdk_drag_get_device (drag), nullptr, nullptr) != nullptr;
}

static gboolean
on_drop_performed (GSignalInvocationHint *hint, guint n_parameters, const GValue *parameters, gpointer user_data)
{
  GdkDrag *drag = g_value_get_object (&parameters[0]);

  if (g_str_equal (G_OBJECT_TYPE_NAME (drag), "GdkX11Drag") &&
      gdk_content_formats_contain_mime_type (gdk_drag_get_formats (drag), "application/x-rootwindow-drop") &&
      !is_over_own_window (drag))
    g_signal_emit_by_name (drag, "cancel", GDK_DRAG_CANCEL_NO_TARGET);
  return true;
}

void
ember_tab_drag_install_x11_workaround (void)
{
  /* The signal exists once the class does. */
  g_autoptr (GTypeClass) drag_class = g_type_class_ref (GDK_TYPE_DRAG);

  g_signal_add_emission_hook (g_signal_lookup ("drop-performed", GDK_TYPE_DRAG), 0, on_drop_performed, nullptr,
                              nullptr);
}
