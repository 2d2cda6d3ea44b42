#include "importers/formats/pprof/message.h"

#include <glib/gi18n.h>

#include "importers/io/cursor.h"
#include "model/base/limits.h"

static constexpr gsize CHUNK_SIZE = (gsize) 256 * 1024;
/* The maximum size of a protocol buffer. */
static constexpr gsize MAX_FILE_SIZE = (gsize) G_MAXINT32;

/* Field numbers in Profile. These and field 1 are always length-prefixed. */
static constexpr guint FIELD_SAMPLE = 2;
static constexpr guint FIELD_MAPPING = 3;
static constexpr guint FIELD_LOCATION = 4;
static constexpr guint FIELD_FUNCTION = 5;
static constexpr guint FIELD_STRING = 6;

typedef struct
{
  guint64 number;
  guint64 wire_type;
  EmberStr payload; /* without the length prefix */
} Field;

static inline bool
take_varint (EmberStr *bytes, guint64 *value)
{
  *value = 0;
  for (gsize i = 0; i < MIN (bytes->length, 10); i++)
    {
      *value |= (guint64) (bytes->data[i] & 0x7f) << 7 * i;
      if ((bytes->data[i] & 0x80) == 0)
        {
          *bytes = ember_str_slice_from (*bytes, bytes->data + i + 1);
          return true;
        }
    }
  return false;
}

