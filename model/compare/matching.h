/* Decides which frames, threads and details of several captures are identical. For one thread at a time. */
#pragma once

#include "model/providers/source-finder.h"

typedef struct EmberFrameMatcher EmberFrameMatcher;

/* Translates the handles of one capture to those of the comparison. */
typedef struct EmberCaptureMap EmberCaptureMap;

/* Borrows the arrays of EmberCapture, and the `symbols` that the matched names are added to. */
EmberFrameMatcher *ember_frame_matcher_new (GArray *const captures[EMBER_N_SIDES],
                                            EmberSymbols *symbols,
                                            EmberSourceFinder *const finders[EMBER_N_SIDES]);
void ember_frame_matcher_free (EmberFrameMatcher *self);

/* The matcher owns the result. */
EmberCaptureMap *ember_frame_matcher_get_map (EmberFrameMatcher *self, EmberComparisonSide side, guint capture_index);

/* Returns a new array with the matched frame for each frame that the capture has now. */
EmberFrameId *ember_capture_map_dup_frames (EmberCaptureMap *self);
EmberThreadId ember_capture_map_get_thread (EmberCaptureMap *self, EmberThreadId thread);
EmberDetailId ember_capture_map_get_detail (EmberCaptureMap *self, EmberDetailId detail);

/* Returns the key that a capture's `thread` has in a comparison. Threads with one name share it. */
guint64 ember_thread_get_comparison_key (const EmberThread *thread);
