#include "app/common/capture-set.h"

#include <glib/gi18n.h>

#include "app/common/load.h"
#include "importers/sources/finder.h"
#include "model/base/error.h"

EmberCaptureSet *
ember_capture_set_new (GFile *file, GFile *baseline)
{
  GFile *const first_files[] = { [EMBER_SIDE_BASELINE] = baseline, [EMBER_SIDE_CANDIDATE] = file };
  EmberCaptureSet *self = g_atomic_rc_box_new0 (EmberCaptureSet);

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      self->runs[side] = g_ptr_array_new_with_free_func (g_object_unref);
      if (first_files[side] != nullptr)
        g_ptr_array_add (self->runs[side], g_object_ref (first_files[side]));
    }
  return self;
}

EmberCaptureSet *
ember_capture_set_ref (EmberCaptureSet *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
capture_set_finalize (gpointer data)
{
  EmberCaptureSet *self = data;

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    g_ptr_array_unref (self->runs[side]);
  g_free (self->baseline_source_root);
  g_free (self->baseline_revision);
}

void
ember_capture_set_unref (EmberCaptureSet *self)
{
  g_atomic_rc_box_release_full (self, capture_set_finalize);
}

bool
ember_capture_set_equal (const EmberCaptureSet *a, const EmberCaptureSet *b)
{
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      if (a->runs[side]->len != b->runs[side]->len)
        return false;
      for (guint i = 0; i < a->runs[side]->len; i++)
        if (!g_file_equal (g_ptr_array_index (a->runs[side], i), g_ptr_array_index (b->runs[side], i)))
          return false;
    }
  return g_strcmp0 (a->baseline_source_root, b->baseline_source_root) == 0 &&
         g_strcmp0 (a->baseline_revision, b->baseline_revision) == 0;
}

GFile *
ember_capture_set_get_first (const EmberCaptureSet *self, EmberComparisonSide side)
{
  return self->runs[side]->len > 0 ? g_ptr_array_index (self->runs[side], 0) : nullptr;
}

char *
ember_capture_set_describe_side (const EmberCaptureSet *self, EmberComparisonSide side)
{
  const EmberComparisonSide other_side = side == EMBER_SIDE_BASELINE ? EMBER_SIDE_CANDIDATE : EMBER_SIDE_BASELINE;
  g_autofree char *name =
      ember_dup_capture_name (ember_capture_set_get_first (self, side), ember_capture_set_get_first (self, other_side));

  if (self->runs[side]->len == 1)
    return g_steal_pointer (&name);
  return g_strdup_printf (_ ("%s and %u more"), name, self->runs[side]->len - 1);
}

void
ember_append_files (GPtrArray *target, const GPtrArray *files)
{
  for (guint i = 0; i < files->len; i++)
    g_ptr_array_add (target, g_object_ref (g_ptr_array_index (files, i)));
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

bool
ember_append_directory_files (GPtrArray *files, const char *directory, GError **error)
{
  g_autoptr (GDir) listing = g_dir_open (directory, 0, error);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  const guint n_files = files->len;

  if (listing == nullptr)
    return false;
  for (const char *name = g_dir_read_name (listing); name != nullptr; name = g_dir_read_name (listing))
    if (*name != '.')
      g_ptr_array_add (paths, g_build_filename (directory, name, nullptr));
  g_ptr_array_sort (paths, compare_paths);
  for (guint i = 0; i < paths->len; i++)
    if (g_file_test (g_ptr_array_index (paths, i), G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add (files, g_file_new_for_path (g_ptr_array_index (paths, i)));
  if (files->len > n_files)
    return true;

  g_autofree char *name = ember_str_to_text (ember_str (directory));

  g_set_error (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT, _ ("The directory “%s” has no files"), name);
  return false;
}

/* Writes the files under `directory` at a git `revision` to a temporary archive. */
static GFile *
archive_revision (const char *directory, const char *revision, GError **error)
{
  if (*revision == '-')
    {
      g_set_error (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT, _ ("“%s” is not a git revision"), revision);
      return nullptr;
    }

  g_autoptr (GFileIOStream) stream = nullptr;
  g_autoptr (GFile) archive = g_file_new_tmp ("emberline-XXXXXX.zip", &stream, error);

  if (archive == nullptr)
    return nullptr;

  g_autoptr (GSubprocess) git =
      g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, error, "git", "-C", directory, "archive", "--format=zip", "-0",
                        "--output", g_file_peek_path (archive), revision, nullptr);

  if (git != nullptr && g_subprocess_wait_check (git, nullptr, error))
    return g_steal_pointer (&archive);

  g_autofree char *name = ember_str_to_text (ember_str (directory));

  g_prefix_error (error, _ ("git could not read the revision “%s” in %s: "), revision, name);
  g_file_delete (archive, nullptr, nullptr);
  return nullptr;
}

static void
delete_archive (gpointer archive)
{
  g_file_delete (archive, nullptr, nullptr);
  g_object_unref (archive);
}

EmberSourceFinder *
ember_create_baseline_finder (const char *root, const char *revision, GError **error)
{
  if (revision == nullptr)
    return EMBER_SOURCE_FINDER (ember_file_finder_new_for_roots ((const char *const[]){ root, nullptr }));

  GFile *archive = archive_revision (root, revision, error);

  if (archive == nullptr)
    return nullptr;

  EmberFileFinder *finder =
      ember_file_finder_new_for_roots ((const char *const[]){ g_file_peek_path (archive), nullptr });

  g_object_set_data_full (G_OBJECT (finder), "ember-revision-archive", archive, delete_archive);
  return EMBER_SOURCE_FINDER (finder);
}
