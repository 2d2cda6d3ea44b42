#include "app/cli/during.h"

#include <glib/gi18n.h>

#include "app/cli/output.h"
#include "app/cli/spelling.h"
#include "model/compare/matching.h"
#include "model/events/condition.h"
#include "model/events/requests.h"
#include "model/providers/event-reader.h"
#include "model/store/names.h"

static void
free_choice (gpointer data)
{
  EmberEventChoice *self = data;

  g_free (self->type_name);
  g_ptr_array_unref (self->conditions);
  g_free (self);
}

static EmberEventChoice *
add_choice (GPtrArray *choices)
{
  EmberEventChoice *choice = g_new0 (EmberEventChoice, 1);

  choice->conditions = g_ptr_array_new_null_terminated (1, g_free, true);
  g_ptr_array_add (choices, choice);
  return choice;
}

GPtrArray *
ember_event_choices_new (void)
{
  GPtrArray *choices = g_ptr_array_new_with_free_func (free_choice);

  add_choice (choices);
  return choices;
}

gboolean
ember_request_parse_event_option (const char *option, const char *value, gpointer user_data, GError **error)
{
  const EmberRequest *self = user_data;
  EmberEventChoice *choice = g_ptr_array_index (self->event_choices, self->event_choices->len - 1);
  char *end;

  if (g_str_equal (option, "--where"))
    g_ptr_array_add (choice->conditions, g_strdup (value));
  else if (g_str_equal (option, "--during"))
    {
      if (choice->type_name != nullptr || self->flags & EMBER_LISTS_EVENTS)
        choice = add_choice (self->event_choices);
      choice->type_name = g_strdup (value);
    }
  else
    {
      choice->slowest_percent = g_ascii_strtod (value, &end);
      if (!(choice->slowest_percent > 0 && choice->slowest_percent <= 100) || (*end != '\0' && !g_str_equal (end, "%")))
        {
          g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("--slowest: “%s” is not a percentage above 0 and up to 100"), value);
          return false;
        }
    }
  return true;
}

const char *
ember_request_find_event_conflict (const EmberRequest *self)
{
  const EmberEventChoice *first = g_ptr_array_index (self->event_choices, 0);
  const bool aggregates = self->group_path != nullptr || self->value_path != nullptr;
  const bool is_narrowed = first->conditions->len > 0 || first->slowest_percent > 0;

  if (!(self->flags & EMBER_LISTS_EVENTS))
    return is_narrowed && first->type_name == nullptr ? _ ("--where and --slowest need --during") : nullptr;
  if (self->method == nullptr && (is_narrowed || aggregates || self->lists_fields || self->shows_time_spent ||
                                  self->event_choices->len > 1 || self->steps->n_steps > 0))
    return _ ("These options need an event type. List the types with “emberline events FILE”.");
  if (aggregates + (self->lists_fields != 0) + (self->shows_time_spent != 0) > 1)
    return _ ("Use only one of --fields, --time-spent and a summary (--group-by, --value)");
  return nullptr;
}

static bool
is_short_name (const char *name, const EmberEventType *type)
{
  const char *dot = strrchr (type->name, '.');

  return (dot != nullptr && g_ascii_strcasecmp (dot + 1, name) == 0) || g_ascii_strcasecmp (type->label, name) == 0;
}

static bool
is_similar_name (const char *name, const EmberEventType *type)
{
  g_autoptr (GRegex) pattern = ember_pattern_new (name);
  const char *dot = strrchr (type->name, '.');

  return (pattern != nullptr && g_regex_match (pattern, type->name, 0, nullptr)) ||
         ember_is_misspelling (name, type->name) || (dot != nullptr && ember_is_misspelling (name, dot + 1));
}

/* Appends the names of the `types` that match, and returns their number. Sets `last_match` if there is one. */
static guint
list_matching_types (const GPtrArray *types,
                     const char *name,
                     bool (*matches) (const char *name, const EmberEventType *type),
                     GString *names,
                     const EmberEventType **last_match)
{
  guint n_matches = 0;

  for (guint i = 0; i < types->len; i++)
    if (matches (name, g_ptr_array_index (types, i)))
      {
        *last_match = g_ptr_array_index (types, i);
        g_string_append_printf (names, "\n  %s", (*last_match)->name);
        n_matches++;
      }
  return n_matches;
}

