/* The interface through which analyses and views look up source files. */
#pragma once

#include "model/source/source.h"

#define EMBER_TYPE_SOURCE_FINDER (ember_source_finder_get_type ())
G_DECLARE_INTERFACE (EmberSourceFinder, ember_source_finder, EMBER, SOURCE_FINDER, GObject)

struct _EmberSourceFinderInterface
{
  GTypeInterface parent_iface;

  EmberSource *(*find) (EmberSourceFinder *self,
                        const EmberProfile *profile,
                        const EmberFunction *function,
                        const char *file);
  bool (*is_in_project) (EmberSourceFinder *self, const EmberFunction *function, const char *file);
};

/* Returns a new reference to the source of `frame`, or nullptr. May block, and may be called from any thread. */
EmberSource *ember_source_finder_find (EmberSourceFinder *self, const EmberProfile *profile, EmberFrameId frame);

/* Whether the source of `function` is under one of the user's roots or in the capture's project. `file` is the recorded
 * name, or empty. May block, and may be called from any thread. */
bool ember_source_finder_is_in_project (EmberSourceFinder *self, const EmberFunction *function, const char *file);
