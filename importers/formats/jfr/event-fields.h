/* Maps the fields of a chunk's types to those of EmberEventType. Chunks can differ, so the mapping is by name. */
#pragma once

#include "importers/formats/jfr/values.h"
#include "model/providers/event-source.h"

/* One encoded value of an event or of a pool's row. */
typedef struct
{
  const EmberJfrField *source;
  EmberEventField field; /* without `object_type` */
  guint position;        /* the index of the outermost field that contains it */
  bool is_stack;
  bool is_legacy_end; /* format 0.9 records an event's end, not its duration */
} EmberJfrLeaf;

/* Returns a new array with the EmberJfrLeaf of a readable `type`, in the order of their encoding. The members of inline
 * structs are flattened. `text` receives their names. */
GArray *ember_jfr_list_leaves (const EmberJfrSchema *schema, const EmberJfrType *type, GStringChunk *text);

/* Adds `type` and the types of all objects that it can refer to. `visited_types` is a set of the EmberJfrType of those
 * objects, which one chunk's calls share. */
EmberEventType *ember_jfr_add_event_type (EmberEventCatalog *catalog,
                                          const EmberJfrSchema *schema,
                                          const EmberJfrType *type,
                                          GHashTable *visited_types);

/* Returns the index of the field of `type` that ember_jfr_add_event_type() has added for `leaf`, or -1. */
int ember_jfr_leaf_find_field (const EmberJfrLeaf *self, const EmberEventType *type, EmberSymbols *symbols);

/* Returns the index of the field with the thread that an event is about, or -1. */
int ember_jfr_find_thread_field (const EmberJfrType *type);
