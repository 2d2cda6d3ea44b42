#include "ui/views/view.h"

#include <glib/gi18n.h>

#include "ui/views/registry.h"
#include "ui/widgets/controls.h"

typedef struct
{
  const EmberViewInfo *info;
  EmberSession *session;
  GtkWidget *tools;
  GtkWidget *content;
  GtkWidget *message;
  GtkWidget *retry_button;
  GActionGroup *actions;
  EmberJob job;
  EmberSessionChange pending_changes;
  bool is_selecting;
  bool has_failed;
} EmberViewPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (EmberView, ember_view, ADW_TYPE_BIN)

static void
record_change (EmberView *self, EmberSessionChange change)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);
  EmberSlice *slice = ember_session_get_slice (priv->session);

  priv->pending_changes |= priv->is_selecting ? 0 : change & EMBER_VIEW_GET_CLASS (self)->observed_changes;
  if (priv->pending_changes != 0 && slice != nullptr && gtk_widget_get_mapped (GTK_WIDGET (self)))
    {
      const EmberSessionChange changes =
          priv->has_failed ? EMBER_VIEW_GET_CLASS (self)->observed_changes : priv->pending_changes;

      priv->pending_changes = 0;
      EMBER_VIEW_GET_CLASS (self)->update (self, slice, changes);
    }
}

static void
ember_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ember_view_parent_class)->map (widget);
  record_change (EMBER_VIEW (widget), 0);
  if (gtk_widget_is_focus (widget))
    gtk_widget_grab_focus (widget);
}

/* The view itself is no tab stop. */
static gboolean
ember_view_focus (GtkWidget *widget, GtkDirectionType direction)
{
  return gtk_widget_child_focus (adw_bin_get_child (ADW_BIN (widget)), direction);
}

/* The view holds the focus while it has no focusable child, so that its shortcuts keep working. */
static gboolean
ember_view_grab_focus (GtkWidget *widget)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (widget));

  if (focus != nullptr && gtk_widget_is_ancestor (focus, widget) && gtk_widget_get_mapped (focus))
    return true;
  return GTK_WIDGET_CLASS (ember_view_parent_class)->grab_focus (widget) &&
         (ember_view_focus (widget, GTK_DIR_TAB_FORWARD) || gtk_widget_is_focus (widget));
}

static void
ember_view_dispose (GObject *object)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (EMBER_VIEW (object));

  ember_job_cancel (&priv->job);
  if (priv->session != nullptr)
    g_signal_handlers_disconnect_by_data (priv->session, object);
  g_clear_object (&priv->tools);
  g_clear_object (&priv->actions);

  G_OBJECT_CLASS (ember_view_parent_class)->dispose (object);
}

static void
ember_view_finalize (GObject *object)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (EMBER_VIEW (object));

  g_clear_object (&priv->session);

  G_OBJECT_CLASS (ember_view_parent_class)->finalize (object);
}

static void
ember_view_class_init (EmberViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_view_finalize;
  GTK_WIDGET_CLASS (klass)->map = ember_view_map;
  GTK_WIDGET_CLASS (klass)->focus = ember_view_focus;
  GTK_WIDGET_CLASS (klass)->grab_focus = ember_view_grab_focus;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
ember_view_init (EmberView *self)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  priv->tools = g_object_ref_sink (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  priv->message = g_object_new (GTK_TYPE_LABEL, "visible", false, "vexpand", true, "wrap", true, "justify",
                                GTK_JUSTIFY_CENTER, nullptr);
  gtk_widget_add_css_class (priv->message, "message");
  gtk_box_append (GTK_BOX (box), priv->message);
  adw_bin_set_child (ADW_BIN (self), box);
  gtk_widget_set_focusable (GTK_WIDGET (self), true);
}

EmberView *
ember_view_new (const EmberViewInfo *info, EmberSession *session)
{
  g_return_val_if_fail (info != nullptr && EMBER_IS_SESSION (session), nullptr);

  EmberView *self = g_object_new (info->get_type (), nullptr);
  EmberViewPrivate *priv = ember_view_get_instance_private (self);

  priv->info = info;
  priv->session = g_object_ref (session);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  ember_view_info_get_title (info, ember_session_get_profile (session)), -1);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (record_change), self);
  priv->pending_changes = EMBER_VIEW_GET_CLASS (self)->observed_changes;
  EMBER_VIEW_GET_CLASS (self)->setup (self);
  return self;
}

static void
copy_action_states (GActionGroup *actions, GActionGroup *source)
{
  g_auto (GStrv) names = g_action_group_list_actions (source);

  for (char **name = names; *name != nullptr; name++)
    {
      g_autoptr (GVariant) state = g_action_group_get_action_state (source, *name);

      if (state != nullptr && g_action_group_has_action (actions, *name))
        g_action_group_change_action_state (actions, *name, state);
    }
}

void
ember_view_copy_state (EmberView *self, EmberView *previous)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);
  EmberViewPrivate *previous_priv = ember_view_get_instance_private (previous);

  g_return_if_fail (priv->info == previous_priv->info);

  if (priv->actions != nullptr)
    copy_action_states (priv->actions, previous_priv->actions);
  if (EMBER_VIEW_GET_CLASS (self)->copy_state != nullptr)
    EMBER_VIEW_GET_CLASS (self)->copy_state (self, previous);
}

EmberSession *
ember_view_get_session (EmberView *self)
{
  return ((EmberViewPrivate *) ember_view_get_instance_private (self))->session;
}

