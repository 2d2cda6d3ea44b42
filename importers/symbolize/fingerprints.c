#include "importers/symbolize/fingerprints.h"

#include <dwarf.h>

#include "importers/symbolize/elf-file.h"
#include "model/base/str.h"

static constexpr guint MAX_SCOPE_DEPTH = 100;
static constexpr gsize MD5_SIZE = 16;

typedef struct
{
  Dwarf_Die *unit;
  Dwarf_Files *files;
  char *(*complete_path) (Dwarf_Die *unit, const char *file);
  gint64 build_time;
  GHashTable *by_path;
  GHashTable *by_file_pointer; /* libdw returns the same pointer for each use of a file */
} UnitReader;

static void
fingerprint_free (gpointer data)
{
  EmberSourceFingerprint *fingerprint = data;

  g_free (fingerprint->md5);
  g_array_unref (fingerprint->anchors);
  g_free (fingerprint);
}

static EmberSourceFingerprint *
ensure_fingerprint (UnitReader *self, const char *file)
{
  EmberSourceFingerprint *fingerprint = g_hash_table_lookup (self->by_file_pointer, file);

  if (fingerprint != nullptr)
    return fingerprint;

  g_autofree char *path = self->complete_path (self->unit, file);

  fingerprint = g_hash_table_lookup (self->by_path, path);
  if (fingerprint == nullptr)
    {
      fingerprint = g_new (EmberSourceFingerprint, 1);
      *fingerprint =
          (EmberSourceFingerprint){ nullptr, g_array_new (false, false, sizeof (EmberSourceAnchor)), self->build_time };
      g_hash_table_insert (self->by_path, g_steal_pointer (&path), fingerprint);
    }
  g_hash_table_insert (self->by_file_pointer, (gpointer) file, fingerprint);
  return fingerprint;
}

static void
add_anchor (UnitReader *self, const char *file, int line, int column, const char *name)
{
  if (file != nullptr && line > 0)
    g_array_append_vals (ensure_fingerprint (self, file)->anchors,
                         &(EmberSourceAnchor){ (guint32) line, (guint32) MAX (column, 0), name }, 1);
}

static void
read_line_table (UnitReader *self)
{
  Dwarf_Lines *rows;
  size_t row_count;

  if (dwarf_getsrclines (self->unit, &rows, &row_count) != 0)
    return;
  for (size_t i = 0; i < row_count; i++)
    {
      Dwarf_Line *row = dwarf_onesrcline (rows, i);
      int line, column;
      bool ends_sequence;

      if (dwarf_lineno (row, &line) == 0 && dwarf_linecol (row, &column) == 0 &&
          dwarf_lineendsequence (row, &ends_sequence) == 0 && !ends_sequence)
        add_anchor (self, dwarf_linesrc (row, nullptr, nullptr), line, column, nullptr);
    }
}

