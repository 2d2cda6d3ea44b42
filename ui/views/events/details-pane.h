/* Shows where the time of some requests went, and the fields and the stack of one event. */
#pragma once

#include <adwaita.h>

#include "model/events/event-set.h"
#include "ui/session/session.h"

#define EMBER_TYPE_DETAILS_PANE (ember_details_pane_get_type ())
G_DECLARE_FINAL_TYPE (EmberDetailsPane, ember_details_pane, EMBER, DETAILS_PANE, GtkBox)

/* The pane emits "condition-chosen" with the text of a condition when the user activates a field. */
EmberDetailsPane *ember_details_pane_new (EmberSession *session);

/* `row` is the one event of `events` whose details are shown, or EMBER_NONE. A null `events` hides the pane. */
void ember_details_pane_show_events (EmberDetailsPane *self, EmberEventSet *events, guint32 row);

/* Like ember_details_pane_show_events(), and then goes to the source. For a request, that is the hottest line of what
 * it spent most time on; for another event, the innermost own frame of its stack. */
void ember_details_pane_open_event (EmberDetailsPane *self, EmberEventSet *events, guint32 row);
