/* Lets the user choose what to export, and previews it; the document runs the export. The dialog holds the slice and
 * snapshots of the tables from when it opened, so it exports what it previews even after a reload. */
#include "app/gui/export-dialog.h"

#include <glib/gi18n.h>

#include "app/export/export.h"
#include "app/gui/exporter.h"
#include "app/gui/file-chooser.h"
#include "ui/views/registry.h"

static constexpr guint MAX_PREVIEW_ROWS = 60;

typedef struct
{
  const char *extension;
  EmberTableSnapshot *table; /* nullptr for the flame graph */
  EmberTableFileFormat format;
} ExportChoice;

#define EMBER_TYPE_EXPORT_DIALOG (ember_export_dialog_get_type ())
G_DECLARE_FINAL_TYPE (EmberExportDialog, ember_export_dialog, EMBER, EXPORT_DIALOG, AdwWindow)

struct _EmberExportDialog
{
  AdwWindow parent_instance;

  GtkDropDown *choice;
  GtkWidget *picture_page;
  GtkPicture *picture;
  GtkWidget *text_page;
  GtkLabel *text;

  EmberDocument *document;
  EmberFlameGraphSpec flame_graph;
  GPtrArray *tables; /* EmberTableSnapshot */
  GArray *choices;
  EmberJob image_preview;
  EmberJob table_preview;
};

G_DEFINE_FINAL_TYPE (EmberExportDialog, ember_export_dialog, ADW_TYPE_WINDOW)

static const ExportChoice *
get_choice (EmberExportDialog *self)
{
  return &g_array_index (self->choices, ExportChoice, gtk_drop_down_get_selected (self->choice));
}

typedef struct
{
  EmberFlameGraphSpec flame_graph;
  GdkTexture *texture;
} ImagePreviewJobData;

static void
render_image (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  ImagePreviewJobData *preview = data;
  g_autoptr (GBytes) png = ember_export_png (&preview->flame_graph, cancellable, nullptr);

  preview->texture = png != nullptr ? gdk_texture_new_from_bytes (png, nullptr) : nullptr;
}

static void
show_image (gpointer owner, EmberSlice *slice, gpointer data)
{
  gtk_picture_set_paintable (EMBER_EXPORT_DIALOG (owner)->picture,
                             GDK_PAINTABLE (((ImagePreviewJobData *) data)->texture));
}

static void
image_preview_job_data_clear (gpointer data)
{
  ember_flame_graph_spec_clear (&((ImagePreviewJobData *) data)->flame_graph);
  g_clear_object (&((ImagePreviewJobData *) data)->texture);
}

static void
report_failure (gpointer owner, const GError *error)
{
  ember_document_show_toast (EMBER_EXPORT_DIALOG (owner)->document, error->message);
}

static const EmberJobKind image_preview_job = { "preview",      sizeof (ImagePreviewJobData), render_image, show_image,
                                                report_failure, image_preview_job_data_clear };

typedef struct
{
  ExportChoice choice;
  GBytes *text;
} TablePreviewJobData;

static void
format_table (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  TablePreviewJobData *data = user_data;

  data->text =
      ember_table_snapshot_to_bytes (data->choice.table, data->choice.format, MAX_PREVIEW_ROWS, cancellable, nullptr);
}

static void
show_table (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  GBytes *bytes = ((TablePreviewJobData *) user_data)->text;

  if (bytes == nullptr)
    return;

  g_autofree char *text = g_strndup (g_bytes_get_data (bytes, nullptr), g_bytes_get_size (bytes));

  gtk_label_set_text (EMBER_EXPORT_DIALOG (owner)->text, text);
}

static void
table_preview_job_data_clear (gpointer user_data)
{
  TablePreviewJobData *data = user_data;

  ember_table_snapshot_unref (data->choice.table);
  g_clear_pointer (&data->text, g_bytes_unref);
}

static const EmberJobKind table_preview_job = { "table preview", sizeof (TablePreviewJobData), format_table, show_table,
                                                report_failure,  table_preview_job_data_clear };

static void
update_preview (EmberExportDialog *self)
{
  if (self->choices == nullptr || gtk_drop_down_get_selected (self->choice) >= self->choices->len)
    return;

  const ExportChoice *choice = get_choice (self);

  gtk_widget_set_visible (self->picture_page, choice->table == nullptr);
  gtk_widget_set_visible (self->text_page, choice->table != nullptr);
  if (choice->table == nullptr)
    return;
  ember_table_snapshot_ref (choice->table);
  ember_job_start (&self->table_preview, &table_preview_job, self, choice->table->model->slice,
                   &(TablePreviewJobData){ .choice = *choice });
}

