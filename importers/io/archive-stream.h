/* Decompresses gzip, bzip2, xz, zstd, lz4, zip and tar, detected by content. Other data passes through unchanged. */
#pragma once

#include <gio/gio.h>

#define EMBER_TYPE_ARCHIVE_STREAM (ember_archive_stream_get_type ())
G_DECLARE_FINAL_TYPE (EmberArchiveStream, ember_archive_stream, EMBER, ARCHIVE_STREAM, GInputStream)

EmberArchiveStream *ember_archive_stream_new (GInputStream *base);

/* Moves to the next regular file, which the stream then reads, and returns its name. Returns nullptr at the end, and on
 * an error. */
[[nodiscard]] const char *ember_archive_stream_next (EmberArchiveStream *self,
                                                     GCancellable *cancellable,
                                                     GError **error);

/* Both are valid after the first call of ember_archive_stream_next(). */
bool ember_archive_stream_is_compressed (EmberArchiveStream *self);
bool ember_archive_stream_has_members (EmberArchiveStream *self);

/* Returns the number of bytes consumed from the base stream. */
guint64 ember_archive_stream_get_compressed_offset (EmberArchiveStream *self);