static void
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_SCOPE_DEPTH */
read_declarations (UnitReader *self, Dwarf_Die *scope, guint depth)
{
  Dwarf_Die die;

  for (int status = dwarf_child (scope, &die); status == 0; status = dwarf_siblingof (&die, &die))
    {
      const int tag = dwarf_tag (&die);
      Dwarf_Attribute attribute;
      Dwarf_Word file_index;
      int line, column = 0;

      if ((tag == DW_TAG_subprogram || tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
          dwarf_hasattr (&die, DW_AT_name) &&
          dwarf_formudata (dwarf_attr (&die, DW_AT_decl_file, &attribute), &file_index) == 0 &&
          !dwarf_hasattr (&die, DW_AT_artificial) && !dwarf_hasattr (&die, DW_AT_declaration) &&
          dwarf_decl_line (&die, &line) == 0)
        {
          dwarf_decl_column (&die, &column);
          add_anchor (self, dwarf_filesrc (self->files, file_index, nullptr, nullptr), line, column,
                      dwarf_diename (&die));
        }
      if (depth < MAX_SCOPE_DEPTH &&
          (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace))
        read_declarations (self, &die, depth + 1);
    }
}

/* Returns fewer than `count` bytes at the end of the data. */
static EmberStr
take_bytes (EmberStr *data, guint64 count)
{
  const EmberStr bytes = { data->data, MIN (count, data->length) };

  *data = ember_str_slice_from (*data, ember_str_get_end (bytes));
  return bytes;
}

static guint64
take_integer (EmberStr *data, gsize size)
{
  const EmberStr bytes = take_bytes (data, size);
  guint64 value = 0;

  memcpy (&value, bytes.data, bytes.length);
  return GUINT64_FROM_LE (value);
}

static guint64
take_uleb128 (EmberStr *data)
{
  guint64 value = 0, byte = 0x80;

  for (guint shift = 0; byte >= 0x80 && shift < 64; shift += 7)
    {
      byte = take_integer (data, 1);
      value |= (byte & 0x7f) << shift;
    }
  return value;
}

/* Returns false for a `form` that compilers do not use in a line table's header. */
static bool
skip_value (EmberStr *header, guint64 form, gsize offset_size)
{
  if (form == DW_FORM_string)
    ember_str_take_until (header, '\0');
  else if (form == DW_FORM_line_strp || form == DW_FORM_strp)
    take_bytes (header, offset_size);
  else if (form == DW_FORM_udata)
    take_uleb128 (header);
  else
    return false;
  return true;
}

/* Reads the directory table, for which `files` is nullptr, or the file table (DWARF 5, section 6.2.4). */
static bool
read_entry_table (UnitReader *self, EmberStr *header, gsize offset_size, Dwarf_Files *files)
{
  const guint64 field_count = take_integer (header, 1);
  const EmberStr formats = *header;

  for (guint64 i = 0; i < 2 * field_count; i++)
    take_uleb128 (header);

  const guint64 entry_count = take_uleb128 (header);

  for (guint64 entry = 0; entry < entry_count && field_count > 0 && header->length > 0; entry++)
    {
      EmberStr format = formats;

      for (guint64 i = 0; i < field_count; i++)
        {
          const guint64 content = take_uleb128 (&format);
          const guint64 form = take_uleb128 (&format);

          if (content != DW_LNCT_MD5 || form != DW_FORM_data16)
            {
              if (!skip_value (header, form, offset_size))
                return false;
              continue;
            }

          const guint64 high = __builtin_bswap64 (take_integer (header, MD5_SIZE / 2));
          const guint64 low = __builtin_bswap64 (take_integer (header, MD5_SIZE / 2));
          const char *file = dwarf_filesrc (files, entry, nullptr, nullptr);

          /* The GNU assembler writes zeros for a file whose checksum it was not given. */
          if (file != nullptr && (high | low) != 0 && ensure_fingerprint (self, file)->md5 == nullptr)
            ensure_fingerprint (self, file)->md5 =
                g_strdup_printf ("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", high, low);
        }
    }
  return true;
}

/* libdw skips the checksums, so the header of the line table is parsed again. A big-endian one fails the version
 * test. */
static void
read_checksums (UnitReader *self)
{
  GElf_Shdr section_header;
  Elf_Scn *section =
      ember_elf_find_section (dwarf_getelf (dwarf_cu_getdwarf (self->unit->cu)), ".debug_line", &section_header);
  const Elf_Data *data = elf_getdata (section, nullptr);
  Dwarf_Attribute attribute;
  Dwarf_Word offset;
  gsize offset_size = 4;

  if (data == nullptr || data->d_buf == nullptr ||
      dwarf_formudata (dwarf_attr (self->unit, DW_AT_stmt_list, &attribute), &offset) != 0)
    return;

  EmberStr header = { data->d_buf, data->d_size };

  take_bytes (&header, offset);
  if (take_integer (&header, 4) == G_MAXUINT32)
    {
      offset_size = 8;
      take_bytes (&header, offset_size);
    }
  if (take_integer (&header, 2) != 5)
    return;
  /* From address_size to line_range; then opcode_base and the lengths of the standard opcodes. */
  take_bytes (&header, 2 + offset_size + 5);
  take_bytes (&header, take_integer (&header, 1) - 1);
  if (read_entry_table (self, &header, offset_size, nullptr))
    read_entry_table (self, &header, offset_size, self->files);
}

GHashTable *
ember_fingerprints_read (Dwarf_Die *unit, char *(*complete_path) (Dwarf_Die *unit, const char *file), gint64 build_time)
{
  g_autoptr (GHashTable) by_file_pointer = g_hash_table_new (nullptr, nullptr);
  UnitReader self = { unit,
                      nullptr,
                      complete_path,
                      build_time,
                      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, fingerprint_free),
                      by_file_pointer };

  if (dwarf_getsrcfiles (unit, &self.files, nullptr) != 0)
    return self.by_path;
  read_checksums (&self);
  read_declarations (&self, unit, 0);
  read_line_table (&self);
  return self.by_path;
}
