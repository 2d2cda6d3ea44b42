/* The line below the views: the selected method with its cost, and the finding that the views show. */
#pragma once

#include <gtk/gtk.h>

#include "ui/session/session.h"

GtkWidget *ember_status_bar_new (EmberSession *session);
