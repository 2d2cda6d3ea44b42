/* Loads the lazy metrics of a profile together, for an analysis that needs many of them. */
#pragma once

#include "model/store/profile.h"

/* Reads each file once: its EmberLazyLoadFunc gets a `key` of nullptr, which stands for every unloaded metric. Of a
 * comparison, this loads the captures of the later side. `self` must have a metric. Blocks. */
[[nodiscard]] bool ember_profile_load_all_metrics (EmberProfile *self, GCancellable *cancellable, GError **error);
