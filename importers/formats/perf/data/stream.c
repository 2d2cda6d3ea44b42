#include "importers/formats/perf/data/stream.h"

#include <zstd.h>

#include "model/base/limits.h"

static constexpr gsize HEADER_SIZE = sizeof (struct perf_event_header);
static constexpr gsize READ_SIZE = 256 * 1024;
/* A system call for each record header is faster than copying samples of this size. */
static constexpr gsize LARGE_SAMPLE_SIZE = 4096;

typedef struct
{
  char *data;
  gsize capacity;
  EmberStr unread;
} Buffer;

struct EmberPerfStream
{
  EmberPerfRange range; /* `offset` is that of `file_buffer.unread` */
  guint64 start_offset;
  Buffer file_buffer;
  gsize read_size;
  EmberPerfStreamStatus status;

  /* The payloads of all compressed records form one zstd stream, and a record can span several of them. */
  ZSTD_DStream *decompressor;
  ZSTD_inBuffer payload;
  bool has_pending_output;
  Buffer decompressed_buffer;
  guint64 decompressed_size;
};

EmberPerfStream *
ember_perf_stream_new (void)
{
  return g_new0 (EmberPerfStream, 1);
}

void
ember_perf_stream_free (EmberPerfStream *self)
{
  ZSTD_freeDStream (self->decompressor);
  g_free (self->file_buffer.data);
  g_free (self->decompressed_buffer.data);
  g_free (self);
}

void
ember_perf_stream_open (EmberPerfStream *self, const EmberPerfRange *range)
{
  ZSTD_freeDStream (self->decompressor);
  g_free (self->decompressed_buffer.data);
  *self = (EmberPerfStream){ .range = *range,
                             .start_offset = range->offset,
                             .file_buffer = { self->file_buffer.data, self->file_buffer.capacity, EMBER_STR_NONE },
                             .read_size = READ_SIZE,
                             .decompressed_buffer.unread = EMBER_STR_NONE };
}

/* Moves the unread bytes to the start of `buffer`, and returns the space for `length` more. */
static char *
reserve_space (Buffer *buffer, gsize length)
{
  if (buffer->unread.length > 0)
    memmove (buffer->data, buffer->unread.data, buffer->unread.length);
  if (buffer->unread.length + length > buffer->capacity)
    {
      buffer->capacity = buffer->unread.length + MAX (length, READ_SIZE) + G_MAXUINT16;
      buffer->data = g_realloc (buffer->data, buffer->capacity);
    }
  buffer->unread.data = buffer->data;
  return buffer->data + buffer->unread.length;
}

static bool
fail_stream (EmberPerfStream *self, EmberPerfStreamStatus status)
{
  self->status = status;
  return false;
}

/* Ensures that the file buffer has `length` unread bytes. */
static bool
fill_buffer (EmberPerfStream *self, guint64 length)
{
  Buffer *buffer = &self->file_buffer;

  if (G_LIKELY (length <= buffer->unread.length))
    return true;
  if (length > self->range.end - self->range.offset)
    return fail_stream (self, EMBER_PERF_STREAM_TRUNCATED);
  if (length > EMBER_MAX_RECORD_SIZE)
    return fail_stream (self, EMBER_PERF_STREAM_BAD_SIZE);

  const guint64 offset = self->range.offset + buffer->unread.length;
  const gsize read_size = MIN (MAX (length - buffer->unread.length, self->read_size), self->range.end - offset);
  char *destination = reserve_space (buffer, read_size);

  buffer->unread.length += ember_input_read_at (self->range.input, offset, destination, read_size);
  return length <= buffer->unread.length || fail_stream (self, EMBER_PERF_STREAM_TRUNCATED);
}

static bool
skip_bytes (EmberPerfStream *self, guint64 length)
{
  EmberStr *unread = &self->file_buffer.unread;

  if (length > self->range.end - self->range.offset)
    return fail_stream (self, EMBER_PERF_STREAM_TRUNCATED);
  self->range.offset += length;
  *unread = ember_str_slice_from (*unread, unread->data + MIN (length, unread->length));
  return true;
}

/* Sets the fields of `record` from the header at the start of `bytes`, which need not hold the body. */
static inline void
parse_header (EmberPerfBytes bytes, EmberPerfRawRecord *record)
{
  record->bytes.data = bytes.rest.data;
  record->type = ember_perf_take_u32 (&bytes);
  record->misc = ember_perf_take_u16 (&bytes);
  record->bytes.length = ember_perf_take_u16 (&bytes);
  if (G_UNLIKELY (record->type > EMBER_PERF_RECORD_SIMPLEPERF))
    record->bytes.length |= (gsize) record->misc << 16;
  record->body = (EmberPerfBytes){ .rest = { bytes.rest.data, MAX (record->bytes.length, HEADER_SIZE) - HEADER_SIZE },
                                   .is_swapped = bytes.is_swapped };
}

bool
ember_perf_take_record (EmberPerfBytes *records, EmberPerfRawRecord *record)
{
  parse_header (*records, record);
  if (record->bytes.length < HEADER_SIZE || record->bytes.length > records->rest.length)
    return false;
  ember_perf_take_bytes (records, record->bytes.length);
  return true;
}

static inline EmberPerfBytes
get_unread_bytes (const EmberPerfStream *self, const Buffer *buffer)
{
  return (EmberPerfBytes){ .rest = buffer->unread, .is_swapped = self->range.is_swapped };
}

