/* A bounds-checked cursor over bytes in the recorder's byte order. A read past the end returns 0 or an empty string and
 * sets `is_overrun`, so a parser checks once, at its end. */
#pragma once

#include "model/base/numbers.h"
#include "model/base/str.h"

typedef struct
{
  EmberStr rest;
  bool is_swapped;
  bool is_overrun;
} EmberPerfBytes;

static inline EmberStr
ember_perf_take_bytes (EmberPerfBytes *self, guint64 length)
{
  const EmberStr bytes = { self->rest.data, length };

  if (G_UNLIKELY (length > self->rest.length))
    {
      self->rest.length = 0;
      self->is_overrun = true;
      return EMBER_STR_NONE;
    }
  self->rest.data += length;
  self->rest.length -= length;
  return bytes;
}

/* Returns a cursor over the next `n_items` items. */
static inline EmberPerfBytes
ember_perf_take_array (EmberPerfBytes *self, guint64 n_items, gsize item_size)
{
  return (EmberPerfBytes) { .rest = ember_perf_take_bytes (self, ember_multiply_saturating (n_items, item_size)),
                            .is_swapped = self->is_swapped };
}

static inline void
ember_perf_take_value (EmberPerfBytes *self, gpointer value, gsize size)
{
  const EmberStr bytes = ember_perf_take_bytes (self, size);

  if (G_LIKELY (bytes.length == size))
    memcpy (value, bytes.data, size);
}

static inline guint8
ember_perf_take_u8 (EmberPerfBytes *self)
{
  guint8 value = 0;

  ember_perf_take_value (self, &value, sizeof value);
  return value;
}

static inline guint16
ember_perf_take_u16 (EmberPerfBytes *self)
{
  guint16 value = 0;

  ember_perf_take_value (self, &value, sizeof value);
  return self->is_swapped ? __builtin_bswap16 (value) : value;
}

static inline guint32
ember_perf_take_u32 (EmberPerfBytes *self)
{
  guint32 value = 0;

  ember_perf_take_value (self, &value, sizeof value);
  return self->is_swapped ? __builtin_bswap32 (value) : value;
}

static inline guint64
ember_perf_take_u64 (EmberPerfBytes *self)
{
  guint64 value = 0;

  ember_perf_take_value (self, &value, sizeof value);
  return self->is_swapped ? __builtin_bswap64 (value) : value;
}

/* Takes a u64 only if `is_present`, and returns 0 otherwise. */
static inline guint64
ember_perf_take_optional (EmberPerfBytes *self, bool is_present)
{
  return is_present ? ember_perf_take_u64 (self) : 0;
}

/* Takes the bytes up to a NUL or the end, and the NUL. */
static inline EmberStr
ember_perf_take_c_string (EmberPerfBytes *self)
{
  return ember_str_take_until (&self->rest, '\0');
}

/* Takes a u32 length and that many bytes, and returns them without the padding. */
static inline EmberStr
ember_perf_take_string (EmberPerfBytes *self)
{
  EmberStr padded = ember_perf_take_bytes (self, ember_perf_take_u32 (self));

  return ember_str_take_until (&padded, '\0');
}
