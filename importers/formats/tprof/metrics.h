/* Creates metrics from the sections of a TPROF file, which all count the same ticks. */
#pragma once

#include "importers/formats/tprof/section.h"

/* Each may be nullptr. */
typedef struct
{
  EmberTprofSection *by_thread; /* the most detailed section without offsets */
  EmberTprofSection *by_offset; /* the Offset Report */
  EmberTprofSection *micro;
} EmberTprofSections;

/* `total` is the file's tick count, or 0 if it states none. */
void ember_tprof_add_metrics (EmberFlatBuilder *flat_builder, const EmberTprofSections *sections, guint64 total);
