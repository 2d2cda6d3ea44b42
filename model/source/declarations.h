/* Finds declarations in source text heuristically, without a parser for each language. */
#pragma once

#include "model/source/source.h"

/* Returns the line that most likely declares `function`, or 0. */
guint ember_source_find_declaration (const EmberSource *self, const EmberFunction *function);

/* Returns the package of a file in a JVM language. */
char *ember_source_dup_package (const EmberSource *self);
/* Returns whether the source declares the outermost class of `function` at the top level. */
bool ember_source_declares_class (const EmberSource *self, const EmberFunction *function);

/* Returns a new array with the names of the classes that a file in a JVM language declares at the top level. */
GPtrArray *ember_source_list_classes (const EmberSource *self);

/* Returns whether the class of `function` is generated at run time, as for lambdas, proxies and method handles. */
bool ember_function_is_generated (const EmberFunction *function);
/* Returns the name of `function` in its source: the class's for a constructor, the enclosing method's for a lambda. */
EmberStr ember_function_get_declared_name (const EmberFunction *function);
/* Returns "Cart" for com.shop.Cart$Item.price. */
EmberStr ember_function_get_outermost_class (const EmberFunction *function);
/* Returns the path that V8 appends to a function's name, or an empty string, and sets `line` (nullable). */
EmberStr ember_function_get_script (const EmberFunction *function, guint *line);
