/* Draws one side of a statistic against time. */

#pragma once

#include "model/tables/counter-summary.h"
#include "ui/widgets/paint.h"

typedef struct
{
  graphene_rect_t box;
  gint64 length; /* the time at its right edge */
  double top;    /* the value at its upper edge */
} EmberPlotScale;

/* An outline is dashed and not filled. */
void ember_curve_paint (cairo_t *cr, const EmberPlotScale *scale, const GArray *steps, GdkRGBA color, bool is_outline);
/* Returns the value at `time`, or NAN in a gap. For a gauge, that is the last reading up to `time`. */
double ember_curve_get_value (const GArray *steps, gint64 time);
