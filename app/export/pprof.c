/* Concatenated protocol buffers are parsed as one message, so the profile is written in fragments, each string,
 * function and location just before its first use. */

#include "app/export/pprof.h"

#include "importers/formats/pprof/labels.h"
#include "model/analysis/lines.h"
#include "model/base/hash.h"
#include "model/store/thread-pools.h"

static constexpr guint FLUSH_SIZE = 256 * 1024;
static constexpr gsize MAX_LABELS = 6;

/* The sum of the samples with the same stack and labels. */
typedef struct
{
  guint32 entry;
  EmberThreadId thread;
  EmberDetailId detail;
  EmberCost cost;
} SampleSum;

typedef struct
{
  EmberSlice *slice;
  GByteArray *pending;
  EmberMap strings, mappings, functions;
  EmberMap name_hashes;  /* see find_duplicate_names() */
  guint32 *location_ids; /* by frame; 0 until it is written */
  guint32 n_locations;
  bool has_counts;
} Exporter;

static void
append_fragment (Exporter *self, Pprof__Profile *fragment)
{
  const guint old_length = self->pending->len;

  fragment->base = (ProtobufCMessage) PROTOBUF_C_MESSAGE_INIT (&pprof__profile__descriptor);
  g_byte_array_set_size (self->pending, old_length + (guint) pprof__profile__get_packed_size (fragment));
  pprof__profile__pack (fragment, self->pending->data + old_length);
}

static guint64
add_string (Exporter *self, const char *text)
{
  const EmberStr bytes = ember_str (text);
  const guint32 next = (guint32) self->strings.size;
  const guint32 index = ember_map_add (&self->strings, ember_hash (bytes), next);

  if (index == next)
    append_fragment (
        self,
        &(Pprof__Profile){ .n_strings = 1, .strings = &(ProtobufCBinaryData){ bytes.length, (guint8 *) bytes.data } });
  return index;
}

static guint64
add_mapping (Exporter *self, const char *path)
{
  Pprof__Mapping mapping = PPROF__MAPPING__INIT;
  const guint32 next = (guint32) self->mappings.size + 1;

  mapping.id = ember_map_add (&self->mappings, (guintptr) path, next);
  if (mapping.id == next)
    {
      /* These keep pprof from looking for the binary. */
      mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlining = true;
      mapping.path = add_string (self, path);
      append_fragment (self, &(Pprof__Profile){ .n_mappings = 1, .mappings = &(Pprof__Mapping *){ &mapping } });
    }
  return mapping.id;
}

static guint64
hash_name (const EmberFunction *function, const char *signature)
{
  return ember_hash_pair ((guintptr) function->name, (guintptr) signature);
}

/* Adds the hash of each function's name, and of its name and signature, to `name_hashes`. If several functions share a
 * hash, adds hash + 1 too. */
static void
find_duplicate_names (Exporter *self)
{
  const EmberSlice *slice = self->slice;

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    for (guint32 i = 0; i < slice->segments[entry].length; i++)
      self->location_ids[slice->segments[entry].frames[i]] = true;

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    {
      const EmberFunctionId id = slice->function_of_frame[frame];
      const EmberFunction *function = ember_symbols_get_function (slice->symbols, id);
      const guint64 keys[] = { hash_name (function, nullptr), hash_name (function, function->signature) };

      for (gsize i = 0; self->location_ids[frame] && i < G_N_ELEMENTS (keys); i++)
        if (ember_map_add (&self->name_hashes, keys[i], id) != id)
          ember_map_add (&self->name_hashes, keys[i] + 1, id);
      self->location_ids[frame] = 0;
    }
}

/* pprof merges functions of one name, so a duplicate name gets its signature and, if necessary, its module. */
static char *
dup_distinct_name (const Exporter *self, const EmberFunction *function)
{
  if (ember_map_lookup (&self->name_hashes, hash_name (function, function->signature) + 1) != EMBER_NONE)
    return g_strdup_printf ("%s%s [%s]", function->name, function->signature, function->module_path);
  if (ember_map_lookup (&self->name_hashes, hash_name (function, nullptr) + 1) != EMBER_NONE)
    return g_strconcat (function->name, function->signature, nullptr);
  return g_strdup (function->name);
}

