#include "model/query/own-code.h"

#include "model/base/hash.h"
#include "model/source/declarations.h"
#include "model/source/libraries.h"

struct EmberOwnCode
{
  EmberProfile *profile;
  EmberSourceFinder *finder;
  GStrv own_overrides;
  GStrv library_overrides;

  GMutex lock;
  bool is_scanned;
  bool has_project_files;       /* of a language other than Java */
  GHashTable *project_prefixes; /* the first two components of the Java packages in the project */
  EmberMap is_in_project;       /* by get_unit_key() */
  EmberMap is_own;              /* by function and file */
  EmberMap is_library_module;   /* by the address of the interned path */
};

EmberOwnCode *
ember_own_code_new (EmberProfile *profile,
                    EmberSourceFinder *finder,
                    const char *const *own_overrides,
                    const char *const *library_overrides)
{
  EmberOwnCode *self = g_atomic_rc_box_new0 (EmberOwnCode);

  self->profile = ember_profile_ref (profile);
  g_set_object (&self->finder, finder);
  self->own_overrides = g_strdupv ((GStrv) own_overrides);
  self->library_overrides = g_strdupv ((GStrv) library_overrides);
  self->project_prefixes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
  g_mutex_init (&self->lock);
  return self;
}

static void
own_code_finalize (gpointer data)
{
  EmberOwnCode *self = data;

  g_mutex_clear (&self->lock);
  ember_map_clear (&self->is_library_module);
  ember_map_clear (&self->is_own);
  ember_map_clear (&self->is_in_project);
  g_hash_table_unref (self->project_prefixes);
  g_strfreev (self->library_overrides);
  g_strfreev (self->own_overrides);
  g_clear_object (&self->finder);
  ember_profile_unref (self->profile);
}

