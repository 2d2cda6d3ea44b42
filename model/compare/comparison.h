/* Makes one profile of the captures of two sides, in which methods, threads and details of one name are identical.
 *
 * Each metric that all captures have is there once a side, as two paired metrics. A side's metric holds the samples of
 * all its captures, each of which starts at time 0.
 *
 * Without a baseline, the captures are merged: each metric that any of them has is there once, and their threads stay
 * apart. */
#pragma once

#include "model/providers/source-finder.h"

typedef struct
{
  const EmberCapture *captures;
  guint n_captures;
} EmberCaptureGroup;

typedef struct
{
  EmberCaptureGroup baseline; /* empty for a merge */
  EmberCaptureGroup candidate;
  const char *metric; /* the id to load at once, or nullptr for the default. The others are loaded lazily */
  /* For the source of each side, to follow lines across edits. Either may be nullptr. */
  EmberSourceFinder *finders[EMBER_N_SIDES];
} EmberComparisonSpec;

/* Blocks. The stacks are moved out of the captures instead of being copied, so nothing else may analyse the
 * captures, now or later. Their counters, series and metadata stay usable. */
[[nodiscard]] EmberProfile *ember_comparison_build (const EmberComparisonSpec *spec,
                                                    GCancellable *cancellable,
                                                    GError **error);
