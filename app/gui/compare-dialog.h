/* Chooses the runs of both sides of a comparison, and the earlier source. */
#pragma once

#include "app/gui/window.h"

/* The dialog starts with the files of `current_set`, and opens its result in `window`. */
void ember_compare_dialog_present (EmberWindow *window, const EmberCaptureSet *current_set);
