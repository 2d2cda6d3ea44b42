#include "ui/workspace/workbench.h"

#include "model/analysis/methods.h"
#include "model/analysis/paths.h"
#include "model/store/names.h"
#include "ui/views/registry.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"
#include "ui/widgets/table.h"
#include "ui/workspace/context-menu.h"
#include "ui/workspace/dock.h"
#include "ui/workspace/filter-bar.h"
#include "ui/workspace/relation-actions.h"
#include "ui/workspace/relation-bar.h"
#include "ui/workspace/status-bar.h"

struct _EmberWorkbench
{
  GtkBox parent_instance;

  EmberSession *session;
  EmberFilterBar *filter_bar;
  EmberRelationBar *relation_bar; /* created on first use */
  EmberDock *dock;
  GSimpleActionGroup *actions;
  GtkWidget *context_menu;
  EmberJob copy_job;
};

G_DEFINE_FINAL_TYPE (EmberWorkbench, ember_workbench, GTK_TYPE_BOX)

static const struct
{
  const char *name;
  EmberStepKind kind;
  const char *(*get_name) (const EmberSymbols *symbols, EmberFrameId frame); /* nullptr if the step takes no name */
} transforms[] = {
  { "focus", EMBER_STEP_FOCUS, ember_frame_get_method_name },
  { "merge", EMBER_STEP_MERGE, ember_frame_get_method_name },
  { "collapse", EMBER_STEP_COLLAPSE, ember_frame_get_method_name },
  { "drop", EMBER_STEP_DROP, ember_frame_get_method_name },
  { "hide-package", EMBER_STEP_HIDE_PACKAGE, ember_frame_get_package_name },
  { "hide-module", EMBER_STEP_HIDE_MODULE, ember_frame_get_module_name },
  { "fold-recursion", EMBER_STEP_FOLD_RECURSION, nullptr },
  { "fold-inlined", EMBER_STEP_FOLD_INLINED, nullptr },
  { "fold-libraries", EMBER_STEP_FOLD_LIBRARIES, nullptr },
};

/* Returns the frame of the caller or callee that the user selected, or else of the selected method, or EMBER_NONE. */
static EmberFrameId
get_target_frame (EmberWorkbench *self)
{
  const EmberSelection *selection = ember_session_get_selection (self->session);
  EmberSlice *slice = ember_session_get_slice (self->session);

  if (slice == nullptr || selection->function >= slice->n_functions)
    return EMBER_NONE;
  if (selection->location != EMBER_NONE && !selection->is_automatic)
    return selection->location;
  return ember_slice_get_methods (slice)->frames[selection->function];
}

static void
apply_transform (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EmberWorkbench *self = user_data;
  const EmberSymbols *symbols = ember_session_get_profile (self->session)->symbols;

  for (gsize i = 0; i < G_N_ELEMENTS (transforms); i++)
    {
      EmberStep step = { .kind = transforms[i].kind };

      if (!g_str_equal (transforms[i].name, g_action_get_name (G_ACTION (action))))
        continue;
      if (transforms[i].get_name != nullptr)
        step.text = transforms[i].get_name (symbols, get_target_frame (self));
      ember_session_add_step (self->session, &step);
    }
}

static void
remove_step (GSimpleAction *action, GVariant *index, gpointer user_data)
{
  EmberWorkbench *self = user_data;
  const EmberQuery *current = ember_session_get_query (self->session);

  if (g_variant_get_uint32 (index) >= current->n_steps)
    return;

  g_autoptr (EmberQuery) query = ember_query_without_step (current, g_variant_get_uint32 (index));
  ember_session_set_query (self->session, query);
}

static void
clear_steps (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EmberWorkbench *self = user_data;
  const EmberQuery *current = ember_session_get_query (self->session);
  g_autoptr (EmberQuery) unfiltered_query = ember_query_new (current->metric);
  g_autoptr (EmberQuery) query = ember_query_with_relation (unfiltered_query, current->relation, current->other);

  ember_session_set_query (self->session, query);
}

static void
navigate_history (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  ember_session_navigate_history (EMBER_WORKBENCH (user_data)->session,
                                  g_str_equal (g_action_get_name (G_ACTION (action)), "back") ? -1 : 1);
}

