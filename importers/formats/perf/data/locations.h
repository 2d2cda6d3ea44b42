/* Resolves addresses to frames. Any thread may use it. Each position in a file or in JIT code is looked up once, for
 * all processes and workers. */
#pragma once

#include "importers/formats/perf/data/recording.h"

/* Selects the address space of an address. */
typedef enum : guint8
{
  EMBER_PERF_CONTEXT_USER,
  EMBER_PERF_CONTEXT_KERNEL,
  EMBER_PERF_CONTEXT_HYPERVISOR,
  EMBER_PERF_CONTEXT_GUEST,
} EmberPerfContext;

typedef struct
{
  guint32 length;
  EmberFrameId frames[]; /* the inlined functions, innermost first, and then the one that contains them */
} EmberPerfFrameList;

typedef struct EmberPerfLocations EmberPerfLocations;

EmberPerfLocations *ember_perf_locations_new (const EmberPerfRecording *recording);
void ember_perf_locations_free (EmberPerfLocations *self);

/* Returns a non-empty list, which `self` owns. `space` is used only for a user address. */
const EmberPerfFrameList *ember_perf_locations_resolve (EmberPerfLocations *self,
                                                        EmberPerfContext context,
                                                        const EmberPerfAddressSpace *space,
                                                        guint64 address,
                                                        bool is_return_address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfLocations, ember_perf_locations_free)
