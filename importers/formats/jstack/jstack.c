/* Thread dumps of a JVM or of Android: any number in a file, among other text, and any number of files in a directory.
 *
 *     2027-01-02 07:11:52
 *     Full thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode):
 *
 *     "main" #1 prio=5 os_prio=0 tid=0x00007eff00017ed0 nid=0xfed runnable
 *        java.lang.Thread.State: RUNNABLE
 *     <tab>at Shop.main(Shop.java:24)
 *
 * Each thread of each dump is one sample, whether it runs or waits, and its state is the detail. */

#include <glib/gi18n.h>

#include "importers/formats/format.h"
#include "importers/formats/jstack/deadlocks.h"
#include "importers/formats/jstack/frame-line.h"
#include "importers/formats/jstack/header.h"
#include "importers/io/line-reader.h"
#include "model/base/hash.h"
#include "model/base/limits.h"

#define STATE_PREFIX "java.lang.Thread.State:"
#define DUMP_PREFIX "Full thread dump"
#define ANDROID_PROCESS_PREFIX "----- pid "
static constexpr gsize DATE_LENGTH = sizeof "2027-01-02 07:11:52" - 1;
/* The default of -XX:MaxJavaStackTraceDepth. */
static constexpr guint DEFAULT_MAX_DEPTH = 1024;

typedef struct
{
  EmberSymbols *symbols;
  EmberBuilder *builder;
  GCancellable *cancellable;
  EmberWriter *writer;
  EmberMetric *metric;
  EmberLockGraph *locks;
  EmberMap frame_cache;
  gint64 date; /* the timestamp in the last non-blank line */
  gint64 time; /* of the dump */
  bool is_after_blank;
  guint64 n_threads, n_dumps, n_truncated, n_deadlocks;

  gint64 pid; /* only Android prints the process */
  GString *process_name;
  bool in_other_trace; /* an exception or a deadlock report, whose frames are not samples */
  bool in_deadlock_report;

  bool in_thread;
  EmberThreadHeader header; /* its strings are stored in `symbols` */
  guint n_thread_lines;     /* after the header */
  bool is_truncated;
  GArray *stack;
  guint n_carrier_frames;
  GArray *unrecognized_lines; /* guint32: block-relative numbers of such lines since the last frame */
  guint64 unrecognized_block_index;
} Reader;

/* Whether `text`, a line without its indentation, describes the current thread: its state, locks or scheduling. */
static bool
is_thread_attribute (EmberStr text)
{
  static const char *const prefixes[] = { STATE_PREFIX,
                                          "- ",
                                          "| ",
                                          "JavaThread state:",
                                          "Carrying virtual thread",
                                          "Mounted virtual thread",
                                          "Locked ownable synchronizers",
                                          "(no managed stack frames)",
                                          "kernel: (",
                                          "native: (",
                                          nullptr };

  return ember_str_has_any_prefix (text, prefixes);
}

/* Whether `text` introduces the stack trace of an exception: it starts with `pkg.Class:` or names `pkg.SomeError`. */
static bool
is_exception_header (EmberStr text)
{
  const char *start = text.data;

  for (EmberStr word; (word = ember_str_take_word (&text)).length > 0;)
    {
      const bool precedes_message = ember_str_strip_suffix (&word, ":") || text.length == 0;
      const char *dot = ember_str_find_last (word, '.');

      if (dot == nullptr || dot + 1 == ember_str_get_end (word) || !g_ascii_isupper (dot[1]))
        continue;
      if ((precedes_message && word.data == start) || ember_str_has_suffix (word, "Exception") ||
          ember_str_has_suffix (word, "Error") || ember_str_has_suffix (word, "Throwable"))
        return true;
    }
  return false;
}

static bool
probe_format (EmberStr head)
{
  bool in_dump = false, in_thread = false;
  EmberThreadHeader header;
  EmberStr line;

  while (ember_text_take_line (&head, &line))
    {
      line = ember_str_trim_start (line);
      if (line.length == 0)
        continue;
      if (in_thread)
        {
          const EmberFrameLine frame_line = ember_frame_line_classify (line);

          if (ember_str_has_prefix (line, STATE_PREFIX) || frame_line.syntax == EMBER_FRAME_SYNTAX_ANDROID_NATIVE ||
              (frame_line.syntax != EMBER_FRAME_SYNTAX_NONE && ember_str_find_first (line, '(') != nullptr))
            return true;
          if (frame_line.syntax != EMBER_FRAME_SYNTAX_NONE || is_thread_attribute (line))
            continue;
        }

      in_dump |= ember_str_has_prefix (line, DUMP_PREFIX) || ember_str_has_prefix (line, "DALVIK THREADS");
      in_thread = ember_thread_header_parse (&header, line);
      if (in_thread && in_dump)
        return true;
    }
  return false;
}

