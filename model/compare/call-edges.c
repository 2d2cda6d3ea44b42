#include "model/compare/call-edges.h"

#include "model/analysis/methods.h"
#include "model/base/hash.h"

typedef struct
{
  EmberFunctionId callee;
  EmberFrameId call_site;
  EmberCost costs[EMBER_N_SIDES];
} SiteEdge;

typedef struct
{
  bool is_listed;
  guint32 last_entry; /* the last entry in which it was counted, plus 1 */
  guint32 last_edge;  /* the index of its last SiteEdge, plus 1. Most callees have one caller, so this saves a lookup */
} CalleeState;

static SiteEdge *
ensure_site_edge (GArray *edges, EmberMap *index, CalleeState *state, EmberFunctionId callee, EmberFrameId call_site)
{
  if (state->last_edge == 0 || g_array_index (edges, SiteEdge, state->last_edge - 1).call_site != call_site)
    state->last_edge = ember_map_add (index, ember_hash_pair (callee, call_site), edges->len) + 1;
  if (state->last_edge > edges->len)
    g_array_append_vals (edges, &(SiteEdge){ .callee = callee, .call_site = call_site }, 1);
  return &g_array_index (edges, SiteEdge, state->last_edge - 1);
}

static void
add_side (GArray *edges, EmberMap *index, EmberSlice *slice, EmberComparisonSide side_index, double min_share)
{
  const EmberSlice *side = side_index == EMBER_SIDE_BASELINE ? slice->other : slice;
  const EmberCostSummary *costs = ember_slice_get_methods (slice)->costs;
  g_autofree CalleeState *states = ember_new_large (CalleeState, slice->n_functions);

  for (EmberFunctionId function = 0; function < slice->n_functions; function++)
    states[function].is_listed =
        ember_compute_share (costs[function].total.weight, slice->total.weight) >= min_share ||
        ember_compute_share (costs[function].other_total.weight, slice->other->total.weight) >= min_share;
  for (guint32 entry = 0; entry < side->n_entries; entry++)
    {
      const EmberStackSegment segment = side->segments[entry];
      EmberFrameId call_site = segment.parent != EMBER_NONE ? ember_slice_get_leaf (side, segment.parent) : EMBER_NONE;

      for (guint32 i = 0; i < segment.length; call_site = segment.frames[i++])
        {
          const EmberFunctionId callee = side->function_of_frame[segment.frames[i]];

          if (!states[callee].is_listed || states[callee].last_entry == entry + 1)
            continue;
          states[callee].last_entry = entry + 1;
          ember_cost_add (&ensure_site_edge (edges, index, &states[callee], callee, call_site)->costs[side_index],
                          ember_slice_get_method_cost (side, entry));
        }
    }
}

static int
compare_edges (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const EmberCallEdge *first = a, *second = b;

  if (first->callee != second->callee)
    return ember_symbols_compare_functions (symbols, first->callee, second->callee);

  const int order = EMBER_COMPARE (second->costs[0].weight + second->costs[1].weight,
                                   first->costs[0].weight + first->costs[1].weight);

  if (order != 0)
    return order;
  if (first->caller == EMBER_NONE || second->caller == EMBER_NONE)
    return EMBER_COMPARE (first->caller, second->caller);
  return ember_symbols_compare_functions (symbols, first->caller, second->caller);
}

/* Whether `site` is a better representative than the one that `edge` has. */
static bool
is_heavier_site (const EmberSymbols *symbols, const EmberCallEdge *edge, const SiteEdge *site)
{
  const guint64 weight = site->costs[EMBER_SIDE_CANDIDATE].weight;

  if (weight != edge->call_site_weight || site->call_site == EMBER_NONE)
    return weight > edge->call_site_weight;
  return ember_symbols_compare_frames (symbols, site->call_site, edge->call_site) < 0;
}

GArray *
ember_call_edges_list (EmberSlice *slice, double min_share)
{
  g_return_val_if_fail (slice->other != nullptr, nullptr);

  g_autoptr (GArray) site_edges = g_array_new (false, false, sizeof (SiteEdge));
  GArray *edges = g_array_new (false, false, sizeof (EmberCallEdge));
  g_auto (EmberMap) site_index = {};
  g_auto (EmberMap) edge_index = {};

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    add_side (site_edges, &site_index, slice, side, min_share);
  for (guint i = 0; i < site_edges->len; i++)
    {
      const SiteEdge *site = &g_array_index (site_edges, SiteEdge, i);
      const EmberFunctionId caller =
          site->call_site != EMBER_NONE ? slice->function_of_frame[site->call_site] : EMBER_NONE;

      if (caller == site->callee)
        continue;

      const guint32 index = ember_map_add (&edge_index, ember_hash_pair (site->callee, caller), edges->len);

      if (index == edges->len)
        g_array_append_vals (
            edges, &(EmberCallEdge){ .callee = site->callee, .caller = caller, .call_site = site->call_site }, 1);

      EmberCallEdge *edge = &g_array_index (edges, EmberCallEdge, index);

      if (is_heavier_site (slice->symbols, edge, site))
        {
          edge->call_site = site->call_site;
          edge->call_site_weight = site->costs[EMBER_SIDE_CANDIDATE].weight;
        }
      for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
        ember_cost_add (&edge->costs[side], site->costs[side]);
    }
  g_array_sort_with_data (edges, compare_edges, (gpointer) slice->symbols);
  return edges;
}
