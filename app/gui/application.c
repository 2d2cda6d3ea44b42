#include "app/gui/application.h"

#include <glib/gi18n.h>
#include <malloc.h>

#include "app/common/settings.h"
#include "app/gui/descriptor.h"
#include "app/gui/preferences.h"
#include "app/gui/tab-drag.h"
#include "app/gui/window.h"
#include "ui/workspace/saved-state.h"

#define EMBER_TYPE_APPLICATION (ember_application_get_type ())
G_DECLARE_FINAL_TYPE (EmberApplication, ember_application, EMBER, APPLICATION, AdwApplication)

struct _EmberApplication
{
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE (EmberApplication, ember_application, ADW_TYPE_APPLICATION)

#define QUIT_ACCELERATOR "<Control>q"

static const struct
{
  const char *action;
  const char *keys[3];
} accelerators[] = {
  { "app.quit", { QUIT_ACCELERATOR } },
  { "app.preferences", { "<Control>comma" } },
  { "win.open", { "<Control>o" } },
  { "win.close-tab", { "<Control>w" } },
  { "win.shortcuts", { "<Control>question" } },
  { "document.reload", { "<Control>r", "F5" } },
  { "document.export", { "<Control>e" } },
  { "document.copy-picture", { "<Control><Shift>c" } },
  { "workbench.back", { "<Alt>Left", "Back" } },
  { "workbench.forward", { "<Alt>Right", "Forward" } },
  { "workbench.search", { "<Control>f" } },
  { "workbench.maximize-view", { "<Control>m" } },
  { "workbench.close-view", { "<Control><Shift>w" } },
  { "workbench.clear-steps", { "<Alt>Home" } },
  { "workbench.use-as-baseline", { "<Control>b" } },
  { "workbench.show-view::findings", { "<Control>i" } },
  { "workbench.show-view::lines", { "<Control>8" } },
  { "workbench.show-view::disassembly", { "<Control>9" } },
  { "workbench.show-view::flame-graph", { "<Control>1" } },
  { "workbench.show-view::methods", { "<Control>2" } },
  { "workbench.show-view::source", { "<Control>3" } },
  { "workbench.show-view::callers", { "<Control>4" } },
  { "workbench.show-view::call-tree", { "<Control>5" } },
  { "workbench.show-view::breakdown", { "<Control>6" } },
  { "workbench.show-view::timeline", { "<Control>7" } },
};

static EmberWindow *
get_window (GApplication *app)
{
  GtkWindow *window = gtk_application_get_active_window (GTK_APPLICATION (app));

  return window != nullptr ? EMBER_WINDOW (window) : g_object_new (EMBER_TYPE_WINDOW, "application", app, nullptr);
}

static void
ember_application_activate (GApplication *app)
{
  gtk_window_present (GTK_WINDOW (get_window (app)));
}

static void
ember_application_open (GApplication *app, GFile **files, int n_files, const char *hint)
{
  for (int i = 0; i < n_files; i++)
    ember_window_open (get_window (app), files[i], nullptr);
  ember_application_activate (app);
}

static void
set_style (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  const char *style = g_variant_get_string (state, nullptr);
  AdwColorScheme scheme = ADW_COLOR_SCHEME_DEFAULT;

  g_simple_action_set_state (action, state);
  if (g_str_equal (style, "dark"))
    scheme = ADW_COLOR_SCHEME_FORCE_DARK;
  else if (g_str_equal (style, "light"))
    scheme = ADW_COLOR_SCHEME_FORCE_LIGHT;
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), scheme);
}

static void
choose_style (GSimpleAction *action, GVariant *style, gpointer user_data)
{
  set_style (action, style, user_data);
  ember_state_save_style (g_variant_get_string (style, nullptr));
}

static void
show_about (GSimpleAction *action, GVariant *parameter, gpointer app)
{
  adw_show_about_window (gtk_application_get_active_window (app), "application-name", "Emberline", "application-icon",
                         EMBER_APP_ID, "version", EMBER_VERSION, "comments",
                         _ ("Find the hot method, its callers and its hottest line"), "license-type",
                         GTK_LICENSE_MIT_X11, nullptr);
}

static void
show_preferences (GSimpleAction *action, GVariant *parameter, gpointer app)
{
  ember_preferences_show (GTK_WINDOW (get_window (app)));
}

static void
add_source_directory (GSimpleAction *action, GVariant *parameter, gpointer app)
{
  ember_preferences_add_source_directory (GTK_WINDOW (get_window (app)));
}

