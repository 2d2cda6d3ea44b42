/* Call Tree, Callers and Callees. The first shows the whole slice, and the others the tree around the selected method.
 */
#include <glib/gi18n.h>

#include "model/query/frame-match.h"
#include "ui/views/registry.h"
#include "ui/widgets/menus.h"
#include "ui/widgets/outline.h"

#define EMBER_TYPE_CALL_TREE_VIEW (ember_call_tree_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberCallTreeView, ember_call_tree_view, EMBER, CALL_TREE_VIEW, EmberView)

struct _EmberCallTreeView
{
  EmberView parent_instance;

  bool is_around_method; /* Callers and Callees */
  EmberDirection direction;
  EmberOutline outline;
  EmberSlice *slice; /* this and `tree` are borrowed from the model */
  EmberTree *tree;
  EmberJob expansion;
};

G_DEFINE_FINAL_TYPE (EmberCallTreeView, ember_call_tree_view, EMBER_TYPE_VIEW)

static EmberOutlineNode
get_outline_node (gconstpointer tree, guint32 id)
{
  const EmberNode *node = ember_tree_get (tree, id);
  const bool is_expanded = ember_node_is_expanded (node);

  return (EmberOutlineNode){ node->parent, node->depth, ember_node_has_children (node),
                             is_expanded ? node->first_child : 0, is_expanded ? node->n_children : 0 };
}

static void
decorate_cell (gpointer owner, guint row, const char *column_id, EmberCellContent *cell)
{
  if (g_str_equal (column_id, "name"))
    ember_outline_decorate (&EMBER_CALL_TREE_VIEW (owner)->outline, row, cell);
}

static void
set_columns (EmberCallTreeView *self, EmberTableModel *model)
{
  const EmberColumnChoice columns[] = {
    { .ids = self->is_around_method ? "name,line" : "name" },
    { .ids = "total,off_cpu,before,after,change,ratio" },
    { .ids = self->is_around_method ? "calls" : "self,self_change,calls" },
    {},
  };

  ember_table_set_columns (self->outline.table, model, columns);
}

/* The job builds `tree` and expands it as far as `target`, the node to reveal. */
typedef struct
{
  bool is_around_method;
  EmberDirection direction;
  EmberFunctionId function;
  GArray *path;
  EmberTree *tree;
  EmberTableModel *model;
  EmberNodeId target;
} CallTreeJobData;

static EmberNodeId
find_selected_node (EmberSlice *slice, const CallTreeJobData *job_data)
{
  g_autoptr (GArray) heaviest = nullptr;
  EmberNodeId node = job_data->path != nullptr && job_data->direction == EMBER_TOWARD_CALLEES
                         ? ember_tree_find_path (job_data->tree, job_data->path)
                         : EMBER_NONE;

  if (node != EMBER_NONE || job_data->function == EMBER_NONE)
    return node;
  if (job_data->direction == EMBER_TOWARD_CALLEES)
    for (const EmberSlice *side = slice; side != nullptr && heaviest == nullptr; side = side->other)
      heaviest = ember_call_paths_find_heaviest (side, job_data->function);
  else
    heaviest = g_array_append_vals (g_array_new (false, false, sizeof (EmberFunctionId)), &job_data->function, 1);
  return heaviest != nullptr ? ember_tree_find_path (job_data->tree, heaviest) : EMBER_NONE;
}

static void
build_model (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  CallTreeJobData *job_data = data;
  g_autofree guint8 *frame_mask =
      job_data->is_around_method ? ember_frame_mask_new_for_function (slice, job_data->function) : nullptr;
  const EmberNode *node;

  job_data->tree = job_data->is_around_method ? ember_tree_new_around (slice, frame_mask, job_data->direction)
                                              : ember_tree_ref (ember_slice_get_tree (slice, job_data->direction));
  job_data->model = ember_tree_table_new (slice, job_data->tree);
  node = ember_tree_expand (job_data->tree, EMBER_ROOT);
  job_data->target = job_data->is_around_method ? EMBER_NONE : find_selected_node (slice, job_data);

  /* Expand the method, and then nodes with a single child up to depth 6. */
  while (job_data->is_around_method && node->n_children > 0 &&
         (node->depth < 2 || (node->n_children == 1 && node->depth < 6)))
    {
      job_data->target = node->first_child;
      node = ember_tree_expand (job_data->tree, node->first_child);
    }
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberCallTreeView *self = owner;
  CallTreeJobData *job_data = data;
  guint row;

  if (job_data->tree != self->tree)
    {
      ember_job_cancel (&self->expansion);
      self->tree = job_data->tree;
      self->slice = slice;
      set_columns (self, job_data->model);
      ember_outline_reset (&self->outline, (EmberOutlineSource){ get_outline_node, self->tree });
    }
  row = job_data->target != EMBER_NONE ? ember_outline_reveal (&self->outline, job_data->target) : EMBER_NONE;
  if (!self->is_around_method)
    ember_outline_select (&self->outline, row);
  if (self->outline.rows->len == 0 && self->is_around_method && slice->n_entries > 0)
    ember_view_set_message (owner, _ ("Select a method"));
  else
    ember_view_set_empty (owner, self->outline.rows->len == 0);
}

