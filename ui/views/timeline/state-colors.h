/* The colors of the Timeline, and their legend. */
#pragma once

#include "model/timeline/request-track.h"
#include "model/timeline/thread-states.h"
#include "ui/widgets/paint.h"

GdkRGBA ember_get_state_color (EmberThreadState state);
GdkRGBA ember_get_request_color (void);
GdkRGBA ember_get_pause_color (void);

/* Returns a new array of EmberLegendEntry, for the states that occur. Both arguments may be nullptr. */
GArray *ember_list_state_legend (const EmberThreadStates *states, const EmberRequestTrack *requests);
