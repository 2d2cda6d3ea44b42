/* java.hprof.txt, the text that the HPROF agent of JDK 8 and earlier writes.
 *
 *     TRACE 300001: (thread=200001)
 *     <tab>Shop.bestAuthor(Shop.java:23)
 *     CPU SAMPLES BEGIN (total = 566) Sat Jan  2 07:06:07 2027
 *     rank   self  accum   count trace method
 *        1 25.97% 25.97%     147 300001 Shop.bestAuthor
 *     CPU SAMPLES END
 *
 * In the table CPU TIME the count is of calls, and the time is given only as a percentage. Tables are cumulative, so
 * the last of each kind is read. The file has no sample times, and omits the rows below the agent's cutoff. */
#include <glib/gi18n.h>

#include "importers/common/names/java.h"
#include "importers/formats/format.h"
#include "importers/formats/hprof/traces.h"
#include "importers/io/line-reader.h"

typedef enum
{
  TABLE_SAMPLES,
  TABLE_TIMES,
  TABLE_SITES,
  N_TABLES,
  TABLE_SKIPPED = N_TABLES,
  TABLE_NONE
} TableKind;

typedef struct
{
  guint32 trace;
  EmberDetailId detail;
  guint64 share;     /* in hundredths of a percent */
  guint64 values[4]; /* the count; or live bytes and objects, and allocated bytes and objects */
} Row;

typedef struct
{
  GArray *rows;
  guint64 total;
  guint64 cumulative_share; /* of the last row */
} Table;

typedef struct
{
  EmberImport *import;
  EmberWriter *writer;
  EmberHprofTraces *traces;
  bool in_records; /* past the preamble, which contains the keywords of records */
  bool in_trace;
  bool has_skipped_tables;
  TableKind kind;
  Table open_table;
  Table tables[N_TABLES];
  EmberMetric *metrics[6];
  guint64 n_truncated[6];
  guint n_metrics;
} Reader;

static bool
probe_format (EmberStr head)
{
  EmberStr line;

  while (ember_text_take_line (&head, &line))
    if (ember_str_has_prefix (line, "JAVA PROFILE 1.0") && ember_str_find (line, ", created ") != nullptr)
      return ember_str_find_first (line, '\0') == nullptr;
  return false;
}

static bool
is_in_table (const Reader *self)
{
  return self->kind != TABLE_SKIPPED && self->kind != TABLE_NONE;
}

static void
end_table (Reader *self)
{
  if (is_in_table (self))
    {
      const Table previous_table = self->tables[self->kind];

      self->tables[self->kind] = self->open_table;
      self->open_table = previous_table;
    }
  self->kind = TABLE_NONE;
}

static bool
begin_table (Reader *self, EmberStr line)
{
  EmberStr total = ember_str_slice_after (line, " BEGIN (");

  self->kind = TABLE_SKIPPED;
  if (ember_str_has_prefix (line, "CPU SAMPLES"))
    self->kind = TABLE_SAMPLES;
  else if (ember_str_has_prefix (line, "CPU TIME"))
    self->kind = TABLE_TIMES;
  else if (ember_str_has_prefix (line, "SITES"))
    self->kind = TABLE_SITES;
  self->has_skipped_tables |= self->kind == TABLE_SKIPPED;
  self->in_trace = false;
  self->open_table = (Table){ .rows = g_array_set_size (self->open_table.rows, 0) };

  ember_str_strip_prefix (&total, "total = ");
  total = ember_str_take_until (&total, ')');
  return self->kind == TABLE_SITES || self->kind == TABLE_SKIPPED ||
         ember_str_to_number (ember_str_take_word (&total), &self->open_table.total);
}

static bool
take_share (EmberStr *line, guint64 *share)
{
  EmberStr word = ember_str_take_word (line);

  return ember_str_strip_suffix (&word, "%") && ember_str_to_hundredths (word, share) &&
         *share <= (guint64) 2 * EMBER_HUNDRED_PERCENT;
}

/* Version 1.0 has neither counts nor traces, only the method. */
static bool
parse_legacy_row (Reader *self, EmberStr method, Row *row)
{
  const EmberFunctionId function = ember_java_add_symbol (self->import->symbols, method, true);

  if (function == EMBER_NONE)
    return false;

  row->trace = ember_hprof_traces_add_leaf (
      self->traces, ember_symbols_add_function_frame (self->import->symbols, function, EMBER_FRAME_KIND_COMPILED));
  row->values[0] = ember_compute_percentage (self->open_table.total, row->share);
  return true;
}

