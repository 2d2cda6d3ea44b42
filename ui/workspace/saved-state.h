/* The persistent state in $XDG_CONFIG_HOME/emberline/state.ini. A missing or invalid key gets its default value. */
#pragma once

#include "ui/workspace/layout.h"

/* There is one layout for each capture kind. Saving a `layout` of nullptr restores the default. */
EmberLayout *ember_state_load_layout (EmberCaptureKind kind);
void ember_state_save_layout (EmberCaptureKind kind, const EmberLayout *layout);

/* A view that a saved layout lacks was either closed or did not exist yet. To tell which, the ids of all `views` are
 * saved with the layout, and those that are new since then are added to a loaded `layout`. */
void ember_state_save_known_views (EmberCaptureKind kind, const char *const *views);
void ember_state_add_new_views (EmberCaptureKind kind, EmberLayout *layout, const char *const *views);

typedef struct
{
  int width;
  int height;
  bool maximized;
} EmberWindowState;

EmberWindowState ember_state_load_window (void);
void ember_state_save_window (EmberWindowState window);

/* "default", "light" or "dark". */
char *ember_state_load_style (void);
void ember_state_save_style (const char *style);
