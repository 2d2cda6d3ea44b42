/* A source view that works around bugs in GTK 4.8 and GtkSourceView 5.6. */
#pragma once

#include <gtksourceview/gtksource.h>

#define EMBER_TYPE_TEXT_VIEW (ember_text_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberTextView, ember_text_view, EMBER, TEXT_VIEW, GtkSourceView)
