#include "app/gui/compare-dialog.h"

#include <glib/gi18n.h>

#include "app/common/load.h"
#include "app/gui/file-chooser.h"

#define EMBER_TYPE_COMPARE_DIALOG (ember_compare_dialog_get_type ())
G_DECLARE_FINAL_TYPE (EmberCompareDialog, ember_compare_dialog, EMBER, COMPARE_DIALOG, AdwWindow)

struct _EmberCompareDialog
{
  AdwWindow parent_instance;

  AdwActionRow *before_row;
  AdwActionRow *after_row;
  AdwActionRow *source_row;
  GtkEditable *revision_row;

  EmberCaptureSet *set;
};

G_DEFINE_FINAL_TYPE (EmberCompareDialog, ember_compare_dialog, ADW_TYPE_WINDOW)

static void
set_subtitle (AdwActionRow *row, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_action_row_set_subtitle (row, markup);
}

static AdwActionRow *
get_side_row (EmberCompareDialog *self, EmberComparisonSide side)
{
  return side == EMBER_SIDE_BASELINE ? self->before_row : self->after_row;
}

static void
update_rows (EmberCompareDialog *self)
{
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      g_autofree char *name =
          self->set->runs[side]->len > 0 ? ember_capture_set_describe_side (self->set, side) : nullptr;

      set_subtitle (get_side_row (self, side), name != nullptr ? name : _ ("No files"));
    }

  const char *root = self->set->baseline_source_root;
  g_autofree char *root_name = ember_str_to_text (ember_str (root != nullptr ? root : _ ("None")));

  set_subtitle (self->source_row, root_name);
  gtk_widget_set_sensitive (GTK_WIDGET (self->revision_row), root != nullptr);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "dialog.compare",
                                 self->set->runs[EMBER_SIDE_BASELINE]->len > 0 &&
                                     self->set->runs[EMBER_SIDE_CANDIDATE]->len > 0);
}

/* `files` are the runs, or one directory of them. */
static void
set_runs (EmberCompareDialog *self, EmberComparisonSide side, const GPtrArray *files)
{
  const char *first_path = g_file_peek_path (g_ptr_array_index (files, 0));
  g_autoptr (GError) error = nullptr;

  g_ptr_array_set_size (self->set->runs[side], 0);
  if (first_path == nullptr || !g_file_test (first_path, G_FILE_TEST_IS_DIR))
    ember_append_files (self->set->runs[side], files);
  else if (!ember_append_directory_files (self->set->runs[side], first_path, &error))
    g_ptr_array_set_size (self->set->runs[side], 0);
  update_rows (self);
  if (error != nullptr)
    set_subtitle (get_side_row (self, side), error->message);
}

static void
set_earlier_runs (GtkWidget *dialog, GPtrArray *files)
{
  set_runs (EMBER_COMPARE_DIALOG (dialog), EMBER_SIDE_BASELINE, files);
}

static void
set_later_runs (GtkWidget *dialog, GPtrArray *files)
{
  set_runs (EMBER_COMPARE_DIALOG (dialog), EMBER_SIDE_CANDIDATE, files);
}

static void
choose_runs (GtkWidget *dialog, const char *action, GVariant *side)
{
  const GtkFileChooserAction chooser_action = g_str_equal (action, "dialog.choose-files")
                                                  ? GTK_FILE_CHOOSER_ACTION_OPEN
                                                  : GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER;

  if (g_str_equal (g_variant_get_string (side, nullptr), "before"))
    ember_choose_files (dialog, chooser_action, _ ("Choose the Earlier Runs"), set_earlier_runs);
  else
    ember_choose_files (dialog, chooser_action, _ ("Choose the Later Runs"), set_later_runs);
}

static void
set_source_root (GtkWidget *dialog, GFile *directory)
{
  EmberCompareDialog *self = EMBER_COMPARE_DIALOG (dialog);

  g_free (self->set->baseline_source_root);
  self->set->baseline_source_root = g_file_get_path (directory);
  update_rows (self);
}

static void
choose_source_root (GtkWidget *dialog, const char *action, GVariant *parameter)
{
  ember_choose_file (dialog, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _ ("Choose the Earlier Source"), nullptr,
                     set_source_root);
}

static void
open_comparison (GtkWidget *dialog, const char *action, GVariant *parameter)
{
  EmberCompareDialog *self = EMBER_COMPARE_DIALOG (dialog);
  g_autofree char *revision = g_strstrip (g_strdup (gtk_editable_get_text (self->revision_row)));

  if (*revision != '\0' && self->set->baseline_source_root != nullptr)
    self->set->baseline_revision = g_steal_pointer (&revision);
  ember_window_open_set (EMBER_WINDOW (gtk_window_get_transient_for (GTK_WINDOW (self))), self->set);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
ember_compare_dialog_finalize (GObject *object)
{
  ember_capture_set_unref (EMBER_COMPARE_DIALOG (object)->set);

  G_OBJECT_CLASS (ember_compare_dialog_parent_class)->finalize (object);
}

static void
ember_compare_dialog_class_init (EmberCompareDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ember_compare_dialog_finalize;
  gtk_widget_class_install_action (widget_class, "dialog.choose-files", "s", choose_runs);
  gtk_widget_class_install_action (widget_class, "dialog.choose-directory", "s", choose_runs);
  gtk_widget_class_install_action (widget_class, "dialog.choose-source", nullptr, choose_source_root);
  gtk_widget_class_install_action (widget_class, "dialog.compare", nullptr, open_comparison);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", nullptr);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/emberline/Emberline/ui/compare-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, EmberCompareDialog, before_row);
  gtk_widget_class_bind_template_child (widget_class, EmberCompareDialog, after_row);
  gtk_widget_class_bind_template_child (widget_class, EmberCompareDialog, source_row);
  gtk_widget_class_bind_template_child (widget_class, EmberCompareDialog, revision_row);
}

static void
ember_compare_dialog_init (EmberCompareDialog *self)
{
  self->set = ember_capture_set_new (nullptr, nullptr);
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
ember_compare_dialog_present (EmberWindow *window, const EmberCaptureSet *current_set)
{
  EmberCompareDialog *self = g_object_new (EMBER_TYPE_COMPARE_DIALOG, "transient-for", window, nullptr);

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    ember_append_files (self->set->runs[side], current_set->runs[side]);
  self->set->baseline_source_root = g_strdup (current_set->baseline_source_root);
  if (current_set->baseline_revision != nullptr)
    gtk_editable_set_text (self->revision_row, current_set->baseline_revision);
  update_rows (self);
  gtk_window_present (GTK_WINDOW (self));
}
