#include "ui/views/events/sample-list.h"

#include <glib/gi18n.h>

#include "ui/widgets/table.h"

struct _EmberSampleList
{
  AdwBin parent_instance;

  EmberView *view;
  EmberTable *table;
  GtkWidget *empty_label;
  EmberSortOrder sort_order;
  EmberJob job;
};

G_DEFINE_FINAL_TYPE (EmberSampleList, ember_sample_list, ADW_TYPE_BIN)

static void
on_selected (gpointer owner, guint row)
{
  EmberTable *table = EMBER_SAMPLE_LIST (owner)->table;
  EmberTableModel *model = ember_table_get_model (table);
  const guint32 entry = ember_samples_table_get_entry (model, ember_table_get_row_id (table, row));
  g_autoptr (GArray) path = ember_call_paths_get_functions (model->slice, entry, model->slice->segments[entry].length);
  const EmberFrameId leaf = ember_slice_get_leaf (model->slice, entry);

  ember_view_select (EMBER_SAMPLE_LIST (owner)->view, g_array_index (path, EmberFunctionId, path->len - 1), path);
  ember_session_set_location (ember_view_get_session (EMBER_SAMPLE_LIST (owner)->view), leaf);
}

static void
on_activated (gpointer owner, guint row)
{
  on_selected (owner, row);
  ember_session_reveal (ember_view_get_session (EMBER_SAMPLE_LIST (owner)->view), "source");
}

typedef struct
{
  EmberTableModel *model;
  EmberSortOrder sort_order;
} SamplesJobData;

static void
build_model (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  SamplesJobData *data = user_data;

  data->model = ember_samples_table_new (slice, cancellable);
  ember_table_model_sort (data->model, ember_table_model_find_column (data->model, data->sort_order.column_id),
                          data->sort_order.is_reversed, cancellable);
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer data)
{
  static const EmberColumnChoice columns[] = {
    { "time", .width = 100 },   { "thread", .width = 110 }, { "weight", .width = 80 },
    { "detail", .width = 140 }, { .ids = "stack" },         {},
  };
  EmberTableModel *model = ((SamplesJobData *) data)->model;

  ember_table_set_model (EMBER_SAMPLE_LIST (owner)->table, model, columns);
  ember_view_set_message (EMBER_SAMPLE_LIST (owner)->view, nullptr);
  gtk_widget_set_visible (EMBER_SAMPLE_LIST (owner)->empty_label, model->row_ids->len == 0);
}

static void
show_failure (gpointer owner, const GError *error)
{
  ember_view_show_failure (EMBER_SAMPLE_LIST (owner)->view, error);
}

static const EmberJobKind samples_job = { "samples",    sizeof (SamplesJobData),   build_model, show_model,
                                          show_failure, ember_table_clear_job_data };

static void
start_job (EmberSampleList *self, EmberSlice *slice)
{
  ember_job_start (&self->job, &samples_job, self, slice, &(SamplesJobData){ .sort_order = self->sort_order });
}

static void
on_sorted (gpointer owner, EmberSortOrder order)
{
  EMBER_SAMPLE_LIST (owner)->sort_order = order;
  start_job (owner, ember_session_get_slice (ember_view_get_session (EMBER_SAMPLE_LIST (owner)->view)));
}

static const EmberTableDelegate table_delegate = {
  .selected = on_selected, .activated = on_activated, .sorted = on_sorted, .has_context_menu = true
};

static void
ember_sample_list_dispose (GObject *object)
{
  ember_job_cancel (&EMBER_SAMPLE_LIST (object)->job);

  G_OBJECT_CLASS (ember_sample_list_parent_class)->dispose (object);
}

static void
ember_sample_list_class_init (EmberSampleListClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_sample_list_dispose;
}

static void
ember_sample_list_init (EmberSampleList *self)
{
  self->sort_order.column_id = "time";
}

EmberSampleList *
ember_sample_list_new (EmberView *view)
{
  EmberSampleList *self = g_object_new (EMBER_TYPE_SAMPLE_LIST, nullptr);
  GtkWidget *overlay = gtk_overlay_new ();

  self->view = view;
  self->table = ember_table_new (&table_delegate, ember_view_get_session (view), self);
  self->empty_label =
      g_object_new (GTK_TYPE_LABEL, "label", _ ("No samples pass the filters"), "visible", false, "can-target", false,
                    "css-classes", (const char *const[]){ "message", nullptr }, nullptr);
  gtk_overlay_set_child (GTK_OVERLAY (overlay), GTK_WIDGET (self->table));
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), self->empty_label);
  adw_bin_set_child (ADW_BIN (self), overlay);
  return self;
}

void
ember_sample_list_update (EmberSampleList *self, EmberSessionChange changes)
{
  if (changes & EMBER_CHANGED_SLICE)
    start_job (self, ember_session_get_slice (ember_view_get_session (self->view)));
  if (changes & EMBER_CHANGED_SEARCH)
    ember_table_refresh (self->table);
}
