#include "ui/views/breakdown/group-outline.h"

static EmberOutlineNode
get_node (gconstpointer groups, guint32 index)
{
  const EmberGroup *group = &g_array_index ((const GArray *) groups, EmberGroup, index);

  return (EmberOutlineNode){ group->parent, group->depth, group->n_children > 0, group->first_child,
                             group->n_children };
}

void
ember_groups_job_data_clear (gpointer data)
{
  g_clear_pointer (&((EmberGroupsJobData *) data)->model, ember_table_model_unref);
  g_clear_pointer (&((EmberGroupsJobData *) data)->groups, g_array_unref);
}

void
ember_group_outline_set (EmberGroupOutline *self, const EmberGroupsJobData *data, const EmberColumnChoice *columns)
{
  GArray *groups = g_array_ref (data->groups);
  g_auto (EmberMap) open_identities = {};
  guint32 only_descendant = 0;

  for (guint row = 0; self->groups != nullptr && row < self->outline.rows->len; row++)
    ember_map_add (&open_identities,
                   g_array_index (self->groups, EmberGroup, ember_group_outline_get (self, row)->parent).identity, 0);
  ember_group_outline_clear (self);
  self->groups = groups;
  ember_table_set_columns (self->outline.table, data->model, columns);
  ember_outline_reset (&self->outline, (EmberOutlineSource){ get_node, groups });

  /* A group without siblings starts open. */
  while (get_node (groups, only_descendant).n_children == 1)
    only_descendant = get_node (groups, only_descendant).first_child;
  for (guint32 i = 1; i < groups->len; i++)
    {
      const EmberGroup *group = &g_array_index (groups, EmberGroup, i);

      if (group->n_children > 0 &&
          (i == only_descendant || ember_map_lookup (&open_identities, group->identity) != EMBER_NONE))
        ember_outline_reveal (&self->outline, group->first_child);
    }
  if (only_descendant != 0)
    ember_outline_reveal (&self->outline, only_descendant);
}

void
ember_group_outline_clear (EmberGroupOutline *self)
{
  g_clear_pointer (&self->groups, g_array_unref);
  ember_outline_clear (&self->outline);
}

guint32
ember_group_outline_find (const EmberGroupOutline *self, guint64 identity)
{
  for (guint32 i = 1; i < self->groups->len; i++)
    if (g_array_index (self->groups, EmberGroup, i).identity == identity)
      return i;
  return EMBER_NONE;
}

guint
ember_group_outline_apply (EmberGroupOutline *self, guint row, EmberTreeCommand command)
{
  row = ember_outline_apply (&self->outline, ember_outline_get_node (&self->outline, row), command);
  if (row != EMBER_NONE)
    ember_outline_select (&self->outline, row);
  return row;
}
