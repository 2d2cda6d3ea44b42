/* Normalizes the Java names of all profilers to pkg.Class.method, with a signature like (int, java.lang.String). */
#pragma once

#include "model/store/symbols.h"

/* `class_name` may have slashes or dots. `signature` is a JVM descriptor, a parameter list in source form, or empty. */
EmberFunctionId ember_java_add_method (EmberSymbols *symbols, EmberStr class_name, EmberStr method, EmberStr signature);

/* Parses a method that is one `symbol`, such as `Ljava/io/File;::exists`, `java/io/File.exists()Z` or `boolean
 * java.io.File.exists()`. Returns EMBER_NONE if it is not one. Unless `is_likely_java`, names like Go's `net/http.Get`
 * are rejected too. */
EmberFunctionId ember_java_add_symbol (EmberSymbols *symbols, EmberStr symbol, bool is_likely_java);

/* `class_name` is a class or an array type, such as `[Ljava/lang/String;`. */
EmberDetailId ember_java_add_class_detail (EmberSymbols *symbols, EmberStr class_name);

static constexpr int EMBER_N_FAILED_WALKS = 11;

/* Returns the frame name for a failure of AsyncGetCallTrace. `reason` is its negated result. */
const char *ember_java_get_failed_walk_name (guint64 reason);

/* Appends the JVM's modified UTF-8 as UTF-8. */
void ember_java_append_text (GString *string, EmberStr text);
