/* The tables of a capture's event types, and of the fields of one. */
#include <glib/gi18n.h>

#include "model/events/event-tables.h"
#include "model/events/field-values.h"

typedef struct
{
  EmberTableModel base;
  EmberProfile *profile;
  GArray *nodes; /* EmberEventTypeNode */
} TypesTable;

typedef struct
{
  EmberTableModel base;
  const EmberEventType *type;
} FieldsTable;

/* A range of the sorted types. */
typedef struct
{
  guint first;
  guint end;
} TypeRange;

typedef enum : guint
{
  PROPERTY_NAME,
  PROPERTY_LABEL,
  PROPERTY_DESCRIPTION,
  PROPERTY_KIND,
  PROPERTY_UNIT,
} Property;

static const EmberEventTypeNode *
get_node (EmberTableModel *model, guint32 row_id)
{
  return &g_array_index (((TypesTable *) model)->nodes, EmberEventTypeNode, row_id);
}

const GArray *
ember_event_types_table_get_nodes (EmberTableModel *model)
{
  return ((TypesTable *) model)->nodes;
}

static EmberValue
get_type_property (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberEventTypeNode *node = get_node (model, row_id);

  if (column->parameter == PROPERTY_LABEL || node->type == nullptr)
    return ember_value_for_text (node->label);
  return ember_value_for_text (column->parameter == PROPERTY_NAME ? node->type->name : node->type->description);
}

static void
format_label (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberEventTypeNode *node = get_node (model, row_id);

  g_string_assign (cell->text, node->label);
  if (node->type != nullptr)
    g_string_printf (cell->tooltip, "%s%s%s", node->type->name, *node->type->description != '\0' ? "\n" : "",
                     node->type->description);
}

static EmberValue
get_category (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberEventType *type = get_node (model, row_id)->type;
  GString *path = g_string_new (nullptr);

  for (guint i = 0; type != nullptr && i < EMBER_MAX_CATEGORY_DEPTH && type->categories[i] != nullptr; i++)
    g_string_append_printf (path, "%s%s", i > 0 ? " / " : "", type->categories[i]);

  char *text = g_string_free (path, false);

  return (EmberValue){ .text = text, .storage = text };
}

static EmberValue
get_count (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = get_node (model, row_id)->count };
}

static void
finalize_types_table (EmberTableModel *model)
{
  g_array_unref (((TypesTable *) model)->nodes);
  ember_profile_unref (((TypesTable *) model)->profile);
}

static const EmberColumnSpec type_columns[] = {
  { "name", N_ ("Name"), EMBER_VALUE_TEXT, get_type_property, .parameter = PROPERTY_NAME },
  { "label", N_ ("Event Type"), EMBER_VALUE_TEXT, get_type_property, format_label, .parameter = PROPERTY_LABEL },
  { "category", N_ ("Category"), EMBER_VALUE_TEXT, .get_value = get_category },
  { "count", N_ ("Count"), EMBER_VALUE_COUNT, .get_value = get_count },
  { "description", N_ ("Description"), EMBER_VALUE_TEXT, get_type_property, .parameter = PROPERTY_DESCRIPTION },
};

static const EmberTableModelClass types_table_class = {
  .instance_size = sizeof (TypesTable),
  .columns = type_columns,
  .n_columns = G_N_ELEMENTS (type_columns),
  .finalize = finalize_types_table,
};

static const char *
get_category_at (const EmberEventType *type, guint depth)
{
  return depth < EMBER_MAX_CATEGORY_DEPTH ? type->categories[depth] : nullptr;
}

static bool
is_platform_category (const char *category)
{
  static const char *const categories[] = { "Flight Recorder",      "Java Application", "Java Development Kit",
                                            "Java Virtual Machine", "Operating System", nullptr };

  return category != nullptr && g_strv_contains (categories, category);
}

/* Types come before the subcategories of their category. */
static int
compare_types (gconstpointer a, gconstpointer b)
{
  const EmberEventType *first = *(EmberEventType *const *) a, *second = *(EmberEventType *const *) b;
  int order = is_platform_category (first->categories[0]) - is_platform_category (second->categories[0]);

  for (guint i = 0; order == 0 && i < EMBER_MAX_CATEGORY_DEPTH; i++)
    order = g_strcmp0 (first->categories[i], second->categories[i]);
  return order != 0 ? order : strcmp (first->label, second->label);
}

