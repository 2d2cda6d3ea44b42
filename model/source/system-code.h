/* Recognises the binaries and headers of the system, whose debug data and source are seldom needed. */
#pragma once

#include "model/store/symbols.h"

/* Classifies `function` by its module only. */
bool ember_function_is_in_system_module (const EmberFunction *function);
/* Returns whether `path` is a source file of a compiler or the system, whose code is inlined into the user's. */
bool ember_is_system_file (const char *path);
