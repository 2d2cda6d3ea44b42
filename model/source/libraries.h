/* Looks up runtimes and well-known libraries in the table resources/library-code.ini. */
#pragma once

#include "model/store/symbols.h"

/* Whether the package or namespace of `function` belongs to the platform. */
bool ember_library_table_has_runtime (const EmberFunction *function);
/* Whether the package or namespace of `function` belongs to a well-known library. */
bool ember_library_table_has_package (const EmberFunction *function);
bool ember_library_table_has_module (const EmberFunction *function);
/* Whether `function` has the name of a symbol of a native runtime. */
bool ember_library_table_has_symbol (const EmberFunction *function);
/* Whether the source file at `path` belongs to the system or to a dependency. */
bool ember_library_table_has_file (const char *path);
