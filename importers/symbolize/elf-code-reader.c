#include "importers/symbolize/elf-code-reader.h"

#include "model/base/error.h"

#include <glib/gi18n.h>

typedef struct
{
  GMutex lock; /* per module, so that loading a large library does not block the others */
  EmberModule *module;
} ModuleEntry;

struct _EmberElfCodeReader
{
  GObject parent_instance;

  EmberSymbols *symbols;
  EmberSearchPath *search_path;
  GMutex lock;
  GHashTable *entries; /* by interned path */
};

static void ember_elf_code_reader_iface_init (EmberCodeReaderInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (EmberElfCodeReader,
                               ember_elf_code_reader,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (EMBER_TYPE_CODE_READER, ember_elf_code_reader_iface_init))

static ModuleEntry *
ensure_entry (EmberElfCodeReader *self, const char *path)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  ModuleEntry *entry = g_hash_table_lookup (self->entries, path);

  if (entry == nullptr)
    {
      g_hash_table_insert (self->entries, (gpointer) path, entry = g_new0 (ModuleEntry, 1));
      g_mutex_init (&entry->lock);
    }
  return entry;
}

static void
module_entry_free (gpointer data)
{
  ModuleEntry *entry = data;

  g_clear_pointer (&entry->module, ember_module_free);
  g_mutex_clear (&entry->lock);
  g_free (entry);
}

GMutexLocker *
ember_elf_code_reader_lock_module (EmberElfCodeReader *self, const char *path, EmberModule **module)
{
  ModuleEntry *entry = ensure_entry (self, path);
  GMutexLocker *locker = g_mutex_locker_new (&entry->lock);

  if (entry->module == nullptr)
    entry->module = ember_module_new (self->symbols, self->search_path, path);
  *module = entry->module;
  return locker;
}

/* Returns the lock that guards the module, or nullptr for a function that is in no file. */
static GMutexLocker *
lock_function_module (EmberCodeReader *reader, EmberFunctionId id, EmberModule **module)
{
  EmberElfCodeReader *self = EMBER_ELF_CODE_READER (reader);
  const EmberFunction *function = ember_symbols_get_function (self->symbols, id);

  *module = nullptr;
  return *function->module_path == '/' ? ember_elf_code_reader_lock_module (self, function->module_path, module)
                                       : nullptr;
}

static GMutexLocker *
lock_frame_module (EmberCodeReader *reader, EmberFrameId frame, EmberModule **module)
{
  const EmberSymbols *symbols = EMBER_ELF_CODE_READER (reader)->symbols;

  return lock_function_module (reader, ember_symbols_get_frame (symbols, frame)->function, module);
}

static const EmberSourceFingerprint *
ember_elf_code_reader_get_fingerprint (EmberCodeReader *reader, EmberFrameId frame)
{
  EmberModule *module;
  g_autoptr (GMutexLocker) locker = lock_frame_module (reader, frame, &module);

  return module != nullptr ? ember_module_get_fingerprint (module, frame) : nullptr;
}

static bool
has_offsets (const EmberSymbols *symbols, EmberFunctionId function)
{
  for (EmberFrameId id = 0; id < ember_symbols_count_frames (symbols); id++)
    if (ember_symbols_get_frame (symbols, id)->function == function &&
        ember_symbols_get_frame (symbols, id)->offset != EMBER_NO_OFFSET)
      return true;
  return false;
}

static char *
ember_elf_code_reader_explain (EmberCodeReader *reader, EmberFunctionId function)
{
  EmberModule *module;
  g_autoptr (GMutexLocker) locker = lock_function_module (reader, function, &module);

  if (module != nullptr && !has_offsets (EMBER_ELF_CODE_READER (reader)->symbols, function))
    return g_strdup (_ ("The capture has neither lines nor offsets. Print it again with: perf script -F +pid,+symoff"));
  return module != nullptr ? ember_module_explain (module, function) : nullptr;
}

static GArray *
ember_elf_code_reader_disassemble (EmberCodeReader *reader, EmberFunctionId function, GError **error)
{
  EmberModule *module;
  g_autoptr (GMutexLocker) locker = lock_function_module (reader, function, &module);

  if (module != nullptr && has_offsets (EMBER_ELF_CODE_READER (reader)->symbols, function))
    return ember_module_disassemble (module, function, error);
  if (module != nullptr)
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED,
                         _ ("The capture has no offsets. Print it again with: perf script -F +pid,+symoff"));
  else
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED,
                         _ ("Code of the kernel or of a JIT compiler is in no binary, so it cannot be shown."));
  return nullptr;
}

static guint64
ember_elf_code_reader_get_address (EmberCodeReader *reader, EmberFrameId frame)
{
  EmberModule *module;
  g_autoptr (GMutexLocker) locker = lock_frame_module (reader, frame, &module);

  return module != nullptr ? ember_module_get_address (module, frame) : EMBER_NO_OFFSET;
}

static void
ember_elf_code_reader_iface_init (EmberCodeReaderInterface *iface)
{
  iface->get_fingerprint = ember_elf_code_reader_get_fingerprint;
  iface->explain = ember_elf_code_reader_explain;
  iface->disassemble = ember_elf_code_reader_disassemble;
  iface->get_address = ember_elf_code_reader_get_address;
}

static void
ember_elf_code_reader_finalize (GObject *object)
{
  EmberElfCodeReader *self = EMBER_ELF_CODE_READER (object);

  g_hash_table_unref (self->entries);
  g_mutex_clear (&self->lock);
  ember_search_path_free (self->search_path);
  ember_symbols_unref (self->symbols);

  G_OBJECT_CLASS (ember_elf_code_reader_parent_class)->finalize (object);
}

static void
ember_elf_code_reader_class_init (EmberElfCodeReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_elf_code_reader_finalize;
}

static void
ember_elf_code_reader_init (EmberElfCodeReader *self)
{
  g_mutex_init (&self->lock);
  self->entries = g_hash_table_new_full (nullptr, nullptr, nullptr, module_entry_free);
}

EmberElfCodeReader *
ember_elf_code_reader_new (const EmberImport *import)
{
  EmberElfCodeReader *self = g_object_new (EMBER_TYPE_ELF_CODE_READER, nullptr);

  self->symbols = ember_symbols_ref (import->symbols);
  self->search_path = ember_search_path_new (import);
  return self;
}

const EmberSearchPath *
ember_elf_code_reader_get_search_path (const EmberElfCodeReader *self)
{
  return self->search_path;
}
