/* Symbols of tools that name native and compiled Java code alike by module and symbol. */

#pragma once

#include "model/store/symbols.h"

/* An empty `symbol` is the unknown code of `module`. A symbol in EMBER_JIT_MODULE that is not a Java method is a VM
 * stub. */
EmberFrameId ember_symbol_add_frame (EmberSymbols *symbols, EmberStr module, EmberStr symbol);

/* Converts Performance Inspector's `module` and `symbol` to the form that ember_symbol_add_frame() takes. Returns the
 * address that was appended to `symbol`, or 0. */
guint64 ember_symbol_normalize_inspector (EmberStr *module, EmberStr *symbol);
