#include "importers/io/archive-stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gi18n.h>

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/base/str.h"
#include "model/base/units.h"

static constexpr gsize BUFFER_SIZE = 128 * 1024;

struct _EmberArchiveStream
{
  GInputStream parent_instance;

  GInputStream *base;
  struct archive *archive;
  char *buffer;
  bool is_open;
  guint64 compressed_size;
  guint64 decompressed_size;
  guint64 members_decompressed_size;
  guint64 reported_size; /* the part of `decompressed_size` that the enclosing archive has counted */

  /* The unread part of the last block from libarchive. In a sparse file, zeros precede it. */
  EmberStr block;
  la_int64_t block_offset;
  la_int64_t offset;
  GCancellable *cancellable; /* of the current call */
  GError *read_error;
};

G_DEFINE_FINAL_TYPE (EmberArchiveStream, ember_archive_stream, G_TYPE_INPUT_STREAM)

static la_ssize_t
read_base_stream (struct archive *archive, void *user_data, const void **buffer)
{
  EmberArchiveStream *self = user_data;
  gssize length;

  *buffer = self->buffer;
  g_clear_error (&self->read_error);
  length = g_input_stream_read (self->base, self->buffer, BUFFER_SIZE, self->cancellable, &self->read_error);
  self->compressed_size += (guint64) MAX (length, 0);
  return length;
}

static void
set_archive_error (EmberArchiveStream *self, GError **error)
{
  const char *message = archive_error_string (self->archive);
  g_autofree char *cause = ember_str_to_text (ember_str (message != nullptr ? message : g_strerror (EILSEQ)));

  if (self->read_error != nullptr)
    g_propagate_error (error, g_steal_pointer (&self->read_error));
  else
    g_set_error (error, EMBER_ERROR, EMBER_ERROR_CORRUPT,
                 _ ("The compressed data is damaged or cut short near byte %lld (%s)"),
                 (long long) archive_filter_bytes (self->archive, -1), cause);
}

/* Checks the compression ratio and `cancellable`. Called before each step, since libarchive can spend a long time on
 * little input. */
static bool
check_limits (EmberArchiveStream *self, GCancellable *cancellable, GError **error)
{
  EmberArchiveStream *outermost = self;
  guint64 decompressed_size = MAX (self->decompressed_size, (guint64) MAX (archive_filter_bytes (self->archive, 0), 0));

  /* The compressed members of an archive share its limit. */
  if (EMBER_IS_ARCHIVE_STREAM (self->base))
    {
      outermost = EMBER_ARCHIVE_STREAM (self->base);
      outermost->members_decompressed_size += decompressed_size - self->reported_size;
      self->reported_size = decompressed_size;
    }
  decompressed_size = MAX (decompressed_size, outermost->members_decompressed_size);

  self->cancellable = cancellable;
  if (decompressed_size <=
      MAX (EMBER_UNCHECKED_DECOMPRESSED_SIZE, outermost->compressed_size * EMBER_MAX_COMPRESSION_RATIO))
    return !g_cancellable_set_error_if_cancelled (cancellable, error);
  g_set_error (error, EMBER_ERROR, EMBER_ERROR_LIMIT,
               _ ("It unpacks to more than %s times its size, which is the limit. If you trust it, unpack it first."),
               ember_format_count (EMBER_MAX_COMPRESSION_RATIO).text);
  return false;
}

/* Skips block by block, since libarchive would decompress the whole member in one call. */
static bool
skip_member (EmberArchiveStream *self, GCancellable *cancellable, GError **error)
{
  const void *block;
  size_t length;
  la_int64_t offset;

  self->block = EMBER_STR_NONE;
  self->block_offset = self->offset = 0;
  while (check_limits (self, cancellable, error))
    {
      if (archive_read_data_block (self->archive, &block, &length, &offset) != ARCHIVE_OK)
        return true;
      self->decompressed_size += length;
    }
  return false;
}

