#include "app/gui/window.h"
#include "app/gui/menu-focus.h"

#include <glib/gi18n.h>

#include "app/common/load.h"
#include "app/gui/application.h"
#include "app/gui/compare-dialog.h"
#include "app/gui/document.h"
#include "app/gui/file-chooser.h"
#include "app/gui/welcome.h"
#include "ui/widgets/menus.h"
#include "ui/workspace/saved-state.h"

struct _EmberWindow
{
  AdwApplicationWindow parent_instance;

  AdwWindowTitle *title;
  GtkMenuButton *views_button;
  GtkMenuButton *menu_button;
  GtkMenuButton *compare_button;
  GtkWidget *export_button;
  AdwTabView *tabs;
  AdwBin *welcome;

  /* Close requests that wait for running exports. */
  bool is_close_pending;
  GHashTable *pending_close_pages; /* a set of AdwTabPage */
};

G_DEFINE_FINAL_TYPE (EmberWindow, ember_window, ADW_TYPE_APPLICATION_WINDOW)

static EmberDocument *
get_document (EmberWindow *self)
{
  AdwTabPage *page = adw_tab_view_get_selected_page (self->tabs);

  return page != nullptr ? EMBER_DOCUMENT (adw_tab_page_get_child (page)) : nullptr;
}

static EmberDocument *
get_nth_document (EmberWindow *self, int position)
{
  return EMBER_DOCUMENT (adw_tab_page_get_child (adw_tab_view_get_nth_page (self->tabs, position)));
}

/* Returns whether the focus is in `workbench`, or in a menu of the header bar. */
static bool
is_focus_in_use (EmberWindow *self, EmberWorkbench *workbench)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));

  return focus != nullptr && (gtk_widget_is_ancestor (focus, GTK_WIDGET (workbench)) ||
                              gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) != nullptr);
}

/* The header bar and the accelerators act on the selected tab, so its action groups are inserted into the window. */
static void
sync_document (EmberWindow *self)
{
  EmberDocument *document = get_document (self);
  EmberWorkbench *workbench = document != nullptr ? ember_document_get_workbench (document) : nullptr;
  const char *name = document != nullptr ? ember_document_get_name (document) : "Emberline";
  g_autofree char *directory = document != nullptr ? ember_document_dup_directory (document) : nullptr;

  gtk_widget_insert_action_group (GTK_WIDGET (self), "document",
                                  document != nullptr ? ember_document_get_actions (document) : nullptr);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "workbench",
                                  workbench != nullptr ? ember_workbench_get_actions (workbench) : nullptr);
  g_object_set (self->title, "title", name, "subtitle", directory, nullptr);
  gtk_window_set_title (GTK_WINDOW (self), name);
  gtk_widget_set_visible (GTK_WIDGET (self->views_button), workbench != nullptr);
  gtk_widget_set_visible (GTK_WIDGET (self->compare_button), workbench != nullptr);
  gtk_widget_set_visible (self->export_button, workbench != nullptr);
  gtk_widget_set_visible (GTK_WIDGET (self->tabs), document != nullptr);
  gtk_widget_set_visible (GTK_WIDGET (self->welcome), document == nullptr);
  if (document == nullptr && gtk_widget_get_realized (GTK_WIDGET (self)))
    adw_bin_set_child (self->welcome, ember_welcome_new ());
  else
    adw_bin_set_child (self->welcome, nullptr);
  if (workbench != nullptr && !is_focus_in_use (self, workbench))
    gtk_widget_grab_focus (GTK_WIDGET (workbench));
}

static bool
is_title_unique (EmberWindow *self, int position, guint n_directories)
{
  g_autofree char *title = ember_document_dup_title (get_nth_document (self, position), n_directories);

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      g_autofree char *other_title = ember_document_dup_title (get_nth_document (self, i), n_directories);

      if (i != position && g_str_equal (title, other_title))
        return false;
    }
  return true;
}

/* Gives each tab the shortest path suffix that distinguishes it from the others. */
static void
update_tab_titles (EmberWindow *self)
{
  /* Two tabs can have equal paths: one was dragged in from another window. */
  static constexpr guint MAX_TITLE_DIRECTORIES = 16;

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      g_autofree char *path = ember_document_dup_title (get_nth_document (self, i), G_MAXUINT);
      g_autofree char *tooltip = g_markup_escape_text (path, -1);
      g_autofree char *title = nullptr;
      guint n_directories = 0;

      while (n_directories < MAX_TITLE_DIRECTORIES && !is_title_unique (self, i, n_directories))
        n_directories++;
      title = ember_document_dup_title (get_nth_document (self, i), n_directories);
      g_object_set (adw_tab_view_get_nth_page (self->tabs, i), "title", title, "tooltip", tooltip, nullptr);
    }
}