static void
focus_search (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  ember_filter_bar_focus_search (EMBER_WORKBENCH (user_data)->filter_bar);
}

static void
show_view (GSimpleAction *action, GVariant *view, gpointer user_data)
{
  ember_dock_reveal (EMBER_WORKBENCH (user_data)->dock, g_variant_get_string (view, nullptr), true);
}

static void
maximize_view (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  ember_dock_toggle_current_maximized (EMBER_WORKBENCH (user_data)->dock);
}

static void
close_view (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  ember_dock_close_current (EMBER_WORKBENCH (user_data)->dock);
}

static void
move_view (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  static const char *const sides[] = { [EMBER_DOCK_SIDE_LEFT] = "left",
                                       [EMBER_DOCK_SIDE_RIGHT] = "right",
                                       [EMBER_DOCK_SIDE_TOP] = "up",
                                       [EMBER_DOCK_SIDE_BOTTOM] = "down" };

  for (EmberDockSide side = 0; side < G_N_ELEMENTS (sides); side++)
    if (g_strcmp0 (sides[side], g_variant_get_string (parameter, nullptr)) == 0)
      ember_dock_move_current (EMBER_WORKBENCH (user_data)->dock, side);
}

static void
reset_layout (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  ember_dock_reset (EMBER_WORKBENCH (user_data)->dock);
}

static void
copy_name (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EmberWorkbench *self = user_data;

  gdk_clipboard_set_text (
      gtk_widget_get_clipboard (user_data),
      ember_frame_get_method_name (ember_session_get_profile (self->session)->symbols, get_target_frame (self)));
}

typedef struct
{
  GArray *path;
  EmberFunctionId function;
} CopyStackJobData;

static void
find_path (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  CopyStackJobData *job = data;

  if (job->path == nullptr)
    job->path = ember_call_paths_find_heaviest (slice, job->function);
}

static void
copy_path (gpointer owner, EmberSlice *slice, gpointer data)
{
  const GArray *path = ((CopyStackJobData *) data)->path;
  g_autoptr (GString) text = g_string_new (nullptr);

  for (guint i = path != nullptr ? path->len : 0; i-- > 0;)
    g_string_append_printf (
        text, "%s\n", ember_symbols_get_function (slice->symbols, g_array_index (path, EmberFunctionId, i))->name);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (owner), text->str);
}

static void
report_failure (gpointer owner, const GError *error)
{
  ember_session_report_error (EMBER_WORKBENCH (owner)->session, error->message);
}

static const EmberJobKind copy_stack_job = { "copy",         sizeof (CopyStackJobData), find_path, copy_path,
                                             report_failure, ember_job_clear_array };

static void
copy_stack (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EmberWorkbench *self = user_data;
  const EmberSelection *selection = ember_session_get_selection (self->session);

  ember_job_start (
      &self->copy_job, &copy_stack_job, self, ember_session_get_slice (self->session),
      &(CopyStackJobData){ selection->path != nullptr ? g_array_ref (selection->path) : nullptr, selection->function });
}

static void
mark_code (GSimpleAction *action, GVariant *override, gpointer user_data)
{
  const char *name;
  gboolean is_own;

  g_variant_get (override, "(&sb)", &name, &is_own);
  ember_session_mark_code (EMBER_WORKBENCH (user_data)->session, name, is_own);
}

/* `position` is in window coordinates. */
static void
show_context_menu (GSimpleAction *action, GVariant *position, gpointer user_data)
{
  EmberWorkbench *self = user_data;
  g_autoptr (GMenuModel) menu =
      ember_context_menu_new (ember_session_get_profile (self->session)->symbols, get_target_frame (self));
  graphene_point_t point;
  double x, y;

  g_variant_get (position, "(dd)", &x, &y);
  if (!gtk_widget_compute_point (GTK_WIDGET (gtk_widget_get_root (user_data)), user_data,
                                 &GRAPHENE_POINT_INIT ((float) x, (float) y), &point))
    return;
  if (self->context_menu != nullptr)
    gtk_popover_popdown (GTK_POPOVER (self->context_menu));
  g_clear_pointer (&self->context_menu, gtk_widget_unparent);
  self->context_menu =
      g_object_new (GTK_TYPE_POPOVER_MENU, "menu-model", menu, "has-arrow", false, "halign", GTK_ALIGN_START, nullptr);
  gtk_widget_set_parent (self->context_menu, user_data);
  gtk_popover_set_pointing_to (GTK_POPOVER (self->context_menu), &(GdkRectangle){ (int) point.x, (int) point.y, 1, 1 });
  gtk_popover_popup (GTK_POPOVER (self->context_menu));
}

