/* The widgets are rebuilt whenever the structure of the layout changes. The views are reused. */
#include "ui/workspace/dock.h"

#include <glib/gi18n.h>

#include "ui/views/registry.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"
#include "ui/workspace/dock-widgets.h"
#include "ui/workspace/drop-target.h"
#include "ui/workspace/shared-layout.h"

#include <math.h>

static constexpr double DRAG_THRESHOLD = 10;

struct _EmberDock
{
  GtkWidget parent_instance;

  EmberSession *session;
  EmberSharedLayout layout;
  const char *maximized;
  GHashTable *views; /* interned id to EmberView, for those that have been shown */
  GtkWidget *child;
  bool is_arranging;
  guint rebuild_idle;
  const char *focus_after_rebuild;
  const char *last_focused;

  const char *dragged_view;
  EmberDropTarget drop_target;
};

G_DEFINE_FINAL_TYPE (EmberDock, ember_dock, GTK_TYPE_WIDGET)

static gboolean rebuild_widgets (gpointer user_data);

static void
queue_rebuild (EmberDock *self)
{
  if (self->rebuild_idle == 0)
    self->rebuild_idle = g_idle_add_full (G_PRIORITY_HIGH, rebuild_widgets, self, nullptr);
}

static void
on_layout_changed (gpointer dock, bool is_replaced)
{
  if (is_replaced)
    queue_rebuild (dock);
  else
    gtk_widget_queue_allocate (dock);
}

/* Publishes the layout, and rebuilds the widgets after the current event. */
static void
commit_layout (EmberDock *self)
{
  queue_rebuild (self);
  ember_shared_layout_publish (&self->layout);
}

/* Returns the view that has the focus or had it last; initially the front view in the area of Methods or Counters. */
static const char *
get_current_view (EmberDock *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  GtkWidget *focus = root != nullptr ? gtk_root_get_focus (root) : nullptr;
  GtkWidget *page;

  if (focus != nullptr && gtk_widget_is_ancestor (focus, GTK_WIDGET (self)) && ember_dock_get_front (focus) != nullptr)
    return ember_dock_get_front (focus);
  page = ember_dock_find_page (self->child, self->last_focused);
  if (page == nullptr)
    page = ember_dock_find_page (self->child, g_intern_static_string ("methods"));
  if (page == nullptr)
    page = ember_dock_find_page (self->child, g_intern_static_string ("counters"));
  return ember_dock_get_front (page != nullptr ? page : ember_dock_get_first_area (self->child));
}

static void
toggle_maximized (EmberDock *self, const char *view)
{
  self->maximized = self->maximized == nullptr ? view : nullptr;
  self->focus_after_rebuild = view;
  commit_layout (self);
}

static void
close_view (EmberDock *self, const char *view)
{
  const bool is_current = view == get_current_view (self);
  const char *successor = is_current ? ember_dock_find_successor (self->child, view) : nullptr;

  if (view == nullptr || !ember_layout_close (self->layout.root, view))
    return;
  if (successor != nullptr)
    ember_layout_open (self->layout.root, successor, self->layout.kind);
  self->focus_after_rebuild = successor;
  self->maximized = nullptr;
  commit_layout (self);
}

