/* The samples of tracepoints with their undecoded fields, which the event browser decodes on demand. */
#pragma once

#include "importers/formats/perf/tracepoints.h"
#include "model/store/profile.h"

typedef struct EmberPerfLogEntry EmberPerfLogEntry;
struct EmberPerfLogEntry
{
  EmberPerfLogEntry *next;
  guint64 position; /* orders the entries of one time */
  gint64 time;
  gint64 duration; /* of a block request, until its completion; otherwise -1 */
  EmberStackId stack;
  EmberThreadId thread;
  gint32 cpu;
  guint32 length;
  char fields[]; /* raw data, or the text that perf printed for it */
};

/* The entries that one worker has read for one event. */
typedef struct
{
  const char *name; /* interned */
  EmberPerfRecordKind kind;
  EmberPerfTracepoint *tracepoint; /* a reference; nullptr if the fields are text */
  EmberPerfLogEntry *entries;
} EmberPerfLogPart;

/* Returns a new array of EmberPerfLogPart, which releases their references. */
GArray *ember_perf_log_parts_new (void);

/* Sets the event reader of `profile`, unless `parts` is empty. Takes the entries' memory from `arena`. */
void ember_perf_install_event_log (EmberProfile *profile, GArray *parts, EmberArena *arena);
