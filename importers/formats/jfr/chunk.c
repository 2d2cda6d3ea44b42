#include "importers/formats/jfr/chunk.h"

#include "model/base/limits.h"

void
ember_jfr_chunk_record_corruption (EmberJfrChunk *self, guint64 offset)
{
  if (self->corrupt_offset == 0 || offset < self->corrupt_offset)
    self->corrupt_offset = offset;
}

static bool
read_metadata (EmberJfrChunk *self, EmberJfrReader *reader)
{
  EmberJfrHeader *header = &self->header;
  EmberJfrRecord record;

  if (!ember_jfr_read_record (reader, self->schema->is_legacy, header->metadata, &record))
    return false;
  if (!self->schema->is_legacy)
    return ember_jfr_read_metadata (self->schema, reader);
  if (!ember_jfr_read_legacy_metadata (self->schema, reader))
    return false;

  const guint64 start = ember_jfr_read_fixed (reader, 8);
  const guint64 end = ember_jfr_read_fixed (reader, 8);
  header->start_time = (gint64) MIN (start, (guint64) 1 << 42) * 1000000;
  header->duration = (gint64) MIN (end - MIN (start, end), (guint64) 1 << 40) * 1000000;
  header->start_ticks = ember_jfr_read_fixed (reader, 8);
  header->ticks_per_second = (gint64) ember_jfr_read_fixed (reader, 8);
  header->last_checkpoint = header->offset + ember_jfr_read_fixed (reader, 8);
  return ember_jfr_reader_is_ok (reader) && header->ticks_per_second > 0;
}

static bool
is_varint (const EmberJfrField *field)
{
  return !field->is_array &&
         (field->encoding == EMBER_JFR_LONG || field->encoding == EMBER_JFR_INT || field->encoding == EMBER_JFR_SHORT);
}

static void
find_stack_layout (EmberJfrChunk *self)
{
  EmberJfrType *type = ember_jfr_schema_find (self->schema, EMBER_JFR_STACK_TYPE);
  const int index = type != nullptr && type->is_readable ? ember_jfr_type_find_field (type, "frames") : -1;

  if (index < 0)
    return;

  const EmberJfrField *frames = ember_jfr_type_get_field (type, (guint) index);

  if (!frames->is_array || frames->type == nullptr || frames->type->is_empty ||
      !(frames->is_pooled || frames->encoding == EMBER_JFR_STRUCT))
    return;
  self->stack_type = type;
  self->frames_field = frames;
  self->method_field = ember_jfr_type_find_field (frames->type, "method");
  self->line_field = ember_jfr_type_find_field (frames->type, "lineNumber|line");
  self->kind_field = ember_jfr_type_find_field (frames->type, "type");
  self->frames_are_varints = !frames->is_pooled && frames->type->fields->len == 4;
  for (guint i = 0; i < frames->type->fields->len; i++)
    self->frames_are_varints &= is_varint (ember_jfr_type_get_field (frames->type, i));
}

static EmberJfrStack
index_stack (const EmberJfrChunk *self, EmberJfrReader *reader)
{
  EmberJfrStack stack = {};

  for (guint i = 0; i < self->stack_type->fields->len; i++)
    {
      const EmberJfrField *field = ember_jfr_type_get_field (self->stack_type, i);
      guint32 n_frames;

      if (field != self->frames_field)
        {
          if (ember_jfr_read_field (self->schema, reader, field, nullptr).number != 0 &&
              g_str_equal (field->name, "truncated"))
            stack.is_truncated = true;
          continue;
        }
      n_frames = ember_jfr_read_count (self->schema, reader);
      reader->failed |= !ember_builder_check_depth (self->builder, n_frames);
      stack.offset = ember_jfr_reader_tell (reader);
      if (self->frames_are_varints)
        ember_jfr_skip_varints (reader, (guint64) n_frames * 4);
      for (guint32 j = 0; !self->frames_are_varints && j < n_frames && ember_jfr_reader_is_ok (reader); j++)
        {
          reader->failed |= ember_jfr_reader_get_remaining (reader) == 0;
          ember_jfr_read_element (self->schema, reader, field, nullptr);
        }
      reader->failed |= ember_jfr_reader_tell (reader) - stack.offset > EMBER_MAX_RECORD_SIZE;
      stack.size = (guint32) (ember_jfr_reader_tell (reader) - stack.offset);
      stack.n_frames = n_frames & ((1 << 30) - 1);
    }
  return stack;
}

