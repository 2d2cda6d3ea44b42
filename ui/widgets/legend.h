/* The color legend of a flame graph. */
#pragma once

#include <gtk/gtk.h>

#include "model/display/flame-graph-spec.h"

GtkWidget *ember_legend_new (void);
/* `entries` is an array of EmberLegendEntry. */
void ember_legend_set (GtkWidget *legend, const GArray *entries);
