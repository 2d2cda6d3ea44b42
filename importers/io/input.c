#include "importers/io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/io/archive-stream.h"
#include "importers/io/filter-stream.h"
#include "model/base/memory.h"

static constexpr gsize ENCODING_PROBE_SIZE = 16;
static constexpr gsize SPOOL_BLOCK_SIZE = 256 * 1024;

struct EmberInput
{
  GInputStream *source;
  guint64 file_size;
  struct timespec modification_time;
  EmberArchiveStream *archive;
  char *member;

  char *head;
  gsize head_length;
  gsize head_offset;
  guint64 skipped_line_count;

  GInputStream *stream; /* nullptr for a plain file */
  bool is_at_end;
  GError *error;

  /* For random access: the plain file, or the memfd that a stream is spooled to. */
  int fd;
  bool is_spooling;
  guint64 start_offset;
  guint64 size;
};

static void
close_spool (EmberInput *self)
{
  if (self->is_spooling && self->fd >= 0)
    close (self->fd);
  self->is_spooling = false;
}

static void
input_finalize (gpointer data)
{
  EmberInput *self = data;

  close_spool (self);
  g_clear_object (&self->stream);
  g_clear_object (&self->archive);
  g_clear_object (&self->source);
  g_clear_error (&self->error);
  g_free (self->member);
  g_free (self->head);
}

EmberInput *
ember_input_ref (EmberInput *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_input_unref (EmberInput *self)
{
  g_atomic_rc_box_release_full (self, input_finalize);
}

static void
set_error (EmberInput *self, const char *message)
{
  GError *error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, message);

  if (!g_atomic_pointer_compare_and_exchange (&self->error, nullptr, error))
    g_error_free (error);
}

static gsize
read_stream (EmberInput *self, char *buffer, gsize length, GCancellable *cancellable)
{
  gsize bytes_read = 0;

  ember_memory_poll (length, cancellable);
  if (!self->is_at_end)
    g_input_stream_read_all (self->stream, buffer, length, &bytes_read, cancellable,
                             self->error == nullptr ? &self->error : nullptr);
  self->is_at_end |= bytes_read < length;
  return bytes_read;
}

static void
convert_to_utf8 (EmberInput *self, const char *encoding)
{
  g_autoptr (GCharsetConverter) converter = g_charset_converter_new ("UTF-8", encoding, nullptr);
  g_autoptr (GInputStream) base = g_steal_pointer (&self->stream);

  self->stream = g_object_new (G_TYPE_CONVERTER_INPUT_STREAM, "base-stream", base, "converter", converter,
                               "close-base-stream", false, nullptr);
}

/* Returns whether `prefix` is ASCII text in UTF-16. `low_byte_index` is 0 for little-endian and 1 for big-endian. */
static bool
is_utf16_ascii (EmberStr prefix, gsize low_byte_index)
{
  if (prefix.length < ENCODING_PROBE_SIZE)
    return false;
  for (gsize i = 0; i < ENCODING_PROBE_SIZE; i += 2)
    if (prefix.data[i + 1 - low_byte_index] != '\0' ||
        !(g_ascii_isprint (prefix.data[i + low_byte_index]) || g_ascii_isspace (prefix.data[i + low_byte_index])))
      return false;
  return true;
}

/* Returns the stream of the current file, or nullptr if that is empty or an archive itself. In an archive, a file may
 * have its own compression. */
static GInputStream *
open_member (EmberInput *self, GCancellable *cancellable)
{
  g_autoptr (EmberArchiveStream) member = nullptr;

  if (!ember_archive_stream_has_members (self->archive))
    return G_INPUT_STREAM (g_object_ref (self->archive));
  member = ember_archive_stream_new (G_INPUT_STREAM (self->archive));
  if (ember_archive_stream_next (member, cancellable, nullptr) == nullptr || ember_archive_stream_has_members (member))
    return nullptr;
  return G_INPUT_STREAM (g_steal_pointer (&member));
}

