/* A cost has changed only if its difference is significant and the cost itself moved in the same direction, had both
 * sides done the same work. A share that moved because others did is therefore no finding. */
#include "model/rules/changes.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/analysis/lines.h"
#include "model/analysis/methods.h"
#include "model/analysis/own-cost.h"
#include "model/analysis/paths.h"
#include "model/compare/call-edges.h"
#include "model/compare/difference.h"
#include "model/compare/noise.h"
#include "model/compare/regression.h"
#include "model/compare/relation.h"
#include "model/store/names.h"

/* As a share of the baseline's total. */
static constexpr double MIN_GROWTH = EMBER_IMPACT_LOW;
static constexpr guint MAX_FINDINGS_PER_KIND = 3;
static constexpr guint MAX_PATH_LENGTH = 3;

typedef struct
{
  EmberFinding *finding;
  double magnitude;
} RankedFinding;

typedef struct
{
  EmberSlice *slice;
  const EmberMethods *methods;
  double work_ratio;
  double max_moved_cost; /* as a share of the baseline's total */
  /* By function: its own cost or, in stacks without own code, its self cost. These add up to the side's total. */
  EmberCost *site_costs[EMBER_N_SIDES];
  bool *is_explained; /* by function */
  GArray *findings;   /* RankedFinding */
} ChangeContext;

/* Returns the change as a share of the baseline's total, or 0 if it is small or not significant. */
static double
measure_growth (const ChangeContext *self, EmberFunctionId function, EmberCost before, EmberCost after)
{
  const double growth = ember_regression_measure_growth (self->slice, function, before, after, self->work_ratio) / 100;

  if (fabs (growth) < MIN_GROWTH)
    return 0;
  if (self->slice->query->relation != EMBER_RELATION_SHARE)
    return growth;

  /* The test is on the share. If other costs caused most of its change, it says nothing about the remainder. */
  const double later_total =
      ember_regression_scale_growth (self->slice, (EmberCost){}, self->slice->total, self->work_ratio) / 100;
  const double share_change = ember_compute_share (after.weight, self->slice->total.weight) -
                              ember_compute_share (before.weight, self->slice->other->total.weight);

  return fabs (growth) >= fabs (share_change) * fmax (later_total, 1) / 2 ? growth : 0;
}

static double
measure_total_growth (const ChangeContext *self, EmberFunctionId function)
{
  return measure_growth (self, function, self->methods->costs[function].other_total,
                         self->methods->costs[function].total);
}

static double
measure_site_growth (const ChangeContext *self, EmberFunctionId function)
{
  return measure_growth (self, function, self->site_costs[EMBER_SIDE_BASELINE][function],
                         self->site_costs[EMBER_SIDE_CANDIDATE][function]);
}

static char *
dup_label (const ChangeContext *self, EmberFunctionId function)
{
  return ember_function_dup_label (ember_symbols_get_function (self->slice->symbols, function));
}

/* Returns "12 % → 40 %". */
static char *
describe_costs (const ChangeContext *self, EmberCost before, EmberCost after)
{
  return g_strdup_printf ("%s → %s", ember_difference_format_side (self->slice, self->slice->other, before.weight).text,
                          ember_difference_format_side (self->slice, self->slice, after.weight).text);
}

/* Takes ownership of `title`. Only a positive `growth` has an impact: the share of the later total that it is. */
static void
add_finding (ChangeContext *self, const char *kind, double growth, EmberFrameId frame, char *title, const char *advice)
{
  g_autoptr (EmberQuery) query = ember_query_with_relation (self->slice->query, EMBER_RELATION_NONE, nullptr);
  EmberFinding *finding = g_new (EmberFinding, 1);

  *finding = (EmberFinding){ .kind = kind,
                             .impact = growth > 0 ? fmax (growth / (1 + growth), EMBER_IMPACT_LOW) : 0,
                             .title = title,
                             .advice = g_strdup (advice),
                             .query = ember_query_with_metric (query, self->slice->metric->spec.id),
                             .frame = frame,
                             .is_own = frame != EMBER_NONE && ember_own_code_contains (self->slice->own_code, frame) };
  g_array_append_vals (self->findings, &(RankedFinding){ finding, fabs (growth) }, 1);
}

static EmberCost *
sum_site_costs (EmberSlice *side)
{
  const EmberOwnCosts *own_costs = ember_slice_get_own_costs (side);
  EmberCost *costs = g_memdup2 (own_costs->by_function, side->n_functions * sizeof *costs);

  for (guint32 entry = 0; entry < side->n_entries; entry++)
    if (own_costs->line_of_entry[entry] == EMBER_NONE)
      ember_cost_add (&costs[side->function_of_frame[ember_slice_get_leaf (side, entry)]], side->self_costs[entry]);
  return costs;
}

