/* What the current line calls, with the cost of each call, as links. */
#pragma once

#include <adwaita.h>

#include "ui/session/session.h"

#define EMBER_TYPE_CALLS_BAR (ember_calls_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberCallsBar, ember_calls_bar, EMBER, CALLS_BAR, AdwBin)

EmberCallsBar *ember_calls_bar_new (EmberSession *session);
/* EMBER_NONE hides the bar, as does a line that calls nothing. */
void ember_calls_bar_show_line (EmberCallsBar *self, EmberSlice *slice, EmberFrameId frame);
