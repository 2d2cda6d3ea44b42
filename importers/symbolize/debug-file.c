/* libdwfl can find debug files too, but would also ask debuginfod servers. */
#include "importers/symbolize/debug-file.h"

#include <archive.h>
#include <elfutils/libdwelf.h>
#include <glib/gi18n.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

/* ELFCOMPRESS_ZSTD, which elf.h has from glibc 2.37 on. */
static constexpr GElf_Word COMPRESSION_ZSTD = 2;
static constexpr gsize BUFFER_SIZE = 64 * 1024;
static constexpr gsize MAX_EMBEDDED_FILE_SIZE = 256 * 1024 * 1024;

bool
ember_elf_has_lines (Elf *elf)
{
  GElf_Shdr header;

  return (ember_elf_find_section (elf, ".debug_line", &header) != nullptr ||
          ember_elf_find_section (elf, ".zdebug_line", &header) != nullptr) &&
         header.sh_type != SHT_NOBITS;
}

static guint32
compute_crc (int fd)
{
  g_autofree guint8 *buffer = g_malloc (BUFFER_SIZE);
  guint32 crc = 0;
  gssize length;

  for (off_t offset = 0; (length = pread (fd, buffer, BUFFER_SIZE, offset)) > 0; offset += length)
    crc = libdeflate_crc32 (crc, buffer, (gsize) length);
  return crc;
}

/* Returns nullptr if `debug_file` belongs to `binary`, and otherwise a new error message. `link_crc` is nullptr if the
 * binary has no debug link. */
static char *
check_build (const EmberElfFile *debug_file, const EmberElfFile *binary, const GElf_Word *link_crc)
{
  if (*binary->build_id == '\0' && link_crc == nullptr)
    return g_strdup_printf (_ ("The debug file %s was not read, since %s has neither a build id nor a debug link to "
                               "verify it by. Add a link with objcopy --add-gnu-debuglink."),
                            debug_file->path, binary->path);
  if (*binary->build_id != '\0' ? g_str_equal (debug_file->build_id, binary->build_id)
                                : compute_crc (debug_file->fd) == *link_crc)
    return nullptr;
  return g_strdup_printf (_ ("The debug file %s is of another build than %s."), debug_file->path, binary->path);
}

static bool
has_symbol_table (Elf *elf)
{
  GElf_Shdr header;

  return ember_elf_find_section (elf, ".symtab", &header) != nullptr && header.sh_type != SHT_NOBITS;
}

char *
ember_debug_file_open (EmberElfFile *debug_file,
                       const EmberElfFile *binary,
                       const EmberSearchPath *search_path,
                       const char *recorded_path)
{
  GElf_Word link_crc;
  const char *link = dwelf_elf_gnu_debuglink (binary->elf, &link_crc);
  g_autoptr (GPtrArray) paths = ember_search_path_list_debug_files (search_path, recorded_path, binary->build_id, link);
  g_autofree char *message = nullptr;
  bool needs_symbols = !has_symbol_table (binary->elf);

  /* A file that has only symbols is kept until one with lines is found. */
  for (guint i = 0; i < paths->len && !ember_elf_has_lines (debug_file->elf); i++)
    {
      EmberElfFile candidate = {};

      if (ember_elf_file_open (&candidate, g_ptr_array_index (paths, i)) &&
          (ember_elf_has_lines (candidate.elf) || (needs_symbols && has_symbol_table (candidate.elf))))
        {
          g_free (message);
          message = check_build (&candidate, binary, link != nullptr ? &link_crc : nullptr);
          if (message == nullptr)
            {
              ember_elf_file_clear (debug_file);
              *debug_file = candidate;
              needs_symbols = false;
              continue;
            }
        }
      ember_elf_file_clear (&candidate);
    }
  if (debug_file->elf != nullptr)
    return nullptr;
  if (message == nullptr && link != nullptr)
    return g_strdup_printf (
        _ ("The debug data of %s is in the separate file %s, which is missing or unreadable. Put it "
           "beside the binary, or install the debug package."),
        binary->path, link);
  return g_steal_pointer (&message);
}