EmberOwnCode *
ember_own_code_ref (EmberOwnCode *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_own_code_unref (EmberOwnCode *self)
{
  g_atomic_rc_box_release_full (self, own_code_finalize);
}

bool
ember_own_code_is_for_profile (const EmberOwnCode *self, const EmberProfile *profile)
{
  return self->profile == profile;
}

/* Whether `text` starts with `prefix`, and a component ends there. */
static bool
has_component_prefix (const char *text, const char *prefix, const char *separators)
{
  const gsize length = strlen (prefix);

  return length > 0 && strncmp (text, prefix, length) == 0 &&
         (strchr (separators, text[length]) != nullptr || strchr (separators, prefix[length - 1]) != nullptr);
}

/* Returns the length of the longest of `overrides` that matches, or 0. */
static gsize
match_overrides (char *const *overrides, const EmberFunction *function, const char *file)
{
  gsize max_length = 0;

  for (; overrides != nullptr && *overrides != nullptr; overrides++)
    if (has_component_prefix (function->name + strspn (function->name, "<&"), *overrides, ".:$/<") ||
        g_str_equal (function->module, *overrides) || has_component_prefix (function->module_path, *overrides, "/") ||
        has_component_prefix (file, *overrides, "/"))
      max_length = MAX (max_length, strlen (*overrides));
  return max_length;
}

static char *
dup_source_path (const EmberFrame *frame, const EmberFunction *function)
{
  return *frame->file != '\0' ? g_strdup (frame->file) : ember_str_dup (ember_function_get_script (function, nullptr));
}

static char *
dup_package_prefix (const EmberFunction *function)
{
  const char *dot = strchr (function->package, '.');

  if (dot == nullptr)
    return g_strdup (function->package);
  return g_strndup (function->package, (gsize) (dot + 1 - function->package) + strcspn (dot + 1, "."));
}

static bool
can_be_own (const EmberFrame *frame, const EmberFunction *function, const char *path)
{
  if (function->language == EMBER_LANGUAGE_JAVA)
    return !ember_function_is_generated (function) && !ember_library_table_has_runtime (function);
  if (function->language == EMBER_LANGUAGE_NONE || frame->kind == EMBER_FRAME_KIND_KERNEL ||
      frame->kind == EMBER_FRAME_KIND_VM)
    return false;
  /* A file says more than a name: own code is inlined into the standard library's templates. */
  return *path != '\0' ? !ember_library_table_has_file (path) : !ember_library_table_has_runtime (function);
}

/* Returns the key of the code that shares one lookup of source: a file, a class, or a package of a known library. */
static guint64
get_unit_key (const EmberFunction *function, const char *path)
{
  if (function->language != EMBER_LANGUAGE_JAVA)
    return ember_hash (ember_str (path));
  if (ember_library_table_has_package (function))
    return (guintptr) function->package;
  return ember_hash_pair (ember_hash (ember_function_get_outermost_class (function)), (guintptr) function->package);
}

static bool
is_in_project (EmberOwnCode *self, const EmberFunction *function, const char *path)
{
  if (self->finder == nullptr || (function->language != EMBER_LANGUAGE_JAVA && *path == '\0'))
    return false;

  const guint64 key = get_unit_key (function, path);
  const guint32 cached = ember_map_lookup (&self->is_in_project, key);

  if (cached != EMBER_NONE)
    return cached;
  return ember_map_add (&self->is_in_project, key, ember_source_finder_is_in_project (self->finder, function, path));
}

/* Finds which code has source in the project. Code with debug data is left out: its recorded paths say enough, and a
 * source root seldom has all of its directories. */
static void
scan_project (EmberOwnCode *self)
{
  const EmberSymbols *symbols = self->profile->symbols;
  const guint32 n_frames = self->finder != nullptr ? ember_symbols_count_frames (symbols) : 0;
  g_auto (EmberMap) first_frames = {};

  for (EmberFrameId id = 0; id < n_frames; id++)
    {
      const EmberFrame *frame = ember_symbols_get_frame (symbols, id);
      const EmberFunction *function = ember_symbols_get_function (symbols, frame->function);
      const bool is_java = function->language == EMBER_LANGUAGE_JAVA;

      if ((!is_java && self->profile->code != nullptr) || ember_map_add (&first_frames, frame->function, id) != id)
        continue;

      g_autofree char *path = dup_source_path (frame, function);

      if (!can_be_own (frame, function, path) || !is_in_project (self, function, path))
        continue;
      if (is_java)
        g_hash_table_add (self->project_prefixes, dup_package_prefix (function));
      else
        self->has_project_files = true;
    }
  self->is_scanned = true;
}

static bool
is_library_module (EmberOwnCode *self, const EmberFunction *function)
{
  const guint32 cached = ember_map_lookup (&self->is_library_module, (guintptr) function->module_path);

  if (cached != EMBER_NONE)
    return cached;
  return ember_map_add (&self->is_library_module, (guintptr) function->module_path,
                        ember_library_table_has_module (function) ||
                            (*function->module_path != '/' && strstr (function->module, ".so") != nullptr));
}

static bool
classify_without_source (EmberOwnCode *self, const EmberFunction *function, const char *path)
{
  if (function->language == EMBER_LANGUAGE_JAVA)
    {
      g_autofree char *prefix = dup_package_prefix (function);

      return !ember_library_table_has_package (function) && (g_hash_table_size (self->project_prefixes) == 0 ||
                                                             g_hash_table_contains (self->project_prefixes, prefix));
    }
  if (self->has_project_files || is_library_module (self, function) || ember_library_table_has_package (function))
    return false;
  /* In a script, `read` and `__init__` are not the C library's. */
  if (*path != '\0' && (*function->module == '\0' || g_str_equal (function->module, EMBER_JIT_MODULE)))
    return true;
  return !ember_library_table_has_symbol (function) &&
         (*function->package != '\0' ||
          (*function->module != '\0' && !g_str_equal (function->module, EMBER_JIT_MODULE)));
}

static bool
classify_frame (EmberOwnCode *self, const EmberFrame *frame)
{
  const EmberFunction *function = ember_symbols_get_function (self->profile->symbols, frame->function);
  g_autofree char *path = dup_source_path (frame, function);
  const gsize own_length = match_overrides (self->own_overrides, function, path);
  const gsize library_length = match_overrides (self->library_overrides, function, path);

  if (own_length > 0 || library_length > 0)
    return own_length > library_length && function->language != EMBER_LANGUAGE_NONE &&
           !ember_function_is_generated (function);
  if (!can_be_own (frame, function, path))
    return false;
  if (!self->is_scanned)
    scan_project (self);
  return is_in_project (self, function, path) || classify_without_source (self, function, path);
}

bool
ember_own_code_contains (EmberOwnCode *self, EmberFrameId id)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const EmberFrame *frame = ember_symbols_get_frame (self->profile->symbols, id);
  const guint64 key = ember_hash_pair ((guint64) frame->kind << 32 | frame->function, (guintptr) frame->file);
  const guint32 cached = ember_map_lookup (&self->is_own, key);

  return cached != EMBER_NONE ? cached : ember_map_add (&self->is_own, key, classify_frame (self, frame));
}
