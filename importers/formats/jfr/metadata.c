/* The metadata record of formats 1.0 and later: a table of strings, and a tree of elements whose attributes are all
 * text. */
#include "importers/formats/jfr/values.h"

static constexpr int MAX_DEPTH = 32;

typedef struct
{
  const char *element;
  const char *name;
  const char *id;
  const char *class_id;
  const char *super_type;
  const char *value;
  bool is_pooled;
  bool is_array;
  const char *elements[EMBER_JFR_MAX_CATEGORIES]; /* of an annotation whose value is an array */
} Attributes;

/* A type can be referenced before its declaration, so references are resolved after all types are read. */
typedef struct
{
  EmberJfrType *owner;
  int field; /* -1 for the type itself */
  guint64 class_id;
  const char *value; /* nullptr for the type of a field; otherwise this is an annotation */
  const char *elements[EMBER_JFR_MAX_CATEGORIES];
} TypeReference;

typedef struct
{
  EmberJfrSchema *schema;
  EmberJfrReader *reader;
  GPtrArray *strings;
  GArray *references;
} Parser;

static const char *
read_string_reference (Parser *self)
{
  const guint64 index = ember_jfr_read_varint (self->reader);

  self->reader->failed |= index >= self->strings->len;
  return self->reader->failed ? "" : g_ptr_array_index (self->strings, index);
}

static Attributes
read_attributes (Parser *self)
{
  Attributes attributes = { read_string_reference (self), "", "", "", "", "", false, false, {} };

  for (guint32 n = ember_jfr_read_count (self->schema, self->reader); n > 0; n--)
    {
      const char *key = read_string_reference (self);
      const char *value = read_string_reference (self);

      if (g_str_equal (key, "name"))
        attributes.name = value;
      else if (g_str_equal (key, "id"))
        attributes.id = value;
      else if (g_str_equal (key, "class"))
        attributes.class_id = value;
      else if (g_str_equal (key, "value"))
        attributes.value = value;
      else if (g_str_equal (key, "superType"))
        attributes.super_type = value;
      else if (g_str_equal (key, "constantPool"))
        attributes.is_pooled = g_str_equal (value, "true");
      else if (g_str_equal (key, "dimension"))
        attributes.is_array = !g_str_equal (value, "0");
      else if (strncmp (key, "value-", 6) == 0 && (guint) (key[6] - '0') < EMBER_JFR_MAX_CATEGORIES && key[7] == '\0')
        attributes.elements[key[6] - '0'] = value;
    }
  return attributes;
}

static EmberJfrType *
add_class (EmberJfrSchema *schema, const Attributes *attributes)
{
  static const struct
  {
    const char *name;
    EmberJfrEncoding encoding;
  } primitives[] = {
    { "long", EMBER_JFR_LONG },   { "int", EMBER_JFR_INT },       { "short", EMBER_JFR_SHORT },
    { "char", EMBER_JFR_SHORT },  { "byte", EMBER_JFR_FIXED_8 },  { "boolean", EMBER_JFR_FIXED_8 },
    { "float", EMBER_JFR_FLOAT }, { "double", EMBER_JFR_DOUBLE }, { "java.lang.String", EMBER_JFR_STRING },
  };
  EmberJfrType *type =
      ember_jfr_schema_add_type (schema, g_ascii_strtoull (attributes->id, nullptr, 10), attributes->name);
  EmberStr suffix = ember_str (attributes->name);

  if (ember_str_strip_prefix (&suffix, "com.oracle.jdk.") || ember_str_strip_prefix (&suffix, "com.oracle.jfr."))
    {
      g_autofree char *name = g_strconcat ("jdk.", suffix.data, nullptr);

      type->name = type->label = g_string_chunk_insert (schema->text, name);
    }
  type->is_event = g_str_equal (attributes->super_type, "jdk.jfr.Event");
  for (gsize i = 0; i < G_N_ELEMENTS (primitives); i++)
    if (g_str_equal (type->name, primitives[i].name))
      type->encoding = primitives[i].encoding;
  return type;
}

/* Returns the type and field that the element's children belong to. */
static TypeReference
read_element (Parser *self, TypeReference parent)
{
  const Attributes attributes = read_attributes (self);
  TypeReference reference = {
    parent.owner, parent.field, g_ascii_strtoull (attributes.class_id, nullptr, 10), nullptr, {}
  };

  if (g_str_equal (attributes.element, "class"))
    return (TypeReference){ .owner = add_class (self->schema, &attributes), .field = -1 };
  if (parent.owner != nullptr && g_str_equal (attributes.element, "annotation"))
    {
      reference.value = attributes.value;
      memcpy ((gpointer) reference.elements, (gconstpointer) attributes.elements, sizeof reference.elements);
      g_array_append_val (self->references, reference);
    }
  else if (parent.owner != nullptr && g_str_equal (attributes.element, "field"))
    {
      reference.field = (int) parent.owner->fields->len;
      g_array_append_vals (parent.owner->fields,
                           &(EmberJfrField){ .name = attributes.name,
                                             .is_pooled = attributes.is_pooled,
                                             .is_array = attributes.is_array },
                           1);
      g_array_append_val (self->references, reference);
      return reference;
    }
  return (TypeReference){};
}

