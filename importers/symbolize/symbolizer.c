#include "importers/symbolize/symbolizer.h"

#include <glib/gi18n.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "importers/symbolize/elf-code-reader.h"
#include "importers/symbolize/mapped-file-private.h"
#include "importers/symbolize/replacements.h"

/* A binary and its debug file each keep a descriptor, and the soft limit is usually 1024. */
static constexpr guint MAX_FILES_WITHIN_SOFT_LIMIT = 256;
static constexpr guint MAX_LISTED_PATHS = 5;

struct EmberSymbolizer
{
  EmberImport *import;
  EmberElfCodeReader *reader; /* the profile owns it */
  EmberMappedFileContext context;
  GPtrArray *files;
};

EmberSymbolizer *
ember_symbolizer_new (EmberImport *import)
{
  EmberSymbolizer *self = g_new (EmberSymbolizer, 1);
  EmberProfile *profile = ember_builder_get_profile (import->builder);
  EmberElfCodeReader *reader = ember_elf_code_reader_new (import);
  struct utsname system;

  profile->code = EMBER_CODE_READER (reader);
  *self = (EmberSymbolizer){
    .import = import,
    .reader = reader,
    .context = { .symbols = import->symbols,
                 .search_path = ember_elf_code_reader_get_search_path (reader),
                 .capture = import->file,
                 .has_running_kernel = uname (&system) == 0 &&
                                       g_str_equal (ember_profile_get_metadata (profile, "kernel"), system.release) },
    .files = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_mapped_file_free),
  };
  return self;
}

void
ember_symbolizer_free (EmberSymbolizer *self)
{
  g_ptr_array_unref (self->files);
  g_free (self);
}

static void
raise_descriptor_limit (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0)
    setrlimit (RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

EmberMappedFile *
ember_symbolizer_add_file (EmberSymbolizer *self, const EmberMappedFileSpec *spec)
{
  EmberMappedFile *file = ember_mapped_file_new (&self->context, spec);

  g_ptr_array_add (self->files, file);
  if (self->files->len == MAX_FILES_WITHIN_SOFT_LIMIT)
    raise_descriptor_limit ();
  return file;
}

static int
compare_files (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const EmberMappedFile *const *) a)->path, (*(const EmberMappedFile *const *) b)->path);
}

/* Returns a new string that lists the sampled files with `match`, or nullptr if there is none. */
static char *
format_paths (const EmberSymbolizer *self, EmberBinaryMatch match)
{
  g_autoptr (GString) text = g_string_new (nullptr);
  const char *previous_path = "";
  guint count = 0;

  for (guint i = 0; i < self->files->len; i++)
    {
      const EmberMappedFile *file = g_ptr_array_index (self->files, i);

      if (!file->has_frames || file->match != match || *file->path != '/' || g_str_equal (file->path, previous_path))
        continue;
      if (count < MAX_LISTED_PATHS)
        g_string_append_printf (text, count > 0 ? ", %s" : "%s",
                                ember_symbols_add_string (self->import->symbols, ember_str (file->path)));
      previous_path = file->path;
      count++;
    }
  if (count > MAX_LISTED_PATHS)
    return g_strdup_printf (_ ("%s and %u more"), text->str, count - MAX_LISTED_PATHS);
  return count > 0 ? g_strdup (text->str) : nullptr;
}

static void
add_notices (const EmberSymbolizer *self)
{
  g_autofree char *missing_paths = format_paths (self, EMBER_BINARY_MISSING);
  g_autofree char *unreadable_paths = format_paths (self, EMBER_BINARY_UNREADABLE);
  g_autofree char *rebuilt_paths = format_paths (self, EMBER_BINARY_OTHER_BUILD);

  if (missing_paths != nullptr)
    ember_builder_add_notice (
        self->import->builder, "missing-binary", nullptr, _ ("Binary not found"),
        _ ("The samples in %s are shown as [unknown], since the binary was not found. Put it beside "
           "the capture, pass its root directory with --symfs, or use Locate Binary in the window."),
        missing_paths);
  if (unreadable_paths != nullptr)
    ember_builder_add_notice (self->import->builder, "missing-binary", nullptr, _ ("Binary not readable"),
                              _ ("The samples in %s are shown as [unknown], since that is not a readable ELF file that "
                                 "fits in memory."),
                              unreadable_paths);
  if (rebuilt_paths != nullptr)
    ember_builder_add_notice (
        self->import->builder, "changed-binary", nullptr, _ ("Binary rebuilt"),
        _ ("The samples in %s are shown as [unknown], since the binary on this machine has another "
           "build id than the recorded one. Put the recorded build beside the capture, or record "
           "again."),
        rebuilt_paths);
}

void
ember_symbolizer_finish (EmberSymbolizer *self)
{
  g_autoptr (GArray) unverified_modules = g_array_new (false, false, sizeof (EmberUnverifiedModule));

  g_ptr_array_sort (self->files, compare_files);
  add_notices (self);
  /* The code reader has one binary for each path, which is the first that was found. */
  for (guint first = 0, end = 0; first < self->files->len; first = end)
    {
      const EmberMappedFile *file = nullptr;
      bool has_several_binaries = false;

      for (; end < self->files->len && compare_files (&self->files->pdata[first], &self->files->pdata[end]) == 0; end++)
        {
          const EmberMappedFile *other = g_ptr_array_index (self->files, end);

          if (!other->has_frames)
            continue;
          has_several_binaries |= file != nullptr && (file->match != other->match || *other->build_id != '\0');
          if (file == nullptr || (file->binary == nullptr && other->binary != nullptr))
            file = other;
        }
      if (file == nullptr || *file->path != '/')
        continue;

      const EmberUnverifiedModule module = { ember_symbols_add_string (self->import->symbols, ember_str (file->path)),
                                             file->is_replaced };
      EmberModule *code;
      g_autoptr (GMutexLocker) locker = ember_elf_code_reader_lock_module (self->reader, module.path, &code);

      ember_module_set_binary (code, file->build_id,
                               file->binary != nullptr ? ember_binary_get_file (file->binary)->path : nullptr);
      if (*file->build_id == '\0' && file->match == EMBER_BINARY_MATCHED_ELSEWHERE && !has_several_binaries)
        g_array_append_val (unverified_modules, module);
    }
  ember_replacements_check_modules (self->import, unverified_modules);
}