static void
select_document (EmberWindow *self, EmberDocument *document)
{
  adw_tab_view_set_selected_page (self->tabs, adw_tab_view_get_page (self->tabs, GTK_WIDGET (document)));
}

/* Repeats the close requests that waited for the export. A failure drops them, so that its message can be read. */
static void
on_export_finished (EmberWindow *self, gboolean has_failed, EmberDocument *document)
{
  AdwTabPage *page = adw_tab_view_get_page (self->tabs, GTK_WIDGET (document));
  const bool is_page_close_pending = g_hash_table_remove (self->pending_close_pages, page);

  if (has_failed)
    {
      self->is_close_pending = false;
      select_document (self, document);
    }
  else if (self->is_close_pending)
    gtk_window_close (GTK_WINDOW (self));
  else if (is_page_close_pending)
    adw_tab_view_close_page (self->tabs, page);
}

static gboolean
on_close_page (EmberWindow *self, AdwTabPage *page)
{
  if (!ember_document_is_exporting (EMBER_DOCUMENT (adw_tab_page_get_child (page))))
    return GDK_EVENT_PROPAGATE;
  g_hash_table_add (self->pending_close_pages, page);
  adw_tab_view_close_page_finish (self->tabs, page, false);
  adw_tab_view_set_selected_page (self->tabs, page);
  return GDK_EVENT_STOP;
}

static void
on_page_attached (EmberWindow *self, AdwTabPage *page)
{
  GtkWidget *document = adw_tab_page_get_child (page);

  g_signal_connect_object (document, "changed", G_CALLBACK (sync_document), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "export-finished", G_CALLBACK (on_export_finished), self, G_CONNECT_SWAPPED);
  update_tab_titles (self);
}

static void
on_page_detached (EmberWindow *self, AdwTabPage *page)
{
  g_signal_handlers_disconnect_by_data (adw_tab_page_get_child (page), self);
  g_hash_table_remove (self->pending_close_pages, page);
  update_tab_titles (self);
}

/* Creates the window for a tab that is dragged out of `source_window`. */
static AdwTabView *
create_window (GtkWindow *source_window)
{
  EmberWindow *self =
      g_object_new (EMBER_TYPE_WINDOW, "application", gtk_window_get_application (source_window), nullptr);

  gtk_window_present (GTK_WINDOW (self));
  return self->tabs;
}

static void
create_views_menu (GtkMenuButton *button, gpointer user_data)
{
  g_autoptr (GMenuModel) menu =
      ember_workbench_create_view_menu (ember_document_get_workbench (get_document (user_data)));

  gtk_menu_button_set_menu_model (button, menu);
}

static void
create_compare_menu (GtkMenuButton *button, gpointer user_data)
{
  EmberWindow *self = user_data;
  g_autoptr (GMenu) menu = g_menu_new ();

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      EmberDocument *other = get_nth_document (self, i);
      g_autofree char *name =
          ember_dup_capture_name (ember_document_get_file (other), ember_document_get_file (get_document (self)));
      g_autofree char *text = g_strdup_printf (_ ("With %s"), name);

      g_autofree char *uri = g_file_get_uri (ember_document_get_file (other));

      if (ember_document_get_baseline (other) == nullptr &&
          ember_document_get_set (other)->runs[EMBER_SIDE_CANDIDATE]->len == 1 &&
          !g_file_equal (ember_document_get_file (other), ember_document_get_file (get_document (self))))
        ember_menu_append_text (menu, text, "win.compare-with", g_variant_new_string (uri));
    }
  g_menu_append_section (menu, nullptr, ember_get_menu ("compare"));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
open_comparison (GtkWidget *window, GPtrArray *baselines)
{
  EmberWindow *self = EMBER_WINDOW (window);
  g_autoptr (EmberCaptureSet) set = ember_capture_set_new (nullptr, nullptr);

  if (get_document (self) == nullptr)
    return;
  ember_append_files (set->runs[EMBER_SIDE_BASELINE], baselines);
  ember_append_files (set->runs[EMBER_SIDE_CANDIDATE],
                      ember_document_get_set (get_document (self))->runs[EMBER_SIDE_CANDIDATE]);
  ember_window_open_set (self, set);
}

static void
choose_runs (GtkWidget *window, const char *action, GVariant *parameter)
{
  EmberWindow *self = EMBER_WINDOW (window);

  if (get_document (self) != nullptr)
    ember_compare_dialog_present (self, ember_document_get_set (get_document (self)));
}

static void
open_merged (GtkWidget *window, GPtrArray *files)
{
  g_autoptr (EmberCaptureSet) set = ember_capture_set_new (nullptr, nullptr);

  ember_append_files (set->runs[EMBER_SIDE_CANDIDATE], files);
  ember_window_open_set (EMBER_WINDOW (window), set);
}

