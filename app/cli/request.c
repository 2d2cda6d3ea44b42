#include "app/cli/request.h"

#include <math.h>

#include "app/cli/during.h"
#include "app/cli/progress.h"
#include "app/cli/runs.h"
#include "app/common/capture-set.h"
#include "app/common/load.h"
#include "app/common/settings.h"
#include "importers/sources/finder.h"

bool
ember_set_usage_error (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT, format, arguments));
  va_end (arguments);
  return false;
}

void
ember_request_init (EmberRequest *self, EmberCommandFlags flags)
{
  *self = (EmberRequest){ .flags = flags,
                          .cancellable = g_cancellable_new (),
                          .row_limit = G_MAXUINT64,
                          .fail_above = HUGE_VAL,
                          .fail_on_impact = HUGE_VAL,
                          .event_choices = ember_event_choices_new (),
                          .steps = ember_query_new (nullptr),
                          .baseline_steps = ember_query_new (nullptr) };
}

static GFile *
create_file_for_argument (const char *name)
{
  if (name == nullptr || g_str_equal (name, "-"))
    return nullptr;
  if (g_str_has_prefix (name, "resource:") || g_str_has_prefix (name, "file:"))
    return g_file_new_for_uri (name);
  return g_file_new_for_path (name);
}

/* Returns the `options` that were given, which may be nullptr, followed by `saved`, which it frees. */
static GStrv
join_with_saved (GStrv options, GStrv saved)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (options != nullptr)
    g_strv_builder_addv (builder, (const char **) options);
  g_strv_builder_addv (builder, (const char **) saved);
  g_strfreev (saved);
  return g_strv_builder_end (builder);
}

static EmberSourceFinder *
create_finder (const EmberRequest *self)
{
  EmberFileFinder *finder = ember_file_finder_new (self->file);
  g_auto (GStrv) roots = join_with_saved (self->source_roots, ember_settings_dup_source_roots ());

  ember_file_finder_set_roots (finder, (const char *const *) roots);
  return EMBER_SOURCE_FINDER (finder);
}

static EmberOwnCode *
create_own_code (const EmberRequest *self)
{
  g_auto (GStrv) own = join_with_saved (self->own_overrides, ember_settings_dup_overrides (true));
  g_auto (GStrv) library = join_with_saved (self->library_overrides, ember_settings_dup_overrides (false));

  return ember_own_code_new (self->profile, self->finder, (const char *const *) own, (const char *const *) library);
}

/* Leaves `*finder` nullptr if the baseline has no source of its own. */
static bool
create_baseline_finder (const EmberRequest *self, EmberSourceFinder **finder, GError **error)
{
  if (self->baseline_source_roots != nullptr)
    *finder = EMBER_SOURCE_FINDER (ember_file_finder_new_for_roots ((const char *const *) self->baseline_source_roots));
  if (self->baseline_revision == nullptr)
    return true;
  *finder = ember_create_baseline_finder (self->source_roots != nullptr ? self->source_roots[0] : ".",
                                          self->baseline_revision, error);
  return *finder != nullptr;
}

static bool
list_runs (EmberRequest *self, EmberComparisonSide side, GFile **first_file, GError **error)
{
  self->more_runs[side] = ember_list_run_files ((const char *const *) self->run_names[side], error);
  if (self->more_runs[side] != nullptr)
    *first_file = g_ptr_array_steal_index (self->more_runs[side], 0);
  return self->more_runs[side] != nullptr;
}

static bool
resolve_files (EmberRequest *self, GError **error)
{
  if (self->run_names[EMBER_SIDE_BASELINE] != nullptr)
    {
      if (!list_runs (self, EMBER_SIDE_BASELINE, &self->baseline, error) ||
          !list_runs (self, EMBER_SIDE_CANDIDATE, &self->file, error))
        return false;
      self->file_name = g_file_peek_path (self->file);
      return true;
    }

  self->file = create_file_for_argument (self->file_name);
  if (g_strcmp0 (self->baseline_name, "-") == 0)
    self->baseline = g_file_new_for_path ("/dev/stdin");
  else
    self->baseline = create_file_for_argument (self->baseline_name);
  return true;
}

