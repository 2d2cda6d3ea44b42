/* The .prof report of AIX's tprof, as far as fragments in IBM's documents show it; no whole file could be found.
 *
 *     Process   PID   TID  Total Kernel   User Shared  Other
 *     =======   ===   ===  ===== ======   ==== ======  =====
 *     ./java   4670  8193  16.68   5.55   0.00  11.13   0.00
 *
 *     Total Samples = 24749
 *     Total % For All Processes (/lib/libj9.so) = 38.23
 *
 *     Subroutine       %  Source
 *     ==========  ======  ======
 *     .now         27.92  time.c
 *
 * Values are percentages of all samples, or ticks with -z. The report has no stacks or times. The tables of threads
 * and of subroutines are separate breakdowns of the same samples, so each is a metric. */
#include <glib/gi18n.h>

#include "importers/common/flat-builder.h"
#include "importers/common/names/native.h"
#include "importers/formats/format.h"
#include "importers/io/line-reader.h"
#include "model/base/hash.h"

static constexpr guint MAX_COLUMNS = 12;

typedef enum
{
  TABLE_NONE,
  TABLE_PROCESSES,
  TABLE_THREADS,
  TABLE_OBJECTS,
  TABLE_SUBROUTINES,
  N_TABLES
} TableKind;

typedef enum
{
  COLUMN_SKIPPED,
  COLUMN_PID,
  COLUMN_TID,
  COLUMN_SPACE,
  COLUMN_COST,
  COLUMN_SOURCE
} ColumnRole;

typedef struct
{
  ColumnRole role;
  EmberFrameId space_frame; /* the unknown code of an address space */
} Column;

/* A module that has a total. */
typedef struct
{
  const char *path;
  guint64 cost;
  guint64 remaining_cost;
  bool is_listed;   /* in a table of objects */
  bool is_profiled; /* with a table of its own */
} Object;

typedef struct
{
  EmberFlatBuilder flat_builder;
  GString *previous_line; /* the line that is a heading if an underline follows */
  TableKind table;
  Column columns[MAX_COLUMNS]; /* from the right */
  guint n_columns;
  bool in_repeated_block; /* in a block that is about one process or thread */
  guint32 object;
  GArray *objects;
  EmberMap object_index;
  EmberMap subroutine_frames; /* from the hash of the name, source and object to the frame */
  /* By table. The `ticks` of these samples are hundredths of a percent or of a tick. */
  GArray *samples[N_TABLES];
  bool in_ticks[N_TABLES];
  guint64 total_samples;
} Reader;

static bool
is_underline (EmberStr line)
{
  return line.length > 0 && line.data[0] == '=' && ember_str_has_only_bytes (line, "= \t");
}

static bool
is_process_heading (EmberStr line)
{
  return ember_str_has_prefix (line, "Process") && ember_str_find (line, "Total") != nullptr &&
         ember_str_find (line, "Kernel") != nullptr && ember_str_find (line, "Shared") != nullptr;
}

static bool
probe_format (EmberStr head)
{
  EmberStr line, previous_line = EMBER_STR_NONE;
  bool has_total = false;

  while (ember_text_take_line (&head, &line))
    {
      line = ember_str_trim_start (line);
      if (is_underline (line) &&
          (is_process_heading (previous_line) || (has_total && ember_str_has_prefix (previous_line, "Subroutine"))))
        return true;
      has_total |= ember_str_has_prefix (line, "Total ") && ember_str_find (line, " For All Processes (") != nullptr;
      previous_line = line.length > 0 ? line : previous_line;
    }
  return false;
}

static Object *
ensure_object (Reader *self, EmberStr path)
{
  const guint32 index = ember_map_add (&self->object_index, ember_hash (path), self->objects->len);

  if (index == self->objects->len)
    g_array_append_vals (self->objects,
                         &(Object){ .path = ember_symbols_add_string (self->flat_builder.import->symbols, path) }, 1);
  return &g_array_index (self->objects, Object, index);
}

static bool
add_column (Reader *self, EmberStr word, bool has_ticks)
{
  static const char *const skipped_names[] = { "Freq", "FREQ", "Total", "Address", "Bytes", "%", nullptr };
  const bool is_thread_table = self->table == TABLE_PROCESSES || self->table == TABLE_THREADS;
  Column column = { .role = ember_str_is_any (word, skipped_names) ? COLUMN_SKIPPED : COLUMN_SPACE };

  if (ember_str_is (word, has_ticks ? "Ticks" : "%"))
    column.role = COLUMN_COST;
  else if (ember_str_is (word, "PID") || ember_str_is (word, "TID"))
    column.role = word.data[0] == 'P' ? COLUMN_PID : COLUMN_TID;
  else if (ember_str_is (word, "Source"))
    column.role = COLUMN_SOURCE;
  else if (column.role == COLUMN_SPACE && (!is_thread_table || ember_str_is (word, "Process")))
    return false;
  else if (column.role == COLUMN_SPACE)
    column.space_frame = ember_flat_builder_get_symbol_frame (
        &self->flat_builder, ember_str_is (word, "Kernel") ? ember_str (EMBER_KERNEL_MODULE) : word, EMBER_STR_NONE);

  self->columns[self->n_columns++] = column;
  return true;
}

