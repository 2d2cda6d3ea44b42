/* The files that open as one profile: a capture, several that are merged, or the runs of two sides. */
#pragma once

#include "model/providers/source-finder.h"

/* It must not be modified once another thread has a reference. */
typedef struct
{
  GPtrArray *runs[EMBER_N_SIDES]; /* GFile. The baseline's array is empty unless the set is a comparison */
  char *baseline_source_root;     /* a directory or archive with the earlier source, or nullptr */
  char *baseline_revision;        /* if it is set, the earlier source is this git revision of `baseline_source_root` */
} EmberCaptureSet;

/* `file` and `baseline` become the first runs. Either may be nullptr. */
EmberCaptureSet *ember_capture_set_new (GFile *file, GFile *baseline);
EmberCaptureSet *ember_capture_set_ref (EmberCaptureSet *self);
void ember_capture_set_unref (EmberCaptureSet *self);

bool ember_capture_set_equal (const EmberCaptureSet *a, const EmberCaptureSet *b);

/* Returns the first run of `side`, or nullptr. */
GFile *ember_capture_set_get_first (const EmberCaptureSet *self, EmberComparisonSide side);

/* Returns "a.jfr" or "a.jfr and 3 more". `side` must have a run. */
char *ember_capture_set_describe_side (const EmberCaptureSet *self, EmberComparisonSide side);

/* Appends a reference to each of `files`, an array of GFile, to `target`. */
void ember_append_files (GPtrArray *target, const GPtrArray *files);

/* Appends the regular files in `directory` that are not hidden to `files`, by name. Blocks. */
[[nodiscard]] bool ember_append_directory_files (GPtrArray *files, const char *directory, GError **error);

/* Returns a new finder for the source under `root` or, unless `revision` is nullptr, for that git revision of it.
 * Blocks. */
[[nodiscard]] EmberSourceFinder *ember_create_baseline_finder (const char *root, const char *revision, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCaptureSet, ember_capture_set_unref)
