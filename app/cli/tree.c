/* tree, callers and callees. With a limit, the widest nodes are printed, wherever they are in the tree. */
#include <glib/gi18n.h>

#include "app/cli/commands.h"
#include "model/query/frame-match.h"

static bool
print_tree (const EmberRequest *request, EmberTree *tree, GError **error)
{
  g_autoptr (EmberTableModel) model = ember_tree_table_new (request->slice, tree);
  const bool is_complete = ember_tree_table_list_rows (model, request->row_limit, request->cancellable);

  if (!ember_print_table (request, model,
                          "total,self,total_samples,calls," EMBER_RELATION_COLUMNS ",self_change,line,name",
                          G_MAXUINT64, error))
    return false;
  if (!is_complete && request->format == EMBER_TABLE_FORMAT_TEXT)
    printf ("\n%s\n", _ ("Lighter nodes are left out; --limit 0 shows all."));
  return true;
}

bool
ember_command_tree (EmberRequest *request, GError **error)
{
  return print_tree (
      request, ember_slice_get_tree (request->slice, request->invert ? EMBER_TOWARD_CALLERS : EMBER_TOWARD_CALLEES),
      error);
}

static bool
print_tree_around_method (const EmberRequest *request, EmberDirection direction, GError **error)
{
  const char *method = ember_request_resolve_method (request->slice, request->method, error);

  if (method == nullptr)
    return false;

  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_name (request->slice, method);
  g_autoptr (EmberTree) tree = ember_tree_new_around (request->slice, frame_mask, direction);

  return print_tree (request, tree, error);
}

bool
ember_command_callers (EmberRequest *request, GError **error)
{
  return print_tree_around_method (request, EMBER_TOWARD_CALLERS, error);
}

bool
ember_command_callees (EmberRequest *request, GError **error)
{
  return print_tree_around_method (request, EMBER_TOWARD_CALLEES, error);
}
