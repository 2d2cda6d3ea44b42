#include "importers/symbolize/binary.h"

#include <sys/auxv.h>
#include <unistd.h>

#include "importers/common/names/native.h"
#include "importers/symbolize/debug-file.h"

static constexpr gsize MAX_FUNCTION_SIZE = 4 * 1024 * 1024;
/* perf.data has 20 bytes for a build id. */
static constexpr gsize MAX_RECORDED_BUILD_ID_LENGTH = 40;

struct EmberBinary
{
  EmberElfFile main;
  EmberElfFile debug;
  char *debug_error; /* why debug data that exists or is linked cannot be used, or nullptr */
  EmberMachine machine;
  EmberSymbolTable *symbols; /* nullptr until it is needed */
};

/* Takes ownership of `file`. A separate debug file is no binary, since its segments have other offsets. */
static EmberBinary *
create_binary (const EmberElfFile *file)
{
  g_autoptr (EmberBinary) self = g_new0 (EmberBinary, 1);
  GElf_Ehdr header;
  GElf_Shdr text;

  self->main = *file;
  if (gelf_getehdr (file->elf, &header) == nullptr ||
      (ember_elf_find_section (file->elf, ".text", &text) != nullptr && text.sh_type == SHT_NOBITS))
    return nullptr;
  if (header.e_machine == EM_X86_64)
    self->machine = EMBER_MACHINE_X86_64;
  else if (header.e_machine == EM_AARCH64)
    self->machine = EMBER_MACHINE_AARCH64;
  else if (header.e_machine == EM_386)
    self->machine = EMBER_MACHINE_X86;
  return g_steal_pointer (&self);
}

EmberBinary *
ember_binary_open (const char *path)
{
  EmberElfFile file = {};

  return ember_elf_file_open (&file, path) ? create_binary (&file) : nullptr;
}

EmberBinary *
ember_binary_open_vdso (void)
{
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  const Elf64_Ehdr *header = (const Elf64_Ehdr *) getauxval (AT_SYSINFO_EHDR);
  EmberElfFile file = {};

  if (header == nullptr || header->e_ident[EI_CLASS] != ELFCLASS64)
    return nullptr;

  /* The section headers are at the end of the image. */
  const EmberStr image = { (const char *) header, header->e_shoff + (gsize) header->e_shnum * header->e_shentsize };

  return ember_elf_file_open_image (&file, image) ? create_binary (&file) : nullptr;
}

void
ember_binary_free (EmberBinary *self)
{
  g_clear_pointer (&self->symbols, ember_symbol_table_free);
  ember_elf_file_clear (&self->debug);
  ember_elf_file_clear (&self->main);
  g_free (self->debug_error);
  g_free (self);
}

void
ember_binary_open_debug_file (EmberBinary *self, const EmberSearchPath *search_path, const char *recorded_path)
{
  g_return_if_fail (self->symbols == nullptr && self->debug.elf == nullptr);

  if (!ember_elf_has_lines (self->main.elf))
    self->debug_error = ember_debug_file_open (&self->debug, &self->main, search_path, recorded_path);
}

const EmberElfFile *
ember_binary_get_file (const EmberBinary *self)
{
  return &self->main;
}

EmberMachine
ember_binary_get_machine (const EmberBinary *self)
{
  return self->machine;
}

bool
ember_binary_has_build_id (const EmberBinary *self, const char *hex)
{
  const gsize length = MIN (strlen (self->main.build_id), MAX_RECORDED_BUILD_ID_LENGTH);

  return length > 0 && strncmp (hex, self->main.build_id, length) == 0;
}

Elf *
ember_binary_get_debug_elf (const EmberBinary *self)
{
  Elf *elf = self->debug.elf != nullptr ? self->debug.elf : self->main.elf;

  return ember_elf_has_lines (elf) ? elf : nullptr;
}

bool
ember_binary_decompress_debug_data (EmberBinary *self)
{
  if (self->debug_error == nullptr && ember_binary_get_debug_elf (self) != nullptr)
    self->debug_error = ember_debug_file_decompress (self->debug.elf != nullptr ? &self->debug : &self->main);
  return self->debug_error == nullptr;
}

const char *
ember_binary_get_debug_error (const EmberBinary *self)
{
  return self->debug_error;
}

const char *
ember_binary_get_debug_path (const EmberBinary *self)
{
  return self->debug.elf != nullptr ? self->debug.path : self->main.path;
}

EmberSymbolTable *
ember_binary_get_symbols (EmberBinary *self)
{
  if (self->symbols == nullptr)
    self->symbols = ember_symbol_table_new (self->main.elf, self->debug.elf);
  return self->symbols;
}

char *
ember_binary_dup_name_at (guint64 address, gpointer self)
{
  const EmberBinarySymbol *symbol = ember_symbol_table_find_at (ember_binary_get_symbols (self), address);

  return symbol != nullptr ? ember_native_dup_name (ember_str (symbol->name)) : nullptr;
}

guint64
ember_binary_get_file_offset (const EmberBinary *self, guint64 address)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (self->main.elf, i, &segment) != nullptr; i++)
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      return address - segment.p_vaddr + segment.p_offset;
  return EMBER_NO_OFFSET;
}

guint64
ember_binary_get_address (const EmberBinary *self, guint64 file_offset)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (self->main.elf, i, &segment) != nullptr; i++)
    if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz)
      return file_offset - segment.p_offset + segment.p_vaddr;
  return EMBER_NO_OFFSET;
}

EmberMachineCode
ember_binary_read_code (const EmberBinary *self, const EmberBinarySymbol *symbol)
{
  const gsize size = MIN (symbol->size, MAX_FUNCTION_SIZE);
  gpointer bytes = g_malloc (size);
  const gssize length =
      pread (self->main.fd, bytes, size, (off_t) ember_binary_get_file_offset (self, symbol->address));

  return (EmberMachineCode){ self->machine, symbol->address, g_bytes_new_take (bytes, (gsize) MAX (length, 0)),
                             nullptr };
}
