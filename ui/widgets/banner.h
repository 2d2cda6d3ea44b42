/* A bar above a view that shows a message, and optionally buttons. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *ember_banner_new (void);
/* Hides the banner if `text` is nullptr. */
void ember_banner_set_text (GtkWidget *banner, const char *text);
GtkWidget *ember_banner_add_button (GtkWidget *banner, const char *label, const char *action);
