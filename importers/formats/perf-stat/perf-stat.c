/* The output of `perf stat`, as totals or, with -I, by interval: see perf-stat(1). It has no stacks or symbols. Each
 * event is a metric with a sample for each value, including zeros; a missing value has no sample. The statistics that
 * perf derives are skipped, since some versions print wrong ones. */
#include <glib/gi18n.h>

#include "importers/common/thread-table.h"
#include "importers/formats/format.h"
#include "importers/formats/perf-stat/csv-fields.h"
#include "importers/formats/perf-stat/record.h"
#include "importers/io/line-reader.h"
#include "model/base/hash.h"

static constexpr guint MAX_COUNTERS = 4096;
#define TOTALS_PREFIX "Performance counter stats for"
#define START_PREFIX "# started on"

typedef struct
{
  EmberCounter counter;
  EmberMetric *metric;
  guint64 factor;
  bool is_fractional; /* its weights are hundredths */
  guint64 n_records;
} CounterEntry;

/* An event in one CPU or thread. */
typedef struct
{
  guint32 counter_index;
  EmberThreadId thread;
  guint64 interval_index; /* of its last record */
  guint32 n_repeats;
} Series;

typedef struct
{
  EmberImport *import;
  EmberWriter *writers[2]; /* indexed by `is_fractional` */
  EmberThreadTable *thread_table;
  GArray *counters, *series;
  EmberMap counter_map, series_map;

  bool has_started;
  bool in_totals;
  guint64 interval_index; /* incremented for each interval and each capture */
  guint n_captures;
  bool is_new_capture;
  gint64 origin;        /* the start time of the first interval */
  gint64 capture_start; /* the sum of the durations of the previous captures */
  gint64 start, end;    /* of the interval, relative to `capture_start` */
  bool has_intervals;
  GString *separator; /* of the capture, if that is CSV */
  gsize n_separators; /* in the last line, if that was CSV */
} Reader;

static bool
has_count (EmberPerfStatForm form)
{
  return form != EMBER_PERF_STAT_FORM_NONE && form != EMBER_PERF_STAT_FORM_COMMENT;
}

static bool
probe_format (EmberStr head)
{
  bool has_started = false;
  guint n_records = 0;
  EmberPerfStatRecord record;
  EmberStr line;

  while (n_records < 2 && ember_text_take_line (&head, &line))
    {
      line = ember_str_trim_start (line);
      if (ember_str_has_prefix (line, TOTALS_PREFIX) && ember_str_has_suffix (line, ":"))
        return true;

      const EmberPerfStatForm form = ember_perf_stat_record_parse (&record, line, EMBER_STR_NONE);
      /* A blank separator also matches the rows of unrelated tables. */
      if (ember_str_is (record.separator, " ") && !has_started && record.time == EMBER_NO_TIME &&
          record.unit.length == 0)
        n_records += record.is_unambiguous;
      else if (has_count (form) && (record.is_unambiguous || (has_started && form == EMBER_PERF_STAT_FORM_CSV)))
        n_records += has_started || form != EMBER_PERF_STAT_FORM_TEXT ? 2 : 1;
      has_started |= ember_str_has_prefix (line, START_PREFIX) ||
                     (ember_str_has_prefix (line, "#") && ember_str_has_suffix (line, "unit events"));
    }
  return n_records >= 2;
}

/* An excerpt of a long capture does not begin at 0; its first interval is then longer than the next two together.
 * Returns the estimated start time, or 0. */
static gint64
find_origin (EmberStr head)
{
  gint64 end_times[3];
  guint n_times = 0;
  EmberPerfStatRecord record;
  EmberStr line;

  while (n_times < G_N_ELEMENTS (end_times) && ember_text_take_line (&head, &line))
    if (has_count (ember_perf_stat_record_parse (&record, ember_str_trim_start (line), EMBER_STR_NONE)) &&
        record.time != EMBER_NO_TIME && (n_times == 0 || record.time != end_times[n_times - 1]))
      end_times[n_times++] = record.time;

  if (n_times == 3 && end_times[0] < end_times[1] && end_times[1] < end_times[2] &&
      end_times[0] > end_times[2] - end_times[0])
    return end_times[0] - (end_times[1] - end_times[0]);
  return 0;
}