/* Returns the own line of `function` that changed most in the direction of `growth`, or else its hottest line. */
static EmberFrameId
find_changed_line (const ChangeContext *self, EmberFunctionId function, double growth)
{
  EmberSlice *slice = self->slice;
  const EmberOwnCosts *before = ember_slice_get_own_costs (slice->other), *after = ember_slice_get_own_costs (slice);
  const GArray *lines = growth > 0 ? after->lines : before->lines;
  EmberFrameId changed_line = EMBER_NONE;
  double max_change = 0;

  for (guint i = 0; i < lines->len; i++)
    {
      const EmberFrameId id = g_array_index (lines, EmberOwnLine, i).frame;
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, id);

      if (frame->function != function || frame->line == 0)
        continue;

      const double change =
          growth * ember_regression_scale_growth (slice, ember_own_costs_get_line_cost (before, frame),
                                                  ember_own_costs_get_line_cost (after, frame), self->work_ratio);

      if (change > max_change)
        {
          max_change = change;
          changed_line = id;
        }
    }
  return changed_line != EMBER_NONE ? changed_line : ember_lines_find_hottest (slice, function);
}

/* The same as measure_total_growth() without the test, which a method near the root cannot pass on the share basis. */
static double
estimate_total_growth (const ChangeContext *self, EmberFunctionId function)
{
  const EmberCostSummary *costs = &self->methods->costs[function];

  return ember_regression_scale_growth (self->slice, costs->other_total, costs->total, self->work_ratio) / 100;
}

/* Whether the self cost of the caller took over the callee's cost, or gave it up, while its total stayed the same. */
static bool
is_inlining_change (const ChangeContext *self, const EmberCallEdge *edge, double growth)
{
  const EmberCostSummary *caller = &self->methods->costs[edge->caller];

  return fabs (estimate_total_growth (self, edge->caller)) < fabs (growth) / 2 &&
         -measure_growth (self, edge->caller, caller->other_self, caller->self) / growth >= 0.5;
}

/* Returns the hottest line of a new method if it is own code, and otherwise the line that calls it. */
static EmberFrameId
locate_new_method (const ChangeContext *self, const EmberCallEdge *edge)
{
  const EmberFrameId frame = find_changed_line (self, edge->callee, 1);

  return edge->caller == EMBER_NONE || ember_own_code_contains (self->slice->own_code, frame) ? frame : edge->call_site;
}

/* `edge` is the heaviest of a callee that only one side has. */
static void
explain_unmatched_method (ChangeContext *self, const EmberCallEdge *edge)
{
  const EmberCostSummary *costs = &self->methods->costs[edge->callee];
  const EmberCostSummary *caller = edge->caller != EMBER_NONE ? &self->methods->costs[edge->caller] : nullptr;
  const double growth = measure_total_growth (self, edge->callee);

  if (growth == 0)
    return;
  self->is_explained[edge->callee] = true;
  /* The outermost such method stands for those below it. */
  if (caller != nullptr && (growth > 0 ? caller->other_total : caller->total).weight == 0)
    return;

  g_autofree char *name = dup_label (self, edge->callee);
  g_autofree char *caller_name = caller != nullptr ? dup_label (self, edge->caller) : nullptr;
  g_autofree char *cost_text = describe_costs (self, costs->other_total, costs->total);

  if (caller != nullptr && is_inlining_change (self, edge, growth))
    {
      self->is_explained[edge->caller] = true;
      add_finding (self, "inlining", -fabs (growth), edge->call_site,
                   g_strdup_printf (growth < 0 ? _ ("%s seems to have been inlined into %s (%s)")
                                               : _ ("%s seems to be no longer inlined into %s (%s)"),
                                    name, caller_name, cost_text),
                   _ ("The cost moved between the two methods, and the caller’s total changed little."));
    }
  else if (growth < 0)
    add_finding (self, "vanished-code", growth, edge->call_site,
                 g_strdup_printf (_ ("%s has vanished (%s)"), name, cost_text),
                 _ ("No later sample has this method. It was removed or renamed, or is no longer reached."));
  else if (caller != nullptr && estimate_total_growth (self, edge->caller) < growth / 2)
    add_finding (
        self, "new-code", -growth, locate_new_method (self, edge),
        g_strdup_printf (_ ("%s is new in %s, and replaces other cost there (%s)"), name, caller_name, cost_text),
        _ ("The caller’s total grew by less than half of this cost, so the code may only have been renamed."));
  else
    add_finding (self, "new-code", growth, locate_new_method (self, edge),
                 g_strdup_printf (_ ("%s is new (%s)"), name, cost_text),
                 _ ("No earlier sample has this method. Check whether the call is needed, and whether it can be made "
                    "less often."));
}