bool
ember_request_load (EmberRequest *self, GError **error)
{
  g_autoptr (EmberSourceFinder) baseline_finder = nullptr;

  if (!resolve_files (self, error) || !create_baseline_finder (self, &baseline_finder, error))
    return false;
  if (self->flags & (EMBER_TAKES_FILTERS | EMBER_LISTS_LEAKS))
    self->finder = create_finder (self);

  EmberProgress progress;
  EmberLoadRequest load = {
    .file = self->file,
    .baseline = self->baseline,
    .more_runs = { self->more_runs[EMBER_SIDE_BASELINE], self->more_runs[EMBER_SIDE_CANDIDATE] },
    .finders = { baseline_finder, self->finder },
    .options = { .metric = self->metric_name,
                 .loads_all_metrics = (self->flags & EMBER_DIAGNOSES) != 0,
                 .loads_only_events = self->flags & EMBER_LISTS_EVENTS && !self->shows_time_spent,
                 .symfs = self->symfs,
                 .progress = &progress.thousandths }
  };

  ember_progress_start (&progress);
  self->profile = ember_load_profile (&load, nullptr, error);
  ember_progress_stop (&progress);
  if (load.failed_file != nullptr)
    self->file_name = load.failed_file == self->baseline && self->baseline_name != nullptr
                          ? self->baseline_name
                          : g_file_peek_path (load.failed_file);
  if (self->profile != nullptr && self->flags & (EMBER_TAKES_FILTERS | EMBER_LISTS_LEAKS))
    self->own_code = create_own_code (self);
  return self->profile != nullptr;
}

GPtrArray *
ember_request_list_files (const EmberRequest *self)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_object_unref);

  g_ptr_array_add (files, self->file != nullptr ? g_object_ref (self->file) : g_file_new_for_path ("/dev/stdin"));
  if (self->baseline != nullptr)
    g_ptr_array_add (files, g_object_ref (self->baseline));
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    if (self->more_runs[side] != nullptr)
      ember_append_files (files, self->more_runs[side]);
  return files;
}

void
ember_request_unload (EmberRequest *self)
{
  g_clear_pointer (&self->slice, ember_slice_unref);
  g_clear_pointer (&self->own_code, ember_own_code_unref);
  g_clear_object (&self->finder);
  g_clear_pointer (&self->profile, ember_profile_unref);
  g_clear_object (&self->file);
  g_clear_object (&self->baseline);
}

void
ember_request_clear (EmberRequest *self)
{
  ember_request_unload (self);
  g_clear_pointer (&self->steps, ember_query_unref);
  g_clear_pointer (&self->baseline_steps, ember_query_unref);
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      g_clear_pointer (&self->more_runs[side], g_ptr_array_unref);
      g_strfreev (self->run_names[side]);
    }
  g_strfreev (self->baseline_source_roots);
  g_free (self->baseline_revision);
  g_clear_object (&self->cancellable);
  g_free (self->symfs);
  g_strfreev (self->source_roots);
  g_strfreev (self->own_overrides);
  g_strfreev (self->library_overrides);
  g_free (self->fail_on_name);
  g_strfreev (self->other_metric_names);
  g_free (self->column_ids);
  g_free (self->sort_column_id);
  g_free (self->filter);
  g_free (self->levels);
  g_free (self->group_path);
  g_free (self->value_path);
  g_clear_pointer (&self->event_choices, g_ptr_array_unref);
  g_free (self->output_path);
  g_free (self->coloring_name);
  g_free (self->baseline_name);
  g_free (self->basis);
  g_free (self->ratio_metric_name);
  g_free (self->off_cpu_metric_name);
  g_free (self->metric_name);
  g_free (self->format_name);
}
