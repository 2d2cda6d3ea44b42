#include "importers/formats/jfr/event-decoder.h"

#include "importers/formats/jfr/constants.h"
#include "importers/formats/jfr/event-values.h"
#include "importers/formats/jfr/stacks.h"

/* With more events than this fraction of the stacks, reading all top frames in order is faster than seeking. */
static constexpr guint SEQUENTIAL_READ_DIVISOR = 16;

typedef struct
{
  EmberJfrChunk *chunk;
  EmberEventBatch *batch;
  EmberJfrConverter *converter;
  EmberJfrReader reader;
  GStringChunk *text; /* the strings of the current event */

  EmberJfrReader stack_reader;
  const char **top_frames; /* by stack index; nullptr unless the field is requested */
  EmberMap index_of_frame;
  GPtrArray *frame_texts;
} Decoder;

/* A chunk can have several types with one name, if several class loaders have loaded the event's class. */
typedef struct
{
  GArray *bindings; /* nullptr for a type that is not decoded */
  const EmberJfrField *thread_field;
} TypeLayout;

static const char *
get_top_frame (Decoder *self, const EmberJfrStack *stack)
{
  const char **text = &self->top_frames[stack - &g_array_index (self->chunk->stacks, EmberJfrStack, 0)];

  if (*text != nullptr)
    return *text;
  ember_jfr_reader_seek (&self->stack_reader, stack->offset);

  const EmberFrameId frame = ember_jfr_read_frame (self->chunk, &self->stack_reader);
  const guint32 index = ember_map_add (&self->index_of_frame, frame, self->frame_texts->len);

  if (index == self->frame_texts->len)
    {
      g_autoptr (GString) name = g_string_new (nullptr);

      ember_frame_append_location (name, self->chunk->symbols, frame);
      g_ptr_array_add (self->frame_texts,
                       (gpointer) ember_event_batch_add_text (self->batch, ember_str_from_gstring (name)));
    }
  return *text = g_ptr_array_index (self->frame_texts, index);
}

static const char *
find_top_frame (Decoder *self, guint64 key)
{
  bool is_truncated;
  const EmberJfrStack *stack = ember_jfr_find_stack (self->chunk, key, &is_truncated);

  return stack != nullptr ? get_top_frame (self, stack) : nullptr;
}

static EmberThreadId
convert_thread (Decoder *self, EmberJfrRef thread)
{
  return ember_jfr_resolve_row (thread).values != nullptr ? ember_jfr_add_thread (self->chunk, thread) : EMBER_NONE;
}

/* Returns false if the read is cancelled. */
static bool
decode_event (Decoder *self, const TypeLayout *layout, const EmberJfrRecord *record)
{
  EmberFieldValue *values = ember_event_batch_get_values (self->batch);
  EmberJfrRef thread = {};
  guint64 stack_key = EMBER_NO_STACK_KEY;
  gint64 *legacy_end = nullptr;
  bool has_text = false;

  for (guint i = 0; i < layout->bindings->len; i++)
    {
      EmberJfrBinding *binding = &g_array_index (layout->bindings, EmberJfrBinding, i);
      const EmberJfrField *source = binding->leaf.source;
      EmberFieldValue *target = binding->field_index >= 0 ? &values[binding->field_index] : nullptr;
      EmberJfrValue value = {};

      if (source->is_array && target != nullptr)
        {
          target->text = ember_jfr_convert_array (self->converter, &self->reader, source);
          continue;
        }
      if (source->encoding == EMBER_JFR_LONG && !source->is_array)
        value.number = ember_jfr_read_varint (&self->reader);
      else
        value =
            ember_jfr_read_field (self->chunk->schema, &self->reader, source, target != nullptr ? self->text : nullptr);
      has_text |= value.text != nullptr;

      if (source == layout->thread_field)
        thread = (EmberJfrRef){ source, value };
      if (binding->leaf.is_stack && stack_key == EMBER_NO_STACK_KEY && value.number != 0)
        stack_key = ember_jfr_make_stack_key (self->chunk->index, value.number);
      if (legacy_end != nullptr && i == 1)
        *legacy_end = ember_jfr_chunk_get_span (
            self->chunk, (EmberJfrRef){ nullptr, { (guint64) *legacy_end - value.number, nullptr } });
      if (target == nullptr)
        continue;
      if (binding->leaf.is_legacy_end)
        *(legacy_end = &target->integer) = (gint64) value.number;
      else if (binding->leaf.is_stack)
        target->text = find_top_frame (self, value.number);
      else
        *target = ember_jfr_convert_value (self->converter, binding, value);
    }
  if (has_text)
    g_string_chunk_clear (self->text);
  if (ember_jfr_reader_is_ok (&self->reader) && ember_jfr_reader_tell (&self->reader) <= record->end)
    return ember_event_batch_add_row (self->batch, convert_thread (self, thread), stack_key);
  ember_jfr_chunk_record_corruption (self->chunk, record->offset);
  return true;
}

