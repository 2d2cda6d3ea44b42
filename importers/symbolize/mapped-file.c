#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/common/names/native.h"
#include "importers/symbolize/mapped-file-private.h"
#include "importers/symbolize/replacements.h"

EmberMappedFile *
ember_mapped_file_new (const EmberMappedFileContext *context, const EmberMappedFileSpec *spec)
{
  EmberMappedFile *self = g_new (EmberMappedFile, 1);

  *self = (EmberMappedFile){ .context = context,
                             .path = ember_str_dup (spec->path),
                             .build_id = spec->build_id.length > 0 ? ember_str_dup (spec->build_id) : g_strdup (""),
                             .inode = spec->inode,
                             .generation = spec->generation,
                             .kind = ember_native_get_kind (spec->path) };
  /* perf records zeros for a file whose build id it could not read. */
  if (self->build_id[strspn (self->build_id, "0")] == '\0')
    *self->build_id = '\0';
  self->factory = (EmberFrameFactory){ .symbols = context->symbols, .module_path = self->path };
  g_mutex_init (&self->lock);
  return self;
}

void
ember_mapped_file_free (EmberMappedFile *self)
{
  ember_frame_factory_clear (&self->factory);
  g_clear_pointer (&self->cfi, ember_cfi_free);
  g_clear_pointer (&self->lines, ember_debug_lines_free);
  g_clear_pointer (&self->binary, ember_binary_free);
  g_mutex_clear (&self->lock);
  g_free (self->build_id);
  g_free (self->path);
  g_free (self);
}

/* On btrfs and overlayfs, stat() reports another device than perf records, and overlayfs may set the high bits of the
 * inode number. The generation is 0 for a file that was mapped before the recording began. */
static bool
has_other_inode (const EmberMappedFile *self, int fd)
{
  struct stat status;
  long generation = 0;

  if (self->inode != 0 && fstat (fd, &status) == 0 && (guint32) status.st_ino != (guint32) self->inode)
    return true;
  return self->generation != 0 && ioctl (fd, FS_IOC_GETVERSION, &generation) == 0 &&
         (guint32) generation != (guint32) self->generation;
}

static bool
is_replaced (const EmberMappedFile *self, const EmberBinary *binary)
{
  return has_other_inode (self, ember_binary_get_file (binary)->fd) ||
         ember_is_newer_than_capture (ember_binary_get_file (binary)->path, self->context->capture);
}

/* Returns whether the search is over. A file that has replaced the recorded one is used only if there is no other. */
static bool
try_candidate (EmberMappedFile *self, const char *path)
{
  g_autoptr (EmberBinary) binary = ember_binary_open (path);
  const bool is_recorded_path =
      g_str_equal (path, self->path) ||
      (g_str_has_prefix (self->path, path) && g_str_equal (self->path + strlen (path), " (deleted)"));

  if (binary == nullptr)
    {
      if (is_recorded_path && self->match == EMBER_BINARY_MISSING && access (path, F_OK) == 0)
        self->match = EMBER_BINARY_UNREADABLE;
      return false;
    }
  if (*self->build_id != '\0' && !ember_binary_has_build_id (binary, self->build_id))
    {
      self->match = EMBER_BINARY_OTHER_BUILD;
      return false;
    }
  if (self->binary != nullptr &&
      g_str_equal (ember_binary_get_file (binary)->path, ember_binary_get_file (self->binary)->path))
    return false;

  self->is_replaced = *self->build_id == '\0' && is_recorded_path && is_replaced (self, binary);
  self->match = is_recorded_path && !self->is_replaced && self->inode != 0 ? EMBER_BINARY_MATCHED
                                                                           : EMBER_BINARY_MATCHED_ELSEWHERE;
  g_clear_pointer (&self->binary, ember_binary_free);
  self->binary = g_steal_pointer (&binary);
  return !self->is_replaced;
}

static void
try_own_vdso (EmberMappedFile *self)
{
  g_autoptr (EmberBinary) binary = ember_binary_open_vdso ();

  if (binary == nullptr || !(*self->build_id != '\0' ? ember_binary_has_build_id (binary, self->build_id)
                                                     : self->context->has_running_kernel))
    return;
  self->binary = g_steal_pointer (&binary);
  self->match = EMBER_BINARY_MATCHED;
}

static void
open_binary (EmberMappedFile *self)
{
  g_autoptr (GPtrArray) paths =
      ember_search_path_list_binaries (self->context->search_path, self->path, self->build_id);

  self->match = EMBER_BINARY_MISSING;
  for (guint i = 0; i < paths->len && !try_candidate (self, g_ptr_array_index (paths, i)); i++)
    continue;
  if (self->binary == nullptr && g_str_equal (self->path, "[vdso]"))
    try_own_vdso (self);
  if (self->binary == nullptr)
    return;
  ember_binary_open_debug_file (self->binary, self->context->search_path, self->path);
  self->lines = ember_debug_lines_new (self->binary);
}

/* Returns the address in the binary, or EMBER_NO_OFFSET. */
static guint64
get_address (EmberMappedFile *self, guint64 file_offset)
{
  if (self->match == EMBER_BINARY_UNCHECKED)
    open_binary (self);
  return self->binary != nullptr ? ember_binary_get_address (self->binary, file_offset) : EMBER_NO_OFFSET;
}

void
ember_mapped_file_preload (EmberMappedFile *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->match == EMBER_BINARY_UNCHECKED)
    open_binary (self);
  if (self->binary != nullptr)
    ember_binary_get_symbols (self->binary);
}

void
ember_mapped_file_add_frames (EmberMappedFile *self, guint64 file_offset, bool is_return_address, GArray *frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const guint64 address = get_address (self, file_offset - is_return_address);
  const EmberBinarySymbol *symbol = nullptr;
  const GArray *lines = nullptr;
  EmberFrame host = { .offset = file_offset, .kind = EMBER_FRAME_KIND_OTHER, .is_return_address = is_return_address };

  if (address != EMBER_NO_OFFSET)
    symbol = ember_symbol_table_find_enclosing (ember_binary_get_symbols (self->binary), address);
  if (symbol != nullptr)
    {
      host.offset = address + is_return_address - symbol->address;
      host.symbol_start = (guint32) symbol->address;
      host.kind = self->kind;
      if (self->lines != nullptr && !g_str_has_suffix (symbol->name, "@plt"))
        lines = ember_debug_lines_find (self->lines, address);
    }
  host.function = ember_frame_factory_add_function (&self->factory, symbol != nullptr ? symbol->name : "");
  ember_frame_factory_add_frames (&self->factory, &host, lines, frames);
  self->has_frames = true;
}

const EmberUnwindRule *
ember_mapped_file_find_rule (EmberMappedFile *self, EmberMachine machine, guint64 file_offset)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const guint64 address = get_address (self, file_offset);

  if (address == EMBER_NO_OFFSET || ember_binary_get_machine (self->binary) != machine)
    return nullptr;
  if (self->cfi == nullptr)
    self->cfi = ember_cfi_new (self->binary, self->lines);
  return ember_cfi_find_rule (self->cfi, address);
}

bool
ember_mapped_file_returns_through_link_register (EmberMappedFile *self, guint64 file_offset)
{
  const EmberUnwindRule *rule = ember_mapped_file_find_rule (self, EMBER_MACHINE_AARCH64, file_offset);

  return rule != nullptr && !rule->is_root && !rule->saves_return_address;
}
