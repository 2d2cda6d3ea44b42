/* The labels are parsed from the samples' details, so the file is neither kept nor read again. */
#include "importers/formats/pprof/events.h"

#include <glib/gi18n.h>

#include "model/base/parallel.h"
#include "model/providers/event-source.h"
#include "model/query/labels.h"
#include "model/store/names.h"

/* The labels' fields follow these. */
enum
{
  FIELD_VALUE,
  FIELD_THREAD,
  FIELD_TOP_FRAME,
  N_FIXED_FIELDS,
};

static const char *const fixed_names[N_FIXED_FIELDS + 1] = { "value", "eventThread", "stackTrace", nullptr };

typedef struct
{
  const EmberProfile *profile;
  const EmberMetric *metric;
  const GArray *batches;
  const EmberEventType *type;
  EmberEventSink *sink;
} ReadContext;

/* Removes the first label from `detail`, and returns the name of its field. A name has no character that would end it
 * in a condition or in a list of columns. */
static char *
take_label (EmberStr *detail, GString *value)
{
  ember_labels_take_label (detail, value);

  const char *separator = strchr (value->str, '=');

  if (separator == nullptr)
    return g_strdup ("detail");

  g_autofree char *key = g_strdelimit (g_strndup (value->str, (gsize) (separator - value->str)), " ,!<>~\"", '_');

  g_string_erase (value, 0, separator + 1 - value->str);
  return g_strconcat (*key == '\0' || g_strv_contains (fixed_names, key) ? "label." : "", key, nullptr);
}

/* Accepts only the canonical notation, so that an identifier such as "007" stays text. */
static bool
parse_integer (const char *text, gint64 *number)
{
  char canonical[24];

  *number = g_ascii_strtoll (text, nullptr, 10);
  g_snprintf (canonical, sizeof canonical, "%" G_GINT64_FORMAT, *number);
  return g_str_equal (text, canonical);
}

/* Maps the name of each label of `detail` to whether one of its values is not an integer. */
static void
classify_labels (EmberStr detail, GHashTable *is_text_of_name)
{
  g_autoptr (GString) value = g_string_new (nullptr);

  while (detail.length > 0)
    {
      char *name = take_label (&detail, value);
      const bool is_text =
          g_hash_table_lookup (is_text_of_name, name) != nullptr || !parse_integer (value->str, &(gint64){});

      g_hash_table_insert (is_text_of_name, name, GINT_TO_POINTER (is_text));
    }
}

static void
add_fields (EmberEventCatalog *catalog, EmberEventType *type, const EmberMetric *metric, GHashTable *is_text_of_name)
{
  const EmberEventField fixed_fields[N_FIXED_FIELDS] = {
    [FIELD_VALUE] = { fixed_names[FIELD_VALUE], _ ("Value"),
                      .kind = metric->decimals > 0 ? EMBER_FIELD_REAL : EMBER_FIELD_INTEGER,
                      .unit = metric->spec.unit },
    [FIELD_THREAD] = { fixed_names[FIELD_THREAD], _ ("Thread"), .kind = EMBER_FIELD_TEXT },
    [FIELD_TOP_FRAME] = { fixed_names[FIELD_TOP_FRAME], _ ("Stack Trace"), .kind = EMBER_FIELD_TEXT },
  };
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (is_text_of_name), (GCompareFunc) strcmp);

  for (guint i = 0; i < N_FIXED_FIELDS; i++)
    ember_event_catalog_add_field (catalog, type, &fixed_fields[i]);
  for (const GList *name = names; name != nullptr && !type->exceeds_field_limit; name = name->next)
    ember_event_catalog_add_field (
        catalog, type,
        &(EmberEventField){ .name = name->data,
                            .kind = g_hash_table_lookup (is_text_of_name, name->data) != nullptr ? EMBER_FIELD_TEXT
                                                                                                 : EMBER_FIELD_INTEGER,
                            .unit = g_str_equal (name->data, "bytes") ? EMBER_UNIT_BYTES : EMBER_UNIT_EVENTS });
}

/* The metrics of a pprof file are never loaded lazily. */
static const GArray *
get_batches (EmberProfile *profile, const EmberMetric *metric)
{
  return ember_profile_get_samples (profile, metric, nullptr, nullptr);
}

