/* What a capture says about itself, its runtime and its machine, in sections. */
#pragma once

#include "model/tables/struct-table.h"

typedef struct
{
  const char *section; /* translated. The rows of a section are consecutive, and have equal pointers */
  EmberMetadataEntry entry;
} EmberMetadataRow;

/* section, id, label, value. A row is an EmberMetadataRow. */
EmberTableModel *ember_metadata_table_new (EmberProfile *profile);
