#include "importers/sources/native-files.h"

#include "importers/io/regular-file.h"
#include "model/source/declarations.h"
#include "model/source/system-code.h"

static constexpr guint MAX_COMPARED_FILES = 50;

typedef struct
{
  const char *path;
  const EmberFunction *function;
  EmberSource *best_source;
  guint best_score;
} FileSearch;

/* Returns the number of trailing path components that `first` and `second` have in common. */
static guint
count_common_components (const char *first, const char *second)
{
  EmberStr a = ember_str (first), b = ember_str (second);
  guint component_count = 0;

  for (; a.length > 0 && b.length > 0 && ember_str_equal (ember_str_get_basename (a), ember_str_get_basename (b));
       component_count++)
    {
      a.length -= MIN (a.length, ember_str_get_basename (a).length + 1);
      b.length -= MIN (b.length, ember_str_get_basename (b).length + 1);
    }
  return component_count;
}

/* Whether a project's file of the same name is likely to be unrelated to `path`. */
static bool
is_ambiguous_by_name (const char *path)
{
  static const char *const library_directories[] = { "site-packages/", "dist-packages/", "/lib/python",
                                                     "node_modules/",  "/pkg/mod/",      "/.cargo/" };

  for (gsize i = 0; i < G_N_ELEMENTS (library_directories); i++)
    if (strstr (path, library_directories[i]) != nullptr)
      return true;
  return g_str_has_suffix (path, "/__init__.py") || g_str_has_suffix (path, "/mod.rs") || ember_is_system_file (path);
}

/* Prefers a longer common suffix, and then a file that declares the function. The system's malloc.c is not the user's,
 * so for a library file an equal name is not sufficient. */
static void
rank_candidates (FileSearch *search, EmberSourceRoot *root, const GPtrArray *candidates)
{
  const bool is_library_file =
      ember_function_is_in_system_module (search->function) || is_ambiguous_by_name (search->path);
  guint n_compared = 0;

  for (guint i = 0; i < candidates->len; i++)
    {
      const guint suffix_length = count_common_components (g_ptr_array_index (candidates, i), search->path);
      const bool can_improve = 2 * suffix_length > search->best_score ||
                               (2 * suffix_length == search->best_score && n_compared++ < MAX_COMPARED_FILES);
      EmberSource *source = can_improve ? ember_source_root_read (root, g_ptr_array_index (candidates, i)) : nullptr;
      const guint score =
          source != nullptr ? 2 * suffix_length + (ember_source_find_declaration (source, search->function) > 0) : 0;

      if (score > search->best_score &&
          (!is_library_file || score > 2 || ember_source_root_get_scan_limit (root) == EMBER_SCAN_LIMIT_USER))
        {
          search->best_source = source;
          search->best_score = score;
        }
    }
}

EmberSource *
ember_native_file_find (const GPtrArray *roots, const char *path, const EmberFunction *function)
{
  FileSearch search = { .path = path, .function = function };

  for (guint i = 0; i < roots->len; i++)
    for (EmberStr suffix = ember_path_get_suffix (ember_str (path)); suffix.length > 0;
         ember_str_take_until (&suffix, '/'))
      {
        g_autoptr (GPtrArray) candidates = ember_source_root_probe (g_ptr_array_index (roots, i), suffix.data);

        rank_candidates (&search, g_ptr_array_index (roots, i), candidates);
      }
  /* An odd score means that the file declares the function, and then the project need not be indexed. */
  for (guint i = 0; i < roots->len && search.best_score % 2 == 0; i++)
    {
      g_autoptr (GPtrArray) candidates =
          ember_source_root_list (g_ptr_array_index (roots, i), path, MAX_COMPARED_FILES);

      rank_candidates (&search, g_ptr_array_index (roots, i), candidates);
    }
  return search.best_source;
}
