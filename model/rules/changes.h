/* Explains a comparison: which code accounts for its significant changes. */
#pragma once

#include "model/query/slice.h"
#include "model/rules/finding.h"

/* Returns a new array of EmberFinding, the most important first. `slice` must be a comparison. Blocks. */
GPtrArray *ember_explain_changes (EmberSlice *slice);

/* The same for a `slice` that is a comparison or has a paired metric. Without a change, one finding says so. */
[[nodiscard]] GPtrArray *ember_diagnose_comparison (EmberSlice *slice, GCancellable *cancellable, GError **error);