static bool
parse_values (Reader *self, EmberStr line, Row *row)
{
  guint64 id;

  for (guint i = 0; i < (self->kind == TABLE_SITES ? 4 : 1); i++)
    if (!ember_str_to_number (ember_str_take_word (&line), &row->values[i]))
      return false;
  if (!ember_str_to_number (ember_str_take_word (&line), &id) || line.length == 0)
    return false;

  if (self->kind == TABLE_SITES)
    row->detail = ember_java_add_class_detail (self->import->symbols, ember_str_trim (line));
  row->trace = ember_hprof_traces_find (self->traces, id);
  return row->trace != EMBER_NONE;
}

static bool
parse_row (Reader *self, EmberStr line)
{
  const EmberStr rank = ember_str_take_word (&line);
  Row row = {};
  bool is_valid;

  if (!ember_str_is_number (rank))
    return ember_str_is (rank, "rank") || ember_str_is (rank, "percent");
  if (!take_share (&line, &row.share) || !take_share (&line, &self->open_table.cumulative_share))
    return false;

  line = ember_str_trim_start (line);
  if (self->kind == TABLE_SAMPLES && line.length > 0 && !ember_is_digit (line.data[0]))
    is_valid = parse_legacy_row (self, line, &row);
  else
    is_valid = parse_values (self, line, &row);
  if (is_valid)
    g_array_append_val (self->open_table.rows, row);
  return is_valid;
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;
  EmberStr text = ember_str_trim_start (line);

  if (text.length == 0)
    return true;
  if (self->in_trace && text.length < line.length)
    return ember_hprof_traces_add_frame (self->traces, text);

  /* The preamble and its delimiter may have been deleted, so a well-formed record also ends it. */
  if (self->kind == TABLE_NONE && ember_str_strip_prefix (&text, "TRACE "))
    {
      self->in_trace = ember_hprof_traces_open (self->traces, text);
      self->in_records |= self->in_trace;
      return self->in_trace || !self->in_records;
    }
  if (self->kind == TABLE_NONE && ember_str_strip_prefix (&text, "THREAD "))
    return ember_str_has_prefix (text, "END") || ember_hprof_traces_add_thread (self->traces, text) ||
           !self->in_records;
  if (g_ascii_isupper (line.data[0]) &&
      (ember_str_find (line, " BEGIN (") != nullptr || ember_str_has_suffix (line, " BEGIN")))
    return begin_table (self, line);

  if (self->kind == TABLE_NONE)
    {
      const bool is_preamble = !self->in_records;

      self->in_records |= ember_str_is (line, "--------");
      return is_preamble;
    }
  if (g_ascii_isupper (line.data[0]) && ember_str_has_suffix (line, " END"))
    end_table (self);
  return !is_in_table (self) || parse_row (self, text);
}

/* `total` is 0 if the table states none. The remainder after the rows is below the agent's cutoff, and becomes
 * [other]. */
static void
add_metric (Reader *self, TableKind kind, guint value_index, guint64 total, EmberMetricSpec spec)
{
  const Table *table = &self->tables[kind];
  const guint index = self->n_metrics++;
  guint64 remainder = total;
  EmberSample sample = { .time = EMBER_NO_TIME };

  spec.rank = index;
  self->metrics[index] = ember_builder_add_metric (self->import->builder, &spec);
  for (guint i = 0; i < table->rows->len; i++)
    {
      const Row *row = &g_array_index (table->rows, Row, i);

      sample.cost = (EmberCost){ row->values[value_index], row->values[value_index] };
      if (kind == TABLE_TIMES)
        sample.cost.weight = ember_compute_percentage (total, row->share);
      sample.detail = row->detail;
      if (ember_cost_is_zero (sample.cost))
        continue;

      if (ember_hprof_traces_fill_sample (self->traces, row->trace, kind == TABLE_TIMES, &sample))
        self->n_truncated[index] += sample.cost.count;
      ember_writer_add_sample (self->writer, self->metrics[index], &sample);
      ember_subtract_saturating (&remainder, sample.cost.weight);
    }

  if (remainder > 0)
    {
      sample = (EmberSample){ .time = EMBER_NO_TIME, .cost = { remainder, kind == TABLE_TIMES ? 0 : remainder } };
      ember_hprof_traces_fill_sample (
          self->traces,
          ember_hprof_traces_add_leaf (self->traces, ember_symbols_add_pseudo_frame (self->import->symbols, "[other]")),
          false, &sample);
      ember_writer_add_sample (self->writer, self->metrics[index], &sample);
    }
}

