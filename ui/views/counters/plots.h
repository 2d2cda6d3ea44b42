/* A small chart for each statistic that changes over time, one below another. They share the time axis and the pointer.
 */

#pragma once

#include <gtk/gtk.h>

#include "model/tables/counter-summary.h"
#include "ui/session/session.h"

#define EMBER_TYPE_PLOTS (ember_plots_get_type ())
G_DECLARE_FINAL_TYPE (EmberPlots, ember_plots, EMBER, PLOTS, GtkWidget)

/* A drag or a key sets the time range of `session`, which is borrowed. Signal: "picked" (the index of a statistic). */
EmberPlots *ember_plots_new (EmberSession *session, const char *accessible_label);
/* `summary` is borrowed, and may be nullptr. Returns whether it has anything to draw. */
bool ember_plots_set_summary (EmberPlots *self, const EmberCounterSummary *summary);
/* Marks the chart of a statistic and scrolls to it. */
void ember_plots_select (EmberPlots *self, guint statistic);
