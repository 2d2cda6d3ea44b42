#include "importers/symbolize/debug-lines.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <sys/stat.h>

#include "importers/symbolize/address-ranges.h"
#include "importers/symbolize/debug-scopes.h"
#include "importers/symbolize/fingerprints.h"

typedef struct
{
  Dwarf_Off offset;
  /* Both are zeroed until they are needed. */
  Dwarf_Die die;
  Dwarf_Die scopes_die; /* `die` or its split unit */
} CompilationUnit;

struct EmberDebugLines
{
  Dwarf *dwarf;
  const char *path;
  GArray *units;
  EmberMap unit_of_offset;
  GArray *unit_ranges;
  bool has_all_units;
  EmberDebugScopes *scopes;
  GHashTable *complete_paths; /* by libdw's pointer to the name of a file */
  GHashTable *fingerprints;   /* Dwarf_CU to the result of ember_fingerprints_read() */
  GArray *result;
};

/* Resolves the path as libdw does: `name` is relative to `subdirectory`, which may be nullptr, and that to the
 * directory of `debug_path`. */
static bool
is_safe_link (const char *debug_path, const char *subdirectory, const char *name)
{
  g_autofree char *directory = g_path_get_dirname (debug_path);
  g_autofree char *path = nullptr;

  if (g_path_is_absolute (name))
    path = g_strdup (name);
  else if (subdirectory != nullptr && g_path_is_absolute (subdirectory))
    path = g_build_filename (subdirectory, name, nullptr);
  else
    path = g_build_filename (directory, subdirectory != nullptr ? subdirectory : "", name, nullptr);
  return ember_is_safe_debug_link (path);
}

static const char *
get_string_attribute (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;

  return dwarf_formstring (dwarf_attr (die, name, &attribute));
}

