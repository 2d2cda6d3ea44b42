/* Associates the finder of the earlier source with that of the later one, for the views that show both. */
#pragma once

#include "model/providers/source-finder.h"

/* `baseline_finder` may be nullptr. May be called from any thread. */
void ember_source_finder_set_baseline (EmberSourceFinder *self, EmberSourceFinder *baseline_finder);

/* Returns a new reference to the earlier version of the source of `frame`, or nullptr. May block. */
EmberSource *ember_source_finder_find_baseline (EmberSourceFinder *self,
                                                const EmberProfile *profile,
                                                EmberFrameId frame);
