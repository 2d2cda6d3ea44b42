#include "model/store/writer.h"

#include "model/base/hash.h"
#include "model/store/builder-private.h"

static constexpr guint32 MAX_BATCH_LENGTH = 4096;
static constexpr guint32 HANDLES_PER_RESERVATION = 256;
static constexpr gsize FRAMES_PER_MEMORY_POLL = 1 << 20;

typedef struct
{
  EmberMetric *metric;
  EmberSample *samples;
  guint32 length;
  guint32 capacity;
  bool is_count_only;
} SampleBuffer;

struct EmberWriter
{
  EmberBuilder *builder;
  EmberStacks *stacks;
  EmberArena frame_memory;
  EmberArena sample_memory;
  EmberMap stack_cache;
  EmberStackId next_stack;
  EmberStackId end_stack;
  GArray *buffers; /* SampleBuffer, by EmberMetric.index */
  guint64 order;
  guint decimals;
  gsize n_unpolled_frames;
};

EmberWriter *
ember_writer_new (EmberBuilder *builder)
{
  EmberWriter *self = g_new0 (EmberWriter, 1);

  self->builder = builder;
  self->stacks = ember_builder_get_profile (builder)->stacks;
  self->buffers = g_array_new (false, true, sizeof (SampleBuffer));
  return self;
}

static void
flush_buffer (EmberWriter *self, SampleBuffer *buffer)
{
  EmberBatch batch;

  if (buffer->length == 0)
    return;
  if (!buffer->is_count_only)
    {
      batch = ember_batch_pack (buffer->samples, buffer->length, &self->sample_memory);
      batch.order = self->order;
      batch.decimals = self->decimals;
    }
  ember_builder_add_samples (self->builder, buffer->metric, buffer->samples, buffer->length,
                             buffer->is_count_only ? nullptr : &batch);
  buffer->length = 0;
  buffer->is_count_only = false;
}

static void
flush_all_buffers (EmberWriter *self)
{
  for (guint i = 0; i < self->buffers->len; i++)
    flush_buffer (self, &g_array_index (self->buffers, SampleBuffer, i));
}

void
ember_writer_free (EmberWriter *self)
{
  flush_all_buffers (self);
  for (guint i = 0; i < self->buffers->len; i++)
    g_free (g_array_index (self->buffers, SampleBuffer, i).samples);
  ember_builder_adopt_memory (self->builder, &self->frame_memory, &self->sample_memory);
  ember_map_clear (&self->stack_cache);
  g_array_unref (self->buffers);
  g_free (self);
}

void
ember_writer_seek (EmberWriter *self, guint64 order)
{
  flush_all_buffers (self);
  self->order = order;
}

void
ember_writer_set_decimals (EmberWriter *self, guint decimals)
{
  if (decimals != self->decimals)
    flush_all_buffers (self);
  self->decimals = decimals;
}

static EmberStackId
peek_handle (EmberWriter *self)
{
  if (self->next_stack == self->end_stack)
    {
      self->next_stack = ember_stacks_reserve (self->stacks, HANDLES_PER_RESERVATION);
      self->end_stack = self->next_stack + HANDLES_PER_RESERVATION;
    }
  return self->next_stack;
}

EmberFrameId *
ember_writer_define_stack (EmberWriter *self, EmberStackId stack, guint32 n_frames)
{
  EmberFrameId *frames = ember_arena_new (&self->frame_memory, EmberFrameId, n_frames);

  self->n_unpolled_frames += n_frames;
  if (G_UNLIKELY (self->n_unpolled_frames > FRAMES_PER_MEMORY_POLL))
    {
      self->n_unpolled_frames = 0;
      ember_builder_poll_memory (self->builder);
    }
  *ember_stacks_get (self->stacks, stack) = (EmberStackSegment){ frames, n_frames, EMBER_NONE };
  return frames;
}

EmberStackId
ember_writer_add_stack (EmberWriter *self, const EmberFrameId *frames, gsize n_frames)
{
  if (n_frames == 0 || !ember_builder_check_depth (self->builder, n_frames))
    return EMBER_STACK_NO_STACK;

  const guint64 hash = XXH3_64bits (frames, n_frames * sizeof *frames);
  const EmberStackId stack = ember_map_add (&self->stack_cache, hash, peek_handle (self));

  if (stack == self->next_stack)
    memcpy (ember_writer_define_stack (self, self->next_stack++, (guint32) n_frames), frames,
            n_frames * sizeof *frames);
  return stack;
}

EmberStackId
ember_writer_add_reversed_stack (EmberWriter *self, EmberFrameId *frames, gsize n_frames)
{
  ember_frames_reverse (frames, n_frames);
  return ember_writer_add_stack (self, frames, n_frames);
}

EmberStackId
ember_writer_add_call (EmberWriter *self, EmberStackId parent, EmberFrameId frame)
{
  const EmberStackId stack = peek_handle (self);

  *ember_writer_define_stack (self, stack, 1) = frame;
  ember_stacks_get (self->stacks, stack)->parent = parent;
  return self->next_stack++;
}

static inline SampleBuffer *
queue_sample (EmberWriter *self, EmberMetric *metric, const EmberSample *sample)
{
  SampleBuffer *buffer;

  if (G_UNLIKELY (metric->index >= self->buffers->len))
    g_array_set_size (self->buffers, metric->index + 1);
  buffer = &g_array_index (self->buffers, SampleBuffer, metric->index);
  if (G_UNLIKELY (buffer->length == MAX_BATCH_LENGTH))
    flush_buffer (self, buffer);
  else if (G_UNLIKELY (buffer->length == buffer->capacity))
    {
      buffer->metric = metric;
      buffer->capacity = MAX (16, buffer->capacity * 4);
      buffer->samples = g_renew (EmberSample, buffer->samples, buffer->capacity);
    }
  buffer->samples[buffer->length++] = *sample;
  return buffer;
}

void
ember_writer_add_sample (EmberWriter *self, EmberMetric *metric, const EmberSample *sample)
{
  queue_sample (self, metric, sample);
}

void
ember_writer_count_sample (EmberWriter *self, EmberMetric *metric, const EmberSample *sample)
{
  queue_sample (self, metric, sample)->is_count_only = true;
}