static void
add_type (EmberEventCatalog *catalog, EmberProfile *profile, const EmberMetric *metric)
{
  const GArray *batches = get_batches (profile, metric);
  g_autoptr (GHashTable) is_text_of_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
  g_autofree guint8 *is_classified = g_new0 (guint8, ember_symbols_count_details (profile->symbols));
  EmberEventType *type =
      ember_event_catalog_add_type (catalog, &(EmberEventType){ .name = metric->spec.id, .label = metric->spec.label });

  type->has_threads = type->has_stacks = true;
  for (guint i = 0; i < batches->len; i++)
    for (guint32 j = 0; j < g_array_index (batches, EmberBatch, i).length; j++, type->count++)
      {
        const EmberDetailId detail = ember_batch_get (&g_array_index (batches, EmberBatch, i), j).detail;

        if (!is_classified[detail])
          classify_labels (ember_str (ember_symbols_get_detail (profile->symbols, detail)), is_text_of_name);
        is_classified[detail] = true;
      }
  add_fields (catalog, type, metric, is_text_of_name);
}

static void
list_types (gpointer user_data, EmberProfile *profile, EmberEventCatalog *catalog, GCancellable *cancellable)
{
  for (guint i = 0; i < profile->metrics->len && ember_memory_poll (0, cancellable); i++)
    add_type (catalog, profile, g_ptr_array_index (profile->metrics, i));
}

/* A key that a sample repeats gets its first value. */
static void
set_labels (const ReadContext *self, EmberEventBatch *batch, EmberStr detail, GString *value)
{
  EmberFieldValue *values = ember_event_batch_get_values (batch);

  while (detail.length > 0)
    {
      g_autofree char *name = take_label (&detail, value);
      const int index = ember_event_type_find_root (self->type, name);

      if (index < N_FIXED_FIELDS || !ember_event_sink_has_field (self->sink, (guint) index))
        continue;

      const EmberFieldKind kind = ember_event_type_get_field (self->type, (guint) index)->kind;

      if (!ember_field_is_missing (kind, values[index]))
        continue;
      if (kind == EMBER_FIELD_TEXT)
        values[index].text = ember_event_batch_add_text (batch, ember_str_from_gstring (value));
      else
        parse_integer (value->str, &values[index].integer);
    }
}

static const char *
add_top_frame (const ReadContext *self, EmberEventBatch *batch, EmberStackId stack, GString *text)
{
  const EmberStackSegment *segment = ember_stacks_get (self->profile->stacks, stack);

  if (stack == EMBER_STACK_NO_STACK || segment->length == 0)
    return nullptr;
  ember_frame_append_location (g_string_truncate (text, 0), self->profile->symbols,
                               segment->frames[segment->length - 1]);
  return ember_event_batch_add_text (batch, ember_str_from_gstring (text));
}

static bool
read_batch (gsize item, guint worker_index, gpointer user_data)
{
  const ReadContext *self = user_data;
  const EmberSymbols *symbols = self->profile->symbols;
  const EmberBatch *samples = &g_array_index (self->batches, EmberBatch, item);
  EmberEventBatch *batch = ember_event_sink_add_batch (self->sink, item);
  EmberFieldValue *values = ember_event_batch_get_values (batch);
  g_autoptr (GString) text = g_string_new (nullptr);

  for (guint32 i = 0; i < samples->length; i++)
    {
      const EmberSample sample = ember_batch_get (samples, i);

      values[FIELD_VALUE].integer = (gint64) sample.cost.weight;
      if (self->metric->decimals > 0)
        values[FIELD_VALUE].real = ember_metric_get_amount (self->metric, sample.cost.weight);
      values[FIELD_THREAD].text = ember_event_batch_add_text (
          batch, ember_str (ember_thread_get_name (ember_symbols_get_thread (symbols, sample.thread))));
      if (ember_event_sink_has_field (self->sink, FIELD_TOP_FRAME))
        values[FIELD_TOP_FRAME].text = add_top_frame (self, batch, sample.stack, text);
      set_labels (self, batch, ember_str (ember_symbols_get_detail (symbols, sample.detail)), text);
      if (!ember_event_batch_add_row (batch, sample.thread, sample.stack))
        return false;
    }
  return true;
}

static void
read_events (gpointer user_data,
             EmberProfile *profile,
             const EmberEventType *type,
             EmberEventSink *sink,
             GCancellable *cancellable)
{
  const EmberMetric *metric = ember_profile_find_metric (profile, type->name);
  ReadContext context = { profile, metric, get_batches (profile, metric), type, sink };

  ember_parallel_for (context.batches->len, read_batch, &context);
}

EmberEventReader *
ember_pprof_event_reader_new (void)
{
  static const EmberEventSource source = { .list_types = list_types, .read_events = read_events };

  return ember_event_reader_new (&source, nullptr);
}
