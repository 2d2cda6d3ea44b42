#include "model/events/requests.h"

#include <glib/gi18n.h>

bool
ember_event_type_has_intervals (const EmberEventType *type)
{
  const EmberEventField *time = ember_event_type_find_field (type, EMBER_FIELD_NAME_TIME);
  const EmberEventField *duration = ember_event_type_find_field (type, EMBER_FIELD_NAME_DURATION);

  return time != nullptr && time->kind == EMBER_FIELD_TIME && duration != nullptr &&
         duration->kind == EMBER_FIELD_INTEGER;
}

bool
ember_event_type_is_request (const EmberEventType *type)
{
  /* The last four are the paths of JFR format 0.9. */
  static const char *const recorder_prefixes[] = { "jdk.", "profiler.", "datadog.",    "java/",
                                                   "vm/",  "os/",       "recordings/", nullptr };

  return ember_event_type_has_intervals (type) && !ember_event_type_is_process_wide (type) &&
         !ember_str_has_any_prefix (ember_str (type->name), recorder_prefixes);
}

/* Returns a higher number for a name that is more likely that of a request. */
static guint
rank_type_name (const char *name)
{
  static const char *const words[] = { "span", "task", "transaction", "rpc", "rest", "http", "request" };
  g_autofree char *lowercase = g_ascii_strdown (name, -1);
  guint rank = 0;

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (strstr (lowercase, words[i]) != nullptr)
      rank = i + 1;
  return rank;
}

const EmberEventType *
ember_event_types_find_requests (const GPtrArray *types)
{
  const EmberEventType *best = nullptr;
  guint best_rank = 0;

  for (guint i = 0; i < types->len; i++)
    {
      const EmberEventType *type = g_ptr_array_index (types, i);
      const guint rank = rank_type_name (type->name);

      if (ember_event_type_is_request (type) &&
          (best == nullptr || rank > best_rank || (rank == best_rank && type->count > best->count)))
        {
          best = type;
          best_rank = rank;
        }
    }
  return best;
}

/* The description of a set starts with the name of its type, followed by a comma if there is more. */
static char *
describe_step (const char *description)
{
  return g_strdup_printf ("%s %s", _ ("During"), description);
}

bool
ember_step_is_during_type (const EmberStep *step, const EmberEventType *type)
{
  g_autofree char *prefix = describe_step (type->name);
  EmberStr suffix = ember_str (step->text);

  return step->kind == EMBER_STEP_INTERVALS && ember_str_strip_prefix (&suffix, prefix) &&
         (suffix.length == 0 || suffix.data[0] == ',');
}

static bool
has_step_of_type (const EmberQuery *query, const EmberEventType *type, guint *index)
{
  for (*index = 0; *index < query->n_steps; (*index)++)
    if (ember_step_is_during_type (&query->steps[*index], type))
      return true;
  return false;
}

EmberQuery *
ember_query_without_events (const EmberQuery *self, const EmberEventType *type)
{
  guint index;
  const bool ends_relation = self->other != nullptr && has_step_of_type (self->other, type, &index);
  EmberQuery *query = ends_relation ? ember_query_with_relation (self, EMBER_RELATION_NONE, nullptr)
                                    : ember_query_with_relation (self, self->relation, self->other);

  while (has_step_of_type (query, type, &index))
    {
      g_autoptr (EmberQuery) previous = query;

      query = ember_query_without_step (previous, index);
    }
  return query;
}

EmberQuery *
ember_query_with_events (const EmberQuery *self, const EmberEventSet *events)
{
  const bool is_process_wide = ember_event_type_is_process_wide (events->table->type);
  g_autoptr (GArray) intervals = g_array_sized_new (false, false, sizeof (EmberInterval), events->rows->len);
  g_autofree char *text = describe_step (events->description);

  for (guint i = 0; i < events->rows->len; i++)
    {
      const EmberInterval interval =
          ember_event_table_get_interval (events->table, ember_event_set_get_row (events, i), is_process_wide);

      g_array_append_val (intervals, interval);
    }
  return ember_query_with_step (self,
                                &(EmberStep){ .kind = EMBER_STEP_INTERVALS, .text = text, .intervals = intervals });
}

EmberQuery *
ember_query_with_event_comparison (const EmberQuery *self,
                                   const EmberEventSet *events,
                                   const EmberEventSet *baseline_events)
{
  g_autoptr (EmberQuery) shared_selection = ember_query_new (self->metric);

  /* A baseline with a selection of its own shares none of the other side's. */
  for (guint i = 0; i < self->n_steps; i++)
    if (ember_step_is_on_timeline (&self->steps[i]) || self->steps[i].kind == EMBER_STEP_INTERVALS)
      ember_query_append (&shared_selection, &self->steps[i]);

  g_autoptr (EmberQuery) baseline = ember_query_with_events (shared_selection, baseline_events);
  g_autoptr (EmberQuery) candidate = ember_query_with_events (self, events);

  return ember_query_with_relation (candidate, EMBER_RELATION_SHARE, baseline);
}
