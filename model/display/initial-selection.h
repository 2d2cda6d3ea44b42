/* Chooses what the window selects when neither the user nor a finding has selected anything. */
#pragma once

#include "model/providers/source-finder.h"
#include "model/query/slice.h"

typedef struct
{
  EmberFunctionId function; /* or EMBER_NONE */
  EmberFrameId location;    /* the line to show, or EMBER_NONE for the hottest of `function` */
} EmberInitialSelection;

/* Returns the hottest function, or in a comparison the most changed one, that is neither a pseudo-function nor a stub;
 * or EMBER_NONE. It is cheap once the slice has computed its methods. */
EmberFunctionId ember_find_initial_function (EmberSlice *slice);

/* Returns the line with the highest own cost, or without own code the initial function. In a comparison it returns the
 * initial function and, if that is library code, the own call that leads to it. Blocks. */
EmberInitialSelection ember_find_initial_selection (EmberSlice *slice, EmberSourceFinder *finder);
