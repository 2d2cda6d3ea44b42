#include "app/common/load.h"

#include <glib/gi18n.h>

#include "app/common/settings.h"
#include "model/compare/comparison.h"
#include "model/store/merged-threads.h"

char *
ember_dup_capture_name (GFile *file, GFile *other_file)
{
  if (file == nullptr)
    return g_strdup (_ ("standard input"));

  g_autofree char *name = g_file_get_basename (file);
  g_autofree char *other_name = other_file != nullptr ? g_file_get_basename (other_file) : nullptr;
  g_autoptr (GFile) directory = g_file_get_parent (file);

  if (directory == nullptr || g_strcmp0 (name, other_name) != 0)
    return ember_str_to_text (ember_str (name));

  g_autofree char *directory_name = g_file_get_basename (directory);
  g_autofree char *path = g_build_filename (directory_name, name, nullptr);

  return ember_str_to_text (ember_str (path));
}

static EmberProfile *
import_side (GFile *file, const EmberImportOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberProfile) profile = ember_import (file, options, cancellable, error);

  if (profile == nullptr || profile->metrics->len > 0)
    return g_steal_pointer (&profile);
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND, ember_profile_get_empty_reason (profile));
  return nullptr;
}

static void
capture_clear (gpointer data)
{
  EmberCapture *capture = data;

  ember_profile_unref (capture->profile);
  g_free ((char *) capture->name);
}

/* Returns the name of the file at `index` of `files`, with as many directories as distinguish it from the others. */
static char *
dup_unique_name (const GPtrArray *files, guint index)
{
  GFile *file = g_ptr_array_index (files, index);

  if (file == nullptr)
    return ember_dup_capture_name (nullptr, nullptr);

  g_autofree char *path = g_file_is_native (file) ? g_file_get_path (file) : g_file_get_uri (file);
  const char *suffix = strrchr (path, '/') != nullptr ? strrchr (path, '/') : path;

  for (guint i = 0; i < files->len; i++)
    {
      const char *other_path = files->pdata[i] != nullptr ? g_file_peek_path (files->pdata[i]) : nullptr;

      while (other_path != nullptr && suffix > path && g_str_has_suffix (other_path, suffix) &&
             !g_str_equal (other_path, path))
        suffix = g_strrstr_len (path, suffix - path, "/") != nullptr ? g_strrstr_len (path, suffix - path, "/") : path;
    }
  return ember_str_to_text (ember_str (suffix + (*suffix == '/')));
}

/* Returns a new array with the GFile of each run of `side`, without references. Standard input is nullptr. */
static GPtrArray *
list_runs (const EmberLoadRequest *self, EmberComparisonSide side)
{
  GPtrArray *files = g_ptr_array_new ();

  if (side == EMBER_SIDE_BASELINE && self->baseline == nullptr)
    return files;
  g_ptr_array_add (files, side == EMBER_SIDE_BASELINE ? self->baseline : self->file);
  if (self->more_runs[side] != nullptr)
    g_ptr_array_extend (files, self->more_runs[side], nullptr, nullptr);
  return files;
}

/* Returns a new array of EmberCapture with the runs of `side`. */
static GArray *
import_runs (EmberLoadRequest *self,
             const EmberImportOptions *options,
             EmberComparisonSide side,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GPtrArray) files = list_runs (self, side);
  const guint n_runs = files->len;
  g_autoptr (GArray) captures = g_array_new (false, false, sizeof (EmberCapture));

  g_array_set_clear_func (captures, capture_clear);
  if (n_runs > EMBER_MAX_MERGED_CAPTURES)
    {
      g_set_error (error, EMBER_ERROR, EMBER_ERROR_LIMIT, _ ("There are %u files, and the limit is %u"), n_runs,
                   EMBER_MAX_MERGED_CAPTURES);
      return nullptr;
    }
  g_ptr_array_extend_and_steal (
      files, list_runs (self, side == EMBER_SIDE_BASELINE ? EMBER_SIDE_CANDIDATE : EMBER_SIDE_BASELINE));
  for (guint i = 0; i < n_runs; i++)
    {
      GFile *file = g_ptr_array_index (files, i);
      /* An idle host is a part of a fleet, but not a run that can be compared. */
      EmberProfile *profile = self->baseline != nullptr ? import_side (file, options, cancellable, error)
                                                        : ember_import (file, options, cancellable, error);

      if (profile == nullptr)
        {
          self->failed_file = file != self->file ? file : nullptr;
          return nullptr;
        }
      g_array_append_vals (captures, &(EmberCapture){ profile, dup_unique_name (files, i) }, 1);
    }
  return g_steal_pointer (&captures);
}

EmberProfile *
ember_load_profile (EmberLoadRequest *self, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) located_binaries = ember_settings_dup_paths (EMBER_KEY_LOCATED_BINARIES);
  EmberImportOptions options = self->options;

  options.located_binaries = located_binaries;
  if (self->baseline == nullptr &&
      (self->more_runs[EMBER_SIDE_CANDIDATE] == nullptr || self->more_runs[EMBER_SIDE_CANDIDATE]->len == 0))
    return ember_import (self->file, &options, cancellable, error);

  g_autoptr (GArray) before = import_runs (self, &options, EMBER_SIDE_BASELINE, cancellable, error);
  g_autoptr (GArray) after =
      before != nullptr ? import_runs (self, &options, EMBER_SIDE_CANDIDATE, cancellable, error) : nullptr;

  if (after == nullptr)
    return nullptr;
  return ember_comparison_build (
      &(EmberComparisonSpec){ .baseline = { (const EmberCapture *) (gpointer) before->data, before->len },
                              .candidate = { &g_array_index (after, EmberCapture, 0), after->len },
                              .metric = self->options.metric,
                              .finders = { self->finders[0], self->finders[1] } },
      cancellable, error);
}