static void
call_tree_job_data_clear (gpointer data)
{
  CallTreeJobData *job_data = data;

  g_clear_pointer (&job_data->path, g_array_unref);
  g_clear_pointer (&job_data->tree, ember_tree_unref);
  g_clear_pointer (&job_data->model, ember_table_model_unref);
}

static const EmberJobKind call_tree_job = { "call tree", sizeof (CallTreeJobData), build_model,
                                            show_model,  ember_view_show_failure,  call_tree_job_data_clear };

static void
start_job (EmberCallTreeView *self)
{
  EmberSession *session = ember_view_get_session (EMBER_VIEW (self));
  const EmberSelection *selection = ember_session_get_selection (session);
  const CallTreeJobData job_data = { .is_around_method = self->is_around_method,
                                     .direction = self->direction,
                                     .function = selection->function,
                                     .path = selection->path != nullptr ? g_array_ref (selection->path) : nullptr };

  ember_job_start (ember_view_get_job (EMBER_VIEW (self)), &call_tree_job, self, ember_session_get_slice (session),
                   &job_data);
}

static void
on_selected (gpointer owner, guint row)
{
  EmberCallTreeView *self = owner;
  const EmberNodeId id = ember_outline_get_node (&self->outline, row);
  const EmberNode *node = ember_tree_get (self->tree, id);
  g_autoptr (GArray) path = !self->is_around_method && self->direction == EMBER_TOWARD_CALLEES
                                ? ember_tree_get_path (self->tree, id)
                                : nullptr;

  ember_outline_select (&self->outline, row);
  if (self->is_around_method)
    ember_session_set_location (ember_view_get_session (owner), node->depth == 1 ? EMBER_NONE : node->frame);
  else
    ember_view_select (owner, node->function, path);
}

static void
on_activated (gpointer owner, guint row)
{
  EmberCallTreeView *self = owner;
  EmberSession *session = ember_view_get_session (owner);

  if (self->is_around_method)
    ember_session_select (session, ember_tree_get (self->tree, ember_outline_get_node (&self->outline, row))->function,
                          nullptr);
  else
    on_selected (self, row);
  ember_session_reveal (session, !self->is_around_method && self->slice->profile->kind == EMBER_CAPTURE_KIND_CALL_FLOW
                                     ? "execution"
                                     : "source");
}

typedef struct
{
  EmberTree *tree;
  EmberNodeId node;
  EmberTreeCommand command;
  GArray *descendants;
} ExpansionJobData;

static void
expand_node (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  ExpansionJobData *expansion = data;
  const EmberNode *node = ember_tree_expand (expansion->tree, expansion->node);

  while (expansion->command == EMBER_TREE_COMMAND_EXPAND_HOTTEST && node->n_children > 0)
    node = ember_tree_expand (expansion->tree, node->first_child);
  if (expansion->command == EMBER_TREE_COMMAND_EXPAND_ALL &&
      ember_tree_expand_all (expansion->tree, expansion->node, 0, cancellable))
    expansion->descendants =
        ember_outline_list_descendants ((EmberOutlineSource){ get_outline_node, expansion->tree }, expansion->node);
}

static void
show_expansion (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberCallTreeView *self = owner;
  const ExpansionJobData *expansion = data;
  guint row = EMBER_NONE;

  if (expansion->descendants != nullptr)
    ember_outline_show_descendants (&self->outline, expansion->node, expansion->descendants);
  else
    row = ember_outline_apply (&self->outline, expansion->node, expansion->command);
  if (row != EMBER_NONE)
    on_selected (self, row);
}