/* Strips a byte-order mark, and reads the head. */
static void
start_member (EmberInput *self, const char *name, bool is_plain_file, GCancellable *cancellable)
{
  g_autoptr (GInputStream) contents = open_member (self, cancellable);
  GBufferedInputStream *buffered;
  EmberStr prefix;

  if (contents == nullptr)
    contents = g_memory_input_stream_new ();
  buffered = g_object_new (G_TYPE_BUFFERED_INPUT_STREAM, "base-stream", contents, "close-base-stream", false, nullptr);

  close_spool (self);
  g_clear_object (&self->stream);
  g_free (self->member);
  self->member = ember_archive_stream_has_members (self->archive) ? ember_str_to_text (ember_str (name)) : nullptr;
  self->stream = G_INPUT_STREAM (buffered);
  self->is_at_end = false;
  self->head_offset = self->start_offset = self->size = self->skipped_line_count = 0;

  while (g_buffered_input_stream_get_available (buffered) < ENCODING_PROBE_SIZE &&
         g_buffered_input_stream_fill (buffered, -1, cancellable, &self->error) > 0)
    continue;
  prefix.data = g_buffered_input_stream_peek_buffer (buffered, &prefix.length);
  if (ember_str_has_prefix (prefix, "\xef\xbb\xbf"))
    self->start_offset = (guint64) g_input_stream_skip (self->stream, 3, nullptr, nullptr);
  else if (ember_str_has_prefix (prefix, "\xff\xfe") || ember_str_has_prefix (prefix, "\xfe\xff"))
    convert_to_utf8 (self, "UTF-16");
  else if (is_utf16_ascii (prefix, 0) || is_utf16_ascii (prefix, 1))
    convert_to_utf8 (self, prefix.data[0] != '\0' ? "UTF-16LE" : "UTF-16BE");

  is_plain_file &= self->stream == G_INPUT_STREAM (buffered);
  self->head_length = read_stream (self, self->head, EMBER_HEAD_SIZE, cancellable);
  if (is_plain_file)
    {
      g_clear_object (&self->stream);
      g_clear_object (&self->archive);
      self->size = self->file_size - MIN (self->start_offset, self->file_size);
    }
}

/* Sets `fd` if the file is a regular one that is read from its start. */
static bool
open_source (EmberInput *self, GFile *file, GCancellable *cancellable, GError **error)
{
  const char *path = file != nullptr ? g_file_peek_path (file) : nullptr;
  struct stat status;
  int fd;

  if (file != nullptr && path == nullptr)
    {
      if (g_file_has_uri_scheme (file, "resource"))
        self->source = G_INPUT_STREAM (g_file_read (file, cancellable, error));
      else
        g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED,
                             _ ("Only local files can be opened. Copy it here first."));
      return self->source != nullptr;
    }

  /* O_NONBLOCK, so that opening a pipe that has no writer yet can be cancelled. */
  fd = file != nullptr ? open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : STDIN_FILENO;
  if (fd < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, (int) g_io_error_from_errno (errno), g_strerror (errno));
      return false;
    }
  self->source = g_unix_input_stream_new (fd, file != nullptr);
  if (fstat (fd, &status) == 0 && S_ISREG (status.st_mode) && status.st_size > 0 && lseek (fd, 0, SEEK_CUR) == 0)
    {
      self->fd = fd;
      self->file_size = (guint64) status.st_size;
      self->modification_time = status.st_mtim;
    }
  return true;
}

static EmberInput *
input_new (void)
{
  EmberInput *self = g_atomic_rc_box_new0 (EmberInput);

  self->fd = -1;
  self->head = g_malloc (EMBER_HEAD_SIZE);
  return self;
}

