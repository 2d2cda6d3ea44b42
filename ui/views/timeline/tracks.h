/* The drawing area of the Timeline: tracks along a time axis that can be zoomed and panned. */
#pragma once

#include <adwaita.h>

#include "model/timeline/request-track.h"
#include "model/timeline/track-order.h"
#include "ui/session/session.h"

typedef struct
{
  EmberSlice *slice; /* without the timeline's own filters */
  EmberTrackMap *map;
  GArray *tracks; /* EmberTrack */
  EmberCurveSet *costs;
  EmberCurveSet *highlighted_costs; /* of the selected method or the search; may be nullptr */
  bool is_search;

  /* nullptr until they are loaded. */
  EmberThreadStates *states;
  EmberRequestTrack *requests;
} EmberTrackData;

#define EMBER_TYPE_TRACK_LIST (ember_track_list_get_type ())
G_DECLARE_FINAL_TYPE (EmberTrackList, ember_track_list, EMBER, TRACK_LIST, GtkWidget)

/* Signal: "expanded", when the widget becomes tall enough for more than the track of all threads. */
EmberTrackList *ember_track_list_new (EmberSession *session);

/* `data` is borrowed. Call this again after it or the session's query changes. */
void ember_track_list_set_data (EmberTrackList *self, const EmberTrackData *data);
void ember_track_list_show_series (EmberTrackList *self, bool is_visible);
bool ember_track_list_is_compact (EmberTrackList *self);

/* Zooms to the query's time range, or out fully if it has none or that is already shown. */
void ember_track_list_toggle_zoom (EmberTrackList *self);
