#include "importers/sources/jdk.h"

#include <glib/gi18n.h>
#include <glob.h>
#include <stdlib.h>

struct EmberJdk
{
  char *recorded_version; /* 21.0.4 or 1.8.0_392; empty if the capture has none */
  char *version;          /* of the selected JDK, in the same form */
  EmberSourceRoot *sources;
};

static char *
dup_version (EmberStr text)
{
  g_autofree char *copy = ember_str_dup (text);

  return g_strndup (copy, strspn (copy, "0123456789._"));
}

static long
get_feature_release (const char *version)
{
  return strtol (g_str_has_prefix (version, "1.") ? version + strlen ("1.") : version, nullptr, 10);
}

static long
measure_distance (const char *recorded_version, const char *version)
{
  if (*recorded_version == '\0' || g_str_equal (recorded_version, version))
    return 0;
  return 1 + labs (get_feature_release (recorded_version) - get_feature_release (version));
}

static void
rank_candidate (EmberJdk *self, const char *home)
{
  static const char *const zip_paths[] = { "lib/src.zip", "src.zip" };
  g_autofree char *release_path = g_build_filename (home, "release", nullptr);
  g_autoptr (EmberSource) release = ember_source_read_file (release_path);
  g_autofree char *version =
      dup_version (ember_str_slice_after (ember_str (release != nullptr ? release->text : ""), "JAVA_VERSION=\""));

  for (gsize i = 0; i < G_N_ELEMENTS (zip_paths); i++)
    {
      g_autoptr (GFile) zip = g_file_new_build_filename (home, zip_paths[i], nullptr);

      if (!g_file_test (g_file_peek_path (zip), G_FILE_TEST_IS_REGULAR) ||
          (self->sources != nullptr && measure_distance (self->recorded_version, version) >=
                                           measure_distance (self->recorded_version, self->version)))
        continue;
      g_clear_pointer (&self->sources, ember_source_root_free);
      g_free (self->version);
      self->sources = ember_source_root_new (zip, EMBER_SCAN_LIMIT_NEAR, nullptr);
      self->version = g_strdup (version);
    }
}

EmberJdk *
ember_jdk_new (const char *jvm_version)
{
  EmberJdk *self = g_new0 (EmberJdk, 1);
  g_autofree char *java = g_find_program_in_path ("java");
  g_autofree char *real_java = java != nullptr ? realpath (java, nullptr) : nullptr;
  EmberStr java_home = ember_str (real_java);
  glob_t homes = {};

  if (strstr (jvm_version, "JRE (") != nullptr)
    jvm_version = strstr (jvm_version, "JRE (") + strlen ("JRE (");
  self->recorded_version = dup_version (ember_str (jvm_version));
  if (g_getenv ("JAVA_HOME") != nullptr)
    rank_candidate (self, g_getenv ("JAVA_HOME"));
  if (ember_str_strip_suffix (&java_home, "/bin/java"))
    {
      g_autofree char *home = ember_str_dup (java_home);

      rank_candidate (self, home);
    }
  glob ("{/usr/lib/jvm,/usr/lib64/jvm,/usr/java,/opt,/opt/java,~/.jdks,~/.gradle/jdks,~/.sdkman/candidates/java}/*",
        GLOB_BRACE | GLOB_TILDE, nullptr, &homes);
  for (gsize i = 0; i < homes.gl_pathc; i++)
    rank_candidate (self, homes.gl_pathv[i]);
  globfree (&homes);
  return self;
}

void
ember_jdk_free (EmberJdk *self)
{
  g_clear_pointer (&self->sources, ember_source_root_free);
  g_free (self->version);
  g_free (self->recorded_version);
  g_free (self);
}

bool
ember_jdk_owns_package (const char *package)
{
  return ember_str_has_any_prefix (ember_str (package), (const char *const[]){ "java.", "jdk.", "sun.", nullptr });
}

EmberSource *
ember_jdk_find (EmberJdk *self, const EmberJavaFile *file)
{
  const char *package = file->function->package;
  const bool may_own =
      ember_jdk_owns_package (package) ||
      ember_str_has_any_prefix (ember_str (package), (const char *const[]){ "javax.", "com.sun.", "org.w3c.",
                                                                            "org.xml.", "org.ietf.", nullptr });
  EmberSource *source = may_own && self->sources != nullptr ? ember_java_file_find (file, self->sources) : nullptr;

  if (source != nullptr && source->version_warning == nullptr && *self->version != '\0' &&
      measure_distance (self->recorded_version, self->version) > 0)
    source->version_warning =
        g_strdup_printf (_ ("This is the source of JDK %s, and the capture is from JDK %s, so the lines may be off."),
                         self->version, self->recorded_version);
  /* JFR instruments some of the JDK's methods with code that has the lines of another file. */
  if (source != nullptr && *self->recorded_version != '\0' && g_str_equal (self->recorded_version, self->version))
    source->is_verified = true;
  return source;
}
