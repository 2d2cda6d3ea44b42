#include "ui/views/events/event-query.h"

#include "model/events/requests.h"

typedef struct
{
  EmberEventQuerySpec spec;
  EmberQuery *query;
} QueryJobData;

static bool
is_detail_step (const EmberStep *step)
{
  return step->kind == EMBER_STEP_DETAIL;
}

/* A detail or a relation belongs to its metric. */
static EmberQuery *
change_metric (const EmberQuery *query, const EmberMetric *metric)
{
  g_autoptr (EmberQuery) without_details = ember_query_without_matching_steps (query, is_detail_step);
  g_autoptr (EmberQuery) one_sided = ember_query_with_relation (without_details, EMBER_RELATION_NONE, nullptr);

  return ember_query_with_metric (one_sided, metric->spec.id);
}

static void
build_query (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  QueryJobData *data = user_data;
  const EmberEventQuerySpec *spec = &data->spec;
  g_autoptr (EmberQuery) current = data->query;
  g_autoptr (EmberQuery) cleared = ember_query_without_events (current, spec->events->table->type);
  const bool changes_metric = spec->metric != nullptr && g_strcmp0 (spec->metric->spec.id, current->metric) != 0;
  g_autoptr (EmberQuery) base = changes_metric ? change_metric (cleared, spec->metric) : ember_query_ref (cleared);

  if (!spec->compares_slowest)
    {
      data->query = ember_query_with_events (base, spec->events);
      return;
    }

  g_autoptr (EmberEventSet) rest = nullptr;
  g_autoptr (EmberEventSet) slowest =
      ember_event_set_new_slowest (spec->events, EMBER_SLOWEST_PERCENT, &rest, cancellable);

  data->query = ember_query_with_event_comparison (base, slowest, rest);
}

static void
apply_query (gpointer session, EmberSlice *slice, gpointer user_data)
{
  const QueryJobData *data = user_data;
  const EmberQuery *current = ember_session_get_query (session);

  /* A selection that the user made would outlast the filter, and hide the events' hottest line. */
  if (data->spec.reveals_source && !ember_session_get_selection (session)->is_automatic &&
      g_strcmp0 (current->metric, data->query->metric) == 0 && !ember_query_equal (current, data->query))
    ember_session_select (session, EMBER_NONE, nullptr);
  ember_session_set_query (session, data->query);
  if (data->spec.reveals_source)
    ember_session_reveal (session, "source");
}

static void
report_failure (gpointer session, const GError *error)
{
  ember_session_report_error (session, error->message);
}

static void
clear_job_data (gpointer user_data)
{
  QueryJobData *data = user_data;

  ember_event_set_unref (data->spec.events);
  ember_query_unref (data->query);
}

static const EmberJobKind query_job = { "event query", sizeof (QueryJobData), build_query,
                                        apply_query,   report_failure,        clear_job_data };

void
ember_start_event_query (EmberJob *job, EmberSession *session, const EmberEventQuerySpec *spec)
{
  ember_event_set_ref (spec->events);
  ember_job_start (job, &query_job, session, ember_session_get_slice (session),
                   &(QueryJobData){ *spec, ember_query_ref (ember_session_get_query (session)) });
}
