/* Whether a source file differs from the one that ran. The evidence is in the content, since a fresh checkout has new
 * timestamps too. An edit shifts every line below it, so evidence against one line counts against the whole file. */
#pragma once

#include "model/providers/source-finder.h"
#include "model/query/slice.h"

/* Returns why `source`, which `finder` found for `frame`, is or may be another version than the recorded one; or
 * nullptr. The slice's filters do not matter, and of two compared captures only the later one does. May block, and may
 * be called from any thread. */
char *ember_source_find_mismatch (EmberSource *source,
                                  EmberSourceFinder *finder,
                                  const EmberSlice *slice,
                                  EmberFrameId frame);

/* Likewise, but checks only the function and the line of frame `id`. */
char *ember_source_check_frame (const EmberSource *source, const EmberProfile *profile, EmberFrameId id);
