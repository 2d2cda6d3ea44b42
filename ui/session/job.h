/* Runs an analysis on a worker thread. Starting a job cancels its previous invocation, whose result is discarded. */
#pragma once

#include "model/query/slice.h"

typedef struct
{
  const char *name; /* for the timings in the debug log */
  gsize size;       /* of the data of an invocation, in bytes */
  /* Called on a worker thread. May be nullptr if only the slice is needed. */
  void (*work) (EmberSlice *slice, gpointer data, GCancellable *cancellable);
  /* Called on the main thread. May steal from `data`. */
  void (*done) (gpointer owner, EmberSlice *slice, gpointer data);
  /* Called instead of `done` if the slice cannot be created or memory is exhausted. */
  void (*failed) (gpointer owner, const GError *error);
  /* Called on any thread, before the slice is released. May be nullptr. */
  GDestroyNotify clear;
} EmberJobKind;

/* The owner must cancel its jobs when it is disposed. */
typedef struct
{
  GCancellable *cancellable;
} EmberJob;

/* `data` is copied, and the job takes ownership of its members. If it is nullptr, the copy is zeroed. */
void ember_job_start (EmberJob *self, const EmberJobKind *kind, gpointer owner, EmberSlice *slice, gconstpointer data);

/* Like ember_job_start(), but the worker first creates the slice of `profile` for `query`. */
void ember_job_start_query (EmberJob *self,
                            const EmberJobKind *kind,
                            gpointer owner,
                            EmberProfile *profile,
                            EmberQuery *query,
                            gconstpointer data);
void ember_job_cancel (EmberJob *self);

static inline bool
ember_job_is_running (const EmberJob *self)
{
  return self->cancellable != nullptr;
}

/* A `clear` for data that begins with a GArray pointer and holds nothing else to free. */
void ember_job_clear_array (gpointer data);
