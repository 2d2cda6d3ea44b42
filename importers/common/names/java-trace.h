/* Frames as Java prints them in a stack trace: `java.base/java.io.File.exists(File.java:831)`. */

#pragma once

#include "model/store/symbols.h"

/* Returns EMBER_NONE if `text` is not such a frame. `frame_cache` holds the results of earlier calls. */
EmberFrameId ember_java_trace_add_frame (EmberSymbols *symbols, EmberMap *frame_cache, EmberStr text);
