/* A button that shows one filter, and removes it when pressed. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *ember_chip_new (const char *action);

/* Hides the chip if `text` is nullptr. */
void ember_chip_set_text (GtkWidget *chip, const char *text);
