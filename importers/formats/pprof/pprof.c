/* pprof's protocol buffer, as described in profile.proto beside this file. A sample is a stack with one value for each
 * column, and each column is a metric. Samples have no times. */

#include <glib/gi18n.h>

#include "importers/common/call-paths.h"
#include "importers/formats/format.h"
#include "importers/formats/pprof/events.h"
#include "importers/formats/pprof/labels.h"
#include "importers/formats/pprof/locations.h"
#include "importers/formats/pprof/units.h"
#include "model/base/parallel.h"

/* A one-byte id can refer to a location with any number of inlined frames. Real files stay below this average. */
static constexpr gsize MAX_FRAMES_PER_BYTE = 64;
static constexpr guint MAX_COLUMNS = 1024;
static constexpr guint MAX_DECIMALS = 9;

typedef struct
{
  EmberMetric *metric;          /* nullptr for the count column of an export */
  EmberMetric *negative_metric; /* for negative values, as in a difference of two profiles */
  guint64 scale;
  gssize count_column; /* the index of the column with the sample counts, or -1 */
} Column;

typedef struct
{
  EmberWriter *writer;
  GArray *stack;
  EmberPprofLabelCache labels;
  EmberMap call_paths;
  guint64 n_corrupt;
  gsize corrupt_offset;
} WorkerState;

typedef struct
{
  EmberImport *import;
  EmberPprofMessage *message;
  EmberPprofLocations locations;
  EmberPprofLabels labels;
  Column *columns;
  guint decimals;
  bool is_call_flow;
  WorkerState workers[EMBER_MAX_WORKERS];
} Reader;

static EmberStr
get_string (const Reader *self, guint64 index)
{
  return ember_pprof_message_get_string (self->message, index);
}

static EmberUnit
find_unit (EmberStr name, EmberStr unit, guint64 *scale)
{
  EmberUnit parsed_unit;

  if (ember_pprof_parse_unit (unit, &parsed_unit, scale))
    return parsed_unit;
  if (ember_str_has_suffix (name, "samples") || ember_str_is (name, "sample"))
    return EMBER_UNIT_SAMPLES;
  if (ember_str_has_suffix (name, "objects"))
    return EMBER_UNIT_OBJECTS;
  return EMBER_UNIT_EVENTS;
}

static void
apply_export_spec (Reader *self, const Pprof__Export *exported, EmberMetricSpec *spec)
{
  EmberSymbols *symbols = self->import->symbols;

  if (exported->label != 0)
    spec->label = ember_symbols_add_string (symbols, get_string (self, exported->label));
  spec->detail_label = nullptr;
  if (exported->detail_label != 0)
    spec->detail_label = ember_symbols_add_string (symbols, get_string (self, exported->detail_label));
  spec->unit = exported->unit < EMBER_N_UNITS ? exported->unit : EMBER_UNIT_EVENTS;
  self->is_call_flow = exported->counts == EMBER_COUNT_KIND_CALLS;
  spec->count_kind =
      self->is_call_flow || exported->counts == EMBER_COUNT_KIND_SAMPLES ? exported->counts : EMBER_COUNT_KIND_UNKNOWN;
  spec->is_wait = exported->waits;
  spec->on_cpu = exported->on_cpu;
  self->decimals = MIN (exported->decimals, MAX_DECIMALS);
  /* An export does not keep the order of calls, so only the flat capture kind is restored. */
  if (exported->shape == EMBER_CAPTURE_KIND_FLAT)
    ember_builder_get_profile (self->import->builder)->kind = EMBER_CAPTURE_KIND_FLAT;
}

