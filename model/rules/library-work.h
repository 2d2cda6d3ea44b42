/* Well-known work that a library does on behalf of a line. */
#pragma once

#include "model/rules/sites.h"

typedef struct
{
  const char *patterns;     /* for the names of the functions that do it */
  const char *kind;         /* of the finding about a line that spends its CPU time on this */
  const char *name;         /* a noun phrase, marked with N_() */
  const char *advice;       /* marked with N_() */
  bool explains_allocation; /* the work is the fault, and the memory that it allocates is a symptom */
} EmberLibraryWork;

/* Returns the work that has at least a third of the cost of the site at `index`, or nullptr. */
const EmberLibraryWork *ember_library_work_find (const EmberSites *sites, guint index);
