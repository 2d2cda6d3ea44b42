#include "model/display/flame-text.h"

#include <glib/gi18n.h>

#include "model/compare/relation.h"
#include "model/store/names.h"
#include "model/store/short-names.h"

static constexpr guint MAX_LIBRARY_NAMES = 4;

/* Returns the first two components of a Java package, or else the module. The result may be empty. */
static char *
dup_library_name (const EmberFunction *function)
{
  const char *dot = strchr (function->package, '.');

  if (function->language != EMBER_LANGUAGE_JAVA)
    return g_strdup (g_str_equal (function->module, EMBER_JIT_MODULE) ? "" : function->module);
  if (dot == nullptr)
    return g_strdup (function->package);
  return g_strndup (function->package, (gsize) (dot + 1 - function->package) + strcspn (dot + 1, "."));
}

/* Returns the libraries of the hidden frames of the box's longest run, in call order. */
static char *
list_hidden_libraries (const EmberFlameDetails *details)
{
  const EmberStackPrefix run = details->longest_run;
  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (EmberFrameId));
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (MAX_LIBRARY_NAMES, g_free, true);

  ember_slice_get_frames (run.side, run.entry, run.length, frames);
  for (guint i = frames->len - details->n_hidden; i < frames->len && names->len <= MAX_LIBRARY_NAMES; i++)
    {
      g_autofree char *name = dup_library_name (
          ember_symbols_get_frame_function (run.side->symbols, g_array_index (frames, EmberFrameId, i)));

      if (*name != '\0' && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, nullptr))
        g_ptr_array_add (names, g_strdup (names->len < MAX_LIBRARY_NAMES ? name : "…"));
    }
  return g_strjoinv (", ", (char **) names->pdata);
}

static char *
describe_hidden_frames (const EmberFlameDetails *details)
{
  g_autofree char *libraries = list_hidden_libraries (details);

  if (*libraries == '\0')
    return g_strdup_printf (ngettext ("+%u frame", "+%u frames", details->n_hidden), details->n_hidden);
  return g_strdup_printf (ngettext ("+%u frame in %s", "+%u frames in %s", details->n_hidden), details->n_hidden,
                          libraries);
}

static void
add_label (GStrvBuilder *labels, const char *name, const char *hidden_frames, const char *value)
{
  g_autofree char *label = g_strconcat (name, *hidden_frames != '\0' ? "  " : "", hidden_frames,
                                        value != nullptr ? "  " : "", value, nullptr);

  g_strv_builder_add (labels, label);
}

GStrv
ember_flame_list_labels (const EmberFunction *function, const EmberFlameDetails *details, const char *value)
{
  const bool is_folded = details != nullptr && details->n_hidden > 0;
  g_autofree char *name = ember_function_dup_label (function);
  g_auto (GStrv) names = ember_name_list_labels (name);

  if (!is_folded && value == nullptr)
    return g_steal_pointer (&names);

  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();

  if (is_folded)
    {
      g_autofree char *hidden_frames = describe_hidden_frames (details);

      add_label (labels, name, hidden_frames, value);
    }
  for (char **short_name = names; *short_name != nullptr; short_name++)
    add_label (labels, *short_name, is_folded ? ember_label_printf ("+%u", details->n_hidden).text : "", value);
  g_strv_builder_add (labels, names[g_strv_length (names) - 1]);
  return g_strv_builder_end (labels);
}

char *
ember_flame_describe_box (EmberSlice *slice, const EmberTree *tree, EmberNodeId node, const EmberFlameDetails *details)
{
  EmberCostSummary costs = ember_tree_get_costs (tree, node);

  if (details == nullptr || details->n_hidden == 0)
    return ember_cost_summary_describe (&costs, slice, "\n");

  /* The node's self cost includes that of the hidden frames, so it is not the method's. */
  costs.self = costs.other_self = (EmberCost){};

  g_autofree char *cost_text = ember_cost_summary_describe (&costs, slice, "\n");
  g_autofree char *hidden_frames = describe_hidden_frames (details);
  g_autofree char *fold_text = g_strdup_printf (_ ("Folded library run: %s"), hidden_frames);

  return g_strjoin ("\n", cost_text, fold_text, nullptr);
}
