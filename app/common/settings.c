#include "app/common/settings.h"

/* The schema is in the program's directory in a build tree, and under the prefix once installed. */
static GSettingsSchema *
find_schema (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", nullptr);
  g_autofree char *program_directory = g_path_get_dirname (program != nullptr ? program : "");
  const char *const directories[] = { program_directory, EMBER_SCHEMADIR };
  GSettingsSchema *schema = nullptr;

  for (gsize i = 0; schema == nullptr && i < G_N_ELEMENTS (directories); i++)
    {
      g_autoptr (GSettingsSchemaSource) source = g_settings_schema_source_new_from_directory (
          directories[i], g_settings_schema_source_get_default (), true, nullptr);

      schema = source != nullptr ? g_settings_schema_source_lookup (source, EMBER_APP_ID, true) : nullptr;
    }
  return schema;
}

GSettings *
ember_settings_get (void)
{
  static GSettings *settings;

  if (settings == nullptr)
    {
      g_autoptr (GSettingsSchema) schema = find_schema ();

      settings = schema != nullptr ? g_settings_new_full (schema, nullptr, nullptr) : nullptr;
    }
  return settings;
}

GStrv
ember_settings_dup_paths (const char *key)
{
  if (ember_settings_get () == nullptr)
    return g_new0 (char *, 1);

  g_autoptr (GVariant) paths = g_settings_get_value (ember_settings_get (), key);

  return g_variant_dup_bytestring_array (paths, nullptr);
}

GStrv
ember_settings_dup_source_roots (void)
{
  return ember_settings_dup_paths (EMBER_KEY_SOURCE_ROOTS);
}

static void
change_paths (const char *key, const char *path, bool is_added)
{
  g_auto (GStrv) old_paths = ember_settings_dup_paths (key);
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();

  if (is_added)
    g_ptr_array_add (paths, (gpointer) path);
  for (char **old_path = old_paths; *old_path != nullptr; old_path++)
    if (!g_str_equal (*old_path, path))
      g_ptr_array_add (paths, *old_path);
  if (ember_settings_get () != nullptr)
    g_settings_set_value (ember_settings_get (), key,
                          g_variant_new_bytestring_array ((const char *const *) paths->pdata, paths->len));
}

void
ember_settings_add_path (const char *key, const char *path)
{
  change_paths (key, path, true);
}

void
ember_settings_remove_path (const char *key, const char *path)
{
  change_paths (key, path, false);
}

static const char *
get_override_key (bool is_own)
{
  return is_own ? "own-code" : "library-code";
}

GStrv
ember_settings_dup_overrides (bool is_own)
{
  if (ember_settings_get () == nullptr)
    return g_new0 (char *, 1);
  return g_settings_get_strv (ember_settings_get (), get_override_key (is_own));
}

static void
change_overrides (const char *name, bool is_own, bool is_added)
{
  g_auto (GStrv) old_names = ember_settings_dup_overrides (is_own);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  if (ember_settings_get () == nullptr || g_strv_contains ((const char *const *) old_names, name) == is_added)
    return;
  for (char **old_name = old_names; *old_name != nullptr; old_name++)
    if (!g_str_equal (*old_name, name))
      g_ptr_array_add (names, *old_name);
  if (is_added)
    g_ptr_array_add (names, (gpointer) name);
  g_settings_set_value (ember_settings_get (), get_override_key (is_own),
                        g_variant_new_strv ((const char *const *) names->pdata, names->len));
}

void
ember_settings_add_override (const char *name, bool is_own)
{
  change_overrides (name, !is_own, false);
  change_overrides (name, is_own, true);
}

void
ember_settings_remove_override (const char *name, bool is_own)
{
  change_overrides (name, is_own, false);
}