bool
ember_debug_file_open_embedded (EmberElfFile *debug_file, Elf *binary)
{
  GElf_Shdr header;
  const Elf_Data *data = elf_getdata (ember_elf_find_section (binary, ".gnu_debugdata", &header), nullptr);

  if (data == nullptr || data->d_buf == nullptr)
    return false;

  struct archive *reader = archive_read_new ();
  g_autoptr (GString) image = g_string_new (nullptr);
  g_autofree char *buffer = g_malloc (BUFFER_SIZE);
  struct archive_entry *entry;
  la_ssize_t length = -1;

  archive_read_support_filter_xz (reader);
  archive_read_support_format_raw (reader);
  if (archive_read_open_memory (reader, data->d_buf, data->d_size) == ARCHIVE_OK &&
      archive_read_next_header (reader, &entry) == ARCHIVE_OK)
    while (image->len <= MAX_EMBEDDED_FILE_SIZE && (length = archive_read_data (reader, buffer, BUFFER_SIZE)) > 0)
      g_string_append_len (image, buffer, length);
  archive_read_free (reader);
  return length == 0 && ember_elf_file_open_image (debug_file, ember_str_from_gstring (image));
}

static bool
decompress_stream (GElf_Word type, EmberStr input, char *output, gsize size)
{
  if (type == COMPRESSION_ZSTD)
    return ZSTD_decompress (output, size, input.data, input.length) == size;

  struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor ();
  const bool success =
      type == ELFCOMPRESS_ZLIB && decompressor != nullptr &&
      libdeflate_zlib_decompress (decompressor, input.data, input.length, output, size, nullptr) == LIBDEFLATE_SUCCESS;

  libdeflate_free_decompressor (decompressor);
  return success;
}

/* libelf reads zstd only from version 0.189 on, and its zlib takes three times as long as libdeflate. It keeps a raw
 * and a converted view of a section, and the versions of libdw differ in which they read. Returns nullptr on success,
 * and otherwise the cause. */
static const char *
decompress_section (EmberElfFile *file, Elf_Scn *section, GElf_Shdr *header, const GElf_Chdr *compression)
{
  const gsize header_size = gelf_fsize (file->elf, ELF_T_CHDR, 1, EV_CURRENT);
  const gsize size = compression->ch_size;
  Elf_Data *views[] = { elf_rawdata (section, nullptr), elf_getdata (section, nullptr) };
  g_autofree char *bytes = g_try_malloc (size);

  if (views[0] == nullptr || views[1] == nullptr || bytes == nullptr)
    return _ ("not enough memory");

  const EmberStr input = { (const char *) views[0]->d_buf + header_size, views[0]->d_size - header_size };

  if (!decompress_stream (compression->ch_type, input, bytes, size))
    return _ ("its stream is corrupt or has an unknown format");
  for (gsize i = 0; i < G_N_ELEMENTS (views); i++)
    *views[i] =
        (Elf_Data){ .d_buf = bytes, .d_type = ELF_T_BYTE, .d_version = EV_CURRENT, .d_size = size, .d_align = 1 };
  file->decompressed_sections = g_slist_prepend (file->decompressed_sections, g_steal_pointer (&bytes));
  header->sh_flags &= ~(GElf_Xword) SHF_COMPRESSED;
  header->sh_size = size;
  gelf_update_shdr (section, header);
  return nullptr;
}

/* libdw reads every section that it knows. These describe variables, macros and global names. */
static void
hide_unused_sections (Elf *elf)
{
  static const char *const names[] = { ".debug_loc", ".debug_loclists", ".debug_macro", ".debug_macinfo",
                                       ".debug_pubnames" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      GElf_Shdr header;
      Elf_Scn *section = ember_elf_find_section (elf, names[i], &header);

      if (section == nullptr)
        continue;
      header.sh_type = SHT_NOBITS;
      header.sh_flags &= ~(GElf_Xword) SHF_COMPRESSED;
      gelf_update_shdr (section, &header);
    }
}

char *
ember_debug_file_decompress (EmberElfFile *file)
{
  hide_unused_sections (file->elf);
  for (Elf_Scn *section = nullptr; (section = elf_nextscn (file->elf, section)) != nullptr;)
    {
      GElf_Shdr header;
      GElf_Chdr compression;

      if (gelf_getshdr (section, &header) == nullptr || !(header.sh_flags & SHF_COMPRESSED) ||
          gelf_getchdr (section, &compression) == nullptr || compression.ch_size == 0)
        continue;

      const char *cause = decompress_section (file, section, &header, &compression);

      if (cause != nullptr)
        return g_strdup_printf (_ ("The debug data in %s was not read, since section %zu cannot be decompressed: %s."),
                                file->path, elf_ndxscn (section), cause);
    }
  return nullptr;
}