/* Returns the separator of the first well-formed CSV line, so that a malformed one before it is recognized too. */
static EmberStr
find_first_separator (EmberStr head)
{
  EmberPerfStatRecord record = { .separator = EMBER_STR_NONE };
  EmberStr line;

  while (record.separator.length == 0 && ember_text_take_line (&head, &line))
    ember_perf_stat_record_parse (&record, ember_str_trim_start (line), EMBER_STR_NONE);
  return record.separator;
}

static void
set_unit (CounterEntry *entry, const EmberPerfStatRecord *record)
{
  static const struct
  {
    const char *name;
    EmberUnit unit;
    guint64 factor;
  } units[] = {
    { "msec", EMBER_UNIT_NANOSECONDS, 1000000 },
    { "ns", EMBER_UNIT_NANOSECONDS, 1 },
    { "MiB", EMBER_UNIT_BYTES, 1 << 20 },
    { "MB", EMBER_UNIT_BYTES, 1000000 },
    { "Bytes", EMBER_UNIT_BYTES, 1 },
    { "Joules", EMBER_UNIT_JOULES, 100 },
  };
  const char *id = entry->counter.id;
  /* Old versions print no unit for the clocks, which are in milliseconds. */
  const bool is_clock = record->unit.length == 0 &&
                        (g_str_has_prefix (id, "task-clock") || g_str_has_prefix (id, "cpu-clock")) &&
                        record->value.decimals > 0;

  entry->factor = record->unit.length > 0 ? 100 : 1;
  entry->counter.unit = EMBER_UNIT_EVENTS;
  if (strstr (id, "cycles") != nullptr)
    entry->counter.unit = EMBER_UNIT_CYCLES;
  else if (g_str_has_prefix (id, "inst") || strstr (id, "/instructions") != nullptr)
    entry->counter.unit = EMBER_UNIT_INSTRUCTIONS;
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (ember_str_is (record->unit, units[i].name) || (is_clock && i == 0))
      {
        entry->counter.unit = units[i].unit;
        entry->factor = units[i].factor;
      }
  entry->is_fractional = entry->factor == 100;
}

static guint64
hash_event (const EmberPerfStatRecord *record)
{
  return ember_hash_pair (ember_hash (record->event), ember_hash (record->pmu));
}

/* An event that was requested twice is two counters. Returns EMBER_NONE if MAX_COUNTERS is reached. */
static guint32
ensure_counter (Reader *self, const EmberPerfStatRecord *record, guint32 repeat_index)
{
  const guint64 key = ember_hash_pair (hash_event (record), repeat_index);
  CounterEntry entry = { .counter.state = record->state };

  if (ember_map_lookup (&self->counter_map, key) != EMBER_NONE || self->counters->len == MAX_COUNTERS)
    return ember_map_lookup (&self->counter_map, key);

  g_autofree char *event = ember_perf_stat_record_dup_event (record);
  g_autofree char *id = repeat_index > 0 ? g_strdup_printf ("%s#%u", event, repeat_index + 1) : g_strdup (event);
  entry.counter.id = ember_symbols_add_string (self->import->symbols, ember_str (id));
  set_unit (&entry, record);
  entry.metric = ember_builder_add_metric (
      self->import->builder,
      &(EmberMetricSpec){
          .id = id, .unit = entry.counter.unit, .count_kind = EMBER_COUNT_KIND_UNKNOWN, .rank = self->counters->len });
  g_array_append_val (self->counters, entry);
  return ember_map_add (&self->counter_map, key, self->counters->len - 1);
}

static EmberThreadId
add_scope_thread (Reader *self, const EmberPerfStatRecord *record)
{
  const char *dash = ember_str_find_last (record->scope, '-');
  g_autoptr (GString) name = g_string_new (ember_str_is_number (record->scope) ? "CPU" : nullptr);
  EmberThreadInfo thread_info = EMBER_THREAD_INFO_UNKNOWN;
  guint64 tid;

  if (dash != nullptr && ember_str_to_number (ember_str_slice_from (record->scope, dash + 1), &tid) &&
      tid <= G_MAXINT64)
    thread_info.tid = (gint64) tid;
  ember_str_append (name,
                    thread_info.tid != EMBER_NO_ID ? ember_str_slice_before (record->scope, dash) : record->scope);
  if (name->len > 0 && record->cgroup.length > 0)
    g_string_append_c (name, ' ');
  ember_str_append (name, record->cgroup);
  thread_info.thread = ember_str_from_gstring (name);
  return ember_thread_table_add (self->thread_table, &thread_info);
}

