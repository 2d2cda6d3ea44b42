/* Computes what the event browser displays from the user's choices. */
#pragma once

#include "model/events/event-tables.h"
#include "model/events/histogram.h"

/* Its strings are nullable. */
typedef struct
{
  char *filter; /* as for ember_conditions_split() */
  char *group_path;
  char *value_path; /* nullptr for the type's default */
  EmberValueRange range;
  EmberSortOrder sort_order;
} EmberBrowserOptions;

typedef struct
{
  const EmberEventType *type;
  EmberBrowserOptions options;
  EmberQuery *selection;  /* the session's thread, time and interval filters */
  EmberEventTable *table; /* decoded if it is nullptr */

  /* Set by ember_event_listing_compute(), unless there is an `error`. */
  GError *error;
  EmberEventSet *events;
  EmberEventColumn key;
  EmberEventColumn value;
  EmberHistogram histogram; /* of the events before `options.range` is applied */
  EmberTableModel *model;   /* of groups if `key` has a field, otherwise of events */
} EmberEventListing;

static constexpr EmberValueRange EMBER_ALL_VALUES = { -HUGE_VAL, HUGE_VAL };

static inline bool
ember_browser_options_has_range (const EmberBrowserOptions *self)
{
  return isfinite (self->range.from) || isfinite (self->range.to);
}

/* Requests are listed with the slowest first. */
EmberSortOrder ember_event_type_get_default_order (const EmberEventType *type);

EmberBrowserOptions ember_browser_options_copy (const EmberBrowserOptions *self);
void ember_browser_options_clear (EmberBrowserOptions *self);

/* The `work` and `clear` of a job whose data is an EmberEventListing. */
void ember_event_listing_compute (EmberSlice *slice, gpointer listing, GCancellable *cancellable);
void ember_event_listing_clear (gpointer listing);
