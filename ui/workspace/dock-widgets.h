/* Operations on the widget tree of a dock, which has a GtkPaned for each split and a GtkNotebook for each area. View
 * ids are interned. */
#pragma once

#include <gtk/gtk.h>

/* Keys of object data. */
#define EMBER_DOCK_VIEW "ember-view"                 /* the view id of a tab or a page */
#define EMBER_DOCK_LAYOUT "ember-layout"             /* the EmberLayout of a paned or a notebook */
#define EMBER_DOCK_INITIAL_PAGE "ember-initial-page" /* the front page of a notebook that is not yet realized */

/* Returns the front view of the area that contains `descendant`, or nullptr. */
const char *ember_dock_get_front (GtkWidget *descendant);

/* Returns the page of `view` below `root`, whether or not it is in front, or nullptr. */
GtkWidget *ember_dock_find_page (GtkWidget *root, const char *view);
GtkWidget *ember_dock_get_first_area (GtkWidget *widget);

/* Returns the view that takes the space of `view` when that closes, or nullptr if no other view is shown. */
const char *ember_dock_find_successor (GtkWidget *root, const char *view);

/* Applies the split ratios to the dividers in `widget`, for an allocation of `width` by `height`. */
void ember_dock_position_dividers (GtkWidget *widget, int width, int height);

/* Must precede unrooting `widget`, which may be nullptr. */
void ember_dock_clear_focus (GtkWidget *widget);
