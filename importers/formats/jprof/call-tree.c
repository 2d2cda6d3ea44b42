/* JPROF's log-rt: one call tree for each thread, summed over the run, in depth-first order. It has no times.
 *
 *   LV  CALLS  CEE  PTT_CYCLES  NAME
 *    0      0    1           0  00001268_main
 *    1      1    3        1500  I:shop/Shop.main([Ljava/lang/String;)V
 *
 * Builds differ in their columns, so the heading line drives the parser. Values are self values. */
#include <glib/gi18n.h>

#include "importers/common/names/java.h"
#include "importers/formats/format.h"
#include "importers/formats/jprof/jprof.h"
#include "importers/io/text-reader.h"

static constexpr guint MAX_COLUMNS = 48;
static constexpr guint MAX_METRICS = 24;

/* An element of `column_metrics` is one of these, or an index in `measures`. */
enum
{
  COLUMN_IGNORED = -1,
  COLUMN_CALLS = -2
};

typedef enum
{
  ROW_THREAD,
  ROW_METHOD,
  ROW_OBJECTS,
  ROW_CLASS_COST,
  ROW_HEADING
} RowType;

/* ROW_OBJECTS has additional cost for its parent row. ROW_CLASS_COST has the part of the previous row's cost that
 * belongs to one class. */
typedef struct
{
  RowType type;
  guint32 level;
  guint32 handle; /* a thread, a frame or a detail */
  guint32 line;
  guint64 calls;
  guint64 values[MAX_METRICS]; /* only the first `n_measures` are stored */
} Row;

typedef struct
{
  EmberMap frame_cache;
  EmberMap thread_cache;
  GArray *rows;
  guint64 n_negative;
} WorkerState;

typedef struct
{
  EmberImport *import;
  gint64 pid;
  int column_metrics[MAX_COLUMNS];
  guint n_columns;
  EmberJprofMeasure measures[MAX_METRICS];
  guint n_measures;
  EmberMetric *calls_metric;
  WorkerState workers[EMBER_MAX_WORKERS];

  EmberWriter *writer;
  EmberThreadId thread;
  GArray *path;     /* the stack at each level */
  Row deferred_row; /* the last thread or method row, minus its ROW_CLASS_COST rows */
  EmberStackId deferred_stack;
  bool has_second_dump;
} CallTreeReader;

static bool
is_heading (EmberStr line)
{
  return ember_str_is (ember_str_take_word (&line), "LV") && ember_str_is (ember_str_take_last_word (&line), "NAME") &&
         !ember_str_is (ember_str_take_word (&line), "::");
}

static bool
find_heading (EmberStr head, EmberStr *heading)
{
  while (ember_text_take_line (&head, heading))
    if (is_heading (*heading))
      return true;
  return false;
}

static bool
probe_format (EmberStr head)
{
  EmberStr heading;

  return find_heading (head, &heading);
}

/* Both header styles declare a column as `NAME :: description`. */
static EmberStr
find_description (EmberStr header, EmberStr column)
{
  EmberStr line;

  while (ember_text_take_line (&header, &line))
    if (ember_str_equal (ember_str_take_word (&line), column) && ember_str_is (ember_str_take_word (&line), "::"))
      return ember_str_trim (line);
  return EMBER_STR_NONE;
}

static bool
is_additive (EmberStr column)
{
  static const char *const non_additive_names[] = { "CEE", "CPI", "TS", "pNode", "ID", "NOMETRICS", nullptr };

  return !ember_str_is_any (column, non_additive_names) && !ember_str_has_prefix (column, "DELTA");
}

