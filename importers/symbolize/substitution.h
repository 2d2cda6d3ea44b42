/* Replaces frames in the stacks that an importer has written, after its workers have ended. */
#pragma once

#include "model/store/builder.h"

/* `substitutes` has an element for each frame that the stacks use: nullptr to keep the frame, or an array of the
 * EmberFrameId that replace it, leaf first. It may be empty unless the frame is the root of a stack. */
void ember_substitute_frames (EmberBuilder *builder, const GPtrArray *substitutes);

/* Returns a new array for that function, in which every frame of `symbols` is kept. It owns its elements. */
GPtrArray *ember_substitutes_new (const EmberSymbols *symbols);
