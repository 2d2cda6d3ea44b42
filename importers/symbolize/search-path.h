/* The paths at which the binaries of a capture and their debug files may be. Immutable. */
#pragma once

#include "importers/io/context.h"

typedef struct EmberSearchPath EmberSearchPath;

/* Uses the file and the options of `import`. */
EmberSearchPath *ember_search_path_new (const EmberImport *import);
void ember_search_path_free (EmberSearchPath *self);

/* In these functions, `self` may be nullptr, `build_id` is in hex or empty, and the result is a new array of paths in
 * order of preference, which need not exist. */

GPtrArray *ember_search_path_list_binaries (const EmberSearchPath *self,
                                            const char *recorded_path,
                                            const char *build_id);
/* `link` is the name in .gnu_debuglink, or nullptr. */
GPtrArray *ember_search_path_list_debug_files (const EmberSearchPath *self,
                                               const char *recorded_path,
                                               const char *build_id,
                                               const char *link);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSearchPath, ember_search_path_free)