static void
parse_heading (Reader *self, EmberStr heading)
{
  const bool has_ticks = ember_str_find (heading, "Ticks") != nullptr;

  if (is_process_heading (heading))
    self->table = ember_str_find (heading, "TID") != nullptr ? TABLE_THREADS : TABLE_PROCESSES;
  else if (self->in_repeated_block || (!has_ticks && ember_str_find_first (heading, '%') == nullptr))
    self->table = TABLE_NONE;
  else if (ember_str_has_prefix (heading, "Subroutine") || ember_str_find (heading, "Method") != nullptr)
    self->table = TABLE_SUBROUTINES;
  else
    self->table = TABLE_OBJECTS;

  self->in_ticks[self->table] = has_ticks;
  self->n_columns = 0;
  while (self->n_columns < MAX_COLUMNS && heading.length > 0 &&
         add_column (self, ember_str_take_last_word (&heading), has_ticks))
    continue;
}

/* Names can contain blanks, so the cells are taken from the right. The source is optional. */
static bool
split_row (const Reader *self, EmberStr *row, EmberStr *cells, guint64 *values)
{
  for (guint i = 0; i < self->n_columns; i++)
    {
      const ColumnRole role = self->columns[i].role;
      EmberStr remaining_text = *row;

      cells[i] = ember_str_take_last_word (&remaining_text);
      values[i] = 0;
      const bool is_numeric = role != COLUMN_SKIPPED && ember_str_to_hundredths (cells[i], &values[i]);
      if (role == COLUMN_SOURCE && is_numeric)
        cells[i] = EMBER_STR_NONE;
      else if (!is_numeric && role != COLUMN_SOURCE && role != COLUMN_SKIPPED)
        return false;
      else
        *row = remaining_text;
    }
  *row = ember_str_trim (*row);
  return row->length > 0;
}

static void
add_sample (Reader *self, TableKind table, EmberFrameId frame, EmberThreadId thread, guint64 cost)
{
  g_array_append_vals (self->samples[table], &(EmberFlatSample){ frame, thread, EMBER_NO_DETAIL, cost }, 1);
}

static void
add_thread_samples (Reader *self, EmberStr name, const EmberStr *cells, const guint64 *values)
{
  EmberThreadInfo thread_info = { EMBER_NO_ID, EMBER_NO_ID, name, name, ember_str_is (name, "wait") };

  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].role == COLUMN_PID)
      thread_info.pid = (gint64) (values[i] / 100);
    else if (self->columns[i].role == COLUMN_TID)
      thread_info.tid = (gint64) (values[i] / 100);

  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].role == COLUMN_SPACE && values[i] > 0)
      {
        const EmberThreadId thread = ember_thread_table_add (self->flat_builder.thread_table, &thread_info);

        self->in_ticks[self->table] = ember_str_is_number (cells[i]);
        add_sample (self, self->table, self->columns[i].space_frame, thread, values[i]);
      }
}

static void
add_subroutine (Reader *self, EmberStr name, EmberStr source, guint64 cost)
{
  Object *object = self->object != EMBER_NONE ? &g_array_index (self->objects, Object, self->object) : nullptr;
  const guint64 key = ember_hash_pair (ember_hash (name), ember_hash (source) + self->object);
  EmberFlatSample sample = { .frame = ember_map_lookup (&self->subroutine_frames, key), .ticks = cost };

  if (sample.frame == EMBER_NONE)
    {
      /* The dot marks the code of a function, as opposed to its descriptor. */
      ember_str_strip_prefix (&name, ".");
      sample.frame = ember_flat_builder_get_address_frame (
          &self->flat_builder,
          ember_flat_builder_get_symbol_frame (&self->flat_builder,
                                               ember_str (object != nullptr ? object->path : nullptr), name),
          0, EMBER_NO_OFFSET, ember_symbols_add_string (self->flat_builder.import->symbols, source), 0);
      ember_map_add (&self->subroutine_frames, key, sample.frame);
    }
  if (object != nullptr)
    ember_subtract_saturating (&object->remaining_cost, cost);
  g_array_append_val (self->samples[TABLE_SUBROUTINES], sample);
}

