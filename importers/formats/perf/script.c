/* The text that `perf script` prints; tools/perf/builtin-script.c in the Linux sources is its only definition.
 *
 *   java 4711/4712  645.566912:      90909 cpu-clock:
 *   <tab>     7f9fc95299b5 long Shop.hash(java.lang.String)+0xb5 (/tmp/perf-4711.map)
 *   <tab>            891f5 start_thread+0x305 (/usr/lib/x86_64-linux-gnu/libc.so.6)
 *
 * Without a call chain the only frame is on the header's line, and no blank line follows. Events of one file can
 * differ in this and in their columns. The text does not declare its columns or the stack depth limit, and has no
 * build ids. */
#include <glib/gi18n.h>

#include "importers/formats/format.h"
#include "importers/formats/perf/chain.h"
#include "importers/formats/perf/frame.h"
#include "importers/formats/perf/layout.h"
#include "importers/formats/perf/payload.h"
#include "importers/formats/perf/sink.h"
#include "importers/io/text-reader.h"
#include "importers/symbolize/named-frames.h"
#include "model/base/hash.h"
#include "model/providers/code-reader.h"

typedef struct
{
  EmberPerfChain *chain;
  guint index;
  /* From the hash of the header text to the index in the sink, so that each text is parsed once. */
  EmberMap event_cache;
  EmberMap task_cache;

  /* The record being read. */
  bool has_open_record;
  EmberPerfRecordHeader header;
  const char *header_line;
  bool has_chain;
  bool previous_had_chain;
  bool previous_had_frames;
} WorkerState;

typedef struct
{
  EmberImport *import;
  EmberPerfLayout layout;
  EmberPerfSink *sink;
  WorkerState workers[EMBER_MAX_WORKERS];
} ScriptReader;

static guint64
get_order (const EmberTextBlock *block)
{
  return block->index << 32 | block->line;
}

static guint32
get_event_index (ScriptReader *self, WorkerState *worker)
{
  const guint64 key = ember_hash (worker->header.event) + worker->header.has_period;
  guint32 index = ember_map_lookup (&worker->event_cache, key);

  if (G_UNLIKELY (index == EMBER_NONE))
    {
      const EmberPerfEventSpec spec = { .name = worker->header.event,
                                        .has_period = worker->header.has_period,
                                        .fixed_period =
                                            ember_perf_find_fixed_period (&self->layout, worker->header.event),
                                        .is_injected = self->layout.is_injected };

      index = ember_map_add (&worker->event_cache, key, ember_perf_sink_add_event (self->sink, worker->index, &spec));
    }
  return index;
}

static guint32
get_task_index (ScriptReader *self, WorkerState *worker)
{
  const guint64 key = ember_hash (worker->header.task_text);
  guint32 index = ember_map_lookup (&worker->task_cache, key);

  if (G_UNLIKELY (index == EMBER_NONE))
    {
      const EmberPerfTaskFields task = ember_perf_parse_task_fields (worker->header.task_text);

      index = ember_map_add (&worker->task_cache, key, ember_perf_sink_add_task (self->sink, worker->index, &task));
    }
  return index;
}

/* Without a chain the frame comes last on the header's line, after a data address or a tracepoint's payload. */
static void
add_payload_frame (ScriptReader *self, WorkerState *worker)
{
  const EmberStr payload = worker->header.payload;
  const bool is_tracepoint =
      ember_perf_sink_get_event (self->sink, worker->index, get_event_index (self, worker))->is_tracepoint;

  if (payload.length == 0 || (!is_tracepoint && ember_perf_chain_add_cached (worker->chain, payload)))
    return;
  const char *address = ember_perf_find_address (payload);
  if (!is_tracepoint && (address == nullptr || address == ember_str_trim_start (payload).data))
    ember_perf_chain_add (worker->chain, payload);
  else if (address != nullptr && (!is_tracepoint || ember_str_has_suffix (payload, ")") ||
                                  ember_str_find (ember_str_slice_from (payload, address), "+0x") != nullptr))
    {
      ember_perf_chain_add (worker->chain, ember_str_slice_from (payload, address - 1));
      worker->header.payload = ember_str_trim_end (ember_str_slice_before (payload, address));
    }
}

