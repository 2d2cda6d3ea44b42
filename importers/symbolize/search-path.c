#include "importers/symbolize/search-path.h"

#include "importers/io/regular-file.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

static constexpr guint MAX_PARENT_DIRECTORIES = 3;
/* The build id that perf records is padded with zeros to this length, which is that of SHA-1. */
static constexpr gsize PADDED_BUILD_ID_LENGTH = 40;

struct EmberSearchPath
{
  char *capture_directory;
  char *symfs;
  GStrv located_paths;
};

EmberSearchPath *
ember_search_path_new (const EmberImport *import)
{
  EmberSearchPath *self = g_new0 (EmberSearchPath, 1);
  const char *path = import->file != nullptr ? g_file_peek_path (import->file) : nullptr;

  if (import->file == nullptr)
    self->capture_directory = g_get_current_dir ();
  else if (path != nullptr)
    self->capture_directory = g_file_test (path, G_FILE_TEST_IS_DIR) ? g_strdup (path) : g_path_get_dirname (path);
  self->symfs = g_strdup (import->options.symfs);
  self->located_paths = g_strdupv (import->options.located_binaries);
  return self;
}

void
ember_search_path_free (EmberSearchPath *self)
{
  g_strfreev (self->located_paths);
  g_free (self->symfs);
  g_free (self->capture_directory);
  g_free (self);
}

/* Adds each suffix of `path` under `directory`, the longest first. */
static void
add_suffixes (GPtrArray *paths, const char *directory, const char *path)
{
  for (EmberStr suffix = ember_path_get_suffix (ember_str (path));
       ember_str_take_until (&suffix, '/'), suffix.length > 0;)
    g_ptr_array_add (paths, g_strdup_printf ("%s/%.*s", directory, (int) suffix.length, suffix.data));
}

/* A build id from a capture becomes part of a path. */
static bool
is_valid_build_id (const char *build_id)
{
  return strlen (build_id) > 2 && build_id[strspn (build_id, "0123456789abcdef")] == '\0';
}

/* perf's cache has a directory for each build, and formerly had a link to the file. */
static void
add_cached_files (GPtrArray *paths, const char *build_id, const char *name)
{
  if (!is_valid_build_id (build_id))
    return;

  char *entry = g_strdup_printf ("%s/.debug/.build-id/%.2s/%s", g_get_home_dir (), build_id, build_id + 2);

  g_ptr_array_add (paths, g_build_filename (entry, name, nullptr));
  g_ptr_array_add (paths, entry);
  if (strlen (build_id) == PADDED_BUILD_ID_LENGTH && g_str_has_suffix (build_id, "00000000"))
    for (gsize length = 16; length <= 32; length += 16)
      g_ptr_array_add (paths, g_strdup_printf ("%s/.debug/.build-id/%.2s/%.*s/%s", g_get_home_dir (), build_id,
                                               (int) length - 2, build_id + 2, name));
}

/* A file that the user has located may have any name if its build id can be verified. The other binaries of a program
 * are usually in the same directory. */
static void
add_located_files (GPtrArray *paths, const EmberSearchPath *self, const char *path, const char *build_id)
{
  for (GStrv located = self->located_paths; located != nullptr && *located != nullptr; located++)
    {
      g_autofree char *directory = g_path_get_dirname (*located);

      if (*build_id != '\0')
        g_ptr_array_add (paths, g_strdup (*located));
      g_ptr_array_add (paths, g_strdup_printf ("%s/%s", directory, ember_str_get_basename (ember_str (path)).data));
    }
}

GPtrArray *
ember_search_path_list_binaries (const EmberSearchPath *self, const char *recorded_path, const char *build_id)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  EmberStr existing_path = ember_str (recorded_path);

  ember_str_strip_suffix (&existing_path, " (deleted)");

  g_autofree char *path = ember_str_dup (existing_path);

  if (self != nullptr && self->symfs != nullptr)
    add_suffixes (paths, self->symfs, path);
  if (*path == '/')
    g_ptr_array_add (paths, g_strdup (path));
  add_cached_files (paths, build_id, *path == '/' ? "elf" : "vdso");
  if (self == nullptr)
    return paths;

  g_autofree char *directory = g_strdup (self->capture_directory);

  for (guint i = 0; directory != nullptr && i <= MAX_PARENT_DIRECTORIES && !g_str_equal (directory, "/"); i++)
    {
      g_autofree char *current_directory = g_steal_pointer (&directory);

      add_suffixes (paths, current_directory, path);
      directory = g_path_get_dirname (current_directory);
    }
  add_located_files (paths, self, path, build_id);
  return paths;
}

/* Adds the paths that gdb and perf search under the system's debug directory, which is under `root`. */
static void
add_system_debug_files (GPtrArray *paths, const char *root, const char *path, const char *build_id, const char *link)
{
  g_autofree char *directory = g_path_get_dirname (path);

  if (is_valid_build_id (build_id))
    g_ptr_array_add (
        paths, g_strdup_printf ("%s" SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root, build_id, build_id + 2));
  if (link != nullptr)
    g_ptr_array_add (paths, g_strconcat (root, SYSTEM_DEBUG_DIRECTORY, directory, "/", link, nullptr));
  g_ptr_array_add (paths, g_strconcat (root, SYSTEM_DEBUG_DIRECTORY, path, ".debug", nullptr));
  g_ptr_array_add (paths, g_strconcat (root, SYSTEM_DEBUG_DIRECTORY, path, nullptr));
}

GPtrArray *
ember_search_path_list_debug_files (const EmberSearchPath *self,
                                    const char *recorded_path,
                                    const char *build_id,
                                    const char *link)
{
  g_autoptr (GPtrArray) binaries = ember_search_path_list_binaries (self, recorded_path, build_id);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  if (self != nullptr && self->symfs != nullptr)
    add_system_debug_files (paths, self->symfs, recorded_path, build_id, link);
  add_system_debug_files (paths, "", recorded_path, build_id, link);
  add_cached_files (paths, build_id, "debug");
  if (*build_id != '\0')
    g_ptr_array_add (paths,
                     g_build_filename (g_get_user_cache_dir (), "debuginfod_client", build_id, "debuginfo", nullptr));
  for (guint i = 0; i < binaries->len; i++)
    {
      const char *binary = g_ptr_array_index (binaries, i);
      g_autofree char *directory = g_path_get_dirname (binary);

      g_ptr_array_add (paths, g_strconcat (binary, ".debug", nullptr));
      if (link != nullptr)
        {
          g_ptr_array_add (paths, g_build_filename (directory, link, nullptr));
          g_ptr_array_add (paths, g_build_filename (directory, ".debug", link, nullptr));
        }
      /* Another copy of the binary may be unstripped. */
      if (*build_id != '\0')
        g_ptr_array_add (paths, g_strdup (binary));
    }
  return paths;
}
