#include "importers/formats/jfr/events.h"

#include <glib/gi18n.h>
#include <math.h>

#include "importers/formats/jfr/constants.h"
#include "importers/formats/jfr/stacks.h"
#include "model/base/hash.h"
#include "model/base/limits.h"

static constexpr guint QUEUE_LENGTH = 32;
static constexpr gint64 MAX_AMOUNT = (gint64) 1 << 56;

/* Each event can require a modified copy of one deep stack. This limits the copied frames per byte of a chunk. */
static constexpr guint MAX_COPIED_FRAMES_PER_BYTE = 16;

/* A decoded event. Events are queued so that their entries in `stack_of_key` can be prefetched. */
typedef struct
{
  EmberJfrPlan *plan;
  EmberJfrValue values[EMBER_JFR_N_SLOTS];
} QueuedEvent;

typedef struct
{
  EmberJfrChunk *chunk;
  const EmberJfrPrescan *prescan;
  EmberJfrChunkResult *result;
  EmberWriter *writer;
  GStringChunk *text;
  GCancellable *cancellable;
  bool state_implies_wall; /* an execution sample with a state is a wall-clock sample */
  EmberDetailId runnable_detail;
  EmberMap derived_stacks;
  guint64 n_copied_frames;

  /* The result of the last call of identify_thread(). */
  EmberJfrRef thread_ref;
  guint64 thread_id;
  bool is_virtual;

  EmberSample last_error; /* of jdk.JavaErrorThrow */

  QueuedEvent queue[QUEUE_LENGTH];
  guint n_queued;

  /* The current event. */
  const EmberJfrValue *values;
  bool is_truncated;
  EmberJfrPlan *plan;
  EmberSample sample;
  const EmberJfrStack *stack;
} EventConverter;

static bool
has_default_state (const EmberJfrSchema *schema)
{
  const EmberJfrType *states = ember_jfr_schema_find (schema, "jdk.types.ThreadState");

  for (guint i = 0; states != nullptr && states->rows != nullptr && states->fields->len == 1 && i < states->rows->len;
       i++)
    if (g_str_equal (ember_jfr_get_text (schema, (EmberJfrRef){ ember_jfr_type_get_field (states, 0),
                                                                g_array_index (states->rows, EmberJfrValue, i) }),
                     "STATE_DEFAULT"))
      return true;
  return false;
}

static inline EmberJfrRef
get_slot (const EventConverter *self, EmberJfrSlot slot)
{
  const EmberJfrField *field = self->plan->fields[slot];

  return (EmberJfrRef){ field, field != nullptr ? self->values[slot] : (EmberJfrValue){} };
}

static inline guint64
get_amount (const EventConverter *self)
{
  return (guint64) CLAMP ((gint64) get_slot (self, EMBER_JFR_SLOT_AMOUNT).value.number, 0, MAX_AMOUNT);
}

static inline void
count_incomplete_stack (EventConverter *self, const EmberMetric *metric)
{
  if (G_UNLIKELY (self->stack == nullptr))
    ember_jfr_chunk_result_get_counts (self->result, metric)->n_stackless += self->sample.cost.count;
  else if (G_UNLIKELY (self->is_truncated))
    ember_jfr_chunk_result_get_counts (self->result, metric)->n_truncated += self->sample.cost.count;
}

static inline void
emit_sample (EventConverter *self, guint metric, guint64 weight)
{
  self->sample.cost.weight = weight;
  count_incomplete_stack (self, self->plan->metrics[metric]);
  ember_jfr_write_sample (self->writer, self->plan->metrics[metric], &self->sample, self->plan->is_stored);
}

static EmberJfrDeferredSample
defer_sample (EventConverter *self, guint64 weight, guint64 key)
{
  self->sample.cost.weight = weight;
  return (EmberJfrDeferredSample){ .sample = self->sample,
                                   .key = key,
                                   .metric_index = self->plan->metrics[0]->index,
                                   .is_stored = self->plan->is_stored,
                                   .is_truncated = self->is_truncated,
                                   .is_stackless = self->stack == nullptr };
}

