/* Resolves the names in the arguments to a query. */
#include "app/cli/request.h"

#include <glib/gi18n.h>

#include "app/cli/during.h"
#include "app/cli/output.h"
#include "app/cli/spelling.h"
#include "model/analysis/methods.h"
#include "model/compare/difference.h"
#include "model/compare/relation.h"
#include "model/store/names.h"
#include "model/store/thread-pools.h"

static constexpr guint MAX_SUGGESTIONS = 5;

static void
set_error_with_choices (GError **error, const char *message, const GPtrArray *choices)
{
  g_autoptr (GString) text = g_string_new (message);

  for (guint i = 0; i < choices->len; i++)
    g_string_append_printf (text, "\n  %s", (const char *) g_ptr_array_index (choices, i));
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT, text->str);
}

/* Tries `name`, and each suffix of it that follows a dot or a colon. */
static bool
is_misspelled_method (const char *input, const char *name)
{
  while (name != nullptr && !ember_is_misspelling (input, name))
    name = strpbrk (name, ".:") != nullptr ? strpbrk (name, ".:") + 1 : nullptr;
  return name != nullptr;
}

const char *
ember_request_resolve_method (EmberSlice *slice, const char *name, GError **error)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  g_autoptr (GPtrArray) names = ember_methods_resolve (slice, name);
  g_autoptr (GRegex) pattern = nullptr;
  g_autofree char *message = nullptr;

  if (names->len == 1)
    return g_ptr_array_index (names, 0);

  if (names->len > 1)
    message = g_strdup_printf (_ ("“%s” could be any of:"), name);
  else
    {
      pattern = ember_pattern_new (name);
      for (guint32 i = 0; pattern != nullptr && i < methods->n_ranked && names->len < MAX_SUGGESTIONS; i++)
        {
          const char *candidate = ember_symbols_get_function (slice->symbols, methods->ranked[i])->name;

          if ((g_regex_match (pattern, candidate, 0, nullptr) || is_misspelled_method (name, candidate)) &&
              !g_ptr_array_find (names, candidate, nullptr))
            g_ptr_array_add (names, (gpointer) candidate);
        }
      message = g_strdup_printf (names->len > 0 ? _ ("No sample has a method “%s”. Similar names:")
                                                : _ ("No sample has a method “%s”."),
                                 name);
    }
  set_error_with_choices (error, message, names);
  return nullptr;
}

const EmberMetric *
ember_request_resolve_metric (const EmberRequest *self, const char *name, GError **error)
{
  const EmberMetric *metric = ember_profile_find_metric (self->profile, name);
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  g_autofree char *message = nullptr;
  const char *suggestion = nullptr;

  if (metric != nullptr)
    return metric;
  for (guint i = 0; i < self->profile->metrics->len; i++)
    {
      metric = g_ptr_array_index (self->profile->metrics, i);
      if (g_ascii_strcasecmp (metric->spec.label, name) == 0)
        return metric;
      if (suggestion == nullptr &&
          (ember_is_misspelling (name, metric->spec.id) || g_str_has_prefix (metric->spec.id, name)))
        suggestion = metric->spec.id;
      if (!metric->is_baseline || self->baseline == nullptr)
        g_ptr_array_add (ids, (gpointer) metric->spec.id);
    }
  if (suggestion != nullptr)
    message = g_strdup_printf (_ ("There is no metric “%s”. Did you mean “%s”? The capture has:"), name, suggestion);
  else
    message = g_strdup_printf (_ ("There is no metric “%s”. The capture has:"), name);
  if (ids->len > 0)
    set_error_with_choices (error, message, ids);
  else
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND, ember_profile_get_empty_reason (self->profile));
  return nullptr;
}

static void
find_threads_by_id (const EmberSymbols *symbols, EmberStr text, bool is_virtual, GArray *keys)
{
  guint64 tid;

  if (!ember_str_to_number (text, &tid))
    return;
  for (EmberThreadId id = 0; id < ember_symbols_count_threads (symbols); id++)
    {
      const EmberThread *thread = ember_symbols_get_thread (symbols, id);

      if (thread->tid >= 0 && (guint64) thread->tid == tid && (thread->kind == EMBER_THREAD_KIND_VIRTUAL) == is_virtual)
        g_array_append_val (keys, thread->key);
    }
}