/* With no system name, pprof leaves the name as it is. */
static guint64
add_function (Exporter *self, const EmberFunction *function, const char *file)
{
  Pprof__Function message = PPROF__FUNCTION__INIT;
  Pprof__Identity identity = PPROF__IDENTITY__INIT;
  const guint32 next = (guint32) self->functions.size + 1;
  g_autofree char *name = nullptr;

  message.id = ember_map_add (&self->functions, ember_hash_pair (function->key, (guintptr) file), next);
  if (message.id != next)
    return message.id;

  name = dup_distinct_name (self, function);
  message.name = add_string (self, name);
  message.file = add_string (self, file);
  message.identity = &identity;
  identity.name = add_string (self, function->name);
  identity.signature = add_string (self, function->signature);
  identity.package_length = strlen (function->package);
  identity.class_length = strlen (function->class_name);
  identity.language = function->language;
  append_fragment (self, &(Pprof__Profile){ .n_functions = 1, .functions = &(Pprof__Function *){ &message } });
  return message.id;
}

static guint64
add_location (Exporter *self, EmberFrameId id)
{
  Pprof__Location location = PPROF__LOCATION__INIT;
  Pprof__Line line = PPROF__LINE__INIT, *lines[] = { &line };
  const EmberFunction *function;
  const EmberFrame *source_frame;

  if (self->location_ids[id] != 0)
    return self->location_ids[id];

  function = ember_symbols_get_frame_function (self->slice->symbols, id);
  source_frame = ember_symbols_get_frame (self->slice->symbols, id);
  line.function_id = add_function (self, function, source_frame->file);
  line.line = source_frame->line;
  location.id = self->location_ids[id] = ++self->n_locations;
  location.mapping_id = add_mapping (self, function->module_path);
  location.kind = ember_symbols_get_frame (self->slice->symbols, id)->kind;
  location.n_lines = 1;
  location.lines = lines;
  append_fragment (self, &(Pprof__Profile){ .n_locations = 1, .locations = &(Pprof__Location *){ &location } });
  return location.id;
}

static void
add_label (Exporter *self, Pprof__Sample *sample, const char *key, const char *text)
{
  if (*text == '\0')
    return;

  pprof__label__init (sample->labels[sample->n_labels]);
  sample->labels[sample->n_labels]->key = add_string (self, key);
  sample->labels[sample->n_labels++]->text = add_string (self, text);
}

static EmberLabel
format_id (gint64 id)
{
  return id != EMBER_NO_ID ? ember_label_printf ("%" G_GINT64_FORMAT, id) : (EmberLabel){ "" };
}

static void
add_sample (Exporter *self, const SampleSum *sum, GArray *frames)
{
  const EmberThread thread = ember_thread_merge_virtual (ember_symbols_get_thread (self->slice->symbols, sum->thread));
  gint64 values[] = { (gint64) sum->cost.count, (gint64) sum->cost.weight };
  Pprof__Label labels[MAX_LABELS], *label_pointers[MAX_LABELS];
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  g_autofree guint64 *ids = nullptr;

  ember_slice_get_frames (self->slice, sum->entry, self->slice->segments[sum->entry].length, frames);
  sample.n_location_ids = frames->len;
  sample.location_ids = ids = g_new (guint64, frames->len);
  for (guint i = 0; i < frames->len; i++)
    ids[i] = add_location (self, g_array_index (frames, EmberFrameId, frames->len - 1 - i));

  sample.n_values = self->has_counts ? 2 : 1;
  sample.values = values + !self->has_counts;
  sample.labels = label_pointers;
  for (gsize i = 0; i < MAX_LABELS; i++)
    label_pointers[i] = &labels[i];
  add_label (self, &sample, EMBER_PPROF_LABEL_THREAD, thread.name);
  add_label (self, &sample, EMBER_PPROF_LABEL_TID, format_id (thread.tid).text);
  add_label (self, &sample, EMBER_PPROF_LABEL_PROCESS, thread.process_name);
  add_label (self, &sample, EMBER_PPROF_LABEL_PID, format_id (thread.pid).text);
  add_label (self, &sample, EMBER_PPROF_LABEL_IDLE, thread.idle ? "true" : "");
  add_label (self, &sample, EMBER_PPROF_LABEL_DETAIL, ember_symbols_get_detail (self->slice->symbols, sum->detail));
  append_fragment (self, &(Pprof__Profile){ .n_samples = 1, .samples = &(Pprof__Sample *){ &sample } });
}

