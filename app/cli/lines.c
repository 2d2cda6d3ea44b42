#include <glib/gi18n.h>

#include "app/cli/commands.h"
#include "model/providers/code-reader.h"
#include "model/tables/cost-columns.h"

/* `reported` is the set of the modules, files and messages that already have a notice. */
static void
print_line_notices (EmberTableModel *model, guint32 row_id, GHashTable *reported)
{
  const EmberSlice *slice = model->slice;
  const EmberLine *line = ember_lines_table_get_line (model, row_id);
  const EmberLineSource *source = ember_lines_table_load_source (model, row_id);
  const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, line->frame);
  const EmberFunction *function = ember_symbols_get_function (slice->symbols, frame->function);

  if (frame->line == 0 && line->costs.self.weight > slice->total.weight / 100 &&
      ember_own_code_contains (slice->own_code, line->frame) &&
      g_hash_table_add (reported, (gpointer) function->module_path))
    {
      g_autofree char *reason = ember_code_reader_explain_missing_lines (slice->profile->code, frame->function);

      if (reason != nullptr)
        ember_print_notice (_ ("%s “emberline disassemble” shows the cost by offset."), reason);
    }
  if (source->mismatch != nullptr && g_hash_table_add (reported, source->location) &&
      g_hash_table_add (reported, source->mismatch))
    ember_print_notice (_ ("%s: %s"), source->location, source->mismatch);
}

/* Returns whether to list the stacks with no own frame. With --hide-unknown the rows are those of the Lines view. */
static bool
lists_unowned (const EmberRequest *request)
{
  if (request->method != nullptr || (request->column_ids != nullptr && strstr (request->column_ids, "own") == nullptr))
    return false;
  if (!request->hide_unknown && (request->column_ids != nullptr || request->format != EMBER_TABLE_FORMAT_TEXT))
    return true;
  return ember_slice_displays_own_costs (request->slice);
}

bool
ember_command_lines (EmberRequest *request, GError **error)
{
  g_autoptr (GHashTable) reported = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (EmberTableModel) model = nullptr;
  EmberLinesTableSpec spec = { .hides_unknown = request->hide_unknown, .finder = request->finder };

  if (request->method != nullptr)
    spec.method = ember_request_resolve_method (request->slice, request->method, error);
  if (request->method != nullptr && spec.method == nullptr)
    return false;

  spec.lists_unowned = lists_unowned (request);
  model = ember_lines_table_new (request->slice, &spec, request->cancellable);
  if (!ember_print_table (request, model, "self,own,total,self_samples," EMBER_RELATION_COLUMNS ",name,line,source",
                          request->row_limit, error))
    return false;
  if (request->baseline != nullptr && request->baseline_source_roots == nullptr &&
      request->baseline_revision == nullptr)
    ember_print_notice (
        _ ("Lines are matched by number, except in methods that seem to have moved, whose earlier cost is on no line. "
           "Give --baseline-source-root or --baseline-revision to follow edits."));
  for (guint row = 0; row < MIN (model->row_ids->len, request->row_limit); row++)
    print_line_notices (model, ember_table_model_get_row_id (model, row), reported);
  return true;
}