static bool
parse_row (Reader *self, EmberStr row)
{
  EmberStr cells[MAX_COLUMNS], source = EMBER_STR_NONE;
  guint64 values[MAX_COLUMNS], cost = 0;

  if (!split_row (self, &row, cells, values))
    return false;

  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].role == COLUMN_COST)
      cost = values[i];
    else if (self->columns[i].role == COLUMN_SOURCE)
      source = cells[i];

  if (self->table == TABLE_OBJECTS)
    {
      Object *object = ensure_object (self, row);

      object->is_listed = true;
      if (!object->is_profiled)
        object->remaining_cost = object->cost = cost;
    }
  else if (self->table != TABLE_SUBROUTINES)
    add_thread_samples (self, row, cells, values);
  else if (cost > 0)
    add_subroutine (self, row, source, cost);
  return true;
}

/* As in "Total % For All Processes (KERNEL) = 64.70". */
static bool
parse_total (Reader *self, EmberStr line)
{
  EmberStr name = ember_str_slice_after (line, " For All Processes (");
  const char *closing = ember_str_find_last (name, ')');
  guint64 cost;

  self->table = TABLE_NONE;
  self->object = EMBER_NONE;
  self->in_repeated_block = closing == nullptr;
  if (self->in_repeated_block)
    return true;
  if (!ember_str_to_hundredths (ember_str_take_last_word (&line), &cost))
    return false;

  name = ember_str_slice_before (name, closing);
  if (ember_str_is (name, "USER") || ember_str_is (name, "KEX") || ember_str_is (name, "SH-LIBs"))
    return true;

  if (ember_str_is (name, "KERNEL"))
    name = ember_str (EMBER_KERNEL_MODULE);
  else if (ember_str_is (name, "JAVA"))
    name = ember_str (EMBER_JIT_MODULE);
  Object *object = ensure_object (self, name);
  object->is_profiled = true;
  object->remaining_cost = object->cost = cost;
  self->object = (guint32) (object - &g_array_index (self->objects, Object, 0));
  self->in_ticks[TABLE_SUBROUTINES] = ember_str_has_prefix (line, "Total Ticks");
  return true;
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;

  line = ember_str_trim_start (line);
  if (is_underline (line))
    {
      /* A second underline precedes the row of totals. */
      parse_heading (self, ember_str_from_gstring (self->previous_line));
      g_string_truncate (self->previous_line, 0);
      return true;
    }
  if (ember_str_strip_prefix (&line, "Total Samples ="))
    {
      self->table = TABLE_NONE;
      return ember_str_to_number (ember_str_take_word (&line), &self->total_samples);
    }
  if (ember_str_has_prefix (line, "Total ") && ember_str_find (line, " For ") != nullptr)
    return parse_total (self, line) && !ember_text_block_is_at_open_end (block);
  if (line.length == 0 || ember_str_has_prefix (line, "Profile:") || ember_str_has_prefix (line, "Total "))
    return line.length == 0 || ember_is_digit (ember_str_get_end (line)[-1]) ||
           !ember_text_block_is_at_open_end (block);

  g_string_truncate (self->previous_line, 0);
  if (self->table != TABLE_NONE && parse_row (self, line))
    return true;

  /* Headings have no digits, and do not come last. */
  ember_str_assign (self->previous_line, line);
  return self->table == TABLE_NONE ||
         (strpbrk (self->previous_line->str, "0123456789") == nullptr && !ember_text_block_is_at_open_end (block));
}

/* Long names are truncated in the table of objects. Such a row is identified by having the same cost as a profiled
 * object that is not listed. */
static void
add_remainders (Reader *self)
{
  g_auto (EmberMap) unlisted_costs = {};

  for (guint i = 0; i < self->objects->len; i++)
    if (!g_array_index (self->objects, Object, i).is_listed)
      ember_map_add (&unlisted_costs, g_array_index (self->objects, Object, i).cost, i);

  for (guint i = 0; i < self->objects->len; i++)
    {
      const Object *object = &g_array_index (self->objects, Object, i);

      if (object->remaining_cost > 0 &&
          (object->is_profiled || ember_map_lookup (&unlisted_costs, object->cost) == EMBER_NONE))
        add_sample (self, TABLE_SUBROUTINES,
                    ember_flat_builder_get_other_frame (&self->flat_builder, ember_str (object->path)), 0,
                    object->remaining_cost);
    }
}