static bool
is_safe_split_unit (const EmberDebugLines *self, Dwarf_Die *unit)
{
  const char *name =
      get_string_attribute (unit, dwarf_hasattr (unit, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
  g_autofree char *package = g_strconcat (self->path, ".dwp", nullptr);

  return name != nullptr && is_safe_link (self->path, nullptr, name) &&
         is_safe_link (self->path, get_string_attribute (unit, DW_AT_comp_dir), name) &&
         ember_is_safe_debug_link (package);
}

static guint32
add_unit (EmberDebugLines *self, Dwarf_Off offset)
{
  const guint32 index = ember_map_add (&self->unit_of_offset, offset, self->units->len);

  if (index == self->units->len)
    g_array_append_vals (self->units, &(CompilationUnit){ .offset = offset }, 1);
  return index;
}

/* .debug_aranges saves reading each unit. */
static void
add_listed_units (EmberDebugLines *self)
{
  Dwarf_Aranges *ranges;
  gsize range_count = 0;

  dwarf_getaranges (self->dwarf, &ranges, &range_count);
  for (gsize i = 0; i < range_count; i++)
    {
      Dwarf_Addr start;
      Dwarf_Word size;
      Dwarf_Off offset;

      if (dwarf_getarangeinfo (dwarf_onearange (ranges, i), &start, &size, &offset) == 0)
        ember_code_ranges_add (self->unit_ranges, start, start + size, add_unit (self, offset));
    }
  ember_address_ranges_sort (self->unit_ranges);
}

/* Clang's units are not in .debug_aranges. */
static void
add_remaining_units (EmberDebugLines *self)
{
  Dwarf_Die die;

  for (Dwarf_CU *unit = nullptr; dwarf_get_units (self->dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;)
    if (die.addr != nullptr && dwarf_tag (&die) != DW_TAG_type_unit)
      ember_die_add_ranges (&die, self->unit_ranges, add_unit (self, dwarf_dieoffset (&die)));
  ember_address_ranges_sort (self->unit_ranges);
  self->has_all_units = true;
}

EmberDebugLines *
ember_debug_lines_new (EmberBinary *binary)
{
  Elf *elf = ember_binary_decompress_debug_data (binary) ? ember_binary_get_debug_elf (binary) : nullptr;
  const char *path = ember_binary_get_debug_path (binary);
  Dwarf *dwarf = elf != nullptr ? dwarf_begin_elf (elf, DWARF_C_READ, nullptr) : nullptr;
  EmberDebugLines *self;
  const char *alt_path;
  const void *alt_build_id;

  if (dwarf == nullptr)
    return nullptr;
  if (dwelf_dwarf_gnu_debugaltlink (dwarf, &alt_path, &alt_build_id) > 0 && !is_safe_link (path, nullptr, alt_path))
    {
      dwarf_end (dwarf);
      return nullptr;
    }
  self = g_new (EmberDebugLines, 1);
  *self = (EmberDebugLines){
    .dwarf = dwarf,
    .path = path,
    .units = g_array_new (false, false, sizeof (CompilationUnit)),
    .unit_ranges = ember_address_ranges_new (),
    .scopes = ember_debug_scopes_new (binary),
    .complete_paths = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free),
    .fingerprints = g_hash_table_new_full (nullptr, nullptr, nullptr, (GDestroyNotify) g_hash_table_unref),
    .result = g_array_new (false, false, sizeof (EmberDebugLine)),
  };
  add_listed_units (self);
  return self;
}

void
ember_debug_lines_free (EmberDebugLines *self)
{
  g_array_unref (self->result);
  g_hash_table_unref (self->fingerprints);
  g_hash_table_unref (self->complete_paths);
  ember_debug_scopes_free (self->scopes);
  g_array_unref (self->unit_ranges);
  ember_map_clear (&self->unit_of_offset);
  g_array_unref (self->units);
  dwarf_end (self->dwarf);
  g_free (self);
}

Dwarf *
ember_debug_lines_get_dwarf (const EmberDebugLines *self)
{
  return self->dwarf;
}

static CompilationUnit *
find_unit (EmberDebugLines *self, guint64 address)
{
  guint32 index = ember_address_ranges_find (self->unit_ranges, address);

  if (index == EMBER_NONE && !self->has_all_units)
    {
      add_remaining_units (self);
      index = ember_address_ranges_find (self->unit_ranges, address);
    }
  if (index == EMBER_NONE)
    return nullptr;

  CompilationUnit *unit = &g_array_index (self->units, CompilationUnit, index);

  return unit->die.addr != nullptr || dwarf_offdie (self->dwarf, unit->offset, &unit->die) != nullptr ? unit : nullptr;
}

static Dwarf_Die *
get_scopes_die (const EmberDebugLines *self, CompilationUnit *unit)
{
  if (unit->scopes_die.addr == nullptr && is_safe_split_unit (self, &unit->die))
    dwarf_cu_info (unit->die.cu, nullptr, nullptr, nullptr, &unit->scopes_die, nullptr, nullptr, nullptr);
  if (unit->scopes_die.addr == nullptr)
    unit->scopes_die = unit->die;
  return &unit->scopes_die;
}

static char *
complete_path (Dwarf_Die *unit, const char *file)
{
  const char *directory = get_string_attribute (unit, DW_AT_comp_dir);

  if (g_path_is_absolute (file) || (directory != nullptr && g_path_is_absolute (directory)))
    return g_canonicalize_filename (file, g_path_is_absolute (file) ? nullptr : directory);
  while (g_str_has_prefix (file, "./"))
    file += strlen ("./");
  return g_strdup (file);
}

/* `file` may be nullptr. */
static const char *
get_complete_path (EmberDebugLines *self, Dwarf_Die *unit, const char *file)
{
  char *path = g_hash_table_lookup (self->complete_paths, file);

  if (path == nullptr && file != nullptr)
    g_hash_table_insert (self->complete_paths, (gpointer) file, path = complete_path (unit, file));
  return path != nullptr ? path : "";
}

const GArray *
ember_debug_lines_find (EmberDebugLines *self, guint64 address)
{
  CompilationUnit *unit = find_unit (self, address);
  Dwarf_Files *files;
  int line = 0;

  g_array_set_size (self->result, 0);
  if (unit == nullptr || dwarf_getsrcfiles (&unit->die, &files, nullptr) != 0)
    return self->result;

  Dwarf_Line *row = dwarf_getsrc_die (&unit->die, address);
  EmberInlinedCall *call = ember_debug_scopes_find_call (self->scopes, get_scopes_die (self, unit), address);

  dwarf_lineno (row, &line);

  EmberDebugLine location = { .file = get_complete_path (self, &unit->die, dwarf_linesrc (row, nullptr, nullptr)),
                              .line = (guint32) MAX (line, 0) };

  for (; call != nullptr; call = call->caller)
    {
      const char *file = call->line > 0 ? dwarf_filesrc (files, call->file_index, nullptr, nullptr) : nullptr;

      location.inlined = ember_debug_scopes_get_callee_name (self->scopes, call);
      g_array_append_val (self->result, location);
      location = (EmberDebugLine){ .file = get_complete_path (self, &unit->die, file), .line = call->line };
    }
  return g_array_append_val (self->result, location);
}

const EmberSourceFingerprint *
ember_debug_lines_get_fingerprint (EmberDebugLines *self, guint64 address, const char *file)
{
  CompilationUnit *unit = find_unit (self, address);
  struct stat status;

  if (unit == nullptr)
    return nullptr;
  if (!g_hash_table_contains (self->fingerprints, unit->die.cu))
    g_hash_table_insert (self->fingerprints, unit->die.cu,
                         ember_fingerprints_read (&unit->die, complete_path,
                                                  stat (self->path, &status) == 0 ? status.st_mtime : G_MAXINT64));
  return g_hash_table_lookup (g_hash_table_lookup (self->fingerprints, unit->die.cu), file);
}
