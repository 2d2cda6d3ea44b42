/* The events of one type: a histogram, a table of events or groups, and a details pane. */
#pragma once

#include <adwaita.h>

#include "model/providers/event-table.h"
#include "ui/session/session.h"

#define EMBER_TYPE_EVENT_BROWSER (ember_event_browser_get_type ())
G_DECLARE_FINAL_TYPE (EmberEventBrowser, ember_event_browser, EMBER, EVENT_BROWSER, GtkBox)

EmberEventBrowser *ember_event_browser_new (EmberSession *session);

/* Returns the filter, the menus and the buttons, for the caller to place. They are hidden while there is no type. */
GtkWidget *ember_event_browser_get_tools (EmberEventBrowser *self);

/* `type` is nullptr while the browser is hidden. Each type keeps its own filter, grouping and order. */
void ember_event_browser_set_type (EmberEventBrowser *self, const EmberEventType *type);

/* Applies the thread, time and interval filters of the session's slice, if they have changed. */
void ember_event_browser_update (EmberEventBrowser *self);

void ember_event_browser_copy_state (EmberEventBrowser *self, EmberEventBrowser *previous);
