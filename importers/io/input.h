/* The bytes of a capture after decompression, extraction from an archive and removal of a byte-order mark.
 *
 * A plain file is read directly with pread(), from any number of threads. It is never mapped, so a file that shrinks
 * is a short read and not a signal. Anything else is a stream. */
#pragma once

#include <gio/gio.h>

#include "importers/io/line-filter.h"

static constexpr gsize EMBER_HEAD_SIZE = 256 * 1024;

typedef struct EmberInput EmberInput;

/* Opens standard input if `file` is nullptr. */
[[nodiscard]] EmberInput *ember_input_open (GFile *file, GCancellable *cancellable, GError **error);
EmberInput *ember_input_ref (EmberInput *self);
void ember_input_unref (EmberInput *self);

/* In an archive, moves to the start of the next file. Returns false if there is none. */
bool ember_input_next_member (EmberInput *self, GCancellable *cancellable);

/* Copies the archive's current file to memory, and returns an input for the copy. `sibling` is nullptr or an earlier
 * result, whose descriptor is then shared. */
EmberInput *ember_input_copy_member (EmberInput *self, EmberInput *sibling, GCancellable *cancellable);

/* These two replace the head, and are for use before anything is read. The first takes ownership of `filter`, and makes
 * the input a stream. The second discards `length` bytes of the head. */
void ember_input_add_filter (EmberInput *self, EmberLineFilter *filter, GCancellable *cancellable);
void ember_input_skip (EmberInput *self, gsize length, GCancellable *cancellable);
guint64 ember_input_get_skipped_line_count (const EmberInput *self);

/* The name of the archive's current file, or nullptr. */
const char *ember_input_get_member (const EmberInput *self);

/* Returns the first EMBER_HEAD_SIZE bytes at most, from which the format is detected. */
EmberStr ember_input_get_head (const EmberInput *self);

/* Returns whether the head is the whole input. */
bool ember_input_fits_in_head (const EmberInput *self);
bool ember_input_is_stream (const EmberInput *self);

/* Returns the size of the file on disk, or 0 for a pipe. */
guint64 ember_input_get_stored_size (const EmberInput *self);

/* Reads a stream in order, from one thread at a time. Returns less than `length` only at the end. */
gsize ember_input_read (EmberInput *self, char *buffer, gsize length, GCancellable *cancellable);

/* Makes the bytes before `end` available to ember_input_read_at(), and returns how many of them exist. A stream is
 * spooled to memory for this. For one thread at a time. */
guint64 ember_input_extend (EmberInput *self, guint64 end, GCancellable *cancellable);
gsize ember_input_read_at (EmberInput *self, guint64 offset, gpointer buffer, gsize length);

/* Returns the progress, from 0 to 1, of a reader at `offset`. To be called by the thread that reads or extends. */
double ember_input_get_progress (const EmberInput *self, guint64 offset);

/* Whether a regular file has been written to since it was opened. Only the bytes that it had then are read. */
bool ember_input_has_changed (const EmberInput *self);

/* Returns the error that ended the input early, or nullptr. Its code is EMBER_ERROR_LIMIT if a limit was exceeded. */
const GError *ember_input_get_error (const EmberInput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberInput, ember_input_unref)
