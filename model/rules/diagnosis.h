/* Runs the rules on a profile, and ranks their findings. */
#pragma once

#include "model/query/slice.h"
#include "model/rules/finding.h"

/* Returns a new array of EmberFinding, the most important first. The steps of the slice's query apply to every metric
 * of its profile. Blocks. */
[[nodiscard]] GPtrArray *ember_diagnose (EmberSlice *slice, GCancellable *cancellable, GError **error);
