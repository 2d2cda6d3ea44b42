#include "app/gui/exporter.h"

#include <glib/gi18n.h>

#include "app/common/load.h"
#include "app/export/export.h"
#include "app/gui/export-dialog.h"
#include "app/gui/window.h"
#include "ui/widgets/banner.h"

/* The data of an export's job. */
typedef struct
{
  EmberFlameGraphSpec flame_graph; /* unless `table` is set */
  EmberTableSnapshot *table;
  EmberTableFileFormat table_format;
  EmberDestination destination; /* its file is nullptr for the clipboard */
  GBytes *bytes;                /* the result for the clipboard */
  GError *error;
} ExportJobData;

/* An element of the exporter's `exports`. Freeing it cancels the export. */
typedef struct
{
  EmberExporter *exporter;
  GFile *file; /* nullptr for the clipboard */
  EmberJob job;
} Export;

EmberFlameGraphSpec
ember_flame_graph_spec_copy (const EmberFlameGraphSpec *flame_graph)
{
  EmberFlameGraphSpec copy = *flame_graph;

  copy.slice = ember_slice_ref (flame_graph->slice);
  copy.title = g_strdup (flame_graph->title);
  copy.search = g_strdup (flame_graph->search);
  return copy;
}

EmberFlameGraphSpec
ember_snapshot_flame_graph (EmberDocument *document)
{
  EmberSession *session = ember_document_get_session (document);
  const char *search = ember_session_get_search (session)->text;
  EmberFlameGraphSpec flame_graph = *ember_session_get_flame_graph (session);

  /* A flame graph that is not mapped has not been updated for the last filter. */
  if (flame_graph.slice != ember_session_get_slice (session))
    flame_graph.from = flame_graph.to = 0;
  flame_graph.slice = ember_session_get_slice (session);
  flame_graph.title = ember_document_get_name (document);
  flame_graph.search = *search != '\0' ? search : nullptr;
  return ember_flame_graph_spec_copy (&flame_graph);
}

void
ember_flame_graph_spec_clear (EmberFlameGraphSpec *flame_graph)
{
  g_clear_pointer (&flame_graph->slice, ember_slice_unref);
  g_free ((char *) flame_graph->title);
  g_free ((char *) flame_graph->search);
  *flame_graph = (EmberFlameGraphSpec){};
}

static void
export_free (gpointer data)
{
  Export *export = data;

  ember_job_cancel (&export->job);
  g_clear_object (&export->file);
  g_free (export);
}

static char *
dup_destination_name (const Export *export)
{
  if (export->file == nullptr)
    return g_strdup (_ ("the clipboard"));
  return ember_dup_capture_name (export->file, nullptr);
}

static void
update_export_bar (EmberExporter *self)
{
  g_autofree char *text = nullptr;

  if (ember_exporter_is_busy (self))
    {
      g_autofree char *name = dup_destination_name (g_ptr_array_index (self->exports, 0));

      text = g_strdup_printf (_ ("Exporting to %s… Closing waits for the export to finish."), name);
    }
  ember_banner_set_text (self->bar, text);
}

static Export *
add_export (EmberExporter *self, GFile *file)
{
  Export *export = g_new0 (Export, 1);

  /* The clipboard must end up with the last copy, whichever finishes first. */
  for (guint i = self->exports->len; file == nullptr && i-- > 0;)
    if (((const Export *) g_ptr_array_index (self->exports, i))->file == nullptr)
      g_ptr_array_remove_index (self->exports, i);

  export->exporter = self;
  g_set_object (&export->file, file);
  g_ptr_array_add (self->exports, export);
  update_export_bar (self);
  return export;
}

/* Reports the result and frees `export`. `error` is nullptr on success. */
static void
finish_export (gpointer export, const GError *error)
{
  EmberExporter *self = ((Export *) export)->exporter;
  g_autoptr (EmberDocument) document = g_object_ref (self->document);
  g_autofree char *message = nullptr;

  if (error != nullptr)
    message = g_strdup_printf (_ ("Not exported: %s"), error->message);
  else
    message = g_strdup (((Export *) export)->file != nullptr ? _ ("Exported") : _ ("Copied"));
  ember_document_show_toast (document, message);
  g_ptr_array_remove (self->exports, export);
  update_export_bar (self);
  g_signal_emit_by_name (document, "export-finished", error != nullptr);
}

static bool
write_table (GOutputStream *stream, gconstpointer user_data, GCancellable *cancellable, GError **error)
{
  const ExportJobData *data = user_data;

  return ember_table_snapshot_write (data->table, data->table_format, G_MAXUINT, stream, cancellable, error);
}