static gssize
ember_archive_stream_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable, GError **error)
{
  EmberArchiveStream *self = EMBER_ARCHIVE_STREAM (stream);
  int status = ARCHIVE_OK;

  if (!check_limits (self, cancellable, error))
    return -1;

  /* archive_read_data() would discard the valid bytes of a call that ends in an error. */
  while (self->block.length == 0 && self->offset >= self->block_offset && status == ARCHIVE_OK)
    status = archive_read_data_block (self->archive, (const void **) &self->block.data, &self->block.length,
                                      &self->block_offset);
  if (status != ARCHIVE_OK)
    {
      self->block = EMBER_STR_NONE;
      self->block_offset = self->offset;
      if (status == ARCHIVE_EOF)
        return 0;
      set_archive_error (self, error);
      return -1;
    }

  if (self->offset < self->block_offset)
    {
      count = MIN (count, (gsize) (self->block_offset - self->offset));
      memset (buffer, 0, count);
    }
  else
    {
      count = MIN (count, self->block.length);
      memcpy (buffer, self->block.data, count);
      self->block = ember_str_slice_from (self->block, self->block.data + count);
    }
  self->offset += (la_int64_t) count;
  self->decompressed_size += count;
  return (gssize) count;
}

static void
ember_archive_stream_finalize (GObject *object)
{
  EmberArchiveStream *self = EMBER_ARCHIVE_STREAM (object);

  archive_read_free (self->archive);
  g_free (self->buffer);
  g_clear_error (&self->read_error);
  g_clear_object (&self->base);

  G_OBJECT_CLASS (ember_archive_stream_parent_class)->finalize (object);
}

static void
ember_archive_stream_class_init (EmberArchiveStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_archive_stream_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = ember_archive_stream_read;
}

static void
ember_archive_stream_init (EmberArchiveStream *self)
{
  self->buffer = g_malloc (BUFFER_SIZE);
  self->archive = archive_read_new ();

  /* Not "all": some of libarchive's other filters start programs. */
  archive_read_support_filter_gzip (self->archive);
  archive_read_support_filter_bzip2 (self->archive);
  archive_read_support_filter_xz (self->archive);
  archive_read_support_filter_zstd (self->archive);
  archive_read_support_filter_lz4 (self->archive);
  archive_read_support_format_zip_streamable (self->archive);
  archive_read_support_format_tar (self->archive);
  archive_read_support_format_empty (self->archive);
  archive_read_support_format_raw (self->archive);
}

EmberArchiveStream *
ember_archive_stream_new (GInputStream *base)
{
  EmberArchiveStream *self = g_object_new (EMBER_TYPE_ARCHIVE_STREAM, nullptr);

  self->base = g_object_ref (base);
  return self;
}

const char *
ember_archive_stream_next (EmberArchiveStream *self, GCancellable *cancellable, GError **error)
{
  struct archive_entry *entry;
  int status = ARCHIVE_OK;

  self->cancellable = cancellable;
  if (!self->is_open)
    status = archive_read_open (self->archive, self, nullptr, read_base_stream, nullptr);
  else if (!skip_member (self, cancellable, error))
    return nullptr;
  self->is_open = true;
  while (status == ARCHIVE_OK || status == ARCHIVE_WARN)
    {
      status = archive_read_next_header (self->archive, &entry);
      if ((status == ARCHIVE_OK || status == ARCHIVE_WARN) && archive_entry_filetype (entry) == AE_IFREG)
        return archive_entry_pathname (entry) != nullptr ? archive_entry_pathname (entry) : "";
      if ((status == ARCHIVE_OK || status == ARCHIVE_WARN) && !skip_member (self, cancellable, error))
        return nullptr;
    }
  if (status != ARCHIVE_EOF)
    set_archive_error (self, error);
  return nullptr;
}

bool
ember_archive_stream_is_compressed (EmberArchiveStream *self)
{
  return archive_filter_count (self->archive) > 1;
}

bool
ember_archive_stream_has_members (EmberArchiveStream *self)
{
  return archive_format (self->archive) != ARCHIVE_FORMAT_RAW && archive_format (self->archive) != ARCHIVE_FORMAT_EMPTY;
}

guint64
ember_archive_stream_get_compressed_offset (EmberArchiveStream *self)
{
  return (guint64) MAX (archive_filter_bytes (self->archive, -1), 0);
}
