/* The namespace and the class in a demangled C++ or Rust name. */
#pragma once

#include "model/store/symbols.h"

/* Sets `package_length` and `class_length` from the last two scope separators of `spec->name`. */
void ember_find_native_scopes (EmberFunctionSpec *spec);
