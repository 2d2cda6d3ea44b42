#include "importers/symbolize/named-frames.h"

#include "importers/symbolize/elf-code-reader.h"
#include "importers/symbolize/replacements.h"
#include "importers/symbolize/shifted-symbols.h"
#include "importers/symbolize/substitution.h"
#include "model/base/parallel.h"

typedef struct
{
  const char *path;
  GArray *frames; /* the EmberFrameId of those that have an offset */
} ModuleFrames;

typedef struct
{
  EmberImport *import;
  EmberElfCodeReader *reader;
  GArray *modules;
  GPtrArray *substitutes;
} ExpansionContext;

static void
clear_module_frames (gpointer module)
{
  g_array_unref (((ModuleFrames *) module)->frames);
}

/* Returns a new array of ModuleFrames. */
static GArray *
group_frames (const EmberSymbols *symbols)
{
  GArray *modules = g_array_new (false, false, sizeof (ModuleFrames));
  g_auto (EmberMap) index_of_path = {};

  g_array_set_clear_func (modules, clear_module_frames);
  for (EmberFrameId id = 0; id < ember_symbols_count_frames (symbols); id++)
    {
      const char *path = ember_symbols_get_frame_function (symbols, id)->module_path;

      if (*path != '/' || ember_symbols_get_frame (symbols, id)->offset == EMBER_NO_OFFSET)
        continue;

      const guint32 index = ember_map_add (&index_of_path, (guintptr) path, modules->len);

      if (index == modules->len)
        g_array_append_vals (modules, &(ModuleFrames){ path, g_array_new (false, false, sizeof id) }, 1);
      g_array_append_val (g_array_index (modules, ModuleFrames, index).frames, id);
    }
  return modules;
}

static bool
expand_module (gsize index, guint worker_index, gpointer user_data)
{
  const ExpansionContext *self = user_data;
  const ModuleFrames *frames = &g_array_index (self->modules, ModuleFrames, index);
  EmberModule *module;
  g_autoptr (GMutexLocker) locker = ember_elf_code_reader_lock_module (self->reader, frames->path, &module);

  for (guint i = 0; i < frames->frames->len && !g_cancellable_is_cancelled (self->import->cancellable); i++)
    {
      const EmberFrameId id = g_array_index (frames->frames, EmberFrameId, i);

      self->substitutes->pdata[id] = ember_module_expand_frame (module, id);
    }
  return !g_cancellable_is_cancelled (self->import->cancellable);
}

/* The last substitute of a frame is that frame with its line. It is overwritten, so only the stacks that have inlined
 * code need to be copied. */
static void
overwrite_frames (EmberSymbols *symbols, GPtrArray *substitutes)
{
  for (EmberFrameId id = 0; id < substitutes->len; id++)
    {
      GArray *frames = g_ptr_array_index (substitutes, id);

      if (frames == nullptr)
        continue;

      EmberFrameId *host = &g_array_index (frames, EmberFrameId, frames->len - 1);

      ember_symbols_replace_frame (symbols, id, ember_symbols_get_frame (symbols, *host));
      *host = id;
      if (frames->len == 1)
        g_array_unref (g_steal_pointer (&substitutes->pdata[id]));
    }
}

void
ember_named_frames_complete (EmberImport *import)
{
  EmberProfile *profile = ember_builder_get_profile (import->builder);
  g_autoptr (GArray) modules = group_frames (import->symbols);

  profile->code = EMBER_CODE_READER (ember_elf_code_reader_new (import));
  for (guint i = 0; i < modules->len && !g_cancellable_is_cancelled (import->cancellable); i++)
    ember_shifted_symbols_repair (import->symbols, g_array_index (modules, ModuleFrames, i).path,
                                  g_array_index (modules, ModuleFrames, i).frames);
  ember_replacements_check_named_frames (import);

  g_autoptr (GPtrArray) substitutes = ember_substitutes_new (import->symbols);

  ember_parallel_for (modules->len, expand_module,
                      &(ExpansionContext){ import, EMBER_ELF_CODE_READER (profile->code), modules, substitutes });
  overwrite_frames (import->symbols, substitutes);
  ember_substitute_frames (import->builder, substitutes);
}