/* Parses ISO 8601. jstack prints local time, which is taken for UTC: only the distances between dumps matter. */
static gint64
parse_timestamp (EmberStr timestamp)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autofree char *text = ember_str_dup (timestamp);
  g_autoptr (GDateTime) date = g_date_time_new_from_iso8601 (text, utc);

  if (date == nullptr || g_date_time_get_year (date) < 1970 || g_date_time_get_year (date) > 2200)
    return EMBER_NO_TIME;
  return g_date_time_to_unix (date) * 1000000000 + (gint64) g_date_time_get_microsecond (date) * 1000;
}

/* jstack's date ends a line. In jcmd's files it is a whole line that ends in Z. */
static gint64
parse_date (EmberStr line)
{
  const bool is_iso = ember_str_has_suffix (line, "Z") && line.length < 2 * DATE_LENGTH;

  if (line.length < DATE_LENGTH)
    return EMBER_NO_TIME;
  if (!is_iso)
    line = ember_str_slice_from (line, ember_str_get_end (line) - DATE_LENGTH);
  if (line.data[4] != '-' || line.data[16] != ':')
    return EMBER_NO_TIME;
  return parse_timestamp (line);
}

static EmberThreadId
add_thread (Reader *self)
{
  guint64 key = self->header.key;

  if (self->pid != EMBER_NO_ID)
    key = ember_hash_pair ((guint64) self->pid, self->header.tid != EMBER_NO_ID ? (guint64) self->header.tid : key);
  const EmberThreadId thread = ember_symbols_add_thread (self->symbols, key, self->header.tid, false);
  ember_symbols_set_thread_name (self->symbols, thread, self->header.name, ++self->n_threads);
  if (self->pid != EMBER_NO_ID)
    {
      ember_symbols_set_thread_pid (self->symbols, thread, self->pid);
      ember_symbols_set_process_name (self->symbols, thread, ember_str_from_gstring (self->process_name));
    }
  return thread;
}

static void
close_thread (Reader *self)
{
  EmberSample sample = { .time = self->time, .cost = { 1, 1 } };

  if (!self->in_thread)
    return;

  /* A mounted virtual thread is printed below its carrier, but runs on top of it. */
  if (self->n_carrier_frames > 0)
    {
      g_autofree EmberFrameId *carrier = g_memdup2 (self->stack->data, self->n_carrier_frames * sizeof (EmberFrameId));

      g_array_append_vals (g_array_remove_range (self->stack, 0, self->n_carrier_frames), carrier,
                           self->n_carrier_frames);
    }
  if (self->is_truncated || self->stack->len == DEFAULT_MAX_DEPTH)
    {
      g_array_append_vals (self->stack, &(EmberFrameId){ EMBER_FRAME_TRUNCATED }, 1);
      self->n_truncated++;
    }

  sample.thread = add_thread (self);
  sample.detail = ember_symbols_add_detail (self->symbols, self->header.state);
  sample.stack =
      ember_writer_add_reversed_stack (self->writer, (EmberFrameId *) (gpointer) self->stack->data, self->stack->len);
  ember_writer_add_sample (self->writer, self->metric, &sample);
  ember_lock_graph_add_thread (self->locks, &sample);
  self->in_thread = false;
}

static EmberStr
store_string (Reader *self, EmberStr text)
{
  return ember_str (ember_symbols_add_string (self->symbols, text));
}

static void
open_thread (Reader *self, const EmberThreadHeader *header)
{
  /* The Google Play Console prints a short header and then the full one. */
  if (self->n_thread_lines > 0 || self->is_after_blank || header->key != self->header.key)
    close_thread (self);

  self->header = *header;
  self->header.name = store_string (self, header->name);
  self->header.state = store_string (self, header->state);
  g_array_set_size (self->stack, 0);
  g_array_set_size (self->unrecognized_lines, 0);
  self->in_thread = true;
  self->is_truncated = self->in_other_trace = self->in_deadlock_report = false;
  self->n_thread_lines = self->n_carrier_frames = 0;
}

static bool
push_frame (Reader *self, EmberFrameLine line, EmberTextBlock *block)
{
  const EmberFrameId frame = ember_frame_line_add_frame (line, self->symbols, &self->frame_cache);

  /* A frame after `unrecognized_lines` shows that they are inside the stack, and so may be corrupt frames. */
  for (guint i = 0; i < self->unrecognized_lines->len; i++)
    if (self->unrecognized_block_index == block->index)
      ember_text_block_reject_line (block, g_array_index (self->unrecognized_lines, guint32, i));
    else
      ember_text_block_reject_line (block, block->line);
  g_array_set_size (self->unrecognized_lines, 0);

  self->n_thread_lines++;
  /* One frame above the limit is enough for the writer to reject the stack. */
  if (frame != EMBER_NONE && self->stack->len <= EMBER_MAX_DEPTH)
    g_array_append_val (self->stack, frame);
  return frame != EMBER_NONE;
}

