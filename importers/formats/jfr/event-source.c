#include "importers/formats/jfr/event-source.h"

#include <glib/gi18n.h>

#include "importers/formats/jfr/event-decoder.h"
#include "importers/formats/jfr/event-fields.h"
#include "importers/formats/jfr/stacks.h"
#include "model/base/parallel.h"

/* Chunks are counted in parallel and then added to the catalog in order, this many at a time. */
static constexpr guint CHUNKS_PER_ROUND = 32;

typedef struct
{
  guint chunk;
  guint64 n_events;
} ChunkCount;

typedef struct
{
  EmberJfrChunkIndex *chunk_index;
  GHashTable *chunks_of_type; /* EmberEventType to a GArray of ChunkCount */
  guint64 corrupt_offset;     /* of the first chunk that could not be counted to its end, or 0 */

  /* The chunk of the last stack that was read, and the builder that it needs. */
  EmberJfrChunk *stack_chunk;
  EmberBuilder *stack_builder;
} EventSource;

typedef struct
{
  EventSource *source;
  EmberBuilder *builder;
  GCancellable *cancellable;
  guint first_chunk;
  EmberJfrChunk *chunks[CHUNKS_PER_ROUND];
  guint64 *counts[CHUNKS_PER_ROUND]; /* by type index */
} CountContext;

typedef struct
{
  EventSource *source;
  EmberBuilder *builder;
  const EmberEventType *type;
  const GArray *chunks;
  EmberEventSink *sink;
  GCancellable *cancellable;
} ReadContext;

static const EmberJfrHeader *
get_header (const EventSource *self, guint index)
{
  return &g_array_index (self->chunk_index->headers, EmberJfrHeader, index);
}

/* A recording that is still being written only grows, so its chunks remain readable. */
static void
check_input (const EmberJfrHeader *header, GCancellable *cancellable)
{
  if (ember_input_has_changed (header->input))
    ember_cancellable_abort (cancellable,
                             g_error_new_literal (EMBER_ERROR, EMBER_ERROR_FILE_CHANGED,
                                                  _ ("The file has changed since it was opened. Open it again.")));
}

/* Returns a chunk without pools, or nullptr if its metadata is corrupt. */
static EmberJfrChunk *
open_chunk (const EventSource *self, guint index, EmberBuilder *builder, GCancellable *cancellable)
{
  EmberJfrChunk *chunk = ember_jfr_chunk_new_from_metadata (get_header (self, index), index, builder);

  if (chunk == nullptr)
    check_input (get_header (self, index), cancellable);
  else if (self->chunk_index->pids != nullptr)
    chunk->pid = g_array_index (self->chunk_index->pids, gint64, index);
  return chunk;
}

static bool
count_events (gsize item, guint worker_index, gpointer user_data)
{
  CountContext *self = user_data;
  EmberJfrChunk *chunk = self->chunks[item] =
      open_chunk (self->source, self->first_chunk + (guint) item, self->builder, self->cancellable);

  if (chunk == nullptr)
    return true;

  g_auto (EmberJfrReader) reader = ember_jfr_reader_new (chunk->header.input, chunk->header.end);
  guint64 *counts = self->counts[item] = g_new0 (guint64, chunk->schema->types->len);
  guint64 offset = chunk->header.first_record;
  EmberJfrRecord record;

  for (guint n = 1;
       offset < chunk->header.end && ember_jfr_read_record (&reader, chunk->schema->is_legacy, offset, &record);
       n++, offset = record.end)
    {
      const guint32 index = ember_jfr_find_event_type (chunk->schema, &record);

      if (n % EMBER_JFR_RECORDS_PER_CHECK == 0 && g_cancellable_is_cancelled (self->cancellable))
        return false;
      if (index != EMBER_NONE)
        counts[index]++;
    }
  if (offset < chunk->header.end)
    ember_jfr_chunk_record_corruption (chunk, offset);
  return true;
}

static void
add_chunk_count (EventSource *self, const EmberEventType *type, ChunkCount count)
{
  GArray *chunks = g_hash_table_lookup (self->chunks_of_type, type);

  if (chunks == nullptr)
    g_hash_table_insert (self->chunks_of_type, (gpointer) type, chunks = g_array_new (false, false, sizeof count));
  if (chunks->len > 0 && g_array_index (chunks, ChunkCount, chunks->len - 1).chunk == count.chunk)
    g_array_index (chunks, ChunkCount, chunks->len - 1).n_events += count.n_events;
  else
    g_array_append_val (chunks, count);
}

static void
add_chunk_types (CountContext *self, guint item, EmberEventCatalog *catalog)
{
  g_autoptr (EmberJfrChunk) chunk = g_steal_pointer (&self->chunks[item]);
  g_autofree guint64 *counts = g_steal_pointer (&self->counts[item]);
  g_autoptr (GHashTable) visited_types = g_hash_table_new (nullptr, nullptr);
  const EmberJfrHeader *header = get_header (self->source, self->first_chunk + item);
  const guint64 corrupt_offset = chunk != nullptr ? chunk->corrupt_offset : header->metadata;

  if (corrupt_offset > 0)
    check_input (header, self->cancellable);
  if (self->source->corrupt_offset == 0)
    self->source->corrupt_offset = corrupt_offset;
  for (guint i = 0; chunk != nullptr && i < chunk->schema->types->len; i++)
    {
      const EmberJfrType *source = g_ptr_array_index (chunk->schema->types, i);

      if (counts[i] == 0 || !source->is_event || !source->is_readable || !ember_memory_poll (0, self->cancellable))
        continue;

      EmberEventType *type = ember_jfr_add_event_type (catalog, chunk->schema, source, visited_types);

      type->count += counts[i];
      add_chunk_count (self->source, type, (ChunkCount){ chunk->index, counts[i] });
    }
}