/* Sets `thread_id` and `is_virtual` for the current event. */
static void
identify_thread (EventConverter *self)
{
  const EmberJfrRef thread = get_slot (self, EMBER_JFR_SLOT_THREAD);

  if (thread.field == self->thread_ref.field && thread.value.number == self->thread_ref.value.number)
    return;
  self->thread_ref = thread;
  self->thread_id = ember_jfr_get_thread_id (thread);
  self->is_virtual = ember_jfr_row_get (ember_jfr_resolve_row (thread), "virtual").value.number != 0;
}

static void
append_deferred (EventConverter *self, GArray *samples, guint64 weight, guint64 key)
{
  const EmberJfrDeferredSample deferred = defer_sample (self, weight, key);

  if (ember_memory_poll_append (samples, self->cancellable))
    g_array_append_val (samples, deferred);
}

/* All objects of one dump have the same time. A chunk of an in-memory recording can hold several dumps. */
static void
add_old_object (EventConverter *self)
{
  GArray *snapshot = self->result->snapshots[EMBER_JFR_SNAPSHOT_OLD_OBJECTS];

  if (snapshot->len > 0 && self->sample.time < g_array_index (snapshot, EmberJfrDeferredSample, 0).sample.time)
    return;
  if (snapshot->len > 0 && self->sample.time > g_array_index (snapshot, EmberJfrDeferredSample, 0).sample.time)
    g_array_set_size (snapshot, 0);
  /* The event's duration is that of the search for GC roots. */
  self->sample.duration = 0;
  append_deferred (self, snapshot, 1, 0);
}

static guint64
get_scaled_amount (const EventConverter *self)
{
  const EmberJfrRef factor = get_slot (self, EMBER_JFR_SLOT_EXTRA);
  const double amount = (double) get_amount (self) * (factor.field != nullptr ? ember_jfr_get_real (factor) : 1);

  return (guint64) fmin (fmax (amount + 0.5, 0), (double) MAX_AMOUNT);
}

static void
emit_wall_sample (EventConverter *self, guint metric)
{
  emit_sample (self, metric, self->sample.cost.count);
  if (self->sample.detail == self->runnable_detail && self->plan->metrics[metric + 1] != nullptr)
    emit_sample (self, metric + 1, self->sample.cost.count);
}

/* Consecutive samples of an idle thread are recorded as one event with a count. */
static void
emit_sample_batch (EventConverter *self)
{
  const guint64 n_samples =
      get_slot (self, EMBER_JFR_SLOT_AMOUNT).field != nullptr ? MIN (get_amount (self), G_MAXINT32) : 1;
  const EmberJfrRef time_span = get_slot (self, EMBER_JFR_SLOT_EXTRA);

  self->sample.cost.count = n_samples;
  if (n_samples > 1 && time_span.field != nullptr)
    self->sample.duration = ember_jfr_chunk_get_span (self->chunk, time_span);
  else if (n_samples > 1 && self->plan->mapping->extra != nullptr)
    self->sample.duration = (gint64) (n_samples - 1) * self->prescan->wall_interval;
  self->sample.duration = MIN (self->sample.duration, (gint64) EMBER_JFR_MAX_TIME);
  if (n_samples > 0)
    emit_wall_sample (self, 0);
}

/* Threads also park while idle, on a condition or without a blocker. */
static bool
is_lock (const char *class_name)
{
  return (strstr (class_name, "Lock$") != nullptr || g_str_has_suffix (class_name, "Lock") ||
          strstr (class_name, "Semaphore$") != nullptr) &&
         strstr (class_name, "Condition") == nullptr;
}

static bool
is_constructor (const EmberFunction *function)
{
  return g_str_has_suffix (function->name, ".<init>");
}

/* Returns the stack without the exception's constructors, in which the event fires. An Error fires twice; for the event
 * from Error.<init> the result is EMBER_STACK_HIDDEN. */