/* `edges` are those of one callee that both sides have. */
static void
explain_moved_method (ChangeContext *self, const EmberCallEdge *edges, guint n_edges)
{
  const EmberCallEdge *source = nullptr, *target = nullptr;
  double loss = 0, gain = 0;

  for (const EmberCallEdge *edge = edges; n_edges > 1 && edge < edges + n_edges; edge++)
    {
      /* The call from a root or from [truncated] says nothing about the real caller. */
      if (edge->caller == EMBER_NONE ||
          ember_symbols_get_function (self->slice->symbols, edge->caller)->language == EMBER_LANGUAGE_NONE)
        continue;

      const double growth =
          measure_growth (self, EMBER_NONE, edge->costs[EMBER_SIDE_BASELINE], edge->costs[EMBER_SIDE_CANDIDATE]);

      source = -growth > loss ? edge : source;
      target = growth > gain ? edge : target;
      loss = fmax (loss, -growth);
      gain = fmax (gain, growth);
    }
  if (source == nullptr || target == nullptr || measure_total_growth (self, edges->callee) != 0)
    return;

  const EmberCostSummary *costs = &self->methods->costs[edges->callee];
  g_autofree char *name = dup_label (self, edges->callee);
  g_autofree char *source_name = dup_label (self, source->caller);
  g_autofree char *target_name = dup_label (self, target->caller);
  g_autofree char *cost_text = describe_costs (self, costs->other_total, costs->total);

  /* The own cost of a caller includes the library methods that it calls. */
  self->is_explained[source->caller] |= fabs (measure_site_growth (self, source->caller) + loss) < loss / 2;
  self->is_explained[target->caller] |= fabs (measure_site_growth (self, target->caller) - gain) < gain / 2;
  self->max_moved_cost = fmax (self->max_moved_cost, fmin (loss, gain));
  add_finding (self, "moved-code", -fmin (loss, gain), target->call_site,
               g_strdup_printf (_ ("%s moved from %s to %s (%s)"), name, source_name, target_name, cost_text),
               _ ("Its callers changed, and its total cost did not change significantly."));
}

static void
explain_call_changes (ChangeContext *self)
{
  g_autoptr (GArray) edges = ember_call_edges_list (self->slice, MIN_GROWTH);

  for (guint first = 0, end = 0; first < edges->len; first = end)
    {
      const EmberCallEdge *edge = &g_array_index (edges, EmberCallEdge, first);
      const EmberCostSummary *costs = &self->methods->costs[edge->callee];

      while (end < edges->len && g_array_index (edges, EmberCallEdge, end).callee == edge->callee)
        end++;
      if (costs->total.weight == 0 || costs->other_total.weight == 0)
        explain_unmatched_method (self, edge);
      else
        explain_moved_method (self, edge, end - first);
    }
}

static void
explain_site_change (ChangeContext *self, EmberFunctionId function)
{
  const double growth = self->is_explained[function] ? 0 : measure_site_growth (self, function);

  if (growth == 0)
    return;

  g_autofree char *name = dup_label (self, function);
  g_autofree char *cost_text = describe_costs (self, self->site_costs[EMBER_SIDE_BASELINE][function],
                                               self->site_costs[EMBER_SIDE_CANDIDATE][function]);

  if (growth > 0)
    add_finding (
        self, "regression", growth, find_changed_line (self, function, growth),
        g_strdup_printf (_ ("%s costs more, by %.0f %% of the earlier total (%s)"), name, 100 * growth, cost_text),
        _ ("Check what changed in this method, in the library calls that it makes, and in how often it is "
           "called."));
  else
    add_finding (
        self, "improvement", growth, find_changed_line (self, function, growth),
        g_strdup_printf (_ ("%s costs less, by %.0f %% of the earlier total (%s)"), name, -100 * growth, cost_text),
        _ ("The shares of other methods rise as a result, without their costing more."));
}

static void
explain_path_regression (ChangeContext *self, EmberRegression regression)
{
  const EmberCostSummary *costs = &self->methods->costs[regression.function];
  g_autoptr (GArray) functions = ember_call_paths_find_heaviest (self->slice, regression.function);
  g_autoptr (GString) path = g_string_new (nullptr);
  g_autofree char *cost_text = describe_costs (self, costs->other_total, costs->total);

  for (guint i = functions->len - MIN (functions->len, MAX_PATH_LENGTH); i < functions->len; i++)
    {
      g_autofree char *name = dup_label (self, g_array_index (functions, EmberFunctionId, i));

      g_string_append_printf (path, "%s%s", path->len > 0 ? " › " : "", name);
    }
  add_finding (self, "path-regression", regression.growth / 100,
               ember_lines_find_hottest (self->slice, regression.function),
               g_strdup_printf (_ ("The call path %s costs more, by %.0f %% of the earlier total (%s)"), path->str,
                                regression.growth, cost_text),
               _ ("The growth is spread over the methods below this path. Check whether it runs more often, or on more "
                  "data."));
}

