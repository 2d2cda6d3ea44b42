/* Loads a capture, or several as a merged profile or a comparison, for the window and the command line. */
#pragma once

#include "importers/import.h"
#include "model/providers/source-finder.h"

typedef struct
{
  GFile *file;     /* nullptr for standard input */
  GFile *baseline; /* nullptr unless it is a comparison */
  EmberImportOptions options;

  GPtrArray *more_runs[EMBER_N_SIDES];       /* GFile after the first of each side, or nullptr */
  EmberSourceFinder *finders[EMBER_N_SIDES]; /* to follow lines across edits, or nullptr */

  GFile *failed_file; /* set, without a reference, if the error is about a file other than `file` */
} EmberLoadRequest;

/* Blocks. */
[[nodiscard]] EmberProfile *ember_load_profile (EmberLoadRequest *self, GCancellable *cancellable, GError **error);

/* Returns the base name of `file`, prefixed with its directory's if `other_file` has the same. Either may be nullptr.
 */
char *ember_dup_capture_name (GFile *file, GFile *other_file);
