#include "model/tables/metadata-table.h"

#include <glib/gi18n.h>

/* An entry belongs to the section that has a prefix of its id, or else to the first. */
static const struct
{
  const char *title;
  const char *id_prefixes[4];
} sections[] = {
  { N_ ("Capture"), {} },
  { N_ ("Java Virtual Machine"), { "java." } },
  { N_ ("Garbage Collector"), { "gc." } },
  { N_ ("Machine"), { "system", "machine.", "container." } },
  { N_ ("Recording Settings"), { "settings." } },
};

static gsize
find_section (const char *id)
{
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    for (const char *const *prefix = sections[i].id_prefixes; *prefix != nullptr; prefix++)
      if (g_str_has_prefix (id, *prefix))
        return i;
  return 0;
}

static const EmberColumnSpec columns[] = {
  EMBER_TEXT_COLUMN ("section", N_ ("Section"), EmberMetadataRow, section),
  EMBER_TEXT_COLUMN ("id", N_ ("Id"), EmberMetadataRow, entry.id),
  EMBER_TEXT_COLUMN ("label", N_ ("Name"), EmberMetadataRow, entry.label),
  EMBER_TEXT_COLUMN ("value", N_ ("Value"), EmberMetadataRow, entry.value),
};

EmberTableModel *
ember_metadata_table_new (EmberProfile *profile)
{
  g_autoptr (GArray) rows = g_array_new (false, false, sizeof (EmberMetadataRow));

  for (gsize section = 0; section < G_N_ELEMENTS (sections); section++)
    for (guint i = 0; i < profile->metadata->len; i++)
      {
        const EmberMetadataRow row = { _ (sections[section].title),
                                       g_array_index (profile->metadata, EmberMetadataEntry, i) };

        if (find_section (row.entry.id) == section)
          g_array_append_val (rows, row);
      }
  return ember_struct_table_new (columns, G_N_ELEMENTS (columns), rows, ember_profile_ref (profile),
                                 (GDestroyNotify) ember_profile_unref);
}