/* Finds growth of which no single method has half. */
static EmberRegression
find_spread_regression (const ChangeContext *self)
{
  double limit = MIN_GROWTH;

  for (guint32 i = 0; i < self->methods->n_ranked; i++)
    limit = fmax (limit, 2 * measure_site_growth (self, self->methods->ranked[i]));
  return ember_regression_find (self->slice, 100 * limit);
}

static void
explain_changes (ChangeContext *self)
{
  const EmberRegression regression = find_spread_regression (self);

  /* The methods below a path that grew must not count as unchanged. */
  if (regression.kind == EMBER_REGRESSION_KIND_TOTAL)
    self->work_ratio = ember_regression_estimate_work_ratio (self->slice, regression.function);
  explain_call_changes (self);
  for (guint32 i = 0; i < self->methods->n_ranked; i++)
    explain_site_change (self, self->methods->ranked[i]);
  if (regression.kind == EMBER_REGRESSION_KIND_TOTAL && !self->is_explained[regression.function] &&
      regression.growth / 100 > 1.5 * self->max_moved_cost)
    explain_path_regression (self, regression);
  if (regression.kind == EMBER_REGRESSION_KIND_OVERALL)
    add_finding (self, "overall-regression", regression.growth / 100, EMBER_NONE,
                 g_strdup_printf (_ ("The total of a run grew by %.0f %%, spread over all methods"), regression.growth),
                 _ ("Check the load, the machine, and the options of the compiler and the runtime."));
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  const RankedFinding *first = a, *second = b;

  if (first->finding->impact != second->finding->impact)
    return EMBER_COMPARE (second->finding->impact, first->finding->impact);
  return EMBER_COMPARE (second->magnitude, first->magnitude);
}

static GPtrArray *
rank_findings (GArray *ranked)
{
  GPtrArray *findings = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_finding_free);

  g_array_sort (ranked, compare_findings);
  for (guint i = 0; i < ranked->len; i++)
    {
      EmberFinding *finding = g_array_index (ranked, RankedFinding, i).finding;
      guint n_of_kind = 0;

      for (guint j = 0; j < findings->len; j++)
        n_of_kind += g_str_equal (((const EmberFinding *) g_ptr_array_index (findings, j))->kind, finding->kind);
      if (n_of_kind < MAX_FINDINGS_PER_KIND)
        g_ptr_array_add (findings, finding);
      else
        ember_finding_free (finding);
    }
  return findings;
}

GPtrArray *
ember_explain_changes (EmberSlice *slice)
{
  g_return_val_if_fail (ember_relation_is_comparison (slice->query->relation), nullptr);

  g_autoptr (GArray) findings = g_array_new (false, false, sizeof (RankedFinding));

  if (slice->total.weight == 0 || slice->other->total.weight == 0 ||
      ember_noise_get_kind (slice) == EMBER_NOISE_KIND_UNKNOWN)
    return rank_findings (findings);

  g_autofree EmberCost *before = sum_site_costs (slice->other);
  g_autofree EmberCost *after = sum_site_costs (slice);
  g_autofree bool *is_explained = g_new0 (bool, slice->n_functions);

  explain_changes (&(ChangeContext){ .slice = slice,
                                     .methods = ember_slice_get_methods (slice),
                                     .work_ratio = ember_regression_estimate_work_ratio (slice, EMBER_NONE),
                                     .site_costs = { before, after },
                                     .is_explained = is_explained,
                                     .findings = findings });
  return rank_findings (findings);
}

GPtrArray *
ember_diagnose_comparison (EmberSlice *slice, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberSlice) comparison = ember_slice_ref (slice);

  if (!ember_relation_is_comparison (slice->query->relation))
    {
      g_autoptr (EmberQuery) sides = ember_metric_create_query (slice->metric);
      g_autoptr (EmberQuery) query = ember_query_with_relation (slice->query, sides->relation, sides->other);

      ember_slice_unref (comparison);
      comparison = ember_slice_new (slice->profile, query, cancellable, error);
      if (comparison == nullptr)
        return nullptr;
    }

  GPtrArray *findings = ember_explain_changes (comparison);

  if (findings->len > 0)
    return findings;

  g_autofree char *suggestion = ember_difference_suggest_runs (comparison);
  const char *advice = suggestion != nullptr ? suggestion : ember_difference_explain_significance (comparison);
  const EmberFinding finding = {
    .kind = "no-change",
    .title = g_strdup_printf (_ ("No method is known to have changed by %.0f %% of the total"), 100 * MIN_GROWTH),
    .advice = g_strdup (advice),
    .frame = EMBER_NONE
  };

  g_ptr_array_add (findings, g_memdup2 (&finding, sizeof finding));
  return findings;
}
