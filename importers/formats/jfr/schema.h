/* The types of one chunk, as its metadata describes them, and the values of its constant pools.
 * The names of formats 0.9 and 1.0 are converted to those of format 2. */
#pragma once

#include "importers/formats/jfr/reader.h"
#include "model/base/map.h"

/* Fields from this index on cannot be read by name. */
static constexpr guint EMBER_JFR_MAX_FIELDS = 64;
static constexpr guint EMBER_JFR_MAX_CATEGORIES = 4;
#define EMBER_JFR_STACK_TYPE "jdk.types.StackTrace"
/* Format 0.9 has separate id spaces for event types and pool types. */
#define EMBER_JFR_CONTENT_ID(id) ((guint64) 1 << 32 | (id))

typedef enum
{
  EMBER_JFR_STRUCT,
  /* Varints. */
  EMBER_JFR_LONG,
  EMBER_JFR_INT,
  EMBER_JFR_SHORT,
  /* Big-endian. */
  EMBER_JFR_FIXED_8,
  EMBER_JFR_FIXED_16,
  EMBER_JFR_FIXED_32,
  EMBER_JFR_FIXED_64,
  EMBER_JFR_FLOAT,
  EMBER_JFR_DOUBLE,
  EMBER_JFR_STRING,
  /* The strings of format 0.9. */
  EMBER_JFR_UTF8,
  EMBER_JFR_UTF16,
} EmberJfrEncoding;

/* The kind of the handles in EmberJfrType.handles. */
typedef enum
{
  EMBER_JFR_UNUSED,
  EMBER_JFR_AS_THREAD,
  EMBER_JFR_AS_DETAIL,
  EMBER_JFR_AS_METHOD,
  EMBER_JFR_AS_KIND
} EmberJfrPoolUsage;

/* What a number stands for, according to its type and its annotations. */
typedef enum : guint8
{
  EMBER_JFR_CONTENT_PLAIN,
  EMBER_JFR_CONTENT_BOOLEAN,
  EMBER_JFR_CONTENT_CHARACTER,
  EMBER_JFR_CONTENT_TIME,
  EMBER_JFR_CONTENT_TIME_SPAN,
  EMBER_JFR_CONTENT_BYTES,
  EMBER_JFR_CONTENT_BITS,
  EMBER_JFR_CONTENT_FRACTION,
  EMBER_JFR_CONTENT_ADDRESS,
} EmberJfrContent;

typedef struct EmberJfrType EmberJfrType;

typedef struct
{
  const char *name;
  EmberJfrEncoding encoding; /* for a pooled field, that of the key */
  EmberJfrType *type;        /* of a struct or a pool; otherwise it may be nullptr */
  bool is_pooled;
  bool is_array;
  guint32 nanoseconds; /* in one unit of a time or a time span; 0 if it is in ticks */
  EmberJfrContent content;
  bool is_unsigned;
  bool is_frequency;
  const char *label; /* nullable, as is the description */
  const char *description;
} EmberJfrField;

/* Numbers, keys and the bits of a double are in `number`. An array or a struct has no value. */
typedef struct
{
  guint64 number;
  const char *text;
} EmberJfrValue;

struct EmberJfrType
{
  guint64 id;
  const char *name;
  const char *label;
  const char *description; /* nullable, as are the categories */
  const char *categories[EMBER_JFR_MAX_CATEGORIES];
  bool is_event;
  EmberJfrEncoding encoding;     /* EMBER_JFR_STRUCT, unless it is a primitive */
  EmberJfrEncoding key_encoding; /* in its pool */
  GArray *fields;

  /* Set by ember_jfr_schema_check(). */
  bool is_readable;
  bool is_empty; /* its encoding has zero bytes */
  guint complexity;

  /* The pool: row i is at rows[i × ember_jfr_type_get_width()]. */
  EmberMap row_of_key;
  GArray *rows;
  EmberJfrPoolUsage usage;
  guint32 *handles; /* by row index: the handle in the profile plus 1, or 0 */
};

typedef struct
{
  bool is_legacy; /* format 0.9 */
  GPtrArray *types;
  EmberMap index_of_id;
  EmberJfrType *string_type;
  GStringChunk *text;
} EmberJfrSchema;

EmberJfrSchema *ember_jfr_schema_new (bool is_legacy);
void ember_jfr_schema_free (EmberJfrSchema *self);

/* A type with an id of G_MAXUINT64 cannot be looked up. */
EmberJfrType *ember_jfr_schema_add_type (EmberJfrSchema *self, guint64 id, const char *name);
EmberJfrType *ember_jfr_schema_find (const EmberJfrSchema *self, const char *name);

static inline EmberJfrType *
ember_jfr_schema_lookup (const EmberJfrSchema *self, guint64 id)
{
  const guint32 index = ember_map_lookup (&self->index_of_id, id);

  return index != EMBER_NONE ? g_ptr_array_index (self->types, index) : nullptr;
}

/* Call after all types are added. Sets `is_readable`, except for types that are recursive or contain an unknown type.
 */
void ember_jfr_schema_check (EmberJfrSchema *self);

/* `reader` is positioned at the payload of the metadata record. */
bool ember_jfr_read_metadata (EmberJfrSchema *schema, EmberJfrReader *reader);
bool ember_jfr_read_legacy_metadata (EmberJfrSchema *schema, EmberJfrReader *reader);

/* Returns the index of the field with the first matching name in `names`, which are separated by '|'; or -1. */
int ember_jfr_type_find_field (const EmberJfrType *self, const char *names);

static inline const EmberJfrField *
ember_jfr_type_get_field (const EmberJfrType *self, guint index)
{
  return &g_array_index (self->fields, EmberJfrField, index);
}

static inline guint
ember_jfr_type_get_width (const EmberJfrType *self)
{
  return CLAMP (self->fields->len, 1, EMBER_JFR_MAX_FIELDS);
}