static void
close_record (ScriptReader *self, WorkerState *worker, EmberTextBlock *block)
{
  EmberPerfRecord record;
  guint depth;

  if (!worker->has_open_record)
    return;
  worker->has_open_record = false;
  if (ember_perf_chain_is_empty (worker->chain))
    add_payload_frame (self, worker);

  record.order = record.position = get_order (block);
  record.leaf = EMBER_FRAME_NO_STACK;
  record.truncation = EMBER_PERF_TRUNCATION_NONE;
  record.fields = worker->header.payload;
  record.time = worker->header.time;
  record.period = worker->header.period;
  record.event_index = get_event_index (self, worker);
  record.task_index = get_task_index (self, worker);
  record.kind = ember_perf_sink_get_event (self->sink, worker->index, record.event_index)->kind;
  record.stack = ember_perf_chain_take (worker->chain, block->writer, &depth);
  record.chain_depth = worker->has_chain ? depth : 0;
  if (record.kind != EMBER_PERF_SAMPLE)
    ember_perf_parse_sample_payload (worker->header.payload, self->import->symbols, &record);
  ember_perf_sink_add_record (self->sink, worker->index, block->writer, &record);
  worker->previous_had_chain = worker->has_chain;
  worker->previous_had_frames = depth > 0;
}

static void
read_side_band (ScriptReader *self, WorkerState *worker, EmberTextBlock *block)
{
  const bool is_switch = ember_str_has_prefix (worker->header.payload, "SWITCH");
  EmberPerfRecord record = { .order = get_order (block), .position = get_order (block), .time = worker->header.time };

  if (ember_perf_parse_side_band (worker->header.payload, &record))
    {
      if (is_switch)
        record.task_index = get_task_index (self, worker);
      ember_perf_sink_add_record (self->sink, worker->index, block->writer, &record);
    }
  else if (is_switch)
    ember_text_block_reject (block);
}

static void
open_record (
    ScriptReader *self, WorkerState *worker, EmberTextBlock *block, EmberStr line, const EmberPerfRecordHeader *header)
{
  close_record (self, worker, block);
  block->started = true;
  worker->header = *header;
  worker->header_line = line.data;
  worker->has_chain = false;
  /* `-F +metric` prints lines that parse as headers of the event "metric". */
  if (header->is_side_band)
    read_side_band (self, worker, block);
  else
    worker->has_open_record = !ember_str_is (header->event, "metric");
}

static bool
parse_header (const ScriptReader *self, const WorkerState *worker, EmberStr line, EmberPerfRecordHeader *header)
{
  const bool in_chain = worker->has_open_record && worker->has_chain;
  const bool is_comment = ember_str_has_prefix (line, "# ") || ember_str_is (line, "#");
  EmberPerfFrame frame;

  if (line.data[0] == '\t')
    return false;
  if (ember_perf_parse_timed_header (line, header))
    return header->event.length > 0 || header->is_side_band || (self->layout.has_times && !in_chain && !is_comment);
  if (self->layout.has_times || is_comment)
    return false;

  if (self->layout.is_bare)
    {
      ember_perf_parse_bare_header (line, header);
      if (line.data[0] != ' ')
        return !in_chain;
      return header->payload.length > 0 && ember_str_trim (header->task_text).length > 0;
    }
  if (!ember_perf_parse_untimed_header (line, header) ||
      (in_chain && header->payload.length > 0 && ember_perf_parse_frame (line, false, &frame)))
    return false;
  if (header->is_side_band || header->payload.length == 0)
    return ember_str_trim (header->task_text).length > 0 || !worker->has_open_record;
  return ember_perf_parse_task_fields (header->task_text).has_tid ||
         ember_perf_find_address (header->payload) != nullptr;
}

