#include "importers/formats/jfr/values.h"

#include "importers/common/names/java.h"
#include "model/base/limits.h"

enum
{
  STRING_NULL,
  STRING_EMPTY,
  STRING_POOLED,
  STRING_UTF8,
  STRING_UTF16,
  STRING_LATIN1
};

/* A sentinel for EmberJfrValue.text: `number` is a key in the string pool. */
static const char pooled_string[] = "";

static const char *
store_utf8 (EmberStr bytes, GStringChunk *text)
{
  if (text == nullptr)
    return nullptr;
  bytes.length = MIN (bytes.length, EMBER_MAX_STRING_LENGTH);
  if (ember_str_find_first (bytes, '\xed') == nullptr)
    return g_string_chunk_insert_len (text, bytes.data, (gssize) bytes.length);
  g_autoptr (GString) repaired = g_string_new (nullptr);
  ember_java_append_text (repaired, bytes);
  return g_string_chunk_insert (text, repaired->str);
}

/* Encodes each code unit as modified UTF-8; store_utf8() joins the surrogate pairs. */
static const char *
read_code_units (EmberJfrReader *reader, guint64 n_units, EmberJfrEncoding encoding, GStringChunk *text)
{
  g_autoptr (GString) bytes = g_string_sized_new (64);
  const guint unit_size = encoding == EMBER_JFR_FIXED_8 ? 1 : 2;

  reader->failed |= n_units > MIN (ember_jfr_reader_get_remaining (reader), EMBER_MAX_RECORD_SIZE);
  for (guint64 i = 0; i < n_units && !reader->failed; i++)
    {
      const gunichar unit =
          (encoding == EMBER_JFR_SHORT ? ember_jfr_read_varint (reader) : ember_jfr_read_fixed (reader, unit_size)) &
          0xffff;

      if (unit < 0x80)
        g_string_append_c (bytes, (char) unit);
      else
        g_string_append_unichar (bytes, unit);
    }
  return store_utf8 (ember_str_from_gstring (bytes), text);
}

static EmberJfrValue
read_string (EmberJfrReader *reader, GStringChunk *text)
{
  const guint64 tag = ember_jfr_read_fixed (reader, 1);
  const guint64 number = tag == STRING_NULL || tag == STRING_EMPTY ? 0 : ember_jfr_read_varint (reader);

  switch (tag)
    {
    case STRING_NULL:
    case STRING_EMPTY:
      return (EmberJfrValue){};
    case STRING_POOLED:
      return (EmberJfrValue){ number, pooled_string };
    case STRING_UTF8:
      return (EmberJfrValue){ 0, store_utf8 (ember_jfr_read_bytes (reader, number), text) };
    case STRING_UTF16:
      return (EmberJfrValue){ 0, read_code_units (reader, number, EMBER_JFR_SHORT, text) };
    case STRING_LATIN1:
      return (EmberJfrValue){ 0, read_code_units (reader, number, EMBER_JFR_FIXED_8, text) };
    default:
      reader->failed = true;
      return (EmberJfrValue){};
    }
}

EmberJfrValue
ember_jfr_read_value (EmberJfrReader *reader, EmberJfrEncoding encoding, GStringChunk *text)
{
  switch (encoding)
    {
    case EMBER_JFR_LONG:
      return (EmberJfrValue){ ember_jfr_read_varint (reader), nullptr };
    case EMBER_JFR_INT:
      return (EmberJfrValue){ (guint64) (gint64) (gint32) ember_jfr_read_varint (reader), nullptr };
    case EMBER_JFR_SHORT:
      return (EmberJfrValue){ ember_jfr_read_varint (reader) & 0xffff, nullptr };
    case EMBER_JFR_FIXED_8:
      return (EmberJfrValue){ ember_jfr_read_fixed (reader, 1), nullptr };
    case EMBER_JFR_FIXED_16:
      return (EmberJfrValue){ ember_jfr_read_fixed (reader, 2), nullptr };
    case EMBER_JFR_FIXED_32:
    case EMBER_JFR_FLOAT:
      return (EmberJfrValue){ ember_jfr_read_fixed (reader, 4), nullptr };
    case EMBER_JFR_FIXED_64:
    case EMBER_JFR_DOUBLE:
      return (EmberJfrValue){ ember_jfr_read_fixed (reader, 8), nullptr };
    case EMBER_JFR_STRING:
      return read_string (reader, text);
    case EMBER_JFR_UTF8:
      return (EmberJfrValue){ 0, store_utf8 (ember_jfr_read_bytes (reader, ember_jfr_read_fixed (reader, 2)), text) };
    case EMBER_JFR_UTF16:
      return (EmberJfrValue){ 0, read_code_units (reader, ember_jfr_read_fixed (reader, 4), EMBER_JFR_FIXED_16, text) };
    default:
      return (EmberJfrValue){};
    }
}

