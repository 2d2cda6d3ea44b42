#include "importers/formats/jfr/container.h"

#include <glib/gi18n.h>

static constexpr guint HEADER_SIZE = 68;
static constexpr guint LEGACY_HEADER_SIZE = 16;
static constexpr gsize SEARCH_BUFFER_SIZE = (gsize) 64 * 1024;
static constexpr guint FLAG_COMPRESSED_INTEGERS = 1;
static constexpr guint CHECKPOINT_FLUSH = 1;
static constexpr gint64 MAX_START_TIME = (gint64) 1 << 62;

static const char magic[] = { 'F', 'L', 'R', '\0', '\0' };

typedef enum
{
  CHUNK_VALID,
  CHUNK_CORRUPT,
  CHUNK_UNWRITTEN,
  CHUNK_UNSUPPORTED,
  CHUNK_ABSENT
} ChunkStatus;

bool
ember_jfr_probe (EmberStr head)
{
  const char *found = memmem (head.data, head.length, magic, sizeof magic);

  /* Only text may precede the first chunk. */
  return found != nullptr && ember_str_find_first (ember_str_slice_before (head, found), '\0') == nullptr;
}

static bool
has_record (EmberJfrReader *reader, const EmberJfrHeader *header, guint64 offset, guint64 type)
{
  EmberJfrRecord record;

  return offset >= header->first_record && offset < header->end &&
         ember_jfr_read_record (reader, header->major == 0, offset, &record) && record.type == type;
}

static guint64
read_offset (EmberJfrReader *reader, const EmberJfrHeader *header)
{
  const guint64 distance = ember_jfr_read_fixed (reader, 8);

  return header->offset + MIN (distance, (guint64) 1 << 60);
}

static bool
extend_reader (EmberJfrReader *reader, guint64 end, GCancellable *cancellable)
{
  reader->limit = ember_input_extend (reader->input, end, cancellable);
  ember_jfr_reader_jump (reader, 0);
  return reader->limit == end;
}

/* The metadata comes last, so it ends the chunk. */
static ChunkStatus
read_legacy_header (EmberJfrReader *reader, EmberJfrHeader *header, GCancellable *cancellable)
{
  header->first_record = header->offset + LEGACY_HEADER_SIZE;
  header->metadata = read_offset (reader, header);
  if (header->metadata == header->offset)
    return CHUNK_UNWRITTEN;
  if (!extend_reader (reader, header->metadata + 8, cancellable))
    return CHUNK_CORRUPT;
  ember_jfr_reader_seek (reader, header->metadata);
  header->end = header->metadata + ember_jfr_read_fixed (reader, 4);
  if (extend_reader (reader, header->end, cancellable) &&
      has_record (reader, header, header->metadata, EMBER_JFR_METADATA))
    return CHUNK_VALID;
  return CHUNK_CORRUPT;
}

static ChunkStatus
read_header (EmberInput *input, guint64 offset, EmberJfrHeader *header, GCancellable *cancellable)
{
  g_auto (EmberJfrReader) reader =
      ember_jfr_reader_new (input, ember_input_extend (input, offset + HEADER_SIZE, cancellable));

  *header = (EmberJfrHeader){ .input = input, .offset = offset, .first_record = offset + HEADER_SIZE };
  ember_jfr_reader_seek (&reader, offset);
  if (!ember_str_equal (ember_jfr_read_bytes (&reader, 4), (EmberStr){ magic, 4 }))
    return CHUNK_ABSENT;
  header->major = (guint) ember_jfr_read_fixed (&reader, 2);
  header->minor = (guint) ember_jfr_read_fixed (&reader, 2);
  if (header->major == 0)
    return read_legacy_header (&reader, header, cancellable);
  if (header->major > 2)
    return CHUNK_UNSUPPORTED;

  header->end = read_offset (&reader, header);
  header->last_checkpoint = read_offset (&reader, header);
  header->metadata = read_offset (&reader, header);
  header->start_time = (gint64) ember_jfr_read_fixed (&reader, 8);
  header->duration = (gint64) ember_jfr_read_fixed (&reader, 8);
  header->start_ticks = ember_jfr_read_fixed (&reader, 8);
  header->ticks_per_second = (gint64) ember_jfr_read_fixed (&reader, 8);
  const guint64 flags = ember_jfr_read_fixed (&reader, 4);
  header->is_unfinished = flags >> 24 != 0;
  header->start_time = CLAMP (header->start_time, 0, MAX_START_TIME);
  header->duration = CLAMP (header->duration, 0, MAX_START_TIME / 4);

  if (!ember_jfr_reader_is_ok (&reader))
    return CHUNK_CORRUPT;
  if (header->metadata == offset || header->last_checkpoint == offset)
    return CHUNK_UNWRITTEN;
  if (!(flags & FLAG_COMPRESSED_INTEGERS))
    return CHUNK_UNSUPPORTED;
  if (header->ticks_per_second > 0 && extend_reader (&reader, header->end, cancellable) &&
      has_record (&reader, header, header->metadata, EMBER_JFR_METADATA) &&
      has_record (&reader, header, header->last_checkpoint, EMBER_JFR_CHECKPOINT))
    return CHUNK_VALID;
  return CHUNK_CORRUPT;
}

