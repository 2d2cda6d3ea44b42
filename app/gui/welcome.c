#include "app/gui/welcome.h"

#include <adwaita.h>

static constexpr guint MAX_RECENT_FILES = 5;
/* GTK's file chooser also records each chosen file under the application's name, but in no group. */
#define RECENT_GROUP "emberline-captures"

static int
compare_recency (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

static void
add_recent_row (AdwPreferencesGroup *group, GtkRecentInfo *info)
{
  g_autoptr (GFile) file = g_file_new_for_uri (gtk_recent_info_get_uri (info));
  g_autofree char *path = g_filename_display_name (g_file_peek_path (file));
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *directory = g_path_get_dirname (path);
  g_autofree char *title = g_markup_escape_text (name, -1);
  g_autofree char *subtitle = g_markup_escape_text (directory, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "title-lines", 1,
                                 "subtitle-lines", 1, "activatable", true, nullptr);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", gtk_recent_info_get_uri (info));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-uri");
  adw_preferences_group_add (group, row);
  gtk_widget_set_visible (GTK_WIDGET (group), true);
}

GtkWidget *
ember_welcome_new (void)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/org/emberline/Emberline/ui/welcome.ui");
  GList *recent = g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_recency);
  guint n_rows = 0;

  for (const GList *link = recent; link != nullptr && n_rows < MAX_RECENT_FILES; link = link->next)
    {
      if (!gtk_recent_info_has_group (link->data, RECENT_GROUP) || !gtk_recent_info_exists (link->data))
        continue;
      add_recent_row (ADW_PREFERENCES_GROUP (gtk_builder_get_object (builder, "recent")), link->data);
      n_rows++;
    }
  g_list_free_full (recent, (GDestroyNotify) gtk_recent_info_unref);
  return g_object_new (ADW_TYPE_BIN, "child", gtk_builder_get_object (builder, "welcome"), nullptr);
}

void
ember_welcome_add_recent_file (GFile *file)
{
  g_autofree char *uri = g_file_get_uri (file);

  if (g_file_is_native (file))
    gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri,
                                 &(GtkRecentData){ .mime_type = (char *) "application/octet-stream",
                                                   .app_name = (char *) "Emberline",
                                                   .app_exec = (char *) "emberline %u",
                                                   .groups = (char *[]){ (char *) RECENT_GROUP, nullptr } });
}
