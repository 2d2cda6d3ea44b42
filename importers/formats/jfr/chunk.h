/* A chunk's types and constant pools. Keys, type ids and ticks are valid only within their chunk. */
#pragma once

#include "importers/formats/jfr/container.h"
#include "importers/formats/jfr/values.h"
#include "model/store/writer.h"

/* The location of a stack in the file. The stack pool is most of a recording, so it is decoded on demand. */
typedef struct
{
  guint64 offset; /* of the first frame */
  guint32 size;
  guint32 n_frames : 30;
  guint32 is_truncated : 1;
} EmberJfrStack;

typedef struct
{
  EmberJfrHeader header;
  guint index;
  EmberBuilder *builder;
  EmberSymbols *symbols;
  EmberJfrSchema *schema;
  double nanoseconds_per_tick;
  gint64 pid;
  guint64 corrupt_offset; /* the offset of the first record that could not be read, or 0 */

  EmberJfrType *stack_type;
  const EmberJfrField *frames_field;
  int method_field; /* this and the next two are field indices in a frame, or -1 */
  int line_field;
  int kind_field;
  bool frames_are_varints;    /* each frame is exactly four varints */
  GArray *stacks;             /* EmberJfrStack, in file order */
  EmberMap stack_of_key;      /* 2 × the index in `stacks`, plus 1 if the stack is truncated */
  guint8 *is_stack_requested; /* by stack index; nullptr until a stack is requested */
  EmberStackId first_stack;   /* the handle of stack 0; set together with `is_stack_requested` */
} EmberJfrChunk;

/* Reads the metadata and the constant pools. Returns nullptr if the metadata is corrupt. */
EmberJfrChunk *ember_jfr_chunk_new (const EmberJfrHeader *header,
                                    guint index,
                                    EmberBuilder *builder,
                                    GCancellable *cancellable);
/* The two steps of ember_jfr_chunk_new(). Unless `needs_stacks`, the stack pool may be skipped. */
EmberJfrChunk *ember_jfr_chunk_new_from_metadata (const EmberJfrHeader *header, guint index, EmberBuilder *builder);
void ember_jfr_chunk_read_pools (EmberJfrChunk *self, bool needs_stacks, GCancellable *cancellable);
void ember_jfr_chunk_free (EmberJfrChunk *self);

void ember_jfr_chunk_record_corruption (EmberJfrChunk *self, guint64 offset);

/* The number of records between two calls of ember_memory_poll(). */
static constexpr guint EMBER_JFR_RECORDS_PER_CHECK = 4096;

/* In nanoseconds. The sum of a start time, an offset and a duration must fit in a gint64. */
static constexpr double EMBER_JFR_MAX_TIME = 0x1p59;

/* Returns the index in the schema's types of the event in `record`, or EMBER_NONE if it is not a known event. */
static inline guint32
ember_jfr_find_event_type (const EmberJfrSchema *schema, const EmberJfrRecord *record)
{
  if (record->type == EMBER_JFR_METADATA || record->type == EMBER_JFR_CHECKPOINT)
    return EMBER_NONE;
  return ember_map_lookup (&schema->index_of_id, record->type);
}

static inline gint64
ember_jfr_chunk_get_time (const EmberJfrChunk *self, guint64 ticks)
{
  const double elapsed = (double) (gint64) (ticks - self->header.start_ticks) * self->nanoseconds_per_tick;

  return self->header.start_time + (gint64) CLAMP (elapsed, -EMBER_JFR_MAX_TIME, EMBER_JFR_MAX_TIME);
}

/* Returns `span` in nanoseconds, or 0 if it is unset. */
static inline gint64
ember_jfr_chunk_get_span (const EmberJfrChunk *self, EmberJfrRef span)
{
  const bool has_unit = span.field != nullptr && span.field->nanoseconds > 0;
  const double length =
      (double) (gint64) span.value.number * (has_unit ? span.field->nanoseconds : self->nanoseconds_per_tick);

  return (gint64) CLAMP (length + 0.5, 0, EMBER_JFR_MAX_TIME);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberJfrChunk, ember_jfr_chunk_free)
