/* The actions that choose the metric of a session, and its relation to a baseline or a second metric. */
#pragma once

#include "ui/session/session.h"

/* `session` is borrowed for as long as `actions` can be activated. */
void ember_relation_actions_add (GActionMap *actions, EmberSession *session);

/* Sets the states and the sensitivity of the actions from the query of `session`. */
void ember_relation_actions_update (GActionMap *actions, EmberSession *session);
