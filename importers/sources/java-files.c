#include "importers/sources/java-files.h"

#include "model/source/declarations.h"

static constexpr guint MAX_SCANNED_FILES = 1000;

static const char *const extensions[] = { ".java", ".kt", ".scala", ".groovy" };

EmberJavaFile
ember_java_file_guess (const EmberFunction *function, const char *file)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  EmberJavaFile self = { function, g_strdelimit (g_strdup (function->package), ".", '/'), nullptr, *file != '\0' };
  const char *slash = *self.directory != '\0' ? "/" : "";
  EmberStr name = ember_str_get_basename (ember_str (file));

  if (!self.has_recorded_name)
    name = ember_function_get_outermost_class (function);

  for (bool has_candidate = name.length > 0 && !ember_function_is_generated (function); has_candidate;
       /* Kotlin puts the top-level functions of Shop.kt in the class ShopKt. */
       has_candidate = !self.has_recorded_name && ember_str_strip_suffix (&name, "Kt"))
    for (gsize i = 0; i < (self.has_recorded_name ? 1 : G_N_ELEMENTS (extensions)); i++)
      {
        g_autofree char *path = g_strdup_printf ("%s%s%.*s%s", self.directory, slash, (int) name.length, name.data,
                                                 self.has_recorded_name ? "" : extensions[i]);

        g_strv_builder_add (paths, path);
      }
  self.paths = g_strv_builder_end (paths);
  return self;
}

void
ember_java_file_clear (EmberJavaFile *self)
{
  g_free (self->directory);
  g_strfreev (self->paths);
}

static bool
is_in_package (const EmberSource *source, const EmberFunction *function)
{
  g_autofree char *package = source != nullptr ? ember_source_dup_package (source) : nullptr;

  return g_strcmp0 (package, function->package) == 0;
}

/* Takes `candidates`, and reads those that end in `path`. */
static EmberSource *
try_candidates (const EmberJavaFile *self, EmberSourceRoot *root, GPtrArray *candidates, const char *path)
{
  g_autoptr (GPtrArray) paths = candidates;

  for (guint i = 0; i < paths->len; i++)
    if (g_str_has_suffix (g_ptr_array_index (paths, i), path))
      {
        EmberSource *source = ember_source_root_read (root, g_ptr_array_index (paths, i));

        if (is_in_package (source, self->function))
          return source;
      }
  return nullptr;
}

EmberSource *
ember_java_file_probe (const EmberJavaFile *self, EmberSourceRoot *root)
{
  EmberSource *source = nullptr;

  for (char **path = self->paths; source == nullptr && *path != nullptr; path++)
    source = try_candidates (self, root, ember_source_root_probe (root, *path), *path);
  return source;
}

EmberSource *
ember_java_file_search (const EmberJavaFile *self, EmberSourceRoot *root)
{
  EmberSource *source = nullptr;

  for (char **path = self->paths; source == nullptr && *path != nullptr; path++)
    {
      /* First those in the package's directory, so that a hundred other files of that name need not be read. */
      source = try_candidates (self, root, ember_source_root_list (root, *path, MAX_SCANNED_FILES), *path);
      /* Then in directories that omit the first components of the package, and last in any directory. */
      for (EmberStr suffix = ember_str (*path);
           source == nullptr && (ember_str_take_until (&suffix, '/'), suffix.length > 0);)
        source =
            try_candidates (self, root, ember_source_root_list (root, suffix.data, MAX_SCANNED_FILES), suffix.data);
    }
  return source;
}

