/* The text after the event's name in a header line of `perf script`: a tracepoint's fields or a side-band record. */
#pragma once

#include "importers/formats/perf/record.h"

/* Fills in `record->payload` for a sample whose `kind` and `period` are set. */
void ember_perf_parse_sample_payload (EmberStr text, EmberSymbols *symbols, EmberPerfRecord *record);

static constexpr guint EMBER_PERF_MAX_TEXT_FIELDS = 32;

typedef struct
{
  EmberStr name;
  EmberStr value;
} EmberPerfTextField;

/* Finds the `name=value` and `name: value` pairs in the text of a tracepoint, and the columns of a block request.
 * `fields` has EMBER_PERF_MAX_TEXT_FIELDS elements. Returns the number that were set. */
guint ember_perf_split_payload (EmberStr text, EmberPerfRecordKind kind, EmberPerfTextField *fields);

/* Takes the text after "PERF_RECORD_", and sets `record->kind` and `record->payload`. Returns false for a record that
 * is malformed or that the sink does not use. */
bool ember_perf_parse_side_band (EmberStr text, EmberPerfRecord *record);