static void
list_types (gpointer user_data, EmberProfile *profile, EmberEventCatalog *catalog, GCancellable *cancellable)
{
  EventSource *self = user_data;
  g_autoptr (EmberBuilder) builder = ember_builder_new_for_lazy_load (profile);
  CountContext context = { .source = self, .builder = builder, .cancellable = cancellable };
  const guint n_chunks = self->chunk_index->headers->len;

  g_hash_table_remove_all (self->chunks_of_type);
  self->corrupt_offset = 0;
  for (; context.first_chunk < n_chunks && !g_cancellable_is_cancelled (cancellable);
       context.first_chunk += CHUNKS_PER_ROUND)
    {
      const guint n_items = MIN (CHUNKS_PER_ROUND, n_chunks - context.first_chunk);

      ember_parallel_for (n_items, count_events, &context);
      for (guint i = 0; i < n_items; i++)
        add_chunk_types (&context, i, catalog);
    }
}

static void
warn_about_corruption (EmberEventSink *sink, guint64 offset)
{
  if (offset > 0)
    ember_event_sink_warn (sink, offset,
                           _ ("The record at byte %s is damaged, so events or names from there to the end of its "
                              "chunk may be missing. Copy the file again."),
                           ember_format_count (offset).text);
}

static bool
read_chunk_events (gsize item, guint worker_index, gpointer user_data)
{
  const ReadContext *self = user_data;
  const ChunkCount count = g_array_index (self->chunks, ChunkCount, item);
  g_autoptr (EmberJfrChunk) chunk = open_chunk (self->source, count.chunk, self->builder, self->cancellable);

  if (chunk != nullptr)
    {
      ember_jfr_decode_events (chunk, self->type, count.n_events, self->sink, self->cancellable);
      if (chunk->corrupt_offset > 0)
        check_input (&chunk->header, self->cancellable);
      warn_about_corruption (self->sink, chunk->corrupt_offset);
    }
  return !g_cancellable_is_cancelled (self->cancellable);
}

static void
read_events (gpointer user_data,
             EmberProfile *profile,
             const EmberEventType *type,
             EmberEventSink *sink,
             GCancellable *cancellable)
{
  EventSource *self = user_data;
  g_autoptr (EmberBuilder) builder = ember_builder_new_for_lazy_load (profile);
  ReadContext context = { self, builder, type, g_hash_table_lookup (self->chunks_of_type, type), sink, cancellable };

  warn_about_corruption (sink, self->corrupt_offset);
  ember_parallel_for (context.chunks->len, read_chunk_events, &context);
}

static GArray *
read_stack (gpointer user_data, EmberProfile *profile, guint64 stack_key, GCancellable *cancellable)
{
  EventSource *self = user_data;
  const guint index = (guint) (stack_key >> EMBER_JFR_STACK_KEY_BITS);
  bool is_truncated;

  if (self->stack_builder == nullptr)
    self->stack_builder = ember_builder_new_for_lazy_load (profile);
  if (self->stack_chunk == nullptr || self->stack_chunk->index != index)
    {
      g_clear_pointer (&self->stack_chunk, ember_jfr_chunk_free);
      self->stack_chunk = open_chunk (self, index, self->stack_builder, cancellable);
      if (self->stack_chunk != nullptr)
        ember_jfr_chunk_read_pools (self->stack_chunk, true, cancellable);
      if (g_cancellable_is_cancelled (cancellable))
        g_clear_pointer (&self->stack_chunk, ember_jfr_chunk_free);
    }
  if (self->stack_chunk == nullptr)
    return g_array_new (false, false, sizeof (EmberFrameId));
  return ember_jfr_read_stack (
      self->stack_chunk,
      ember_jfr_find_stack (self->stack_chunk, ember_jfr_make_stack_key (0, stack_key), &is_truncated));
}

static void
free_source (gpointer data)
{
  EventSource *self = data;

  g_clear_pointer (&self->stack_chunk, ember_jfr_chunk_free);
  g_clear_pointer (&self->stack_builder, ember_builder_free);
  g_hash_table_unref (self->chunks_of_type);
  ember_jfr_chunk_index_unref (self->chunk_index);
  g_free (self);
}

EmberEventReader *
ember_jfr_event_reader_new (EmberJfrChunkIndex *chunk_index)
{
  static const EmberEventSource source = { list_types, read_events, read_stack, free_source };
  EventSource *self = g_new0 (EventSource, 1);

  self->chunk_index = ember_jfr_chunk_index_ref (chunk_index);
  self->chunks_of_type = g_hash_table_new_full (nullptr, nullptr, nullptr, (GDestroyNotify) g_array_unref);
  return ember_event_reader_new (&source, self);
}