const EmberEventType *
ember_request_resolve_event_type (const EmberRequest *self, EmberProfile *profile, const char *name, GError **error)
{
  const GPtrArray *types = ember_profile_list_event_types (profile, self->cancellable, error);

  if (types == nullptr)
    return nullptr;

  const EmberEventType *type = ember_event_types_find (types, name);
  g_autoptr (GString) names = g_string_new (nullptr);
  g_autofree char *safe_name = ember_str_to_text (ember_str (name));

  if (type != nullptr || list_matching_types (types, name, is_short_name, names, &type) == 1)
    return type;
  if (type != nullptr)
    ember_set_usage_error (error, _ ("“%s” could be any of:%s"), safe_name, names->str);
  else if (list_matching_types (types, name, is_similar_name, names, &type) > 0)
    ember_set_usage_error (error, _ ("There are no “%s” events. Similar types:%s"), safe_name, names->str);
  else
    ember_set_usage_error (error, _ ("There are no “%s” events. List the types with “emberline events FILE”."),
                           safe_name);
  return nullptr;
}

EmberEventTable *
ember_request_read_events (const EmberRequest *self,
                           EmberProfile *profile,
                           const EmberEventChoice *choice,
                           const char *const *paths,
                           GError **error)
{
  const EmberEventType *type = ember_request_resolve_event_type (self, profile, choice->type_name, error);
  g_autoptr (GPtrArray) all_paths = g_ptr_array_new_null_terminated (1, g_free, true);

  if (type == nullptr)
    return nullptr;
  for (const char *const *path = paths; path != nullptr && *path != nullptr; path++)
    g_ptr_array_add (all_paths, g_strdup (*path));
  for (guint i = 0; i < choice->conditions->len; i++)
    g_ptr_array_add (all_paths, ember_condition_dup_path (g_ptr_array_index (choice->conditions, i)));
  return ember_profile_read_events (profile, type->name,
                                    paths != nullptr ? (const char *const *) all_paths->pdata : nullptr,
                                    self->cancellable, error);
}

EmberEventSet *
ember_request_choose_events (const EmberRequest *self,
                             EmberEventTable *table,
                             const EmberEventChoice *choice,
                             const EmberQuery *query,
                             EmberEventSet **rest,
                             GError **error)
{
  if (choice->slowest_percent > 0 && table->duration_field < 0)
    {
      ember_set_usage_error (error, _ ("--slowest: %s events have no duration"), table->type->name);
      return nullptr;
    }

  g_autoptr (EmberEventSet) events =
      ember_event_set_new (table, (const char *const *) choice->conditions->pdata, query, self->cancellable, error);

  if (events == nullptr || choice->slowest_percent == 0)
    return g_steal_pointer (&events);
  return ember_event_set_new_slowest (events, choice->slowest_percent, rest, self->cancellable);
}

/* A comparison of captures merges the threads that have one name. Replaces the keys of `capture` by those of the
 * comparison, and fails if that would admit the samples of another thread. */
[[nodiscard]] static bool
translate_thread_keys (GArray *intervals, const EmberProfile *capture, GError **error)
{
  const guint32 n_threads = ember_symbols_count_threads (capture->symbols);
  g_autofree guint8 *is_merged = g_new0 (guint8, n_threads);
  g_auto (EmberMap) thread_of_key = {};
  g_auto (EmberMap) thread_of_merged_key = {};

  for (EmberThreadId id = 0; id < n_threads; id++)
    {
      const EmberThread *thread = ember_symbols_get_thread (capture->symbols, id);
      const EmberThreadId first = ember_map_add (&thread_of_merged_key, ember_thread_get_comparison_key (thread), id);

      ember_map_add (&thread_of_key, thread->key, id);
      if (first != id)
        is_merged[first] = is_merged[id] = true;
    }
  for (guint i = 0; i < intervals->len; i++)
    {
      guint64 *key = &g_array_index (intervals, EmberInterval, i).thread_key;
      const EmberThreadId id = ember_map_lookup (&thread_of_key, *key);

      if (id != EMBER_NONE && is_merged[id])
        return ember_set_usage_error (error,
                                      _ ("--during: two captures are compared by thread name, and several threads are "
                                         "named “%s”. Export each capture with --during, and compare the exports."),
                                      ember_thread_get_name (ember_symbols_get_thread (capture->symbols, id)));
      if (id != EMBER_NONE)
        *key = ember_thread_get_comparison_key (ember_symbols_get_thread (capture->symbols, id));
    }
  return true;
}