static void
read_stack (EmberJfrChunk *self, EmberJfrReader *reader, guint64 key)
{
  const EmberJfrStack stack = index_stack (self, reader);
  const guint32 entry = self->stacks->len * 2 + stack.is_truncated;

  if (ember_jfr_reader_is_ok (reader) && stack.n_frames > 0 && ember_map_add (&self->stack_of_key, key, entry) == entry)
    g_array_append_val (self->stacks, stack);
}

static void
read_constant (EmberJfrChunk *self, EmberJfrReader *reader, EmberJfrType *type, guint64 key)
{
  const guint32 row = (guint32) type->row_of_key.size;
  EmberJfrValue values[EMBER_JFR_MAX_FIELDS];

  ember_jfr_read_row (self->schema, reader, type, values, self->schema->text);
  if (ember_jfr_reader_is_ok (reader) && ember_map_add (&type->row_of_key, key, row) == row)
    g_array_append_vals (type->rows, values, ember_jfr_type_get_width (type));
}

/* A type can have entries in many checkpoints. The first definition of a key wins. */
static void
read_pool (EmberJfrChunk *self, EmberJfrReader *reader, EmberJfrType *type, GCancellable *cancellable)
{
  const guint32 n_entries = ember_jfr_read_count (self->schema, reader);
  EmberMap *keys = type == self->stack_type ? &self->stack_of_key : &type->row_of_key;
  const gsize entry_size = (ember_jfr_type_get_width (type) + 1) * sizeof (EmberJfrValue); /* with its map slot */

  if (type->rows == nullptr)
    type->rows = g_array_new (false, false, sizeof (EmberJfrValue));
  ember_map_reserve (keys, MIN (n_entries, 1 << 20));
  for (guint32 i = 0; i < n_entries && ember_jfr_reader_is_ok (reader); i++)
    {
      const guint64 key = ember_jfr_read_value (reader, type->key_encoding, nullptr).number;

      reader->failed |= ember_jfr_reader_tell (reader) > reader->record_end;
      __builtin_prefetch (ember_map_get_first_slot (keys, key));
      if (type == self->stack_type)
        read_stack (self, reader, key);
      else
        read_constant (self, reader, type, key);
      if (i % 256 == 255)
        reader->failed |= !ember_memory_poll (keys->size * entry_size * 2, cancellable);
    }
}

/* Returns the offset of the previous checkpoint, or 0, and positions `reader` at the pools. */
static guint64
read_checkpoint_link (const EmberJfrChunk *self, EmberJfrReader *reader, guint64 offset)
{
  guint64 link;

  if (self->schema->is_legacy)
    {
      ember_jfr_read_fixed (reader, 8);
      link = ember_jfr_read_fixed (reader, 8);
      return link != 0 ? self->header.offset + link : 0;
    }
  ember_jfr_read_varint (reader);
  ember_jfr_read_varint (reader);
  link = ember_jfr_read_varint (reader);
  ember_jfr_read_fixed (reader, 1);
  return link != 0 ? offset + link : 0;
}

static void
read_checkpoint (
    EmberJfrChunk *self, EmberJfrReader *reader, guint64 offset, bool needs_stacks, GCancellable *cancellable)
{
  const bool is_legacy = self->schema->is_legacy;
  EmberJfrRecord record;

  ember_jfr_read_record (reader, is_legacy, offset, &record);
  read_checkpoint_link (self, reader, offset);
  guint32 n_pools = is_legacy ? G_MAXUINT32 : ember_jfr_read_count (self->schema, reader);
  /* A pool has no length field, so the pools after an undecodable one cannot be located. */
  while (n_pools-- > 0 && ember_jfr_reader_tell (reader) < record.end && ember_jfr_reader_is_ok (reader))
    {
      const guint64 type_id =
          is_legacy ? EMBER_JFR_CONTENT_ID (ember_jfr_read_fixed (reader, 4)) : ember_jfr_read_varint (reader);
      EmberJfrType *type = ember_jfr_schema_lookup (self->schema, type_id);

      if (!needs_stacks && n_pools == 0 && type == self->stack_type)
        break;
      if (type != nullptr && type->is_readable && type->key_encoding != EMBER_JFR_STRUCT)
        read_pool (self, reader, type, cancellable);
      else
        reader->failed |= ember_jfr_read_count (self->schema, reader) > 0;
    }
  if (!ember_jfr_reader_is_ok (reader) || ember_jfr_reader_tell (reader) > record.end)
    ember_jfr_chunk_record_corruption (self, offset);
}

