#include "model/display/initial-selection.h"

#include "model/analysis/lines.h"
#include "model/analysis/methods.h"
#include "model/analysis/own-cost.h"
#include "model/analysis/tree.h"
#include "model/base/pattern-set.h"
#include "model/compare/difference.h"
#include "model/query/frame-match.h"

/* A source lookup is slow, so only this many user functions are tried. */
static constexpr guint MAX_SOURCE_LOOKUPS = 32;
/* The heaviest path may be an idle thread without user code, so all paths above total / this divisor are searched. */
static constexpr guint64 MIN_PATH_DIVISOR = 30;

/* Own code with a smaller share of the cost, such as a launcher, says nothing about where the rest goes. */
static constexpr double MIN_OWN_SHARE = 0.01;

/* The names that recorders give to the stubs of a VM, and to cost outside any function. */
static const char STUB_PATTERNS[] =
    "[*];(*);0x*;Interpreter;StubRoutines*;call_stub;*table stub;*table chunks;I2C/C2I adapters*;"
    "*_arraycopy;Builtin:*;Builtins_*;BytecodeHandler:*;Stub:*;*@plt";

static gpointer
compile_stub_patterns (gpointer user_data)
{
  return ember_pattern_set_new (STUB_PATTERNS);
}

static bool
is_stub (const EmberSymbols *symbols, EmberFrameId frame)
{
  static GOnce once = G_ONCE_INIT;
  const EmberFunction *function = ember_symbols_get_frame_function (symbols, frame);

  if (function->language != EMBER_LANGUAGE_NATIVE)
    return function->language == EMBER_LANGUAGE_NONE;
  return ember_pattern_set_matches (g_once (&once, compile_stub_patterns, nullptr), function->name) ||
         (ember_symbols_get_frame (symbols, frame)->kind == EMBER_FRAME_KIND_VM &&
          g_str_equal (function->module, EMBER_JIT_MODULE));
}

static bool
has_source (const EmberSlice *slice, EmberSourceFinder *finder, EmberFrameId frame)
{
  g_autoptr (EmberSource) source = ember_source_finder_find (finder, slice->profile, frame);

  return source != nullptr;
}

/* Every wait that perf records ends in the kernel's scheduler. Returns the user-space function that entered the kernel
 * for the most time, or EMBER_NONE if no stack ends in the kernel. */
static EmberFunctionId
find_blocking_function (const EmberSlice *slice)
{
  g_autofree guint64 *weights = ember_new_large (guint64, slice->n_functions);
  EmberFunctionId heaviest = EMBER_NONE;

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    {
      const EmberStackSegment *segment = &slice->segments[entry];
      guint32 length = segment->length;

      if (ember_symbols_get_frame (slice->symbols, ember_slice_get_leaf (slice, entry))->kind !=
          EMBER_FRAME_KIND_KERNEL)
        continue;
      while (length > 0 &&
             (ember_symbols_get_frame (slice->symbols, segment->frames[length - 1])->kind == EMBER_FRAME_KIND_KERNEL ||
              is_stub (slice->symbols, segment->frames[length - 1])))
        length--;
      if (length > 0)
        weights[slice->function_of_frame[segment->frames[length - 1]]] += slice->self_costs[entry].weight;
    }
  for (EmberFunctionId function = 0; function < slice->n_functions; function++)
    if (weights[function] > 0 && (heaviest == EMBER_NONE || weights[function] > weights[heaviest] ||
                                  (weights[function] == weights[heaviest] &&
                                   ember_symbols_compare_functions (slice->symbols, function, heaviest) < 0)))
      heaviest = function;
  return heaviest;
}

