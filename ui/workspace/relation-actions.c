#include "ui/workspace/relation-actions.h"

#include "model/compare/difference.h"
#include "ui/widgets/controls.h"

static void
take_query (EmberSession *session, EmberQuery *owned_query)
{
  g_autoptr (EmberQuery) query = owned_query;

  ember_session_set_query (session, query);
}

static const EmberMetric *
find_metric (EmberSession *session, const char *id)
{
  return ember_profile_find_metric (ember_session_get_profile (session), id);
}

static bool
is_detail_step (const EmberStep *step)
{
  return step->kind == EMBER_STEP_DETAIL;
}

/* Details are specific to a metric, so detail filters are removed when `metric` differs from the current one. */
static void
apply_relation (EmberSession *session, const EmberMetric *metric, EmberRelation relation, EmberQuery *other)
{
  EmberQuery *current = ember_session_get_query (session);
  g_autoptr (EmberQuery) base_query = g_str_equal (current->metric, metric->spec.id)
                                          ? ember_query_ref (current)
                                          : ember_query_without_matching_steps (current, is_detail_step);
  g_autoptr (EmberQuery) query = ember_query_with_metric (base_query, metric->spec.id);

  take_query (session, ember_query_with_relation (query, relation, other));
}

static void
apply_default_relation (EmberSession *session, const EmberMetric *metric)
{
  g_autoptr (EmberQuery) default_query = ember_metric_create_query (metric);

  apply_relation (session, metric, default_query->relation, default_query->other);
}

static void
set_metric (GSimpleAction *action, GVariant *id, gpointer session)
{
  const EmberQuery *current = ember_session_get_query (session);
  const EmberMetric *metric = find_metric (session, g_variant_get_string (id, nullptr));

  if (metric == nullptr)
    return;
  if (current->other != nullptr && current->other->n_steps > 0)
    {
      g_autoptr (EmberQuery) baseline = ember_query_with_metric (current->other, metric->spec.id);

      apply_relation (session, metric, current->relation, baseline);
    }
  else
    apply_default_relation (session, metric);
}

static void
set_relation (GSimpleAction *action, GVariant *parameter, gpointer session)
{
  g_autoptr (EmberQuery) other = nullptr;
  const char *metric, *other_metric;
  guint32 relation;

  g_variant_get (parameter, "(u&s&s)", &relation, &metric, &other_metric);
  other = ember_query_new (other_metric);
  if (find_metric (session, metric) != nullptr &&
      (relation == EMBER_RELATION_RATIO || relation == EMBER_RELATION_HOT_COLD))
    apply_relation (session, find_metric (session, metric), relation, other);
}

static void
set_basis (GSimpleAction *action, GVariant *basis, gpointer session)
{
  EmberQuery *current = ember_session_get_query (session);
  const EmberSlice *slice = ember_session_get_slice (session);
  const char *error_reason;

  if (slice == nullptr || slice->other == nullptr || !ember_relation_is_comparison (g_variant_get_uint32 (basis)))
    return;
  error_reason = ember_basis_check (slice, g_variant_get_uint32 (basis));
  if (error_reason != nullptr)
    ember_session_report_error (session, error_reason);
  else
    take_query (session, ember_query_with_relation (current, g_variant_get_uint32 (basis), current->other));
}

static void
use_as_baseline (GSimpleAction *action, GVariant *parameter, gpointer session)
{
  take_query (session, ember_query_with_selection_as_baseline (ember_session_get_query (session)));
}

static void
swap_sides (GSimpleAction *action, GVariant *parameter, gpointer session)
{
  take_query (session, ember_query_with_sides_swapped (ember_session_get_query (session)));
}

static void
stop_comparing (GSimpleAction *action, GVariant *parameter, gpointer session)
{
  apply_default_relation (session, find_metric (session, ember_session_get_query (session)->metric));
}

void
ember_relation_actions_add (GActionMap *actions, EmberSession *session)
{
  static const GActionEntry entries[] = {
    { .name = "metric", .activate = set_metric, .parameter_type = "s", .state = "''" },
    { .name = "relation", .activate = set_relation, .parameter_type = "(uss)", .state = "(uint32 0, '', '')" },
    { .name = "basis", .activate = set_basis, .parameter_type = "u", .state = "uint32 0" },
    { .name = "use-as-baseline", .activate = use_as_baseline },
    { .name = "swap-sides", .activate = swap_sides },
    { .name = "stop-comparing", .activate = stop_comparing },
  };

  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), session);
}

void
ember_relation_actions_update (GActionMap *actions, EmberSession *session)
{
  const EmberQuery *query = ember_session_get_query (session);
  const EmberMetric *metric = find_metric (session, query->metric);
  const bool is_comparison = ember_relation_is_comparison (query->relation);
  const char *metric_id = metric->is_baseline ? metric->paired_metric->spec.id : query->metric;

  ember_set_action_state (actions, "metric",
                          g_variant_new_string (query->other != nullptr && !is_comparison ? "" : metric_id));
  ember_set_action_state (
      actions, "relation",
      g_variant_new ("(uss)", query->relation, query->metric, query->other != nullptr ? query->other->metric : ""));
  ember_set_action_state (actions, "basis", g_variant_new_uint32 (query->relation));
  ember_enable_action (actions, "basis", is_comparison);
  ember_enable_action (actions, "swap-sides", is_comparison);
  ember_enable_action (actions, "use-as-baseline",
                       ember_query_find_step (query, EMBER_STEP_TIME) != nullptr ||
                           ember_query_find_step (query, EMBER_STEP_THREADS) != nullptr);
}