static EmberStackId
find_throw_site (EventConverter *self)
{
  const EmberSymbols *symbols = self->chunk->symbols;
  const char *thrown_class = ember_symbols_get_detail (symbols, self->sample.detail);
  g_autoptr (GArray) frames = ember_jfr_read_stack (self->chunk, self->stack);
  guint length = frames->len;

  if (self->plan->mapping->metrics[0] == EMBER_JFR_EXCEPTIONS &&
      g_str_equal (ember_symbols_get_frame_function (symbols, g_array_index (frames, EmberFrameId, length - 1))->name,
                   "java.lang.Error.<init>"))
    return EMBER_STACK_HIDDEN;
  for (guint i = frames->len - 1; i > 0; i--)
    {
      const EmberFunction *function =
          ember_symbols_get_frame_function (symbols, g_array_index (frames, EmberFrameId, i));

      if (!is_constructor (function))
        break;
      if (function->class_name == thrown_class)
        length = i;
    }
  return ember_writer_add_stack (self->writer, &g_array_index (frames, EmberFrameId, 0), length);
}

/* The JDK's stack begins at the traced method's caller. */
static EmberStackId
add_traced_method (EventConverter *self)
{
  g_autoptr (GArray) frames = ember_jfr_read_stack (self->chunk, self->stack);
  const EmberFrameId leaf = ember_symbols_add_function_frame (
      self->chunk->symbols, ember_jfr_add_method (self->chunk, get_slot (self, EMBER_JFR_SLOT_EXTRA)),
      EMBER_FRAME_KIND_COMPILED);

  g_array_append_val (frames, leaf);
  return ember_writer_add_stack (self->writer, &g_array_index (frames, EmberFrameId, 0), frames->len);
}

static void
derive_stack (EventConverter *self, guint64 variant, EmberStackId (*derive) (EventConverter *self))
{
  const EmberJfrHeader *header = &self->chunk->header;
  const guint64 key = ember_hash_pair (ember_hash_pair (get_slot (self, EMBER_JFR_SLOT_STACK).value.number, variant),
                                       self->plan->type->id);
  const guint64 max_frames = EMBER_MAX_DEPTH + (header->end - header->offset) * MAX_COPIED_FRAMES_PER_BYTE;

  self->sample.stack = ember_map_lookup (&self->derived_stacks, key);
  if (self->sample.stack != EMBER_NONE)
    return;
  self->n_copied_frames += self->stack != nullptr ? self->stack->n_frames : 0;
  if (self->n_copied_frames > max_frames)
    {
      ember_builder_fail (
          self->chunk->builder,
          _ ("Corrupt JFR chunk at offset %s: its events refer to %s frames, and the limit for %s bytes is %s"),
          ember_format_count (header->offset).text, ember_format_count (self->n_copied_frames).text,
          ember_format_count (header->end - header->offset).text, ember_format_count (max_frames).text);
      self->sample.stack = EMBER_STACK_NO_STACK;
    }
  else
    self->sample.stack = ember_map_add (&self->derived_stacks, key, derive (self));
}

/* An Error's second jdk.JavaExceptionThrow follows its jdk.JavaErrorThrow, with the same time. That identifies it
 * where there is no stack. */
static void
add_throw (EventConverter *self)
{
  const EmberSample *sample = &self->sample, *error = &self->last_error;

  if (self->plan->mapping->conversion == EMBER_JFR_ERROR_THROW)
    self->last_error = *sample;
  else if (self->stack == nullptr && error->cost.count > 0 && sample->time == error->time &&
           sample->thread == error->thread && sample->detail == error->detail)
    return;
  if (self->stack != nullptr)
    derive_stack (self, sample->detail, find_throw_site);
  if (sample->stack != EMBER_STACK_HIDDEN)
    emit_sample (self, 0, 1);
}

