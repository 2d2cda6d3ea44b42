#pragma once

#include "ui/session/job.h"
#include "ui/views/events/details-pane.h"
#include "ui/views/events/event-browser.h"
#include "ui/views/events/event-listing.h"
#include "ui/views/events/histogram-chart.h"
#include "ui/widgets/table.h"

struct _EmberEventBrowser
{
  GtkBox parent_instance;

  EmberSession *session;
  const EmberEventType *type;
  GHashTable *options_of_type;  /* the name of a type to its EmberBrowserOptions */
  EmberBrowserOptions *options; /* those of `type` */
  EmberQuery *selection;        /* that of the last job */
  EmberEventTable *decoded_table;
  EmberEventListing listing; /* the one that is displayed */
  guint selected_row;        /* or EMBER_NONE */
  EmberJob job;
  EmberJob group_job;
  EmberJob query_job;

  GtkWidget *banner;
  GtkWidget *paned;
  EmberHistogramChart *histogram;
  EmberTable *table;
  EmberDetailsPane *details;

  GtkWidget *tools;
  GSimpleActionGroup *actions;
  GtkWidget *filter_entry;
  GtkWidget *range_chip;
  GtkWidget *count_label;
  GtkMenuButton *group_button;
  GtkMenuButton *value_button;
  GtkWidget *during_button;
  GtkWidget *compare_button;
};

/* Computes the listing again, after the type or `options` have changed. */
void ember_event_browser_start_job (EmberEventBrowser *self);

void ember_event_browser_create_tools (EmberEventBrowser *self);
/* Shows the menus and the filter of a new type. */
void ember_event_browser_reset_tools (EmberEventBrowser *self);
/* Shows the state of `listing`. */
void ember_event_browser_update_tools (EmberEventBrowser *self);
/* Appends `condition` to the filter. */
void ember_event_browser_add_condition (EmberEventBrowser *self, const char *condition);