/* The ids of virtual threads can equal those of the operating system. A "#" before the id selects the former. */
static bool
find_threads (const EmberSymbols *symbols, const char *pattern, GArray *keys, GError **error)
{
  g_autoptr (GPatternSpec) spec = g_pattern_spec_new (pattern);
  const bool matches_virtual_pool = g_pattern_spec_match_string (spec, EMBER_VIRTUAL_POOL_NAME);
  const bool is_carrier_pool = g_str_equal (pattern, EMBER_CARRIER_POOL_NAME);
  const guint old_length = keys->len;

  for (EmberThreadId id = 0; id < ember_symbols_count_threads (symbols); id++)
    {
      const EmberThread *thread = ember_symbols_get_thread (symbols, id);

      if ((matches_virtual_pool && thread->kind == EMBER_THREAD_KIND_VIRTUAL) ||
          (is_carrier_pool && thread->kind == EMBER_THREAD_KIND_CARRIER) ||
          g_pattern_spec_match_string (spec, ember_thread_get_name (thread)))
        g_array_append_val (keys, thread->key);
    }
  find_threads_by_id (symbols, ember_str (pattern), false, keys);
  if (keys->len == old_length)
    find_threads_by_id (symbols, ember_str (pattern + (*pattern == '#')), true, keys);
  if (keys->len == old_length)
    return ember_set_usage_error (error, _ ("There is no thread “%s”. List them with “breakdown --by thread”."),
                                  pattern);
  return true;
}

static bool
takes_method_name (EmberStepKind kind)
{
  return kind == EMBER_STEP_DROP || kind == EMBER_STEP_FOCUS || kind == EMBER_STEP_COLLAPSE || kind == EMBER_STEP_MERGE;
}

/* Merges all thread steps into one and all time steps into one, and expands method names to full names. `metric` is
 * nullptr for the steps of events. */
static EmberQuery *
resolve_query (EmberRequest *self, const EmberQuery *steps, const EmberMetric *metric, GError **error)
{
  g_autoptr (EmberQuery) metric_query = ember_query_new (metric != nullptr ? metric->spec.id : nullptr);
  g_autoptr (EmberQuery) query =
      metric != nullptr ? ember_query_with_own_code (metric_query, self->own_code) : ember_query_ref (metric_query);
  const bool has_times = metric == nullptr || metric->has_times;
  g_autoptr (EmberSlice) unfiltered_slice = nullptr;
  g_autoptr (GArray) threads = g_array_new (false, false, sizeof (guint64));
  g_autoptr (GString) thread_names = g_string_new (nullptr);
  EmberStep time = { .kind = EMBER_STEP_TIME, .to = G_MAXINT64 };

  for (guint i = 0; i < steps->n_steps; i++)
    {
      EmberStep step = steps->steps[i];

      if (takes_method_name (step.kind))
        {
          g_autoptr (EmberQuery) unfiltered_query = ember_metric_create_query (metric);

          if (unfiltered_slice == nullptr)
            unfiltered_slice = ember_slice_new (self->profile, unfiltered_query, self->cancellable, error);
          if (unfiltered_slice == nullptr)
            return nullptr;
          step.text = ember_request_resolve_method (unfiltered_slice, step.text, error);
          if (step.text == nullptr)
            return nullptr;
        }
      if (step.kind == EMBER_STEP_THREADS && !find_threads (self->profile->symbols, step.text, threads, error))
        return nullptr;

      if (step.kind == EMBER_STEP_THREADS)
        g_string_append_printf (thread_names, "%s%s", thread_names->len > 0 ? ", " : "", step.text);
      else if (step.kind != EMBER_STEP_TIME)
        ember_query_append (&query, &step);
      time.from = MAX (time.from, step.from);
      time.to = MIN (time.to, step.to);
    }

  if (threads->len > 0)
    ember_query_append (&query,
                        &(EmberStep){ .kind = EMBER_STEP_THREADS, .text = thread_names->str, .threads = threads });
  if (ember_query_find_step (steps, EMBER_STEP_TIME) == nullptr)
    return g_steal_pointer (&query);
  if (has_times && time.from < time.to)
    return ember_query_with_step (query, &time);

  const char *prefix = steps == self->baseline_steps ? "baseline-" : "";

  if (has_times)
    ember_set_usage_error (error, _ ("--%sfrom must be before --%sto"), prefix, prefix);
  else
    ember_set_usage_error (error, _ ("These samples have no times, so --%sfrom and --%sto cannot be used"), prefix,
                           prefix);
  return nullptr;
}

EmberQuery *
ember_request_resolve_selection (EmberRequest *self, GError **error)
{
  return resolve_query (self, self->steps, nullptr, error);
}