/* The table of sites has no total, but its percentages are of the live bytes. */
static guint64
estimate_live_bytes (const Table *sites)
{
  double listed_bytes = 0;

  for (guint i = 0; i < sites->rows->len; i++)
    listed_bytes += (double) g_array_index (sites->rows, Row, i).values[0];
  if (sites->cumulative_share == 0 || sites->cumulative_share >= EMBER_HUNDRED_PERCENT)
    return 0;
  return (guint64) MIN (listed_bytes * EMBER_HUNDRED_PERCENT / (double) sites->cumulative_share + 0.5, 0x1p63);
}

static void
add_metrics (Reader *self)
{
  EmberMetricSpec sites = { .detail_label = _ ("Class"), .count_kind = EMBER_COUNT_KIND_UNKNOWN };
  const char *const ids[] = { "live", "live-objects", "alloc", "alloc-objects" };
  const char *const labels[] = { _ ("Live bytes"), _ ("Live objects"), _ ("Allocated bytes"), _ ("Allocated objects") };
  const guint64 nanoseconds = ember_multiply_saturating (self->tables[TABLE_TIMES].total, 1000000);

  add_metric (self, TABLE_SAMPLES, 0, self->tables[TABLE_SAMPLES].total,
              (EmberMetricSpec){ .id = "cpu", .label = _ ("CPU") });
  add_metric (
      self, TABLE_TIMES, 0, nanoseconds,
      (EmberMetricSpec){
          .id = "time", .label = _ ("Time"), .unit = EMBER_UNIT_NANOSECONDS, .count_kind = EMBER_COUNT_KIND_CALLS });
  for (guint value_index = 0; value_index < G_N_ELEMENTS (ids); value_index++)
    {
      sites.id = ids[value_index];
      sites.label = labels[value_index];
      sites.unit = value_index % 2 == 0 ? EMBER_UNIT_BYTES : EMBER_UNIT_OBJECTS;
      add_metric (self, TABLE_SITES, value_index,
                  value_index == 0 ? estimate_live_bytes (&self->tables[TABLE_SITES]) : 0, sites);
    }
}

static void
add_notices (const Reader *self, bool is_unfinished, guint64 n_lines)
{
  EmberBuilder *builder = self->import->builder;
  const Table *sites = &self->tables[TABLE_SITES];
  bool is_empty = true;

  for (guint i = 0; i < self->n_metrics; i++)
    {
      is_empty &= ember_cost_is_zero (self->metrics[i]->total);
      ember_builder_add_truncation_notice (builder, self->metrics[i], self->n_truncated[i],
                                           _ ("Record with a larger depth, such as depth=64."));
    }

  if (is_unfinished)
    ember_text_add_early_end_notice (self->import, n_lines);
  else if (is_empty)
    ember_builder_add_notice (builder, "no-samples", nullptr, _ ("No samples"),
                              _ ("The %s lines of this HPROF file hold no table of CPU samples, times or allocation "
                                 "sites. Record with cpu=samples, and let the JVM exit."),
                              ember_format_count (n_lines).text);
  if (self->has_skipped_tables)
    ember_builder_add_notice (builder, "skipped-records", nullptr, _ ("Parts not read"), "%s",
                              _ ("The heap dump and the tables of monitors in this file are not read."));
  if (sites->rows->len > 0 && sites->cumulative_share < EMBER_HUNDRED_PERCENT)
    ember_builder_add_notice (builder, "clipped-rows", nullptr, _ ("Small sites left out"),
                              _ ("The listed allocation sites hold %s of the live bytes. What the others allocated is "
                                 "not in the file. Record with cutoff=0."),
                              ember_format_share (sites->cumulative_share, EMBER_HUNDRED_PERCENT).text);
}

static bool
import_text (EmberImport *import, GError **error)
{
  Reader self = { .import = import, .writer = ember_writer_new (import->builder), .kind = TABLE_NONE };
  g_autoptr (EmberHprofTraces) traces = self.traces = ember_hprof_traces_new (import->symbols, self.writer);
  guint64 n_lines;

  self.open_table.rows = g_array_new (false, false, sizeof (Row));
  for (TableKind kind = 0; kind < N_TABLES; kind++)
    self.tables[kind].rows = g_array_new (false, false, sizeof (Row));

  const bool success = ember_text_read_lines (import, parse_line, &self, &n_lines, error);
  const bool is_unfinished = self.kind != TABLE_NONE;
  if (is_in_table (&self) && self.tables[self.kind].rows->len == 0)
    end_table (&self);

  add_metrics (&self);
  ember_writer_free (self.writer);
  add_notices (&self, is_unfinished, n_lines);

  g_array_unref (self.open_table.rows);
  for (TableKind kind = 0; kind < N_TABLES; kind++)
    g_array_unref (self.tables[kind].rows);
  return success;
}

const EmberFormat ember_format_hprof = {
  .id = "hprof", .name = N_ ("HPROF text"), .probe = probe_format, .import = import_text
};