guint32
ember_jfr_read_count (const EmberJfrSchema *schema, EmberJfrReader *reader)
{
  const guint64 count = schema->is_legacy ? ember_jfr_read_fixed (reader, 4) : ember_jfr_read_varint (reader);

  reader->failed |= count > MIN (ember_jfr_reader_get_remaining (reader), G_MAXINT32);
  return reader->failed ? 0 : (guint32) count;
}

/* ember_jfr_schema_check() limits the nesting of types, and thus the depth of this recursion. */
/* NOLINTBEGIN(misc-no-recursion) */
EmberJfrValue
ember_jfr_read_element (const EmberJfrSchema *schema,
                        EmberJfrReader *reader,
                        const EmberJfrField *field,
                        GStringChunk *text)
{
  if (field->encoding != EMBER_JFR_STRUCT)
    return ember_jfr_read_value (reader, field->encoding, text);
  for (guint i = 0; i < field->type->fields->len && !field->type->is_empty; i++)
    ember_jfr_read_field (schema, reader, ember_jfr_type_get_field (field->type, i), nullptr);
  return (EmberJfrValue){};
}

EmberJfrValue
ember_jfr_read_field (const EmberJfrSchema *schema,
                      EmberJfrReader *reader,
                      const EmberJfrField *field,
                      GStringChunk *text)
{
  if (!field->is_array)
    return ember_jfr_read_element (schema, reader, field, text);
  guint32 length = ember_jfr_read_count (schema, reader);
  if (field->encoding == EMBER_JFR_STRUCT && field->type->is_empty)
    length = 0;
  for (; length > 0 && ember_jfr_reader_get_remaining (reader) > 0; length--)
    ember_jfr_read_element (schema, reader, field, nullptr);
  reader->failed |= length > 0;
  return (EmberJfrValue){};
}
/* NOLINTEND(misc-no-recursion) */

void
ember_jfr_read_row (const EmberJfrSchema *schema,
                    EmberJfrReader *reader,
                    const EmberJfrType *type,
                    EmberJfrValue *values,
                    GStringChunk *text)
{
  if (type->fields->len == 0)
    values[0] = ember_jfr_read_value (reader, type->encoding, text);
  for (guint i = 0; i < type->fields->len; i++)
    {
      const EmberJfrField *field = ember_jfr_type_get_field (type, i);
      EmberJfrValue value = {};

      if (field->encoding == EMBER_JFR_LONG && !field->is_array)
        value.number = ember_jfr_read_varint (reader);
      else
        value = ember_jfr_read_field (schema, reader, field, text);
      if (i < EMBER_JFR_MAX_FIELDS)
        values[i] = value;
    }
}

EmberJfrRef
ember_jfr_row_get (EmberJfrRow row, const char *names)
{
  if (row.values == nullptr)
    return (EmberJfrRef){};
  return ember_jfr_row_get_at (row, ember_jfr_type_find_field (row.type, names));
}

const char *
ember_jfr_get_text (const EmberJfrSchema *schema, EmberJfrRef ref)
{
  const EmberJfrField in_string_pool = { .type = schema->string_type, .is_pooled = true };

  /* The longest real chain is: old object, class, name symbol, string pool. */
  for (guint step = 0; step < 5; step++)
    {
      EmberJfrRow row;

      if (ref.value.text == pooled_string)
        ref.field = &in_string_pool;
      else if (ref.value.text != nullptr)
        return ref.value.text;

      row = ember_jfr_resolve_row (ref);
      if (row.values == nullptr)
        break;
      if (row.type->fields->len > 1)
        ref = ember_jfr_row_get (row, "name|type");
      else
        ref = (EmberJfrRef){ row.type->fields->len > 0 ? ember_jfr_type_get_field (row.type, 0) : nullptr,
                             row.values[0] };
    }
  return "";
}

double
ember_jfr_get_real (EmberJfrRef ref)
{
  const union
  {
    guint64 bits;
    double as_double;
    guint32 low_bits;
    float as_float;
  } narrow = { .low_bits = (guint32) ref.value.number }, wide = { .bits = ref.value.number };

  if (ref.field == nullptr)
    return 0;
  if (ref.field->encoding == EMBER_JFR_FLOAT)
    return (double) narrow.as_float;
  return ref.field->encoding == EMBER_JFR_DOUBLE ? wide.as_double : (double) (gint64) ref.value.number;
}
