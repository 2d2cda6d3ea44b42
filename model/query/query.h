/* A metric and a list of steps, which are filters and transforms. A query is immutable. It identifies things by name or
 * key, not by handle, so it remains valid when the capture is reloaded. */
#pragma once

#include "model/query/own-code.h"

typedef enum
{
  /* Keep the samples … */
  EMBER_STEP_THREADS,   /* of some threads */
  EMBER_STEP_TIME,      /* in a range of time */
  EMBER_STEP_INTERVALS, /* in any of a set of intervals */
  EMBER_STEP_DETAIL,    /* with a detail */
  EMBER_STEP_HIDE_IDLE, /* of every thread but the kernel's idle task */

  /* Keep the samples whose leaf, after all transforms, is in a … */
  EMBER_STEP_MODULE,
  EMBER_STEP_PACKAGE,
  EMBER_STEP_CLASS,
  EMBER_STEP_METHOD,

  /* Transforms, applied in order. */
  EMBER_STEP_MATCH,          /* keep the stacks with a name that matches a pattern */
  EMBER_STEP_DROP,           /* remove the stacks with a method */
  EMBER_STEP_FOCUS,          /* keep the stacks with a method, which becomes their root */
  EMBER_STEP_COLLAPSE,       /* attribute the cost of a method's callees to the method */
  EMBER_STEP_MERGE,          /* attribute the cost of a method to its callers */
  EMBER_STEP_HIDE_PACKAGE,   /* likewise for a package and its subpackages */
  EMBER_STEP_HIDE_MODULE,    /* likewise for a module */
  EMBER_STEP_FOLD_INLINED,   /* likewise for inlined frames */
  EMBER_STEP_FOLD_RECURSION, /* merge consecutive frames of the same method */
  /* Reduce each run of library frames to its outermost frame, unless the text has a line with that method's name. */
  EMBER_STEP_FOLD_LIBRARIES,
  EMBER_N_STEP_KINDS,
} EmberStepKind;

/* A slice applies the stages in this order, and the steps of each stage in the query's order. */
typedef enum
{
  EMBER_STEP_STAGE_SAMPLES,
  EMBER_STEP_STAGE_STACKS,
  EMBER_STEP_STAGE_LEAVES,
} EmberStepStage;

static constexpr guint64 EMBER_ANY_THREAD = G_MAXUINT64;

/* The nanoseconds [start, end) after the capture's start, on the thread with `thread_key` or on EMBER_ANY_THREAD. */
typedef struct
{
  gint64 start;
  gint64 end;
  guint64 thread_key;
} EmberInterval;

typedef struct
{
  EmberStepKind kind;
  const char *text;  /* the name or pattern; for threads, their display name */
  GArray *threads;   /* the guint64 keys of threads */
  GArray *intervals; /* EmberInterval, in any order; they may overlap */
  gint64 from;       /* nanoseconds after the capture's start; `to` is excluded */
  gint64 to;
  /* The identity of the breakdown group that this step selects, or 0. The breakdown ignores such steps, so that it
   * still lists the other groups. */
  guint64 narrowing;
} EmberStep;

/* How the samples relate to those of the other side. */
typedef enum
{
  EMBER_RELATION_NONE,
  /* The other side is the baseline. */
  EMBER_RELATION_SHARE,
  EMBER_RELATION_RATE,
  EMBER_RELATION_AMOUNT,
  /* The other side is another metric: the divisor, or the time off the CPU. */
  EMBER_RELATION_RATIO,
  EMBER_RELATION_HOT_COLD,
} EmberRelation;

typedef struct EmberQuery EmberQuery;
struct EmberQuery
{
  char *metric; /* nullptr for the default */
  EmberStep *steps;
  guint n_steps;
  EmberOwnCode *own_code; /* if it is nullptr or for another profile, no source and no override is used */

  EmberRelation relation;
  /* The other side's metric, and its own thread and time selection if it has one. All other steps are shared. */
  EmberQuery *other;
};

static inline bool
ember_relation_is_comparison (EmberRelation relation)
{
  return relation == EMBER_RELATION_SHARE || relation == EMBER_RELATION_RATE || relation == EMBER_RELATION_AMOUNT;
}

typedef bool (*EmberStepPredicate) (const EmberStep *step);

EmberQuery *ember_query_new (const char *metric);
EmberQuery *ember_query_ref (EmberQuery *self);
void ember_query_unref (EmberQuery *self);

/* Each of these returns a new query. */
[[nodiscard]] EmberQuery *ember_query_with_metric (const EmberQuery *self, const char *metric);
[[nodiscard]] EmberQuery *ember_query_with_own_code (const EmberQuery *self, EmberOwnCode *own_code);
[[nodiscard]] EmberQuery *ember_query_with_step (const EmberQuery *self, const EmberStep *step);
[[nodiscard]] EmberQuery *ember_query_without_step (const EmberQuery *self, guint index);
[[nodiscard]] EmberQuery *ember_query_without_matching_steps (const EmberQuery *self, EmberStepPredicate predicate);

/* `other` is nullptr for EMBER_RELATION_NONE. */
[[nodiscard]] EmberQuery *ember_query_with_relation (const EmberQuery *self, EmberRelation relation, EmberQuery *other);
/* Moves the thread and time selection to the baseline side, so that this side can get another one. */
[[nodiscard]] EmberQuery *ember_query_with_selection_as_baseline (const EmberQuery *self);
[[nodiscard]] EmberQuery *ember_query_with_sides_swapped (const EmberQuery *self);
/* Returns the other side, with the shared steps, as a standalone query. */
[[nodiscard]] EmberQuery *ember_query_new_for_other_side (const EmberQuery *self);
/* Replaces the reference in `*self` by a new query with `step` appended. */
void ember_query_append (EmberQuery **self, const EmberStep *step);

bool ember_query_equal (const EmberQuery *a, const EmberQuery *b);

bool ember_query_contains (const EmberQuery *self, const EmberStep *step);

/* Returns the last step of `kind`, or nullptr. */
const EmberStep *ember_query_find_step (const EmberQuery *self, EmberStepKind kind);

/* Returns the last nonzero `narrowing` of the steps, or 0. */
guint64 ember_query_get_narrowed_group (const EmberQuery *self);

EmberStepStage ember_step_get_stage (const EmberStep *self);

/* Returns a short, translated description of the step. */
char *ember_step_describe (const EmberStep *self);

static inline bool
ember_step_is_narrowing (const EmberStep *self)
{
  return self->narrowing != 0;
}

/* Returns the descriptions of the steps, each prefixed with " › ". */
char *ember_query_describe_steps (const EmberQuery *self);

static inline bool
ember_step_selects_samples (const EmberStep *self)
{
  return self->kind == EMBER_STEP_THREADS || self->kind == EMBER_STEP_TIME || self->kind == EMBER_STEP_INTERVALS;
}

/* Returns whether the step is of a kind that a selection in the timeline creates. */
static inline bool
ember_step_is_on_timeline (const EmberStep *self)
{
  return self->kind == EMBER_STEP_TIME || (self->kind == EMBER_STEP_THREADS && !self->narrowing);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberQuery, ember_query_unref)
