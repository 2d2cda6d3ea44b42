/* The layout of a `perf script` file, which is inferred from its head. */
#pragma once

#include "importers/formats/perf/record-header.h"
#include "model/store/builder.h"

typedef struct
{
  EmberStr head;
  guint n_records;
  bool has_times;     /* headers have times, so a line without one is not a header */
  bool is_bare;       /* headers have neither times nor events */
  bool is_headerless; /* there are only call chains */
  bool has_dso_column;
  bool is_injected;             /* `perf inject -s` has made the period of each sched_switch the time asleep */
  double first_time, last_time; /* of the samples, in seconds; 0 without a file header */
} EmberPerfLayout;

/* `n_records` is 0 in the result if `head` is not the output of perf script. */
EmberPerfLayout ember_perf_find_layout (EmberStr head);

/* Whether perf writes such a line between records: a comment, source code, registers or a warning. */
bool ember_perf_is_auxiliary_line (EmberStr line);

/* Returns the period of `event` in the file header, or 0 if it is absent or variable. */
guint64 ember_perf_find_fixed_period (const EmberPerfLayout *self, EmberStr event);

void ember_perf_add_header_metadata (const EmberPerfLayout *self, EmberBuilder *builder);
