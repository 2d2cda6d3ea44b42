/* Decodes values by type, and resolves keys through the constant pools. */
#pragma once

#include "importers/formats/jfr/schema.h"

/* A value with its field. `field` is nullptr for a missing value. */
typedef struct
{
  const EmberJfrField *field;
  EmberJfrValue value;
} EmberJfrRef;

/* A row of a pool, or an event. `values` is nullptr for a missing key. */
typedef struct
{
  EmberJfrType *type;
  const EmberJfrValue *values;
  guint32 index;
} EmberJfrRow;

/* Strings are copied to `text`, or skipped if that is nullptr. */
EmberJfrValue ember_jfr_read_value (EmberJfrReader *reader, EmberJfrEncoding encoding, GStringChunk *text);

/* Reads the length of an array or a list. Fails `reader` if it exceeds the remaining bytes. */
guint32 ember_jfr_read_count (const EmberJfrSchema *schema, EmberJfrReader *reader);

/* Reads one element of an array `field`, or the value of a scalar one. */
EmberJfrValue ember_jfr_read_element (const EmberJfrSchema *schema,
                                      EmberJfrReader *reader,
                                      const EmberJfrField *field,
                                      GStringChunk *text);
EmberJfrValue ember_jfr_read_field (const EmberJfrSchema *schema,
                                    EmberJfrReader *reader,
                                    const EmberJfrField *field,
                                    GStringChunk *text);

/* Reads a whole value of a readable type into ember_jfr_type_get_width() values. */
void ember_jfr_read_row (const EmberJfrSchema *schema,
                         EmberJfrReader *reader,
                         const EmberJfrType *type,
                         EmberJfrValue *values,
                         GStringChunk *text);

/* Returns a missing value if `index` is negative or `row` is missing. */
static inline EmberJfrRef
ember_jfr_row_get_at (EmberJfrRow row, int index)
{
  if (row.values == nullptr || index < 0)
    return (EmberJfrRef) {};
  return (EmberJfrRef) { ember_jfr_type_get_field (row.type, (guint) index), row.values[index] };
}

/* `names` is as for ember_jfr_type_find_field(). */
EmberJfrRef ember_jfr_row_get (EmberJfrRow row, const char *names);

static inline EmberJfrRow
ember_jfr_resolve_row (EmberJfrRef ref)
{
  EmberJfrRow row = { .type = ref.field != nullptr && ref.field->is_pooled ? ref.field->type : nullptr };

  row.index = row.type != nullptr ? ember_map_lookup (&row.type->row_of_key, ref.value.number) : EMBER_NONE;
  if (row.index != EMBER_NONE)
    row.values =
        &g_array_index (row.type->rows, EmberJfrValue, (gsize) row.index * ember_jfr_type_get_width (row.type));
  return row;
}

/* Returns the text of a string, the name of the row that a key refers to, or "". */
const char *ember_jfr_get_text (const EmberJfrSchema *schema, EmberJfrRef ref);
double ember_jfr_get_real (EmberJfrRef ref);

static inline const char *
ember_jfr_row_get_text (const EmberJfrSchema *schema, EmberJfrRow row, const char *names)
{
  return ember_jfr_get_text (schema, ember_jfr_row_get (row, names));
}
