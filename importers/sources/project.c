#include "importers/sources/project.h"

#include <unistd.h>

static constexpr guint MAX_ANCESTOR_LEVELS = 12;
/* Without a project marker, the conventional source directories are still probed this many levels up, as for a capture
 * in out/ or logs/. */
static constexpr guint MAX_PROBED_LEVELS = 2;

static const char *const build_files[] = {
  "pom.xml", "build.gradle", "build.gradle.kts", "gradle.properties", "gradle/libs.versions.toml", "build.sbt", nullptr
};
static const char *const project_markers[] = { ".git",         ".hg",         "settings.gradle", "settings.gradle.kts",
                                               "build.xml",    "meson.build", "CMakeLists.txt",  "Makefile",
                                               "configure.ac", "Cargo.toml",  "go.mod",          "package.json",
                                               nullptr };

static bool
has_any_file (const char *directory, const char *const *names)
{
  for (; *names != nullptr; names++)
    {
      g_autofree char *path = g_build_filename (directory, *names, nullptr);

      if (access (path, F_OK) == 0)
        return true;
    }
  return false;
}

static void
read_build_files (EmberProject *self, const char *directory)
{
  for (const char *const *name = build_files; *name != nullptr; name++)
    {
      g_autofree char *path = g_build_filename (directory, *name, nullptr);
      g_autoptr (EmberSource) file = ember_source_read_file (path);

      if (file != nullptr)
        g_string_append (self->build_files, file->text);
    }
}

/* A home directory can be a git checkout too. */
static bool
is_shared_directory (const char *directory)
{
  return g_str_equal (directory, "/") || g_str_equal (directory, g_get_home_dir ()) ||
         g_str_equal (directory, g_get_tmp_dir ());
}

EmberProject *
ember_project_new (GFile *start)
{
  EmberProject *self = g_new (EmberProject, 1);
  g_autoptr (GFile) directory = g_object_ref (start);
  g_autofree char *indexed_directory = nullptr;

  *self =
      (EmberProject){ g_ptr_array_new_with_free_func ((GDestroyNotify) ember_source_root_free), g_string_new ("\n") };
  for (guint level = 0; directory != nullptr && level < MAX_ANCESTOR_LEVELS; level++)
    {
      g_autoptr (GFile) current = g_steal_pointer (&directory);
      const char *path = g_file_peek_path (current);
      const bool is_last_level = path == nullptr || is_shared_directory (path);
      const bool is_project =
          !is_last_level && (has_any_file (path, build_files) || has_any_file (path, project_markers));

      if (!is_project && (level == 0 || (level <= MAX_PROBED_LEVELS && indexed_directory == nullptr)))
        g_ptr_array_add (self->roots,
                         ember_source_root_new (current, level == 0 ? EMBER_SCAN_LIMIT_NEAR : EMBER_SCAN_LIMIT_NONE,
                                                indexed_directory));
      if (is_project)
        {
          g_ptr_array_add (self->roots, ember_source_root_new (current, EMBER_SCAN_LIMIT_PROJECT, indexed_directory));
          read_build_files (self, path);
          g_free (indexed_directory);
          indexed_directory = g_strdup (path);
        }
      if (!is_last_level && !has_any_file (path, (const char *const[]){ ".git/HEAD", ".hg", nullptr }))
        directory = g_file_get_parent (current);
    }
  return self;
}

void
ember_project_free (EmberProject *self)
{
  g_ptr_array_unref (self->roots);
  g_string_free (self->build_files, true);
  g_free (self);
}

static bool
continues_version (char byte)
{
  return g_ascii_isalnum (byte) || byte == '.' || byte == '-';
}

bool
ember_project_mentions_version (const EmberProject *self, const char *version)
{
  for (const char *match = self->build_files->str;
       ember_is_digit (*version) && (match = strstr (match, version)) != nullptr; match++)
    if (!continues_version (match[-1]) && !continues_version (match[strlen (version)]))
      return true;
  return false;
}
