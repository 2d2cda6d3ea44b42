/* Allocators for bulk data. */
#pragma once

#include "model/base/error.h"
#include "model/base/memory-limit.h"

/* Allocates a zeroed array, to be released with g_free(). Page faults dominate the cost of a large array, so this
 * requests huge pages. */
gpointer ember_alloc_large (gsize n_items, gsize item_size);

#define ember_new_large(type, n_items) ((type *) ember_alloc_large ((n_items), sizeof (type)))

/* Allocates zeroed memory, to be released with g_aligned_free(). A large `size` is aligned to huge pages. */
gpointer ember_alloc_random_access (gsize size);

/* A bump allocator whose memory is released all at once. A zeroed struct is an empty arena. Not thread-safe. */
typedef struct
{
  GSList *blocks;
  char *next;
  gsize remaining_bytes;
  gsize block_size;
} EmberArena;

gpointer ember_arena_alloc (EmberArena *self, gsize size, gsize alignment);

#define ember_arena_new(arena, type, n_items) \
  ((type *) ember_arena_alloc ((arena), (n_items) * sizeof (type), G_ALIGNOF (type)))

/* Takes ownership of the memory of `other`, which becomes empty. */
void ember_arena_adopt (EmberArena *self, EmberArena *other);
void ember_arena_clear (EmberArena *self);
