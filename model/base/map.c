#include "model/base/map.h"

#include "model/base/memory.h"

static guint64
get_salt (void)
{
  static gsize salt;

  if (g_once_init_enter (&salt))
    g_once_init_leave (&salt, g_random_int () | 1u);
  return salt * G_GUINT64_CONSTANT (0xd6e8feb86659fd93);
}

void
ember_map_reserve (EmberMap *self, gsize n_additional)
{
  const EmberMap old = *self;
  guint bits;

  if ((old.size + n_additional) * 2 <= old.mask)
    return;

  bits = MAX (6, g_bit_storage ((old.size + n_additional) * 2));
  self->slots = ember_alloc_random_access (sizeof (EmberMapSlot) << bits);
  self->mask = ((gsize) 1 << bits) - 1;
  self->shift = 64 - bits;
  self->salt = get_salt ();
  for (gsize i = 0; old.slots != nullptr && i <= old.mask; i++)
    if (old.slots[i].value_plus_one != 0)
      *ember_map_probe (self, old.slots[i].key) = old.slots[i];
  g_aligned_free (old.slots);
}

guint32
ember_map_add (EmberMap *self, guint64 key, guint32 value)
{
  EmberMapSlot *slot;

  ember_map_reserve (self, 1);
  slot = ember_map_probe (self, key);
  if (slot->value_plus_one == 0)
    {
      *slot = (EmberMapSlot){ key, value + 1 };
      self->size++;
    }
  return slot->value_plus_one - 1;
}

void
ember_map_clear (EmberMap *self)
{
  g_aligned_free (self->slots);
  *self = (EmberMap){};
}
