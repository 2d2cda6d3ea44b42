/* Cost as a tree of groups, such as process, thread and module. Code is grouped by the leaf of each sample. */
#pragma once

#include "model/analysis/cost-summary.h"

typedef enum
{
  /* The captures of a merged profile. Any other profile skips this level. */
  EMBER_BY_FILE,
  /* Processes with the same name. If a process level follows, a process whose name is unique skips this level. */
  EMBER_BY_PROGRAM,
  EMBER_BY_PROCESS,
  /* Threads whose names differ only in a trailing number. A thread that is in no pool skips this level. */
  EMBER_BY_POOL,
  /* Virtual threads are one group, unless a pool level precedes this one. */
  EMBER_BY_THREAD,
  EMBER_BY_MODULE,
  EMBER_BY_PACKAGE,
  EMBER_BY_CLASS,
  EMBER_BY_METHOD,
  EMBER_BY_DETAIL,
  EMBER_N_DIMENSIONS,
} EmberDimension;

typedef struct
{
  EmberDimension dimension;
  const char *name; /* owned by the profile */
  gint64 id;        /* of a process or a thread, or EMBER_NO_ID */
  guint64 identity; /* the same for the same group in another breakdown of the profile */
  guint32 parent;
  guint32 first_child; /* children are consecutive, heaviest first */
  guint32 n_children;
  guint32 depth;
  EmberThreadId thread;   /* any member, for the file, program, process, pool and thread dimensions */
  EmberCostSummary costs; /* a breakdown has only `self` */
} EmberGroup;

/* Both return a new array of EmberGroup whose first is the root. It is incomplete if it was cancelled. */
GArray *ember_breakdown_new (const EmberSlice *slice,
                             const EmberDimension *by,
                             guint n_dimensions,
                             GCancellable *cancellable);

/* Packages and their classes, each with its self and its total cost. */
GArray *ember_hierarchy_new (const EmberSlice *slice);

/* Returns the query whose only narrowing steps are those that keep the samples of a group. */
EmberQuery *ember_breakdown_narrow (const GArray *groups,
                                    guint32 group,
                                    EmberSymbols *symbols,
                                    const EmberQuery *query);

/* Returns EMBER_N_DIMENSIONS if `id` is unknown. */
EmberDimension ember_dimension_find (EmberStr id);

/* The dimension's name on the command line, and its translated label. */
const char *ember_dimension_get_id (EmberDimension dimension);
const char *ember_dimension_get_label (EmberDimension dimension);