static bool
read_header (CallTreeReader *self, GError **error)
{
  EmberBuilder *builder = self->import->builder;
  EmberStr header = ember_input_get_head (self->import->input);
  EmberStr heading = EMBER_STR_NONE, line;
  bool has_calls, is_traced;

  find_heading (header, &heading);
  header = ember_str_slice_before (header, heading.data);
  is_traced = has_calls = ember_str_find (heading, "CALLS") != nullptr;
  for (EmberStr remaining_text = header; ember_text_take_line (&remaining_text, &line);)
    ember_jprof_parse_header_line (self->import, line, &self->pid);

  ember_str_take_word (&heading);
  ember_str_take_last_word (&heading);
  for (EmberStr column; (column = ember_str_take_word (&heading)).length > 0; self->n_columns++)
    {
      const EmberStr description = find_description (header, column);

      if (self->n_columns == MAX_COLUMNS || self->n_measures == MAX_METRICS)
        {
          g_set_error (error, EMBER_ERROR, EMBER_ERROR_LIMIT,
                       _ ("The heading line names more than %u metrics or more than %u columns"), MAX_METRICS,
                       MAX_COLUMNS);
          return false;
        }
      self->column_metrics[self->n_columns] = ember_str_is (column, "CALLS") ? COLUMN_CALLS : COLUMN_IGNORED;
      if (ember_str_is (column, "CALLS") || !is_additive (column) || ember_str_has_prefix (description, "NOMETRICS"))
        continue;
      self->column_metrics[self->n_columns] = (int) self->n_measures;
      self->measures[self->n_measures] = ember_jprof_add_measure (
          builder, ember_str_has_prefix (column, "BASE") && description.length > 0 ? EMBER_STR_NONE : column,
          description, has_calls);
      is_traced &= !self->measures[self->n_measures++].is_sampled;
    }

  if (is_traced)
    {
      self->calls_metric = ember_jprof_add_measure (builder, ember_str ("CALLS"), EMBER_STR_NONE, true).metric;
      ember_builder_get_profile (builder)->kind = EMBER_CAPTURE_KIND_CALL_FLOW;
    }
  return true;
}

/* JPROF writes `[]java/lang/String` and `CHAR[]` for arrays, and may add `@tag`. */
static EmberDetailId
add_class (EmberSymbols *symbols, EmberStr name)
{
  g_autoptr (GString) text = g_string_new (nullptr);
  guint dimensions = 0;

  name = ember_str_take_until (&name, '@');
  while (ember_str_strip_prefix (&name, "[]"))
    dimensions++;
  ember_str_append (text, name);
  if (ember_str_has_suffix (name, "[]") && strspn (text->str, "ABCEFGHILNORSTUYD[]") == text->len)
    g_string_ascii_down (text);
  while (dimensions-- > 0)
    g_string_append (text, "[]");
  return ember_java_add_class_detail (symbols, ember_str_from_gstring (text));
}

static bool
take_value (WorkerState *worker, EmberStr *line, guint64 *value)
{
  EmberStr word = ember_str_take_word (line);
  const bool is_negative = ember_str_strip_prefix (&word, "-");

  if (!ember_str_to_number (word, value))
    return false;
  worker->n_negative += is_negative && *value > 0;
  *value = is_negative ? 0 : *value;
  return true;
}

/* Parses `-- AO AB LO LB class`, `-- objects bytes class` or `-- events class`, regardless of the heading. */
static bool
parse_class_cost (CallTreeReader *self, WorkerState *worker, EmberStr line, Row *row)
{
  static const char *const ids[] = { "AO", "AB", "LO", "LB" };
  const EmberStr class_name = ember_str_take_last_word (&line);
  guint64 values[G_N_ELEMENTS (ids)];
  guint n_values = 0;

  while (n_values < G_N_ELEMENTS (ids) && take_value (worker, &line, &values[n_values]))
    n_values++;
  for (guint i = 0; i < self->n_measures; i++)
    {
      const EmberMetric *metric = self->measures[i].metric;

      row->values[i] = n_values == 1 && metric->spec.unit == EMBER_UNIT_EVENTS ? values[0] : 0;
      for (guint j = 0; n_values > 1 && j < n_values; j++)
        if (g_str_has_prefix (metric->spec.id, ids[j]) || (j == 1 && g_str_equal (metric->spec.id, "ALLOC_BYTE")))
          row->values[i] = values[j];
    }
  row->type = ROW_CLASS_COST;
  row->handle = add_class (self->import->symbols, class_name);
  return n_values > 0;
}

