#include "importers/sources/finder.h"

#include <glib/gi18n.h>

#include "importers/sources/jar-cache.h"
#include "importers/sources/jdk.h"
#include "importers/sources/native-files.h"
#include "model/source/declarations.h"

struct _EmberFileFinder
{
  GObject parent_instance;

  bool searches_only_roots;
  GFile *directory;
  GStrv pending_roots; /* exchanged atomically, since the main thread must not wait for a search */

  GMutex lock;
  GHashTable
      *source_cache; /* make_cache_key() to nullptr, or to an EmberSource that one of the following fields owns */
  GPtrArray *recorded_sources;
  GPtrArray *user_roots;
  EmberProject *project;
  EmberJdk *jdk;
  EmberJarCache *jar_cache;
};

static void ember_file_finder_iface_init (EmberSourceFinderInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (EmberFileFinder,
                               ember_file_finder,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (EMBER_TYPE_SOURCE_FINDER, ember_file_finder_iface_init))

typedef EmberSource *(*SearchStrategy) (const EmberJavaFile *file, EmberSourceRoot *root);

static EmberSource *
try_roots (const GPtrArray *roots, SearchStrategy strategy, const EmberJavaFile *file)
{
  EmberSource *source = nullptr;

  for (guint i = 0; source == nullptr && i < roots->len; i++)
    source = strategy (file, g_ptr_array_index (roots, i));
  return source;
}

static EmberSource *
search_jars (const EmberJavaFile *file, EmberSourceRoot *root)
{
  return try_roots (ember_source_root_get_jars (root), ember_java_file_find, file);
}

static EmberSource *
try_all_strategies (const GPtrArray *roots, const EmberJavaFile *file)
{
  static const SearchStrategy strategies[] = { ember_java_file_probe, ember_java_file_search, ember_java_file_scan,
                                               search_jars };
  EmberSource *source = nullptr;

  for (gsize i = 0; source == nullptr && i < G_N_ELEMENTS (strategies); i++)
    source = try_roots (roots, strategies[i], file);
  return source;
}

static EmberSource *
find_java_source (EmberFileFinder *self, const EmberProfile *profile, const EmberFunction *function, const char *name)
{
  g_auto (EmberJavaFile) file = ember_java_file_guess (function, name);

  if (file.paths[0] == nullptr)
    return nullptr;

  EmberSource *source = try_all_strategies (self->user_roots, &file);

  if (source != nullptr || self->searches_only_roots)
    return source;
  if (self->jdk == nullptr)
    self->jdk = ember_jdk_new (ember_profile_get_metadata (profile, "java.version"));
  source = ember_jdk_find (self->jdk, &file);
  if (source != nullptr || ember_jdk_owns_package (function->package))
    return source;
  source = try_all_strategies (self->project->roots, &file);
  return source != nullptr ? source : ember_jar_cache_find (self->jar_cache, &file, self->project);
}

static EmberSource *
find_source (EmberFileFinder *self, const EmberProfile *profile, const EmberFunction *function, const char *file)
{
  if (self->searches_only_roots && function->language != EMBER_LANGUAGE_JAVA)
    return ember_native_file_find (self->user_roots, file, function);

  EmberSource *source = g_path_is_absolute (file) ? ember_source_read_file (file) : nullptr;

  if (source != nullptr)
    {
      g_ptr_array_add (self->recorded_sources, source);
      return source;
    }
  if (self->project == nullptr)
    self->project = ember_project_new (self->directory);
  if (function->language == EMBER_LANGUAGE_JAVA)
    return find_java_source (self, profile, function, file);
  source = ember_native_file_find (self->user_roots, file, function);
  return source != nullptr ? source : ember_native_file_find (self->project->roots, file, function);
}

static void
apply_pending_roots (EmberFileFinder *self)
{
  g_auto (GStrv) roots = g_atomic_pointer_exchange (&self->pending_roots, nullptr);

  if (roots == nullptr)
    return;
  g_hash_table_remove_all (self->source_cache);
  g_ptr_array_set_size (self->recorded_sources, 0);
  g_ptr_array_set_size (self->user_roots, 0);
  g_clear_pointer (&self->project, ember_project_free);
  for (char **path = roots; *path != nullptr; path++)
    {
      g_autoptr (GFile) root = g_file_new_for_path (*path);

      g_ptr_array_add (self->user_roots, ember_source_root_new (root, EMBER_SCAN_LIMIT_USER, nullptr));
    }
}

/* Nested classes share their file. Of several files that fit a relative path, the function's name selects one. */
static char *
make_cache_key (const EmberFunction *function, const char *file)
{
  if (function->language == EMBER_LANGUAGE_JAVA && !ember_function_is_generated (function))
    {
      const EmberStr name = ember_function_get_outermost_class (function);

      return g_strdup_printf ("%s/%.*s\n%s", function->package, (int) name.length, name.data, file);
    }
  return g_strconcat (g_path_is_absolute (file) ? "" : function->name, "\n", file, nullptr);
}

static EmberSource *
ember_file_finder_find (EmberSourceFinder *finder,
                        const EmberProfile *profile,
                        const EmberFunction *function,
                        const char *file)
{
  EmberFileFinder *self = EMBER_FILE_FINDER (finder);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const bool is_java = function->language == EMBER_LANGUAGE_JAVA;
  g_autofree char *key = make_cache_key (function, file);
  gpointer source;

  if (!is_java && *file == '\0')
    return nullptr;
  apply_pending_roots (self);
  if (!g_hash_table_lookup_extended (self->source_cache, key, nullptr, &source))
    g_hash_table_insert (self->source_cache, g_steal_pointer (&key),
                         source = find_source (self, profile, function, file));
  return source != nullptr ? ember_source_ref (source) : nullptr;
}

static bool
has_java_source (const GPtrArray *roots, const EmberJavaFile *file)
{
  return try_roots (roots, ember_java_file_probe, file) != nullptr ||
         try_roots (roots, ember_java_file_find, file) != nullptr;
}

static bool
ember_file_finder_is_in_project (EmberSourceFinder *finder, const EmberFunction *function, const char *name)
{
  EmberFileFinder *self = EMBER_FILE_FINDER (finder);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  apply_pending_roots (self);
  if (self->project == nullptr)
    self->project = ember_project_new (self->directory);
  if (function->language != EMBER_LANGUAGE_JAVA)
    return ember_native_file_find (self->user_roots, name, function) != nullptr ||
           ember_native_file_find (self->project->roots, name, function) != nullptr;

  g_auto (EmberJavaFile) file = ember_java_file_guess (function, name);

  return file.paths[0] != nullptr &&
         (has_java_source (self->user_roots, &file) || has_java_source (self->project->roots, &file));
}

static void
ember_file_finder_iface_init (EmberSourceFinderInterface *iface)
{
  iface->is_in_project = ember_file_finder_is_in_project;
  iface->find = ember_file_finder_find;
}

static void
ember_file_finder_finalize (GObject *object)
{
  EmberFileFinder *self = EMBER_FILE_FINDER (object);

  g_hash_table_unref (self->source_cache);
  g_ptr_array_unref (self->recorded_sources);
  g_ptr_array_unref (self->user_roots);
  g_clear_pointer (&self->project, ember_project_free);
  g_clear_pointer (&self->jdk, ember_jdk_free);
  ember_jar_cache_free (self->jar_cache);
  g_strfreev (self->pending_roots);
  g_object_unref (self->directory);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (ember_file_finder_parent_class)->finalize (object);
}

static void
ember_file_finder_class_init (EmberFileFinderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_file_finder_finalize;
}

static void
ember_file_finder_init (EmberFileFinder *self)
{
  g_mutex_init (&self->lock);
  self->source_cache = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
  self->recorded_sources = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_source_unref);
  self->user_roots = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_source_root_free);
  self->jar_cache = ember_jar_cache_new ();
}

EmberFileFinder *
ember_file_finder_new (GFile *capture)
{
  EmberFileFinder *self = g_object_new (EMBER_TYPE_FILE_FINDER, nullptr);

  self->directory = capture != nullptr ? g_file_get_parent (capture) : nullptr;
  if (self->directory == nullptr)
    self->directory = g_file_new_for_path (".");
  return self;
}

void
ember_file_finder_set_roots (EmberFileFinder *self, const char *const *roots)
{
  g_strfreev (g_atomic_pointer_exchange (&self->pending_roots, g_strdupv ((GStrv) roots)));
}

EmberFileFinder *
ember_file_finder_new_for_roots (const char *const *roots)
{
  EmberFileFinder *self = ember_file_finder_new (nullptr);

  self->searches_only_roots = true;
  ember_file_finder_set_roots (self, roots);
  return self;
}
