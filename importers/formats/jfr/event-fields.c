#include "importers/formats/jfr/event-fields.h"

#include <glib/gi18n.h>

static constexpr gsize MAX_PATH_LENGTH = 1024;

typedef struct
{
  const EmberJfrSchema *schema;
  GStringChunk *text;
  GArray *leaves;
  guint position;
} LeafList;

static void
describe_number (EmberEventField *field, const EmberJfrField *source)
{
  const bool is_real = source->encoding == EMBER_JFR_FLOAT || source->encoding == EMBER_JFR_DOUBLE;

  field->kind = is_real ? EMBER_FIELD_REAL : EMBER_FIELD_INTEGER;
  field->is_unsigned = source->is_unsigned && !is_real && source->content != EMBER_JFR_CONTENT_TIME_SPAN &&
                       source->content != EMBER_JFR_CONTENT_TIME;
  if (source->is_frequency)
    field->suffix = source->content == EMBER_JFR_CONTENT_PLAIN ? " Hz" : "/s";
  if (source->content == EMBER_JFR_CONTENT_BYTES)
    field->unit = EMBER_UNIT_BYTES;
  else if (source->content == EMBER_JFR_CONTENT_BITS)
    field->suffix = source->is_frequency ? " bit/s" : " bit";
  else if (source->content == EMBER_JFR_CONTENT_FRACTION)
    field->unit = EMBER_UNIT_FRACTION;
  else if (source->content == EMBER_JFR_CONTENT_TIME_SPAN)
    field->unit = EMBER_UNIT_NANOSECONDS;
  else if (is_real)
    return;
  else if (source->content == EMBER_JFR_CONTENT_TIME)
    field->kind = EMBER_FIELD_TIME;
  else if (source->content == EMBER_JFR_CONTENT_ADDRESS)
    field->kind = EMBER_FIELD_ADDRESS;
  else if (source->content == EMBER_JFR_CONTENT_BOOLEAN)
    field->kind = EMBER_FIELD_BOOLEAN;
}

static EmberJfrLeaf
describe_leaf (const EmberJfrField *source)
{
  const EmberJfrType *pool = source->is_pooled && !source->is_array ? source->type : nullptr;
  EmberJfrLeaf leaf = { .source = source,
                        .field = {
                            .description = source->description, .kind = EMBER_FIELD_TEXT, .unit = EMBER_UNIT_EVENTS } };

  leaf.is_stack = pool != nullptr && g_str_equal (pool->name, EMBER_JFR_STACK_TYPE);
  if (pool != nullptr && !leaf.is_stack && pool->is_readable && !pool->is_event && pool->fields->len > 1)
    leaf.field.kind = EMBER_FIELD_OBJECT;
  else if (!source->is_pooled && !source->is_array && source->encoding < EMBER_JFR_STRING &&
           source->content != EMBER_JFR_CONTENT_CHARACTER)
    describe_number (&leaf.field, source);
  return leaf;
}

static const char *
join_path (const LeafList *self, const char *prefix, const char *separator, const char *name)
{
  if (prefix == nullptr)
    return name;

  g_autofree char *path = g_strconcat (prefix, separator, name, nullptr);

  return g_string_chunk_insert_len (self->text, path, (gssize) MIN (strlen (path), MAX_PATH_LENGTH));
}

/* ember_jfr_schema_check() limits the nesting of types, and thus the depth of this recursion. */
/* NOLINTBEGIN(misc-no-recursion) */
static void
append_leaves (LeafList *self, const EmberJfrField *source, const char *parent_name, const char *parent_label)
{
  const char *name = join_path (self, parent_name, ".", source->name);
  const char *label = join_path (self, parent_label, ": ", source->label != nullptr ? source->label : source->name);

  if (source->encoding == EMBER_JFR_STRUCT && !source->is_array)
    {
      for (guint i = 0; i < source->type->fields->len; i++)
        append_leaves (self, ember_jfr_type_get_field (source->type, i), name, label);
      return;
    }

  EmberJfrLeaf leaf = describe_leaf (source);

  leaf.field.name = name;
  leaf.field.label = label;
  leaf.position = self->position;
  g_array_append_val (self->leaves, leaf);
}
/* NOLINTEND(misc-no-recursion) */