static bool
is_jvm_source (const char *path)
{
  for (gsize i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (g_str_has_suffix (path, extensions[i]))
      return true;
  return false;
}

/* Returns a table from `package/Class` to the EmberSource that declares it, for the directories that end in `suffix`.
 */
static GHashTable *
get_class_table (EmberSourceRoot *root, const char *suffix, bool includes_java)
{
  g_autofree char *key = g_strdup_printf ("%d%s", includes_java, suffix);
  GHashTable *classes = g_hash_table_lookup (ember_source_root_get_class_tables (root), key);

  if (classes != nullptr)
    return classes;
  classes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
  g_hash_table_insert (ember_source_root_get_class_tables (root), g_steal_pointer (&key), classes);

  g_autoptr (GPtrArray) files = ember_source_root_list_directories (root, suffix);

  for (guint i = 0, scanned_count = 0; i < files->len && scanned_count < MAX_SCANNED_FILES; i++)
    {
      const char *path = g_ptr_array_index (files, i);

      if (!is_jvm_source (path) || (!includes_java && g_str_has_suffix (path, ".java")))
        continue;

      EmberSource *source = ember_source_root_read (root, path);

      if (source == nullptr)
        continue;

      g_autofree char *package = ember_source_dup_package (source);
      g_autoptr (GPtrArray) names = ember_source_list_classes (source);

      for (guint j = 0; j < names->len; j++)
        {
          g_autofree char *name = g_strconcat (package, "/", g_ptr_array_index (names, j), nullptr);

          if (!g_hash_table_contains (classes, name))
            g_hash_table_insert (classes, g_steal_pointer (&name), source);
        }
      scanned_count++;
    }
  return classes;
}

/* Kotlin and Scala projects often omit the first components of a package from the directory path. */
EmberSource *
ember_java_file_scan (const EmberJavaFile *self, EmberSourceRoot *root)
{
  if (self->has_recorded_name || self->paths[0] == nullptr)
    return nullptr;

  const EmberStr class_name = ember_function_get_outermost_class (self->function);
  g_autofree char *name =
      g_strdup_printf ("%s/%.*s", self->function->package, (int) class_name.length, class_name.data);

  for (EmberStr suffix = ember_str (self->directory);; ember_str_take_until (&suffix, '/'))
    {
      EmberSource *source =
          g_hash_table_lookup (get_class_table (root, suffix.data, suffix.data == self->directory), name);

      if (source != nullptr || suffix.length == 0)
        return source;
    }
}

bool
ember_java_file_has_package_in (const EmberJavaFile *self, EmberSourceRoot *root)
{
  for (EmberStr suffix = ember_str (self->directory);; ember_str_take_until (&suffix, '/'))
    {
      g_autoptr (GPtrArray) files = ember_source_root_list_directories (root, suffix.data);

      for (guint i = 0; i < files->len; i++)
        if (is_jvm_source (g_ptr_array_index (files, i)) &&
            (suffix.data == self->directory || !g_str_has_suffix (g_ptr_array_index (files, i), ".java")))
          return true;
      if (suffix.length == 0)
        return false;
    }
}

EmberSource *
ember_java_file_find (const EmberJavaFile *self, EmberSourceRoot *root)
{
  EmberSource *source = ember_java_file_search (self, root);

  return source != nullptr ? source : ember_java_file_scan (self, root);
}

GFile *
ember_java_find_package_root (GFile *directory)
{
  const char *path = g_file_peek_path (directory);
  g_autoptr (GDir) listing = path != nullptr ? g_dir_open (path, 0, nullptr) : nullptr;

  for (const char *name; listing != nullptr && (name = g_dir_read_name (listing)) != nullptr;)
    {
      g_autofree char *file = g_build_filename (path, name, nullptr);
      g_autoptr (EmberSource) source = is_jvm_source (name) ? ember_source_read_file (file) : nullptr;

      if (source == nullptr)
        continue;

      g_autofree char *package = g_strdelimit (ember_source_dup_package (source), ".", '/');
      EmberStr prefix = ember_str (path);

      if (ember_str_strip_suffix (&prefix, package) && ember_str_has_suffix (prefix, "/"))
        {
          g_autofree char *root_path = ember_str_dup (prefix);

          return g_file_new_for_path (root_path);
        }
    }
  return g_object_ref (directory);
}