static void
convert_event (EventConverter *self)
{
  const EmberJfrPlan *plan = self->plan;
  const guint64 duration = (guint64) self->sample.duration;

  switch (plan->mapping->conversion)
    {
    case EMBER_JFR_BY_COUNT:
      emit_sample (self, 0, 1);
      break;
    case EMBER_JFR_BY_AMOUNT:
      emit_sample (self, 0, get_amount (self));
      break;
    case EMBER_JFR_BY_DURATION:
      if (self->sample.detail == EMBER_NO_DETAIL && plan->mapping->extra != nullptr)
        self->sample.detail = ember_jfr_add_detail (self->chunk, get_slot (self, EMBER_JFR_SLOT_EXTRA));
      emit_sample (self, 0, duration);
      if (get_amount (self) > 0)
        emit_sample (self, 1, get_amount (self));
      break;
    case EMBER_JFR_EXECUTION_SAMPLE:
      if (self->state_implies_wall && self->sample.detail != EMBER_NO_DETAIL)
        emit_wall_sample (self, 1);
      else
        {
          self->sample.detail = EMBER_NO_DETAIL;
          emit_sample (self, 0, 1);
        }
      break;
    case EMBER_JFR_SAMPLE_BATCH:
      emit_sample_batch (self);
      break;
    case EMBER_JFR_CPU_PERIOD:
      emit_sample (self, 0, (guint64) ember_jfr_chunk_get_span (self->chunk, get_slot (self, EMBER_JFR_SLOT_AMOUNT)));
      if (get_slot (self, EMBER_JFR_SLOT_EXTRA).value.number != 0)
        ember_jfr_chunk_result_get_counts (self->result, plan->metrics[0])->n_biased++;
      break;
    case EMBER_JFR_SCALED_AMOUNT:
      emit_sample (self, 0, get_scaled_amount (self));
      break;
    case EMBER_JFR_LIVE_OBJECT:
      append_deferred (self, self->result->snapshots[EMBER_JFR_SNAPSHOT_LIVE_DATADOG], get_scaled_amount (self), 0);
      break;
    case EMBER_JFR_OLD_OBJECT:
      add_old_object (self);
      break;
    case EMBER_JFR_DEPRECATED_CALL:
      /* The JVM records only the caller's frame, whatever `stackdepth` is, so there is no notice about it. */
      self->is_truncated = false;
      append_deferred (self, self->result->snapshots[EMBER_JFR_SNAPSHOT_DEPRECATIONS], 1, 0);
      break;
    case EMBER_JFR_ALLOCATION_SAMPLE:
      count_incomplete_stack (self, plan->metrics[0]);
      identify_thread (self);
      ember_jfr_allocations_add (self->result->allocations, self->chunk, self->writer, plan->metrics[0],
                                 defer_sample (self, get_amount (self), self->thread_id), self->is_virtual);
      break;
    case EMBER_JFR_LOCK_WAIT:
    case EMBER_JFR_LOCK_OR_IDLE:
      emit_sample (self, 1, duration);
      if (plan->mapping->conversion == EMBER_JFR_LOCK_WAIT ||
          is_lock (ember_symbols_get_detail (self->chunk->symbols, self->sample.detail)))
        emit_sample (self, 0, duration);
      break;
    case EMBER_JFR_MALLOC:
    case EMBER_JFR_FREE:
      if (plan->mapping->conversion == EMBER_JFR_MALLOC)
        emit_sample (self, 0, get_amount (self));
      else
        self->sample.cost.count = 0;
      append_deferred (self, self->result->mallocs, get_amount (self),
                       get_slot (self, EMBER_JFR_SLOT_EXTRA).value.number);
      break;
    case EMBER_JFR_THROW:
    case EMBER_JFR_ERROR_THROW:
      add_throw (self);
      break;
    case EMBER_JFR_TRACED_CALL:
      if (get_slot (self, EMBER_JFR_SLOT_EXTRA).value.number != 0)
        derive_stack (self, get_slot (self, EMBER_JFR_SLOT_EXTRA).value.number, add_traced_method);
      count_incomplete_stack (self, plan->metrics[0]);
      append_deferred (self, self->result->nested_calls, duration, 0);
      break;
    case EMBER_JFR_GENERIC_EVENT:
      for (guint i = 0; i < 2; i++)
        {
          emit_sample (self, i, i == 0 ? duration : 1);
          ember_jfr_chunk_result_get_counts (self->result, plan->metrics[i])->n_instant += duration == 0;
        }
      break;
    }
}