/* Not every recorder annotates the start and the duration. */
static void
describe_interval (EmberJfrLeaf *leaf, const EmberJfrSchema *schema, const EmberJfrType *type)
{
  if (leaf->field.kind != EMBER_FIELD_INTEGER)
    return;
  leaf->is_legacy_end = schema->is_legacy && leaf->position == 0;
  if (leaf->is_legacy_end && ember_jfr_type_find_field (type, "startTime") != 1)
    {
      leaf->is_legacy_end = false;
      leaf->field.name = EMBER_FIELD_NAME_TIME;
    }
  else if (leaf->is_legacy_end)
    leaf->field.name = EMBER_FIELD_NAME_DURATION;

  if (g_str_equal (leaf->field.name, EMBER_FIELD_NAME_TIME))
    leaf->field.kind = EMBER_FIELD_TIME;
  else if (g_str_equal (leaf->field.name, EMBER_FIELD_NAME_DURATION))
    leaf->field.unit = EMBER_UNIT_NANOSECONDS;
  else
    return;
  leaf->field.is_unsigned = false;
  if (schema->is_legacy && leaf->source->label == nullptr)
    leaf->field.label = leaf->is_legacy_end ? _ ("Duration") : _ ("Start Time");
}

GArray *
ember_jfr_list_leaves (const EmberJfrSchema *schema, const EmberJfrType *type, GStringChunk *text)
{
  LeafList self = { schema, text, g_array_new (false, false, sizeof (EmberJfrLeaf)), 0 };

  for (; self.position < type->fields->len; self.position++)
    append_leaves (&self, ember_jfr_type_get_field (type, self.position), nullptr, nullptr);
  for (guint i = 0; type->is_event && i < self.leaves->len; i++)
    describe_interval (&g_array_index (self.leaves, EmberJfrLeaf, i), schema, type);
  return self.leaves;
}

static EmberEventType *
add_empty_type (EmberEventCatalog *catalog, const EmberJfrType *type)
{
  EmberEventType spec = { .name = type->name, .label = type->label, .description = type->description };

  static_assert (sizeof spec.categories == sizeof type->categories);
  memcpy ((gpointer) spec.categories, (gconstpointer) type->categories, sizeof spec.categories);
  return ember_event_catalog_add_type (catalog, &spec);
}

EmberEventType *
ember_jfr_add_event_type (EmberEventCatalog *catalog,
                          const EmberJfrSchema *schema,
                          const EmberJfrType *type,
                          GHashTable *visited_types)
{
  g_autoptr (GStringChunk) text = g_string_chunk_new (256);
  g_autoptr (GPtrArray) pending_types = g_ptr_array_new ();
  EmberEventType *event_type = add_empty_type (catalog, type);

  event_type->has_threads |= ember_jfr_find_thread_field (type) >= 0;
  g_ptr_array_add (pending_types, (gpointer) type);
  for (guint i = 0; i < pending_types->len && ember_memory_check (0, nullptr); i++)
    {
      g_autoptr (GArray) leaves = ember_jfr_list_leaves (schema, g_ptr_array_index (pending_types, i), text);
      EmberEventType *owner = add_empty_type (catalog, g_ptr_array_index (pending_types, i));

      for (guint j = 0; j < leaves->len && !owner->exceeds_field_limit; j++)
        {
          EmberJfrLeaf *leaf = &g_array_index (leaves, EmberJfrLeaf, j);

          if (leaf->field.kind == EMBER_FIELD_OBJECT)
            leaf->field.object_type = add_empty_type (catalog, leaf->source->type);
          if (leaf->field.kind == EMBER_FIELD_OBJECT && g_hash_table_add (visited_types, leaf->source->type))
            g_ptr_array_add (pending_types, leaf->source->type);
          owner->has_stacks |= leaf->is_stack;
          ember_event_catalog_add_field (catalog, owner, &leaf->field);
        }
      g_string_chunk_clear (text);
    }
  return event_type;
}

int
ember_jfr_leaf_find_field (const EmberJfrLeaf *self, const EmberEventType *type, EmberSymbols *symbols)
{
  const char *name = ember_symbols_add_string (symbols, ember_str (self->field.name));

  for (guint i = 0; i < type->fields->len; i++)
    {
      const EmberEventField *field = ember_event_type_get_field (type, i);

      if (field->name == name && field->kind == self->field.kind &&
          (field->kind != EMBER_FIELD_OBJECT ||
           field->object_type->name == ember_symbols_add_string (symbols, ember_str (self->source->type->name))))
        return (int) i;
    }
  return -1;
}

int
ember_jfr_find_thread_field (const EmberJfrType *type)
{
  const int index = ember_jfr_type_find_field (type, "sampledThread|eventThread|thread");

  return index >= 0 && ember_jfr_type_get_field (type, (guint) index)->is_pooled ? index : -1;
}
