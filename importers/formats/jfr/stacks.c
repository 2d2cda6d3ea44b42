#include "importers/formats/jfr/stacks.h"

#include "importers/formats/jfr/constants.h"
#include "model/base/parallel.h"

static constexpr guint STACKS_PER_BATCH = 4096;

typedef struct
{
  EmberJfrReader reader;
  EmberWriter *writer;
  EmberMap frame_of_bytes;
} WorkerState;

typedef struct
{
  EmberJfrChunk *chunk;
  GAsyncQueue *writers;
  GCancellable *cancellable;
  WorkerState workers[EMBER_MAX_WORKERS];
} ExpansionContext;

static constexpr guint MAX_KEY_LENGTH = 16;
static constexpr guint FRAMES_PER_BLOCK = 64 / 4;
static constexpr guint MAX_FRAMES_PER_SPLIT = 256;

static inline guint64
make_key (const guint8 *bytes, guint length)
{
  static const guint8 masks[2 * MAX_KEY_LENGTH] = { 255, 255, 255, 255, 255, 255, 255, 255,
                                                    255, 255, 255, 255, 255, 255, 255, 255 };
  guint64 halves[2], mask[2];

  memcpy (halves, bytes, sizeof halves);
  memcpy (mask, masks + MAX_KEY_LENGTH - length, sizeof mask);
  return (halves[0] & mask[0]) + ((halves[1] & mask[1]) + length) * G_GUINT64_CONSTANT (0xd6e8feb86659fd93);
}

/* Clears the first, third and so on of the set `bits`. `carry` holds the parity from one word to the next. */
static inline guint64
keep_even_bits (guint64 bits, guint64 *carry)
{
  guint64 odd = bits;

#pragma GCC unroll 6
  for (guint shift = 1; shift < 64; shift *= 2)
    odd ^= odd << shift;
  odd ^= *carry;
  *carry = -(odd >> 63);
  return bits & ~odd;
}

/* Stores in `ends` the end offsets of up to `max_frames` frames: every fourth end of a varint. Returns their number. */
static inline guint
split_frames (const EmberJfrReader *reader, guint max_frames, guint32 *ends)
{
  guint64 pair_carry = 0, frame_carry = 0;
  guint n_found = 0;

  for (guint32 block = 0; n_found < max_frames && reader->next + block < reader->end; block += 64)
    {
      guint64 bits = keep_even_bits (keep_even_bits (ember_jfr_find_varint_ends (reader->next + block), &pair_carry),
                                     &frame_carry);
      guint32 *block_ends = ends + n_found;

      n_found += (guint) __builtin_popcountll (bits);
#pragma GCC unroll 16
      for (guint i = 0; i < FRAMES_PER_BLOCK; i++, bits &= bits - 1)
        block_ends[i] = block + 1 + (guint32) __builtin_ctzll (bits | (guint64) 1 << 63);
    }
  return MIN (n_found, max_frames);
}

/* There are few distinct frames, so they are cached by the raw bytes of their four varints. Writes up to `max_frames`
 * frames backward from `output_end` and returns their number, which is 0 if the first exceeds MAX_KEY_LENGTH. */
EMBER_CLONED_FOR ("arch=x86-64-v3") static guint
read_short_frames (EmberJfrChunk *chunk, WorkerState *worker, guint max_frames, EmberFrameId *output_end)
{
  EmberMap frame_cache = worker->frame_of_bytes;
  const guint8 *bytes = worker->reader.next;
  guint32 ends[MAX_FRAMES_PER_SPLIT + FRAMES_PER_BLOCK];
  const guint n_split = split_frames (&worker->reader, MIN (max_frames, MAX_FRAMES_PER_SPLIT), ends);
  guint32 start = 0;
  guint n_read = 0;

  for (; n_read < n_split && ends[n_read] - start <= MAX_KEY_LENGTH; start = ends[n_read++])
    {
      const guint64 key = make_key (bytes + start, ends[n_read] - start);

      *--output_end = ember_map_probe (&frame_cache, key)->value_plus_one - 1;
      if (G_LIKELY (*output_end != EMBER_NONE))
        continue;
      worker->reader.next = bytes + start;
      *output_end = ember_jfr_read_frame (chunk, &worker->reader);
      /* The window may have moved. */
      if (!ember_jfr_reader_is_ok (&worker->reader) || worker->reader.next != bytes + ends[n_read])
        return n_read + 1;
      ember_map_add (&worker->frame_of_bytes, key, *output_end);
      frame_cache = worker->frame_of_bytes;
    }
  worker->reader.next = bytes + start;
  return n_read;
}

