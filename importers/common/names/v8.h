/* Names that V8 (Node.js, Deno, Chrome) writes to a perf map, such as `JS:*fib /app/fib.js:1:13`. It lists a function
 * once for each tier that compiled it. */
#pragma once

#include "model/store/symbols.h"

/* The prefix of every V8 function's name, whichever tag its symbol has. */
#define EMBER_V8_PREFIX "JS:"

typedef struct
{
  EmberStr name; /* with the source position, without the tag and the tier */
  EmberFrameKind kind;
} EmberV8Symbol;

/* Returns false if `symbol` is not a JavaScript or WebAssembly function. */
bool ember_v8_parse_symbol (EmberStr symbol, EmberV8Symbol *result);