static void
add_column (Reader *self, gsize index, GHashTable *used_ids)
{
  const Pprof__Profile *header = self->message->header;
  const EmberStr name = get_string (self, header->columns[index]->name);
  const bool is_default =
      (header->default_column == 0 && index + 1 == header->n_columns) ||
      (header->default_column != 0 && ember_str_equal (name, get_string (self, header->default_column)));
  g_autofree char *text = name.length > 0 ? ember_str_to_text (name) : g_strdup ("samples");
  char *id = g_hash_table_contains (used_ids, text) ? g_strdup_printf ("%s#%" G_GSIZE_FORMAT, text, index + 1)
                                                    : g_strdup (text);
  g_autofree char *negative_id = g_strconcat (id, ":negative", nullptr);
  EmberMetricSpec spec = { .id = id,
                           .detail_label = _ ("Labels"),
                           .count_kind = EMBER_COUNT_KIND_UNKNOWN,
                           .rank = is_default ? 0 : (guint) index + 1 };
  Column *column = &self->columns[index];

  *column = (Column){ .scale = 1, .count_column = -1 };
  spec.unit = find_unit (ember_str (text), get_string (self, header->columns[index]->unit), &column->scale);
  spec.on_cpu = ember_str_is (name, "cpu") && spec.unit == EMBER_UNIT_NANOSECONDS;
  spec.is_wait = ember_str_is (name, "delay");
  if (spec.unit == EMBER_UNIT_SAMPLES ||
      (spec.on_cpu && ember_str_is (get_string (self, header->columns[0]->name), "samples")))
    {
      spec.count_kind = EMBER_COUNT_KIND_SAMPLES;
      column->count_column = spec.on_cpu ? 0 : -1;
    }
  if (header->exported != nullptr)
    {
      apply_export_spec (self, header->exported, &spec);
      column->count_column = 0;
    }

  column->metric = ember_builder_add_metric (self->import->builder, &spec);
  spec.id = negative_id;
  spec.rank = MAX_COLUMNS + 1;
  column->negative_metric = ember_builder_add_metric (self->import->builder, &spec);
  g_hash_table_add (used_ids, id);
}

static guint64
get_magnitude (gint64 value)
{
  return value < 0 ? 0 - (guint64) value : (guint64) value;
}

static bool
add_sample (Reader *self, WorkerState *worker, const Pprof__Sample *pprof_sample, gsize size)
{
  EmberSample sample = { .time = EMBER_NO_TIME };

  if (pprof_sample->n_values != self->message->header->n_columns)
    return false;

  g_array_set_size (worker->stack, 0);
  for (gsize i = 0; i < pprof_sample->n_location_ids; i++)
    if (!ember_pprof_locations_append (&self->locations, pprof_sample->location_ids[i], worker->stack) ||
        worker->stack->len > size * MAX_FRAMES_PER_BYTE)
      return false;

  if (self->is_call_flow)
    sample.stack = ember_call_paths_add_reversed (&worker->call_paths, worker->writer, worker->stack);
  else
    sample.stack = ember_writer_add_reversed_stack (worker->writer, (EmberFrameId *) (gpointer) worker->stack->data,
                                                    worker->stack->len);
  ember_pprof_labels_apply (&self->labels, &worker->labels, pprof_sample, &sample);
  for (gsize i = 0; i < pprof_sample->n_values; i++)
    {
      const Column *column = &self->columns[i];

      if (column->metric == nullptr)
        continue;

      sample.cost.weight = ember_multiply_saturating (get_magnitude (pprof_sample->values[i]), column->scale);
      sample.cost.count =
          column->count_column >= 0 ? get_magnitude (pprof_sample->values[column->count_column]) : sample.cost.weight;
      if (!ember_cost_is_zero (sample.cost))
        ember_writer_add_sample (worker->writer, pprof_sample->values[i] < 0 ? column->negative_metric : column->metric,
                                 &sample);
    }
  return true;
}

static bool
read_chunk (gsize index, guint worker_index, gpointer user_data)
{
  Reader *self = user_data;
  WorkerState *worker = &self->workers[worker_index];
  EmberStr chunk = g_array_index (self->message->chunks, EmberStr, index), bytes;

  if (worker->writer == nullptr)
    {
      worker->writer = ember_writer_new (self->import->builder);
      worker->stack = g_array_new (false, false, sizeof (EmberFrameId));
      ember_writer_set_decimals (worker->writer, self->decimals);
    }

  ember_writer_seek (worker->writer, index);
  while (ember_pprof_take_sample (&chunk, &bytes))
    {
      Pprof__Sample *sample = pprof__sample__unpack (nullptr, bytes.length, (const guint8 *) bytes.data);

      if ((sample == nullptr || !add_sample (self, worker, sample, bytes.length)) && worker->n_corrupt++ == 0)
        worker->corrupt_offset = (gsize) (bytes.data - self->message->bytes->str);
      pprof__sample__free_unpacked (sample, nullptr);
    }
  return !g_cancellable_is_cancelled (self->import->cancellable);
}

