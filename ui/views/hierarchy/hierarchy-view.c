#include <glib/gi18n.h>

#include "model/analysis/methods.h"
#include "model/store/names.h"
#include "ui/views/breakdown/group-outline.h"
#include "ui/views/registry.h"

#define EMBER_TYPE_HIERARCHY_VIEW (ember_hierarchy_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberHierarchyView, ember_hierarchy_view, EMBER, HIERARCHY_VIEW, EmberView)

struct _EmberHierarchyView
{
  EmberView parent_instance;

  EmberGroupOutline tree;
  EmberSlice *slice; /* borrowed from the model */
};

G_DEFINE_FINAL_TYPE (EmberHierarchyView, ember_hierarchy_view, EMBER_TYPE_VIEW)

static void
decorate_cell (gpointer owner, guint row, const char *column_id, EmberCellContent *cell)
{
  if (g_str_equal (column_id, "name"))
    ember_outline_decorate (&EMBER_HIERARCHY_VIEW (owner)->tree.outline, row, cell);
}

static void
on_selected (gpointer owner, guint row)
{
  EmberHierarchyView *self = owner;
  const EmberGroup *group = ember_group_outline_get (&self->tree, row);
  const EmberGroup *parent = &g_array_index (self->tree.groups, EmberGroup, group->parent);

  ember_session_set_scope (ember_view_get_session (owner), group->depth == 1
                                                               ? (EmberMethodScope){ group->name, nullptr }
                                                               : (EmberMethodScope){ parent->name, group->name });
}

static void
on_tree_command (gpointer owner, guint row, EmberTreeCommand command)
{
  row = ember_group_outline_apply (&EMBER_HIERARCHY_VIEW (owner)->tree, row, command);
  if (row != EMBER_NONE)
    on_selected (owner, row);
}

static void
on_activated (gpointer owner, guint row)
{
  on_tree_command (owner, row, EMBER_TREE_COMMAND_TOGGLE);
  ember_session_reveal (ember_view_get_session (owner), "methods");
}

static const EmberTableDelegate table_delegate = {
  .decorate = decorate_cell, .selected = on_selected, .activated = on_activated, .tree_command = on_tree_command
};

/* Selects the session's method scope, or else the class of the selected method. */
static void
follow_session (EmberHierarchyView *self)
{
  EmberSession *session = ember_view_get_session (EMBER_VIEW (self));
  const EmberFunctionId function = ember_session_get_selection (session)->function;
  const GArray *groups = self->tree.groups;
  EmberMethodScope scope = ember_session_get_scope (session);
  guint32 selected_group = EMBER_NONE;

  if (scope.package == nullptr && function < self->slice->n_functions)
    {
      const EmberFrameId frame = ember_slice_get_methods (self->slice)->frames[function];

      scope = (EmberMethodScope){ ember_frame_get_package_name (self->slice->symbols, frame),
                                  ember_frame_get_class_name (self->slice->symbols, frame) };
    }
  for (guint32 i = 1; i < groups->len; i++)
    {
      const EmberGroup *group = &g_array_index (groups, EmberGroup, i);

      if (group->depth == 1 ? group->name == scope.package
                            : group->parent == selected_group && group->name == scope.class_name)
        selected_group = i;
    }
  ember_outline_select (&self->tree.outline, selected_group != EMBER_NONE
                                                 ? ember_outline_reveal (&self->tree.outline, selected_group)
                                                 : EMBER_NONE);
}

static void
build_model (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  EmberGroupsJobData *data = user_data;

  data->groups = ember_hierarchy_new (slice);
  data->model = ember_hierarchy_table_new (slice, data->groups);
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberHierarchyView *self = owner;
  const EmberColumnChoice columns[] = {
    { "name", .title = _ ("Package › Class") },
    { "self", .width = 62 },
    { "total,off_cpu", .width = 66 },
    { .ids = "self_change,total_change" },
    {},
  };

  self->slice = slice;
  ember_group_outline_set (&self->tree, data, columns);
  follow_session (self);
  ember_view_set_empty (owner, self->tree.groups->len == 1);
}

static const EmberJobKind hierarchy_job = { "hierarchy", sizeof (EmberGroupsJobData), build_model,
                                            show_model,  ember_view_show_failure,     ember_groups_job_data_clear };

static void
ember_hierarchy_view_setup (EmberView *view)
{
  EmberTable *table = EMBER_HIERARCHY_VIEW (view)->tree.outline.table =
      ember_table_new (&table_delegate, ember_view_get_session (view), view);

  ember_view_set_content (view, GTK_WIDGET (table));
}

static void
ember_hierarchy_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberHierarchyView *self = EMBER_HIERARCHY_VIEW (view);

  if (changes & EMBER_CHANGED_SLICE)
    ember_job_start (ember_view_get_job (view), &hierarchy_job, self, slice, nullptr);
  else if (self->slice == slice)
    follow_session (self);
}

static void
ember_hierarchy_view_finalize (GObject *object)
{
  ember_group_outline_clear (&EMBER_HIERARCHY_VIEW (object)->tree);

  G_OBJECT_CLASS (ember_hierarchy_view_parent_class)->finalize (object);
}

static void
ember_hierarchy_view_class_init (EmberHierarchyViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_hierarchy_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_SCOPE;
  EMBER_VIEW_CLASS (klass)->setup = ember_hierarchy_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_hierarchy_view_update;
}

static void
ember_hierarchy_view_init (EmberHierarchyView *self)
{
}