static void
move_view (EmberDock *self, const char *view, EmberDropTarget target)
{
  if (view == nullptr || target.beside == nullptr)
    return;
  ember_layout_move (self->layout.root, view, target.beside, target.side, target.before);
  self->maximized = nullptr;
  self->focus_after_rebuild = view;
  commit_layout (self);
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, EmberDock *self)
{
  GtkWidget *tab = gtk_event_controller_get_widget (GTK_EVENT_CONTROLLER (gesture));
  graphene_point_t point;
  double x, y;

  if (self->dragged_view == nullptr && hypot (dx, dy) < DRAG_THRESHOLD)
    return;
  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (self->rebuild_idle != 0 ||
      !gtk_widget_compute_point (tab, GTK_WIDGET (self), &GRAPHENE_POINT_INIT ((float) (x + dx), (float) (y + dy)),
                                 &point))
    return;

  self->dragged_view = g_object_get_data (G_OBJECT (tab), EMBER_DOCK_VIEW);
  self->drop_target = ember_drop_target_find (GTK_WIDGET (self), point);
  gtk_widget_set_cursor_from_name (tab, "grabbing");
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_end (GtkGestureDrag *gesture, double dx, double dy, EmberDock *self)
{
  move_view (self, self->dragged_view, self->drop_target);
  self->dragged_view = nullptr;
  gtk_widget_set_cursor (gtk_event_controller_get_widget (GTK_EVENT_CONTROLLER (gesture)), nullptr);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
add_drag_gesture (EmberDock *self, GtkWidget *tab)
{
  GtkGesture *drag = gtk_gesture_drag_new ();

  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_widget_add_controller (tab, GTK_EVENT_CONTROLLER (drag));
}

static EmberView *
ensure_view (EmberDock *self, const char *id)
{
  EmberView *view = g_hash_table_lookup (self->views, id);

  if (view == nullptr)
    g_hash_table_insert (self->views, (gpointer) id,
                         view = g_object_ref_sink (ember_view_new (ember_find_view (id), self->session)));
  return view;
}

/* A view is created when its tab first comes to the front. */
static void
fill_page (EmberDock *self, GtkNotebook *notebook, GtkWidget *page)
{
  EmberView *view = ensure_view (self, g_object_get_data (G_OBJECT (page), EMBER_DOCK_VIEW));

  adw_bin_set_child (ADW_BIN (page), GTK_WIDGET (view));
  adw_bin_set_child (ADW_BIN (gtk_widget_get_first_child (gtk_notebook_get_action_widget (notebook, GTK_PACK_END))),
                     ember_view_get_tools (view));
}

/* The widgets of a previous layout can outlive it, as when a drag holds a reference, and still emit signals. */
static bool
is_user_event (EmberDock *self, gpointer widget)
{
  return !self->is_arranging && self->rebuild_idle == 0 && gtk_widget_is_ancestor (widget, GTK_WIDGET (self));
}

static void
on_switch_page (GtkNotebook *notebook, GtkWidget *page, guint index, EmberDock *self)
{
  EmberLayout *area = g_object_get_data (G_OBJECT (notebook), EMBER_DOCK_LAYOUT);

  if (!is_user_event (self, notebook) || page == g_object_get_data (G_OBJECT (notebook), EMBER_DOCK_INITIAL_PAGE))
    return;
  area->front = g_object_get_data (G_OBJECT (page), EMBER_DOCK_VIEW);
  if (self->maximized != nullptr)
    self->maximized = area->front;
  fill_page (self, notebook, page);
  ember_shared_layout_publish (&self->layout);
}

static void
on_maximize_clicked (GtkWidget *button, EmberDock *self)
{
  toggle_maximized (self, ember_dock_get_front (button));
}

static void
on_close_clicked (GtkWidget *button, EmberDock *self)
{
  close_view (self, ember_dock_get_front (button));
}

static void
on_tab_pressed (GtkGestureSingle *gesture, int n_presses, double x, double y, EmberDock *self)
{
  const char *view =
      g_object_get_data (G_OBJECT (gtk_event_controller_get_widget (GTK_EVENT_CONTROLLER (gesture))), EMBER_DOCK_VIEW);

  if (gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_MIDDLE)
    close_view (self, view);
  else if (n_presses == 2)
    toggle_maximized (self, view);
}

static void
add_page (EmberDock *self, GtkNotebook *notebook, const EmberViewInfo *info)
{
  /* GtkNotebook consumes these keys, so they are handled below it. */
  static const char *const shortcuts[][2] = { { "Menu|<Shift>F10", "workbench.context-menu-at-focus" } };
  GtkWidget *page = adw_bin_new ();
  GtkWidget *tab = g_object_new (GTK_TYPE_LABEL, "label",
                                 ember_view_info_get_title (info, ember_session_get_profile (self->session)), nullptr);
  GtkEventController *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, nullptr);

  g_object_set_data (G_OBJECT (page), EMBER_DOCK_VIEW, (gpointer) g_intern_string (info->id));
  g_object_set_data (G_OBJECT (tab), EMBER_DOCK_VIEW, (gpointer) g_intern_string (info->id));

  g_signal_connect (click, "pressed", G_CALLBACK (on_tab_pressed), self);
  gtk_widget_add_controller (tab, click);
  add_drag_gesture (self, tab);
  ember_add_shortcuts (page, shortcuts, G_N_ELEMENTS (shortcuts));
  gtk_notebook_append_page (notebook, page, tab);
}

static void
add_area_button (EmberDock *self, GtkWidget *box, const char *icon, const char *tooltip, GCallback callback)
{
  GtkWidget *button = ember_configure_tool_button (gtk_button_new (), icon, tooltip);

  gtk_widget_add_css_class (button, "area-button");
  g_signal_connect (button, "clicked", callback, self);
  gtk_box_append (GTK_BOX (box), button);
}

static void
on_focus_entered (GtkEventController *controller, EmberDock *self)
{
  if (!self->is_arranging)
    self->last_focused = ember_dock_get_front (gtk_event_controller_get_widget (controller));
}

/* A notebook cannot switch pages until it is in a window. */
static void
on_area_realized (GtkNotebook *notebook)
{
  GtkWidget *page = g_object_get_data (G_OBJECT (notebook), EMBER_DOCK_INITIAL_PAGE);

  if (page != nullptr)
    gtk_notebook_set_current_page (notebook, gtk_notebook_page_num (notebook, page));
  g_object_set_data (G_OBJECT (notebook), EMBER_DOCK_INITIAL_PAGE, nullptr);
}

/* Returns nullptr if no view of `area` applies to the profile. Inapplicable views stay in the layout but get no page.
 */
static GtkWidget *
build_area (EmberDock *self, EmberLayout *area)
{
  g_autoptr (GtkNotebook) notebook =
      g_object_ref_sink (g_object_new (GTK_TYPE_NOTEBOOK, "show-border", false, "scrollable", true, nullptr));
  GtkEventController *focus;
  GtkWidget *controls;
  int front = 0;

  for (guint i = 0; i < area->views->len; i++)
    {
      const EmberViewInfo *info = ember_find_view (g_ptr_array_index (area->views, i));

      if (info == nullptr || !ember_view_info_is_applicable (info, ember_session_get_profile (self->session)))
        continue;
      if (g_ptr_array_index (area->views, i) == area->front)
        front = gtk_notebook_get_n_pages (notebook);
      add_page (self, notebook, info);
    }
  if (gtk_notebook_get_n_pages (notebook) == 0)
    return nullptr;

  controls = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_widget_add_css_class (controls, "tools");
  gtk_box_append (GTK_BOX (controls), adw_bin_new ());
  add_area_button (self, controls, self->maximized != nullptr ? "view-restore-symbolic" : "view-fullscreen-symbolic",
                   self->maximized != nullptr ? _ ("Restore View") : _ ("Maximize View"),
                   G_CALLBACK (on_maximize_clicked));
  add_area_button (self, controls, "window-close-symbolic", _ ("Close View"), G_CALLBACK (on_close_clicked));
  gtk_notebook_set_action_widget (notebook, controls, GTK_PACK_END);
  g_signal_connect (notebook, "realize", G_CALLBACK (on_area_realized), nullptr);
  g_object_set_data (G_OBJECT (notebook), EMBER_DOCK_INITIAL_PAGE, gtk_notebook_get_nth_page (notebook, front));
  fill_page (self, notebook, gtk_notebook_get_nth_page (notebook, front));
  g_object_set_data (G_OBJECT (notebook), EMBER_DOCK_LAYOUT, area);
  g_signal_connect_object (notebook, "switch-page", G_CALLBACK (on_switch_page), self, 0);
  focus = gtk_event_controller_focus_new ();
  g_signal_connect (focus, "enter", G_CALLBACK (on_focus_entered), self);
  gtk_widget_add_controller (GTK_WIDGET (notebook), focus);
  return GTK_WIDGET (g_steal_pointer (&notebook));
}

static void
on_divider_moved (GtkPaned *paned, GParamSpec *pspec, EmberDock *self)
{
  EmberLayout *split = g_object_get_data (G_OBJECT (paned), EMBER_DOCK_LAYOUT);
  int size;

  if (!is_user_event (self, paned))
    return;
  size = split->is_vertical ? gtk_widget_get_height (GTK_WIDGET (paned)) : gtk_widget_get_width (GTK_WIDGET (paned));
  split->ratio = CLAMP ((double) gtk_paned_get_position (paned) / MAX (size, 1), 0, 1);
  self->is_arranging = true;
  ember_dock_position_dividers (GTK_WIDGET (paned), gtk_widget_get_width (GTK_WIDGET (paned)),
                                gtk_widget_get_height (GTK_WIDGET (paned)));
  self->is_arranging = false;
  ember_shared_layout_publish (&self->layout);
}

/* Returns new widgets for `layout`, or nullptr if none of its views is applicable. The depth of a layout is bounded. */
/* NOLINTBEGIN(misc-no-recursion) */
static GtkWidget *
build_widgets (EmberDock *self, EmberLayout *layout)
{
  if (layout->views != nullptr)
    return build_area (self, layout);

  g_autoptr (GtkWidget) first = build_widgets (self, layout->parts[0]);
  g_autoptr (GtkWidget) second = build_widgets (self, layout->parts[1]);
  GtkWidget *paned;

  if (first == nullptr || second == nullptr)
    return first != nullptr ? g_steal_pointer (&first) : g_steal_pointer (&second);
  paned = g_object_new (GTK_TYPE_PANED, "orientation",
                        layout->is_vertical ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL, "start-child",
                        first, "end-child", second, "shrink-start-child", false, "shrink-end-child", false,
                        "resize-start-child", false, nullptr);
  g_object_set_data (G_OBJECT (paned), EMBER_DOCK_LAYOUT, layout);
  g_signal_connect_object (paned, "notify::position", G_CALLBACK (on_divider_moved), self, 0);
  return g_object_ref_sink (paned);
}
/* NOLINTEND(misc-no-recursion) */

static void
detach_widget (GtkWidget *widget)
{
  if (gtk_widget_get_parent (widget) != nullptr)
    adw_bin_set_child (ADW_BIN (gtk_widget_get_parent (widget)), nullptr);
}

static void
ember_dock_unroot (GtkWidget *widget)
{
  ember_dock_clear_focus (EMBER_DOCK (widget)->child);
  GTK_WIDGET_CLASS (ember_dock_parent_class)->unroot (widget);
}

static void
destroy_widgets (EmberDock *self)
{
  GHashTableIter iter;
  gpointer view;

  ember_dock_clear_focus (self->child);
  for (g_hash_table_iter_init (&iter, self->views); g_hash_table_iter_next (&iter, nullptr, &view);)
    {
      detach_widget (view);
      detach_widget (ember_view_get_tools (view));
    }
  g_clear_pointer (&self->child, gtk_widget_unparent);
}

static bool
focus_view (EmberDock *self, const char *id)
{
  GtkWidget *view = g_hash_table_lookup (self->views, id);

  if (view == nullptr || gtk_widget_get_root (view) == nullptr)
    return false;
  self->last_focused = id;
  return gtk_widget_grab_focus (view);
}

static gboolean
ember_dock_grab_focus (GtkWidget *widget)
{
  return focus_view (EMBER_DOCK (widget), get_current_view (EMBER_DOCK (widget)));
}

static gboolean
rebuild_widgets (gpointer user_data)
{
  EmberDock *self = user_data;
  EmberLayout *maximized =
      self->maximized != nullptr ? ember_layout_find (self->layout.root, self->maximized) : nullptr;
  const bool had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self)) != nullptr;
  g_autoptr (GtkWidget) child = nullptr;

  if (self->focus_after_rebuild != nullptr)
    self->last_focused = self->focus_after_rebuild;
  else if (had_focus)
    self->last_focused = get_current_view (self);
  if (maximized == nullptr)
    self->maximized = nullptr;

  self->is_arranging = true;
  ember_close_popovers (GTK_WIDGET (self));
  destroy_widgets (self);
  child = build_widgets (self, maximized != nullptr ? maximized : self->layout.root);
  if (child == nullptr)
    {
      const bool has_methods =
          ember_view_info_is_applicable (ember_find_view ("methods"), ember_session_get_profile (self->session));

      /* No open view applies to this profile. Summary applies to all. */
      ember_layout_open (self->layout.root, has_methods ? "methods" : "summary", self->layout.kind);
      child = build_widgets (self, self->layout.root);
    }
  g_assert (child != nullptr);
  gtk_widget_set_parent (self->child = child, GTK_WIDGET (self));
  self->is_arranging = false;
  self->rebuild_idle = 0;
  if (g_steal_pointer (&self->focus_after_rebuild) != nullptr || had_focus)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  return G_SOURCE_REMOVE;
}