static void
show_context_menu_at_focus (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (user_data));

  if (focus != nullptr)
    ember_show_context_menu (focus, 40, MIN (gtk_widget_get_height (focus), 24));
}

static void
add_actions (EmberWorkbench *self)
{
  static const GActionEntry entries[] = {
    { .name = "back", .activate = navigate_history },
    { .name = "forward", .activate = navigate_history },
    { .name = "search", .activate = focus_search },

    { .name = "remove-step", .activate = remove_step, .parameter_type = "u" },
    { .name = "clear-steps", .activate = clear_steps },
    { .name = "show-view", .activate = show_view, .parameter_type = "s" },
    { .name = "maximize-view", .activate = maximize_view },
    { .name = "close-view", .activate = close_view },
    { .name = "move-view", .activate = move_view, .parameter_type = "s" },
    { .name = "reset-layout", .activate = reset_layout },
    { .name = "copy-name", .activate = copy_name },
    { .name = "copy-stack", .activate = copy_stack },
    { .name = "mark-code", .activate = mark_code, .parameter_type = "(sb)" },
    { .name = "context-menu", .activate = show_context_menu, .parameter_type = "(dd)" },
    { .name = "context-menu-at-focus", .activate = show_context_menu_at_focus },
  };
  /* Unmodified letters apply only inside the dock, and only if no text widget there handles them. */
  static const char *const dock_shortcuts[][2] = {
    { "f", "workbench.focus" },          { "m", "workbench.merge" },          { "c", "workbench.collapse" },
    { "d", "workbench.drop" },           { "r", "workbench.fold-recursion" }, { "i", "workbench.fold-inlined" },
    { "l", "workbench.fold-libraries" },
  };

  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries), self);
  for (gsize i = 0; i < G_N_ELEMENTS (transforms); i++)
    g_action_map_add_action_entries (G_ACTION_MAP (self->actions),
                                     &(GActionEntry){ .name = transforms[i].name, .activate = apply_transform }, 1,
                                     self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "workbench", G_ACTION_GROUP (self->actions));
  ember_relation_actions_add (G_ACTION_MAP (self->actions), self->session);
  ember_add_shortcuts (GTK_WIDGET (self->dock), dock_shortcuts, G_N_ELEMENTS (dock_shortcuts));
}

static void
update_actions (EmberWorkbench *self)
{
  const EmberQuery *query = ember_session_get_query (self->session);
  const bool has_target_frame = get_target_frame (self) != EMBER_NONE;

  for (gsize i = 0; i < G_N_ELEMENTS (transforms); i++)
    ember_enable_action (G_ACTION_MAP (self->actions), transforms[i].name,
                         transforms[i].get_name == nullptr || has_target_frame);
  ember_enable_action (G_ACTION_MAP (self->actions), "copy-name", has_target_frame);
  ember_enable_action (G_ACTION_MAP (self->actions), "copy-stack", has_target_frame);
  ember_enable_action (G_ACTION_MAP (self->actions), "back", ember_session_can_navigate_history (self->session, -1));
  ember_enable_action (G_ACTION_MAP (self->actions), "forward", ember_session_can_navigate_history (self->session, 1));
  ember_enable_action (G_ACTION_MAP (self->actions), "clear-steps", query->n_steps > 0);
  ember_relation_actions_update (G_ACTION_MAP (self->actions), self->session);
}

static void
on_changed (EmberWorkbench *self, EmberSessionChange change)
{
  EmberSlice *slice = ember_session_get_slice (self->session);

  if (slice != nullptr && self->relation_bar == nullptr && ember_relation_is_comparison (slice->query->relation))
    gtk_box_insert_child_after (GTK_BOX (self), GTK_WIDGET (self->relation_bar = ember_relation_bar_new ()),
                                GTK_WIDGET (self->filter_bar));
  if (self->relation_bar != nullptr && change & EMBER_CHANGED_SLICE)
    ember_relation_bar_update (self->relation_bar, slice);
  update_actions (self);
}

