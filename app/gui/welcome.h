#pragma once

#include <gtk/gtk.h>

/* The page that is shown while no capture is open. */
GtkWidget *ember_welcome_new (void);

/* Adds a capture to the recent files. */
void ember_welcome_add_recent_file (GFile *file);
