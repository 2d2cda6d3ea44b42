/* An open-addressing hash table from 64-bit keys to 32-bit handles, for loops that run once per frame or sample. Every
 * key is valid. A zeroed struct is an empty map. */
#pragma once

#include <glib.h>

/* The null value of every handle and index type. */
static constexpr guint32 EMBER_NONE = G_MAXUINT32;

typedef struct __attribute__ ((packed, aligned (4)))
{
  guint64 key;
  guint32 value_plus_one; /* 0 in an empty slot */
} EmberMapSlot;

typedef struct
{
  EmberMapSlot *slots;
  gsize mask;
  gsize size;
  guint shift;
  guint64 salt; /* random, so that a file cannot force collisions */
} EmberMap;

/* Returns the first slot to probe for `key`. This and ember_map_probe() require a prior ember_map_reserve(). */
static inline EmberMapSlot *
ember_map_get_first_slot (const EmberMap *self, guint64 key)
{
  key += self->salt;
  return &self->slots[(key ^ key >> 32) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> self->shift];
}

/* Returns the slot of `key`, or the empty slot where it would be inserted. */
static inline EmberMapSlot *
ember_map_probe (const EmberMap *self, guint64 key)
{
  EmberMapSlot *slot = ember_map_get_first_slot (self, key);

  while (G_UNLIKELY (slot->key != key) && slot->value_plus_one != 0)
    slot = slot < self->slots + self->mask ? slot + 1 : self->slots;
  return slot;
}

/* Returns the value of `key`, or EMBER_NONE. */
static inline guint32
ember_map_lookup (const EmberMap *self, guint64 key)
{
  return G_LIKELY (self->slots != nullptr) ? ember_map_probe (self, key)->value_plus_one - 1 : EMBER_NONE;
}

/* Inserts `key` unless it is present. Returns its value: the existing one, or else `value`. */
guint32 ember_map_add (EmberMap *self, guint64 key, guint32 value);
void ember_map_reserve (EmberMap *self, gsize n_additional);
void ember_map_clear (EmberMap *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberMap, ember_map_clear)
