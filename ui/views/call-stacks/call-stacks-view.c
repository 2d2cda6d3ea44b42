#include <glib/gi18n.h>

#include "model/query/frame-match.h"
#include "ui/views/registry.h"
#include "ui/widgets/table.h"

#define EMBER_TYPE_CALL_STACKS_VIEW (ember_call_stacks_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberCallStacksView, ember_call_stacks_view, EMBER, CALL_STACKS_VIEW, EmberView)

struct _EmberCallStacksView
{
  EmberView parent_instance;

  EmberTable *table;
};

G_DEFINE_FINAL_TYPE (EmberCallStacksView, ember_call_stacks_view, EMBER_TYPE_VIEW)

static void
on_selected (gpointer owner, guint row)
{
  EmberTable *table = EMBER_CALL_STACKS_VIEW (owner)->table;
  EmberTableModel *model = ember_table_get_model (table);
  const EmberCallPath *path = ember_stacks_table_get_path (model, ember_table_get_row_id (table, row));
  g_autoptr (GArray) functions = ember_call_paths_get_functions (model->slice, path->entry, path->length);

  ember_view_select (owner, g_array_index (functions, EmberFunctionId, functions->len - 1), functions);
}

static void
on_activated (gpointer owner, guint row)
{
  on_selected (owner, row);
  ember_session_reveal (ember_view_get_session (owner), "call-tree");
}

static const EmberTableDelegate table_delegate = { .selected = on_selected,
                                                   .activated = on_activated,
                                                   .has_context_menu = true };

typedef struct
{
  EmberTableModel *model;
  EmberFunctionId function;
} CallStacksJobData;

static void
build_model (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  CallStacksJobData *data = user_data;
  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_function (slice, data->function);

  data->model = ember_stacks_table_new (slice, frame_mask);
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer data)
{
  static const EmberColumnChoice columns[] = { { .ids = "total,stack,calls" }, {} };
  EmberTableModel *model = ((CallStacksJobData *) data)->model;

  ember_table_set_model (EMBER_CALL_STACKS_VIEW (owner)->table, model, columns);
  ember_view_set_message (owner, model->row_ids->len == 0 ? _ ("Select a method") : nullptr);
}

static const EmberJobKind call_stacks_job = { "call stacks", sizeof (CallStacksJobData), build_model,
                                              show_model,    ember_view_show_failure,    ember_table_clear_job_data };

static void
ember_call_stacks_view_setup (EmberView *view)
{
  EMBER_CALL_STACKS_VIEW (view)->table = ember_table_new (&table_delegate, ember_view_get_session (view), view);
  ember_view_set_content (view, GTK_WIDGET (EMBER_CALL_STACKS_VIEW (view)->table));
}

static void
ember_call_stacks_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  if (changes & (EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION))
    ember_job_start (
        ember_view_get_job (view), &call_stacks_job, view, slice,
        &(CallStacksJobData){ .function = ember_session_get_selection (ember_view_get_session (view))->function });
  if (changes & EMBER_CHANGED_SEARCH)
    ember_table_refresh (EMBER_CALL_STACKS_VIEW (view)->table);
}

static void
ember_call_stacks_view_class_init (EmberCallStacksViewClass *klass)
{
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_call_stacks_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_call_stacks_view_update;
}

static void
ember_call_stacks_view_init (EmberCallStacksView *self)
{
}