static void
choose_merged (GtkWidget *window, const char *action, GVariant *parameter)
{
  ember_choose_files (window, GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Choose the Captures to Merge"), open_merged);
}

static void
choose_baseline (GtkWidget *window, const char *action, GVariant *uri)
{
  g_autoptr (GFile) file = uri != nullptr ? g_file_new_for_uri (g_variant_get_string (uri, nullptr)) : nullptr;

  if (file != nullptr)
    open_comparison (window, &(GPtrArray){ (gpointer[]){ file }, 1 });
  else
    ember_choose_files (window, GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Choose the Earlier Capture"), open_comparison);
}

static void
create_main_menu (GtkMenuButton *button, gpointer user_data)
{
  if (gtk_menu_button_get_menu_model (button) == nullptr)
    gtk_menu_button_set_menu_model (button, ember_get_menu ("main"));
}

static void
open_file (GtkWidget *window, GFile *file)
{
  ember_window_open (EMBER_WINDOW (window), file, nullptr);
}

static void
choose_file (GtkWidget *window, const char *action, GVariant *parameter)
{
  if (g_str_equal (action, "win.open"))
    ember_choose_file (window, GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Open Capture"), nullptr, open_file);
  else
    ember_choose_file (window, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _ ("Open JFR Repository"), nullptr, open_file);
}

static void
open_uri (GtkWidget *window, const char *action, GVariant *uri)
{
  g_autoptr (GFile) file = g_file_new_for_uri (uri != nullptr ? g_variant_get_string (uri, nullptr) : EMBER_SAMPLE_URI);

  ember_window_open (EMBER_WINDOW (window), file, nullptr);
}

static void
close_tab (GtkWidget *widget, const char *action, GVariant *parameter)
{
  EmberWindow *self = EMBER_WINDOW (widget);
  AdwTabPage *page = adw_tab_view_get_selected_page (self->tabs);

  if (page != nullptr)
    adw_tab_view_close_page (self->tabs, page);
  else
    gtk_window_close (GTK_WINDOW (self));
}

static void
show_shortcuts (GtkWidget *window, const char *action, GVariant *parameter)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/org/emberline/Emberline/ui/shortcuts.ui");
  GtkWindow *shortcuts = GTK_WINDOW (gtk_builder_get_object (builder, "shortcuts"));

  gtk_window_set_transient_for (shortcuts, GTK_WINDOW (window));
  gtk_window_present (shortcuts);
}

static gboolean
on_drop (EmberWindow *self, const GValue *files)
{
  for (const GSList *link = g_value_get_boxed (files); link != nullptr; link = link->next)
    ember_window_open (self, link->data, nullptr);
  return true;
}

static void
ember_window_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ember_window_parent_class)->realize (widget);
  sync_document (EMBER_WINDOW (widget));
}

static EmberDocument *
find_exporting_document (EmberWindow *self)
{
  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    if (ember_document_is_exporting (get_nth_document (self, i)))
      return get_nth_document (self, i);
  return nullptr;
}

/* GTK would destroy these too, but one that is handling an event outlives `parent` and keeps a dangling pointer to it.
 */
static void
close_dialogs (GtkWindow *parent) /* NOLINT(misc-no-recursion): as deep as dialogs are nested */
{
  g_autolist (GtkWindow) toplevels = gtk_window_list_toplevels ();

  for (const GList *link = toplevels; link != nullptr; link = link->next)
    g_object_ref (link->data);
  for (const GList *link = toplevels; link != nullptr; link = link->next)
    {
      if (gtk_window_get_transient_for (link->data) != parent)
        continue;
      close_dialogs (link->data);
      gtk_window_set_transient_for (link->data, nullptr);
      gtk_window_close (link->data);
    }
}

static gboolean
ember_window_close_request (GtkWindow *window)
{
  EmberWindow *self = EMBER_WINDOW (window);
  EmberDocument *exporting_document = find_exporting_document (self);
  EmberWindowState state = { .maximized = gtk_window_is_maximized (window) };

  self->is_close_pending = exporting_document != nullptr;
  if (self->is_close_pending)
    {
      select_document (self, exporting_document);
      return GDK_EVENT_STOP;
    }

  close_dialogs (window);
  gtk_window_get_default_size (window, &state.width, &state.height);
  ember_state_save_window (state);
  return GTK_WINDOW_CLASS (ember_window_parent_class)->close_request (window);
}

static void
ember_window_dispose (GObject *object)
{
  EmberWindow *self = EMBER_WINDOW (object);

  if (self->tabs != nullptr)
    g_signal_handlers_disconnect_by_data (self->tabs, self);
  self->tabs = nullptr;
  g_clear_pointer (&self->pending_close_pages, g_hash_table_unref);

  G_OBJECT_CLASS (ember_window_parent_class)->dispose (object);
}