static inline guint32
get_cached_handle (EventConverter *self,
                   guint cache_index,
                   EmberJfrSlot slot,
                   guint32 (*add) (EmberJfrChunk *chunk, EmberJfrRef ref))
{
  EmberJfrPlan *plan = self->plan;
  const EmberJfrValue key = get_slot (self, slot).value;

  if (key.number != plan->last_keys[cache_index].number || key.text != nullptr ||
      plan->last_keys[cache_index].text != nullptr || plan->last_handles[cache_index] == EMBER_NONE)
    {
      plan->last_keys[cache_index] = key;
      plan->last_handles[cache_index] = add (self->chunk, get_slot (self, slot));
    }
  return plan->last_handles[cache_index];
}

static inline void
add_event (EventConverter *self)
{
  EmberJfrChunk *chunk = self->chunk;
  const EmberJfrRef end = get_slot (self, EMBER_JFR_SLOT_END), duration = get_slot (self, EMBER_JFR_SLOT_DURATION);
  const EmberJfrRef start =
      self->plan->fields[EMBER_JFR_SLOT_TIME] != nullptr ? get_slot (self, EMBER_JFR_SLOT_TIME) : end;
  EmberSample *sample = &self->sample;

  sample->time = start.field != nullptr ? ember_jfr_chunk_get_time (chunk, start.value.number) : EMBER_NO_TIME;
  sample->duration = 0;
  if (duration.field != nullptr)
    sample->duration = ember_jfr_chunk_get_span (chunk, duration);
  else if (end.field != nullptr)
    sample->duration =
        ember_jfr_chunk_get_span (chunk, (EmberJfrRef){ nullptr, { end.value.number - start.value.number, nullptr } });
  sample->cost.count = 1;
  sample->thread = get_cached_handle (self, 0, EMBER_JFR_SLOT_THREAD, ember_jfr_add_thread);
  sample->detail = get_cached_handle (self, 1, EMBER_JFR_SLOT_DETAIL, ember_jfr_add_detail);
  self->stack = ember_jfr_find_stack (chunk, get_slot (self, EMBER_JFR_SLOT_STACK).value.number, &self->is_truncated);
  sample->stack = self->stack != nullptr && self->plan->is_stored ? ember_jfr_request_stack (chunk, self->stack)
                                                                  : EMBER_STACK_NO_STACK;
  if (G_UNLIKELY (self->plan->throttle != nullptr) && sample->time != EMBER_NO_TIME)
    ember_jfr_throttle_add_event (self->plan->throttle, sample->time + sample->duration);
  convert_event (self);
}

static void
flush_queue (EventConverter *self)
{
  for (guint i = 0; i < self->n_queued; i++)
    {
      self->plan = self->queue[i].plan;
      self->values = self->queue[i].values;
      add_event (self);
    }
  self->n_queued = 0;
  g_string_chunk_clear (self->text);
}

static inline void
read_fields (EventConverter *self, EmberJfrReader *reader, EmberJfrPlan *plan)
{
  QueuedEvent *event = &self->queue[self->n_queued];

  event->plan = plan;
  for (guint i = 0; i < plan->n_fields; i++)
    {
      const EmberJfrField *field = ember_jfr_type_get_field (plan->type, i);
      const EmberJfrSlot slot = plan->slot_of_field[i];

      if (G_LIKELY (field->encoding == EMBER_JFR_LONG && !field->is_array))
        event->values[slot] = (EmberJfrValue){ ember_jfr_read_varint (reader), nullptr };
      else
        event->values[slot] = ember_jfr_read_field (self->chunk->schema, reader, field,
                                                    slot != EMBER_JFR_SLOT_NONE ? self->text : nullptr);
    }
  if (self->chunk->stack_of_key.slots != nullptr)
    __builtin_prefetch (
        ember_map_get_first_slot (&self->chunk->stack_of_key, event->values[EMBER_JFR_SLOT_STACK].number));
}

static inline bool
exceeds_max_amount (const QueuedEvent *event)
{
  return event->plan->fields[EMBER_JFR_SLOT_AMOUNT] != nullptr &&
         (gint64) event->values[EMBER_JFR_SLOT_AMOUNT].number > MAX_AMOUNT;
}

