#include "importers/symbolize/debug-scopes.h"

#include <dwarf.h>
#include <stdlib.h>

#include "importers/symbolize/address-ranges.h"
#include "model/base/memory.h"

static constexpr guint MAX_SCOPE_DEPTH = 250;
/* The limit for a chain of DW_AT_abstract_origin and DW_AT_specification, which can be a cycle. */
static constexpr guint MAX_REFERENCES = 16;

/* A namespace, a type or a function. */
typedef struct
{
  Dwarf_Die die;
  guint32 parent_index;
  GArray *call_ranges; /* of a function that has been looked up; the values index `calls` */
} NamedScope;

typedef struct
{
  GArray *scopes;          /* NamedScope, in the order of the file */
  GArray *function_ranges; /* the values index `scopes` */
  EmberMap instance_index; /* from the DIE of an inline function into `instance_starts` */
  GArray *instance_starts; /* the guint64 addresses of out-of-line instances */
} UnitIndex;

struct EmberDebugScopes
{
  EmberBinary *binary;
  GHashTable *units; /* Dwarf_CU to UnitIndex */
  GPtrArray *calls;
  EmberArena call_memory;
  GHashTable *qualified_names; /* by the address of the DIE */
};

static void
unit_index_free (gpointer data)
{
  UnitIndex *unit = data;

  for (guint i = 0; i < unit->scopes->len; i++)
    g_clear_pointer (&g_array_index (unit->scopes, NamedScope, i).call_ranges, g_array_unref);
  g_array_unref (unit->scopes);
  g_array_unref (unit->function_ranges);
  ember_map_clear (&unit->instance_index);
  g_array_unref (unit->instance_starts);
  g_free (unit);
}

EmberDebugScopes *
ember_debug_scopes_new (EmberBinary *binary)
{
  EmberDebugScopes *self = g_new (EmberDebugScopes, 1);

  *self = (EmberDebugScopes){ .binary = binary,
                              .units = g_hash_table_new_full (nullptr, nullptr, nullptr, unit_index_free),
                              .calls = g_ptr_array_new (),
                              .qualified_names = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free) };
  return self;
}

void
ember_debug_scopes_free (EmberDebugScopes *self)
{
  g_hash_table_unref (self->qualified_names);
  ember_arena_clear (&self->call_memory);
  g_ptr_array_unref (self->calls);
  g_hash_table_unref (self->units);
  g_free (self);
}

/* The linker moves the code that it discards to address 0 or 1. */
void
ember_code_ranges_add (GArray *ranges, guint64 start, guint64 end, guint32 value)
{
  if (start > 1 && end > start)
    g_array_append_vals (ranges, &(EmberAddressRange){ .start = start, .end = end, .value = value }, 1);
}

bool
ember_die_add_ranges (Dwarf_Die *die, GArray *ranges, guint32 value)
{
  const guint old_length = ranges->len;
  Dwarf_Addr base, start, end;

  for (ptrdiff_t next = 0; (next = dwarf_ranges (die, next, &base, &start, &end)) > 0;)
    ember_code_ranges_add (ranges, start, end, value);
  return ranges->len > old_length;
}

/* Returns the DIE that declares the function or type that `die` is an instance or the definition of. */
static Dwarf_Die
find_declaration (Dwarf_Die die)
{
  Dwarf_Attribute attribute;
  Dwarf_Die target;

  for (guint i = 0; i < MAX_REFERENCES; i++)
    {
      if ((dwarf_attr (&die, DW_AT_abstract_origin, &attribute) == nullptr &&
           dwarf_attr (&die, DW_AT_specification, &attribute) == nullptr) ||
          dwarf_formref_die (&attribute, &target) == nullptr)
        break;
      die = target;
    }
  return die;
}

static void
add_function (UnitIndex *unit, Dwarf_Die *die, guint32 index)
{
  const guint first_range = unit->function_ranges->len;

  if (!ember_die_add_ranges (die, unit->function_ranges, index) || !dwarf_hasattr (die, DW_AT_abstract_origin))
    return;
  ember_map_add (&unit->instance_index, (guintptr) find_declaration (*die).addr, unit->instance_starts->len);
  g_array_append_val (unit->instance_starts,
                      g_array_index (unit->function_ranges, EmberAddressRange, first_range).start);
}

