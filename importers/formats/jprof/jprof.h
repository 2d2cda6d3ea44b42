/* Parsing that is shared by the logs of JPROF, the Java agent of IBM's Performance Inspector. */
#pragma once

#include "importers/formats/format.h"

/* The metric and the scale of one column or trace. */
typedef struct
{
  EmberMetric *metric;
  guint64 factor;
  bool is_logarithmic;
  bool is_sampled; /* stacks were sampled, so there are no call counts */
} EmberJprofMeasure;

/* `name` is that of the column; it is empty where only the description names the metric. */
EmberJprofMeasure ember_jprof_add_measure (EmberBuilder *builder, EmberStr name, EmberStr description, bool has_calls);

/* Returns `value` in the unit of the metric, or G_MAXUINT64 on overflow. */
guint64 ember_jprof_scale_value (const EmberJprofMeasure *self, guint64 value);

/* Adds the metadata in a `line` of the file header, and sets `pid` if the line has it. */
void ember_jprof_parse_header_line (EmberImport *import, EmberStr line, gint64 *pid);

/* Both memoize their result in `cache`. */
EmberFrameId ember_jprof_add_frame (EmberSymbols *symbols, EmberMap *cache, EmberStr name);
EmberThreadId ember_jprof_add_thread (EmberSymbols *symbols, EmberMap *cache, EmberStr name, gint64 pid);
