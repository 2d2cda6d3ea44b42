#include "importers/io/text-reader.h"

#include <glib/gi18n.h>

#include "importers/io/sanitize.h"
#include "model/base/limits.h"

/* Small enough to be parsed while it is still in the core's cache. */
static constexpr gsize BLOCK_SIZE = 384 * 1024;
static constexpr gsize MIN_WINDOW_SIZE = 8 * 1024;

/* If the format is uncertain, this many rejected lines show that the file has another. */
static constexpr guint64 MIN_FOREIGN_LINE_COUNT = 20;
static constexpr guint64 MAX_FOREIGN_LINE_PERCENT = 10;

typedef struct
{
  guint32 n_lines;
  guint32 n_rejected;
  guint32 first_rejected_line;
} BlockResult;

typedef struct
{
  EmberImport *import;
  const EmberTextParser *parser;
  gpointer user_data;
  GString *buffers[EMBER_MAX_WORKERS];
  EmberWriter *writers[EMBER_MAX_WORKERS];

  GMutex read_lock;
  guint64 n_blocks;
  guint64 offset;
  GString *remaining_bytes; /* of a stream: the bytes read past the last block */
  bool is_stream_at_end;
  bool exceeds_record_limit;

  GMutex join_lock;
  GCond block_joined;
  guint64 next_join_index;
  GArray *results;
  bool is_truncated;
} TextReader;

void
ember_text_block_reject_line (EmberTextBlock *self, guint32 line)
{
  if (self->n_rejected++ == 0 || line < self->first_rejected_line)
    self->first_rejected_line = line;
}

void
ember_text_block_reject (EmberTextBlock *self)
{
  if (!self->started)
    return;
  if (ember_text_block_is_at_open_end (self))
    ember_text_block_mark_truncated (self);
  else
    ember_text_block_reject_line (self, self->line);
}

/* Not memrchr(), for which AddressSanitizer checks all of the text each time. */
static const char *
find_line_feed_before (const char *start, const char *position)
{
  while (position > start)
    if (*--position == '\n')
      return position;
  return nullptr;
}

/* Returns the offset of the last record whose first line and the line before it are complete in `text`, or 0. */
static gsize
find_last_record (const TextReader *self, EmberStr text)
{
  const char *end = ember_str_find_last (text, '\n');
  const char *start;

  if (end == nullptr)
    return 0;
  if (self->parser->starts_record == nullptr)
    return (gsize) (end + 1 - text.data);

  for (start = ember_str_find_last (ember_str_slice_before (text, end), '\n'); start != nullptr;)
    {
      const char *previous = find_line_feed_before (text.data, start);

      if (previous != nullptr &&
          self->parser->starts_record (ember_str_trim_end (ember_str_from_range (previous + 1, start)),
                                       ember_str_trim_end (ember_str_from_range (start + 1, end))))
        return (gsize) (start + 1 - text.data);
      end = start;
      start = previous;
    }
  return 0;
}

/* Returns false if the import is cancelled or out of memory. */
static bool
resize_buffer (TextReader *self, GString *buffer, gsize length)
{
  if (!ember_memory_poll (length >= buffer->allocated_len ? 2 * length : 0, self->import->cancellable))
    return false;
  g_string_set_size (buffer, length);
  return true;
}

static void
read_range (TextReader *self, guint64 offset, gsize length, GString *buffer)
{
  gsize bytes_read = 0;

  if (resize_buffer (self, buffer, length))
    bytes_read = ember_input_read_at (self->import->input, offset, buffer->str, length);
  g_string_truncate (buffer, bytes_read);
}

/* Returns the length of the next block of a plain file. Reads only a window at the end of that block. */
static gsize
measure_block (TextReader *self, GString *buffer)
{
  gsize length = BLOCK_SIZE;

  for (gsize window = MIN_WINDOW_SIZE; window <= EMBER_MAX_RECORD_SIZE; window *= 2)
    {
      const guint64 end =
          ember_input_extend (self->import->input, self->offset + (length = MAX (length, window)), nullptr);
      gsize block_length;

      if (end < self->offset + length)
        return (gsize) (end - self->offset);
      read_range (self, end - window, window, buffer);
      /* The file has shrunk, or the import is cancelled. */
      if (buffer->len < window)
        return length;
      block_length = find_last_record (self, ember_str_from_gstring (buffer));
      if (block_length > 0)
        return length - window + block_length;
    }
  self->exceeds_record_limit = true;
  return 0;
}

