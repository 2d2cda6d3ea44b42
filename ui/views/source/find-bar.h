/* Searches the text of a source view. */
#pragma once

#include <gtksourceview/gtksource.h>

#define EMBER_TYPE_FIND_BAR (ember_find_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberFindBar, ember_find_bar, EMBER, FIND_BAR, GtkBox)

EmberFindBar *ember_find_bar_new (GtkTextView *view);
void ember_find_bar_open (EmberFindBar *self);
