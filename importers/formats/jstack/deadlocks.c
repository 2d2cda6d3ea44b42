#include "importers/formats/jstack/deadlocks.h"

#include <glib/gi18n.h>

#include "importers/formats/jstack/frame-line.h"
#include "importers/io/text-reader.h"
#include "model/base/hash.h"

/* After the named metrics of a JFR recording, and before its generic ones. */
static constexpr guint METRIC_RANK = 900;
static constexpr guint64 NO_LOCK = 0;

typedef struct
{
  EmberSample sample;
  guint64 awaited_lock; /* NO_LOCK unless only its owner can let the thread continue */
  guint32 first_visitor;
  bool is_deadlocked;
} Node;

struct EmberLockGraph
{
  EmberBuilder *builder;
  EmberWriter *writer;
  guint64 n_dumps;

  GArray *nodes;
  EmberMap node_of_thread;
  EmberMap owner_of_lock;
  EmberMap reported_names;

  /* Of the thread that is being parsed. */
  GArray *held_locks;
  guint64 released_lock; /* the dump lists the monitor of Object.wait() as locked, too */
  guint64 awaited_lock;
};

static EmberMetric *
add_metric (EmberBuilder *builder)
{
  return ember_builder_add_metric (
      builder, &(EmberMetricSpec){ .id = "deadlocked", .label = _ ("Deadlocked threads"), .rank = METRIC_RANK });
}

EmberLockGraph *
ember_lock_graph_new (EmberBuilder *builder, EmberWriter *writer)
{
  EmberLockGraph *self = g_new (EmberLockGraph, 1);

  *self = (EmberLockGraph){ .builder = builder,
                            .writer = writer,
                            .nodes = g_array_new (false, false, sizeof (Node)),
                            .held_locks = g_array_new (false, false, sizeof (guint64)) };
  return self;
}

static void
clear_dump (EmberLockGraph *self)
{
  g_array_set_size (self->nodes, 0);
  ember_map_clear (&self->node_of_thread);
  ember_map_clear (&self->owner_of_lock);
  ember_map_clear (&self->reported_names);
}

void
ember_lock_graph_free (EmberLockGraph *self)
{
  clear_dump (self);
  g_array_unref (self->nodes);
  g_array_unref (self->held_locks);
  g_free (self);
}

/* `text` starts with `<0x00000007>` or `pkg.Class@1b6d3586`. */
static guint64
parse_lock (EmberStr text)
{
  const EmberStr word = ember_str_take_word (&text);

  return ember_str_has_suffix (word, ">") || ember_str_find_first (word, '@') != nullptr ? ember_hash (word) : NO_LOCK;
}

void
ember_lock_graph_parse_line (EmberLockGraph *self, EmberStr text)
{
  if (!ember_str_strip_prefix (&text, "- "))
    return;
  text = ember_str_trim_start (text);
  if (ember_str_strip_prefix (&text, "waiting to lock") || ember_str_strip_prefix (&text, "blocked on") ||
      ember_str_strip_prefix (&text, "parking to wait for") ||
      ember_str_strip_prefix (&text, "waiting to re-lock in wait()"))
    self->awaited_lock = self->released_lock = parse_lock (text);
  else if (ember_str_strip_prefix (&text, "waiting on") || ember_str_strip_prefix (&text, "sleeping on"))
    {
      self->released_lock = parse_lock (text);
      /* ThreadMXBean says the same of a thread that is parked for a lock. */
      if (ember_str_find (text, "Sync@") != nullptr)
        self->awaited_lock = self->released_lock;
    }
  else
    {
      /* An ownable synchronizer has no verb. */
      ember_str_strip_prefix (&text, "locked");

      const guint64 lock = parse_lock (text);

      if (lock != NO_LOCK && lock != self->released_lock)
        g_array_append_val (self->held_locks, lock);
    }
}

void
ember_lock_graph_add_thread (EmberLockGraph *self, const EmberSample *sample)
{
  if (ember_map_lookup (&self->node_of_thread, sample->thread) != EMBER_NONE)
    ember_lock_graph_finish_dump (self);
  ember_map_add (&self->node_of_thread, sample->thread, self->nodes->len);
  for (guint i = 0; i < self->held_locks->len; i++)
    ember_map_add (&self->owner_of_lock, g_array_index (self->held_locks, guint64, i), self->nodes->len);
  g_array_append_vals (self->nodes, &(Node){ *sample, self->awaited_lock, EMBER_NONE, false }, 1);
  g_array_set_size (self->held_locks, 0);
  self->awaited_lock = self->released_lock = NO_LOCK;
}

