/* A table of instructions with their cost, or only of offsets if the code could not be read. */
#pragma once

#include "ui/widgets/table.h"

typedef struct
{
  EmberTable *table;
  EmberSession *session;
  EmberSlice *slice; /* this and `listing` are borrowed from the model */
  const EmberListing *listing;
  guint32 selected_row;
} EmberListingTable;

/* Selecting a row shows its line in Source, and activating a jump selects its target. */
GtkWidget *ember_listing_table_init (EmberListingTable *self, EmberSession *session);

/* Takes ownership of `listing`. */
void ember_listing_table_set (EmberListingTable *self, EmberSlice *slice, EmberListing *listing);
/* Selects the hottest instruction on the line of `frame`, unless the selected one is on that line. */
void ember_listing_table_show_line (EmberListingTable *self, EmberFrameId frame);