static bool
add_to_chain (ScriptReader *self, WorkerState *worker, EmberStr line)
{
  EmberPerfLocation location;

  if (G_UNLIKELY (!worker->has_chain))
    {
      if (ember_perf_parse_location (line, &location))
        {
          if (ember_perf_chain_is_empty (worker->chain))
            add_payload_frame (self, worker);
          ember_perf_chain_add (worker->chain, line);
          return true;
        }
      worker->has_chain = ember_perf_chain_is_empty (worker->chain) && ember_perf_chain_add (worker->chain, line);
      return worker->has_chain;
    }
  return ember_perf_chain_add (worker->chain, line);
}

/* Accepts the lines that perf writes between records: comments, source code, registers and warnings. */
static bool
parse_auxiliary_line (ScriptReader *self, EmberTextBlock *block, EmberStr line)
{
  guint64 n_chunks;

  line = ember_str_trim_start (line);
  EmberStr lost_text = ember_str_slice_after (line, " events and lost ");
  if (ember_str_to_number (ember_str_take_word (&lost_text), &n_chunks))
    {
      ember_perf_sink_add_record (self->sink, block->worker_index, block->writer,
                                  &(EmberPerfRecord){ .kind = EMBER_PERF_LOST_CHUNKS, .payload.n_lost = n_chunks });
      return true;
    }
  return ember_perf_is_auxiliary_line (line);
}

/* Whether `line`, the unterminated last line of the file, lacks the suffix that complete lines of its kind have. */
static bool
is_line_truncated (const ScriptReader *self, const WorkerState *worker, EmberStr line)
{
  EmberPerfLocation location;
  EmberPerfRecordHeader header;
  const bool is_header = parse_header (self, worker, line, &header);

  if (ember_perf_parse_location (line, &location) || line.data[0] == '|' || line.data[0] == '#' ||
      ember_str_find (line, "PERF_RECORD_") != nullptr)
    return false;
  if (is_header &&
      !(worker->has_open_record ? worker->has_chain || worker->header.payload.length > 0 : worker->previous_had_frames))
    return false;
  return self->layout.has_dso_column && !ember_str_has_suffix (line, ")") &&
         (is_header || ember_str_find (line, " (") != nullptr || !ember_str_has_prefix (line, "   ") ||
          ember_perf_find_address (line) != nullptr || !worker->has_open_record);
}

/* perf ends each chain with a blank line, but editors remove the last one. Without it, a chain is truncated if
 * `last_line` has a caller wherever it occurs in `earlier_text`. */
static bool
lacks_callers (EmberStr earlier_text, EmberStr last_line)
{
  EmberStr previous = EMBER_STR_NONE, line;
  bool had_caller = false;

  for (; ember_text_take_line (&earlier_text, &line); previous = line)
    {
      if (!ember_str_equal (previous, last_line))
        continue;
      if (line.length == 0 || !ember_is_blank (line.data[0]))
        return false;
      had_caller = true;
    }
  return had_caller;
}

static bool
is_last_record_truncated (const WorkerState *worker, EmberStr block_text, EmberStr last_line)
{
  if (worker->has_chain)
    return lacks_callers (ember_str_slice_before (block_text, worker->header_line), last_line);
  return worker->previous_had_chain && ember_perf_find_address (worker->header.payload) == nullptr;
}

static void
parse_line (ScriptReader *self, WorkerState *worker, EmberTextBlock *block, EmberStr line)
{
  EmberPerfFrame frame;
  EmberPerfRecordHeader header;

  if (line.data[0] != '\t' && worker->has_open_record && worker->has_chain &&
      ember_perf_chain_add_cached (worker->chain, line))
    return;
  if (parse_header (self, worker, line, &header))
    {
      open_record (self, worker, block, line, &header);
      return;
    }
  if (!worker->has_open_record && self->layout.is_headerless && line.data[0] == '\t')
    {
      ember_perf_parse_bare_header (EMBER_STR_NONE, &header);
      open_record (self, worker, block, line, &header);
    }
  if ((worker->has_open_record && add_to_chain (self, worker, line)) || parse_auxiliary_line (self, block, line))
    return;

  /* Frames before the first header belong to a partial sample, and are not log output. */
  block->started |= line.data[0] == '\t' && ember_perf_parse_frame (line, false, &frame);
  ember_text_block_reject (block);
}

