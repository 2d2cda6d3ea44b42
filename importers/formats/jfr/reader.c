#include "importers/formats/jfr/reader.h"

#include "model/base/limits.h"

/* `read_size` is reset by a seek outside of the window, and doubles with each sequential read. */
static constexpr gsize MIN_READ_SIZE = (gsize) 4 * 1024;
static constexpr gsize MAX_READ_SIZE = (gsize) 128 * 1024;

EmberJfrReader
ember_jfr_reader_new (EmberInput *input, guint64 limit)
{
  EmberJfrReader self = { .input = input,
                          .limit = limit,
                          .record_end = G_MAXUINT64,
                          .capacity = MIN_READ_SIZE,
                          .window = g_malloc (MIN_READ_SIZE + EMBER_JFR_PADDING) };

  ember_jfr_reader_jump (&self, 0);
  return self;
}

void
ember_jfr_reader_clear (EmberJfrReader *self)
{
  g_clear_pointer (&self->window, g_free);
}

void
ember_jfr_reader_jump (EmberJfrReader *self, guint64 offset)
{
  if (offset - self->end_offset >= self->read_size)
    self->read_size = MIN_READ_SIZE;
  self->read_size = MAX (self->read_size, MIN_READ_SIZE);
  self->next = self->end = self->window;
  self->end_offset = MIN (offset, self->limit);
  self->failed = offset > self->limit;
  memset (self->window, 0, EMBER_JFR_PADDING);
}

void
ember_jfr_reader_refill (EmberJfrReader *self, gsize length)
{
  gsize n_buffered, n_requested, n_read;

  if (self->next > self->end)
    {
      self->failed = true;
      self->next = self->end;
    }
  if (self->end_offset == self->limit || self->failed)
    return;

  n_buffered = (gsize) (self->end - self->next);
  n_requested = MIN (MAX (length, self->read_size), self->limit - self->end_offset);
  memmove (self->window, self->next, n_buffered);
  if (n_buffered + n_requested > self->capacity)
    {
      self->capacity = n_buffered + n_requested + MIN_READ_SIZE;
      self->window = g_realloc (self->window, self->capacity + EMBER_JFR_PADDING);
    }
  n_read = ember_input_read_at (self->input, self->end_offset, self->window + n_buffered, n_requested);
  memset (self->window + n_buffered + n_read, 0, EMBER_JFR_PADDING);
  self->next = self->window;
  self->end = self->window + n_buffered + n_read;
  self->end_offset += n_read;
  self->read_size = MIN (self->read_size * 2, MAX_READ_SIZE);
  if (n_read < n_requested)
    self->limit = self->end_offset;
}

guint64
ember_jfr_read_fixed (EmberJfrReader *self, guint size)
{
  guint64 value;

  ember_jfr_reader_ensure_bytes (self, size);
  memcpy (&value, self->next, sizeof value);
  self->next += size;
  return GUINT64_FROM_BE (value) >> (64 - 8 * size);
}

EmberStr
ember_jfr_read_bytes (EmberJfrReader *self, guint64 length)
{
  self->failed |= length > MIN (ember_jfr_reader_get_remaining (self), EMBER_MAX_RECORD_SIZE);
  if (!self->failed)
    ember_jfr_reader_ensure_bytes (self, length);
  if (!ember_jfr_reader_is_ok (self) || length > (guint64) (self->end - self->next))
    {
      self->failed = true;
      return EMBER_STR_NONE;
    }
  self->next += length;
  return (EmberStr){ (const char *) self->next - length, length };
}

EMBER_CLONED_FOR ("popcnt") static guint64
skip_in_window (EmberJfrReader *self, guint64 count)
{
  const guint8 *next = self->next;

  while (self->end - next >= 64)
    {
      guint64 ends = ember_jfr_find_varint_ends (next);
      const guint n_ends = (guint) __builtin_popcountll (ends);

      if (ends == 0)
        break;
      if (n_ends >= count)
        {
          /* Binary search for set bit number `count`. */
          for (guint width = 32; width > 0; width /= 2)
            {
              const guint n_low_ends = (guint) __builtin_popcountll (ends & (((guint64) 1 << width) - 1));
              const guint n_skipped = n_low_ends < count ? width : 0;

              count -= n_low_ends < count ? n_low_ends : 0;
              ends >>= n_skipped;
              next += n_skipped;
            }
          self->next = next + 1;
          return 0;
        }
      count -= n_ends;
      next += 64 - __builtin_clzll (ends);
    }
  self->next = next;
  return count;
}

void
ember_jfr_skip_varints (EmberJfrReader *self, guint64 count)
{
  while (count > 0 && ember_jfr_reader_is_ok (self))
    {
      ember_jfr_reader_ensure_bytes (self, 64);
      count = skip_in_window (self, count);
      if (count > 0)
        {
          ember_jfr_read_varint (self);
          count--;
        }
    }
}