static void
read_samples (Reader *self)
{
  gsize corrupt_offset = G_MAXSIZE;
  guint64 n_corrupt = 0;

  /* The nodes of a call flow belong to one writer. */
  if (!self->is_call_flow)
    ember_parallel_for (self->message->chunks->len, read_chunk, self);
  for (gsize i = 0; self->is_call_flow && i < self->message->chunks->len && read_chunk (i, 0, self); i++)
    continue;

  for (WorkerState *worker = self->workers; worker < self->workers + EMBER_MAX_WORKERS; worker++)
    {
      if (worker->n_corrupt > 0)
        corrupt_offset = MIN (corrupt_offset, worker->corrupt_offset);
      n_corrupt += worker->n_corrupt;
      g_clear_pointer (&worker->writer, ember_writer_free);
      g_clear_pointer (&worker->stack, g_array_unref);
      ember_map_clear (&worker->labels.threads);
      ember_map_clear (&worker->labels.details);
      ember_map_clear (&worker->call_paths);
    }

  if (n_corrupt > 0)
    ember_builder_add_notice (self->import->builder, "damaged-records", nullptr, _ ("Damaged samples"),
                              _ ("Samples that are malformed or refer to a missing location are left out: %s, the "
                                 "first at offset %s. Copy the file again."),
                              ember_format_count (n_corrupt).text, ember_format_count (corrupt_offset).text);
}

static void
add_metadata_and_notices (const Reader *self)
{
  const Pprof__Profile *header = self->message->header;
  EmberBuilder *builder = self->import->builder;

  if (header->time_nanos > 0)
    ember_builder_add_date (builder, header->time_nanos);
  ember_builder_get_profile (builder)->elapsed = MAX (header->duration_nanos, 0);
  ember_builder_add_metadata (builder, "pprof.drop-frames", _ ("Frames that pprof hides"),
                              get_string (self, header->drop_frames));
  for (gsize i = 0; i < MIN (header->n_comments, 100); i++)
    ember_builder_add_metadata (builder, "comment", _ ("Comment"), get_string (self, header->comments[i]));

  for (gsize i = 0; i < header->n_columns; i++)
    if (self->columns[i].negative_metric != nullptr && !ember_cost_is_zero (self->columns[i].negative_metric->total))
      ember_builder_add_notice (builder, "negative-values", nullptr, _ ("Negative values"),
                                _ ("Some values of “%s” are negative, as in a difference of two profiles. They are not "
                                   "subtracted, but make the metric “%s”. "
                                   "To see the difference, compare the two profiles."),
                                self->columns[i].metric->spec.id, self->columns[i].negative_metric->spec.id);
}

[[nodiscard]] static bool
import_pprof (EmberImport *import, GError **error)
{
  g_auto (EmberPprofMessage) message = {};
  g_autoptr (EmberThreadTable) thread_table = ember_thread_table_new (import->symbols);
  g_autoptr (GHashTable) used_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
  Reader self = { .import = import,
                  .message = &message,
                  .labels = { .message = &message, .symbols = import->symbols, .thread_table = thread_table } };

  if (!ember_pprof_message_read (&message, import, error))
    return false;
  if (message.header->n_columns > MAX_COLUMNS)
    {
      g_set_error (error, EMBER_ERROR, EMBER_ERROR_CORRUPT,
                   _ ("The pprof file lists %s sample types, and the limit is %u, so it must be damaged"),
                   ember_format_count (message.header->n_columns).text, MAX_COLUMNS);
      return false;
    }

  self.columns = g_new0 (Column, message.header->n_columns);
  for (gsize i = message.header->exported != nullptr ? message.header->n_columns - 1 : 0; i < message.header->n_columns;
       i++)
    add_column (&self, i, used_ids);

  g_mutex_init (&self.labels.lock);
  ember_pprof_locations_init (&self.locations, &message, import);
  read_samples (&self);
  add_metadata_and_notices (&self);
  ember_builder_get_profile (import->builder)->events = ember_pprof_event_reader_new ();
  ember_pprof_locations_clear (&self.locations);
  g_mutex_clear (&self.labels.lock);
  g_free (self.columns);
  return true;
}

const EmberFormat ember_format_pprof = {
  .id = "pprof", .name = N_ ("pprof profile"), .probe = ember_pprof_probe, .import = import_pprof
};
