/* The first line of a record in `perf script` text. Every field is optional, and the text does not declare which are
 * present:
 *
 *   comm  pid/tid  [cpu]  misc  tod  time:  period  event:  payload
 *
 * A thread's name can contain blanks, digits and brackets, so the line is parsed outward from the time, or else from
 * the event. */
#pragma once

#include "importers/formats/perf/record.h"

typedef struct
{
  EmberStr task_text; /* the text before the time; see ember_perf_parse_task_fields() */
  gint64 time;        /* EMBER_NO_TIME if absent or synthetic */
  bool has_period;
  guint64 period;
  EmberStr event;
  bool is_side_band; /* then the payload follows "PERF_RECORD_" */
  EmberStr payload;
} EmberPerfRecordHeader;

/* Both return whether `line` parses as a header. Only a match with a time is unambiguous. */
bool ember_perf_parse_timed_header (EmberStr line, EmberPerfRecordHeader *header);
bool ember_perf_parse_untimed_header (EmberStr line, EmberPerfRecordHeader *header);

/* Parses a `line` with neither a time nor an event, which its position identifies as a header. */
void ember_perf_parse_bare_header (EmberStr line, EmberPerfRecordHeader *header);

EmberPerfTaskFields ember_perf_parse_task_fields (EmberStr text);
