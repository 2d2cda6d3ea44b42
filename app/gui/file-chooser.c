#include "app/gui/file-chooser.h"

typedef struct
{
  GtkWidget *owner;
  EmberFileChosenFunc file_callback; /* exactly one of these two is set */
  EmberFilesChosenFunc files_callback;
} ChooserRequest;

static void
on_response (GtkFileChooser *chooser, int response, ChooserRequest *request)
{
  g_autoptr (GListModel) model = gtk_file_chooser_get_files (chooser);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; response == GTK_RESPONSE_ACCEPT && gtk_widget_get_root (request->owner) != nullptr &&
                    i < g_list_model_get_n_items (model);
       i++)
    g_ptr_array_add (files, g_list_model_get_item (model, i));
  for (guint i = 0; request->file_callback != nullptr && i < files->len; i++)
    request->file_callback (request->owner, g_ptr_array_index (files, i));
  if (request->files_callback != nullptr && files->len > 0)
    request->files_callback (request->owner, files);
  g_object_unref (request->owner);
  g_free (request);
  g_object_unref (chooser);
}

static void
show_chooser (ChooserRequest request, GtkFileChooserAction action, const char *title, const char *name)
{
  GtkFileChooserNative *chooser =
      gtk_file_chooser_native_new (title, GTK_WINDOW (gtk_widget_get_root (request.owner)), action, nullptr, nullptr);

  g_object_set (chooser, "modal", true, "select-multiple", action == GTK_FILE_CHOOSER_ACTION_OPEN, nullptr);
  if (name != nullptr)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), name);
  g_object_ref (request.owner);
  g_signal_connect (chooser, "response", G_CALLBACK (on_response), g_memdup2 (&request, sizeof request));
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
ember_choose_file (
    GtkWidget *owner, GtkFileChooserAction action, const char *title, const char *name, EmberFileChosenFunc callback)
{
  show_chooser ((ChooserRequest){ owner, .file_callback = callback }, action, title, name);
}

void
ember_choose_files (GtkWidget *owner, GtkFileChooserAction action, const char *title, EmberFilesChosenFunc callback)
{
  show_chooser ((ChooserRequest){ owner, .files_callback = callback }, action, title, nullptr);
}