static void
ember_dock_measure (GtkWidget *widget,
                    GtkOrientation orientation,
                    int size,
                    int *minimum,
                    int *natural,
                    int *minimum_baseline,
                    int *natural_baseline)
{
  gtk_widget_measure (EMBER_DOCK (widget)->child, orientation, -1, minimum, natural, nullptr, nullptr);
}

static void
ember_dock_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  EmberDock *self = EMBER_DOCK (widget);

  self->is_arranging = true;
  if (self->rebuild_idle == 0)
    ember_dock_position_dividers (self->child, width, height);
  gtk_widget_measure (self->child, GTK_ORIENTATION_HORIZONTAL, -1, nullptr, nullptr, nullptr, nullptr);
  gtk_widget_allocate (self->child, width, height, -1, nullptr);
  self->is_arranging = false;
}

static void
ember_dock_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberDock *self = EMBER_DOCK (widget);

  gtk_widget_snapshot_child (widget, self->child, snapshot);
  if (self->dragged_view != nullptr)
    ember_drop_target_paint (&self->drop_target, widget, snapshot);
}

static void
ember_dock_dispose (GObject *object)
{
  EmberDock *self = EMBER_DOCK (object);

  ember_shared_layout_clear (&self->layout);
  g_clear_handle_id (&self->rebuild_idle, g_source_remove);
  self->is_arranging = true;
  if (self->views != nullptr)
    destroy_widgets (self);
  g_clear_pointer (&self->views, g_hash_table_unref);

  g_clear_object (&self->session);

  G_OBJECT_CLASS (ember_dock_parent_class)->dispose (object);
}

