#include "importers/formats/jfr/schema.h"

/* Real types have a nesting depth of 4, and a few dozen fields in total. */
static constexpr guint MAX_NESTING = 16;
static constexpr guint MAX_COMPLEXITY = 4096;

static void
type_free (gpointer data)
{
  EmberJfrType *type = data;

  g_array_unref (type->fields);
  g_clear_pointer (&type->rows, g_array_unref);
  ember_map_clear (&type->row_of_key);
  g_free (type->handles);
  g_free (type);
}

EmberJfrSchema *
ember_jfr_schema_new (bool is_legacy)
{
  EmberJfrSchema *self = g_new0 (EmberJfrSchema, 1);

  self->is_legacy = is_legacy;
  self->types = g_ptr_array_new_with_free_func (type_free);
  self->text = g_string_chunk_new (1 << 16);
  return self;
}

void
ember_jfr_schema_free (EmberJfrSchema *self)
{
  g_ptr_array_unref (self->types);
  ember_map_clear (&self->index_of_id);
  g_string_chunk_free (self->text);
  g_free (self);
}

EmberJfrType *
ember_jfr_schema_add_type (EmberJfrSchema *self, guint64 id, const char *name)
{
  EmberJfrType *type = g_new (EmberJfrType, 1);

  *type = (EmberJfrType){ .id = id,
                          .name = name,
                          .label = name,
                          .key_encoding = EMBER_JFR_LONG,
                          .fields = g_array_new (false, false, sizeof (EmberJfrField)) };
  if (id != G_MAXUINT64)
    ember_map_add (&self->index_of_id, id, self->types->len);
  g_ptr_array_add (self->types, type);
  return type;
}

EmberJfrType *
ember_jfr_schema_find (const EmberJfrSchema *self, const char *name)
{
  for (guint i = 0; i < self->types->len; i++)
    {
      EmberJfrType *type = g_ptr_array_index (self->types, i);

      if (g_str_equal (type->name, name))
        return type;
    }
  return nullptr;
}

/* A type becomes readable one round after all of its nested types. */
static void
check_type (EmberJfrType *type)
{
  guint complexity = 1;
  bool is_empty = type->encoding == EMBER_JFR_STRUCT;

  for (guint i = 0; i < type->fields->len; i++)
    {
      const EmberJfrField *field = ember_jfr_type_get_field (type, i);
      const bool is_nested = field->encoding == EMBER_JFR_STRUCT;

      if (is_nested && (field->type == nullptr || !field->type->is_readable))
        return;
      complexity += is_nested ? field->type->complexity : 1;
      is_empty &= is_nested && !field->is_array && field->type->is_empty;
      if (complexity > MAX_COMPLEXITY)
        return;
    }
  type->complexity = complexity;
  type->is_empty = is_empty;
}

void
ember_jfr_schema_check (EmberJfrSchema *self)
{
  bool changed = true;

  for (guint round = 0; round < MAX_NESTING && changed; round++)
    {
      changed = false;
      for (guint i = 0; i < self->types->len; i++)
        if (!((EmberJfrType *) g_ptr_array_index (self->types, i))->is_readable)
          check_type (g_ptr_array_index (self->types, i));
      for (guint i = 0; i < self->types->len; i++)
        {
          EmberJfrType *type = g_ptr_array_index (self->types, i);

          changed |= type->is_readable != (type->complexity > 0);
          type->is_readable = type->complexity > 0;
        }
    }
  self->string_type = ember_jfr_schema_find (self, "java.lang.String");
}

int
ember_jfr_type_find_field (const EmberJfrType *self, const char *names)
{
  for (EmberStr remaining_names = ember_str (names); remaining_names.length > 0;)
    {
      const EmberStr name = ember_str_take_until (&remaining_names, '|');

      for (guint i = 0; i < MIN (self->fields->len, EMBER_JFR_MAX_FIELDS); i++)
        if (ember_str_is (name, ember_jfr_type_get_field (self, i)->name))
          return (int) i;
    }
  return -1;
}
