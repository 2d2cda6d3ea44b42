/* A map from disjoint address ranges to values, in which a new range replaces what it overlaps.
 *
 * It is a persistent treap: a copy takes constant time and shares its nodes with the original. That keeps the history
 * of an address space, and of all its forks, within O(n log n) memory. Any number of threads may read a map. */
#pragma once

#include "model/base/memory.h"

typedef struct
{
  guint64 start;
  guint64 end;
  guint64 bias; /* an address plus `bias` is the offset into `value` */
  gpointer value;
} EmberPerfAddressRange;

/* Owns the nodes of any number of maps. A zeroed struct is an empty pool. */
typedef struct
{
  EmberArena nodes;
  guint32 last_owner;
  guint32 random_state;
} EmberPerfRangePool;

/* A zeroed struct is an empty map. */
typedef struct
{
  struct EmberPerfRangeNode *root;
  guint32 owner; /* nodes with another owner are shared, and are copied before a change */
} EmberPerfRangeMap;

void ember_perf_range_map_insert (EmberPerfRangeMap *self, EmberPerfRangePool *pool, EmberPerfAddressRange range);
EmberPerfRangeMap ember_perf_range_map_copy (EmberPerfRangeMap *self, EmberPerfRangePool *pool);

/* Returns the range that contains `address`, or nullptr. */
const EmberPerfAddressRange *ember_perf_range_map_find (const EmberPerfRangeMap *self, guint64 address);

/* Returns whether inserting `range` would change the value or the bias of an address that has one. */
bool ember_perf_range_map_has_conflict (const EmberPerfRangeMap *self, EmberPerfAddressRange range);