static void
ember_window_class_init (EmberWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = ember_window_close_request;
  widget_class->realize = ember_window_realize;
  gtk_widget_class_install_action (widget_class, "win.open", nullptr, choose_file);
  gtk_widget_class_install_action (widget_class, "win.open-folder", nullptr, choose_file);
  gtk_widget_class_install_action (widget_class, "win.open-uri", "s", open_uri);
  gtk_widget_class_install_action (widget_class, "win.open-sample", nullptr, open_uri);
  gtk_widget_class_install_action (widget_class, "win.compare-with", "s", choose_baseline);
  gtk_widget_class_install_action (widget_class, "win.compare-with-file", nullptr, choose_baseline);
  gtk_widget_class_install_action (widget_class, "win.compare-runs", nullptr, choose_runs);
  gtk_widget_class_install_action (widget_class, "win.open-merged", nullptr, choose_merged);
  gtk_widget_class_install_action (widget_class, "win.close-tab", nullptr, close_tab);
  gtk_widget_class_install_action (widget_class, "win.shortcuts", nullptr, show_shortcuts);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/emberline/Emberline/ui/window.ui");
  gtk_widget_class_bind_template_child (widget_class, EmberWindow, title);
  gtk_widget_class_bind_template_child (widget_class, EmberWindow, views_button);
  gtk_widget_class_bind_template_child (widget_class, EmberWindow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, EmberWindow, compare_button);
  gtk_widget_class_bind_template_child (widget_class, EmberWindow, export_button);
  gtk_widget_class_bind_template_child (widget_class, EmberWindow, tabs);
  gtk_widget_class_bind_template_child (widget_class, EmberWindow, welcome);
  gtk_widget_class_bind_template_callback (widget_class, sync_document);
  gtk_widget_class_bind_template_callback (widget_class, on_page_attached);
  gtk_widget_class_bind_template_callback (widget_class, on_page_detached);
  gtk_widget_class_bind_template_callback (widget_class, on_close_page);
  gtk_widget_class_bind_template_callback (widget_class, create_window);
}

/* libadwaita 1.2 has no media queries, and later versions deprecate its separate style sheet for high contrast. */
static void
sync_contrast (GtkWidget *window)
{
  if (adw_style_manager_get_high_contrast (adw_style_manager_get_default ()))
    gtk_widget_add_css_class (window, "high-contrast");
  else
    gtk_widget_remove_css_class (window, "high-contrast");
}

static void
ember_window_init (EmberWindow *self)
{
  const EmberWindowState state = ember_state_load_window ();
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  self->pending_close_pages = g_hash_table_new (nullptr, nullptr);
  gtk_widget_init_template (GTK_WIDGET (self));
  ember_window_guard_menu_focus (GTK_WINDOW (self));
  sync_contrast (GTK_WIDGET (self));
  g_signal_connect_object (adw_style_manager_get_default (), "notify::high-contrast", G_CALLBACK (sync_contrast), self,
                           G_CONNECT_SWAPPED);
  g_object_set (self, "default-width", state.width, "default-height", state.height, "maximized", state.maximized,
                nullptr);
  gtk_menu_button_set_create_popup_func (self->views_button, create_views_menu, self, nullptr);
  gtk_menu_button_set_create_popup_func (self->compare_button, create_compare_menu, self, nullptr);
  gtk_menu_button_set_create_popup_func (self->menu_button, create_main_menu, nullptr, nullptr);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (drop), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drop));
}

void
ember_window_open (EmberWindow *self, GFile *file, GFile *baseline)
{
  g_return_if_fail (G_IS_FILE (file));

  g_autoptr (EmberCaptureSet) set = ember_capture_set_new (file, baseline);

  ember_window_open_set (self, set);
}

void
ember_window_open_set (EmberWindow *self, EmberCaptureSet *set)
{
  EmberDocument *document;

  g_return_if_fail (EMBER_IS_WINDOW (self));

  self->is_close_pending = false;
  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      if (!ember_capture_set_equal (ember_document_get_set (get_nth_document (self, i)), set))
        continue;
      g_hash_table_remove (self->pending_close_pages, adw_tab_view_get_nth_page (self->tabs, i));
      select_document (self, get_nth_document (self, i));
      return;
    }

  document = ember_document_new (set);
  adw_tab_view_set_selected_page (self->tabs, adw_tab_view_append (self->tabs, GTK_WIDGET (document)));
}

GPtrArray *
ember_window_list_open_files (void)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_object_unref);

  for (const GList *link = gtk_application_get_windows (GTK_APPLICATION (g_application_get_default ()));
       link != nullptr; link = link->next)
    for (int i = 0; i < adw_tab_view_get_n_pages (EMBER_WINDOW (link->data)->tabs); i++)
      ember_document_collect_files (get_nth_document (link->data, i), files);
  return files;
}