static bool
open_first_member (EmberInput *self, GCancellable *cancellable, GError **error)
{
  const char *name;

  self->archive = ember_archive_stream_new (self->source);
  name = ember_archive_stream_next (self->archive, cancellable, &self->error);
  if (name != nullptr)
    start_member (self, name,
                  self->fd >= 0 && !ember_archive_stream_is_compressed (self->archive) &&
                      !ember_archive_stream_has_members (self->archive),
                  cancellable);
  /* A tar file ends in zeros, so libarchive reads any file that starts with zeros as an empty archive. */
  else if (self->error == nullptr && ember_archive_stream_has_members (self->archive))
    set_error (self, _ ("It begins with nothing but zeros, or is an archive without files. Copy it again."));
  if (self->head_length == 0 && self->error != nullptr)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return false;
    }
  return true;
}

EmberInput *
ember_input_open (GFile *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberInput) self = input_new ();

  if (!open_source (self, file, cancellable, error) || !open_first_member (self, cancellable, error))
    return nullptr;
  return g_steal_pointer (&self);
}

bool
ember_input_next_member (EmberInput *self, GCancellable *cancellable)
{
  const char *name;

  if (self->member == nullptr || self->error != nullptr)
    return false;
  name = ember_archive_stream_next (self->archive, cancellable, &self->error);
  if (name != nullptr)
    start_member (self, name, false, cancellable);
  return name != nullptr;
}

/* Appends the next block of the stream to `fd`, and returns its length. `buffer` has SPOOL_BLOCK_SIZE bytes. */
static gsize
spool_block (EmberInput *self, int fd, char *buffer, GCancellable *cancellable)
{
  const gsize length = ember_input_read (self, buffer, SPOOL_BLOCK_SIZE, cancellable);

  if (length == 0 || write (fd, buffer, length) == (gssize) length)
    return length;
  set_error (self, _ ("There is not enough memory to decompress it"));
  self->is_at_end = true;
  return 0;
}

EmberInput *
ember_input_copy_member (EmberInput *self, EmberInput *sibling, GCancellable *cancellable)
{
  g_autofree char *buffer = g_malloc (SPOOL_BLOCK_SIZE);
  EmberInput *copy = g_atomic_rc_box_new0 (EmberInput);
  gsize length;

  if (sibling != nullptr)
    {
      copy->fd = sibling->fd;
      copy->source = g_object_ref (sibling->source);
      copy->start_offset = (guint64) lseek (copy->fd, 0, SEEK_END);
    }
  else
    {
      copy->fd = memfd_create ("capture", MFD_CLOEXEC);
      if (copy->fd >= 0)
        copy->source = g_unix_input_stream_new (copy->fd, true);
    }
  copy->member = g_strdup (self->member);
  copy->head = g_memdup2 (self->head, self->head_length);
  copy->head_length = self->head_length;
  copy->skipped_line_count = self->skipped_line_count;
  while (!g_cancellable_is_cancelled (cancellable) && (length = spool_block (self, copy->fd, buffer, cancellable)) > 0)
    copy->size += length;
  return copy;
}

void
ember_input_add_filter (EmberInput *self, EmberLineFilter *filter, GCancellable *cancellable)
{
  g_autoptr (GInputStream) base = g_steal_pointer (&self->stream);

  if (base == nullptr)
    {
      lseek (self->fd, (off_t) (self->start_offset + self->head_length), SEEK_SET);
      base = g_object_ref (self->source);
      self->size = 0;
    }
  self->stream = ember_filter_stream_new (ember_input_get_head (self), self->is_at_end ? nullptr : base, filter);
  self->is_at_end = false;
  self->head_length = read_stream (self, self->head, EMBER_HEAD_SIZE, cancellable);
}

