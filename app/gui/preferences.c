#include "app/gui/preferences.h"

#include <glib/gi18n.h>

#include "app/common/settings.h"
#include "app/gui/file-chooser.h"
#include "importers/sources/java-files.h"
#include "ui/widgets/controls.h"

#define EMBER_TYPE_PREFERENCES (ember_preferences_get_type ())
G_DECLARE_FINAL_TYPE (EmberPreferences, ember_preferences, EMBER, PREFERENCES, AdwPreferencesWindow)

struct _EmberPreferences
{
  AdwPreferencesWindow parent_instance;

  GtkListBox *roots;
  GtkListBox *binaries;
  GtkListBox *overrides;
  GtkWidget *editor_row;
};

G_DEFINE_FINAL_TYPE (EmberPreferences, ember_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static void
add_root (GtkWidget *owner, GFile *chosen)
{
  g_autoptr (GFile) root = ember_java_find_package_root (chosen);

  if (g_file_peek_path (root) != nullptr)
    ember_settings_add_path (EMBER_KEY_SOURCE_ROOTS, g_file_peek_path (root));
}

void
ember_preferences_add_source_directory (GtkWindow *parent)
{
  ember_choose_file (GTK_WIDGET (parent), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _ ("Choose Source Folder"), nullptr,
                     add_root);
}

static void
choose_root (GtkWidget *self, const char *action, GVariant *parameter)
{
  if (g_str_equal (action, "roots.add-folder"))
    ember_preferences_add_source_directory (GTK_WINDOW (self));
  else
    ember_choose_file (self, GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Choose Source Archive"), nullptr, add_root);
}

static void
add_binary (GtkWidget *owner, GFile *file)
{
  if (g_file_peek_path (file) != nullptr)
    ember_settings_add_path (EMBER_KEY_LOCATED_BINARIES, g_file_peek_path (file));
}

void
ember_preferences_locate_binary (GtkWindow *parent)
{
  ember_choose_file (GTK_WIDGET (parent), GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Locate Binary"), nullptr, add_binary);
}

static void
choose_binary (GtkWidget *self, const char *action, GVariant *parameter)
{
  ember_preferences_locate_binary (GTK_WINDOW (self));
}

static void
remove_path (GtkWidget *self, const char *action, GVariant *target)
{
  const char *key, *path;

  g_variant_get (target, "(&s^&ay)", &key, &path);
  ember_settings_remove_path (key, path);
}

static void
remove_override (GtkWidget *self, const char *action, GVariant *override)
{
  const char *name;
  gboolean is_own;

  g_variant_get (override, "(&sb)", &name, &is_own);
  ember_settings_remove_override (name, is_own);
}

/* Appends a row whose remove button activates `action` with `target`. */
static void
append_row (GtkListBox *list, const char *name, const char *subtitle, const char *action, GVariant *target)
{
  g_autofree char *title = g_markup_escape_text (name, -1);
  g_autofree char *tooltip = g_strdup_printf (_ ("Remove “%s”"), name);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, nullptr);
  GtkWidget *button = ember_configure_tool_button (gtk_button_new (), "user-trash-symbolic", tooltip);

  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (button), target);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  gtk_list_box_append (list, row);
  gtk_widget_set_visible (GTK_WIDGET (list), true);
}

static void
clear_list (GtkListBox *list)
{
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (list, 0)) != nullptr;)
    gtk_list_box_remove (list, GTK_WIDGET (row));
  gtk_widget_set_visible (GTK_WIDGET (list), false);
}

static void
update_path_list (GtkListBox *list, const char *key)
{
  g_auto (GStrv) paths = ember_settings_dup_paths (key);

  clear_list (list);
  for (char **path = paths; *path != nullptr; path++)
    {
      g_autofree char *name = g_filename_display_name (*path);

      append_row (list, name, g_file_test (*path, G_FILE_TEST_EXISTS) ? "" : _ ("Not found"), "paths.remove",
                  g_variant_new ("(s^ay)", key, *path));
    }
}

static void
append_overrides (EmberPreferences *self, bool is_own)
{
  g_auto (GStrv) names = ember_settings_dup_overrides (is_own);

  for (char **name = names; *name != nullptr; name++)
    append_row (self->overrides, *name, is_own ? _ ("Own code") : _ ("Library code"), "overrides.remove",
                g_variant_new ("(sb)", *name, (gboolean) is_own));
}

static void
update_override_list (EmberPreferences *self)
{
  clear_list (self->overrides);
  append_overrides (self, true);
  append_overrides (self, false);
}

static void
ember_preferences_class_init (EmberPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "roots.add-folder", nullptr, choose_root);
  gtk_widget_class_install_action (widget_class, "roots.add-archive", nullptr, choose_root);
  gtk_widget_class_install_action (widget_class, "binaries.add", nullptr, choose_binary);
  gtk_widget_class_install_action (widget_class, "paths.remove", "(say)", remove_path);
  gtk_widget_class_install_action (widget_class, "overrides.remove", "(sb)", remove_override);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/emberline/Emberline/ui/preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, EmberPreferences, roots);
  gtk_widget_class_bind_template_child (widget_class, EmberPreferences, binaries);
  gtk_widget_class_bind_template_child (widget_class, EmberPreferences, overrides);
  gtk_widget_class_bind_template_child (widget_class, EmberPreferences, editor_row);
}

static void
ember_preferences_init (EmberPreferences *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_settings_bind (ember_settings_get (), "editor-command", self->editor_row, "text", G_SETTINGS_BIND_DEFAULT);
  g_object_connect (ember_settings_get (), "swapped-object-signal::changed::source-roots", update_path_list,
                    self->roots, "swapped-object-signal::changed::located-binaries", update_path_list, self->binaries,
                    "swapped-object-signal::changed::own-code", update_override_list, self,
                    "swapped-object-signal::changed::library-code", update_override_list, self, nullptr);
  update_path_list (self->roots, EMBER_KEY_SOURCE_ROOTS);
  update_path_list (self->binaries, EMBER_KEY_LOCATED_BINARIES);
  update_override_list (self);
}

void
ember_preferences_show (GtkWindow *parent)
{
  gtk_window_present (
      g_object_new (EMBER_TYPE_PREFERENCES, "transient-for", parent, "destroy-with-parent", true, nullptr));
}