/* A nullptr file is the clipboard. */
static void
start_export (GtkWidget *widget, GFile *file)
{
  EmberExportDialog *self = EMBER_EXPORT_DIALOG (widget);
  const ExportChoice *choice = self->choices != nullptr ? get_choice (self) : nullptr;

  if (choice != nullptr && choice->table != nullptr)
    ember_exporter_export_table (ember_document_get_exporter (self->document), choice->table, choice->format, file);
  else if (choice != nullptr)
    ember_exporter_export_flame_graph (ember_document_get_exporter (self->document), &self->flame_graph, file);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
choose_output_file (GtkWidget *widget, const char *action, GVariant *parameter)
{
  EmberExportDialog *self = EMBER_EXPORT_DIALOG (widget);
  g_autofree char *stem = g_file_get_basename (ember_document_get_file (self->document));
  g_autofree char *name = g_strconcat (stem, ember_document_get_baseline (self->document) != nullptr ? "-diff" : "",
                                       get_choice (self)->extension, nullptr);
  g_autofree char *display_name = g_filename_display_name (name);

  ember_choose_file (widget, GTK_FILE_CHOOSER_ACTION_SAVE, _ ("Export"), display_name, start_export);
}

static void
copy_to_clipboard (GtkWidget *widget, const char *action, GVariant *parameter)
{
  start_export (widget, nullptr);
}

static void
ember_export_dialog_dispose (GObject *object)
{
  EmberExportDialog *self = EMBER_EXPORT_DIALOG (object);

  ember_job_cancel (&self->image_preview);
  ember_job_cancel (&self->table_preview);
  g_clear_pointer (&self->choices, g_array_unref);
  g_clear_pointer (&self->tables, g_ptr_array_unref);
  ember_flame_graph_spec_clear (&self->flame_graph);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (ember_export_dialog_parent_class)->dispose (object);
}

static void
ember_export_dialog_class_init (EmberExportDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_export_dialog_dispose;
  gtk_widget_class_install_action (widget_class, "export.save", nullptr, choose_output_file);
  gtk_widget_class_install_action (widget_class, "export.copy", nullptr, copy_to_clipboard);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", nullptr);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/emberline/Emberline/ui/export-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, EmberExportDialog, choice);
  gtk_widget_class_bind_template_child (widget_class, EmberExportDialog, picture_page);
  gtk_widget_class_bind_template_child (widget_class, EmberExportDialog, picture);
  gtk_widget_class_bind_template_child (widget_class, EmberExportDialog, text_page);
  gtk_widget_class_bind_template_child (widget_class, EmberExportDialog, text);
  gtk_widget_class_bind_template_callback (widget_class, update_preview);
}

static void
ember_export_dialog_init (EmberExportDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->choices = g_array_new (false, false, sizeof (ExportChoice));
  self->tables = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_table_snapshot_unref);
}

/* Takes ownership of `snapshot`. */
static void
add_table_choices (EmberExportDialog *self, GtkStringList *labels, const char *title, EmberTableSnapshot *snapshot)
{
  g_ptr_array_add (self->tables, snapshot);
  g_array_append_vals (self->choices,
                       (const ExportChoice[]){ { ".csv", snapshot, EMBER_TABLE_FORMAT_CSV },
                                               { ".txt", snapshot, EMBER_TABLE_FORMAT_TEXT } },
                       2);
  gtk_string_list_take (labels, g_strdup_printf (_ ("%s as CSV"), title));
  gtk_string_list_take (labels, g_strdup_printf (_ ("%s as text"), title));
}

static void
list_choices (EmberExportDialog *self)
{
  static const char *const graph_formats[][2] = {
    { ".svg", N_ ("Flame graph as SVG") }, { ".png", N_ ("Flame graph as PNG") }, { ".pdf", N_ ("Flame graph as PDF") },
    { ".folded", N_ ("Folded stacks") },   { ".pb.gz", N_ ("pprof profile") },
  };
  EmberSession *session = ember_document_get_session (self->document);
  EmberTableModel *findings = ember_session_get_diagnosis (session)->findings;
  g_autoptr (GPtrArray) tables = ember_workbench_list_tables (ember_document_get_workbench (self->document));
  g_autoptr (GtkStringList) labels = gtk_string_list_new (nullptr);

  for (gsize i = 0; i < G_N_ELEMENTS (graph_formats); i++)
    {
      g_array_append_vals (self->choices, &(ExportChoice){ .extension = graph_formats[i][0] }, 1);
      gtk_string_list_append (labels, _ (graph_formats[i][1]));
    }
  for (guint i = 0; i < tables->len; i++)
    {
      EmberTable *table = g_ptr_array_index (tables, i);
      EmberView *view = EMBER_VIEW (gtk_widget_get_ancestor (GTK_WIDGET (table), EMBER_TYPE_VIEW));
      const char *title = ember_table_get_title (table);

      if (title == nullptr)
        title = ember_view_info_get_title (ember_view_get_info (view), ember_session_get_profile (session));
      if (ember_table_get_model (table) != nullptr)
        add_table_choices (self, labels, title, ember_table_snapshot_new (table));
    }
  if (findings != nullptr && findings->row_ids->len > 0)
    add_table_choices (self, labels, _ ("Findings"),
                       ember_table_snapshot_new_for_model (findings, "severity,title,file,line,advice"));
  gtk_drop_down_set_model (self->choice, G_LIST_MODEL (labels));
}

void
ember_export_dialog_show (EmberDocument *document)
{
  EmberExportDialog *self =
      g_object_new (EMBER_TYPE_EXPORT_DIALOG, "transient-for", gtk_widget_get_root (GTK_WIDGET (document)), nullptr);
  const ImagePreviewJobData preview = { .flame_graph = ember_snapshot_flame_graph (document) };

  self->document = g_object_ref (document);
  self->flame_graph = ember_flame_graph_spec_copy (&preview.flame_graph);
  list_choices (self);
  ember_job_start (&self->image_preview, &image_preview_job, self, preview.flame_graph.slice, &preview);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (gtk_window_get_default_widget (GTK_WINDOW (self)));
}
