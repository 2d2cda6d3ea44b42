#include "importers/symbolize/replacements.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "importers/common/names/native.h"
#include "importers/symbolize/elf-code-reader.h"
#include "importers/symbolize/substitution.h"
#include "model/source/system-code.h"

/* Returns nanoseconds since the epoch, or -1 if `path` is nullptr or does not exist. */
static double
get_modification_time (const char *path)
{
  struct stat status;

  if (path == nullptr || stat (path, &status) != 0)
    return -1;
  return (double) status.st_mtim.tv_sec * 1e9 + (double) status.st_mtim.tv_nsec;
}

bool
ember_is_newer_than_capture (const char *path, GFile *capture)
{
  const double capture_time = get_modification_time (capture != nullptr ? g_file_peek_path (capture) : nullptr);

  return capture_time > 0 && get_modification_time (path) > capture_time;
}

/* Returns a new array with the index in `modules` of each frame's module, or EMBER_NONE. */
static guint32 *
map_frames_to_modules (const EmberSymbols *symbols, const GArray *modules)
{
  guint32 *module_of_frame = g_new (guint32, ember_symbols_count_frames (symbols));
  g_auto (EmberMap) index_of_path = {};

  for (guint i = 0; i < modules->len; i++)
    ember_map_add (&index_of_path, (guintptr) g_array_index (modules, EmberUnverifiedModule, i).path, i);
  for (EmberFrameId id = 0; id < ember_symbols_count_frames (symbols); id++)
    {
      module_of_frame[id] = EMBER_NONE;
      if (ember_symbols_get_frame (symbols, id)->offset != EMBER_NO_OFFSET)
        module_of_frame[id] =
            ember_map_lookup (&index_of_path, (guintptr) ember_symbols_get_frame_function (symbols, id)->module_path);
    }
  return module_of_frame;
}

/* Returns, for each module, an array of the distinct EmberRecordedCall within it. */
static GPtrArray *
collect_calls (const EmberStacks *stacks, const guint32 *module_of_frame, guint module_count)
{
  GPtrArray *calls = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_auto (EmberMap) call_indices = {};
  guint32 call_count = 0;

  for (guint i = 0; i < module_count; i++)
    g_ptr_array_add (calls, g_array_new (false, false, sizeof (EmberRecordedCall)));
  for (EmberStackId id = 0; id < ember_paged_array_get_length (&stacks->segments); id++)
    {
      const EmberStackSegment *stack = ember_stacks_get (stacks, id);

      for (guint32 i = 1; i < stack->length; i++)
        {
          const EmberRecordedCall call = { stack->frames[i - 1], stack->frames[i] };
          const guint32 module = module_of_frame[call.caller];

          if (module == EMBER_NONE || module != module_of_frame[call.callee] ||
              ember_map_add (&call_indices, (guint64) call.caller << 32 | call.callee, call_count) != call_count)
            continue;
          g_array_append_val (g_ptr_array_index (calls, module), call);
          call_count++;
        }
    }
  return calls;
}

/* Makes `id` the frame of an address without a symbol. */
static void
remove_name (EmberSymbols *symbols, EmberFrameId id)
{
  const EmberFrame *old = ember_symbols_get_frame (symbols, id);
  const EmberStr path = ember_str (ember_symbols_get_frame_function (symbols, id)->module_path);

  ember_symbols_replace_frame (symbols, id,
                               &(EmberFrame){ .function = ember_native_add_function (symbols, EMBER_STR_NONE, path),
                                              .file = ember_symbols_add_string (symbols, EMBER_STR_NONE),
                                              .offset = old->symbol_start + old->offset,
                                              .kind = EMBER_FRAME_KIND_OTHER,
                                              .is_return_address = old->is_return_address });
}

