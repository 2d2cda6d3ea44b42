/* An append-only array whose items never move. One thread at a time may append, while any number of threads read items
 * whose indices they already have. */
#pragma once

#include <glib.h>

/* Large pages are slow to initialize under sanitizers, and a fuzzer's small inputs should cross page boundaries too. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
static constexpr guint EMBER_PAGE_BITS = 7;
static constexpr guint EMBER_MAX_PAGES = 1u << 11;
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
static constexpr guint EMBER_PAGE_BITS = 11;
static constexpr guint EMBER_MAX_PAGES = 1u << 14;
#else
static constexpr guint EMBER_PAGE_BITS = 16;
static constexpr guint EMBER_MAX_PAGES = 1u << 16;
#endif

typedef struct
{
  char **pages;
  gsize item_size;
  guint32 length;
} EmberPagedArray;

void ember_paged_array_init (EmberPagedArray *self, gsize item_size);
void ember_paged_array_clear (EmberPagedArray *self);

/* Appends `n_items` zeroed items and returns the index of the first. */
guint32 ember_paged_array_append (EmberPagedArray *self, guint32 n_items);

static inline guint32
ember_paged_array_get_length (const EmberPagedArray *self)
{
  return __atomic_load_n (&self->length, __ATOMIC_ACQUIRE);
}

/* Appends a copy of `item` and returns its index. The item is written before the new length is published. */
guint32 ember_paged_array_push (EmberPagedArray *self, gconstpointer item);

#define ember_paged_array_index(self, type, index) \
  ((type *) (gpointer) (self)->pages[(index) >> EMBER_PAGE_BITS] + ((index) & ((1u << EMBER_PAGE_BITS) - 1)))
