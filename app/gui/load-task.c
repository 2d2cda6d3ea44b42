#include "app/gui/load-task.h"

#include "app/common/load.h"
#include "app/gui/descriptor.h"
#include "model/compare/baseline-source.h"

typedef struct
{
  EmberCaptureSet *set;
  char *metric;
  EmberSourceFinder *finder;
  int progress;
} LoadTaskData;

static void
load_task_data_free (gpointer data)
{
  LoadTaskData *load = data;

  ember_capture_set_unref (load->set);
  g_object_unref (load->finder);
  g_free (load->metric);
  g_free (load);
}

bool
ember_file_is_standard_input (GFile *file)
{
  return g_strcmp0 (g_file_peek_path (file), EMBER_STDIN_PATH) == 0;
}

/* Returns a new array of the runs after the first, without references. */
static GPtrArray *
list_more_runs (const GPtrArray *runs)
{
  GPtrArray *files = g_ptr_array_new ();

  for (guint i = 1; i < runs->len; i++)
    g_ptr_array_add (files, g_ptr_array_index (runs, i));
  return files;
}

static EmberProfile *
load_set (LoadTaskData *load, GCancellable *cancellable, GError **error)
{
  const EmberCaptureSet *set = load->set;
  GFile *file = ember_capture_set_get_first (set, EMBER_SIDE_CANDIDATE);
  g_autoptr (GPtrArray) earlier_runs = list_more_runs (set->runs[EMBER_SIDE_BASELINE]);
  g_autoptr (GPtrArray) later_runs = list_more_runs (set->runs[EMBER_SIDE_CANDIDATE]);
  g_autoptr (EmberSourceFinder) baseline_finder = nullptr;

  if (set->baseline_source_root != nullptr)
    {
      baseline_finder = ember_create_baseline_finder (set->baseline_source_root, set->baseline_revision, error);
      if (baseline_finder == nullptr)
        return nullptr;
      ember_source_finder_set_baseline (load->finder, baseline_finder);
    }

  /* Standard input cannot be opened by its path if it is a socket. */
  EmberLoadRequest request = { .file = ember_file_is_standard_input (file) ? nullptr : file,
                               .baseline = ember_capture_set_get_first (set, EMBER_SIDE_BASELINE),
                               .options = { .metric = load->metric, .progress = &load->progress },
                               .more_runs = { earlier_runs, later_runs },
                               .finders = { baseline_finder, load->finder } };
  EmberProfile *profile = ember_load_profile (&request, cancellable, error);
  g_autofree char *failed_name =
      request.failed_file != nullptr ? ember_dup_capture_name (request.failed_file, file) : nullptr;

  if (failed_name != nullptr)
    g_prefix_error (error, "%s: ", failed_name);
  return profile;
}

static void
run_load_task (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = nullptr;
  EmberProfile *profile = load_set (data, cancellable, &error);

  if (profile != nullptr)
    g_task_return_pointer (task, profile, (GDestroyNotify) ember_profile_unref);
  else
    g_task_return_error (task, error);
}

GTask *
ember_load_task_start (EmberCaptureSet *set,
                       const char *metric,
                       EmberSourceFinder *finder,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  const LoadTaskData load = { ember_capture_set_ref (set), g_strdup (metric), g_object_ref (finder), 0 };
  GTask *task = g_task_new (nullptr, cancellable, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (&load, sizeof load), load_task_data_free);
  g_task_run_in_thread (task, run_load_task);
  return task;
}

int
ember_load_task_get_progress (GTask *self)
{
  return g_atomic_int_get (&((LoadTaskData *) g_task_get_task_data (self))->progress);
}