/* The file lists the leaf first. */
static void
read_frames (EmberJfrChunk *chunk, WorkerState *worker, const EmberJfrStack *stack, EmberFrameId *frames)
{
  EmberFrameId *root = frames + stack->is_truncated;

  frames[0] = EMBER_FRAME_TRUNCATED;
  ember_jfr_reader_seek (&worker->reader, stack->offset);
  ember_jfr_reader_ensure_bytes (&worker->reader, stack->size + 16);
  for (guint n_remaining = stack->n_frames; n_remaining > 0;)
    {
      const guint n_read = worker->frame_of_bytes.slots != nullptr
                               ? read_short_frames (chunk, worker, n_remaining, root + n_remaining)
                               : 0;

      n_remaining -= n_read;
      if (n_read == 0)
        root[--n_remaining] = ember_jfr_read_frame (chunk, &worker->reader);
    }
}

EmberWriter *
ember_jfr_acquire_writer (GAsyncQueue *writers, EmberBuilder *builder)
{
  EmberWriter *writer = g_async_queue_try_pop (writers);

  return writer != nullptr ? writer : ember_writer_new (builder);
}

static bool
expand_batch (gsize batch_index, guint worker_index, gpointer user_data)
{
  ExpansionContext *self = user_data;
  EmberJfrChunk *chunk = self->chunk;
  WorkerState *worker = &self->workers[worker_index];

  if (worker->writer == nullptr)
    {
      *worker = (WorkerState){ ember_jfr_reader_new (chunk->header.input, chunk->header.end),
                               ember_jfr_acquire_writer (self->writers, chunk->builder),
                               { 0 } };
      if (chunk->frames_are_varints)
        ember_map_reserve (&worker->frame_of_bytes, MIN (chunk->stacks->len / 4 + 1, 100000));
    }
  for (guint32 i = (guint32) batch_index * STACKS_PER_BATCH;
       i < MIN ((batch_index + 1) * STACKS_PER_BATCH, chunk->stacks->len); i++)
    {
      const EmberJfrStack *stack = &g_array_index (chunk->stacks, EmberJfrStack, i);

      if (chunk->is_stack_requested[i])
        read_frames (chunk, worker, stack,
                     ember_writer_define_stack (worker->writer, chunk->first_stack + i,
                                                (guint32) (stack->n_frames + stack->is_truncated)));
    }
  return !g_cancellable_is_cancelled (self->cancellable);
}

void
ember_jfr_expand_stacks (EmberJfrChunk *chunk, GAsyncQueue *writers, GCancellable *cancellable)
{
  ExpansionContext self = { .chunk = chunk, .writers = writers, .cancellable = cancellable };

  if (chunk->is_stack_requested != nullptr)
    ember_parallel_for (chunk->stacks->len / STACKS_PER_BATCH + 1, expand_batch, &self);
  for (WorkerState *worker = self.workers; worker < self.workers + EMBER_MAX_WORKERS; worker++)
    {
      ember_jfr_reader_clear (&worker->reader);
      if (worker->writer != nullptr)
        g_async_queue_push_front (writers, worker->writer);
      ember_map_clear (&worker->frame_of_bytes);
    }
}

GArray *
ember_jfr_read_stack (EmberJfrChunk *chunk, const EmberJfrStack *stack)
{
  GArray *frames = g_array_new (false, false, sizeof (EmberFrameId));

  if (stack == nullptr)
    return frames;

  WorkerState worker = { .reader = ember_jfr_reader_new (chunk->header.input, stack->offset + stack->size) };

  g_array_set_size (frames, (guint) (stack->n_frames + stack->is_truncated));
  read_frames (chunk, &worker, stack, &g_array_index (frames, EmberFrameId, 0));
  ember_jfr_reader_clear (&worker.reader);
  return frames;
}
