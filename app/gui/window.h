#pragma once

#include <adwaita.h>

#include "app/common/capture-set.h"

#define EMBER_TYPE_WINDOW (ember_window_get_type ())
G_DECLARE_FINAL_TYPE (EmberWindow, ember_window, EMBER, WINDOW, AdwApplicationWindow)

/* Opens `file` in a new tab, or selects the tab that has it. Unless `baseline` is nullptr, the tab compares the two. */
void ember_window_open (EmberWindow *self, GFile *file, GFile *baseline);
void ember_window_open_set (EmberWindow *self, EmberCaptureSet *set);

/* Returns a new array of references to the GFile of each capture that is open in any window. */
GPtrArray *ember_window_list_open_files (void);
