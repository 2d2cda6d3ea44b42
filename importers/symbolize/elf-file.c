#include "importers/symbolize/elf-file.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "importers/io/regular-file.h"
#include "model/base/memory-limit.h"
#include "model/base/numbers.h"

static constexpr guint64 MAX_BINARY_SIZE = (guint64) 4 << 30;

void
ember_elf_file_clear (EmberElfFile *file)
{
  if (file->path == nullptr)
    return;
  elf_end (file->elf);
  g_slist_free_full (file->decompressed_sections, g_free);
  close (file->fd);
  g_free (file->build_id);
  free (file->path);
  *file = (EmberElfFile){};
}

/* libelf allocates all section descriptors at once, so the count must be in the header. Only object files have more
 * sections than fit there. */
static bool
has_valid_header (int fd)
{
  union
  {
    Elf32_Ehdr elf32;
    Elf64_Ehdr elf64;
  } header;

  if (pread (fd, &header, sizeof header, 0) != sizeof header || memcmp (header.elf64.e_ident, ELFMAG, SELFMAG) != 0)
    return false;
  if (header.elf64.e_ident[EI_CLASS] == ELFCLASS32)
    return header.elf32.e_shnum > 0 || header.elf32.e_shoff == 0;
  return header.elf64.e_shnum > 0 || header.elf64.e_shoff == 0;
}

/* Sections are read in full and can overlap or be compressed, so the file size does not bound their total size. */
static bool
has_sections_within (Elf *elf, guint64 max_size)
{
  guint64 total_size = 0;
  GElf_Shdr header;
  GElf_Chdr compression;

  for (Elf_Scn *section = nullptr; total_size <= max_size && (section = elf_nextscn (elf, section)) != nullptr;)
    {
      if (gelf_getshdr (section, &header) == nullptr || header.sh_type == SHT_NOBITS)
        continue;
      total_size = ember_add_saturating (total_size, header.sh_size);
      if (total_size <= max_size && (header.sh_flags & SHF_COMPRESSED) &&
          gelf_getchdr (section, &compression) != nullptr)
        total_size = ember_add_saturating (total_size, compression.ch_size);
    }
  return total_size <= max_size;
}

bool
ember_elf_file_open (EmberElfFile *file, const char *path)
{
  guint64 size, max_size;
  const int fd = ember_open_regular_file (path, &size);
  GString *hex;
  const void *id = nullptr;
  gssize length;

  if (fd < 0)
    return false;
  elf_version (EV_CURRENT);
  max_size = ember_memory_measure_available () / 2;
  max_size = MIN (max_size, MAX_BINARY_SIZE);
  *file = (EmberElfFile){ .fd = fd, .path = realpath (path, nullptr) };
  if (file->path == nullptr)
    file->path = strdup (path);
  if (size <= max_size && has_valid_header (fd))
    file->elf = elf_begin (fd, ELF_C_READ, nullptr);
  if (elf_kind (file->elf) != ELF_K_ELF || !has_sections_within (file->elf, max_size))
    {
      ember_elf_file_clear (file);
      return false;
    }

  length = dwelf_elf_gnu_build_id (file->elf, &id);
  hex = g_string_new (nullptr);
  for (gssize i = 0; i < length; i++)
    g_string_append_printf (hex, "%02x", ((const guint8 *) id)[i]);
  file->build_id = g_string_free (hex, false);
  return true;
}

bool
ember_elf_file_open_image (EmberElfFile *file, EmberStr image)
{
  const int fd = memfd_create ("elf", MFD_CLOEXEC);

  if (fd < 0)
    return false;

  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  const bool success =
      write (fd, image.data, image.length) == (gssize) image.length && ember_elf_file_open (file, path);

  close (fd);
  return success;
}

Elf_Scn *
ember_elf_find_section (Elf *elf, const char *name, GElf_Shdr *header)
{
  size_t string_table_index;

  if (elf == nullptr || elf_getshdrstrndx (elf, &string_table_index) != 0)
    return nullptr;
  for (Elf_Scn *section = nullptr; (section = elf_nextscn (elf, section)) != nullptr;)
    if (gelf_getshdr (section, header) != nullptr &&
        g_strcmp0 (elf_strptr (elf, string_table_index, header->sh_name), name) == 0)
      return section;
  return nullptr;
}

bool
ember_is_safe_debug_link (const char *path)
{
  EmberElfFile file = {};
  GElf_Shdr header;
  const bool is_safe =
      access (path, F_OK) != 0 ||
      (ember_elf_file_open (&file, path) && ember_elf_find_section (file.elf, ".gnu_debugaltlink", &header) == nullptr);

  ember_elf_file_clear (&file);
  return is_safe;
}