EmberFunctionId
ember_find_initial_function (EmberSlice *slice)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  g_autofree EmberFunctionId *ranked_by_change =
      ember_relation_is_comparison (slice->query->relation) ? ember_rank_methods_by_change (slice) : nullptr;
  const EmberFunctionId *ranked = ranked_by_change != nullptr ? ranked_by_change : methods->ranked;

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const EmberFrameId frame = methods->frames[ranked[i]];
      EmberFunctionId blocking_function = EMBER_NONE;

      if (is_stub (slice->symbols, frame))
        continue;
      if (slice->metric->spec.is_wait && ranked_by_change == nullptr &&
          ember_symbols_get_frame (slice->symbols, frame)->kind == EMBER_FRAME_KIND_KERNEL)
        blocking_function = find_blocking_function (slice);
      return blocking_function != EMBER_NONE ? blocking_function : ranked[i];
    }
  return EMBER_NONE;
}

/* If `function` is library code or has no source, returns the call site in the nearest own function, on the heaviest
 * path that has one. Otherwise returns EMBER_NONE. */
static EmberFrameId
find_own_call_site (EmberSlice *slice, EmberSourceFinder *finder, EmberFunctionId function)
{
  EmberFrameId call_site = EMBER_NONE;
  const bool is_own = ember_own_code_contains (slice->own_code, ember_slice_get_methods (slice)->frames[function]);

  if (is_own && has_source (slice, finder, ember_lines_find_hottest (slice, function)))
    return EMBER_NONE;

  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_function (slice, function);
  g_autoptr (EmberTree) callers = ember_tree_new_around (slice, frame_mask, EMBER_TOWARD_CALLERS);
  g_autoptr (GArray) pending = g_array_new (false, false, sizeof (EmberNodeId));
  const guint64 min_width = ember_tree_get_width (callers, EMBER_ROOT) / MIN_PATH_DIVISOR;
  guint n_lookups = 0;

  g_array_append_vals (pending, &(EmberNodeId){ EMBER_ROOT }, 1);
  while (pending->len > 0 && n_lookups < MAX_SOURCE_LOOKUPS)
    {
      const EmberNode *node = ember_tree_expand (callers, g_array_index (pending, EmberNodeId, --pending->len));

      for (EmberNodeId child = node->first_child + node->n_children; child-- > node->first_child;)
        if (child == node->first_child || ember_tree_get_width (callers, child) > min_width)
          g_array_append_val (pending, child);
      if (node->depth <= 1 || !ember_own_code_contains (slice->own_code, node->frame))
        continue;
      if (has_source (slice, finder, node->frame))
        return node->frame;
      /* Even without its source, a line of user code is more informative than a line of a library. */
      if (n_lookups++ == 0 && !is_own)
        call_site = node->frame;
    }
  return call_site;
}

static EmberInitialSelection
find_hot_own_line (EmberSlice *slice)
{
  const EmberOwnCosts *own_costs = ember_slice_get_own_costs (slice);
  const GArray *lines = own_costs->lines;
  const bool has_own_code = ember_compute_share (own_costs->unowned.weight, slice->total.weight) <= 1 - MIN_OWN_SHARE;

  for (guint i = 0; has_own_code && i < lines->len; i++)
    {
      const EmberFrameId id = g_array_index (lines, EmberOwnLine, i).frame;
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, id);

      if (!is_stub (slice->symbols, id) &&
          !ember_cost_summary_is_empty (&ember_slice_get_methods (slice)->costs[frame->function]))
        return (EmberInitialSelection){ frame->function, frame->line > 0 ? id : EMBER_NONE };
    }
  return (EmberInitialSelection){ ember_find_initial_function (slice), EMBER_NONE };
}

EmberInitialSelection
ember_find_initial_selection (EmberSlice *slice, EmberSourceFinder *finder)
{
  if (!ember_relation_is_comparison (slice->query->relation))
    return find_hot_own_line (slice);

  const EmberFunctionId function = ember_find_initial_function (slice);

  return (EmberInitialSelection){ function,
                                  function != EMBER_NONE ? find_own_call_site (slice, finder, function) : EMBER_NONE };
}