const EmberViewInfo *
ember_view_get_info (EmberView *self)
{
  return ((EmberViewPrivate *) ember_view_get_instance_private (self))->info;
}

GtkWidget *
ember_view_get_tools (EmberView *self)
{
  return ((EmberViewPrivate *) ember_view_get_instance_private (self))->tools;
}

EmberJob *
ember_view_get_job (EmberView *self)
{
  return &((EmberViewPrivate *) ember_view_get_instance_private (self))->job;
}

void
ember_view_set_content (EmberView *self, GtkWidget *content)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);

  g_return_if_fail (priv->content == nullptr);

  priv->content = content;
  gtk_widget_set_vexpand (content, true);
  gtk_box_append (GTK_BOX (adw_bin_get_child (ADW_BIN (self))), content);
}

void
ember_view_set_message (EmberView *self, const char *message)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);
  const bool has_focus =
      gtk_widget_is_focus (GTK_WIDGET (self)) || gtk_widget_get_focus_child (GTK_WIDGET (self)) != nullptr;
  const bool toggles_content = gtk_widget_get_visible (priv->content) != (message == nullptr);

  /* GTK would move the focus from hidden content to the window's first button. */
  if (has_focus && toggles_content)
    GTK_WIDGET_CLASS (ember_view_parent_class)->grab_focus (GTK_WIDGET (self));
  gtk_label_set_text (GTK_LABEL (priv->message), message != nullptr ? message : "");
  gtk_widget_set_visible (priv->message, message != nullptr);
  gtk_widget_set_visible (priv->content, message == nullptr);
  if (priv->has_failed)
    gtk_widget_set_visible (priv->retry_button, false);
  priv->has_failed = false;
  if (has_focus && toggles_content)
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
retry_update (EmberView *self)
{
  record_change (self, EMBER_CHANGED_ALL);
}

void
ember_view_show_failure (gpointer view, const GError *error)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (view);

  if (priv->retry_button == nullptr)
    {
      priv->retry_button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("_Try Again"), "use-underline", true, "halign",
                                         GTK_ALIGN_CENTER, "margin-bottom", 12, nullptr);
      g_signal_connect_swapped (priv->retry_button, "clicked", G_CALLBACK (retry_update), view);
      gtk_box_append (GTK_BOX (adw_bin_get_child (view)), priv->retry_button);
    }
  ember_view_set_message (view, error->message);
  gtk_widget_set_visible (priv->retry_button, true);
  priv->has_failed = true;
}

bool
ember_view_has_failed (EmberView *self)
{
  return ((EmberViewPrivate *) ember_view_get_instance_private (self))->has_failed;
}

void
ember_view_set_empty (EmberView *self, bool is_empty)
{
  ember_view_set_message (self, is_empty ? _ ("No samples pass the filters") : nullptr);
}

GActionMap *
ember_view_add_actions (EmberView *self, const GActionEntry *entries, gsize n_entries)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);

  g_return_val_if_fail (priv->actions == nullptr, nullptr);

  priv->actions = G_ACTION_GROUP (g_simple_action_group_new ());
  g_action_map_add_action_entries (G_ACTION_MAP (priv->actions), entries, (int) n_entries, self);
  ember_insert_action_group (GTK_WIDGET (self), "view", priv->actions);
  ember_insert_action_group (priv->tools, "view", priv->actions);
  return G_ACTION_MAP (priv->actions);
}

GtkWidget *
ember_view_add_button (EmberView *self, GtkWidget *button, const char *icon, const char *tooltip, const char *action)
{
  ember_configure_tool_button (button, icon, tooltip);
  if (action != nullptr)
    gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
  gtk_box_append (GTK_BOX (ember_view_get_tools (self)), button);
  return button;
}

/* The popover is created when it is first opened, which shortens the time to the first frame. */
static void
create_popover (GtkMenuButton *button, gpointer menu)
{
  if (gtk_menu_button_get_menu_model (button) == nullptr)
    gtk_menu_button_set_menu_model (button, menu);
}

void
ember_view_add_menu (EmberView *self, const char *tooltip, GMenuModel *menu)
{
  GtkWidget *button = ember_view_add_button (self, gtk_menu_button_new (), "view-more-symbolic", tooltip, nullptr);

  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), create_popover, g_object_ref (menu), g_object_unref);
}

void
ember_view_start_job_without_steps (EmberView *self,
                                    const EmberJobKind *kind,
                                    EmberStepPredicate is_excluded,
                                    EmberSlice *cached_slice,
                                    gconstpointer data)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);
  EmberSlice *session_slice = ember_session_get_slice (priv->session);
  g_autoptr (EmberQuery) query = ember_query_without_matching_steps (session_slice->query, is_excluded);

  if (cached_slice != nullptr && ember_query_equal (query, cached_slice->query))
    ember_job_start (&priv->job, kind, self, cached_slice, data);
  else if (ember_query_equal (query, session_slice->query))
    ember_job_start (&priv->job, kind, self, session_slice, data);
  else
    ember_job_start_query (&priv->job, kind, self, session_slice->profile, query, data);
}

void
ember_view_select (EmberView *self, EmberFunctionId function, GArray *path)
{
  EmberViewPrivate *priv = ember_view_get_instance_private (self);

  priv->is_selecting = true;
  ember_session_select (priv->session, function, path);
  priv->is_selecting = false;
}
