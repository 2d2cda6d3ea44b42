/* Leak candidates: the sampled objects that were still alive when a JFR recording was last dumped, grouped by
 * allocation site, class and holder. The result is immutable, and owns its strings. */
#pragma once

#include "model/query/own-code.h"

#define EMBER_LEAK_METRIC "old-objects"

/* An object on the path from a GC root to a sampled object. */
typedef struct
{
  const char *reference;   /* the root, field or array element that refers to it; nullptr if it is unknown */
  const char *class_name;  /* nullptr in the step that stands for omitted references */
  const char *description; /* such as "Size: 200", or nullptr */
} EmberLeakStep;

/* A number that is not known is -1, and such a string is nullptr. */
typedef struct
{
  gint64 rank; /* from 1 */
  const char *class_name;
  /* The innermost own frame of the allocation's stack, or else its leaf. EMBER_NONE if there is no stack. */
  EmberFrameId frame;
  bool is_own;
  const char *method;
  gint64 line;
  gint64 n_samples;
  gint64 size; /* of the sampled objects themselves, in bytes */
  gint64 min_age;
  gint64 median_age;
  gint64 max_age;
  /* The field nearest to the object that is static or belongs to a class outside the JDK, or else the root. */
  const char *holder;
  GArray *path; /* EmberLeakStep of the oldest sample, from the root to the object. Empty if it is unknown */
} EmberLeakCandidate;

typedef struct
{
  GArray *candidates; /* EmberLeakCandidate, by descending `n_samples` */
  bool has_stacks;
  bool has_paths;
  char *warning; /* why samples may be missing, or nullptr */

  /*< private >*/
  GStringChunk *strings;
} EmberLeaks;

/* Blocks. Fails with EMBER_ERROR_NOT_FOUND if the capture has no old-object samples. */
[[nodiscard]] EmberLeaks *ember_leaks_new (EmberProfile *profile,
                                           EmberOwnCode *own_code,
                                           GCancellable *cancellable,
                                           GError **error);
EmberLeaks *ember_leaks_ref (EmberLeaks *self);
void ember_leaks_unref (EmberLeaks *self);

/* Returns what the recording lacks and which option adds it, or nullptr if it lacks nothing. */
char *ember_leaks_dup_notice (const EmberLeaks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberLeaks, ember_leaks_unref)