static void
expansion_job_data_clear (gpointer data)
{
  ExpansionJobData *expansion = data;

  ember_tree_unref (expansion->tree);
  g_clear_pointer (&expansion->descendants, g_array_unref);
}

static void
report_failure (gpointer owner, const GError *error)
{
  ember_session_report_error (ember_view_get_session (owner), error->message);
}

static const EmberJobKind expansion_job = { "expansion",    sizeof (ExpansionJobData), expand_node, show_expansion,
                                            report_failure, expansion_job_data_clear };

static void
on_tree_command (gpointer owner, guint row, EmberTreeCommand command)
{
  EmberCallTreeView *self = owner;

  if (self->tree != nullptr)
    ember_job_start (&self->expansion, &expansion_job, self, self->slice,
                     &(ExpansionJobData){ ember_tree_ref (self->tree), ember_outline_get_node (&self->outline, row),
                                          command, nullptr });
}

static const EmberTableDelegate table_delegate = { .decorate = decorate_cell,
                                                   .selected = on_selected,
                                                   .activated = on_activated,
                                                   .tree_command = on_tree_command,
                                                   .has_context_menu = true };

static void
expand_all (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  on_tree_command (view, EMBER_NONE, EMBER_TREE_COMMAND_EXPAND_ALL);
}

static void
expand_hottest (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  on_tree_command (view, EMBER_NONE, EMBER_TREE_COMMAND_EXPAND_HOTTEST);
}

static void
collapse_all (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  EmberCallTreeView *self = view;

  if (self->tree != nullptr)
    ember_outline_reset (&self->outline, self->outline.source);
}

static void
set_inverted (GSimpleAction *action, GVariant *state, gpointer view)
{
  EmberCallTreeView *self = view;

  g_simple_action_set_state (action, state);
  self->direction = g_variant_get_boolean (state) ? EMBER_TOWARD_CALLERS : EMBER_TOWARD_CALLEES;
  if (self->slice != nullptr)
    start_job (self);
}

static void
ember_call_tree_view_setup (EmberView *view)
{
  static const GActionEntry actions[] = {
    { .name = "expand-all", .activate = expand_all },
    { .name = "expand-hottest", .activate = expand_hottest },
    { .name = "collapse-all", .activate = collapse_all },
    { .name = "inverted", .state = "false", .change_state = set_inverted },
  };
  EmberCallTreeView *self = EMBER_CALL_TREE_VIEW (view);
  const char *id = ember_view_get_info (view)->id;

  self->is_around_method = !g_str_equal (id, "call-tree");
  self->direction = g_str_equal (id, "callers") ? EMBER_TOWARD_CALLERS : EMBER_TOWARD_CALLEES;
  self->outline.table = ember_table_new (&table_delegate, ember_view_get_session (view), self);
  ember_view_set_content (view, GTK_WIDGET (self->outline.table));
  ember_view_add_actions (view, actions, G_N_ELEMENTS (actions) - (self->is_around_method ? 1 : 0));
  ember_view_add_menu (view, _ ("Tree Options"), ember_get_menu ("tree"));
}

static void
ember_call_tree_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  if (changes & (EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION))
    start_job (EMBER_CALL_TREE_VIEW (view));
  if (changes & EMBER_CHANGED_SEARCH)
    ember_table_refresh (EMBER_CALL_TREE_VIEW (view)->outline.table);
}

static void
ember_call_tree_view_finalize (GObject *object)
{
  ember_outline_clear (&EMBER_CALL_TREE_VIEW (object)->outline);

  G_OBJECT_CLASS (ember_call_tree_view_parent_class)->finalize (object);
}

static void
ember_call_tree_view_dispose (GObject *object)
{
  ember_job_cancel (&EMBER_CALL_TREE_VIEW (object)->expansion);

  G_OBJECT_CLASS (ember_call_tree_view_parent_class)->dispose (object);
}

static void
ember_call_tree_view_class_init (EmberCallTreeViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_call_tree_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_call_tree_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_call_tree_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_call_tree_view_update;
}

static void
ember_call_tree_view_init (EmberCallTreeView *self)
{
}
