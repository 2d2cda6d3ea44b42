/* The page of the Memory view with the leak candidates, and the path from a GC root to the selected one. */
#pragma once

#include "model/tables/leak-tables.h"
#include "ui/views/view.h"
#include "ui/widgets/table.h"

typedef struct
{
  EmberView *view;
  GtkWidget *banner;
  EmberTable *candidates;
  EmberTable *path;
  EmberLeaks *leaks;      /* nullptr until they are read */
  EmberOwnCode *own_code; /* with which `leaks` were read */
  guint selected_index;
  EmberSortOrder sort_order;
  EmberJob job;
} EmberLeakPage;

/* Returns the page's widget. Its messages go to `banner`. */
GtkWidget *ember_leak_page_init (EmberLeakPage *self, EmberView *view, GtkWidget *banner);
void ember_leak_page_clear (EmberLeakPage *self);
/* Reads the candidates if they are missing or outdated. */
void ember_leak_page_update (EmberLeakPage *self);