/* Records the settings that made the recorder omit events of `plan`. */
static void
apply_settings (EventConverter *self, EmberJfrPlan *plan)
{
  const EmberJfrTypeSettings *settings = ember_jfr_prescan_get_settings (self->prescan, self->chunk, plan->type);
  const EmberJfrConversion conversion = plan->mapping->conversion;
  const guint64 interval =
      plan->mapping->metrics[0] == EMBER_JFR_CONTENTION ? self->prescan->lock_interval : settings->interval;

  /* The weights of these two conversions include the events that the throttle skipped. */
  if (conversion != EMBER_JFR_ALLOCATION_SAMPLE && conversion != EMBER_JFR_CPU_PERIOD)
    plan->throttle = ember_jfr_throttle_new (self->chunk, self->prescan, plan->type);
  if (plan->throttle != nullptr)
    g_ptr_array_add (self->result->throttles, plan->throttle);

  for (gsize i = 0; i < G_N_ELEMENTS (plan->metrics) && plan->metrics[i] != nullptr; i++)
    {
      EmberJfrMetricCounts *counts = ember_jfr_chunk_result_get_counts (self->result, plan->metrics[i]);

      counts->has_two_units = conversion == EMBER_JFR_GENERIC_EVENT;
      counts->interval = MAX (counts->interval, interval);
      if (conversion == EMBER_JFR_BY_DURATION && plan->fields[EMBER_JFR_SLOT_AMOUNT] != nullptr)
        counts->threshold = MAX (counts->threshold, settings->threshold);
      if (plan->throttle != nullptr)
        plan->throttle->metrics[i] = plan->metrics[i];
    }
}

void
ember_jfr_read_events (EmberJfrChunk *chunk,
                       const EmberJfrPrescan *prescan,
                       EmberJfrMetricFilter filter,
                       EmberJfrChunkResult *result,
                       EmberWriter *writer,
                       GCancellable *cancellable)
{
  g_auto (EmberJfrReader) reader = ember_jfr_reader_new (chunk->header.input, prescan->end);
  g_autoptr (GStringChunk) text = g_string_chunk_new (256);
  EventConverter self = { .chunk = chunk, .prescan = prescan, .result = result, .writer = writer, .text = text };
  g_autoptr (GPtrArray) plans = ember_jfr_make_plans (chunk, prescan, filter);
  EmberJfrRecord record = { .end = chunk->header.first_record };

  /* async-profiler writes both CPU and wall-clock samples as jdk.ExecutionSample. */
  self.state_implies_wall = has_default_state (chunk->schema) || g_strcmp0 (prescan->sampled_event, "wall") == 0;
  self.runnable_detail = ember_symbols_add_detail (chunk->symbols, ember_str ("RUNNABLE"));
  self.cancellable = cancellable;
  ember_writer_seek (writer, chunk->index);
  for (guint i = 0; i < plans->len; i++)
    if (g_ptr_array_index (plans, i) != nullptr)
      apply_settings (&self, g_ptr_array_index (plans, i));

  for (guint n = 1;
       record.end < prescan->end && ember_jfr_read_record (&reader, chunk->schema->is_legacy, record.end, &record); n++)
    {
      const guint32 index = ember_jfr_find_event_type (chunk->schema, &record);

      if (n % EMBER_JFR_RECORDS_PER_CHECK == 0 && !ember_memory_poll (0, cancellable))
        break;
      if (index == EMBER_NONE || g_ptr_array_index (plans, index) == nullptr)
        continue;
      read_fields (&self, &reader, g_ptr_array_index (plans, index));
      if (G_UNLIKELY (!ember_jfr_reader_is_ok (&reader) || ember_jfr_reader_tell (&reader) > record.end ||
                      exceeds_max_amount (&self.queue[self.n_queued])))
        ember_jfr_chunk_record_corruption (chunk, record.offset);
      else if (++self.n_queued == QUEUE_LENGTH)
        flush_queue (&self);
    }
  flush_queue (&self);
  ember_map_clear (&self.derived_stacks);
}
