#include "importers/symbolize/symbol-table.h"

#include "importers/common/names/native.h"
#include "importers/symbolize/address-ranges.h"
#include "importers/symbolize/debug-file.h"
#include "model/base/sort.h"

static constexpr guint64 PLT_ENTRY_SIZE = 16;

struct EmberSymbolTable
{
  GArray *symbols;          /* by address */
  GArray *ranges;           /* one for each address, with the index of its first symbol */
  EmberMap preferred_alias; /* from the index of the first of several symbols with one address */
  GHashTable *symbols_by_name;
  GStringChunk *stub_names;
  EmberElfFile mini_debug_file;
};

static EmberBinarySymbol *
get_symbol (const EmberSymbolTable *self, guint32 index)
{
  return &g_array_index (self->symbols, EmberBinarySymbol, index);
}

/* Assembly code has labels without a type. Those that start with a dollar sign are Arm's mapping symbols. */
static bool
is_code_label (const GElf_Sym *symbol, const GElf_Shdr *section, const char *name)
{
  return (section->sh_flags & SHF_EXECINSTR) && *name != '$' && !g_str_has_prefix (name, ".L") &&
         GELF_ST_VISIBILITY (symbol->st_other) != STV_HIDDEN && GELF_ST_VISIBILITY (symbol->st_other) != STV_INTERNAL;
}

/* Returns whether `elf`, which may be nullptr, has the section `table_name`. Adds each indirect function to
 * `indirect_functions`, from its address to its index. */
static bool
add_symbols (EmberSymbolTable *self, Elf *elf, const char *table_name, EmberMap *indirect_functions)
{
  GElf_Shdr table = {};
  Elf_Data *data = elf_getdata (ember_elf_find_section (elf, table_name, &table), nullptr);
  GElf_Ehdr header;
  GElf_Sym symbol;

  if (data == nullptr || table.sh_type == SHT_NOBITS || gelf_getehdr (elf, &header) == nullptr)
    return false;
  for (int i = 0; gelf_getsym (data, i, &symbol) != nullptr; i++)
    {
      const int type = GELF_ST_TYPE (symbol.st_info);
      GElf_Shdr section = {};

      if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || symbol.st_shndx == SHN_UNDEF)
        continue;
      if (type == STT_NOTYPE || symbol.st_size == 0)
        gelf_getshdr (elf_getscn (elf, symbol.st_shndx), &section);

      const char *name = elf_strptr (elf, table.sh_link, symbol.st_name);
      /* The lowest bit marks Thumb code. */
      const guint64 address = header.e_machine == EM_ARM ? symbol.st_value & ~(guint64) 1 : symbol.st_value;
      const guint64 section_offset = MIN (address - section.sh_addr, section.sh_size);
      const EmberBinarySymbol entry = { .address = address,
                                        .size = symbol.st_size > 0 ? symbol.st_size : section.sh_size - section_offset,
                                        .name = name,
                                        .has_exact_size = symbol.st_size > 0,
                                        .binding = GELF_ST_BIND (symbol.st_info) };

      if (name == nullptr || *name == '\0' || (type == STT_NOTYPE && !is_code_label (&symbol, &section, name)))
        continue;
      if (type == STT_GNU_IFUNC)
        ember_map_add (indirect_functions, address, self->symbols->len);
      g_array_append_val (self->symbols, entry);
    }
  return true;
}

