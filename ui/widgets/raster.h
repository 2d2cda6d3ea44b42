/* An image in device pixels, for plots with more shapes than render nodes can draw in a frame. */
#pragma once

#include <gtk/gtk.h>

typedef struct
{
  graphene_rect_t bounds;
  guint width;
  guint height;
  guint32 *pixels; /* as from ember_pack_color(), the top row first */
} EmberRaster;

/* Returns a transparent raster that covers `bounds` in `widget`. */
EmberRaster ember_raster_new (GtkWidget *widget, graphene_rect_t bounds);

/* Appends the raster to `snapshot`, which takes ownership of its pixels. */
void ember_raster_finish (EmberRaster *self, GtkSnapshot *snapshot);

guint32 ember_pack_color (GdkRGBA color);

/* Sets the pixels [from, to) of the column `x`, counted from the bottom. */
static inline void
ember_raster_fill_column (EmberRaster *self, guint x, guint from, guint to, guint32 pixel)
{
  const gsize stride = self->width;
  guint32 *column = self->pixels + x;

  for (gsize y = self->height - to, end = self->height - from; y < end; y++)
    column[y * stride] = pixel;
}
