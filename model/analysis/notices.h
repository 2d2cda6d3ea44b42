/* The notices of a whole profile, for a list that is not about one metric. */
#pragma once

#include "model/store/profile.h"

typedef struct
{
  const EmberNotice *first; /* the profile owns it */
  char *message;            /* that of `first`, followed by the names of the other metrics */
  GPtrArray *metrics;       /* the EmberMetric of each notice that has one */
} EmberMergedNotice;

/* Returns a new array of EmberMergedNotice. If many metrics have a notice of one kind, they share one element. */
GArray *ember_profile_merge_notices (const EmberProfile *profile);