/* PLT stubs have no symbols. They are in the order of their GOT slots. */
static void
add_plt_stubs (EmberSymbolTable *self, Elf *elf, const EmberMap *indirect_functions)
{
  GElf_Shdr section, names = {}, stubs;
  Elf_Data *relocations = elf_getdata (ember_elf_find_section (elf, ".rela.plt", &section), nullptr);
  Elf_Data *symbols = elf_getdata (ember_elf_find_section (elf, ".dynsym", &names), nullptr);
  guint64 first_slot = G_MAXUINT64;
  GElf_Rela relocation;
  GElf_Ehdr header;
  GElf_Sym symbol;

  if (relocations == nullptr || symbols == nullptr || gelf_getehdr (elf, &header) == nullptr)
    return;
  if (ember_elf_find_section (elf, ".plt.sec", &stubs) == nullptr)
    {
      if (ember_elf_find_section (elf, ".plt", &stubs) == nullptr)
        return;
      stubs.sh_addr += header.e_machine == EM_AARCH64 ? 2 * PLT_ENTRY_SIZE : PLT_ENTRY_SIZE;
    }
  for (int i = 0; gelf_getrela (relocations, i, &relocation) != nullptr; i++)
    first_slot = MIN (first_slot, relocation.r_offset);
  for (int i = 0; gelf_getrela (relocations, i, &relocation) != nullptr; i++)
    {
      const guint32 indirect_function = ember_map_lookup (indirect_functions, (guint64) relocation.r_addend);
      const char *name = nullptr;

      if (GELF_R_SYM (relocation.r_info) == STN_UNDEF && indirect_function != EMBER_NONE)
        name = get_symbol (self, indirect_function)->name;
      else if (gelf_getsym (symbols, (int) GELF_R_SYM (relocation.r_info), &symbol) != nullptr)
        name = elf_strptr (elf, names.sh_link, symbol.st_name);
      if (name == nullptr || *name == '\0')
        continue;

      g_autofree char *stub_name = g_strdup_printf ("%.*s@plt", (int) strcspn (name, "@"), name);
      const EmberBinarySymbol stub = {
        .address = stubs.sh_addr + (relocation.r_offset - first_slot) / sizeof (guint64) * PLT_ENTRY_SIZE,
        .size = PLT_ENTRY_SIZE,
        .name = g_string_chunk_insert (self->stub_names, stub_name),
        .has_exact_size = true,
        .binding = STB_GLOBAL,
      };

      g_array_append_val (self->symbols, stub);
    }
}

static void
sort_symbols (EmberSymbolTable *self)
{
  g_autoptr (GArray) unsorted = g_steal_pointer (&self->symbols);
  g_autofree guint64 *addresses = g_new (guint64, unsorted->len);
  g_autofree guint32 *indices = g_new (guint32, unsorted->len);

  for (guint32 i = 0; i < unsorted->len; i++)
    {
      addresses[i] = g_array_index (unsorted, EmberBinarySymbol, i).address;
      indices[i] = i;
    }
  ember_sort_by_key (addresses, indices, unsorted->len);
  self->symbols = g_array_sized_new (false, false, sizeof (EmberBinarySymbol), unsorted->len);
  g_array_set_size (self->symbols, unsorted->len);
  for (guint32 i = 0; i < unsorted->len; i++)
    *get_symbol (self, i) = g_array_index (unsorted, EmberBinarySymbol, indices[i]);
}

/* Returns the index after the last symbol that has the address of the symbol `first`. */
static guint32
find_end_of_aliases (const EmberSymbolTable *self, guint32 first)
{
  guint32 end = first + 1;

  while (end < self->symbols->len && get_symbol (self, end)->address == get_symbol (self, first)->address)
    end++;
  return end;
}

/* A label inside a function that has a size gets no range. */
static void
add_ranges (EmberSymbolTable *self)
{
  guint64 function_end = 0;

  for (guint32 first = 0, end; first < self->symbols->len; first = end)
    {
      const guint64 address = get_symbol (self, first)->address;
      guint64 exact_size = 0, inferred_size = 0;

      end = find_end_of_aliases (self, first);
      for (EmberBinarySymbol *alias = get_symbol (self, first); alias < get_symbol (self, end); alias++)
        {
          if (alias->has_exact_size)
            exact_size = MAX (exact_size, alias->size);
          else if (end < self->symbols->len)
            alias->size = MIN (alias->size, get_symbol (self, end)->address - address);
          inferred_size = MAX (inferred_size, alias->size);
        }

      const EmberAddressRange range = { .start = address,
                                        .end = address + (exact_size > 0 ? exact_size : inferred_size),
                                        .value = first };

      if (exact_size > 0 || address >= function_end)
        g_array_append_val (self->ranges, range);
      function_end = MAX (function_end, address + exact_size);
    }
  ember_address_ranges_sort (self->ranges);
}