static bool
resolve_basis (const char *id, EmberRelation *basis, GError **error)
{
  static const EmberRelation bases[] = { EMBER_RELATION_SHARE, EMBER_RELATION_RATE, EMBER_RELATION_AMOUNT };

  for (gsize i = 0; i < G_N_ELEMENTS (bases); i++)
    {
      *basis = bases[i];
      if (id == nullptr || g_str_equal (id, ember_basis_get_id (*basis)))
        return true;
    }
  return ember_set_usage_error (error, _ ("--basis: “%s” is not a basis. Choose share, per-second or absolute."), id);
}

static EmberQuery *
resolve_second_metric (EmberRequest *self, EmberQuery *query, const EmberMetric *metric, GError **error)
{
  const bool is_ratio = self->ratio_metric_name != nullptr;
  const EmberMetric *second =
      ember_request_resolve_metric (self, is_ratio ? self->ratio_metric_name : self->off_cpu_metric_name, error);

  if (second == nullptr)
    return nullptr;
  if (!is_ratio && (metric->spec.unit != EMBER_UNIT_NANOSECONDS || second->spec.unit != EMBER_UNIT_NANOSECONDS ||
                    metric->spec.is_wait || second->spec.on_cpu || metric == second))
    {
      ember_set_usage_error (error,
                             _ ("--hot-cold needs two metrics of time, on the CPU for --metric and off it for "
                                "--hot-cold, but they are “%s” and “%s”"),
                             metric->spec.id, second->spec.id);
      return nullptr;
    }

  g_autoptr (EmberQuery) other = ember_query_new (second->spec.id);

  return ember_query_with_relation (query, is_ratio ? EMBER_RELATION_RATIO : EMBER_RELATION_HOT_COLD, other);
}

static EmberQuery *
resolve_sides (EmberRequest *self, const EmberMetric *metric, GError **error)
{
  g_autoptr (EmberQuery) query = resolve_query (self, self->steps, metric, error);
  const EmberMetric *baseline_metric = metric->paired_metric != nullptr ? metric->paired_metric : metric;
  const bool has_baseline =
      self->baseline != nullptr || self->baseline_steps->n_steps > 0 ||
      (metric->paired_metric != nullptr && (self->flags & EMBER_COMPARES_PAIRED_METRICS || self->basis != nullptr));
  EmberRelation basis;

  if (query == nullptr || !resolve_basis (self->basis, &basis, error))
    return nullptr;
  if (self->ratio_metric_name != nullptr || self->off_cpu_metric_name != nullptr)
    return resolve_second_metric (self, query, metric, error);
  if (!has_baseline && self->basis != nullptr &&
      !(ember_request_compares_slowest (self) && basis == EMBER_RELATION_SHARE))
    {
      ember_set_usage_error (error, _ ("--basis=%s needs a baseline to compare with"), self->basis);
      return nullptr;
    }
  if (!has_baseline)
    return g_steal_pointer (&query);

  g_autoptr (EmberQuery) baseline_query = resolve_query (self, self->baseline_steps, baseline_metric, error);

  return baseline_query != nullptr ? ember_query_with_relation (query, basis, baseline_query) : nullptr;
}

bool
ember_request_slice (EmberRequest *self, GError **error)
{
  const EmberMetric *metric = ember_request_resolve_metric (self, self->metric_name, error);

  if (metric == nullptr)
    return false;

  g_autoptr (EmberQuery) sides = resolve_sides (self, metric, error);
  g_autoptr (EmberQuery) query = sides != nullptr ? ember_request_apply_during (self, sides, error) : nullptr;

  if (query == nullptr)
    return false;
  self->slice = ember_slice_new (self->profile, query, self->cancellable, error);
  if (self->slice == nullptr)
    return false;
  if (ember_relation_is_comparison (query->relation) && ember_basis_check (self->slice, query->relation) != nullptr)
    return ember_set_usage_error (error, "%s", ember_basis_check (self->slice, query->relation));
  for (guint i = 0; i < self->profile->notices->len; i++)
    {
      const EmberNotice *notice = &g_array_index (self->profile->notices, EmberNotice, i);

      if (ember_notice_applies_to (notice, metric) ||
          (self->slice->other != nullptr && !ember_relation_is_comparison (query->relation) &&
           ember_notice_applies_to (notice, self->slice->other->metric)))
        ember_print_notice ("%s", notice->message);
    }
  return true;
}