static void
ember_dock_class_init (EmberDockClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_dock_dispose;
  widget_class->grab_focus = ember_dock_grab_focus;
  widget_class->unroot = ember_dock_unroot;
  widget_class->measure = ember_dock_measure;
  widget_class->size_allocate = ember_dock_size_allocate;
  widget_class->snapshot = ember_dock_snapshot;
  gtk_widget_class_set_css_name (widget_class, "emberdock");
}

static void
ember_dock_init (EmberDock *self)
{
  self->views = g_hash_table_new_full (nullptr, nullptr, nullptr, g_object_unref);
}

EmberDock *
ember_dock_new (EmberSession *session)
{
  g_return_val_if_fail (EMBER_IS_SESSION (session), nullptr);

  EmberDock *self = g_object_new (EMBER_TYPE_DOCK, "vexpand", true, nullptr);

  self->session = g_object_ref (session);
  self->layout = (EmberSharedLayout){ .kind = ember_session_get_profile (session)->kind,
                                      .changed = on_layout_changed,
                                      .owner = self };
  ember_shared_layout_load (&self->layout);
  rebuild_widgets (self);
  return self;
}

void
ember_dock_copy_state (EmberDock *self, EmberDock *previous)
{
  GHashTableIter iter;
  gpointer id, view;

  for (g_hash_table_iter_init (&iter, previous->views); g_hash_table_iter_next (&iter, &id, &view);)
    if (ember_view_info_is_applicable (ember_find_view (id), ember_session_get_profile (self->session)))
      ember_view_copy_state (ensure_view (self, id), view);
  if (self->layout.kind != previous->layout.kind)
    return;

  ember_layout_free (self->layout.root);
  self->layout.root = ember_layout_copy (previous->layout.root);
  self->last_focused = get_current_view (previous);
  if (ember_dock_find_page (self->child, previous->maximized) != nullptr)
    self->maximized = previous->maximized;
  g_clear_handle_id (&self->rebuild_idle, g_source_remove);
  rebuild_widgets (self);
}