void
ember_input_skip (EmberInput *self, gsize length, GCancellable *cancellable)
{
  EmberStr skipped = { self->head, length };
  const char *line_feed;

  g_return_if_fail (length <= self->head_length && self->head_offset == 0);

  for (; (line_feed = ember_str_find_first (skipped, '\n')) != nullptr;
       skipped = ember_str_slice_from (skipped, line_feed + 1))
    self->skipped_line_count++;
  self->head_length -= length;
  memmove (self->head, self->head + length, self->head_length);
  if (self->stream != nullptr)
    {
      self->head_length += read_stream (self, self->head + self->head_length, length, cancellable);
      return;
    }

  self->start_offset += length;
  self->size -= MIN (length, self->size);
  length = MIN (length, self->size - MIN (self->head_length, self->size));
  self->head_length += ember_input_read_at (self, self->head_length, self->head + self->head_length, length);
}

guint64
ember_input_get_skipped_line_count (const EmberInput *self)
{
  return self->skipped_line_count;
}

const char *
ember_input_get_member (const EmberInput *self)
{
  return self->member;
}

EmberStr
ember_input_get_head (const EmberInput *self)
{
  return (EmberStr){ self->head, self->head_length };
}

bool
ember_input_fits_in_head (const EmberInput *self)
{
  return self->head_length < EMBER_HEAD_SIZE;
}

bool
ember_input_is_stream (const EmberInput *self)
{
  return self->stream != nullptr;
}

guint64
ember_input_get_stored_size (const EmberInput *self)
{
  return self->file_size;
}

gsize
ember_input_read (EmberInput *self, char *buffer, gsize length, GCancellable *cancellable)
{
  const gsize head_byte_count = MIN (length, self->head_length - self->head_offset);

  memcpy (buffer, self->head + self->head_offset, head_byte_count);
  self->head_offset += head_byte_count;
  if (head_byte_count == length)
    return length;
  return head_byte_count + read_stream (self, buffer + head_byte_count, length - head_byte_count, cancellable);
}

guint64
ember_input_extend (EmberInput *self, guint64 end, GCancellable *cancellable)
{
  g_autofree char *buffer = nullptr;

  if (self->stream == nullptr || end <= self->size)
    return MIN (end, self->size);

  if (!self->is_spooling)
    {
      self->is_spooling = true;
      self->start_offset = 0;
      self->fd = memfd_create ("capture", MFD_CLOEXEC);
    }
  buffer = g_malloc (SPOOL_BLOCK_SIZE);
  while (self->size < end && !g_cancellable_is_cancelled (cancellable))
    {
      const gsize length = spool_block (self, self->fd, buffer, cancellable);

      if (length == 0)
        break;
      self->size += length;
    }
  return MIN (end, self->size);
}

gsize
ember_input_read_at (EmberInput *self, guint64 offset, gpointer buffer, gsize length)
{
  gsize bytes_read = 0;

  while (bytes_read < length)
    {
      const gssize result = pread (self->fd, (char *) buffer + bytes_read, length - bytes_read,
                                   (off_t) (self->start_offset + offset + bytes_read));

      if (result < 0 && errno == EINTR)
        continue;
      if (result <= 0)
        {
          set_error (self, result == 0 ? _ ("It shrank while it was read") : g_strerror (errno));
          break;
        }
      bytes_read += (gsize) result;
    }
  return bytes_read;
}

double
ember_input_get_progress (const EmberInput *self, guint64 offset)
{
  if (self->file_size == 0)
    return 0;
  if (self->archive != nullptr)
    offset = ember_archive_stream_get_compressed_offset (self->archive);
  return MIN (1, (double) offset / (double) self->file_size);
}

bool
ember_input_has_changed (const EmberInput *self)
{
  struct stat status;

  return self->file_size > 0 && fstat (g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (self->source)), &status) == 0 &&
         ((guint64) status.st_size != self->file_size || status.st_mtim.tv_sec != self->modification_time.tv_sec ||
          status.st_mtim.tv_nsec != self->modification_time.tv_nsec);
}

const GError *
ember_input_get_error (const EmberInput *self)
{
  return __atomic_load_n (&self->error, __ATOMIC_ACQUIRE);
}