/* Android abbreviates recursion as `... repeated N times`. The depth is limited, which changes no self or total. */
static void
repeat_last_frame (Reader *self, guint32 repeat_count)
{
  while (repeat_count-- > 0 && self->stack->len > 0 && self->stack->len < DEFAULT_MAX_DEPTH - 1)
    g_array_append_vals (self->stack,
                         &(EmberFrameId){ g_array_index (self->stack, EmberFrameId, self->stack->len - 1) }, 1);
}

static void
parse_thread_attribute (Reader *self, EmberStr text)
{
  self->n_thread_lines++;
  ember_lock_graph_parse_line (self->locks, text);
  if (ember_str_strip_prefix (&text, STATE_PREFIX))
    self->header.state = store_string (self, ember_str_take_word (&text));
  else if (ember_str_strip_prefix (&text, "| sysTid="))
    {
      const guint32 tid = ember_str_to_line (ember_str_take_word (&text));

      if (tid > 0)
        self->header.tid = tid;
    }
  else if (ember_str_has_prefix (text, "Mounted virtual thread"))
    self->n_carrier_frames = self->stack->len;
  else if (ember_str_strip_prefix (&text, "... repeated "))
    repeat_last_frame (self, ember_str_to_line (ember_str_take_word (&text)));
  else if (ember_str_has_prefix (text, "..."))
    self->is_truncated = true;
}

static void
start_dump (Reader *self, gint64 time, gint64 pid)
{
  close_thread (self);
  ember_lock_graph_finish_dump (self->locks);
  self->time = time;
  self->pid = pid;
  g_string_truncate (self->process_name, 0);
  self->in_other_trace = self->in_deadlock_report = false;
  self->n_dumps++;
}

/* Parses `8120 at 2027-01-05 10:00:00.120000000+0000 -----`. */
static void
start_android_process (Reader *self, EmberStr text)
{
  const guint32 pid = ember_str_to_line (ember_str_take_word (&text));

  text = ember_str_slice_after (text, "at ");
  ember_str_strip_suffix (&text, " -----");
  start_dump (self, parse_timestamp (text), pid);
}

/* Returns false unless `text` starts or ends a section of a dump. */
static bool
parse_section_boundary (Reader *self, EmberStr text)
{
  const gint64 previous_date = self->date;

  self->date = parse_date (text);
  if (ember_str_has_prefix (text, DUMP_PREFIX))
    {
      EmberStr details = ember_str_slice_after (text, " VM (");
      const EmberStr version = ember_str_take_word (&details);

      /* Java 8 and older give HotSpot's own version instead, such as 25.392-b08. */
      if (version.length > 0 && ember_is_digit (version.data[0]) && ember_str_find (version, "-b") == nullptr)
        ember_builder_add_metadata (self->builder, "java.version", _ ("Java version"), version);
      start_dump (self, previous_date, EMBER_NO_ID);
    }
  else if (self->date != EMBER_NO_TIME && ember_str_has_suffix (text, "Z"))
    start_dump (self, self->date, EMBER_NO_ID);
  else if (ember_str_strip_prefix (&text, ANDROID_PROCESS_PREFIX))
    start_android_process (self, text);
  else if (ember_str_strip_prefix (&text, "Cmd line: "))
    {
      close_thread (self);
      ember_str_assign (self->process_name, text);
    }
  else if (ember_str_has_prefix (text, "Found one Java-level deadlock"))
    {
      self->in_deadlock_report = true;
      self->n_deadlocks++;
    }
  else if (ember_str_has_prefix (text, "Error occurred during stack walking"))
    self->is_truncated = self->in_other_trace = true;
  else if (!ember_str_has_prefix (text, "-----"))
    return false;

  close_thread (self);
  return true;
}

