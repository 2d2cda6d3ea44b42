#include "importers/formats/jfr/event-values.h"

#include "importers/common/names/java.h"
#include "importers/formats/jfr/constants.h"
#include "model/base/limits.h"

/* The longest real chain to a display name is: reference, old object, class. */
static constexpr guint MAX_NAME_DEPTH = 4;

struct EmberJfrPoolCache
{
  const EmberEventType *object_type; /* nullptr for a pool of text */
  GArray *bindings;                  /* of the objects' members; created on first use */
  EmberFieldValue values[];          /* by row; zero until the row is converted */
};

typedef struct
{
  EmberEventObject *object;
  EmberJfrRow row;
  EmberJfrPoolCache *pool_cache;
} PendingObject;

struct EmberJfrConverter
{
  EmberJfrChunk *chunk;
  EmberEventBatch *batch;
  GHashTable *pool_caches; /* EmberJfrType to EmberJfrPoolCache */
  GArray *pending_objects; /* a work list, since a chain of referrers can be of any length */
  GStringChunk *text;
};

static void
free_pool_cache (gpointer data)
{
  EmberJfrPoolCache *self = data;

  g_clear_pointer (&self->bindings, g_array_unref);
  g_free (self);
}

EmberJfrConverter *
ember_jfr_converter_new (EmberJfrChunk *chunk, EmberEventBatch *batch)
{
  EmberJfrConverter *self = g_new (EmberJfrConverter, 1);

  *self = (EmberJfrConverter){ chunk, batch, g_hash_table_new_full (nullptr, nullptr, nullptr, free_pool_cache),
                               g_array_new (false, false, sizeof (PendingObject)), g_string_chunk_new (256) };
  return self;
}

void
ember_jfr_converter_free (EmberJfrConverter *self)
{
  g_hash_table_unref (self->pool_caches);
  g_array_unref (self->pending_objects);
  g_string_chunk_free (self->text);
  g_free (self);
}

GArray *
ember_jfr_converter_bind_type (EmberJfrConverter *self, const EmberJfrType *source, const EmberEventType *type)
{
  g_autoptr (GArray) leaves = ember_jfr_list_leaves (self->chunk->schema, source, self->text);
  GArray *bindings = g_array_sized_new (false, false, sizeof (EmberJfrBinding), leaves->len);

  for (guint i = 0; i < leaves->len; i++)
    {
      EmberJfrBinding binding = { .leaf = g_array_index (leaves, EmberJfrLeaf, i) };

      binding.field_index = ember_jfr_leaf_find_field (&binding.leaf, type, self->chunk->symbols);
      if (binding.field_index >= 0)
        binding.object_type = ember_event_type_get_field (type, (guint) binding.field_index)->object_type;
      g_array_append_val (bindings, binding);
    }
  return bindings;
}

/* Java's minimum int and long stand for a missing value. */
static gint64
get_integer (const EmberJfrField *field, guint64 bits)
{
  switch (field->encoding)
    {
    case EMBER_JFR_FIXED_8:
      return field->is_unsigned ? (gint64) (guint8) bits : (gint64) (gint8) bits;
    case EMBER_JFR_SHORT:
    case EMBER_JFR_FIXED_16:
      return field->is_unsigned ? (gint64) (guint16) bits : (gint64) (gint16) bits;
    case EMBER_JFR_INT:
    case EMBER_JFR_FIXED_32:
      if (field->is_unsigned)
        return (guint32) bits;
      return (gint32) bits != G_MININT32 ? (gint32) bits : EMBER_NO_INTEGER;
    default:
      return (gint64) bits;
    }
}

/* The maximum long stands for an unlimited time span, and is kept. */
static gint64
get_nanoseconds (const EmberJfrChunk *chunk, const EmberJfrField *field, gint64 amount)
{
  const double scale = field->nanoseconds > 0 ? field->nanoseconds : chunk->nanoseconds_per_tick;
  const double length = (double) amount * scale;

  if (amount == G_MAXINT64 || length >= 0x1p63)
    return G_MAXINT64;
  if (length <= -0x1p63)
    return EMBER_NO_INTEGER;
  if (field->nanoseconds > 0 && fabs (length) < 0x1p62)
    return amount * field->nanoseconds;
  return (gint64) (length + copysign (0.5, length));
}

