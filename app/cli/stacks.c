/* stacks and samples. */
#include "app/cli/commands.h"
#include "model/query/frame-match.h"

/* A stack is too long for a line of a table, so it is printed as a debugger does. */
static void
print_backtrace (EmberTableModel *model, guint32 row_id)
{
  const EmberSlice *slice = model->slice;
  const guint64 weight = ember_stacks_table_get_path (model, row_id)->cost.weight;
  g_auto (EmberValue) stack =
      ember_table_model_get_value (model, ember_table_model_find_column (model, "stack"), row_id);

  printf ("%s%s (%s)\n", row_id > 0 ? "\n" : "", ember_metric_format (slice->metric, weight).text,
          ember_format_share (weight, slice->total.weight).text);
  for (guint i = g_strv_length ((char **) stack.list); i-- > 0;)
    printf ("    %s\n", stack.list[i]);
}

bool
ember_command_stacks (EmberRequest *request, GError **error)
{
  const char *method = ember_request_resolve_method (request->slice, request->method, error);

  if (method == nullptr)
    return false;

  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_name (request->slice, method);
  g_autoptr (EmberTableModel) model = ember_stacks_table_new (request->slice, frame_mask);
  const guint n_rows = (guint) MIN (model->row_ids->len, request->row_limit);

  if (request->format != EMBER_TABLE_FORMAT_TEXT || request->column_ids != nullptr)
    return ember_print_table (request, model, "", request->row_limit, error);

  ember_print_caption (request->slice);
  for (guint row = 0; row < n_rows; row++)
    print_backtrace (model, ember_table_model_get_row_id (model, row));
  ember_print_omitted_count (model->row_ids->len - n_rows);
  return true;
}

bool
ember_command_samples (EmberRequest *request, GError **error)
{
  g_autoptr (EmberTableModel) model = ember_samples_table_new (request->slice, request->cancellable);

  return ember_print_table (request, model, "time,thread,weight,detail,stack", request->row_limit, error);
}