/* Replaces `*query`. If `compares_slowest`, the result has the other events as its baseline. */
[[nodiscard]] static bool
apply_choice (
    const EmberRequest *self, EmberQuery **query, const EmberEventChoice *choice, bool compares_slowest, GError **error)
{
  const EmberMetric *metric = ember_profile_find_metric (self->profile, (*query)->metric);
  EmberProfile *capture = metric != nullptr ? ember_metric_get_capture (metric, self->profile) : self->profile;

  if (capture == nullptr)
    return ember_set_usage_error (error, _ ("--during needs one capture, or one on each side"));

  g_autoptr (EmberEventTable) table =
      ember_request_read_events (self, capture, choice, (const char *const[]){ nullptr }, error);

  if (table == nullptr)
    return false;
  if (!ember_event_type_has_intervals (table->type))
    return ember_set_usage_error (error, _ ("--during: %s events have no start and duration"), table->type->name);
  if (metric != nullptr && !metric->has_times && !(self->flags & EMBER_LISTS_EVENTS))
    return ember_set_usage_error (error, _ ("These samples have no times, so --during cannot be used"));

  g_autoptr (EmberEventSet) rest = nullptr;
  g_autoptr (EmberEventSet) events = ember_request_choose_events (self, table, choice, nullptr, &rest, error);

  if (events == nullptr)
    return false;
  if (events->rows->len == 0)
    ember_print_notice (_ ("No event matches %s"), events->description);

  g_autoptr (EmberQuery) previous = *query;

  *query = compares_slowest ? ember_query_with_event_comparison (previous, events, rest)
                            : ember_query_with_events (previous, events);
  return capture == self->profile ||
         translate_thread_keys ((*query)->steps[(*query)->n_steps - 1].intervals, capture, error);
}

bool
ember_request_compares_slowest (const EmberRequest *self)
{
  const EmberEventChoice *last = g_ptr_array_index (self->event_choices, self->event_choices->len - 1);

  return last->slowest_percent > 0 && (self->flags & EMBER_TAKES_TWO_FILES || self->basis != nullptr);
}

static bool
is_shared_step (const EmberStep *step)
{
  return !ember_step_selects_samples (step);
}

EmberQuery *
ember_request_apply_during (const EmberRequest *self, EmberQuery *query, GError **error)
{
  const GPtrArray *choices = self->event_choices;
  const guint first = self->flags & EMBER_LISTS_EVENTS ? 1 : 0;
  g_autoptr (EmberQuery) result = ember_query_ref (query);

  if (first == choices->len || ((EmberEventChoice *) g_ptr_array_index (choices, first))->type_name == nullptr)
    return g_steal_pointer (&result);

  /* A baseline from another file has its own events, so it must first take the selection that it shares. */
  g_autoptr (EmberQuery) other = self->baseline != nullptr ? ember_query_new_for_other_side (query) : nullptr;
  g_autoptr (EmberQuery) baseline =
      other != nullptr ? ember_query_without_matching_steps (other, is_shared_step) : nullptr;

  for (guint i = first; i < choices->len; i++)
    {
      const bool compares_slowest =
          query->other == nullptr && i + 1 == choices->len && ember_request_compares_slowest (self);

      if (!apply_choice (self, &result, g_ptr_array_index (choices, i), compares_slowest, error) ||
          (baseline != nullptr && !apply_choice (self, &baseline, g_ptr_array_index (choices, i), false, error)))
        return nullptr;
    }
  return baseline != nullptr ? ember_query_with_relation (result, query->relation, baseline)
                             : g_steal_pointer (&result);
}