/* Returns the checkpoint offsets in ascending order. Checkpoints are linked backward; those before a broken link are
 * found by a linear scan of the records. */
static GArray *
find_checkpoints (EmberJfrChunk *self, EmberJfrReader *reader, GCancellable *cancellable)
{
  g_autoptr (GArray) linked_offsets = g_array_new (false, false, sizeof (guint64));
  GArray *offsets = g_array_new (false, false, sizeof (guint64));
  guint64 offset = self->header.last_checkpoint, next_offset = self->header.end;
  EmberJfrRecord record;

  while (offset >= self->header.first_record && offset < next_offset &&
         ember_jfr_read_record (reader, self->schema->is_legacy, offset, &record) &&
         record.type == EMBER_JFR_CHECKPOINT && record.end <= next_offset && !g_cancellable_is_cancelled (cancellable))
    {
      g_array_append_val (linked_offsets, offset);
      next_offset = offset;
      offset = read_checkpoint_link (self, reader, offset);
    }

  for (record.end = self->header.first_record;
       offset != 0 && record.end < next_offset && !g_cancellable_is_cancelled (cancellable) &&
       ember_jfr_read_record (reader, self->schema->is_legacy, record.end, &record);)
    if (record.type == EMBER_JFR_CHECKPOINT)
      g_array_append_val (offsets, record.offset);
  for (guint i = linked_offsets->len; i-- > 0;)
    g_array_append_val (offsets, g_array_index (linked_offsets, guint64, i));
  return offsets;
}

EmberJfrChunk *
ember_jfr_chunk_new_from_metadata (const EmberJfrHeader *header, guint index, EmberBuilder *builder)
{
  g_auto (EmberJfrReader) reader = ember_jfr_reader_new (header->input, header->end);
  g_autoptr (EmberJfrChunk) self = g_new (EmberJfrChunk, 1);

  *self = (EmberJfrChunk){ .header = *header,
                           .index = index,
                           .builder = builder,
                           .symbols = ember_builder_get_symbols (builder),
                           .schema = ember_jfr_schema_new (header->major == 0),
                           .pid = EMBER_NO_ID,
                           .stacks = g_array_new (false, false, sizeof (EmberJfrStack)) };
  if (!read_metadata (self, &reader))
    return nullptr;
  self->nanoseconds_per_tick = 1e9 / (double) self->header.ticks_per_second;
  find_stack_layout (self);
  return g_steal_pointer (&self);
}

void
ember_jfr_chunk_read_pools (EmberJfrChunk *self, bool needs_stacks, GCancellable *cancellable)
{
  g_auto (EmberJfrReader) reader = ember_jfr_reader_new (self->header.input, self->header.end);
  g_autoptr (GArray) checkpoints = find_checkpoints (self, &reader, cancellable);

  for (guint i = 0; i < checkpoints->len && !g_cancellable_is_cancelled (cancellable); i++)
    read_checkpoint (self, &reader, g_array_index (checkpoints, guint64, i), needs_stacks, cancellable);
  for (guint i = 0; i < self->schema->types->len; i++)
    {
      EmberJfrType *type = g_ptr_array_index (self->schema->types, i);

      type->handles = g_new0 (guint32, type->row_of_key.size);
    }
}

EmberJfrChunk *
ember_jfr_chunk_new (const EmberJfrHeader *header, guint index, EmberBuilder *builder, GCancellable *cancellable)
{
  EmberJfrChunk *self = ember_jfr_chunk_new_from_metadata (header, index, builder);

  if (self != nullptr)
    ember_jfr_chunk_read_pools (self, true, cancellable);
  return self;
}

void
ember_jfr_chunk_free (EmberJfrChunk *self)
{
  ember_jfr_schema_free (self->schema);
  ember_map_clear (&self->stack_of_key);
  g_array_unref (self->stacks);
  g_free (self->is_stack_requested);
  g_free (self);
}
