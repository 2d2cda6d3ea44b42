/* The names by which frames and threads are grouped and filtered. Strings returned as const are interned. */
#pragma once

#include "model/store/symbols.h"

const char *ember_frame_get_module_name (const EmberSymbols *symbols, EmberFrameId frame);
const char *ember_frame_get_package_name (const EmberSymbols *symbols, EmberFrameId frame);
const char *ember_frame_get_class_name (const EmberSymbols *symbols, EmberFrameId frame);
const char *ember_frame_get_method_name (const EmberSymbols *symbols, EmberFrameId frame);
const char *ember_detail_get_name (const EmberSymbols *symbols, EmberDetailId detail);

const char *ember_thread_get_name (const EmberThread *thread);
const char *ember_thread_get_process_name (const EmberThread *thread);

/* Returns the name followed by the tid, which distinguishes threads with the same name. */
char *ember_thread_dup_title (const EmberThread *thread);

/* Returns the name that the threads of a pool share, such as "pool-1-thread-*". */
char *ember_thread_dup_pool_name (const EmberThread *thread);

/* Returns the name, and the signature with simple type names: "com.shop.Cart.add(String, int)". */
char *ember_function_dup_title (const EmberFunction *function);

/* Returns a short name: "Cart.add", "std::vector::push_back", "[unknown] libc.so.6". A null `function` is the root of a
 * tree. */
char *ember_function_dup_label (const EmberFunction *function);

/* Compiles `text` as a case-insensitive pattern that matches literally and, if it is valid, as a regular expression. */
GRegex *ember_pattern_new (const char *text);
