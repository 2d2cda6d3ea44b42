/* A recording is a concatenation of self-contained chunks. The scanner locates them and skips corrupt ranges. */
#pragma once

#include "importers/formats/jfr/reader.h"

/* The type ids of the records that are not events. */
static constexpr guint64 EMBER_JFR_METADATA = 0;
static constexpr guint64 EMBER_JFR_CHECKPOINT = 1;

/* All offsets are relative to the start of the file. */
typedef struct
{
  EmberInput *input;
  guint major;
  guint minor;
  guint64 offset;
  guint64 first_record;
  guint64 end;
  guint64 metadata;
  guint64 last_checkpoint; /* in format 0.9 this and the clock are in the metadata */
  gint64 start_time;
  gint64 duration;
  guint64 start_ticks;
  gint64 ticks_per_second;
  bool is_unfinished; /* the JVM was killed, or is still running */
  bool is_recovered;  /* the chunk is truncated, and `end` is that of its last complete flush */
} EmberJfrHeader;

typedef struct
{
  EmberInput *input;
  guint64 offset;
  bool is_after_unfinished;

  guint64 n_skipped; /* bytes outside of any readable chunk */
  guint64 first_skipped;
  char *cause; /* of the first skipped range, or nullptr */
} EmberJfrScan;

bool ember_jfr_probe (EmberStr head);

/* Finds the next readable chunk. Returns false at the end of the input. */
bool ember_jfr_scan_next (EmberJfrScan *self, EmberJfrHeader *header, GCancellable *cancellable);

typedef struct
{
  guint64 offset;
  guint64 end;
  guint64 type;
} EmberJfrRecord;

/* Reads the size and type of the record at `offset`, and positions `reader` at its payload. Returns false if the size
 * is out of bounds. */
static inline bool
ember_jfr_read_record (EmberJfrReader *reader, bool is_legacy, guint64 offset, EmberJfrRecord *record)
{
  guint64 size;

  ember_jfr_reader_seek (reader, offset);
  size = is_legacy ? ember_jfr_read_fixed (reader, 4) : ember_jfr_read_varint (reader);
  *record = (EmberJfrRecord) { offset, offset + size,
                               is_legacy ? ember_jfr_read_fixed (reader, 4) : ember_jfr_read_varint (reader) };
  reader->record_end = record->end;
  return ember_jfr_reader_is_ok (reader) && size <= reader->limit - offset &&
         record->end >= ember_jfr_reader_tell (reader);
}
