/* Iterates over the records in a range of a file, and over those inside its compressed records. */
#pragma once

#include <linux/perf_event.h>

#include "importers/formats/perf/bytes.h"
#include "importers/io/input.h"

/* The record types that <linux/perf_event.h> lacks. Those from 64 up are written by perf, not by the kernel. */
enum
{
  EMBER_PERF_RECORD_CALLCHAIN_DEFERRED = 22,
  EMBER_PERF_RECORD_ATTRIBUTE = 64,
  EMBER_PERF_RECORD_TRACING_DATA = 66,
  EMBER_PERF_RECORD_BUILD_ID = 67,
  EMBER_PERF_RECORD_AUXTRACE = 71,
  EMBER_PERF_RECORD_EVENT_UPDATE = 78,
  EMBER_PERF_RECORD_FEATURE = 80,
  EMBER_PERF_RECORD_COMPRESSED = 81,
  EMBER_PERF_RECORD_COMPRESSED2 = 83,
  EMBER_PERF_RECORD_LAST_KNOWN = 86,
  EMBER_PERF_RECORD_SIMPLEPERF = 32768,
};

typedef struct
{
  guint32 type;
  guint16 misc;
  EmberStr bytes;      /* with the header */
  EmberPerfBytes body; /* the bytes after the header */
} EmberPerfRawRecord;

typedef struct
{
  EmberInput *input;
  guint64 offset;
  guint64 end;
  bool is_swapped;
} EmberPerfRange;

typedef enum : guint8
{
  EMBER_PERF_STREAM_OK,
  EMBER_PERF_STREAM_TRUNCATED,
  EMBER_PERF_STREAM_BAD_SIZE,
  EMBER_PERF_STREAM_BAD_COMPRESSION,
  EMBER_PERF_STREAM_RATIO_EXCEEDED,
} EmberPerfStreamStatus;

typedef struct EmberPerfStream EmberPerfStream;

EmberPerfStream *ember_perf_stream_new (void);
void ember_perf_stream_free (EmberPerfStream *self);

/* Starts at the first record of `range`, whose input is borrowed. */
void ember_perf_stream_open (EmberPerfStream *self, const EmberPerfRange *range);

/* Sets `record`, which is valid until the next call, or returns false at the end and on an error. If `skips_samples`,
 * only `type` and `bytes.length` of a sample are valid, and large samples are not read from the file. The body of a
 * tracing data record is the data that follows it. */
bool ember_perf_stream_next (EmberPerfStream *self, bool skips_samples, EmberPerfRawRecord *record);

/* Returns the file offset after the last record that was read from the file. */
guint64 ember_perf_stream_get_offset (const EmberPerfStream *self);
EmberPerfStreamStatus ember_perf_stream_get_status (const EmberPerfStream *self);
/* Returns whether a compressed record has been read. */
bool ember_perf_stream_is_compressed (const EmberPerfStream *self);

/* Takes the first record of `records`. Returns false, and takes nothing, if it is incomplete or its size is invalid. */
bool ember_perf_take_record (EmberPerfBytes *records, EmberPerfRawRecord *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfStream, ember_perf_stream_free)
