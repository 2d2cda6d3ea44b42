/* The garbage collections of a JVM, from the events of a capture. It is immutable, and readable from any thread.
 * Times are nanoseconds after the capture's start. A size or duration that was not recorded is EMBER_GC_UNKNOWN. */
#pragma once

#include "model/store/profile.h"

static constexpr gint64 EMBER_GC_UNKNOWN = -1;
static constexpr guint EMBER_GC_N_PHASE_LEVELS = 5;

typedef enum : guint8
{
  EMBER_GC_PHASE_PAUSE,      /* all application threads are stopped */
  EMBER_GC_PHASE_WORKER,     /* the part of a pause that one GC thread runs, in parallel with the others */
  EMBER_GC_PHASE_CONCURRENT, /* the application runs */
  EMBER_GC_PHASE_STALL,      /* one thread waits for free memory */
} EmberGcPhaseKind;

typedef struct
{
  gint64 id;
  gint64 time;
  gint64 duration; /* including concurrent work */
  const char *collector;
  const char *cause;
  gint64 pause_time;
  gint64 longest_pause;
  gint64 heap_before;
  gint64 heap_after;
  gint64 heap_committed;
  gint64 metaspace;
  bool measures_live_set; /* the old generation was collected too, so `heap_after` approximates the live set */
  bool is_unfinished;     /* its jdk.GarbageCollection is missing, so only its phases are known */

  /*< private >*/
  bool is_young;
  bool is_mixed;
  guint32 last_phases[EMBER_GC_PHASE_STALL][EMBER_GC_N_PHASE_LEVELS]; /* by kind and level: an index plus 1, or 0 */
} EmberGcCollection;

typedef struct
{
  gint64 time;
  gint64 duration;
  const char *name;
  EmberGcCollection *collection; /* nullptr for a stall */
  guint32 parent;                /* the index of the phase that contains it, or EMBER_NONE */
  EmberGcPhaseKind kind;
  guint8 level;
} EmberGcPhase;

typedef enum : guint8
{
  EMBER_GC_SERIES_HEAP_USED,
  EMBER_GC_SERIES_HEAP_COMMITTED,
  EMBER_GC_SERIES_HEAP_AFTER,
  EMBER_GC_SERIES_LIVE_SET,
  EMBER_GC_SERIES_METASPACE,
  EMBER_GC_SERIES_ALLOCATED, /* cumulative */
  EMBER_GC_N_SERIES,
} EmberGcSeries;

typedef struct
{
  gint64 length;                     /* of the capture */
  GPtrArray *collections;            /* EmberGcCollection, by time */
  GArray *phases;                    /* EmberGcPhase, by time. A parent precedes its children */
  GArray *series[EMBER_GC_N_SERIES]; /* EmberPoint in bytes, by time */
  bool has_pause_events;             /* false if only heap sizes were recorded */
  /* Whether the allocated bytes omit what was allocated during concurrent collections. */
  bool has_partial_allocations;
  /* Whether the live set includes objects that were allocated while the old generation was marked. */
  bool has_floating_garbage;
  char *warning; /* why the figures may be wrong, or nullptr */

  /*< private >*/
  GStringChunk *strings;
} EmberGcHistory;

/* Blocks. Fails with EMBER_ERROR_NOT_FOUND if the capture has no GC events. */
[[nodiscard]] EmberGcHistory *ember_gc_history_new (EmberProfile *profile, GCancellable *cancellable, GError **error);
EmberGcHistory *ember_gc_history_ref (EmberGcHistory *self);
void ember_gc_history_unref (EmberGcHistory *self);

/* Returns whether the phase is a whole pause, and not a part of one. */
static inline bool
ember_gc_phase_is_pause (const EmberGcPhase *self)
{
  return self->kind == EMBER_GC_PHASE_PAUSE && self->level == 0;
}

/* Adds two amounts that are not negative, without overflow. */
static inline gint64
ember_gc_add (gint64 a, gint64 b)
{
  return ckd_add (&a, a, b) ? G_MAXINT64 : a;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberGcHistory, ember_gc_history_unref)