static bool
take_field (EmberStr *bytes, Field *field)
{
  EmberStr remaining_bytes = *bytes;
  guint64 key, value, length = 0;

  if (!take_varint (&remaining_bytes, &key) || key >> 3 == 0)
    return false;

  field->number = key >> 3;
  field->wire_type = key & 7;
  const bool has_length = field->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
  if (field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT || field->wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
    length = field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4;
  else if ((field->wire_type != PROTOBUF_C_WIRE_TYPE_VARINT && !has_length) ||
           !take_varint (&remaining_bytes, has_length ? &length : &value))
    return false;

  if (length > remaining_bytes.length || (field->number <= FIELD_STRING && !has_length))
    return false;

  field->payload = (EmberStr){ remaining_bytes.data, length };
  *bytes = ember_str_slice_from (remaining_bytes, remaining_bytes.data + length);
  return true;
}

bool
ember_pprof_take_sample (EmberStr *chunk, EmberStr *encoded_sample)
{
  Field field;

  while (take_field (chunk, &field))
    if (field.number == FIELD_SAMPLE)
      {
        *encoded_sample = field.payload;
        return true;
      }
  return false;
}

static ProtobufCMessage *
unpack_message (const ProtobufCMessageDescriptor *type, EmberStr bytes)
{
  return protobuf_c_message_unpack (type, nullptr, bytes.length, (const guint8 *) bytes.data);
}

static void
free_message (gpointer message)
{
  protobuf_c_message_free_unpacked (message, nullptr);
}

/* The format has no signature, so two well-formed fields are required. Text cannot match: their tags are control
 * characters. */
bool
ember_pprof_probe (EmberStr head)
{
  guint match_count = 0;
  bool has_string = false;
  Field field;

  while (match_count < 2 && take_field (&head, &field) && field.number <= 1000)
    {
      const ProtobufCFieldDescriptor *descriptor =
          protobuf_c_message_descriptor_get_field (&pprof__profile__descriptor, (guint) field.number);

      if (descriptor == nullptr)
        return false;
      if (field.number == FIELD_STRING && !has_string && field.payload.length > 0)
        return false;

      /* The first string is the empty one. Where the strings come first, they may fill the head. */
      match_count += field.number == FIELD_STRING &&
                     (!has_string || ember_str_is (field.payload, "count") ||
                      ember_str_is (field.payload, "nanoseconds") || ember_str_is (field.payload, "bytes"));
      has_string |= field.number == FIELD_STRING;
      if (descriptor->type != PROTOBUF_C_TYPE_MESSAGE || field.payload.length == 0)
        continue;

      ProtobufCMessage *submessage = unpack_message (descriptor->descriptor, field.payload);
      if (submessage == nullptr)
        return false;
      match_count += submessage->n_unknown_fields == 0 && g_ascii_iscntrl (field.payload.data[0]);
      free_message (submessage);
    }
  return match_count >= 2;
}

/* The first field of a mapping, a location or a function is its id. */
static bool
add_table_item (EmberPprofTable *self, const ProtobufCMessageDescriptor *type, EmberStr encoded_item)
{
  ProtobufCMessage *item = unpack_message (type, encoded_item);

  if (item == nullptr)
    return false;

  ember_map_add (&self->index, G_STRUCT_MEMBER (guint64, item, type->fields[0].offset), self->items->len);
  g_ptr_array_add (self->items, item);
  return true;
}

gconstpointer
ember_pprof_table_find (const EmberPprofTable *self, guint64 id)
{
  const guint32 index = ember_map_lookup (&self->index, id);

  return index != EMBER_NONE ? g_ptr_array_index (self->items, index) : nullptr;
}

static void
extend_chunks (GArray *chunks, EmberStr sample)
{
  EmberStr *last = chunks->len > 0 ? &g_array_index (chunks, EmberStr, chunks->len - 1) : nullptr;

  if (last != nullptr && last->length < CHUNK_SIZE)
    *last = ember_str_from_range (last->data, ember_str_get_end (sample));
  else
    g_array_append_val (chunks, sample);
}

static bool
store_field (EmberPprofMessage *self, const Field *field, EmberStr field_bytes, GString *header_bytes)
{
  switch (field->number)
    {
    case FIELD_SAMPLE:
      extend_chunks (self->chunks, field_bytes);
      return true;
    case FIELD_MAPPING:
      return add_table_item (&self->mappings, &pprof__mapping__descriptor, field->payload);
    case FIELD_LOCATION:
      return add_table_item (&self->locations, &pprof__location__descriptor, field->payload);
    case FIELD_FUNCTION:
      return add_table_item (&self->functions, &pprof__function__descriptor, field->payload);
    case FIELD_STRING:
      g_array_append_vals (self->strings,
                           &(EmberStr){ field->payload.data, MIN (field->payload.length, EMBER_MAX_STRING_LENGTH) }, 1);
      return true;
    default:
      {
        ProtobufCMessage *single_field = unpack_message (&pprof__profile__descriptor, field_bytes);
        const bool is_valid = single_field != nullptr;

        if (is_valid && single_field->n_unknown_fields == 0)
          ember_str_append (header_bytes, field_bytes);
        free_message (single_field);
        return is_valid;
      }
    }
}

static void
store_fields (EmberPprofMessage *self, GCancellable *cancellable)
{
  g_autoptr (GString) header_bytes = g_string_new (nullptr);
  EmberStr remaining_bytes = ember_str_from_gstring (self->bytes);
  Field field;

  while (take_field (&remaining_bytes, &field) && ember_memory_poll (field.payload.length, cancellable) &&
         store_field (self, &field, ember_str_from_range (self->bytes->str + self->end, remaining_bytes.data),
                      header_bytes))
    self->end = (gsize) (remaining_bytes.data - self->bytes->str);

  self->header = pprof__profile__unpack (nullptr, header_bytes->len, (const guint8 *) header_bytes->str);
}

/* A file that is truncated between two fields is well formed, but has string indices that are out of range. */
static bool
has_missing_strings (const EmberPprofMessage *self)
{
  for (guint i = 0; i < self->functions.items->len; i++)
    {
      const Pprof__Function *function = g_ptr_array_index (self->functions.items, i);

      if (MAX (function->name, function->file) >= self->strings->len)
        return true;
    }
  for (guint i = 0; i < self->mappings.items->len; i++)
    if (((const Pprof__Mapping *) g_ptr_array_index (self->mappings.items, i))->path >= self->strings->len)
      return true;
  return false;
}

bool
ember_pprof_message_read (EmberPprofMessage *self, EmberImport *import, GError **error)
{
  EmberCursor cursor = { .import = import };

  *self = (EmberPprofMessage){ .bytes = g_string_new (nullptr),
                               .strings = g_array_new (false, false, sizeof (EmberStr)),
                               .chunks = g_array_new (false, false, sizeof (EmberStr)),
                               .mappings.items = g_ptr_array_new_with_free_func (free_message),
                               .locations.items = g_ptr_array_new_with_free_func (free_message),
                               .functions.items = g_ptr_array_new_with_free_func (free_message) };

  while (ember_cursor_append (&cursor, self->bytes, 4 * CHUNK_SIZE))
    if (self->bytes->len > MAX_FILE_SIZE)
      {
        g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_CORRUPT, _ ("A pprof file cannot be larger than 2 GiB"));
        return false;
      }

  store_fields (self, import->cancellable);
  bool has_sample_types = self->header != nullptr && self->header->n_columns > 0;
  for (gsize i = 0; has_sample_types && i < self->header->n_columns; i++)
    has_sample_types = self->header->columns[i]->name < self->strings->len;

  if (!has_sample_types)
    g_set_error (error, EMBER_ERROR, EMBER_ERROR_CORRUPT,
                 _ ("The pprof file is damaged or cut short at offset %s, before it has named its sample types"),
                 ember_format_count (self->end).text);
  else if (self->end < self->bytes->len || has_missing_strings (self))
    ember_builder_add_notice (import->builder, "incomplete-file", nullptr, _ ("Incomplete file"),
                              _ ("The file is damaged or cut short at offset %s. The samples and names after that are "
                                 "missing. Copy the file again."),
                              ember_format_count (self->end).text);
  return has_sample_types;
}

void
ember_pprof_message_clear (EmberPprofMessage *self)
{
  EmberPprofTable *tables[] = { &self->mappings, &self->locations, &self->functions };

  if (self->bytes == nullptr)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_ptr_array_unref (tables[i]->items);
      ember_map_clear (&tables[i]->index);
    }
  free_message (self->header);
  g_array_unref (self->chunks);
  g_array_unref (self->strings);
  g_string_free (self->bytes, true);
}

EmberStr
ember_pprof_message_get_string (const EmberPprofMessage *self, guint64 index)
{
  return index < self->strings->len ? g_array_index (self->strings, EmberStr, index) : EMBER_STR_NONE;
}
