/* The bytes that were allocated on the Java heap over time, estimated from allocation samples. */
#pragma once

#include "model/store/profile.h"

/* Returns a new array of EmberPoint with the cumulative bytes, by nanoseconds after the capture's start. It is linear
 * between its points, and empty if the capture has no such samples. Blocks. */
[[nodiscard]] GArray *ember_allocation_curve_new (EmberProfile *profile, GCancellable *cancellable, GError **error);

/* A GCompareFunc for EmberPoint. */
int ember_compare_point_times (gconstpointer a, gconstpointer b);
