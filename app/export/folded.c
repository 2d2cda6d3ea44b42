#include "app/export/export.h"

#include "importers/common/names/source-path.h"
#include "model/analysis/paths.h"

static constexpr gsize FLUSH_SIZE = 256 * 1024;

/* The format has no escape for its separator. */
static void
append_stack (GString *text, const EmberFlameGraphSpec *flame_graph, const EmberSlice *side, const EmberCallPath *path)
{
  g_autoptr (GArray) functions = ember_call_paths_get_functions (side, path->entry, path->length);

  for (guint i = 0; i < functions->len; i++)
    {
      const guint index = flame_graph->direction == EMBER_TOWARD_CALLEES ? i : functions->len - 1 - i;
      const EmberFunction *function =
          ember_symbols_get_function (side->symbols, g_array_index (functions, EmberFunctionId, index));
      const gsize start = text->len;

      /* py-spy's syntax keeps functions of one name in different files apart. */
      g_string_append (text, function->name);
      if (ember_path_is_source (ember_str (function->module_path)))
        g_string_append_printf (text, " (%s)", function->module_path);
      for (char *semicolon = text->str + start; (semicolon = strchr (semicolon, ';')) != nullptr;)
        *semicolon = ':';
      g_string_append_c (text, i + 1 < functions->len ? ';' : ' ');
    }
}

static const EmberCallPath *
get_path (const GArray *paths, guint index)
{
  return paths != nullptr && index < paths->len ? &g_array_index (paths, EmberCallPath, index) : nullptr;
}

bool
ember_export_folded (GOutputStream *stream, gconstpointer data, GCancellable *cancellable, GError **error)
{
  const EmberFlameGraphSpec *flame_graph = data;
  const EmberSlice *slice = flame_graph->slice;
  g_autoptr (GArray) paths = ember_call_paths_list_all (slice);
  g_autoptr (GArray) other_paths = slice->other != nullptr ? ember_call_paths_list_all (slice->other) : nullptr;
  g_autoptr (GString) text = g_string_new (nullptr);

  for (guint i = 0, j = 0; get_path (paths, i) != nullptr || get_path (other_paths, j) != nullptr;)
    {
      const EmberCallPath *path = get_path (paths, i), *other = get_path (other_paths, j);
      int order = path == nullptr ? 1 : -1;

      if (path != nullptr && other != nullptr)
        order = EMBER_COMPARE (path->identity, other->identity);
      append_stack (text, flame_graph, order <= 0 ? slice : slice->other, order <= 0 ? path : other);
      if (other_paths != nullptr)
        {
          ember_metric_append_exact (slice->other->metric, text, order >= 0 ? other->cost.weight : 0);
          g_string_append_c (text, ' ');
        }
      ember_metric_append_exact (slice->metric, text, order <= 0 ? path->cost.weight : 0);
      g_string_append_c (text, '\n');
      i += order <= 0;
      j += order >= 0;
      if (text->len < FLUSH_SIZE)
        continue;
      if (!g_output_stream_write_all (stream, text->str, text->len, nullptr, cancellable, error))
        return false;
      g_string_truncate (text, 0);
    }
  return g_output_stream_write_all (stream, text->str, text->len, nullptr, cancellable, error);
}