/* `ranges` has the types under each node. */
static void
add_children (GArray *nodes, GArray *ranges, guint32 parent, const GPtrArray *types)
{
  const TypeRange range = g_array_index (ranges, TypeRange, parent);
  const guint32 depth = g_array_index (nodes, EmberEventTypeNode, parent).depth, first_child = nodes->len;

  for (TypeRange child = { range.first, range.first }; child.first < range.end; child.first = child.end)
    {
      const EmberEventType *type = g_ptr_array_index (types, child.end++);
      const char *category = get_category_at (type, depth);
      EmberEventTypeNode node = { type, type->label, type->count, parent, .depth = depth + 1 };

      if (category != nullptr)
        node = (EmberEventTypeNode){ nullptr, category, type->count, parent, .depth = depth + 1 };
      while (category != nullptr && child.end < range.end &&
             get_category_at (g_ptr_array_index (types, child.end), depth) == category)
        node.count += ((const EmberEventType *) g_ptr_array_index (types, child.end++))->count;
      g_array_append_val (nodes, node);
      g_array_append_val (ranges, child);
    }
  g_array_index (nodes, EmberEventTypeNode, parent).first_child = first_child;
  g_array_index (nodes, EmberEventTypeNode, parent).n_children = nodes->len - first_child;
}

EmberTableModel *
ember_event_types_table_new (EmberProfile *profile, const GPtrArray *types)
{
  TypesTable *self = ember_table_model_new (&types_table_class, nullptr);
  g_autoptr (GPtrArray) sorted_types = g_ptr_array_new ();
  g_autoptr (GArray) ranges = g_array_new (false, false, sizeof (TypeRange));

  g_ptr_array_extend (sorted_types, (GPtrArray *) types, nullptr, nullptr);
  g_ptr_array_sort (sorted_types, compare_types);
  self->profile = ember_profile_ref (profile);
  self->nodes = g_array_new (false, false, sizeof (EmberEventTypeNode));
  g_array_append_vals (self->nodes, &(EmberEventTypeNode){ .label = "", .parent = EMBER_NONE }, 1);
  g_array_append_vals (ranges, &(TypeRange){ 0, types->len }, 1);
  for (guint32 node = 0; node < self->nodes->len; node++)
    if (get_node (&self->base, node)->type == nullptr)
      add_children (self->nodes, ranges, node, sorted_types);
    else
      g_array_append_val (self->base.row_ids, node);
  ember_table_model_add_columns (&self->base, "name,label,category,count,description", EMBER_COLUMN_EXPORTED);
  ember_table_model_sort (&self->base, ember_table_model_find_column (&self->base, "name"), false, nullptr);
  return &self->base;
}

static const char *
get_unit_id (const EmberEventField *field)
{
  if (field->kind == EMBER_FIELD_TIME)
    return ember_unit_get_id (EMBER_UNIT_NANOSECONDS);
  if (ember_field_is_quantity (field) && field->unit != EMBER_UNIT_EVENTS && field->unit != EMBER_UNIT_SAMPLES)
    return ember_unit_get_id (field->unit);
  return "";
}

static EmberValue
get_field_property (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberEventField *field = ember_event_type_get_field (((FieldsTable *) model)->type, row_id);
  const char *const texts[] = { [PROPERTY_NAME] = field->name,
                                [PROPERTY_LABEL] = field->label,
                                [PROPERTY_DESCRIPTION] = field->description,
                                [PROPERTY_KIND] = ember_field_get_kind_id (field) };

  if (column->parameter != PROPERTY_UNIT)
    return ember_value_for_text (texts[column->parameter]);

  char *unit = g_strstrip (g_strconcat (get_unit_id (field), field->suffix, nullptr));

  return (EmberValue){ .is_null = *unit == '\0', .text = unit, .storage = unit };
}

static const EmberColumnSpec field_columns[] = {
  { "name", N_ ("Field"), EMBER_VALUE_TEXT, get_field_property, .parameter = PROPERTY_NAME },
  { "label", N_ ("Label"), EMBER_VALUE_TEXT, get_field_property, .parameter = PROPERTY_LABEL },
  { "kind", N_ ("Kind"), EMBER_VALUE_TEXT, get_field_property, .parameter = PROPERTY_KIND },
  { "unit", N_ ("Unit"), EMBER_VALUE_TEXT, get_field_property, .parameter = PROPERTY_UNIT },
  { "description", N_ ("Description"), EMBER_VALUE_TEXT, get_field_property, .parameter = PROPERTY_DESCRIPTION },
};

static const EmberTableModelClass fields_table_class = {
  .instance_size = sizeof (FieldsTable),
  .columns = field_columns,
  .n_columns = G_N_ELEMENTS (field_columns),
};

EmberTableModel *
ember_event_fields_table_new (const EmberEventType *type)
{
  FieldsTable *self = ember_table_model_new (&fields_table_class, nullptr);

  self->type = type;
  ember_table_model_set_row_count (&self->base, type->fields->len);
  ember_table_model_add_columns (&self->base, "name,label,kind,unit,description", EMBER_COLUMN_EXPORTED);
  return &self->base;
}
