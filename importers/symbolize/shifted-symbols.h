/* perf converts the address of a symbol to a file offset with the program headers of the first file that has .dynsym.
 * A static binary has none, so perf uses those of its separate debug file, where the code takes no space and has
 * another offset. Each sample then gets the name of a function that lies a constant distance after it. */
#pragma once

#include "model/store/symbols.h"

/* Looks up `frames`, the EmberFrameId of the module at `path`, again if most of their names show exactly that shift. */
void ember_shifted_symbols_repair (EmberSymbols *symbols, const char *path, const GArray *frames);