static GArray *
sum_samples (EmberSlice *slice, GCancellable *cancellable)
{
  g_autofree guint64 *added_counts = ember_new_large (guint64, slice->n_entries);
  GArray *sums = g_array_new (false, false, sizeof (SampleSum));
  g_auto (EmberMap) index = {};

  for (EmberSampleIter iter = { .slice = slice }; ember_sample_iter_next (&iter);)
    {
      const SampleSum sum = { .entry = iter.entry, .thread = iter.sample.thread, .detail = iter.sample.detail };
      const guint64 thread_key = ember_thread_merge_virtual (ember_symbols_get_thread (slice->symbols, sum.thread)).key;
      const guint32 i =
          ember_map_add (&index, ember_hash_pair (thread_key, (guint64) sum.entry << 32 | sum.detail), sums->len);

      /* A method that is merged into its caller adds its weight to the caller, but not its calls. */
      iter.sample.cost.count =
          MIN (iter.sample.cost.count, slice->self_costs[sum.entry].count - added_counts[sum.entry]);
      added_counts[sum.entry] += iter.sample.cost.count;
      if (i == sums->len && !ember_memory_poll_append (sums, cancellable))
        break;
      if (i == sums->len)
        g_array_append_val (sums, sum);
      ember_cost_add (&g_array_index (sums, SampleSum, i).cost, iter.sample.cost);
    }
  return sums;
}

static void
add_header (Exporter *self)
{
  const EmberMetric *metric = self->slice->metric;
  const EmberMetricSpec *spec = &metric->spec;
  const char *unit = spec->unit == EMBER_UNIT_BYTES ? "bytes" : "count";
  const char *counts_name = spec->count_kind == EMBER_COUNT_KIND_CALLS ? "calls" : "samples";
  Pprof__Column counts = PPROF__COLUMN__INIT, weights = PPROF__COLUMN__INIT, *columns[] = { &counts, &weights };
  Pprof__Export exported = PPROF__EXPORT__INIT;

  if (spec->unit == EMBER_UNIT_NANOSECONDS)
    unit = "nanoseconds";
  add_string (self, "");
  counts.name = add_string (self, g_str_equal (spec->id, counts_name) ? "count" : counts_name);
  counts.unit = add_string (self, "count");
  weights.name = add_string (self, spec->id);
  weights.unit = add_string (self, metric->decimals > 0 ? ember_label_printf ("e-%u", metric->decimals).text : unit);
  exported.label = add_string (self, spec->label);
  exported.detail_label = add_string (self, spec->detail_label);
  exported.unit = spec->unit;
  exported.counts = spec->count_kind;
  exported.decimals = metric->decimals;
  exported.shape = self->slice->profile->kind;
  exported.waits = spec->is_wait;
  exported.on_cpu = spec->on_cpu;
  append_fragment (self, &(Pprof__Profile){ .n_columns = self->has_counts ? 2 : 1,
                                            .columns = columns + !self->has_counts,
                                            .default_column = weights.name,
                                            .duration_nanos = ember_slice_get_duration (self->slice),
                                            .exported = &exported });
}

static bool
flush_pending (Exporter *self, GOutputStream *stream, GCancellable *cancellable, GError **error)
{
  bool succeeded;

  ember_memory_poll (self->pending->len, cancellable);
  succeeded = g_output_stream_write_all (stream, self->pending->data, self->pending->len, nullptr, cancellable, error);
  g_byte_array_set_size (self->pending, 0);
  return succeeded;
}

GBytes *
ember_export_pprof (EmberSlice *slice, GCancellable *cancellable, GError **error)
{
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  g_autoptr (GOutputStream) stream = g_converter_output_stream_new (memory, G_CONVERTER (compressor));
  g_autoptr (GByteArray) pending = g_byte_array_new ();
  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (EmberFrameId));
  g_autoptr (GArray) sums = sum_samples (slice, cancellable);
  g_autofree guint32 *location_ids = ember_new_large (guint32, slice->n_frames);
  Exporter self = { .slice = slice, .pending = pending, .location_ids = location_ids };
  bool succeeded = true;

  for (guint i = 0; i < sums->len; i++)
    self.has_counts |= g_array_index (sums, SampleSum, i).cost.count != g_array_index (sums, SampleSum, i).cost.weight;

  find_duplicate_names (&self);
  add_header (&self);
  for (guint i = 0; succeeded && i < sums->len; i++)
    {
      add_sample (&self, &g_array_index (sums, SampleSum, i), frames);
      succeeded = pending->len < FLUSH_SIZE || flush_pending (&self, stream, cancellable, error);
    }
  succeeded = succeeded && (pending->len == 0 || flush_pending (&self, stream, cancellable, error)) &&
              g_output_stream_close (stream, cancellable, error);

  ember_map_clear (&self.strings);
  ember_map_clear (&self.mappings);
  ember_map_clear (&self.functions);
  ember_map_clear (&self.name_hashes);
  return succeeded ? g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory)) : nullptr;
}