static Series *
ensure_series (Reader *self, const EmberPerfStatRecord *record, guint32 repeat_index)
{
  const guint64 fields[] = { hash_event (record), ember_hash (record->scope), ember_hash (record->cgroup),
                             repeat_index };
  const guint64 key = XXH3_64bits (fields, sizeof fields);
  guint32 index = ember_map_lookup (&self->series_map, key);

  if (index == EMBER_NONE)
    {
      const guint32 counter_index = ensure_counter (self, record, repeat_index);

      if (counter_index == EMBER_NONE)
        return nullptr;
      index = ember_map_add (&self->series_map, key, self->series->len);
      g_array_append_vals (self->series,
                           &(Series){ .counter_index = counter_index, .thread = add_scope_thread (self, record) }, 1);
    }
  return &g_array_index (self->series, Series, index);
}

/* Captures that were appended to one file become consecutive. Returns false if their total time overflows. */
static bool
advance_time (Reader *self, gint64 time)
{
  if (self->is_new_capture || (time != EMBER_NO_TIME && time < self->end))
    {
      if (self->capture_start > G_MAXINT64 / 2)
        return false;
      self->capture_start += self->end;
      self->start = self->end = self->n_captures == 0 && time >= self->origin ? self->origin : 0;
      self->is_new_capture = false;
      self->n_captures++;
      self->interval_index++;
    }
  if (time != EMBER_NO_TIME && time != self->end)
    {
      self->start = self->end;
      self->end = time;
      self->has_intervals = true;
      self->interval_index++;
    }
  return true;
}

static bool
add_record (Reader *self, const EmberPerfStatRecord *record)
{
  Series *series = advance_time (self, record->time) ? ensure_series (self, record, 0) : nullptr;
  EmberSample sample = { .time = EMBER_NO_TIME, .cost.count = 1, .stack = EMBER_STACK_NO_STACK };

  if (series == nullptr)
    return false;

  series->n_repeats = series->interval_index == self->interval_index ? series->n_repeats + 1 : 0;
  series->interval_index = self->interval_index;
  if (series->n_repeats > 0)
    series = ensure_series (self, record, series->n_repeats);
  if (series == nullptr)
    return false;

  CounterEntry *entry = &g_array_index (self->counters, CounterEntry, series->counter_index);
  if (record->state != EMBER_COUNTER_COUNTED)
    {
      entry->counter.n_missing++;
      return true;
    }

  /* A missing value may have come without its unit. */
  if (entry->n_records++ == 0)
    {
      set_unit (entry, record);
      entry->metric->spec.unit = entry->counter.unit;
    }

  entry->counter.state = EMBER_COUNTER_COUNTED;
  entry->counter.running += record->running;
  sample.cost.weight = ember_decimal_scale (record->value, entry->factor);
  sample.thread = series->thread;
  if (record->time != EMBER_NO_TIME)
    {
      sample.time = self->capture_start + self->start;
      sample.duration = self->end - self->start;
    }
  ember_writer_add_sample (self->writers[entry->is_fractional], entry->metric, &sample);
  return true;
}

/* As in "0.0392 +- 0.0001 seconds time elapsed". These may have three decimals, and are never grouped. */
static double
parse_seconds (EmberStr line)
{
  g_autofree char *number = g_strdelimit (ember_str_dup (ember_str_take_word (&line)), ",", '.');
  const double seconds = g_ascii_strtod (number, nullptr);

  return seconds > 0 && seconds < 1e9 ? seconds : 0;
}

static void
parse_elapsed (Reader *self, EmberStr line)
{
  EmberProfile *profile = ember_builder_get_profile (self->import->builder);
  const double seconds = parse_seconds (line);

  if (profile->elapsed < G_MAXINT64 / 2)
    profile->elapsed += (gint64) (seconds * 1e9 + 0.5);
  self->in_totals = false;
}