/* Returns the offset of the next valid chunk, or the size of `input`. A chunk of format 2.1 contains copies of its own
 * header, which are not valid. */
static guint64
find_chunk (EmberInput *input, guint64 offset, GCancellable *cancellable)
{
  g_autofree char *buffer = g_malloc (SEARCH_BUFFER_SIZE);

  while (true)
    {
      const guint64 end = ember_input_extend (input, offset + SEARCH_BUFFER_SIZE, cancellable);
      const gsize length = end > offset ? ember_input_read_at (input, offset, buffer, end - offset) : 0;
      EmberJfrHeader header;

      for (const char *found = buffer;
           (found = memmem (found, length - (gsize) (found - buffer), magic, sizeof magic)) != nullptr; found++)
        if (read_header (input, offset + (guint64) (found - buffer), &header, cancellable) == CHUNK_VALID)
          return header.offset;
      if (length < SEARCH_BUFFER_SIZE || g_cancellable_is_cancelled (cancellable))
        return end;
      offset += SEARCH_BUFFER_SIZE - (sizeof magic - 1);
    }
}

/* Since JDK 14 the JVM flushes about once a second, so a truncated chunk is complete up to its last flush. */
static bool
recover_truncated_chunk (EmberJfrHeader *header, guint64 limit, GCancellable *cancellable)
{
  g_auto (EmberJfrReader) reader = ember_jfr_reader_new (header->input, limit);
  EmberJfrRecord record = { .end = header->first_record };
  guint64 metadata = 0;

  if (header->major < 2 || header->ticks_per_second <= 0)
    return false;
  while (record.end < limit && !g_cancellable_is_cancelled (cancellable) &&
         ember_jfr_read_record (&reader, false, record.end, &record))
    {
      if (record.type == EMBER_JFR_METADATA)
        metadata = record.offset;
      if (record.type != EMBER_JFR_CHECKPOINT || metadata == 0)
        continue;
      ember_jfr_skip_varints (&reader, 3);
      if (ember_jfr_read_fixed (&reader, 1) & CHECKPOINT_FLUSH)
        {
          header->metadata = metadata;
          header->last_checkpoint = record.offset;
          header->end = record.end;
          header->is_recovered = true;
        }
    }
  return header->is_recovered;
}

/* A truncated chunk that is followed by another can appear valid. Then there is no magic at `header->end`. */
static bool
overlaps_next (const EmberJfrHeader *header, GCancellable *cancellable)
{
  char following[sizeof magic];

  if (ember_input_extend (header->input, header->end + sizeof magic, cancellable) < header->end + sizeof magic)
    return false;
  ember_input_read_at (header->input, header->end, following, sizeof following);
  return memcmp (following, magic, sizeof magic) != 0 &&
         find_chunk (header->input, header->offset + 1, cancellable) < header->end;
}

static void
record_skipped_range (EmberJfrScan *self, guint64 from, guint64 to, ChunkStatus status, const EmberJfrHeader *header)
{
  if (self->cause == nullptr)
    {
      self->first_skipped = from;
      if (status == CHUNK_UNWRITTEN)
        self->cause = g_strdup (_ ("The chunk there was never finished, so it has no names or stacks. Let the JVM exit "
                                   "normally, or dump the recording before it is killed."));
      else if (status == CHUNK_UNSUPPORTED)
        self->cause = g_strdup_printf (_ ("The chunk there is in a variant of format %u.%u that cannot be read."),
                                       header->major, header->minor);
      else
        self->cause = g_strdup (_ ("The file is damaged or cut short there. Copy it again."));
    }
  self->n_skipped += to - from;
}

bool
ember_jfr_scan_next (EmberJfrScan *self, EmberJfrHeader *header, GCancellable *cancellable)
{
  while (ember_input_extend (self->input, self->offset + 1, cancellable) > self->offset &&
         !g_cancellable_is_cancelled (cancellable))
    {
      ChunkStatus status = read_header (self->input, self->offset, header, cancellable);

      if (status == CHUNK_VALID && overlaps_next (header, cancellable))
        status = CHUNK_CORRUPT;

      const guint64 next =
          status == CHUNK_VALID ? header->end : find_chunk (self->input, self->offset + 1, cancellable);
      const bool found =
          status == CHUNK_VALID || (status == CHUNK_CORRUPT && recover_truncated_chunk (header, next, cancellable));
      /* Text may precede the first chunk, and unflushed events may follow an unfinished one. */
      const bool is_expected_gap = status == CHUNK_ABSENT && (self->offset == 0 || self->is_after_unfinished) &&
                                   (self->offset > 0 || ember_input_extend (self->input, next + 1, cancellable) > next);

      if (status != CHUNK_VALID && !is_expected_gap)
        record_skipped_range (self, found ? header->end : self->offset, next, status, header);
      self->offset = MAX (next, self->offset + 1);
      self->is_after_unfinished = found && header->is_unfinished;
      if (found)
        return true;
    }
  return false;
}
