/* The builder for flat reports, which have a tick count for each symbol, line or address, and neither stacks nor
 * timestamps. For one thread at a time. */

#pragma once

#include "importers/common/thread-table.h"
#include "importers/io/context.h"

typedef struct
{
  EmberImport *import;
  EmberThreadTable *thread_table;

  /*< private >*/
  EmberWriter *writer;
  EmberMap frame_cache;
  GArray *stacks; /* indexed by frame; 0 until the frame has a stack */
} EmberFlatBuilder;

/* The tick count of one frame and thread. */
typedef struct
{
  EmberFrameId frame;
  EmberThreadId thread;
  EmberDetailId detail;
  guint64 ticks;
} EmberFlatSample;

void ember_flat_builder_init (EmberFlatBuilder *self, EmberImport *import);
/* Flushes the samples to the import's builder. */
void ember_flat_builder_clear (EmberFlatBuilder *self);

/* Returns the frame of `symbol`. An empty `symbol` is the unknown code of `module`; one in EMBER_JIT_MODULE may be
 * Java. */
EmberFrameId ember_flat_builder_get_symbol_frame (EmberFlatBuilder *self, EmberStr module, EmberStr symbol);
/* Returns the frame for the ticks that the report omits from `module`, or from the total if `module` is empty. */
EmberFrameId ember_flat_builder_get_other_frame (EmberFlatBuilder *self, EmberStr module);
/* Returns the frame at `offset` in `symbol`, whose address is `start`. `file` is nullptr or an interned string. */
EmberFrameId ember_flat_builder_get_address_frame (
    EmberFlatBuilder *self, EmberFrameId symbol, guint64 start, guint64 offset, const char *file, guint32 line);
EmberThreadId ember_flat_builder_get_unknown_thread (EmberFlatBuilder *self);

/* The weight of each tick is `period`. */
void ember_flat_builder_add_sample (EmberFlatBuilder *self,
                                    EmberMetric *metric,
                                    const EmberFlatSample *flat_sample,
                                    guint64 period);
/* The following ticks are in units of 10 ^ -decimals. */
void ember_flat_builder_set_decimals (EmberFlatBuilder *self, guint decimals);
