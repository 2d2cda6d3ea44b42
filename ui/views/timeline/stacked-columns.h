/* Paints a plot that has a column of stacked values for each device pixel. */
#pragma once

#include <gtk/gtk.h>

typedef struct
{
  const float *values; /* by layer from the bottom up, then by column */
  const GdkRGBA *colors;
  guint n_layers;
  float peak; /* the sum that fills a column */
} EmberColumnStack;

/* Each positive value gets at least one pixel while there is space. The width of `box` must be whole. */
void ember_paint_stacked_columns (GtkSnapshot *snapshot,
                                  GtkWidget *widget,
                                  graphene_rect_t box,
                                  const EmberColumnStack *stack);
