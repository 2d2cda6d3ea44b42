/* breakdown and hierarchy. */
#include <glib/gi18n.h>

#include "app/cli/commands.h"
#include "model/store/merged-threads.h"

static GArray *
parse_dimensions (const char *list, bool is_merged, GError **error)
{
  g_auto (GStrv) names = g_strsplit (*list != '\0' ? list : " ", ",", -1);
  g_autoptr (GArray) dimensions = g_array_new (false, false, sizeof (EmberDimension));

  for (char **name = names; *name != nullptr; name++)
    {
      const EmberDimension dimension = ember_dimension_find (ember_str (g_strstrip (*name)));

      if (dimension == EMBER_N_DIMENSIONS)
        {
          ember_set_usage_error (
              error,
              _ ("--by: “%s” is not a level. Choose from file, program, process, pool, thread, module, package, class, "
                 "method and detail."),
              *name);
          return nullptr;
        }
      if (dimension == EMBER_BY_FILE && !is_merged)
        {
          ember_set_usage_error (error, _ ("--by file needs several captures, and no comparison"));
          return nullptr;
        }
      g_array_append_val (dimensions, dimension);
    }
  return g_steal_pointer (&dimensions);
}

bool
ember_command_breakdown (EmberRequest *request, GError **error)
{
  const bool is_merged = ember_metric_is_merged (request->slice->metric);
  const char *default_levels = is_merged ? "file,program,process,thread,module" : "program,process,thread,module";
  g_autoptr (GArray) dimensions =
      parse_dimensions (request->levels != nullptr ? request->levels : default_levels, is_merged, error);

  if (dimensions == nullptr)
    return false;

  g_autoptr (GArray) groups = ember_breakdown_new (request->slice, (EmberDimension *) (gpointer) dimensions->data,
                                                   dimensions->len, request->cancellable);
  g_autoptr (EmberTableModel) model = ember_breakdown_table_new (request->slice, groups);

  return ember_print_table (request, model, "total,total_samples," EMBER_RELATION_COLUMNS ",name,id",
                            request->row_limit, error);
}

bool
ember_command_hierarchy (EmberRequest *request, GError **error)
{
  g_autoptr (GArray) groups = ember_hierarchy_new (request->slice);
  g_autoptr (EmberTableModel) model = ember_hierarchy_table_new (request->slice, groups);

  return ember_print_table (request, model, "self,total,self_samples," EMBER_RELATION_COLUMNS ",total_change,name",
                            request->row_limit, error);
}