/* Returns whether the top frames of the stacks are requested. */
static bool
bind_layout (
    Decoder *self, TypeLayout *layout, const EmberJfrType *source, const EmberEventType *type, EmberEventSink *sink)
{
  const int thread_index = ember_jfr_find_thread_field (source);
  bool needs_stacks = false;

  layout->bindings = ember_jfr_converter_bind_type (self->converter, source, type);
  layout->thread_field = thread_index >= 0 ? ember_jfr_type_get_field (source, (guint) thread_index) : nullptr;
  for (guint i = 0; i < layout->bindings->len; i++)
    {
      EmberJfrBinding *binding = &g_array_index (layout->bindings, EmberJfrBinding, i);

      if (binding->field_index >= 0 && !ember_event_sink_has_field (sink, (guint) binding->field_index))
        binding->field_index = -1;
      needs_stacks |= binding->leaf.is_stack && binding->field_index >= 0;
    }
  return needs_stacks;
}

static void
decode_records (Decoder *self, const TypeLayout *layouts, GCancellable *cancellable)
{
  const EmberJfrChunk *chunk = self->chunk;
  EmberJfrRecord record = { .end = chunk->header.first_record };

  for (guint n = 1; record.end < chunk->header.end; n++)
    {
      if (!ember_jfr_read_record (&self->reader, chunk->schema->is_legacy, record.end, &record))
        {
          ember_jfr_chunk_record_corruption (self->chunk, record.offset);
          return;
        }

      const guint32 index = ember_jfr_find_event_type (chunk->schema, &record);

      if (n % EMBER_JFR_RECORDS_PER_CHECK == 0 && !ember_memory_poll (0, cancellable))
        return;
      if (index != EMBER_NONE && layouts[index].bindings != nullptr && !decode_event (self, &layouts[index], &record))
        return;
    }
}

void
ember_jfr_decode_events (
    EmberJfrChunk *chunk, const EmberEventType *type, guint64 n_events, EmberEventSink *sink, GCancellable *cancellable)
{
  const GPtrArray *types = chunk->schema->types;
  EmberEventBatch *batch = ember_event_sink_add_batch (sink, chunk->index);
  g_autoptr (EmberJfrConverter) converter = ember_jfr_converter_new (chunk, batch);
  g_autoptr (GStringChunk) text = g_string_chunk_new (256);
  g_autoptr (GPtrArray) frame_texts = g_ptr_array_new ();
  g_autofree TypeLayout *layouts = g_new0 (TypeLayout, types->len);
  Decoder self = { .chunk = chunk,
                   .batch = batch,
                   .converter = converter,
                   .reader = ember_jfr_reader_new (chunk->header.input, chunk->header.end),
                   .text = text,
                   .stack_reader = ember_jfr_reader_new (chunk->header.input, chunk->header.end),
                   .frame_texts = frame_texts };
  bool needs_stacks = false;

  for (guint i = 0; i < types->len && ember_memory_poll (0, cancellable); i++)
    {
      const EmberJfrType *source = g_ptr_array_index (types, i);

      if (source->is_event && source->is_readable &&
          ember_symbols_add_string (chunk->symbols, ember_str (source->name)) == type->name)
        needs_stacks |= bind_layout (&self, &layouts[i], source, type, sink);
    }
  ember_jfr_chunk_read_pools (chunk, needs_stacks, cancellable);
  if (needs_stacks)
    self.top_frames = ember_new_large (const char *, chunk->stacks->len);
  if (needs_stacks && n_events > chunk->stacks->len / SEQUENTIAL_READ_DIVISOR)
    for (guint i = 0; i < chunk->stacks->len; i++)
      get_top_frame (&self, &g_array_index (chunk->stacks, EmberJfrStack, i));

  decode_records (&self, layouts, cancellable);
  ember_jfr_converter_complete_objects (converter, cancellable);

  for (guint i = 0; i < types->len; i++)
    g_clear_pointer (&layouts[i].bindings, g_array_unref);
  g_free ((gpointer) self.top_frames);
  ember_map_clear (&self.index_of_frame);
  ember_jfr_reader_clear (&self.reader);
  ember_jfr_reader_clear (&self.stack_reader);
}