static bool
parse_row (CallTreeReader *self, WorkerState *worker, EmberStr line, Row *row)
{
  EmberSymbols *symbols = self->import->symbols;
  const EmberStr first_word = ember_str_take_word (&line);
  guint64 level;

  row->calls = 0;
  if (ember_str_is (first_word, "--"))
    return parse_class_cost (self, worker, line, row);
  if (!ember_str_to_number (first_word, &level) || level > G_MAXINT32)
    return false;
  for (guint i = 0; i < self->n_columns; i++)
    {
      const int metric = self->column_metrics[i];

      if (metric == COLUMN_IGNORED)
        ember_str_take_word (&line);
      else if (!take_value (worker, &line, metric == COLUMN_CALLS ? &row->calls : &row->values[metric]))
        return false;
    }
  for (guint i = 0; i < self->n_measures; i++)
    row->values[i] = ember_jprof_scale_value (&self->measures[i], row->values[i]);

  line = ember_str_trim_start (line);
  if (line.length == 0)
    return false;
  row->level = (guint32) level;
  row->type = line.data[0] == '(' && ember_str_has_suffix (line, ")") ? ROW_OBJECTS : ROW_METHOD;
  if (level == 0)
    {
      row->type = ROW_THREAD;
      row->handle = ember_jprof_add_thread (symbols, &worker->thread_cache, line, self->pid);
    }
  else if (row->type == ROW_OBJECTS)
    row->handle = add_class (symbols, ember_str_from_range (line.data + 1, ember_str_get_end (line) - 1));
  else
    row->handle = ember_jprof_add_frame (symbols, &worker->frame_cache, line);
  return true;
}

static gsize
get_row_size (const CallTreeReader *self)
{
  return offsetof (Row, values) + self->n_measures * sizeof (guint64);
}

/* A method name on the unterminated last line is truncated if it has no closing parenthesis. */
static bool
is_row_truncated (const EmberTextBlock *block, EmberStr line, const Row *row)
{
  return ember_text_block_is_at_open_end (block) && row->type == ROW_METHOD &&
         ember_str_find_last (line, ')') == nullptr;
}

static void
parse_block (EmberTextBlock *block, gpointer user_data)
{
  CallTreeReader *self = user_data;
  WorkerState *worker = &self->workers[block->worker_index];
  Row row = {};
  EmberStr line;

  if (worker->rows == nullptr)
    worker->rows = g_array_new (false, false, (guint) get_row_size (self));
  g_array_set_size (worker->rows, 0);
  while (!block->started && ember_text_block_take_line (block, &line))
    block->started = is_heading (line);

  while (ember_text_block_take_line (block, &line))
    {
      row.line = block->line;
      if (line.length == 0)
        continue;
      if (parse_row (self, worker, line, &row) && !is_row_truncated (block, line, &row))
        g_array_append_vals (worker->rows, &row, 1);
      else if (is_heading (line))
        {
          row.type = ROW_HEADING;
          g_array_append_vals (worker->rows, &row, 1);
        }
      else
        ember_text_block_reject (block);
    }
}

static void
add_samples (CallTreeReader *self, const Row *row, EmberStackId stack, EmberDetailId detail)
{
  EmberSample sample = { .time = EMBER_NO_TIME, .stack = stack, .thread = self->thread, .detail = detail };
  const guint64 calls = row->type == ROW_METHOD ? row->calls : 0;

  for (guint i = 0; i < self->n_measures; i++)
    {
      sample.cost = (EmberCost){ row->values[i], self->measures[i].is_sampled ? row->values[i] : calls };
      if (!ember_cost_is_zero (sample.cost))
        ember_writer_add_sample (self->writer, self->measures[i].metric, &sample);
    }
  sample.cost = (EmberCost){ calls, calls };
  if (self->calls_metric != nullptr && calls > 0)
    ember_writer_add_sample (self->writer, self->calls_metric, &sample);
}