static void
/* NOLINTNEXTLINE(misc-no-recursion): `depth` is at most MAX_SCOPE_DEPTH. */
add_named_scopes (UnitIndex *unit, Dwarf_Die *parent, guint32 parent_index, guint depth)
{
  Dwarf_Die die;

  for (int status = dwarf_child (parent, &die); status == 0 && depth < MAX_SCOPE_DEPTH;
       status = dwarf_siblingof (&die, &die))
    {
      const int tag = dwarf_tag (&die);
      const guint32 index = unit->scopes->len;

      if (tag == DW_TAG_lexical_block)
        add_named_scopes (unit, &die, parent_index, depth + 1);
      if (tag != DW_TAG_subprogram && tag != DW_TAG_namespace && tag != DW_TAG_module && tag != DW_TAG_class_type &&
          tag != DW_TAG_structure_type && tag != DW_TAG_union_type)
        continue;
      g_array_append_vals (unit->scopes, &(NamedScope){ .die = die, .parent_index = parent_index }, 1);
      if (tag == DW_TAG_subprogram && dwarf_hasattr (&die, DW_AT_declaration))
        continue;
      if (tag == DW_TAG_subprogram)
        add_function (unit, &die, index);
      add_named_scopes (unit, &die, index, depth + 1);
    }
}

/* Returns the index of the unit that has `die`. */
static UnitIndex *
ensure_unit (EmberDebugScopes *self, Dwarf_Die *die)
{
  UnitIndex *unit = g_hash_table_lookup (self->units, die->cu);
  Dwarf_Die root;

  if (unit != nullptr)
    return unit;
  unit = g_new (UnitIndex, 1);
  *unit = (UnitIndex){ .scopes = g_array_new (false, false, sizeof (NamedScope)),
                       .function_ranges = ember_address_ranges_new (),
                       .instance_starts = g_array_new (false, false, sizeof (guint64)) };
  if (dwarf_diecu (die, &root, nullptr, nullptr) != nullptr)
    add_named_scopes (unit, &root, EMBER_NONE, 0);
  ember_address_ranges_sort (unit->function_ranges);
  g_hash_table_insert (self->units, die->cu, unit);
  return unit;
}

static Dwarf_Word
get_number_attribute (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word number;

  return dwarf_formudata (dwarf_attr (die, name, &attribute), &number) == 0 ? number : 0;
}

static void
/* NOLINTNEXTLINE(misc-no-recursion): `depth` is at most MAX_SCOPE_DEPTH. */
add_calls (EmberDebugScopes *self, GArray *ranges, Dwarf_Die *parent, EmberInlinedCall *caller, guint depth)
{
  Dwarf_Die die;

  for (int status = dwarf_child (parent, &die); status == 0 && depth < MAX_SCOPE_DEPTH;
       status = dwarf_siblingof (&die, &die))
    {
      const int tag = dwarf_tag (&die);

      if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
        add_calls (self, ranges, &die, caller, depth + 1);
      if (tag != DW_TAG_inlined_subroutine)
        continue;

      EmberInlinedCall *call = ember_arena_new (&self->call_memory, EmberInlinedCall, 1);
      const Dwarf_Word line = get_number_attribute (&die, DW_AT_call_line);

      *call = (EmberInlinedCall){ .die = die,
                                  .caller = caller,
                                  .file_index = get_number_attribute (&die, DW_AT_call_file),
                                  .line = (guint32) MIN (line, G_MAXINT32) };
      ember_die_add_ranges (&die, ranges, self->calls->len);
      g_ptr_array_add (self->calls, call);
      add_calls (self, ranges, &die, call, depth + 1);
    }
}

EmberInlinedCall *
ember_debug_scopes_find_call (EmberDebugScopes *self, Dwarf_Die *unit_die, guint64 address)
{
  const UnitIndex *unit = ensure_unit (self, unit_die);
  const guint32 function_index = ember_address_ranges_find (unit->function_ranges, address);

  if (function_index == EMBER_NONE)
    return nullptr;

  NamedScope *function = &g_array_index (unit->scopes, NamedScope, function_index);

  if (function->call_ranges == nullptr)
    {
      function->call_ranges = ember_address_ranges_new ();
      add_calls (self, function->call_ranges, &function->die, nullptr, 0);
      ember_address_ranges_sort (function->call_ranges);
    }

  const guint32 call_index = ember_address_ranges_find (function->call_ranges, address);

  return call_index != EMBER_NONE ? g_ptr_array_index (self->calls, call_index) : nullptr;
}

