#include "model/source/libraries.h"

#include "model/base/pattern-set.h"
#include "model/store/short-names.h"

typedef enum : guint8
{
  LIST_RUNTIME_PACKAGES,
  LIST_RUNTIME_NAMESPACES,
  LIST_PACKAGES,
  LIST_MODULES,
  LIST_FUNCTIONS,
  LIST_FILES,
  N_LISTS,
} List;

static gpointer
load_lists (gpointer user_data)
{
  static const char text[] = {
#embed "../../resources/library-code.ini"
  };
  static const char *const keys[N_LISTS][2] = {
    [LIST_RUNTIME_PACKAGES] = { "runtime", "packages" },
    [LIST_PACKAGES] = { "library", "packages" },
    [LIST_MODULES] = { "library", "modules" },
    [LIST_FUNCTIONS] = { "library", "functions" },
    [LIST_RUNTIME_NAMESPACES] = { "runtime", "namespaces" },
    [LIST_FILES] = { "dependency", "files" },
  };
  static EmberPatternSet *lists[N_LISTS];
  g_autoptr (GKeyFile) table = g_key_file_new ();

  g_key_file_load_from_data (table, text, sizeof text, G_KEY_FILE_NONE, nullptr);
  for (guint i = 0; i < N_LISTS; i++)
    {
      g_autofree char *patterns = g_key_file_get_value (table, keys[i][0], keys[i][1], nullptr);

      g_assert (patterns != nullptr);
      lists[i] = ember_pattern_set_new (patterns);
    }
  return (gpointer) lists;
}

static bool
list_has (List list, const char *text)
{
  static GOnce once = G_ONCE_INIT;
  EmberPatternSet **lists = (EmberPatternSet **) g_once (&once, load_lists, nullptr);

  return ember_pattern_set_matches (lists[list], text);
}

/* Tries each enclosing package. A Rust method of a primitive type is in that of its trait. */
static bool
list_has_package (List list, const EmberFunction *function)
{
  g_autofree char *rust_path = *function->name == '<' ? ember_name_simplify (function->name) : nullptr;
  char prefix[128];

  g_strlcpy (prefix, rust_path != nullptr ? rust_path : function->name, sizeof prefix);
  for (char *end = strpbrk (prefix, ".:"); end != nullptr; end = strchr (end + 1, '.'))
    {
      const char separator = *end;

      *end = '\0';
      if (list_has (list, prefix))
        return true;
      *end = separator;
    }
  return false;
}

bool
ember_library_table_has_runtime (const EmberFunction *function)
{
  return list_has_package (function->language == EMBER_LANGUAGE_JAVA ? LIST_RUNTIME_PACKAGES : LIST_RUNTIME_NAMESPACES,
                           function);
}

bool
ember_library_table_has_package (const EmberFunction *function)
{
  return list_has_package (LIST_PACKAGES, function);
}

bool
ember_library_table_has_module (const EmberFunction *function)
{
  return list_has (LIST_MODULES, function->module_path) || list_has (LIST_MODULES, function->module);
}

bool
ember_library_table_has_symbol (const EmberFunction *function)
{
  return list_has (LIST_FUNCTIONS, function->name);
}

bool
ember_library_table_has_file (const char *path)
{
  return list_has (LIST_FILES, path);
}