static bool
read_tracing_data (EmberPerfStream *self, EmberPerfRawRecord *record)
{
  const gsize record_size = record->bytes.length;
  const gsize data_size = ember_perf_take_u32 (&record->body);

  if (!fill_buffer (self, record_size + data_size))
    return false;
  record->bytes.data = self->file_buffer.unread.data;
  record->body.rest = (EmberStr){ record->bytes.data + record_size, data_size };
  return skip_bytes (self, record_size + data_size);
}

static inline bool
read_record (EmberPerfStream *self, bool skips_samples, EmberPerfRawRecord *record)
{
  if (self->range.offset == self->range.end || !fill_buffer (self, HEADER_SIZE))
    return false;
  parse_header (get_unread_bytes (self, &self->file_buffer), record);
  if (record->bytes.length < HEADER_SIZE)
    return fail_stream (self, EMBER_PERF_STREAM_BAD_SIZE);
  if (skips_samples && record->type == PERF_RECORD_SAMPLE)
    {
      self->read_size = record->bytes.length >= LARGE_SAMPLE_SIZE ? HEADER_SIZE : MIN (2 * self->read_size, READ_SIZE);
      return skip_bytes (self, record->bytes.length);
    }

  if (record->bytes.length > self->file_buffer.unread.length)
    {
      self->read_size = MIN (2 * self->read_size, READ_SIZE);
      if (!fill_buffer (self, record->bytes.length))
        return false;
      parse_header (get_unread_bytes (self, &self->file_buffer), record);
    }
  /* These two are followed by data that their size does not include. */
  if (G_UNLIKELY (record->type == EMBER_PERF_RECORD_TRACING_DATA))
    return read_tracing_data (self, record);
  if (G_UNLIKELY (record->type == EMBER_PERF_RECORD_AUXTRACE))
    return skip_bytes (self, ember_add_saturating (record->bytes.length, ember_perf_take_u64 (&record->body)));
  return skip_bytes (self, record->bytes.length);
}

static bool
decompress_payload (EmberPerfStream *self)
{
  ZSTD_outBuffer output = { .dst = reserve_space (&self->decompressed_buffer, READ_SIZE), .size = READ_SIZE };

  if (ZSTD_isError (ZSTD_decompressStream (self->decompressor, &output, &self->payload)))
    return fail_stream (self, EMBER_PERF_STREAM_BAD_COMPRESSION);
  self->has_pending_output = output.pos == output.size || self->payload.pos < self->payload.size;
  self->decompressed_buffer.unread.length += output.pos;
  self->decompressed_size += output.pos;
  if (self->decompressed_size > EMBER_UNCHECKED_DECOMPRESSED_SIZE &&
      self->decompressed_size / EMBER_MAX_COMPRESSION_RATIO > self->range.offset - self->start_offset)
    return fail_stream (self, EMBER_PERF_STREAM_RATIO_EXCEEDED);
  return true;
}

/* Returns false if the payloads so far hold no further record. */
static bool
take_decompressed_record (EmberPerfStream *self, EmberPerfRawRecord *record)
{
  do
    {
      EmberPerfBytes bytes = get_unread_bytes (self, &self->decompressed_buffer);

      if (ember_perf_take_record (&bytes, record))
        {
          self->decompressed_buffer.unread = bytes.rest;
          return true;
        }
      if (bytes.rest.length >= HEADER_SIZE &&
          (record->bytes.length < HEADER_SIZE || record->bytes.length > G_MAXUINT16))
        return fail_stream (self, EMBER_PERF_STREAM_BAD_SIZE);
    }
  while (self->has_pending_output && decompress_payload (self));
  return false;
}

static void
start_payload (EmberPerfStream *self, EmberPerfRawRecord *record)
{
  EmberStr payload = record->body.rest;

  if (record->type == EMBER_PERF_RECORD_COMPRESSED2)
    payload = ember_perf_take_bytes (&record->body, ember_perf_take_u64 (&record->body));
  if (record->body.is_overrun)
    self->status = EMBER_PERF_STREAM_BAD_COMPRESSION;
  if (self->decompressor == nullptr)
    self->decompressor = ZSTD_createDStream ();
  self->payload = (ZSTD_inBuffer){ .src = payload.data, .size = payload.length };
  self->has_pending_output = true;
}

bool
ember_perf_stream_next (EmberPerfStream *self, bool skips_samples, EmberPerfRawRecord *record)
{
  while (self->status == EMBER_PERF_STREAM_OK)
    {
      if (self->decompressor != nullptr && take_decompressed_record (self, record))
        return true;
      if (self->status != EMBER_PERF_STREAM_OK || !read_record (self, skips_samples, record))
        break;
      if (record->type != EMBER_PERF_RECORD_COMPRESSED && record->type != EMBER_PERF_RECORD_COMPRESSED2)
        return true;
      start_payload (self, record);
    }
  if (self->status == EMBER_PERF_STREAM_OK && self->decompressed_buffer.unread.length > 0)
    self->status = EMBER_PERF_STREAM_TRUNCATED;
  return false;
}

guint64
ember_perf_stream_get_offset (const EmberPerfStream *self)
{
  return self->range.offset;
}

EmberPerfStreamStatus
ember_perf_stream_get_status (const EmberPerfStream *self)
{
  return self->status;
}

bool
ember_perf_stream_is_compressed (const EmberPerfStream *self)
{
  return self->decompressor != nullptr;
}