static bool
has_csv_count_shape (const Reader *self, EmberStr line)
{
  const EmberStr separator = ember_str_from_gstring (self->separator);

  /* The value, the unit, the event, the run time and the running share. */
  return separator.length > 0 && ember_csv_count_separators (line, separator) >= 4 &&
         (ember_csv_find_separator (line).length > 0 || ember_perf_stat_record_has_count_prefix (line));
}

/* Whether a line that could not be parsed is a count, and not the program's output or perf's advice. */
static bool
is_malformed_count (const Reader *self, const EmberPerfStatRecord *record, EmberStr line)
{
  if (record->time != EMBER_NO_TIME || line.data[0] == '{')
    return true;
  return self->in_totals ? ember_perf_stat_record_has_count_prefix (line) : has_csv_count_shape (self, line);
}

/* Returns how many separators the next line must have to be complete. The count is constant only if no field can
 * contain the separator, so the result is 0 for the others. */
static gsize
count_required_separators (const EmberPerfStatRecord *record, EmberStr line)
{
  if (!ember_str_has_only_bytes (record->separator, ",;|"))
    return 0;
  return ember_csv_count_separators (line, record->separator) -
         ember_csv_count_separators (record->event, record->separator);
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;
  EmberPerfStatRecord record;
  const bool is_first_field_empty = self->separator->len > 0 && ember_str_has_prefix (line, self->separator->str);

  line = ember_str_trim_start (line);
  if (line.length == 0 || line.data[0] == '#')
    {
      if (ember_str_has_prefix (line, START_PREFIX))
        self->has_started = self->is_new_capture = true;
      return true;
    }
  if (ember_str_strip_prefix (&line, TOTALS_PREFIX))
    {
      ember_str_strip_suffix (&line, ":");
      if (self->n_captures == 0)
        ember_builder_add_metadata (self->import->builder, "target", _ ("Counted"), ember_str_trim (line));
      self->has_started = self->in_totals = true;
      self->is_new_capture |= !self->has_intervals;
      g_string_truncate (self->separator, 0);
      return true;
    }
  if (self->in_totals && ember_str_find (line, "seconds time elapsed") != nullptr)
    {
      parse_elapsed (self, line);
      return true;
    }
  if (ember_str_has_suffix (line, " seconds user") || ember_str_has_suffix (line, " seconds sys"))
    {
      ember_builder_add_measurement (self->import->builder,
                                     ember_str_has_suffix (line, "user") ? "user-seconds" : "system-seconds",
                                     (EmberPoint){ 0, parse_seconds (line) });
      return true;
    }

  if (ember_text_block_is_at_open_end (block) && self->separator->len > 0 &&
      ember_csv_count_separators (line, ember_str_from_gstring (self->separator)) < self->n_separators)
    return false;
  const EmberPerfStatForm form = ember_perf_stat_record_parse (&record, line, ember_str_from_gstring (self->separator));
  self->n_separators = 0;
  /* With a blank as the separator, trimming removed the empty fields before a derived value. */
  if (is_first_field_empty && record.time == EMBER_NO_TIME && record.separator.length == 0)
    return true;
  if (record.separator.length > 0)
    {
      if (record.separator.data != self->separator->str)
        ember_str_assign (self->separator, record.separator);
      self->n_separators = count_required_separators (&record, line);
    }
  self->has_started |= record.is_unambiguous || has_csv_count_shape (self, line);
  if (form == EMBER_PERF_STAT_FORM_COMMENT || !self->has_started ||
      (form == EMBER_PERF_STAT_FORM_NONE && self->in_totals && ember_str_has_suffix (line, "#")))
    return true;
  if (form == EMBER_PERF_STAT_FORM_NONE ||
      (form == EMBER_PERF_STAT_FORM_TEXT && record.time == EMBER_NO_TIME && !self->in_totals))
    return !is_malformed_count (self, &record, line);

  /* Totals after intervals repeat them. */
  return record.is_summary || (self->has_intervals && record.time == EMBER_NO_TIME) || add_record (self, &record);
}

