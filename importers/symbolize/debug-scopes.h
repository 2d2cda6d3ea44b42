/* The functions and inlined calls in the DWARF of a binary. A unit or a function is walked once, when an address in it
 * is first looked up; libdw's own look-ups walk the whole unit for each address. For one thread at a time. */
#pragma once

#include <elfutils/libdw.h>

#include "importers/symbolize/binary.h"

typedef struct EmberInlinedCall EmberInlinedCall;
struct EmberInlinedCall
{
  Dwarf_Die die;
  EmberInlinedCall *caller; /* nullptr if it is inlined directly in the outermost function */
  Dwarf_Word file_index;    /* of the call site */
  guint32 line;

  /*< private >*/
  const char *name;
};

typedef struct EmberDebugScopes EmberDebugScopes;

/* Borrows `binary`. */
EmberDebugScopes *ember_debug_scopes_new (EmberBinary *binary);
void ember_debug_scopes_free (EmberDebugScopes *self);

/* Returns the innermost inlined call at `address` in `unit`, or nullptr. */
EmberInlinedCall *ember_debug_scopes_find_call (EmberDebugScopes *self, Dwarf_Die *unit, guint64 address);
/* Returns the symbol of the function that `call` inlines, or its qualified name if it has none. */
const char *ember_debug_scopes_get_callee_name (EmberDebugScopes *self, EmberInlinedCall *call);

/* Appends an EmberAddressRange to `ranges`, unless it is empty or the linker has discarded its code. */
void ember_code_ranges_add (GArray *ranges, guint64 start, guint64 end, guint32 value);
/* Appends an EmberAddressRange with `value` for each part of the code of `die`. Returns whether it has any. */
bool ember_die_add_ranges (Dwarf_Die *die, GArray *ranges, guint32 value);