static void
run_export (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  ExportJobData *data = user_data;

  if (data->destination.file != nullptr && data->table != nullptr)
    (void) ember_save_file (&data->destination, write_table, data, cancellable, &data->error);
  else if (data->destination.file != nullptr)
    (void) ember_export (&data->flame_graph, &data->destination, cancellable, &data->error);
  else if (data->table != nullptr)
    data->bytes = ember_table_snapshot_to_bytes (data->table, data->table_format, G_MAXUINT, cancellable, &data->error);
  else
    data->bytes = ember_export_png (&data->flame_graph, cancellable, &data->error);
}

static void
on_job_done (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  Export *export = owner;
  const ExportJobData *data = user_data;

  if (data->error == nullptr && export->file == nullptr)
    {
      g_autoptr (GdkContentProvider) content = gdk_content_provider_new_for_bytes (
          data->flame_graph.slice != nullptr ? "image/png" : "text/plain;charset=utf-8", data->bytes);

      gdk_clipboard_set_content (gtk_widget_get_clipboard (GTK_WIDGET (export->exporter->document)), content);
    }
  finish_export (export, data->error);
}

static void
export_job_data_clear (gpointer user_data)
{
  ExportJobData *data = user_data;

  ember_flame_graph_spec_clear (&data->flame_graph);
  g_clear_pointer (&data->table, ember_table_snapshot_unref);
  g_clear_object (&data->destination.file);
  g_clear_pointer (&data->destination.captures, g_ptr_array_unref);
  g_clear_pointer (&data->bytes, g_bytes_unref);
  g_clear_error (&data->error);
}

static const EmberJobKind export_job = { "export",    sizeof (ExportJobData), run_export,
                                         on_job_done, finish_export,          export_job_data_clear };

static void
start_job (Export *export, EmberSlice *slice, ExportJobData data)
{
  g_set_object (&data.destination.file, export->file);
  data.destination.captures = ember_window_list_open_files ();
  /* The file chooser has asked before it accepted an existing file. */
  data.destination.policy = EMBER_REPLACE_NON_CAPTURES;
  ember_job_start (&export->job, &export_job, export, slice, &data);
}

void
ember_exporter_export_flame_graph (EmberExporter *self, const EmberFlameGraphSpec *flame_graph, GFile *file)
{
  start_job (add_export (self, file), flame_graph->slice,
             (ExportJobData){ .flame_graph = ember_flame_graph_spec_copy (flame_graph) });
}

void
ember_exporter_export_table (EmberExporter *self, EmberTableSnapshot *table, EmberTableFileFormat format, GFile *file)
{
  start_job (add_export (self, file), table->model->slice,
             (ExportJobData){ .table = ember_table_snapshot_ref (table), .table_format = format });
}

static bool
has_slice (EmberExporter *self)
{
  EmberSession *session = ember_document_get_session (self->document);

  return session != nullptr && ember_session_get_slice (session) != nullptr;
}

static void
show_dialog (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (has_slice (self))
    ember_export_dialog_show (((EmberExporter *) self)->document);
}

static void
copy_flame_graph_image (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  EmberFlameGraphSpec flame_graph;

  if (!has_slice (self))
    return;
  flame_graph = ember_snapshot_flame_graph (((EmberExporter *) self)->document);
  ember_exporter_export_flame_graph (self, &flame_graph, nullptr);
  ember_flame_graph_spec_clear (&flame_graph);
}

/* Cancels the export that the bar names. */
static void
cancel_export (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EmberExporter *self = user_data;
  g_autoptr (EmberDocument) document = g_object_ref (self->document);

  if (!ember_exporter_is_busy (self))
    return;
  g_ptr_array_remove_index (self->exports, 0);
  update_export_bar (self);
  g_signal_emit_by_name (document, "export-finished", false);
}

void
ember_exporter_init (EmberExporter *self, EmberDocument *document)
{
  static const GActionEntry actions[] = { { .name = "export", .activate = show_dialog },
                                          { .name = "copy-picture", .activate = copy_flame_graph_image },
                                          { .name = "cancel-export", .activate = cancel_export } };

  self->document = document;
  self->exports = g_ptr_array_new_with_free_func (export_free);
  self->bar = ember_banner_new ();
  gtk_box_append (GTK_BOX (self->bar), g_object_new (GTK_TYPE_SPINNER, "spinning", true, nullptr));
  ember_banner_add_button (self->bar, _ ("Cancel Export"), "document.cancel-export");
  g_action_map_add_action_entries (G_ACTION_MAP (ember_document_get_actions (document)), actions,
                                   G_N_ELEMENTS (actions), self);
}

void
ember_exporter_clear (EmberExporter *self)
{
  g_clear_pointer (&self->exports, g_ptr_array_unref);
}