/* Returns false if `text` interrupts a stack, whose remaining frames are indistinguishable from an exception's. */
static bool
parse_other_text (Reader *self, EmberStr text, bool is_indented, EmberTextBlock *block)
{
  if (parse_section_boundary (self, text))
    return true;

  if (is_exception_header (text))
    {
      const bool interrupts_stack = self->in_thread && !self->is_after_blank;

      close_thread (self);
      self->in_other_trace = true;
      return !interrupts_stack;
    }

  if (text.data[0] == '"' || (self->is_after_blank && !is_indented))
    {
      close_thread (self);
      self->in_other_trace = false;
    }
  else if (self->in_thread && ember_memory_poll_append (self->unrecognized_lines, self->cancellable))
    {
      self->unrecognized_block_index = block->index;
      g_array_append_val (self->unrecognized_lines, block->line);
    }
  return true;
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;
  const EmberStr text = ember_str_trim_start (line);
  EmberFrameLine frame_line = ember_frame_line_classify (text);
  EmberThreadHeader header;
  bool is_valid = true;

  if (self->in_deadlock_report)
    ember_lock_graph_parse_report_line (self->locks, text);

  /* A Kotlin method name may contain spaces. */
  if (self->in_thread && self->header.has_bare_frames && frame_line.syntax == EMBER_FRAME_SYNTAX_NONE &&
      text.length < line.length && ember_str_has_suffix (text, ")") && !is_thread_attribute (text))
    frame_line.syntax = EMBER_FRAME_SYNTAX_JAVA;

  if (text.length == 0)
    {
      if (self->unrecognized_lines->len > 0)
        close_thread (self);
    }
  else if (frame_line.syntax != EMBER_FRAME_SYNTAX_NONE && self->in_thread)
    is_valid = push_frame (self, frame_line, block);
  else if (frame_line.syntax != EMBER_FRAME_SYNTAX_NONE)
    {
      /* The header of its thread is missing or was not recognized. The other syntaxes also occur in logs. */
      is_valid = self->in_other_trace || self->in_deadlock_report || frame_line.syntax != EMBER_FRAME_SYNTAX_JAVA ||
                 ember_str_find_first (text, '(') == nullptr;
    }
  else if (ember_thread_header_parse (&header, text))
    open_thread (self, &header);
  else if (is_thread_attribute (text) || ember_str_has_prefix (text, "..."))
    {
      if (self->in_thread)
        parse_thread_attribute (self, text);
      else
        is_valid = self->in_deadlock_report || !ember_str_has_prefix (text, STATE_PREFIX);
    }
  else if (text.data[0] == '"' && ember_text_block_is_at_open_end (block))
    is_valid = false;
  else
    is_valid = parse_other_text (self, text, text.length < line.length, block);

  self->is_after_blank = text.length == 0;
  return is_valid;
}

[[nodiscard]] static bool
import_dumps (EmberImport *import, GError **error)
{
  const EmberMetricSpec spec = { .id = "threads", .label = _ ("Threads in dumps"), .detail_label = _ ("State") };
  g_autoptr (GArray) stack = g_array_new (false, false, sizeof (EmberFrameId));
  g_autoptr (GArray) unrecognized_lines = g_array_new (false, false, sizeof (guint32));
  g_autoptr (GString) process_name = g_string_new (nullptr);
  Reader self = { .symbols = import->symbols,
                  .builder = import->builder,
                  .cancellable = import->cancellable,
                  .writer = ember_writer_new (import->builder),
                  .metric = ember_builder_add_metric (import->builder, &spec),
                  .process_name = process_name,
                  .stack = stack,
                  .unrecognized_lines = unrecognized_lines };
  bool is_ok = true;
  guint64 n_dumps = 0;

  self.locks = ember_lock_graph_new (import->builder, self.writer);
  for (guint i = 0; is_ok && i < import->inputs->len; i++)
    {
      EmberImport file_import = *import;

      file_import.input = g_ptr_array_index (import->inputs, i);
      self.date = self.time = EMBER_NO_TIME;
      self.pid = EMBER_NO_ID;
      self.n_dumps = 0;
      self.in_other_trace = self.in_deadlock_report = false;
      is_ok = ember_text_read_lines (&file_import, parse_line, &self, nullptr, error);
      close_thread (&self);
      n_dumps += MAX (self.n_dumps, 1);
    }
  ember_builder_add_measurement (import->builder, "dump-count",
                                 (EmberPoint){ 0, (double) ember_lock_graph_finish_dump (self.locks) });
  ember_lock_graph_free (self.locks);
  ember_writer_free (self.writer);
  ember_map_clear (&self.frame_cache);

  ember_builder_add_metadata (import->builder, "dump-count", _ ("Dumps"),
                              ember_str (ember_format_count (n_dumps).text));
  ember_builder_add_truncation_notice (import->builder, self.metric, self.n_truncated,
                                       _ ("Take the dumps with jstack, and raise -XX:MaxJavaStackTraceDepth."));
  if (self.n_deadlocks > 0)
    ember_builder_add_notice (import->builder, "deadlock", nullptr, _ ("Deadlock"), "%s",
                              _ ("The JVM found a deadlock. The findings name its threads and lines, and the report at "
                                 "the end of the dump its locks."));
  return is_ok;
}

const EmberFormat ember_format_jstack = { .id = "jstack",
                                          .name = N_ ("Java thread dumps"),
                                          .probe = probe_format,
                                          .import = import_dumps,
                                          .accepts_directory = true };
