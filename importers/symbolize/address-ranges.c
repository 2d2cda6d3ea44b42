#include "importers/symbolize/address-ranges.h"

#include "model/base/numbers.h"

GArray *
ember_address_ranges_new (void)
{
  return g_array_new (false, false, sizeof (EmberAddressRange));
}

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberAddressRange *) a)->start, ((const EmberAddressRange *) b)->start);
}

/* Returns the first of `index` and its enclosing ranges that ends after `address`, or EMBER_NONE. */
static guint32
skip_ended_ranges (const GArray *self, guint32 index, guint64 address)
{
  while (index != EMBER_NONE && g_array_index (self, EmberAddressRange, index).end <= address)
    index = g_array_index (self, EmberAddressRange, index).enclosing_index;
  return index;
}

void
ember_address_ranges_sort (GArray *self)
{
  guint32 previous_index = EMBER_NONE;

  g_array_sort (self, compare_ranges);
  for (guint32 i = 0; i < self->len; previous_index = i++)
    {
      EmberAddressRange *range = &g_array_index (self, EmberAddressRange, i);

      range->enclosing_index = skip_ended_ranges (self, previous_index, range->start);
    }
}

guint32
ember_address_ranges_find (const GArray *self, guint64 address)
{
  guint32 low = 0, high = self->len;

  while (low < high)
    {
      const guint32 middle = low + (high - low) / 2;

      if (g_array_index (self, EmberAddressRange, middle).start <= address)
        low = middle + 1;
      else
        high = middle;
    }

  const guint32 index = low > 0 ? skip_ended_ranges (self, low - 1, address) : EMBER_NONE;

  return index != EMBER_NONE ? g_array_index (self, EmberAddressRange, index).value : EMBER_NONE;
}
