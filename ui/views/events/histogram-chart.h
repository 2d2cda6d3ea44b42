/* Draws an EmberHistogram. A drag or a click selects buckets; so do the arrow keys, with Shift to extend. */
#pragma once

#include <gtk/gtk.h>

#include "model/events/histogram.h"

#define EMBER_TYPE_HISTOGRAM_CHART (ember_histogram_chart_get_type ())
G_DECLARE_FINAL_TYPE (EmberHistogramChart, ember_histogram_chart, EMBER, HISTOGRAM_CHART, GtkWidget)

/* The chart emits "range-selected" with an EmberValueRange pointer. The range of all values means no selection. */
void ember_histogram_chart_set (EmberHistogramChart *self, const EmberHistogram *histogram, EmberValueRange selection);