static void
on_reveal (EmberWorkbench *self, const char *view)
{
  ember_dock_reveal (self->dock, view, false);
}

static gboolean
ember_workbench_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (EMBER_WORKBENCH (widget)->dock));
}

static void
ember_workbench_unmap (GtkWidget *widget)
{
  ember_close_popovers (widget);
  GTK_WIDGET_CLASS (ember_workbench_parent_class)->unmap (widget);
}

static void
ember_workbench_dispose (GObject *object)
{
  EmberWorkbench *self = EMBER_WORKBENCH (object);

  ember_job_cancel (&self->copy_job);
  g_clear_pointer (&self->context_menu, gtk_widget_unparent);
  if (self->session != nullptr)
    g_signal_handlers_disconnect_by_data (self->session, self);
  g_clear_object (&self->session);
  g_clear_object (&self->actions);

  G_OBJECT_CLASS (ember_workbench_parent_class)->dispose (object);
}

static void
ember_workbench_class_init (EmberWorkbenchClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_workbench_dispose;
  GTK_WIDGET_CLASS (klass)->grab_focus = ember_workbench_grab_focus;
  GTK_WIDGET_CLASS (klass)->unmap = ember_workbench_unmap;
}

static void
ember_workbench_init (EmberWorkbench *self)
{
}

EmberWorkbench *
ember_workbench_new (EmberSession *session)
{
  EmberWorkbench *self = g_object_new (EMBER_TYPE_WORKBENCH, "orientation", GTK_ORIENTATION_VERTICAL, nullptr);

  self->session = g_object_ref (session);
  self->filter_bar = ember_filter_bar_new (session);
  self->dock = ember_dock_new (session);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->filter_bar));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->dock));
  gtk_box_append (GTK_BOX (self), ember_status_bar_new (session));

  add_actions (self);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (on_changed), self);
  g_signal_connect_swapped (session, "reveal", G_CALLBACK (on_reveal), self);
  on_changed (self, EMBER_CHANGED_ALL);
  return self;
}

void
ember_workbench_copy_state (EmberWorkbench *self, EmberWorkbench *previous)
{
  g_return_if_fail (EMBER_IS_WORKBENCH (self) && EMBER_IS_WORKBENCH (previous));

  ember_dock_copy_state (self->dock, previous->dock);
}

GActionGroup *
ember_workbench_get_actions (EmberWorkbench *self)
{
  return G_ACTION_GROUP (self->actions);
}

GPtrArray *
ember_workbench_list_tables (EmberWorkbench *self)
{
  GPtrArray *tables = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  g_ptr_array_add (pending, self->dock);
  for (guint i = 0; i < pending->len; i++)
    {
      GtkWidget *widget = g_ptr_array_index (pending, i);

      if (EMBER_IS_TABLE (widget))
        g_ptr_array_insert (tables, gtk_widget_is_focus (widget) ? 0 : -1, g_object_ref (widget));
      for (GtkWidget *child = gtk_widget_get_first_child (widget); child != nullptr && !EMBER_IS_TABLE (widget);
           child = gtk_widget_get_next_sibling (child))
        if (gtk_widget_get_mapped (child))
          g_ptr_array_add (pending, child);
    }
  return tables;
}

GMenuModel *
ember_workbench_create_view_menu (EmberWorkbench *self)
{
  GMenu *menu = g_menu_new ();
  g_autoptr (GMenu) views = g_menu_new ();

  for (const EmberViewInfo *info = ember_views; info->id != nullptr; info++)
    {
      g_autofree char *action = g_strconcat ("workbench.show-view::", info->id, nullptr);

      if (ember_view_info_is_applicable (info, ember_session_get_profile (self->session)))
        g_menu_append (views, ember_view_info_get_title (info, ember_session_get_profile (self->session)), action);
    }
  g_menu_append_section (menu, nullptr, G_MENU_MODEL (views));
  g_menu_append_section (menu, nullptr, ember_get_menu ("layout"));
  return G_MENU_MODEL (menu);
}