static void
locate_binary (GSimpleAction *action, GVariant *parameter, gpointer app)
{
  ember_preferences_locate_binary (GTK_WINDOW (get_window (app)));
}

static void
close_windows (GSimpleAction *action, GVariant *parameter, gpointer app)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (app));

  for (const GList *link = windows; link != nullptr; link = link->next)
    gtk_window_close (link->data);
}

static gboolean
activate_quit (GtkWidget *dialog, GVariant *arguments, gpointer app)
{
  g_action_group_activate_action (app, "quit", nullptr);
  return true;
}

/* Accelerators work only in application windows. This covers the dialogs, including those that GTK creates. */
static void
add_quit_shortcut (GApplication *app, guint position, guint n_removed, guint n_added, GListModel *toplevels)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (GtkWidget) window = g_list_model_get_item (toplevels, i);
      GtkEventController *controller;

      if (EMBER_IS_WINDOW (window))
        continue;
      controller = gtk_shortcut_controller_new ();
      gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
      gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller),
                                            gtk_shortcut_new (gtk_shortcut_trigger_parse_string (QUIT_ACCELERATOR),
                                                              gtk_callback_action_new (activate_quit, app, nullptr)));
      gtk_widget_add_controller (window, controller);
    }
}

static void
ember_application_startup (GApplication *app)
{
  static const GActionEntry actions[] = {
    { .name = "style",
      .activate = choose_style,
      .parameter_type = "s",
      .state = "'default'",
      .change_state = set_style },
    { .name = "about", .activate = show_about },
    { .name = "quit", .activate = close_windows },
  };
  static const GActionEntry settings_actions[] = { { .name = "preferences", .activate = show_preferences },
                                                   { .name = "add-source-folder", .activate = add_source_directory },
                                                   { .name = "locate-binary", .activate = locate_binary } };
  g_autofree char *style = ember_state_load_style ();

  G_APPLICATION_CLASS (ember_application_parent_class)->startup (app);
  g_object_set (gtk_settings_get_default (), "gtk-label-select-on-focus", false, nullptr);

  g_set_application_name ("Emberline");
  gtk_window_set_default_icon_name (EMBER_APP_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (app), actions, G_N_ELEMENTS (actions), app);
  if (ember_settings_get () != nullptr)
    g_action_map_add_action_entries (G_ACTION_MAP (app), settings_actions, G_N_ELEMENTS (settings_actions), app);
  g_action_group_change_action_state (G_ACTION_GROUP (app), "style", g_variant_new_string (style));
  for (gsize i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (app), accelerators[i].action, accelerators[i].keys);
  g_signal_connect_object (gtk_window_get_toplevels (), "items-changed", G_CALLBACK (add_quit_shortcut), app,
                           G_CONNECT_SWAPPED);
  ember_tab_drag_install_x11_workaround ();
}

static void
ember_application_class_init (EmberApplicationClass *klass)
{
  G_APPLICATION_CLASS (klass)->startup = ember_application_startup;
  G_APPLICATION_CLASS (klass)->activate = ember_application_activate;
  G_APPLICATION_CLASS (klass)->open = ember_application_open;
}

static void
ember_application_init (EmberApplication *self)
{
}

int
ember_application_run (int argc, char **argv)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GApplication) app = nullptr;
  GApplicationFlags flags = G_APPLICATION_HANDLES_OPEN;

  g_ptr_array_add (arguments, g_strdup (argv[0]));
  for (int i = 1; i < argc; i++)
    {
      g_autoptr (GFile) file = nullptr;

      if (g_str_equal (argv[i], "--"))
        continue;
      file = ember_file_new_for_argument (argv[i]);
      /* A running instance cannot read a descriptor of this process. */
      if (ember_file_is_descriptor (file))
        flags |= G_APPLICATION_NON_UNIQUE;
      g_ptr_array_add (arguments, g_file_get_uri (file));
    }
  app = g_object_new (EMBER_TYPE_APPLICATION, "application-id", EMBER_APP_ID, "flags", flags, nullptr);

#ifdef M_MMAP_THRESHOLD
  /* glibc's dynamic threshold would retain freed arrays of up to 32 MiB per thread after their tab has closed. */
  mallopt (M_MMAP_THRESHOLD, 256 * 1024);
#endif
  return g_application_run (app, (int) arguments->len, (char **) arguments->pdata);
}
