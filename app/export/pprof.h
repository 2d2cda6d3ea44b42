#pragma once

#include "model/query/slice.h"

/* Returns a gzipped pprof profile of the slice's metric, as filtered and transformed. Threads and details become
 * labels; times are lost. Of a slice with two sides, only the first is written. Blocks. */
[[nodiscard]] GBytes *ember_export_pprof (EmberSlice *slice, GCancellable *cancellable, GError **error);