void
ember_dock_reveal (EmberDock *self, const char *view, bool focus)
{
  const EmberViewInfo *info = ember_find_view (view);
  GtkWidget *page;

  if (info == nullptr || !ember_view_info_is_applicable (info, ember_session_get_profile (self->session)))
    return;
  view = g_intern_string (view);
  page = self->rebuild_idle == 0 ? ember_dock_find_page (self->child, view) : nullptr;
  if (page != nullptr)
    {
      GtkNotebook *notebook = GTK_NOTEBOOK (gtk_widget_get_ancestor (page, GTK_TYPE_NOTEBOOK));

      gtk_notebook_set_current_page (notebook, gtk_notebook_page_num (notebook, page));
      if (focus)
        focus_view (self, view);
      return;
    }
  ember_layout_open (self->layout.root, view, self->layout.kind);
  self->maximized = nullptr;
  self->focus_after_rebuild = view;
  commit_layout (self);
}

void
ember_dock_reset (EmberDock *self)
{
  self->maximized = nullptr;
  queue_rebuild (self);
  ember_shared_layout_reset (&self->layout);
}

void
ember_dock_toggle_current_maximized (EmberDock *self)
{
  toggle_maximized (self, get_current_view (self));
}

void
ember_dock_close_current (EmberDock *self)
{
  close_view (self, get_current_view (self));
}

void
ember_dock_move_current (EmberDock *self, EmberDockSide side)
{
  const char *view = get_current_view (self);

  if (view != nullptr && self->rebuild_idle == 0)
    move_view (self, view, ember_drop_target_find_adjacent (GTK_WIDGET (self), view, side));
}