static int
compare_with_scope (const void *die_address, const void *scope)
{
  return EMBER_COMPARE ((guintptr) die_address, (guintptr) ((const NamedScope *) scope)->die.addr);
}

/* Returns the scope that encloses `die`, or nullptr. */
static const NamedScope *
find_parent (EmberDebugScopes *self, Dwarf_Die *die)
{
  const GArray *scopes = ensure_unit (self, die)->scopes;
  const NamedScope *scope =
      scopes->len > 0 ? bsearch (die->addr, scopes->data, scopes->len, sizeof (NamedScope), compare_with_scope)
                      : nullptr;

  if (scope == nullptr || scope->parent_index == EMBER_NONE)
    return nullptr;
  return &g_array_index (scopes, NamedScope, scope->parent_index);
}

/* Unnamed scopes are spelled as by the demangler. The line of an unnamed type tells the lambdas of a function apart. */
static void
/* NOLINTNEXTLINE(misc-no-recursion): `depth` is at most MAX_REFERENCES. */
append_qualified_name (EmberDebugScopes *self, GString *text, Dwarf_Die die, guint depth)
{
  Dwarf_Die declaration = find_declaration (die);
  const NamedScope *parent = depth < MAX_REFERENCES ? find_parent (self, &declaration) : nullptr;
  const char *name = dwarf_diename (&die);
  int line = 0;

  if (parent != nullptr)
    {
      append_qualified_name (self, text, parent->die, depth + 1);
      g_string_append (text, "::");
    }
  if (name != nullptr)
    g_string_append (text, name);
  else if (dwarf_tag (&die) == DW_TAG_namespace)
    g_string_append (text, "(anonymous namespace)");
  else if (depth > 0 && dwarf_decl_line (&die, &line) == 0)
    g_string_append_printf (text, "{unnamed type at line %d}", line);
  else
    g_string_append (text, "{unnamed}");
}

static bool
is_mangled (const char *name)
{
  return name != nullptr && (g_str_has_prefix (name, "_Z") || g_str_has_prefix (name, "_R"));
}

/* Returns a new string with the mangled symbol of an out-of-line instance of the function `declaration` in the unit of
 * `call`, or nullptr. */
static char *
dup_instance_symbol (EmberDebugScopes *self, Dwarf_Die *call, const Dwarf_Die *declaration)
{
  const UnitIndex *unit = ensure_unit (self, call);
  const guint32 index = ember_map_lookup (&unit->instance_index, (guintptr) declaration->addr);
  const EmberBinarySymbol *symbol = nullptr;

  if (index != EMBER_NONE)
    symbol = ember_symbol_table_find_at (ember_binary_get_symbols (self->binary),
                                         g_array_index (unit->instance_starts, guint64, index));
  /* A dot starts the suffix of a clone. */
  return symbol != nullptr && is_mangled (symbol->name) ? g_strndup (symbol->name, strcspn (symbol->name, "."))
                                                        : nullptr;
}

/* GCC writes no linkage name for a function with internal linkage. In C, a linkage name is an alias such as __GI_free.
 */
static const char *
find_callee_name (EmberDebugScopes *self, Dwarf_Die *call)
{
  Dwarf_Attribute attribute;
  const char *linkage_name = dwarf_formstring (dwarf_attr_integrate (call, DW_AT_linkage_name, &attribute));

  if (linkage_name == nullptr)
    linkage_name = dwarf_formstring (dwarf_attr_integrate (call, DW_AT_MIPS_linkage_name, &attribute));
  if (is_mangled (linkage_name))
    return linkage_name;

  const Dwarf_Die declaration = find_declaration (*call);
  char *name = g_hash_table_lookup (self->qualified_names, declaration.addr);

  if (name != nullptr)
    return name;
  name = dup_instance_symbol (self, call, &declaration);
  if (name == nullptr)
    {
      GString *text = g_string_new (nullptr);

      append_qualified_name (self, text, *call, 0);
      name = g_string_free (text, false);
    }
  g_hash_table_insert (self->qualified_names, declaration.addr, name);
  return name;
}

const char *
ember_debug_scopes_get_callee_name (EmberDebugScopes *self, EmberInlinedCall *call)
{
  if (call->name == nullptr)
    call->name = find_callee_name (self, &call->die);
  return call->name;
}
