/* The formats of tracepoints, which locate their fields in the raw data of a sample. Offsets differ between kernels, so
 * fields are found by name. */
#pragma once

#include "importers/formats/perf/bytes.h"
#include "importers/formats/perf/record.h"
#include "model/base/units.h"

typedef enum : guint8
{
  EMBER_PERF_FIELD_INTEGER,
  EMBER_PERF_FIELD_POINTER,
  EMBER_PERF_FIELD_STRING,
  EMBER_PERF_FIELD_ARRAY,
} EmberPerfFieldType;

typedef enum : guint8
{
  EMBER_PERF_FIELD_INLINE,
  /* The field is a u32 with the offset of the value in its low half and the length in its high half. */
  EMBER_PERF_FIELD_DATA_LOC,
  EMBER_PERF_FIELD_REL_LOC, /* the same, with an offset from the end of the field */
} EmberPerfFieldStorage;

typedef struct
{
  char *name;
  guint32 offset;
  guint32 size;
  EmberPerfFieldType type;
  EmberPerfFieldStorage storage;
  bool is_signed;
} EmberPerfField;

typedef struct
{
  char *name;     /* sched:sched_switch */
  GArray *fields; /* EmberPerfField */
  bool is_swapped;
} EmberPerfTracepoint;

EmberPerfTracepoint *ember_perf_tracepoint_ref (EmberPerfTracepoint *self);
void ember_perf_tracepoint_unref (EmberPerfTracepoint *self);

/* Adds each format in `tracing_data` to `tracepoints`, by its id. */
void ember_perf_read_tracepoints (GHashTable *tracepoints, EmberPerfBytes tracing_data);

/* Both return an empty string or 0 if `raw` is too short for the field. A signed integer is sign-extended. */
EmberStr ember_perf_field_get_bytes (const EmberPerfField *self, EmberPerfBytes raw);
guint64 ember_perf_field_get_integer (const EmberPerfField *self, EmberPerfBytes raw);

/* Formats the kernel's dev_t as `major,minor`. */
EmberLabel ember_perf_format_device (guint32 device);

/* Returns the letter with which the kernel prints the `prev_state` of sched:sched_switch. */
char ember_perf_get_state_letter (guint64 state);

/* Fills in `record->payload` for a sample whose `kind` and `period` are set. `self` is nullptr if the event is not a
 * tracepoint of a known format. */
void ember_perf_tracepoint_read_payload (const EmberPerfTracepoint *self,
                                         EmberPerfBytes raw,
                                         EmberSymbols *symbols,
                                         EmberPerfRecord *record);
