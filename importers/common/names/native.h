/* Normalizes native symbols: demangles them, separates the parameters and removes the parts that differ between builds.
 */
#pragma once

#include "model/store/symbols.h"

/* The module name of the kernel, for any name of its image. */
#define EMBER_KERNEL_MODULE "[kernel]"

/* An empty symbol, or "[unknown]", gives the unknown function of its module. */
EmberFunctionId ember_native_add_function (EmberSymbols *symbols, EmberStr symbol, EmberStr module_path);

/* Returns the name that ember_native_add_function() gives `symbol`. The caller frees it. */
char *ember_native_dup_name (EmberStr symbol);

/* Returns the kind of the frames in `module_path`: kernel, VM or native. */
EmberFrameKind ember_native_get_kind (EmberStr module_path);

/* Returns EMBER_KERNEL_MODULE for the kernel's image, and any other path as it is. */
EmberStr ember_native_normalize_module (EmberStr module_path);
