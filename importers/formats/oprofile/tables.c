#include "importers/formats/oprofile/tables.h"

#include "model/base/hash.h"

void
ember_oprofile_tables_init (EmberOprofileTables *self, EmberImport *import)
{
  *self = (EmberOprofileTables){ .classes = g_array_new (false, false, sizeof (EmberOprofileClass)),
                                 .counts = g_array_new (false, false, sizeof (EmberOprofileCount)),
                                 .symbols = g_array_new (false, true, sizeof (EmberOprofileSymbol)),
                                 .details = g_array_new (false, false, sizeof (EmberOprofileDetail)) };
  ember_flat_builder_init (&self->flat_builder, import);
}

void
ember_oprofile_tables_clear (EmberOprofileTables *self)
{
  ember_flat_builder_clear (&self->flat_builder);
  ember_map_clear (&self->symbol_index);
  g_array_unref (self->details);
  g_array_unref (self->symbols);
  g_array_unref (self->counts);
  g_array_unref (self->classes);
}

guint32
ember_oprofile_tables_ensure_symbol (EmberOprofileTables *self, EmberStr id)
{
  const guint32 index = ember_map_add (&self->symbol_index, ember_hash (id), self->symbols->len);

  if (index == self->symbols->len)
    g_array_set_size (self->symbols, index + 1);
  return index;
}

EmberFrameId
ember_oprofile_tables_get_frame (EmberOprofileTables *self, guint32 symbol, const char *image)
{
  if (symbol == EMBER_NONE)
    return ember_oprofile_get_other_frame (&self->flat_builder, ember_str (image));
  return ember_oprofile_get_symbol_frame (&self->flat_builder, ember_str (image),
                                          ember_str (g_array_index (self->symbols, EmberOprofileSymbol, symbol).name));
}

static void
add_sample (EmberOprofileTables *self, guint32 column, EmberFrameId frame, EmberThreadId thread, guint64 count)
{
  ember_oprofile_add_sample (&self->flat_builder, &g_array_index (self->classes, EmberOprofileClass, column), frame,
                             thread, count);
}

/* Adds the details of `entry`, and subtracts them from `remainders`, the symbol's count by class. Each
 * detail is added at most once. */
static void
add_details (EmberOprofileTables *self, const EmberOprofileCount *entry, EmberFrameId frame, guint64 *remainders)
{
  const EmberOprofileSymbol *symbol = &g_array_index (self->symbols, EmberOprofileSymbol, entry->symbol);

  for (guint64 i = entry->first_detail; i < MIN (entry->end_detail, symbol->n_details); i++)
    {
      EmberOprofileDetail *detail = &g_array_index (self->details, EmberOprofileDetail, symbol->first_detail + i);
      const guint64 offset = detail->address >= symbol->start ? detail->address - symbol->start : detail->address;
      const char *file = detail->file != nullptr ? detail->file : symbol->file;

      if (detail->column == EMBER_NONE)
        return;

      add_sample (
          self, detail->column,
          ember_flat_builder_get_address_frame (&self->flat_builder, frame, symbol->start, offset, file, detail->line),
          entry->thread, ember_subtract_saturating (&remainders[detail->column], detail->count));
      detail->column = EMBER_NONE;
    }
}

void
ember_oprofile_tables_add_samples (EmberOprofileTables *self)
{
  g_autofree guint64 *remainders = g_new0 (guint64, self->classes->len);

  for (guint first = 0, end = 0; first < self->counts->len; first = end)
    {
      const EmberOprofileCount *counts = &g_array_index (self->counts, EmberOprofileCount, 0), *entry = &counts[first];
      EmberFrameId frame = ember_oprofile_tables_get_frame (self, entry->symbol, entry->image);
      const char *file = nullptr;

      for (; end < self->counts->len && counts[end].element == entry->element; end++)
        remainders[counts[end].column] = ember_add_saturating (remainders[counts[end].column], counts[end].count);

      if (entry->symbol != EMBER_NONE)
        {
          add_details (self, entry, frame, remainders);
          file = g_array_index (self->symbols, EmberOprofileSymbol, entry->symbol).file;
        }
      if (file != nullptr)
        frame = ember_flat_builder_get_address_frame (&self->flat_builder, frame, 0, EMBER_NO_OFFSET, file, 0);
      for (guint i = first; i < end; i++)
        add_sample (self, counts[i].column, frame, entry->thread,
                    ember_subtract_saturating (&remainders[counts[i].column], G_MAXUINT64));
    }
}