static void
append_name (GString *list, const char *name)
{
  if (list->len < 200)
    g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", name);
  else if (!g_str_has_suffix (list->str, "…"))
    g_string_append (list, ", …");
}

static void
add_counters (Reader *self)
{
  EmberBuilder *builder = self->import->builder;
  EmberProfile *profile = ember_builder_get_profile (builder);
  g_autoptr (GString) missing_names = g_string_new (nullptr), multiplexed_names = g_string_new (nullptr);

  for (guint i = 0; i < self->counters->len; i++)
    {
      CounterEntry *entry = &g_array_index (self->counters, CounterEntry, i);

      entry->counter.running /= (double) MAX (entry->n_records, 1);
      g_array_append_val (profile->counters, entry->counter);
      if (entry->counter.n_missing > 0)
        append_name (missing_names, entry->counter.id);
      if (entry->n_records > 0 && entry->counter.running < 0.9999)
        append_name (multiplexed_names, entry->counter.id);
      if (profile->elapsed == 0 && g_str_equal (entry->counter.id, "duration_time"))
        profile->elapsed = (gint64) MIN (entry->metric->total.weight, G_MAXINT64);
    }

  if (missing_names->len > 0)
    ember_builder_add_notice (
        builder, "not-counted", nullptr, _ ("Counts missing"),
        _ ("perf has no value, in some or all readings, for: %s. These are missing, not zero. Virtual machines often "
           "lack hardware counters, and nothing is counted while the program sleeps."),
        missing_names->str);
  if (multiplexed_names->len > 0)
    ember_builder_add_notice (
        builder, "multiplexed", nullptr, _ ("Counts estimated"),
        _ ("These events shared a hardware counter, and perf scaled their counts up: %s. Count fewer events at once."),
        multiplexed_names->str);
  if (self->n_captures > 1)
    ember_builder_add_notice (builder, "several-runs", nullptr, _ ("Several runs"),
                              _ ("The file holds %s runs, which are shown one after another and added up. To compare "
                                 "them, write each to its own file."),
                              ember_format_count (self->n_captures).text);
}

static bool
import_counts (EmberImport *import, GError **error)
{
  EmberProfile *profile = ember_builder_get_profile (import->builder);
  g_autoptr (EmberThreadTable) thread_table = ember_thread_table_new (import->symbols);
  g_autoptr (GArray) counters = g_array_new (false, false, sizeof (CounterEntry));
  g_autoptr (GArray) series = g_array_new (false, false, sizeof (Series));
  g_autoptr (GString) separator = g_string_new (nullptr);
  Reader self = { .import = import,
                  .separator = separator,
                  .writers = { ember_writer_new (import->builder), ember_writer_new (import->builder) },
                  .thread_table = thread_table,
                  .counters = counters,
                  .series = series,
                  .is_new_capture = true,
                  .origin = find_origin (ember_input_get_head (import->input)) };
  guint64 n_lines;

  ember_str_assign (separator, find_first_separator (ember_input_get_head (import->input)));
  ember_writer_set_decimals (self.writers[true], 2);
  const bool success = ember_text_read_lines (import, parse_line, &self, &n_lines, error);
  for (gsize i = 0; i < G_N_ELEMENTS (self.writers); i++)
    ember_writer_free (self.writers[i]);
  ember_map_clear (&self.counter_map);
  ember_map_clear (&self.series_map);

  profile->kind = EMBER_CAPTURE_KIND_FLAT;
  add_counters (&self);
  if (self.has_intervals)
    ember_builder_extend_time_range (import->builder, MIN (self.origin, self.capture_start + self.end),
                                     self.capture_start + self.end);

  if (self.in_totals)
    ember_text_add_early_end_notice (import, n_lines);
  else if (counters->len == 0)
    ember_builder_add_notice (import->builder, "no-samples", nullptr, _ ("No counts"), "%s",
                              _ ("This output of perf stat holds no counts. Run it without --metric-only."));
  return success;
}

const EmberFormat ember_format_perf_stat = {
  .id = "perf-stat", .name = N_ ("perf stat counts"), .probe = probe_format, .import = import_counts
};
