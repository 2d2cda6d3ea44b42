/* Converts each location of a pprof file to its frames. */

#pragma once

#include "importers/formats/pprof/message.h"

typedef struct
{
  const EmberMap *index;
  GArray *frames;  /* EmberFrameId; innermost first within a location */
  guint32 *starts; /* location i has the frames from starts[i] to starts[i + 1] */
} EmberPprofLocations;

/* An address without a symbol is looked up in the binary of its mapping, if that has a build id. */
void ember_pprof_locations_init (EmberPprofLocations *self, const EmberPprofMessage *message, EmberImport *import);
void ember_pprof_locations_clear (EmberPprofLocations *self);

/* Appends the frames of location `id` to `stack`. Returns false if `id` is unknown. */
static inline bool
ember_pprof_locations_append (const EmberPprofLocations *self, guint64 id, GArray *stack)
{
  const guint32 i = ember_map_lookup (self->index, id);

  if (i != EMBER_NONE)
    g_array_append_vals (stack, &g_array_index (self->frames, EmberFrameId, self->starts[i]),
                         self->starts[i + 1] - self->starts[i]);
  return i != EMBER_NONE;
}