static gint64
convert_integer (const EmberJfrChunk *chunk, const EmberJfrLeaf *leaf, guint64 bits)
{
  const gint64 number = get_integer (leaf->source, bits);

  if (number == EMBER_NO_INTEGER)
    return number;
  if (leaf->field.kind == EMBER_FIELD_BOOLEAN)
    return number != 0;
  if (leaf->field.kind == EMBER_FIELD_TIME && leaf->source->nanoseconds == 0)
    return ember_jfr_chunk_get_time (chunk, bits);
  if (leaf->field.kind == EMBER_FIELD_TIME)
    return CLAMP (get_nanoseconds (chunk, leaf->source, number), 0, (gint64) 1 << 62);
  if (leaf->field.unit == EMBER_UNIT_NANOSECONDS)
    return get_nanoseconds (chunk, leaf->source, number);
  return number;
}

static bool
has_simple_name (const EmberJfrType *type, const char *name)
{
  const char *dot = strrchr (type->name, '.');

  return g_str_equal (dot != nullptr ? dot + 1 : type->name, name);
}

/* NOLINTBEGIN(misc-no-recursion) */
static const char *
get_display_name (EmberJfrConverter *self, EmberJfrRef ref, guint depth)
{
  static const char *const name_fields[] = { "javaName", "osName", "name", "description", "type", "object", "size" };
  EmberSymbols *symbols = self->chunk->symbols;
  const EmberJfrRow row = ember_jfr_resolve_row (ref);
  const char *name = ember_jfr_get_text (self->chunk->schema, ref);

  if (row.values == nullptr || row.type->fields->len <= 1 || depth == MAX_NAME_DEPTH)
    return name;
  if (has_simple_name (row.type, "Class"))
    return ember_symbols_get_detail (symbols, ember_java_add_class_detail (symbols, ember_str (name)));
  if (has_simple_name (row.type, "Package"))
    return g_strdelimit (g_string_chunk_insert (self->text, name), "/", '.');
  if (has_simple_name (row.type, "Method"))
    {
      const EmberFunction *method = ember_symbols_get_function (symbols, ember_jfr_add_method (self->chunk, ref));
      g_autofree char *text = g_strconcat (method->name, method->signature, nullptr);

      return g_string_chunk_insert (self->text, text);
    }
  if (has_simple_name (row.type, "OldObject"))
    return get_display_name (self, ember_jfr_row_get (row, "type"), depth + 1);
  name = "";
  for (gsize i = 0; i < G_N_ELEMENTS (name_fields) && *name == '\0'; i++)
    name = get_display_name (self, ember_jfr_row_get (row, name_fields[i]), depth + 1);
  return name;
}
/* NOLINTEND(misc-no-recursion) */

static const char *
add_display_name (EmberJfrConverter *self, EmberJfrRef ref)
{
  return ember_event_batch_add_text (self->batch, ember_str (get_display_name (self, ref, 0)));
}

static EmberJfrPoolCache *
get_pool_cache (EmberJfrConverter *self, const EmberJfrBinding *binding)
{
  EmberJfrType *pool = binding->leaf.source->type;
  EmberJfrPoolCache *cache = g_hash_table_lookup (self->pool_caches, pool);

  if (cache == nullptr)
    {
      cache = g_malloc0 (sizeof *cache + pool->row_of_key.size * sizeof (EmberFieldValue));
      cache->object_type = binding->object_type;
      g_hash_table_insert (self->pool_caches, pool, cache);
    }
  /* The catalog has one object type for each name. */
  g_assert (cache->object_type == binding->object_type);
  return cache;
}

static EmberFieldValue
convert_key (EmberJfrConverter *self, EmberJfrBinding *binding, EmberJfrRef ref)
{
  const EmberJfrRow row = ember_jfr_resolve_row (ref);

  if (row.values == nullptr)
    return (EmberFieldValue){};
  if (G_UNLIKELY (binding->pool_cache == nullptr))
    binding->pool_cache = get_pool_cache (self, binding);

  EmberFieldValue *value = &binding->pool_cache->values[row.index];

  if (value->integer == 0 && binding->object_type == nullptr)
    value->text = add_display_name (self, ref);
  else if (value->integer == 0)
    {
      EmberEventObject *object = ember_event_batch_add_object (self->batch, binding->object_type);

      object->text = add_display_name (self, ref);
      value->object = object;
      g_array_append_vals (self->pending_objects, &(PendingObject){ object, row, binding->pool_cache }, 1);
    }
  return *value;
}