static void
add_notice (EmberBuilder *builder, const EmberUnverifiedModule *module, EmberBinaryMatch match, bool removes_names)
{
  if (match == EMBER_BINARY_MATCHED && module->is_replaced)
    ember_builder_add_notice (builder, "changed-binary", nullptr, _ ("Binary changed"),
                              _ ("%s was modified or replaced after the recording, and the capture has no build id for "
                                 "it. Its code fits the samples and is used, but if it was rebuilt, results may be "
                                 "wrong. To be certain, link with -Wl,--build-id and open perf.data."),
                              module->path);
  else if (match == EMBER_BINARY_OTHER_BUILD && removes_names)
    ember_builder_add_notice (builder, "changed-binary", nullptr, _ ("Binary rebuilt"),
                              _ ("%s was rebuilt after the recording, so its samples are shown as [unknown]. Restore "
                                 "the recorded build, or record again. Link with -Wl,--build-id, and perf keeps a copy "
                                 "of each recorded build."),
                              module->path);
}

static void
check_modules (EmberImport *import, const GArray *modules, bool removes_names)
{
  const EmberProfile *profile = ember_builder_get_profile (import->builder);

  if (modules->len == 0 || g_cancellable_is_cancelled (import->cancellable))
    return;

  g_autoptr (GPtrArray) substitutes = ember_substitutes_new (profile->symbols);
  g_autofree guint32 *module_of_frame = map_frames_to_modules (profile->symbols, modules);
  g_autoptr (GPtrArray) calls = collect_calls (profile->stacks, module_of_frame, modules->len);
  g_autofree bool *is_rejected = g_new0 (bool, modules->len);

  for (guint i = 0; i < modules->len && !g_cancellable_is_cancelled (import->cancellable); i++)
    {
      const EmberUnverifiedModule *unverified = &g_array_index (modules, EmberUnverifiedModule, i);
      EmberModule *module;
      g_autoptr (GMutexLocker) locker =
          ember_elf_code_reader_lock_module (EMBER_ELF_CODE_READER (profile->code), unverified->path, &module);
      const EmberBinaryMatch match = ember_module_match_binary (module, g_ptr_array_index (calls, i));

      add_notice (import->builder, unverified, match, removes_names);
      is_rejected[i] = match == EMBER_BINARY_OTHER_BUILD;
    }
  for (EmberFrameId id = 0; removes_names && id < substitutes->len; id++)
    {
      if (module_of_frame[id] == EMBER_NONE || !is_rejected[module_of_frame[id]])
        continue;
      if (ember_symbols_get_frame (profile->symbols, id)->kind == EMBER_FRAME_KIND_INLINED)
        substitutes->pdata[id] = g_array_new (false, false, sizeof (EmberFrameId));
      remove_name (profile->symbols, id);
    }
  ember_substitute_frames (import->builder, substitutes);
}

void
ember_replacements_check_modules (EmberImport *import, const GArray *modules)
{
  check_modules (import, modules, true);
}

static int
compare_modules (gconstpointer a, gconstpointer b)
{
  return strcmp (((const EmberUnverifiedModule *) a)->path, ((const EmberUnverifiedModule *) b)->path);
}

/* The names are right whatever became of the files, so system libraries are not worth a notice. */
void
ember_replacements_check_named_frames (EmberImport *import)
{
  g_autoptr (GArray) modules = g_array_new (false, false, sizeof (EmberUnverifiedModule));
  g_autoptr (GHashTable) seen_paths = g_hash_table_new (nullptr, nullptr);

  for (EmberFunctionId id = 0; id < ember_symbols_count_functions (import->symbols); id++)
    {
      const EmberFunction *function = ember_symbols_get_function (import->symbols, id);

      if (*function->module_path == '/' && function->language == EMBER_LANGUAGE_NATIVE &&
          g_hash_table_add (seen_paths, (gpointer) function->module_path) &&
          !ember_function_is_in_system_module (function) &&
          ember_is_newer_than_capture (function->module_path, import->file))
        g_array_append_vals (modules, &(EmberUnverifiedModule){ function->module_path, true }, 1);
    }
  g_array_sort (modules, compare_modules);
  check_modules (import, modules, false);
}
