#include "model/analysis/notices.h"

#include <glib/gi18n.h>

/* Up to this many notices of a kind stay apart, each with its figures. */
static constexpr guint MAX_REPEATS = 3;
static constexpr guint MAX_LISTED_METRICS = 5;

static void
merged_notice_clear (gpointer data)
{
  EmberMergedNotice *self = data;

  g_free (self->message);
  g_ptr_array_unref (self->metrics);
}

static char *
format_message (const EmberMergedNotice *self)
{
  if (self->metrics->len <= 1)
    return g_strdup (self->first->message);

  const guint n_others = self->metrics->len - 1;
  g_autoptr (GString) labels = g_string_new (nullptr);

  for (guint i = 1; i <= MIN (n_others, MAX_LISTED_METRICS); i++)
    g_string_append_printf (labels, "%s%s", i > 1 ? ", " : "",
                            ((const EmberMetric *) g_ptr_array_index (self->metrics, i))->spec.label);
  g_string_append (labels, n_others > MAX_LISTED_METRICS ? ", …" : "");
  /* Translators: a notice, a number, and the names of metrics. */
  return g_strdup_printf (ngettext ("%s %u more metric has such a notice (%s); choose it to see its figures.",
                                    "%s %u more metrics have such a notice (%s); choose one to see its figures.",
                                    n_others),
                          self->first->message, n_others, labels->str);
}

static guint
lookup_number (GHashTable *numbers, const char *kind)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (numbers, kind));
}

GArray *
ember_profile_merge_notices (const EmberProfile *profile)
{
  GArray *merged = g_array_new (false, false, sizeof (EmberMergedNotice));
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) positions = g_hash_table_new (g_str_hash, g_str_equal); /* 1 + an index in `merged` */

  g_array_set_clear_func (merged, merged_notice_clear);
  for (guint i = 0; i < profile->notices->len; i++)
    {
      const EmberNotice *notice = &g_array_index (profile->notices, EmberNotice, i);

      if (notice->metric != nullptr)
        g_hash_table_insert (counts, (gpointer) notice->kind,
                             GUINT_TO_POINTER (lookup_number (counts, notice->kind) + 1));
    }
  for (guint i = 0; i < profile->notices->len; i++)
    {
      const EmberNotice *notice = &g_array_index (profile->notices, EmberNotice, i);
      const bool is_repeated = notice->metric != nullptr && lookup_number (counts, notice->kind) > MAX_REPEATS;
      guint position = is_repeated ? lookup_number (positions, notice->kind) : 0;

      if (position == 0)
        position = g_array_append_vals (merged, &(EmberMergedNotice){ notice, nullptr, g_ptr_array_new () }, 1)->len;
      if (is_repeated)
        g_hash_table_insert (positions, (gpointer) notice->kind, GUINT_TO_POINTER (position));
      if (notice->metric != nullptr)
        g_ptr_array_add (g_array_index (merged, EmberMergedNotice, position - 1).metrics, (gpointer) notice->metric);
    }
  for (guint i = 0; i < merged->len; i++)
    g_array_index (merged, EmberMergedNotice, i).message =
        format_message (&g_array_index (merged, EmberMergedNotice, i));
  return merged;
}