static void
flush_deferred_row (CallTreeReader *self)
{
  if (self->deferred_stack != EMBER_NONE)
    add_samples (self, &self->deferred_row, self->deferred_stack, EMBER_NO_DETAIL);
  self->deferred_stack = EMBER_NONE;
}

static bool
join_row (CallTreeReader *self, Row *row)
{
  if (row->type == ROW_CLASS_COST)
    {
      for (guint i = 0; i < self->n_measures; i++)
        row->values[i] = ember_subtract_saturating (&self->deferred_row.values[i], row->values[i]);
      if (self->deferred_stack != EMBER_NONE)
        add_samples (self, row, self->deferred_stack, row->handle);
      return self->deferred_stack != EMBER_NONE;
    }

  flush_deferred_row (self);
  if (row->level > self->path->len)
    return false;
  const EmberStackId parent_stack =
      row->level > 0 ? g_array_index (self->path, EmberStackId, row->level - 1) : EMBER_NONE;
  if (row->type == ROW_OBJECTS)
    {
      add_samples (self, row, parent_stack, row->handle);
      return true;
    }

  if (row->type == ROW_THREAD)
    {
      self->thread = row->handle;
      self->deferred_stack = EMBER_STACK_NO_STACK;
    }
  else
    self->deferred_stack =
        ember_writer_add_call (self->writer, row->level > 1 ? parent_stack : EMBER_NONE, row->handle);
  memcpy (&self->deferred_row, row, get_row_size (self));
  g_array_set_size (self->path, row->level + 1);
  g_array_index (self->path, EmberStackId, row->level) = self->deferred_stack;
  return true;
}

static void
join_block (EmberTextBlock *block, gpointer user_data)
{
  CallTreeReader *self = user_data;
  const GArray *rows = self->workers[block->worker_index].rows;

  for (guint i = 0; i < rows->len && !self->has_second_dump; i++)
    {
      Row *row = (Row *) (gpointer) (rows->data + i * get_row_size (self));

      if (row->type == ROW_HEADING)
        self->has_second_dump = true;
      else if (!join_row (self, row))
        ember_text_block_reject_line (block, row->line);
    }
}

static bool
import_call_tree (EmberImport *import, GError **error)
{
  g_autoptr (EmberWriter) writer = ember_writer_new (import->builder);
  g_autoptr (GArray) path = g_array_new (false, false, sizeof (EmberStackId));
  CallTreeReader self = {
    .import = import, .pid = EMBER_NO_ID, .writer = writer, .path = path, .deferred_stack = EMBER_NONE
  };
  const bool success =
      read_header (&self, error) &&
      ember_text_read (import, &(EmberTextParser){ .parse = parse_block, .join = join_block }, &self, error);
  guint64 n_negative = 0;

  flush_deferred_row (&self);
  for (WorkerState *worker = self.workers; worker < self.workers + EMBER_MAX_WORKERS; worker++)
    {
      n_negative += worker->n_negative;
      ember_map_clear (&worker->frame_cache);
      ember_map_clear (&worker->thread_cache);
      g_clear_pointer (&worker->rows, g_array_unref);
    }
  ember_symbols_name_processes (import->symbols, "java");

  if (n_negative > 0)
    ember_builder_add_notice (import->builder, "negative-values", nullptr, _ ("Negative values"),
                              _ ("Values below zero count as zero; there are %s. The agent took too much off for its "
                                 "own overhead. Record without calibration."),
                              ember_format_count (n_negative).text);
  if (self.has_second_dump)
    ember_builder_add_notice (import->builder, "other-files", nullptr, _ ("Several dumps"), "%s",
                              _ ("The file holds several dumps. A later one may include an earlier one, so only the "
                                 "first is shown. Save each in a file of its own."));
  return success;
}

const EmberFormat ember_format_jprof_rt = {
  .id = "jprof-rt", .name = N_ ("JPROF call tree"), .probe = probe_format, .import = import_call_tree
};
