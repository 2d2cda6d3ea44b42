#include <glib/gi18n.h>

#include "app/cli/commands.h"
#include "app/common/load.h"
#include "app/export/export.h"

/* A picture folds the stacks itself, so that it can mark what it hides. Returns the slice without the step of
 * --fold-libraries if that is equivalent, or else the request's slice. */
static EmberSlice *
get_unfolded_slice (const EmberRequest *request, GFile *output_file, GError **error)
{
  const EmberQuery *query = request->slice->query;
  const EmberStep *fold = ember_query_find_step (query, EMBER_STEP_FOLD_LIBRARIES);
  bool is_equivalent = fold != nullptr && !request->invert && ember_export_is_picture (output_file);

  for (const EmberStep *step = query->steps; is_equivalent && step < query->steps + query->n_steps; step++)
    is_equivalent = ember_step_get_stage (step) == EMBER_STEP_STAGE_SAMPLES ||
                    (ember_step_get_stage (step) == EMBER_STEP_STAGE_STACKS && step <= fold);
  if (!is_equivalent)
    return ember_slice_ref (request->slice);

  g_autoptr (EmberQuery) unfolded_query = ember_query_without_step (query, (guint) (fold - query->steps));

  return ember_slice_new (request->profile, unfolded_query, request->cancellable, error);
}

static char *
dup_title (const EmberRequest *request)
{
  const GPtrArray *more_files = request->more_runs[EMBER_SIDE_CANDIDATE];
  g_autofree char *name = ember_dup_capture_name (request->file, nullptr);

  if (more_files == nullptr || more_files->len == 0)
    return g_steal_pointer (&name);
  return g_strdup_printf (_ ("%s and %u more"), name, more_files->len);
}

bool
ember_command_export (EmberRequest *request, GError **error)
{
  g_autoptr (GFile) output_file = g_file_new_for_path (request->output_path);
  g_autoptr (GPtrArray) captures = ember_request_list_files (request);
  const EmberDestination destination = { output_file, captures,
                                         request->force ? EMBER_REPLACE_ALL : EMBER_REPLACE_EXPORTS };
  g_autofree char *title = dup_title (request);
  g_autoptr (EmberSlice) slice = get_unfolded_slice (request, output_file, error);

  if (slice == nullptr)
    return false;

  const EmberColoring coloring =
      request->coloring_name != nullptr ? ember_coloring_find (request->coloring_name) : EMBER_COLOR_BY_OWNER;
  const EmberFlameGraphSpec flame_graph = { .slice = slice,
                                            .title = title,
                                            .direction = request->invert ? EMBER_TOWARD_CALLERS : EMBER_TOWARD_CALLEES,
                                            .coloring = coloring,
                                            .is_downward = request->invert,
                                            .is_unfolded = slice == request->slice };

  return ember_export (&flame_graph, &destination, request->cancellable, error);
}
