/* Completes a capture whose frames already have a function name and an offset, as perf's text has. */
#pragma once

#include "importers/io/context.h"

/* Sets the code reader of the profile. Then, with the binaries that match, gives each frame its source line and adds
 * the inlined functions to the stacks. To be called after the last stack is written. */
void ember_named_frames_complete (EmberImport *import);