static void
read_stream_block (TextReader *self, GString *buffer)
{
  EmberInput *input = self->import->input;
  gsize block_length = 0;

  ember_str_append (g_string_truncate (buffer, 0), ember_str_from_gstring (self->remaining_bytes));
  while (block_length == 0 && !(self->exceeds_record_limit = buffer->len >= EMBER_MAX_RECORD_SIZE))
    {
      const gsize old_length = buffer->len;
      const gsize read_length = MIN (MAX (BLOCK_SIZE, old_length), EMBER_MAX_RECORD_SIZE - old_length);

      if (!resize_buffer (self, buffer, old_length + read_length))
        {
          g_string_truncate (buffer, 0);
          break;
        }
      g_string_truncate (buffer, old_length + ember_input_read (input, buffer->str + old_length, read_length,
                                                                self->import->cancellable));
      if (buffer->len < old_length + read_length)
        {
          /* After a read error, the last record is probably truncated. */
          if (ember_input_get_error (input) != nullptr)
            g_string_truncate (buffer, find_last_record (self, ember_str_from_gstring (buffer)));
          block_length = buffer->len;
          self->is_stream_at_end = true;
          break;
        }
      block_length = find_last_record (self, ember_str_from_gstring (buffer));
    }
  g_string_append_len (g_string_truncate (self->remaining_bytes, 0), buffer->str + block_length,
                       self->exceeds_record_limit ? 0 : (gssize) (buffer->len - block_length));
  g_string_truncate (buffer, block_length);
}

/* Reads the next block into `buffer`. Returns false at the end of the input. */
static bool
read_next_block (TextReader *self, GString *buffer, EmberTextBlock *block)
{
  const bool is_stream = ember_input_is_stream (self->import->input);
  guint64 offset;
  gsize length = 0;

  g_mutex_lock (&self->read_lock);
  if (!self->exceeds_record_limit && is_stream)
    read_stream_block (self, buffer);
  if (!self->exceeds_record_limit && (is_stream || ember_input_get_error (self->import->input) == nullptr))
    length = is_stream ? buffer->len : measure_block (self, buffer);
  offset = self->offset;
  self->offset += length;
  block->index = self->n_blocks;
  block->is_last = is_stream ? self->is_stream_at_end
                             : ember_input_extend (self->import->input, self->offset + 1, nullptr) == self->offset;
  self->n_blocks += length > 0;
  ember_import_set_progress (self->import, ember_input_get_progress (self->import->input, offset));
  g_mutex_unlock (&self->read_lock);

  if (length > 0 && !is_stream)
    {
      read_range (self, offset, length, buffer);
      if (buffer->len < length)
        g_string_truncate (buffer, find_last_record (self, ember_str_from_gstring (buffer)));
    }
  return length > 0;
}

static void
finish_block (TextReader *self, EmberTextBlock *block)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->join_lock);

  if (self->parser->join != nullptr)
    {
      while (self->next_join_index != block->index)
        g_cond_wait (&self->block_joined, &self->join_lock);
      self->parser->join (block, self->user_data);
      self->next_join_index++;
      g_cond_broadcast (&self->block_joined);
    }
  if (block->index >= self->results->len)
    g_array_set_size (self->results, (guint) block->index + 1);
  g_array_index (self->results, BlockResult, block->index) =
      (BlockResult){ block->line, block->n_rejected, block->first_rejected_line };
  self->is_truncated |= block->is_truncated;
}

