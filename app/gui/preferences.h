#pragma once

#include <adwaita.h>

/* ember_settings_get() must not be nullptr. */
void ember_preferences_show (GtkWindow *parent);
/* Opens a directory chooser, and adds the result to the source roots. */
void ember_preferences_add_source_directory (GtkWindow *parent);
/* Opens a file chooser, and adds the result to the located binaries. */
void ember_preferences_locate_binary (GtkWindow *parent);