EmberFieldValue
ember_jfr_convert_value (EmberJfrConverter *self, EmberJfrBinding *binding, EmberJfrValue value)
{
  const EmberJfrLeaf *leaf = &binding->leaf;
  const EmberJfrRef ref = { leaf->source, value };
  char character[8];

  if (leaf->source->is_pooled)
    return convert_key (self, binding, ref);
  if (leaf->field.kind == EMBER_FIELD_REAL)
    return (EmberFieldValue){ .real = ember_jfr_get_real (ref) * MAX (leaf->source->nanoseconds, 1) };
  if (leaf->field.kind != EMBER_FIELD_TEXT)
    return (EmberFieldValue){ .integer = convert_integer (self->chunk, leaf, value.number) };

  EmberStr text = ember_str (ember_jfr_get_text (self->chunk->schema, ref));

  if (leaf->source->content == EMBER_JFR_CONTENT_CHARACTER && value.number != 0)
    text = (EmberStr){ character, (gsize) g_unichar_to_utf8 (value.number & 0xffff, character) };
  return (EmberFieldValue){ .text = ember_event_batch_add_text (self->batch, text) };
}

/* A pool's rows have no values for inline structs and arrays, which no recorder writes there. */
static void
complete_object (EmberJfrConverter *self, PendingObject pending)
{
  EmberJfrPoolCache *cache = pending.pool_cache;

  if (cache->bindings == nullptr)
    cache->bindings = ember_jfr_converter_bind_type (self, pending.row.type, cache->object_type);
  for (guint i = 0; i < cache->bindings->len; i++)
    {
      EmberJfrBinding *binding = &g_array_index (cache->bindings, EmberJfrBinding, i);
      const EmberJfrLeaf *leaf = &binding->leaf;

      if (binding->field_index >= 0 && leaf->position < EMBER_JFR_MAX_FIELDS && !leaf->source->is_array &&
          leaf->source == ember_jfr_type_get_field (pending.row.type, leaf->position))
        pending.object->values[binding->field_index] =
            ember_jfr_convert_value (self, binding, pending.row.values[leaf->position]);
    }
}

void
ember_jfr_converter_complete_objects (EmberJfrConverter *self, GCancellable *cancellable)
{
  for (guint i = 0; i < self->pending_objects->len && !g_cancellable_is_cancelled (cancellable); i++)
    complete_object (self, g_array_index (self->pending_objects, PendingObject, i));
  g_array_set_size (self->pending_objects, 0);
}

const char *
ember_jfr_convert_array (EmberJfrConverter *self, EmberJfrReader *reader, const EmberJfrField *field)
{
  g_autoptr (GString) text = g_string_new ("[");
  g_autoptr (GStringChunk) strings = g_string_chunk_new (64);
  guint32 length = ember_jfr_read_count (self->chunk->schema, reader);

  if (field->encoding == EMBER_JFR_STRUCT && field->type->is_empty)
    length = 0;
  for (; length > 0 && ember_jfr_reader_get_remaining (reader) > 0; length--)
    {
      const EmberJfrRef element = { field, ember_jfr_read_element (self->chunk->schema, reader, field, strings) };
      char number[G_ASCII_DTOSTR_BUF_SIZE];

      if (text->len > EMBER_MAX_STRING_LENGTH)
        continue;
      if (field->encoding == EMBER_JFR_STRUCT)
        g_string_append (text, "{…}");
      else if (field->is_pooled || field->encoding >= EMBER_JFR_STRING)
        g_string_append (text, get_display_name (self, element, 0));
      else if (field->encoding >= EMBER_JFR_FLOAT)
        g_string_append (text, g_ascii_formatd (number, sizeof number, "%g", ember_jfr_get_real (element)));
      else
        g_string_append_printf (text, "%" G_GINT64_FORMAT, get_integer (field, element.value.number));
      if (length > 1)
        g_string_append (text, ", ");
    }
  reader->failed |= length > 0;
  return ember_event_batch_add_text (self->batch, ember_str_from_gstring (g_string_append_c (text, ']')));
}
