/* Converts the encoded values of a chunk to EmberFieldValue. Each row of a pool is converted once. */
#pragma once

#include "importers/formats/jfr/chunk.h"
#include "importers/formats/jfr/event-fields.h"

typedef struct EmberJfrConverter EmberJfrConverter;
typedef struct EmberJfrPoolCache EmberJfrPoolCache;

/* A leaf, and the field that it is stored in. */
typedef struct
{
  EmberJfrLeaf leaf;
  int field_index; /* -1 if the value is skipped */
  const EmberEventType *object_type;
  EmberJfrPoolCache *pool_cache; /* set on first use */
} EmberJfrBinding;

EmberJfrConverter *ember_jfr_converter_new (EmberJfrChunk *chunk, EmberEventBatch *batch);
void ember_jfr_converter_free (EmberJfrConverter *self);

/* Returns a new array of EmberJfrBinding, with one for each leaf of `source`. */
GArray *ember_jfr_converter_bind_type (EmberJfrConverter *self, const EmberJfrType *source, const EmberEventType *type);

/* An object in the result has no members until ember_jfr_converter_complete_objects(). */
EmberFieldValue ember_jfr_convert_value (EmberJfrConverter *self, EmberJfrBinding *binding, EmberJfrValue value);
void ember_jfr_converter_complete_objects (EmberJfrConverter *self, GCancellable *cancellable);

/* Reads the array `field` and returns its elements as text. */
const char *ember_jfr_convert_array (EmberJfrConverter *self, EmberJfrReader *reader, const EmberJfrField *field);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberJfrConverter, ember_jfr_converter_free)
