/* The row below the filter bar that shows the two sides and the basis of a comparison. */
#pragma once

#include "ui/views/view.h"

#define EMBER_TYPE_RELATION_BAR (ember_relation_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberRelationBar, ember_relation_bar, EMBER, RELATION_BAR, GtkBox)

EmberRelationBar *ember_relation_bar_new (void);
void ember_relation_bar_update (EmberRelationBar *self, EmberSlice *slice);
