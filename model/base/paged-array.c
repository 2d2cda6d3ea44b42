#include "model/base/paged-array.h"

#include <string.h>

static constexpr guint ITEMS_PER_PAGE = 1u << EMBER_PAGE_BITS;

void
ember_paged_array_init (EmberPagedArray *self, gsize item_size)
{
  *self = (EmberPagedArray){ .pages = g_new0 (char *, EMBER_MAX_PAGES), .item_size = item_size };
}

void
ember_paged_array_clear (EmberPagedArray *self)
{
  for (guint i = 0; i < EMBER_MAX_PAGES && self->pages[i] != nullptr; i++)
    g_free (self->pages[i]);
  g_clear_pointer (&self->pages, g_free);
}

static void
ensure_capacity (EmberPagedArray *self, guint32 n_items)
{
  g_assert (n_items < (guint64) EMBER_MAX_PAGES * ITEMS_PER_PAGE - 1 - self->length);

  for (guint page = self->length / ITEMS_PER_PAGE; page <= (self->length + n_items) / ITEMS_PER_PAGE; page++)
    if (self->pages[page] == nullptr)
      self->pages[page] = g_malloc0_n (ITEMS_PER_PAGE, self->item_size);
}

guint32
ember_paged_array_append (EmberPagedArray *self, guint32 n_items)
{
  ensure_capacity (self, n_items);
  return __atomic_fetch_add (&self->length, n_items, __ATOMIC_RELEASE);
}

guint32
ember_paged_array_push (EmberPagedArray *self, gconstpointer item)
{
  ensure_capacity (self, 1);
  memcpy (self->pages[self->length / ITEMS_PER_PAGE] + self->length % ITEMS_PER_PAGE * self->item_size, item,
          self->item_size);
  return __atomic_fetch_add (&self->length, 1, __ATOMIC_RELEASE);
}
