/* The optional sections of perf.data: event names, build ids, tracepoint formats and facts about the machine. */
#pragma once

#include "importers/formats/perf/data/header.h"

/* Returns whether ember_perf_read_feature() uses the feature with the number `feature`. */
bool ember_perf_is_feature_used (guint64 feature);
void ember_perf_read_feature (EmberPerfHeader *header, guint64 feature, EmberPerfBytes bytes);

/* Reads one entry of the build id feature, which a pipe has as a record. */
void ember_perf_read_build_id (EmberPerfHeader *header, EmberPerfRawRecord *record);

/* Returns a new string with the hex digits of `bytes`. */
char *ember_perf_format_build_id (EmberStr bytes);