static void
parse_block (EmberTextBlock *block, gpointer user_data)
{
  ScriptReader *self = user_data;
  WorkerState *worker = &self->workers[block->worker_index];
  const EmberStr text = block->rest;
  EmberStr line = EMBER_STR_NONE;
  EmberPerfRecordHeader header;

  if (worker->chain == nullptr)
    *worker = (WorkerState){ .chain = ember_perf_chain_new (self->import->symbols, self->layout.has_dso_column),
                             .index = block->worker_index };
  worker->previous_had_chain = false;
  worker->previous_had_frames = block->index > 0;
  while (ember_text_block_take_line (block, &line))
    {
      if (line.length == 0)
        close_record (self, worker, block);
      else if (G_UNLIKELY (ember_text_block_is_at_open_end (block)) && block->started &&
               is_line_truncated (self, worker, line))
        {
          /* If the truncated line is a header, the previous record is complete. */
          if (worker->has_chain && !parse_header (self, worker, line, &header))
            worker->has_open_record = false;
          close_record (self, worker, block);
          ember_perf_chain_clear (worker->chain);
          ember_text_block_mark_truncated (block);
        }
      else if (line.data[0] != '\t' || !worker->has_open_record || !worker->has_chain ||
               !ember_perf_chain_add (worker->chain, line))
        parse_line (self, worker, block, line);
    }
  if (block->is_last && worker->has_open_record && is_last_record_truncated (worker, text, line))
    {
      worker->has_open_record = false;
      ember_perf_chain_clear (worker->chain);
      ember_text_block_mark_truncated (block);
    }
  close_record (self, worker, block);
  /* A pipe has no size, so the progress is computed from the sample times. */
  if (ember_input_get_stored_size (self->import->input) == 0 && self->layout.last_time > self->layout.first_time)
    ember_import_set_progress (self->import, MIN (1, ((double) worker->header.time / 1e9 - self->layout.first_time) /
                                                         (self->layout.last_time - self->layout.first_time)));
}

static bool
starts_record (EmberStr previous, EmberStr line)
{
  EmberPerfRecordHeader header;

  if (previous.length == 0)
    return true;
  if (line.length == 0 || line.data[0] == '\t')
    return false;
  /* Without call chains there are no blank lines; the name is padded, and the address follows the header fields. */
  return (ember_perf_parse_timed_header (line, &header) && (header.event.length > 0 || header.is_side_band)) ||
         (line.data[0] == ' ' && ember_perf_find_address (line) > line.data + EMBER_PERF_ADDRESS_WIDTH + 1);
}

static bool
probe_format (EmberStr head)
{
  return ember_perf_find_layout (head).n_records > 0 ||
         (ember_str_find (head, "# ========") != nullptr && ember_str_find (head, "# perf version") != nullptr);
}

static bool
import_script (EmberImport *import, GError **error)
{
  g_autoptr (EmberPerfSink) sink = ember_perf_sink_new (import->builder, import->cancellable);
  ScriptReader self = { .import = import,
                        .sink = sink,
                        .layout = ember_perf_find_layout (ember_input_get_head (import->input)) };
  const bool success = ember_text_read (
      import, &(EmberTextParser){ .starts_record = starts_record, .parse = parse_block }, &self, error);

  for (WorkerState *worker = self.workers; worker < self.workers + EMBER_MAX_WORKERS; worker++)
    {
      g_clear_pointer (&worker->chain, ember_perf_chain_free);
      ember_map_clear (&worker->event_cache);
      ember_map_clear (&worker->task_cache);
    }
  ember_perf_add_header_metadata (&self.layout, import->builder);
  ember_perf_sink_finish (sink);
  if (success)
    ember_named_frames_complete (import);
  return success;
}

const EmberFormat ember_format_perf_script = {
  .id = "perf-script", .name = N_ ("perf script text"), .probe = probe_format, .import = import_script
};