EmberSymbolTable *
ember_symbol_table_new (Elf *elf, Elf *debug_elf)
{
  EmberSymbolTable *self = g_new0 (EmberSymbolTable, 1);
  g_auto (EmberMap) indirect_functions = {};

  self->symbols = g_array_new (false, false, sizeof (EmberBinarySymbol));
  self->ranges = ember_address_ranges_new ();
  self->stub_names = g_string_chunk_new (1 << 12);
  if (!add_symbols (self, elf, ".symtab", &indirect_functions) &&
      !add_symbols (self, debug_elf, ".symtab", &indirect_functions))
    {
      /* The embedded table omits the symbols that .dynsym has. */
      if (ember_debug_file_open_embedded (&self->mini_debug_file, elf))
        add_symbols (self, self->mini_debug_file.elf, ".symtab", &indirect_functions);
      add_symbols (self, elf, ".dynsym", &indirect_functions);
    }
  add_plt_stubs (self, elf, &indirect_functions);
  sort_symbols (self);
  add_ranges (self);
  return self;
}

void
ember_symbol_table_free (EmberSymbolTable *self)
{
  ember_elf_file_clear (&self->mini_debug_file);
  g_string_chunk_free (self->stub_names);
  g_clear_pointer (&self->symbols_by_name, g_hash_table_unref);
  ember_map_clear (&self->preferred_alias);
  g_array_unref (self->ranges);
  g_array_unref (self->symbols);
  g_free (self);
}

static void
index_names (EmberSymbolTable *self)
{
  self->symbols_by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  for (guint32 i = 0; i < self->symbols->len; i++)
    {
      EmberStr stored_name = ember_str (get_symbol (self, i)->name);
      g_autofree char *display_name = ember_native_dup_name (ember_str_take_until (&stored_name, '@'));
      GPtrArray *same_name_symbols = g_hash_table_lookup (self->symbols_by_name, display_name);

      if (ember_str_is (stored_name, "plt"))
        continue;
      if (same_name_symbols == nullptr)
        g_hash_table_insert (self->symbols_by_name, g_steal_pointer (&display_name),
                             same_name_symbols = g_ptr_array_new ());
      g_ptr_array_add (same_name_symbols, get_symbol (self, i));
    }
}

const GPtrArray *
ember_symbol_table_find_by_name (EmberSymbolTable *self, const char *name)
{
  EmberStr version = ember_str (name);
  g_autofree char *unversioned = ember_str_dup (ember_str_take_until (&version, '@'));

  if (self->symbols_by_name == nullptr)
    index_names (self);
  /* perf often gives a PLT stub the name of an adjacent one. */
  return ember_str_is (version, "plt") ? nullptr : g_hash_table_lookup (self->symbols_by_name, unversioned);
}

/* These are perf's criteria, in its order. */
static bool
is_better_alias (const EmberBinarySymbol *alias, const EmberBinarySymbol *other)
{
  if (alias->has_exact_size != other->has_exact_size)
    return alias->has_exact_size;
  if ((alias->binding == STB_WEAK) != (other->binding == STB_WEAK))
    return other->binding == STB_WEAK;
  if ((alias->binding == STB_GLOBAL) != (other->binding == STB_GLOBAL))
    return alias->binding == STB_GLOBAL;

  g_autofree char *name = ember_native_dup_name (ember_str (alias->name));
  g_autofree char *other_name = ember_native_dup_name (ember_str (other->name));

  if (strspn (name, "_") != strspn (other_name, "_"))
    return strspn (name, "_") < strspn (other_name, "_");
  return strlen (name) > strlen (other_name);
}

const EmberBinarySymbol *
ember_symbol_table_find_enclosing (EmberSymbolTable *self, guint64 address)
{
  const guint32 first = ember_address_ranges_find (self->ranges, address);

  if (first == EMBER_NONE)
    return nullptr;

  guint32 best = ember_map_lookup (&self->preferred_alias, first);

  if (best != EMBER_NONE)
    return get_symbol (self, best);
  best = first;
  for (guint32 i = first + 1, end = find_end_of_aliases (self, first); i < end; i++)
    if (is_better_alias (get_symbol (self, i), get_symbol (self, best)))
      best = i;
  return get_symbol (self, ember_map_add (&self->preferred_alias, first, best));
}

const EmberBinarySymbol *
ember_symbol_table_find_at (EmberSymbolTable *self, guint64 address)
{
  const EmberBinarySymbol *symbol = ember_symbol_table_find_enclosing (self, address);

  return symbol != nullptr && symbol->address == address ? symbol : nullptr;
}
