#include "model/base/memory.h"

#include <string.h>
#include <sys/mman.h>

static constexpr gsize HUGE_PAGE_SIZE = 2 << 20;
static constexpr gsize CACHE_LINE_SIZE = 64;
static constexpr gsize MIN_BLOCK_SIZE = 64 << 10;
static constexpr gsize MAX_BLOCK_SIZE = 64 << 20;

static char *
request_huge_pages (char *memory, gsize size)
{
  const gsize padding = -(guintptr) memory % HUGE_PAGE_SIZE;

  if (size >= padding + HUGE_PAGE_SIZE)
    madvise (memory + padding, (size - padding) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
  return memory;
}

gpointer
ember_alloc_large (gsize n_items, gsize item_size)
{
  return request_huge_pages (g_malloc0_n (MAX (n_items, 1), item_size), n_items * item_size);
}

gpointer
ember_alloc_random_access (gsize size)
{
  const gsize unit = size >= HUGE_PAGE_SIZE / 2 ? HUGE_PAGE_SIZE : CACHE_LINE_SIZE;
  const gsize n_units = (size + unit - 1) / unit;

  return memset (request_huge_pages (g_aligned_alloc (n_units, unit, unit), n_units * unit), 0, size);
}

gpointer
ember_arena_alloc (EmberArena *self, gsize size, gsize alignment)
{
  gsize padding = -(guintptr) self->next & (alignment - 1);
  char *memory;

  if (self->next == nullptr || padding + size > self->remaining_bytes)
    {
      self->block_size = CLAMP (self->block_size * 4, MIN_BLOCK_SIZE, MAX_BLOCK_SIZE);
      if (!ember_memory_check (self->block_size, nullptr))
        self->block_size = MIN_BLOCK_SIZE;
      self->remaining_bytes = MAX (self->block_size, size);
      self->next = ember_alloc_large (self->remaining_bytes, 1);
      self->blocks = g_slist_prepend (self->blocks, self->next);
      padding = 0;
    }
  memory = self->next + padding;
  self->next = memory + size;
  self->remaining_bytes -= padding + size;
  return memory;
}

void
ember_arena_adopt (EmberArena *self, EmberArena *other)
{
  self->blocks = g_slist_concat (other->blocks, self->blocks);
  *other = (EmberArena){};
}

void
ember_arena_clear (EmberArena *self)
{
  g_slist_free_full (self->blocks, g_free);
  *self = (EmberArena){};
}
