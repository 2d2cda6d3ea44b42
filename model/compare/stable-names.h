#pragma once

#include "model/store/symbols.h"

typedef struct
{
  GString *name;
  gsize package_length;
  gsize class_length;
} EmberStableName;

/* Sets `self`, whose string must exist, to the name that a function has in any capture and build: without the numbers
 * of lambdas, proxies and accessors, or the suffixes of compiler clones. */
void ember_stable_name_set (EmberStableName *self, const EmberFunction *function);
