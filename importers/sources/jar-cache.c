/* A cache can have thousands of jars, and a class name does not identify its jar. So the search visits first the
 * directories whose names are most similar to the package, and stops at MAX_DIRECTORIES or MAX_JARS. */
#include "importers/sources/jar-cache.h"

#include <glib/gi18n.h>

static constexpr guint MAX_DIRECTORIES = 3000;
static constexpr guint MAX_JARS = 200;
/* Above this depth, a group's directories may have nothing in common with its packages: com/squareup/okhttp3. */
static constexpr guint GROUP_DEPTH = 3;
static constexpr guint MAX_DIRECTORY_DEPTH = 12;

typedef struct Node Node;
struct Node
{
  char *path;
  const char *name;
  const Node *parent;
  guint depth;
  GPtrArray *children; /* nullptr until it is listed */
  EmberSourceRoot *jar;

  /* For the current search. */
  guint similarity;
  bool is_project_version;
};

struct EmberJarCache
{
  GPtrArray *repositories;
  GHashTable *jars_by_package; /* after a failed search, the Node of each jar that has the package */
};

static void
node_free (gpointer data)
{
  Node *node = data;

  g_clear_pointer (&node->children, g_ptr_array_unref);
  g_clear_pointer (&node->jar, ember_source_root_free);
  g_free (node->path);
  g_free (node);
}

static Node *
node_new (const Node *parent, char *path)
{
  Node *node = g_new0 (Node, 1);

  node->path = path;
  node->name = ember_str_get_basename (ember_str (path)).data;
  node->parent = parent;
  node->depth = parent != nullptr ? parent->depth + 1 : 0;
  return node;
}

EmberJarCache *
ember_jar_cache_new (void)
{
  EmberJarCache *self = g_new (EmberJarCache, 1);
  g_autofree char *default_gradle_home = g_build_filename (g_get_home_dir (), ".gradle", nullptr);
  const char *gradle_home = g_getenv ("GRADLE_USER_HOME");

  self->jars_by_package = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  self->repositories = g_ptr_array_new_with_free_func (node_free);
  g_ptr_array_add (self->repositories,
                   node_new (nullptr, g_build_filename (g_get_home_dir (), ".m2/repository", nullptr)));
  g_ptr_array_add (self->repositories,
                   node_new (nullptr, g_build_filename (gradle_home != nullptr ? gradle_home : default_gradle_home,
                                                        "caches/modules-2/files-2.1", nullptr)));
  return self;
}

void
ember_jar_cache_free (EmberJarCache *self)
{
  g_hash_table_unref (self->jars_by_package);
  g_ptr_array_unref (self->repositories);
  g_free (self);
}

static void
list_children (Node *node)
{
  if (node->children != nullptr)
    return;

  g_autoptr (GDir) listing = node->depth < MAX_DIRECTORY_DEPTH ? g_dir_open (node->path, 0, nullptr) : nullptr;

  node->children = g_ptr_array_new_with_free_func (node_free);
  for (const char *name; listing != nullptr && (name = g_dir_read_name (listing)) != nullptr;)
    {
      g_autofree char *path = g_build_filename (node->path, name, nullptr);

      if (ember_is_source_jar (name) || g_file_test (path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (node->children, node_new (node, g_steal_pointer (&path)));
    }
}

static guint
measure_similarity (const char *name, char **package_components)
{
  guint similarity = 0;

  for (; *package_components != nullptr; package_components++)
    {
      if (strlen (*package_components) <= strlen ("com"))
        similarity += (guint) g_str_equal (name, *package_components);
      else if (strstr (name, *package_components) != nullptr)
        similarity += 2;
    }
  return similarity;
}

/* The best node sorts last, since the search pops from the end. */
static int
compare_nodes (gconstpointer a, gconstpointer b)
{
  const Node *first = *(Node *const *) a, *second = *(Node *const *) b;

  if (first->similarity != second->similarity)
    return EMBER_COMPARE (first->similarity, second->similarity);
  if (first->is_project_version != second->is_project_version)
    return EMBER_COMPARE (first->is_project_version, second->is_project_version);
  return strverscmp (first->name, second->name);
}

static EmberSource *
search_jar (Node *node, const EmberJavaFile *file)
{
  g_autoptr (GFile) location = g_file_new_for_path (node->path);
  const Node *version = strstr (node->name, node->parent->name) != nullptr ? node->parent : node->parent->parent;
  EmberSource *source;

  if (node->jar == nullptr)
    node->jar = ember_source_root_new (location, EMBER_SCAN_LIMIT_NEAR, nullptr);
  source = ember_java_file_find (file, node->jar);
  if (source != nullptr && source->version_warning == nullptr && version != nullptr && version->parent != nullptr &&
      !version->is_project_version && version->parent->children->len > 1)
    source->version_warning = g_strdup_printf (
        _ ("This is from %s. Other versions are installed too, and the capture does not say which one ran."),
        node->name);
  return source;
}

static EmberSource *
search_repositories (
    EmberJarCache *self, const EmberJavaFile *file, const EmberProject *project, guint min_similarity, GPtrArray *jars)
{
  g_auto (GStrv) package_components = g_strsplit (file->function->package, ".", -1);
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();
  EmberSource *source = nullptr;

  for (guint repository_index = 0; repository_index < self->repositories->len && source == nullptr; repository_index++)
    {
      guint n_directories = 0, n_jars = 0;

      g_ptr_array_set_size (pending, 0);
      g_ptr_array_add (pending, g_ptr_array_index (self->repositories, repository_index));
      while (pending->len > 0 && source == nullptr && n_directories < MAX_DIRECTORIES && n_jars < MAX_JARS)
        {
          Node *node = g_ptr_array_steal_index (pending, pending->len - 1);

          if (node->similarity < min_similarity && node->depth >= (repository_index == 0 ? GROUP_DEPTH : 1))
            continue;
          if (ember_is_source_jar (node->name))
            {
              source = search_jar (node, file);
              if (source == nullptr && ember_java_file_has_package_in (file, node->jar))
                g_ptr_array_add (jars, node);
              n_jars++;
              continue;
            }
          list_children (node);
          n_directories++;
          for (guint i = 0; i < node->children->len; i++)
            {
              Node *child = g_ptr_array_index (node->children, i);

              child->similarity = node->similarity + measure_similarity (child->name, package_components);
              child->is_project_version = ember_project_mentions_version (project, child->name);
            }
          g_ptr_array_sort (node->children, compare_nodes);
          g_ptr_array_extend (pending, node->children, nullptr, nullptr);
        }
    }
  return source;
}

EmberSource *
ember_jar_cache_find (EmberJarCache *self, const EmberJavaFile *file, const EmberProject *project)
{
  const GPtrArray *cached_jars = g_hash_table_lookup (self->jars_by_package, file->directory);
  EmberSource *source = nullptr;

  for (guint i = 0; cached_jars != nullptr && source == nullptr && i < cached_jars->len; i++)
    source = search_jar (g_ptr_array_index (cached_jars, i), file);
  if (cached_jars != nullptr || *file->directory == '\0')
    return source;

  g_autoptr (GPtrArray) jars = g_ptr_array_new ();

  source = search_repositories (self, file, project, 2, jars);
  if (source == nullptr)
    source = search_repositories (self, file, project, 0, jars);
  if (source == nullptr)
    g_hash_table_insert (self->jars_by_package, g_strdup (file->directory), g_steal_pointer (&jars));
  return source;
}