static void
read_tree (Parser *self)
{
  struct
  {
    TypeReference parent;
    guint32 n_remaining;
  } levels[MAX_DEPTH] = { { .n_remaining = 1 } };

  for (int depth = 0; depth >= 0 && ember_jfr_reader_is_ok (self->reader);)
    {
      if (levels[depth].n_remaining-- == 0)
        depth--;
      else if (depth + 1 == MAX_DEPTH)
        self->reader->failed = true;
      else
        {
          levels[depth + 1].parent = read_element (self, levels[depth].parent);
          levels[++depth].n_remaining = ember_jfr_read_count (self->schema, self->reader);
        }
    }
}

static guint32
parse_time_unit (const char *unit)
{
  static const char *const units[] = { "NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS" };
  guint32 nanoseconds = 1;

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++, nanoseconds *= 1000)
    if (g_str_has_prefix (unit, units[i]))
      return nanoseconds;
  return 0;
}

static void
set_field_type (EmberJfrField *field, EmberJfrType *type)
{
  field->type = type;
  field->encoding = type != nullptr ? type->encoding : EMBER_JFR_STRUCT;
  if (field->is_pooled)
    field->encoding = EMBER_JFR_LONG;
  else if (field->encoding == EMBER_JFR_FIXED_8 && g_str_equal (type->name, "boolean"))
    field->content = EMBER_JFR_CONTENT_BOOLEAN;
  else if (field->encoding == EMBER_JFR_SHORT && g_str_equal (type->name, "char"))
    field->content = EMBER_JFR_CONTENT_CHARACTER;
}

static void
annotate_field (EmberJfrField *field, const char *annotation, const char *value)
{
  if (g_str_equal (annotation, "Label"))
    field->label = value;
  else if (g_str_equal (annotation, "Description"))
    field->description = value;
  else if (g_str_equal (annotation, "Unsigned"))
    field->is_unsigned = true;
  else if (g_str_equal (annotation, "Timespan") || g_str_equal (annotation, "Timestamp"))
    {
      field->content = g_str_equal (annotation, "Timespan") ? EMBER_JFR_CONTENT_TIME_SPAN : EMBER_JFR_CONTENT_TIME;
      field->nanoseconds = parse_time_unit (value);
    }
  else if (g_str_equal (annotation, "DataAmount"))
    field->content = g_str_equal (value, "BITS") ? EMBER_JFR_CONTENT_BITS : EMBER_JFR_CONTENT_BYTES;
  else if (g_str_equal (annotation, "Percentage"))
    field->content = EMBER_JFR_CONTENT_FRACTION;
  else if (g_str_equal (annotation, "MemoryAddress"))
    field->content = EMBER_JFR_CONTENT_ADDRESS;
  else if (g_str_equal (annotation, "Frequency"))
    field->is_frequency = true;
}

static void
annotate_type (EmberJfrType *type, const char *annotation, const TypeReference *reference)
{
  if (g_str_equal (annotation, "Label") && *reference->value != '\0')
    type->label = reference->value;
  else if (g_str_equal (annotation, "Description"))
    type->description = reference->value;
  else if (g_str_equal (annotation, "Category"))
    memcpy ((gpointer) type->categories, (gconstpointer) reference->elements, sizeof type->categories);
}

static void
resolve_reference (const EmberJfrSchema *schema, const TypeReference *reference)
{
  EmberJfrType *type = ember_jfr_schema_lookup (schema, reference->class_id);
  EmberJfrField *field =
      reference->field >= 0 ? &g_array_index (reference->owner->fields, EmberJfrField, reference->field) : nullptr;
  EmberStr annotation = ember_str (type != nullptr ? type->name : "");

  if (reference->value == nullptr && field != nullptr)
    set_field_type (field, type);
  else if (reference->value == nullptr || !ember_str_strip_prefix (&annotation, "jdk.jfr."))
    return;
  else if (field != nullptr)
    annotate_field (field, annotation.data, reference->value);
  else
    annotate_type (reference->owner, annotation.data, reference);
}

bool
ember_jfr_read_metadata (EmberJfrSchema *schema, EmberJfrReader *reader)
{
  g_autoptr (GPtrArray) strings = g_ptr_array_new ();
  g_autoptr (GArray) references = g_array_new (false, false, sizeof (TypeReference));

  /* Skips the start time, the duration and the metadata id, which is not unique. */
  ember_jfr_skip_varints (reader, 3);
  for (guint32 n = ember_jfr_read_count (schema, reader); n > 0 && ember_jfr_reader_is_ok (reader); n--)
    {
      const char *text = ember_jfr_read_value (reader, EMBER_JFR_STRING, schema->text).text;

      g_ptr_array_add (strings, (gpointer) (text != nullptr ? text : ""));
    }
  read_tree (&(Parser){ schema, reader, strings, references });
  for (guint i = 0; i < references->len; i++)
    resolve_reference (schema, &g_array_index (references, TypeReference, i));
  ember_jfr_schema_check (schema);
  return ember_jfr_reader_is_ok (reader);
}
