/* The drawing area of the Heat Map: a column for each second, with the offset in the second upward. */
#pragma once

#include <adwaita.h>

#include "model/timeline/heat-map.h"
#include "ui/session/session.h"

typedef struct
{
  EmberSlice *slice; /* without the time filter */
  EmberHeatMap *costs;
  EmberHeatMap *matches; /* of the search, or nullptr */
} EmberHeatGridData;

#define EMBER_TYPE_HEAT_GRID (ember_heat_grid_get_type ())
G_DECLARE_FINAL_TYPE (EmberHeatGrid, ember_heat_grid, EMBER, HEAT_GRID, GtkWidget)

EmberHeatGrid *ember_heat_grid_new (EmberSession *session);

/* `data` is borrowed. Call this again after it or the session's query changes. */
void ember_heat_grid_set_data (EmberHeatGrid *self, const EmberHeatGridData *data);