static bool
parse_reported_name (EmberStr text, EmberStr *name)
{
  *name = text;
  return ember_str_strip_prefix (name, "\"") && ember_str_strip_suffix (name, "\":");
}

void
ember_lock_graph_parse_report_line (EmberLockGraph *self, EmberStr text)
{
  EmberStr name;

  if (parse_reported_name (text, &name))
    ember_map_add (&self->reported_names, ember_hash (name), 0);
}

/* Returns the thread that `node` waits for, or nullptr. */
static Node *
get_blocker (const EmberLockGraph *self, const Node *node)
{
  const guint32 owner = ember_map_lookup (&self->owner_of_lock, node->awaited_lock);

  return owner != EMBER_NONE ? &g_array_index (self->nodes, Node, owner) : nullptr;
}

/* A thread waits for at most one other, so each is visited once. */
static void
mark_cycles (const EmberLockGraph *self)
{
  for (guint32 start = 0; start < self->nodes->len; start++)
    {
      Node *node = &g_array_index (self->nodes, Node, start);

      for (; node != nullptr && node->first_visitor == EMBER_NONE; node = get_blocker (self, node))
        node->first_visitor = start;
      for (; node != nullptr && node->first_visitor == start && !node->is_deadlocked; node = get_blocker (self, node))
        node->is_deadlocked = true;
    }
}

guint64
ember_lock_graph_finish_dump (EmberLockGraph *self)
{
  const EmberSymbols *symbols = ember_builder_get_symbols (self->builder);

  mark_cycles (self);
  for (guint i = 0; i < self->nodes->len; i++)
    {
      Node *node = &g_array_index (self->nodes, Node, i);

      /* Only the report knows the owners of java.util.concurrent locks, unless the dump was taken with -l. */
      if (node->awaited_lock != NO_LOCK && self->reported_names.size > 0)
        node->is_deadlocked |=
            ember_map_lookup (&self->reported_names,
                              ember_hash (ember_str (ember_symbols_get_thread (symbols, node->sample.thread)->name))) !=
            EMBER_NONE;
      node->sample.detail = EMBER_NO_DETAIL;
      if (node->is_deadlocked)
        ember_writer_add_sample (self->writer, add_metric (self->builder), &node->sample);
    }
  self->n_dumps += self->nodes->len > 0;
  clear_dump (self);
  return self->n_dumps;
}

/* Removes the lines of one stack from `text`, and appends its frames to `frames`. */
static void
take_stack (EmberStr *text, EmberSymbols *symbols, GArray *frames)
{
  g_auto (EmberMap) frame_cache = {};
  EmberStr line;

  while (ember_str_has_prefix (*text, "\t") && ember_text_take_line (text, &line))
    {
      const EmberFrameLine frame_line = ember_frame_line_classify (ember_str_trim_start (line));
      const EmberFrameId frame = frame_line.syntax == EMBER_FRAME_SYNTAX_JAVA
                                     ? ember_frame_line_add_frame (frame_line, symbols, &frame_cache)
                                     : EMBER_NONE;

      if (frame != EMBER_NONE)
        g_array_append_val (frames, frame);
    }
}

void
ember_deadlock_report_import (EmberBuilder *builder, EmberStr text, gint64 time, gint64 pid)
{
  text = ember_str_slice_after (text, EMBER_DEADLOCK_STACKS_HEADING);
  if (text.length == 0)
    return;

  EmberSymbols *symbols = ember_builder_get_symbols (builder);
  g_autoptr (EmberWriter) writer = ember_writer_new (builder);
  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (EmberFrameId));

  ember_writer_seek (writer, (guint64) time);
  for (EmberStr line, name; ember_text_take_line (&text, &line);)
    {
      if (!parse_reported_name (line, &name))
        continue;
      take_stack (&text, symbols, g_array_set_size (frames, 0));
      if (frames->len == 0)
        continue;

      const EmberSample sample = {
        .time = time,
        .cost = { 1, 1 },
        .stack = ember_writer_add_reversed_stack (writer, (EmberFrameId *) (gpointer) frames->data, frames->len),
        .thread =
            ember_symbols_add_thread (symbols, ember_hash_pair (ember_hash (name), (guint64) pid), EMBER_NO_ID, false)
      };

      ember_symbols_set_thread_name (symbols, sample.thread, name, 1);
      ember_symbols_set_thread_pid (symbols, sample.thread, pid);
      ember_writer_add_sample (writer, add_metric (builder), &sample);
    }
}
