/* Decides which line of the candidate each line of the baseline is. With the source of both, a text diff does. With
 * less, a method's lines keep their numbers only if the lines that both sides sampled show that it did not move. For
 * one thread at a time. */
#pragma once

#include "model/providers/source-finder.h"

typedef struct EmberLineMatcher EmberLineMatcher;

/* Either finder may be nullptr. */
EmberLineMatcher *ember_line_matcher_new (EmberSourceFinder *const finders[EMBER_N_SIDES]);
void ember_line_matcher_free (EmberLineMatcher *self);

/* Registers the frame `id` of a `capture`, which is in the comparison's `function`. */
void ember_line_matcher_add_frame (EmberLineMatcher *self,
                                   EmberComparisonSide side,
                                   const EmberProfile *capture,
                                   EmberFrameId id,
                                   EmberFunctionId function);

/* Returns the candidate's line for the registered frame `id` of the baseline, or 0 if it has none. May block. */
guint32 ember_line_matcher_map_line (EmberLineMatcher *self,
                                     const EmberProfile *capture,
                                     EmberFrameId id,
                                     EmberFunctionId function);