static bool
process_block (gsize item, guint worker_index, gpointer user_data)
{
  TextReader *self = user_data;
  EmberTextBlock block = { .worker_index = worker_index };

  if (self->buffers[worker_index] == nullptr)
    {
      self->buffers[worker_index] = g_string_new (nullptr);
      self->writers[worker_index] = ember_writer_new (self->import->builder);
    }
  if (g_cancellable_is_cancelled (self->import->cancellable) ||
      !read_next_block (self, self->buffers[worker_index], &block))
    return false;

  /* Detection filters an input only if its head needs it. */
  ember_text_sanitize (self->buffers[worker_index]);
  block.rest = ember_str_from_gstring (self->buffers[worker_index]);
  block.writer = self->writers[worker_index];
  block.started = block.index > 0;
  ember_writer_seek (block.writer, block.index);
  if (self->parser->parse != nullptr)
    self->parser->parse (&block, self->user_data);
  finish_block (self, &block);
  return true;
}

static bool
report_results (const TextReader *self, GError **error)
{
  guint64 n_lines = ember_input_get_skipped_line_count (self->import->input), n_rejected = 0, first_rejected_line = 0;

  for (guint i = 0; i < self->results->len; i++)
    {
      const BlockResult *result = &g_array_index (self->results, BlockResult, i);

      if (n_rejected == 0)
        first_rejected_line = n_lines + result->first_rejected_line;
      n_rejected += result->n_rejected;
      n_lines += result->n_lines;
    }

  if (self->exceeds_record_limit)
    {
      g_set_error (error, EMBER_ERROR, EMBER_ERROR_LIMIT, _ ("The record at line %s is longer than %s"),
                   ember_format_count (n_lines + 1).text,
                   ember_format_amount (EMBER_MAX_RECORD_SIZE, EMBER_UNIT_BYTES).text);
      return false;
    }
  if (self->import->is_uncertain && n_rejected >= MIN_FOREIGN_LINE_COUNT &&
      n_rejected * 100 >
          (n_lines - ember_input_get_skipped_line_count (self->import->input)) * MAX_FOREIGN_LINE_PERCENT)
    {
      g_set_error (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED,
                   _ ("It is not a capture that Emberline reads. Some lines resemble the format “%s”, but %s of %s do "
                      "not; the first is line %s"),
                   ember_builder_get_profile (self->import->builder)->format_name, ember_format_count (n_rejected).text,
                   ember_format_count (n_lines).text, ember_format_count (first_rejected_line).text);
      return false;
    }
  if (n_rejected > 0)
    ember_builder_add_notice (self->import->builder, "unparsed-lines", nullptr, _ ("Lines not understood"),
                              ngettext ("%s of %s lines was not understood and is left out; it is line %s. Keep "
                                        "other output out of the file when you save it.",
                                        "%s of %s lines were not understood and are left out; the first is line %s. "
                                        "Keep other output out of the file when you save it.",
                                        n_rejected),
                              ember_format_count (n_rejected).text, ember_format_count (n_lines).text,
                              ember_format_count (first_rejected_line).text);
  if (self->is_truncated)
    ember_builder_add_notice (self->import->builder, "incomplete-file", nullptr, _ ("Incomplete file"),
                              _ ("The file ends in the middle of a record, at line %s. That record is left out, and "
                                 "whatever followed it is missing. Copy or print the file again."),
                              ember_format_count (n_lines).text);
  return true;
}

bool
ember_text_read (EmberImport *import, const EmberTextParser *parser, gpointer user_data, GError **error)
{
  g_autoptr (GString) remaining_bytes = g_string_new (nullptr);
  g_autoptr (GArray) results = g_array_new (false, true, sizeof (BlockResult));
  TextReader self = {
    .import = import, .parser = parser, .user_data = user_data, .remaining_bytes = remaining_bytes, .results = results
  };

  g_mutex_init (&self.read_lock);
  g_mutex_init (&self.join_lock);
  g_cond_init (&self.block_joined);
  ember_parallel_for (G_MAXSIZE, process_block, &self);
  g_cond_clear (&self.block_joined);
  g_mutex_clear (&self.join_lock);
  g_mutex_clear (&self.read_lock);

  for (guint worker_index = 0; worker_index < EMBER_MAX_WORKERS; worker_index++)
    {
      if (self.buffers[worker_index] == nullptr)
        continue;
      g_string_free (self.buffers[worker_index], true);
      ember_writer_free (self.writers[worker_index]);
    }
  return !g_cancellable_set_error_if_cancelled (import->cancellable, error) && report_results (&self, error);
}
