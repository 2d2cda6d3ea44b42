/* A trie over the components of a set of paths. Each node is expanded when it is first visited, so a look-up costs the
 * length of its path and not the size of the set. An index serves only one of the two kinds of look-up. */
#pragma once

#include "model/base/str.h"

typedef struct EmberPathIndex EmberPathIndex;

/* Takes `paths`, an array of strings. The results keep its order, and the index owns them. */
EmberPathIndex *ember_path_index_new (GPtrArray *paths);
void ember_path_index_free (EmberPathIndex *self);

/* Returns the paths that have the most trailing components in common with `path`. `is_complete` may be nullptr, and
 * says whether that is all of its components. */
const GPtrArray *ember_path_index_match_suffix (EmberPathIndex *self, EmberStr path, bool *is_complete);

/* For an index of directories: returns what exists on disk at the relative `path` below each of them, or nullptr. */
const GPtrArray *ember_path_index_descend (EmberPathIndex *self, EmberStr path);
