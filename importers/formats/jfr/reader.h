/* Reads a range of a recording through a sliding window, so that memory use is independent of the chunk size.
 *
 * The window is padded with zeros. Decoders may read the padding without a bounds check: a zero terminates any varint,
 * and ember_jfr_reader_is_ok() then returns false. */
#pragma once

#include "importers/io/input.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Compiles a function with and without the CPU `feature`; the dynamic loader selects the version. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define EMBER_CLONED_FOR(feature) __attribute__ ((target_clones (feature, "default")))
#else
#define EMBER_CLONED_FOR(feature)
#endif

/* The number of bytes after `end` that a decoder may read. */
static constexpr gsize EMBER_JFR_PADDING = 128;

typedef struct
{
  const guint8 *next;
  const guint8 *end;
  guint64 end_offset; /* of `end` in the file */
  guint64 limit;
  guint64 record_end; /* the end offset of the current record, which bounds every count and length in it */
  bool failed;

  EmberInput *input;
  guint8 *window;
  gsize capacity;
  gsize read_size;
} EmberJfrReader;

EmberJfrReader ember_jfr_reader_new (EmberInput *input, guint64 limit);
void ember_jfr_reader_clear (EmberJfrReader *self);

/* Discards the window, moves to `offset` and resets `failed`. */
void ember_jfr_reader_jump (EmberJfrReader *self, guint64 offset);
void ember_jfr_reader_refill (EmberJfrReader *self, gsize length);

void ember_jfr_skip_varints (EmberJfrReader *self, guint64 count);

/* Reads a big-endian integer of `size` bytes, from 1 to 8. */
guint64 ember_jfr_read_fixed (EmberJfrReader *self, guint size);

/* The result is valid until the next read. */
EmberStr ember_jfr_read_bytes (EmberJfrReader *self, guint64 length);

static inline guint64
ember_jfr_reader_tell (const EmberJfrReader *self)
{
  return self->end_offset - (guint64) (self->end - self->next);
}

static inline bool
ember_jfr_reader_is_ok (const EmberJfrReader *self)
{
  return !self->failed && self->next <= self->end;
}

static inline guint64
ember_jfr_reader_get_remaining (const EmberJfrReader *self)
{
  const guint64 end = MIN (self->limit, self->record_end);

  return ember_jfr_reader_is_ok (self) ? end - MIN (end, ember_jfr_reader_tell (self)) : 0;
}

/* Ensures that the window holds the next `length` bytes, or all remaining bytes. */
static inline void
ember_jfr_reader_ensure_bytes (EmberJfrReader *self, gsize length)
{
  if (G_UNLIKELY (self->end - self->next < (gssize) length))
    ember_jfr_reader_refill (self, length);
}

static inline void
ember_jfr_reader_seek (EmberJfrReader *self, guint64 offset)
{
  if (G_LIKELY (!self->failed && self->end_offset - offset <= (guint64) (self->end - self->window)))
    self->next = self->end - (self->end_offset - offset);
  else
    ember_jfr_reader_jump (self, offset);
}

/* Reads LEB128, except that all eight bits of a ninth byte are data. */
static inline guint64
ember_jfr_read_varint (EmberJfrReader *self)
{
  guint64 value = 0;
  const guint8 *next;

  ember_jfr_reader_ensure_bytes (self, 9);
  next = self->next;
#pragma GCC unroll 8
  for (guint i = 0; i < 8; i++)
    {
      value |= (guint64) (next[i] & 0x7f) << (7 * i);
      if (next[i] < 0x80)
        {
          self->next = next + i + 1;
          return value;
        }
    }
  self->next = next + 9;
  return value | (guint64) next[8] << 56;
}

/* Returns the continuation bits of 16 `bytes`. */
static inline guint32
ember_jfr_find_continuations (const guint8 *bytes)
{
#ifdef __SSE2__
  return (guint32) _mm_movemask_epi8 (_mm_loadu_si128 ((const __m128i *) (gconstpointer) bytes));
#else
  guint64 halves[2];

  memcpy (halves, bytes, sizeof halves);
  for (guint i = 0; i < 2; i++)
    halves[i] = (GUINT64_FROM_LE (halves[i]) & G_GUINT64_CONSTANT (0x8080808080808080)) *
                    G_GUINT64_CONSTANT (0x0002040810204081) >>
                56;
  return (guint32) (halves[0] | halves[1] << 8);
#endif
}

/* Returns a bit mask of the last bytes of the varints in 64 `bytes`. It stops before the first varint of nine bytes,
 * whose last byte has no continuation bit. */
static inline guint64
ember_jfr_find_varint_ends (const guint8 *bytes)
{
  guint64 continuations = 0, long_varints;

#pragma GCC unroll 4
  for (guint i = 0; i < 64; i += 16)
    continuations |= (guint64) ember_jfr_find_continuations (bytes + i) << i;
  long_varints = continuations & continuations >> 1;
  long_varints &= long_varints >> 2;
  long_varints &= long_varints >> 4;
  return ~continuations & ((long_varints & -long_varints) - 1);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberJfrReader, ember_jfr_reader_clear)
