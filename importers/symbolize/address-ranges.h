/* A GArray of EmberAddressRange, indexed for finding the innermost range that contains an address. */
#pragma once

#include "model/base/map.h"

typedef struct
{
  guint64 start;
  guint64 end;
  guint32 value;
  guint32 enclosing_index; /* set by ember_address_ranges_sort() */
} EmberAddressRange;

GArray *ember_address_ranges_new (void);
/* To be called after the last range is added. Of the ranges with one start, the outermost must have been added first.
 */
void ember_address_ranges_sort (GArray *self);
/* Returns the value of the innermost range that contains `address`, or EMBER_NONE. */
guint32 ember_address_ranges_find (const GArray *self, guint64 address);
