#include "ui/views/memory/leak-page.h"

#include <glib/gi18n.h>

#include "ui/widgets/banner.h"

typedef struct
{
  EmberLeaks *leaks;
  EmberSortOrder sort_order;
  EmberTableModel *model;
  GError *error;
} LeakJobData;

static void
leak_job_data_clear (gpointer user_data)
{
  LeakJobData *data = user_data;

  g_clear_pointer (&data->model, ember_table_model_unref);
  g_clear_pointer (&data->leaks, ember_leaks_unref);
  g_clear_error (&data->error);
}

static void
build_model (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  LeakJobData *data = user_data;

  if (data->leaks == nullptr)
    data->leaks = ember_leaks_new (slice->profile, slice->own_code, cancellable, &data->error);
  if (data->leaks == nullptr)
    return;
  data->model = ember_leaks_table_new (data->leaks);
  if (data->sort_order.column_id != nullptr)
    ember_table_model_sort (data->model, ember_table_model_find_column (data->model, data->sort_order.column_id),
                            data->sort_order.is_reversed, cancellable);
}

static void
show_path (EmberLeakPage *self)
{
  static const EmberColumnChoice columns[] = { { .ids = "reference,class,description" }, {} };
  g_autoptr (EmberTableModel) model = ember_leak_path_table_new (self->leaks, self->selected_index);
  g_autofree char *notice = ember_leaks_dup_notice (self->leaks);

  if (notice == nullptr && model->row_ids->len == 0)
    notice = g_strdup (_ ("The JVM found no path to a GC root for this candidate."));
  ember_banner_set_text (self->banner, notice);
  ember_table_set_model (self->path, model, columns);
  gtk_widget_set_visible (GTK_WIDGET (self->path), self->leaks->has_paths);
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  static const EmberColumnChoice columns[] = {
    { .ids = "site,class,holder" }, { "samples", .width = 72 }, { "size,min_age", .is_optional = true },
    { "median_age", .width = 92 },  { .ids = "max_age" },       {},
  };
  EmberLeakPage *self = owner;
  LeakJobData *data = user_data;

  ember_view_set_message (self->view, nullptr);
  if (data->leaks == nullptr)
    {
      ember_banner_set_text (self->banner, data->error->message);
      return;
    }
  if (data->leaks != self->leaks)
    self->selected_index = 0;
  g_clear_pointer (&self->leaks, ember_leaks_unref);
  self->leaks = ember_leaks_ref (data->leaks);
  g_clear_pointer (&self->own_code, ember_own_code_unref);
  self->own_code = ember_own_code_ref (slice->own_code);
  ember_table_set_model (self->candidates, data->model, columns);
  for (guint row = 0; row < data->model->row_ids->len; row++)
    if (ember_table_model_get_row_id (data->model, row) == self->selected_index)
      {
        ember_table_set_selected_row (self->candidates, row);
        show_path (self);
      }
}

static void
show_failure (gpointer owner, const GError *error)
{
  ember_view_show_failure (((EmberLeakPage *) owner)->view, error);
}

static bool
has_current_leaks (EmberLeakPage *self)
{
  return self->own_code == ember_session_get_slice (ember_view_get_session (self->view))->own_code;
}

static void
start_job (EmberLeakPage *self)
{
  static const EmberJobKind job_kind = { "leak candidates", sizeof (LeakJobData), build_model,
                                         show_model,        show_failure,         leak_job_data_clear };
  LeakJobData data = { .sort_order = self->sort_order };

  if (has_current_leaks (self))
    data.leaks = ember_leaks_ref (self->leaks);
  ember_job_start (&self->job, &job_kind, self, ember_session_get_slice (ember_view_get_session (self->view)), &data);
}

void
ember_leak_page_update (EmberLeakPage *self)
{
  if (!has_current_leaks (self) || ember_view_has_failed (self->view))
    start_job (self);
}

/* The other views then show the stacks of the old objects. */
static void
select_line (EmberSession *session, EmberFrameId frame)
{
  const EmberSymbols *symbols = ember_session_get_profile (session)->symbols;
  g_autoptr (EmberQuery) query = ember_query_new (EMBER_LEAK_METRIC);

  if (!g_str_equal (ember_session_get_query (session)->metric, EMBER_LEAK_METRIC))
    ember_session_set_query (session, query);
  ember_session_select (session, ember_symbols_get_frame (symbols, frame)->function, nullptr);
  ember_session_set_location (session, frame);
}

static void
on_selected (gpointer owner, guint row)
{
  EmberLeakPage *self = owner;

  self->selected_index = ember_table_get_row_id (self->candidates, row);
  show_path (self);

  const EmberFrameId frame = g_array_index (self->leaks->candidates, EmberLeakCandidate, self->selected_index).frame;

  if (frame != EMBER_NONE)
    select_line (ember_view_get_session (self->view), frame);
}

static void
on_activated (gpointer owner, guint row)
{
  on_selected (owner, row);
  ember_session_reveal (ember_view_get_session (((EmberLeakPage *) owner)->view), "source");
}

static void
on_sorted (gpointer owner, EmberSortOrder order)
{
  ((EmberLeakPage *) owner)->sort_order = order;
  start_job (owner);
}

GtkWidget *
ember_leak_page_init (EmberLeakPage *self, EmberView *view, GtkWidget *banner)
{
  static const EmberTableDelegate path_delegate = {};
  static const EmberTableDelegate candidates_delegate = {
    .selected = on_selected, .activated = on_activated, .sorted = on_sorted, .min_name_width = 110
  };
  EmberSession *session = ember_view_get_session (view);

  *self = (EmberLeakPage){ .view = view,
                           .banner = banner,
                           .candidates = ember_table_new (&candidates_delegate, session, self),
                           .path = ember_table_new (&path_delegate, session, self) };
  return g_object_new (GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "start-child", self->candidates,
                       "end-child", self->path, nullptr);
}

void
ember_leak_page_clear (EmberLeakPage *self)
{
  ember_job_cancel (&self->job);
  g_clear_pointer (&self->own_code, ember_own_code_unref);
  g_clear_pointer (&self->leaks, ember_leaks_unref);
}
