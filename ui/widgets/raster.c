#include "ui/widgets/raster.h"

EmberRaster
ember_raster_new (GtkWidget *widget, graphene_rect_t bounds)
{
  const guint scale = (guint) gtk_widget_get_scale_factor (widget);
  const guint width = (guint) MAX (bounds.size.width, 1) * scale, height = (guint) MAX (bounds.size.height, 1) * scale;

  return (EmberRaster){ bounds, width, height, g_new0 (guint32, (gsize) width * height) };
}

void
ember_raster_finish (EmberRaster *self, GtkSnapshot *snapshot)
{
  const gsize stride = self->width * sizeof *self->pixels;
  g_autoptr (GBytes) bytes = g_bytes_new_take (g_steal_pointer (&self->pixels), stride * self->height);
  g_autoptr (GdkTexture) texture =
      gdk_memory_texture_new ((int) self->width, (int) self->height, GDK_MEMORY_R8G8B8A8, bytes, stride);

  gtk_snapshot_append_texture (snapshot, texture, &self->bounds);
}

/* GTK 4.8 converts GDK_MEMORY_R8G8B8A8 with integers, but a premultiplied format through floats, which is slower. */
guint32
ember_pack_color (GdkRGBA color)
{
  return GUINT32_TO_BE ((guint32) (color.red * 255) << 24 | (guint32) (color.green * 255) << 16 |
                        (guint32) (color.blue * 255) << 8 | (guint32) (color.alpha * 255));
}