/* Percentages are converted to samples if the file has a sample count, and to fractions otherwise. */
static void
add_metric (Reader *self, TableKind table, EmberMetricSpec spec, bool in_ticks)
{
  const bool is_fraction = !in_ticks && self->total_samples == 0;
  EmberFlatSample remainder = { .thread = ember_flat_builder_get_unknown_thread (&self->flat_builder),
                                .ticks = is_fraction ? EMBER_HUNDRED_PERCENT : self->total_samples };

  if (self->samples[table]->len == 0)
    return;

  spec.unit = is_fraction ? EMBER_UNIT_FRACTION : EMBER_UNIT_SAMPLES;
  spec.count_kind = is_fraction ? EMBER_COUNT_KIND_UNKNOWN : EMBER_COUNT_KIND_SAMPLES;
  EmberMetric *metric = ember_builder_add_metric (self->flat_builder.import->builder, &spec);
  ember_flat_builder_set_decimals (&self->flat_builder, is_fraction ? 4 : 0);
  for (guint i = 0; i < self->samples[table]->len; i++)
    {
      EmberFlatSample sample = g_array_index (self->samples[table], EmberFlatSample, i);

      if (in_ticks)
        sample.ticks /= 100;
      else if (!is_fraction)
        sample.ticks = ember_compute_percentage (self->total_samples, sample.ticks);
      if (table == TABLE_SUBROUTINES)
        sample.thread = remainder.thread;
      ember_subtract_saturating (&remainder.ticks, sample.ticks);
      ember_flat_builder_add_sample (&self->flat_builder, metric, &sample, 1);
    }
  remainder.frame = ember_flat_builder_get_other_frame (&self->flat_builder, EMBER_STR_NONE);
  ember_flat_builder_add_sample (&self->flat_builder, metric, &remainder, 1);
}

static void
add_metrics (Reader *self, guint64 n_lines)
{
  EmberBuilder *builder = self->flat_builder.import->builder;
  const TableKind thread_table = self->samples[TABLE_THREADS]->len > 0 ? TABLE_THREADS : TABLE_PROCESSES;

  add_remainders (self);
  add_metric (self, TABLE_SUBROUTINES, (EmberMetricSpec){ .id = "ticks", .label = _ ("Ticks by subroutine") },
              self->in_ticks[TABLE_SUBROUTINES] || self->in_ticks[TABLE_OBJECTS]);
  add_metric (self, thread_table,
              (EmberMetricSpec){ .id = "ticks-by-thread", .label = _ ("Ticks by thread"), .rank = 1 },
              self->in_ticks[thread_table]);

  const bool has_threads = self->samples[thread_table]->len > 0,
             has_subroutines = self->samples[TABLE_SUBROUTINES]->len > 0;
  if (has_threads ? self->total_samples == 0 && !self->in_ticks[thread_table] : !has_subroutines)
    ember_text_add_early_end_notice (self->flat_builder.import, n_lines);
  if (self->total_samples > 0 && !self->in_ticks[thread_table])
    ember_builder_add_notice (builder, "rounded-values", nullptr, _ ("Rounded figures"), "%s",
                              _ ("The report gives percentages with two decimals, so the counts are estimates. For "
                                 "exact ticks, run tprof with -z."));
  if (has_threads && has_subroutines)
    ember_builder_add_notice (
        builder, "separate-breakdowns", nullptr, _ ("Threads are in another metric"), "%s",
        _ ("The report counts the same ticks once by subroutine and once by thread, and does not say which thread ran "
           "which subroutine. For processes and threads, choose the metric “Ticks by thread” (ticks-by-thread)."));
}

static bool
import_report (EmberImport *import, GError **error)
{
  g_autoptr (GString) previous_line = g_string_new (nullptr);
  g_autoptr (GArray) objects = g_array_new (false, false, sizeof (Object));
  Reader self = { .previous_line = previous_line, .objects = objects, .object = EMBER_NONE };
  guint64 n_lines;

  ember_flat_builder_init (&self.flat_builder, import);
  for (TableKind table = 0; table < N_TABLES; table++)
    self.samples[table] = g_array_new (false, false, sizeof (EmberFlatSample));

  const bool success = ember_text_read_lines (import, parse_line, &self, &n_lines, error);
  add_metrics (&self, n_lines);

  for (TableKind table = 0; table < N_TABLES; table++)
    g_array_unref (self.samples[table]);
  ember_map_clear (&self.object_index);
  ember_map_clear (&self.subroutine_frames);
  ember_flat_builder_clear (&self.flat_builder);
  return success;
}

const EmberFormat ember_format_aix_tprof = {
  .id = "aix-tprof", .name = N_ ("AIX tprof report"), .probe = probe_format, .import = import_report
};
