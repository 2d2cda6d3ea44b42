/* The tables of a breakdown and of the hierarchy of packages and classes. */
#include <glib/gi18n.h>

#include "model/store/short-names.h"
#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  GArray *groups;
} GroupsTable;

static const EmberGroup *
get_group (EmberTableModel *model, guint32 index)
{
  return &g_array_index (((GroupsTable *) model)->groups, EmberGroup, index);
}

static EmberCostSummary
get_hierarchy_costs (EmberTableModel *model, guint32 index)
{
  return get_group (model, index)->costs;
}

/* In a breakdown, `self` is the sum of all samples in the group, so it is the row's total. */
static EmberCostSummary
get_breakdown_costs (EmberTableModel *model, guint32 index)
{
  const EmberCostSummary *costs = &get_group (model, index)->costs;

  return (EmberCostSummary){ .total = costs->self, .other_total = costs->other_self };
}

static EmberValue
get_path (EmberTableModel *model, const EmberColumnSpec *column, guint32 index)
{
  const char **names = g_new0 (const char *, get_group (model, index)->depth + 1);

  for (const EmberGroup *group = get_group (model, index); group->depth > 0; group = get_group (model, group->parent))
    names[group->depth - 1] = group->name;
  return (EmberValue){ .list = names, .storage = (gpointer) names };
}

static EmberValue
get_id (EmberTableModel *model, const EmberColumnSpec *column, guint32 index)
{
  const gint64 id = get_group (model, index)->id;

  return (EmberValue){ .is_null = id == EMBER_NO_ID, .integer = (guint64) id };
}

static EmberValue
get_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 index)
{
  return ember_value_for_text (get_group (model, index)->name);
}

/* Returns the name of a class without its package, or of a method without its class, if `parent` supplies that. */
static const char *
get_short_name (const EmberGroup *group, const EmberGroup *parent)
{
  const bool is_member = (parent->dimension == EMBER_BY_PACKAGE && group->dimension == EMBER_BY_CLASS) ||
                         (parent->dimension == EMBER_BY_CLASS && group->dimension == EMBER_BY_METHOD);
  EmberStr name = ember_str (group->name);

  if (is_member && ember_str_strip_prefix (&name, parent->name) && !ember_str_strip_prefix (&name, "::"))
    ember_str_strip_prefix (&name, ".");
  return name.length > 0 ? name.data : group->name;
}

/* Moves a Go import path, or the package of a Java class, behind the name, since a narrow cell cuts the end. */
static void
move_qualifier (EmberDimension dimension, EmberTableCell *cell)
{
  const char *name = cell->text->str;
  const char *separator = strrchr (name, dimension == EMBER_BY_PACKAGE ? '/' : '.');
  const bool may_be_class = dimension == EMBER_BY_CLASS || dimension == EMBER_BY_DETAIL;

  if (separator == nullptr || separator[1] == '\0' ||
      !(dimension == EMBER_BY_PACKAGE ||
        (may_be_class && g_ascii_isupper (separator[1]) && strpbrk (name, "/ =") == nullptr)))
    return;
  g_string_append_printf (cell->secondary_text, "  %.*s", (int) (separator - name), name);
  g_string_erase (cell->text, 0, separator + 1 - name);
}

static void
format_name (EmberTableModel *model, const EmberColumnSpec *column, guint32 index, EmberTableCell *cell)
{
  const EmberGroup *group = get_group (model, index);
  const char *name = get_short_name (group, get_group (model, group->parent));
  const bool is_symbol =
      group->dimension == EMBER_BY_PACKAGE || group->dimension == EMBER_BY_CLASS || group->dimension == EMBER_BY_METHOD;
  g_autofree char *label = is_symbol ? ember_name_simplify (name) : g_strdup (name);

  cell->depth = group->depth - 1;
  g_string_assign (cell->text, label);
  if (group->id != EMBER_NO_ID)
    g_string_printf (cell->secondary_text, "  %" G_GINT64_FORMAT, group->id);
  if (group->dimension == EMBER_BY_PROGRAM && group->n_children > 0 &&
      get_group (model, group->first_child)->dimension == EMBER_BY_PROCESS)
    g_string_append_printf (g_string_assign (cell->secondary_text, "  "),
                            ngettext ("%u process", "%u processes", group->n_children), group->n_children);
  if (group->dimension == EMBER_BY_POOL && group->n_children > 0 &&
      get_group (model, group->first_child)->dimension == EMBER_BY_THREAD)
    g_string_append_printf (g_string_assign (cell->secondary_text, "  "),
                            ngettext ("%u thread", "%u threads", group->n_children), group->n_children);
  g_string_printf (cell->tooltip, "%s: %s%s", ember_dimension_get_label (group->dimension), group->name,
                   cell->secondary_text->str);
  move_qualifier (group->dimension, cell);
}

static void
groups_table_finalize (EmberTableModel *model)
{
  g_array_unref (((GroupsTable *) model)->groups);
}

static const EmberColumnSpec columns[] = {
  { "path", N_ ("Path"), EMBER_VALUE_LIST, .get_value = get_path },
  { "id", N_ ("ID"), EMBER_VALUE_NUMBER, .get_value = get_id },
  { "name", N_ ("Name"), EMBER_VALUE_TEXT, get_name, .format_cell = format_name },
};

static const EmberTableModelClass breakdown_table_class = {
  .instance_size = sizeof (GroupsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_breakdown_costs,
  .primary_cost = EMBER_COST_KIND_TOTAL,
  .finalize = groups_table_finalize,
};

static const EmberTableModelClass hierarchy_table_class = {
  .instance_size = sizeof (GroupsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_hierarchy_costs,
  .primary_cost = EMBER_COST_KIND_SELF,
  .finalize = groups_table_finalize,
};

static EmberTableModel *
groups_table_new (const EmberTableModelClass *klass,
                  EmberSlice *slice,
                  GArray *groups,
                  const char *exported_ids,
                  const char *extra_ids)
{
  g_return_val_if_fail (groups->len > 0, nullptr);

  GroupsTable *self = ember_table_model_new (klass, slice);
  g_autoptr (GArray) pending = g_array_append_vals (g_array_new (false, false, sizeof (guint32)), &(guint32){}, 1);

  self->groups = g_array_ref (groups);
  while (pending->len > 0)
    {
      const guint32 index = g_array_index (pending, guint32, --pending->len);
      const EmberGroup *group = get_group (&self->base, index);

      if (index > 0)
        g_array_append_val (self->base.row_ids, index);
      for (guint32 child = group->first_child + group->n_children; child-- > group->first_child;)
        g_array_append_val (pending, child);
    }
  ember_table_model_add_columns (&self->base, exported_ids, EMBER_COLUMN_EXPORTED);
  ember_table_model_add_columns (&self->base, extra_ids, 0);
  return &self->base;
}

EmberTableModel *
ember_breakdown_table_new (EmberSlice *slice, GArray *groups)
{
  return groups_table_new (&breakdown_table_class, slice, groups, "path,total,total_samples,id," EMBER_RELATION_COLUMNS,
                           "name");
}

EmberTableModel *
ember_hierarchy_table_new (EmberSlice *slice, GArray *groups)
{
  return groups_table_new (&hierarchy_table_class, slice, groups,
                           "path,self,total,self_samples,total_samples," EMBER_RELATION_COLUMNS ",total_change",
                           "name,self_change");
}
