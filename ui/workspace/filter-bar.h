/* The row above the views: history, metric, the filters as chips, notices and search. */
#pragma once

#include "ui/views/view.h"

#define EMBER_TYPE_FILTER_BAR (ember_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberFilterBar, ember_filter_bar, EMBER, FILTER_BAR, GtkBox)

EmberFilterBar *ember_filter_bar_new (EmberSession *session);
void ember_filter_bar_focus_search (EmberFilterBar *self);
