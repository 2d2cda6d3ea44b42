#include "importers/formats/pprof/labels.h"

#include "model/base/hash.h"
#include "model/query/labels.h"

/* Any number of labels can refer to one long string, so the length of a detail is limited. */
static constexpr gsize MAX_DETAIL_LENGTH = 4096;

static gint64
parse_id (const Pprof__Label *label, EmberStr text)
{
  guint64 id = (guint64) label->number;

  return (text.length == 0 || ember_str_to_number (text, &id)) && id <= G_MAXINT64 ? (gint64) id : EMBER_NO_ID;
}

static bool
parse_thread_label (
    EmberThreadInfo *thread_info, const Pprof__Label *label, EmberStr key, EmberStr text, bool is_export)
{
  if (text.length > 0 && (ember_str_is (key, EMBER_PPROF_LABEL_THREAD) || ember_str_is (key, "thread name") ||
                          ember_str_is (key, "thread_name") || ember_str_is (key, "thread.name")))
    thread_info->thread = text;
  else if (parse_id (label, text) != EMBER_NO_ID &&
           (ember_str_is (key, EMBER_PPROF_LABEL_TID) || ember_str_is (key, "thread id") ||
            ember_str_is (key, "thread_id") || ember_str_is (key, "thread.id")))
    thread_info->tid = parse_id (label, text);
  else if (parse_id (label, text) != EMBER_NO_ID && ember_str_is (key, EMBER_PPROF_LABEL_PID))
    thread_info->pid = parse_id (label, text);
  else if (is_export && ember_str_is (key, EMBER_PPROF_LABEL_PROCESS))
    thread_info->process = text;
  else if (is_export && ember_str_is (key, EMBER_PPROF_LABEL_IDLE))
    thread_info->idle = true;
  else
    return false;
  return true;
}

static EmberStr
get_truncated_string (const EmberPprofLabels *self, guint64 index)
{
  const EmberStr text = ember_pprof_message_get_string (self->message, index);

  return (EmberStr){ text.data, MIN (text.length, MAX_DETAIL_LENGTH) };
}

static int
compare_label_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const EmberStr first = get_truncated_string (user_data, (*(const Pprof__Label *const *) a)->key);
  const EmberStr second = get_truncated_string (user_data, (*(const Pprof__Label *const *) b)->key);
  const int order = memcmp (first.data, second.data, MIN (first.length, second.length));

  if (order != 0)
    return order;
  return EMBER_COMPARE (first.length, second.length);
}

static void
append_label (const EmberPprofLabels *self, GString *detail, const Pprof__Label *label)
{
  if (detail->len > 0)
    g_string_append (detail, ", ");
  ember_labels_append_text (detail, get_truncated_string (self, label->key));
  g_string_append_c (detail, '=');
  if (label->text != 0)
    ember_labels_append_text (detail, get_truncated_string (self, label->text));
  else
    g_string_append_printf (detail, "%" G_GINT64_FORMAT, label->number);
}

static void
parse_labels (EmberPprofLabels *self, const Pprof__Sample *pprof_sample, EmberSample *sample)
{
  const bool is_export = self->message->header->exported != nullptr;
  g_autoptr (GString) detail = g_string_new (nullptr);
  g_autoptr (GPtrArray) detail_labels = g_ptr_array_new ();
  EmberThreadInfo thread_info = EMBER_THREAD_INFO_UNKNOWN;

  for (gsize i = 0; i < pprof_sample->n_labels; i++)
    {
      Pprof__Label *label = pprof_sample->labels[i];

      if (!parse_thread_label (&thread_info, label, ember_pprof_message_get_string (self->message, label->key),
                               ember_pprof_message_get_string (self->message, label->text), is_export))
        g_ptr_array_add (detail_labels, label);
    }

  /* A writer may list the same labels in a different order for each sample. */
  g_ptr_array_sort_with_data (detail_labels, compare_label_keys, self);
  for (guint i = 0; i < detail_labels->len && detail->len < MAX_DETAIL_LENGTH; i++)
    {
      const Pprof__Label *label = g_ptr_array_index (detail_labels, i);

      if (is_export && ember_str_is (get_truncated_string (self, label->key), EMBER_PPROF_LABEL_DETAIL))
        ember_str_append (detail, get_truncated_string (self, label->text));
      else
        append_label (self, detail, label);
    }

  sample->detail = ember_symbols_add_detail (self->symbols, ember_str_from_gstring (detail));
  g_mutex_lock (&self->lock);
  sample->thread = ember_thread_table_add (self->thread_table, &thread_info);
  g_mutex_unlock (&self->lock);
}

void
ember_pprof_labels_apply (EmberPprofLabels *self,
                          EmberPprofLabelCache *cache,
                          const Pprof__Sample *pprof_sample,
                          EmberSample *sample)
{
  guint64 key = 0;

  for (gsize i = 0; i < pprof_sample->n_labels; i++)
    {
      const guint64 fields[] = { key, pprof_sample->labels[i]->key, pprof_sample->labels[i]->text,
                                 (guint64) pprof_sample->labels[i]->number };

      key = XXH3_64bits (fields, sizeof fields);
    }

  sample->thread = ember_map_lookup (&cache->threads, key);
  sample->detail = ember_map_lookup (&cache->details, key);
  if (sample->thread == EMBER_NONE)
    {
      parse_labels (self, pprof_sample, sample);
      ember_map_add (&cache->threads, key, sample->thread);
      ember_map_add (&cache->details, key, sample->detail);
    }
}
